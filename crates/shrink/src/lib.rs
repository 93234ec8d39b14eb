//! Logs, tables, notebooks and pages in the fewest tokens. Internal to ctxpipe: nothing here is
//! promised to other packages.
//!
//! [`shrink`] reads one input and writes its shorter form. Without a budget it removes only what
//! tells a model nothing. With one, the output fits, and each cut is marked where it was made.

mod call;
mod code;
mod csv;
mod detect;
mod diff;
mod excerpt;
mod html;
mod input;
mod job;
mod json;
mod log;
mod notebook;
mod query;
mod sample;
mod screen;
mod terminal;
mod text;

use base::{Count, Drain, Result};
pub use call::{Kind, Options, Report, Warning};
pub use input::Source;
use input::{Input, Stop};
use job::Job;
pub use log::failures::failures;
pub use screen::Secrets;

/// Writes the shorter form of `source`, in UTF-8. A plain [`base::Reader`] will do as a source, and
/// has its secrets redacted.
///
/// It fails if `source` is not text, or if reading, `output` or `counter` fails. A secret that is
/// refused gives an error of the kind [`base::Kind::No`].
pub fn shrink<'a>(
    options: &Options,
    source: impl Into<Source<'a>>,
    output: &mut Drain,
    counter: &mut dyn Count,
) -> Result<Report> {
    let mut input = Input::new(source.into(), options.name)?;
    let mut job = Job::new(options, counter, output);
    let mut kind = options.kind.unwrap_or_else(|| detect::kind(options.name, input.held()));
    loop {
        // These kinds rewrite their text, and search what they have made of it.
        if !matches!(kind, Kind::Log | Kind::Html | Kind::Notebook) {
            input.redact()?;
        }
        // So an input that is not held whole is known to be over the budget.
        while options.budget.is_some() && input.whole().is_none() && job.fits(input.held())? {
            input.hold(2 * input.held().len())?;
        }
        job.streams = options.budget.is_none() && input.whole().is_none();
        match run(kind, &mut job, &mut input) {
            Ok(()) => return job.finish(kind, input),
            Err(Stop::Failed(error)) => return Err(error),
            Err(Stop::NotOfKind(cause)) => job.warnings.push(Warning::NotOfKind { kind, cause }),
        }
        kind = Kind::Text;
        input.rewind();
    }
}

fn run(kind: Kind, job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if input.whole().is_some_and(|text| text.trim_ascii().is_empty()) {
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
