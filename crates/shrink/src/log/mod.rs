//! Logs of builds, tests, terminals and servers.
//!
//! Each line is cleaned, looked at once for `Facts`, and held. When too much is held, and again at
//! the end, the lines are scored, as a build's or as a server's, and the best stay.

mod build;
mod facts;
pub mod failures;
mod phrases;
mod rarity;
mod server;
mod shape;
mod signs;
mod template;
mod words;

use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;

use facts::Log;
use signs::{Level, Signs};

use crate::excerpt::{Numbering, by_score};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Query;
use crate::screen::Rows;
use crate::terminal::Terminal;

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    let mut cleaner = Cleaner::new(input);
    if job.budget.is_none() {
        while let Some(rows) = cleaner.next_rows(input)? {
            let mut out = String::new();
            rows.iter().for_each(|(text, origin)| origin.append(text, &mut out));
            // A stream is not counted, so it must not gain even this token.
            if job.streams && cleaner.has_ended && !cleaner.ends_line && out.ends_with('\n') {
                out.pop();
            }
            job.write(&out)?;
        }
        return Ok(());
    }

    let (mut log, is_long) = (Log::new(job), input.whole().is_none());
    let query = &mut job.query;
    let add = |(rows, keys): (Rows, Vec<_>)| {
        log.add(&rows, &keys, query);
        if log.excerpt.is_full() {
            log.excerpt.thin(&scores(&log, query));
        }
    };
    let with_keys = |rows| {
        let keys = Log::keys(&rows);
        (rows, keys)
    };
    hand_over(is_long, || Ok(cleaner.next_rows(input)?.map(with_keys)), add)?;
    log.excerpt.lines = cleaner.terminal.lines();
    if !log.excerpt.write_if_it_fits(job)? {
        if log.is_from_server() {
            server::note_counts(&mut log);
        }
        log.excerpt.write_best(job, &by_score(&scores(&log, &job.query)), Numbering::Input)?;
    }
    Ok(())
}

/// Gives all that comes from `next` to `add`. For a long log that runs on a second thread, as
/// weighing lines takes about as long as cleaning them.
fn hand_over<T: Send>(
    is_long: bool,
    mut next: impl FnMut() -> base::Result<Option<T>>,
    add: impl FnMut(T) + Send,
) -> base::Result<()> {
    // Enough to go on cleaning while the lines that are held are thinned.
    const QUEUED: usize = 8;
    // The lock keeps `add` for this thread, should no other start.
    let add = &Mutex::new(add);
    let add = move |rows| add.lock().unwrap_or_else(PoisonError::into_inner)(rows);
    thread::scope(|scope| {
        let (give, given) = mpsc::sync_channel(QUEUED);
        let work = move || given.into_iter().for_each(add);
        let has_thread = is_long && thread::Builder::new().spawn_scoped(scope, work).is_ok();
        while let Some(rows) = next()? {
            if has_thread { _ = give.send(rows) } else { add(rows) }
        }
        Ok(())
    })
}

/// Gives the rows of the input as a terminal shows them, with their secrets redacted.
struct Cleaner {
    terminal: Terminal,
    ends_line: bool,
    has_ended: bool,
    unscreened: String,
}

impl Cleaner {
    fn new(input: &Input) -> Self {
        let terminal = Terminal::new(return_ends_line(input.held()));
        Self { terminal, ends_line: true, has_ended: false, unscreened: String::new() }
    }

    fn next_rows(&mut self, input: &mut Input) -> base::Result<Option<Rows>> {
        while !self.has_ended {
            if let Some(block) = input.next_block()? {
                self.ends_line = block.ends_with('\n');
                self.terminal.push(block);
            } else {
                self.has_ended = true;
            }
            self.unscreened.clear();
            let mut add = |row: &_| input.screen.add_row(row, &mut self.unscreened);
            self.terminal.show(self.has_ended, &mut add);
            let rows = input.screen.take_rows(&self.unscreened, self.has_ended)?;
            if rows.iter().next().is_some() {
                return Ok(Some(rows));
            }
        }
        Ok(None)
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
