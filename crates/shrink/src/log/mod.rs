//! Logs of builds, tests, terminals and servers.
//!
//! Each line is cleaned, looked at once for `Facts`, and held. When too much is held, and again at
//! the end, the lines are scored, as a build's or as a server's, and the best stay.

mod build;
mod server;
mod shape;
mod signs;
mod template;
mod words;

use signs::{Level, Signs};
use template::{Seen, Templates};

use crate::excerpt::{Excerpt, Note, Numbering, by_score};
use crate::input::Input;
use crate::job::{Job, Stop};
use crate::query::{Query, Words};
use crate::terminal::{Row, Terminal};

#[derive(Clone, Copy)]
struct Facts {
    signs: Signs,
    seen: Seen,
    words: Words,
    /// How many steps of a CI job have started, this line's included.
    step: u32,
    /// The bytes before it, less most of those that tell nothing new.
    position: u64,
}

struct Log {
    excerpt: Excerpt<Facts>,
    templates: Templates,
    step: u32,
    position: u64,
    /// Of the lines that start at the margin, those with a time and those without.
    timed: u64,
    untimed: u64,
    has_verdict: bool,
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let mut terminal = Terminal::new(return_ends_line(input.held()));
    if job.budget.is_none() {
        let (mut out, mut ends_line) = (String::new(), true);
        while let Some(block) = input.next_block()? {
            ends_line = block.ends_with('\n');
            terminal.feed(block, &mut |row| row.append_to(&mut out));
            job.write(&out)?;
            out.clear();
        }
        terminal.finish(&mut |row| row.append_to(&mut out));
        // A stream is not counted, so it must not gain even this token.
        if job.streams && !ends_line && out.ends_with('\n') {
            out.pop();
        }
        return Ok(job.write(&out)?);
    }

    let mut log = Log::new(job);
    while let Some(block) = input.next_block()? {
        terminal.feed(block, &mut |row| log.add(row, &mut job.query));
        if log.excerpt.is_full() {
            log.excerpt.thin(&log.scores(&job.query));
        }
    }
    log.excerpt.lines = terminal.finish(&mut |row| log.add(row, &mut job.query));
    if !log.excerpt.write_if_it_fits(job)? {
        if log.is_a_servers() {
            server::note_counts(&mut log);
        }
        log.excerpt.write_best(job, &by_score(&log.scores(&job.query)), Numbering::Input)?;
    }
    Ok(())
}

/// Whether a line is of a sort that logs have and other texts seldom do.
pub fn looks_logged(line: &str) -> bool {
    let line = &line[..line.floor_char_boundary(400)];
    let signs = Signs::of(line, false);
    signs.has_time
        || signs.is_routine
        || signs.is_verdict
        || signs.level >= Level::Error && !line.ends_with([';', '{'])
        || line.contains('\r')
}

/// Whether a text with no line feed has lines that end in carriage returns, as some old programs
/// save them. The states of a progress line, in contrast, are all alike.
fn return_ends_line(start: &str) -> bool {
    if start.contains('\n') {
        return false;
    }
    let mut kinds: Vec<u64> =
        start.split('\r').filter(|it| !it.trim_ascii().is_empty()).map(template::hash).collect();
    kinds.dedup();
    // The last state may differ, as in `100%, done`.
    kinds.len() > 2
}

impl Log {
    fn new(job: &Job) -> Self {
        Self {
            excerpt: Excerpt::new(job),
            templates: Templates::default(),
            step: 0,
            position: 0,
            timed: 0,
            untimed: 0,
            has_verdict: false,
        }
    }

    fn add(&mut self, row: &Row, query: &mut Query) {
        self.step = self.step.saturating_add(u32::from(row.starts_step));
        let first = self.excerpt.pieces.len();
        self.excerpt.push(&row.text, row.line, |text| {
            let signs = Signs::of(text, row.is_red);
            let seen = self.templates.see(text, &signs, 1 + row.repeats);
            let position = self.position;
            let is_routine = signs.is_routine || seen.before > 2 && signs.level < Level::Trouble;
            self.position += text.len().min(160) as u64 / if is_routine { 4 } else { 1 };
            self.has_verdict |= signs.is_verdict;
            Facts { signs, seen, words: query.see(text), step: self.step, position }
        });
        let pieces = &mut self.excerpt.pieces[first..];
        if let Some(Facts { signs, .. }) = pieces.first().map(|piece| piece.facts) {
            self.timed += u64::from(signs.has_time) * (1 + row.repeats);
            self.untimed += u64::from(!signs.has_time && !signs.continues && !signs.is_blank);
        }
        if let (Some(last), 1..) = (pieces.last_mut(), row.repeats) {
            last.note = Note::Repeats(row.repeats);
        }
    }

    /// Nearly every line has a time, and none says that a build failed.
    fn is_a_servers(&self) -> bool {
        self.timed > 4 * self.untimed && !self.has_verdict
    }

    fn scores(&self, query: &Query) -> Vec<f32> {
        if self.is_a_servers() { server::scores(self, query) } else { build::scores(self, query) }
    }
}
