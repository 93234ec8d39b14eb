//! Logs of builds, tests, terminals and servers.
//!
//! Each line is cleaned, looked at once for `Facts`, and held. When too much is held, and again at
//! the end, the lines are scored, as a build's or as a server's, and the best stay.

mod build;
mod facts;
pub mod failures;
mod rarity;
mod server;
mod shape;
mod signs;
mod template;
mod words;

use facts::Log;
use signs::{Level, Signs};

use crate::excerpt::{Numbering, by_score};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Query;
use crate::terminal::{Show, Terminal};

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.budget.is_none() {
        let (mut out, mut rows) = (String::new(), Rows::new(input));
        while rows.next_block(input, &mut |row| row.append_to(&mut out))? {
            job.write(&out)?;
            out.clear();
        }
        // A stream is not counted, so it must not gain even this token.
        if job.streams && !rows.ends_line && out.ends_with('\n') {
            out.pop();
        }
        return Ok(job.write(&out)?);
    }

    let (mut log, mut rows) = (Log::new(job), Rows::new(input));
    while rows.next_block(input, &mut |row| log.add(row, &mut job.query))? {
        if log.excerpt.is_full() {
            log.excerpt.thin(&scores(&log, &job.query));
        }
    }
    log.excerpt.lines = rows.terminal.lines();
    if !log.excerpt.write_if_it_fits(job)? {
        if log.is_from_server() {
            server::note_counts(&mut log);
        }
        log.excerpt.write_best(job, &by_score(&scores(&log, &job.query)), Numbering::Input)?;
    }
    Ok(())
}

/// The rows of the input as a terminal shows them, with their secrets redacted.
struct Rows {
    terminal: Terminal,
    ends_line: bool,
    unscreened: String,
    screened: String,
}

impl Rows {
    fn new(input: &Input) -> Self {
        let terminal = Terminal::new(return_ends_line(input.held()));
        Self { terminal, ends_line: true, unscreened: String::new(), screened: String::new() }
    }

    /// Shows some more rows, and says whether others may follow.
    fn next_block(&mut self, input: &mut Input, show: &mut Show) -> base::Result<bool> {
        let block = input.next_block()?.map(str::to_owned);
        let mut add = |row: &_| input.screen.add_row(row, &mut self.unscreened);
        match &block {
            Some(block) => {
                self.ends_line = block.ends_with('\n');
                self.terminal.feed(block, &mut add);
            }
            None => self.terminal.finish(&mut add),
        }
        input.screen.show_rows(&self.unscreened, block.is_none(), &mut self.screened, show)?;
        self.unscreened.clear();
        Ok(block.is_some())
    }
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

fn scores(log: &Log, query: &Query) -> Vec<f32> {
    if log.is_from_server() { server::scores(log, query) } else { build::scores(log, query) }
}
