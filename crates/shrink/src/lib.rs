//! Logs, tables, notebooks and pages in the fewest tokens. Internal to ctxpipe: nothing here is
//! promised to other packages.
//!
//! [`shrink`] reads one input and writes its shorter form. Without a budget it removes only what
//! tells a model nothing. With one, the output fits, and each cut is marked where it was made.

mod code;
mod csv;
mod detect;
mod diff;
mod excerpt;
mod html;
mod input;
mod job;
mod json;
mod kind;
mod log;
mod marks;
mod notebook;
mod options;
mod query;
mod report;
mod sample;
mod stop;
mod terminal;
mod text;

use base::{Count, Drain, Reader, Result};
use input::Input;
use job::Job;
pub use kind::Kind;
pub use options::Options;
pub use report::{Report, Warning};
use stop::Stop;

/// Writes the shorter form of `input`, in UTF-8. A byte order mark is dropped, UTF-16 that has one
/// is decoded, and each byte that is not valid becomes `?`. For bytes that are at hand, there is
/// [`Reader::of_bytes`].
///
/// It fails only if `input`, `output` or `counter` does.
pub fn shrink(
    options: &Options,
    input: Reader,
    output: &mut Drain,
    counter: &mut dyn Count,
) -> Result<Report> {
    let mut input = Input::new(input.text())?;
    let mut job = Job::new(options, counter, output);
    // So an input that is not held whole is known to be over the budget.
    while options.budget.is_some() && input.whole().is_none() && job.fits(input.held())? {
        input.hold(2 * input.held().len())?;
    }
    job.streams = options.budget.is_none() && input.whole().is_none();

    let mut kind = options.kind.unwrap_or_else(|| detect::kind(options.name, input.held()));
    loop {
        match run(kind, &mut job, &mut input) {
            Ok(()) => return job.finish(kind, &input),
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::NotOfKind(cause)) => job.warnings.push(Warning::NotOfKind { kind, cause }),
        }
        kind = Kind::Text;
        input.rewind();
    }
}

fn run(kind: Kind, job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if input.held().trim_ascii().is_empty() {
        return text::shrink(job, input);
    }
    match kind {
        Kind::Log => log::shrink(job, input),
        Kind::Json => json::shrink(job, input),
        Kind::Jsonl => json::lines::shrink(job, input),
        Kind::Csv => csv::shrink(job, input),
        Kind::Notebook => notebook::shrink(job, input),
        Kind::Html => html::shrink(job, input),
        Kind::Diff => diff::shrink(job, input),
        Kind::Code => code::shrink(job, input),
        Kind::Text => text::shrink(job, input),
    }
}
