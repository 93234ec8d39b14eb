//! Logs of builds, tests, terminals and servers.
//!
//! Each line is cleaned, looked at once for `Facts`, and held. When too much is held, and again at
//! the end, the lines are scored, as a build's or as a server's, and the best stay.

mod build;
mod facts;
mod server;
mod shape;
mod signs;
mod template;
mod words;

use facts::Log;
use signs::{Level, Signs};

use crate::excerpt::{Numbering, by_score};
use crate::input::Input;
use crate::job::Job;
use crate::query::Query;
use crate::stop::Stop;
use crate::terminal::Terminal;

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
            log.excerpt.thin(&scores(&log, &job.query));
        }
    }
    log.excerpt.lines = terminal.finish(&mut |row| log.add(row, &mut job.query));
    if !log.excerpt.write_if_it_fits(job)? {
        if log.is_a_servers() {
            server::note_counts(&mut log);
        }
        log.excerpt.write_best(job, &by_score(&scores(&log, &job.query)), Numbering::Input)?;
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

fn scores(log: &Log, query: &Query) -> Vec<f32> {
    if log.is_a_servers() { server::scores(log, query) } else { build::scores(log, query) }
}
