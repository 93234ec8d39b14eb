//! `shrink`: one log, table, notebook or page in fewer tokens.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use ::pack::secrets;
use ::shrink::{Kind, Options, Warning};
use base::{Count, Error, Reader, Result, Source, Watcher};

use super::arguments::{Arguments, BUDGET, Parameter, Type};
use super::tool::Tool;
use crate::job::{Job, too_small};

pub const TOOL: Tool = Tool {
    name: "shrink",
    about: "Read a large log, CSV, JSON, notebook, HTML page, diff or source file in few tokens. It \
        keeps what matters most, such as the cause of a failed build or the unusual rows, and marks \
        each cut. Give either path or text.",
    parameters: &[
        Parameter {
            name: "path",
            takes: Type::Text,
            about: "A file, relative to the project or absolute.",
        },
        Parameter { name: "text", takes: Type::Text, about: "The content itself." },
        Parameter {
            name: "query",
            takes: Type::Text,
            about: "Keep first the parts that hold these words.",
        },
        Parameter {
            name: "kind",
            takes: Type::OneOf(|| Kind::ALL.map(Kind::name).into()),
            about: "The default goes by the name and the content.",
        },
        BUDGET,
    ],
    required: &[],
    run,
};

fn run(job: &mut Job, arguments: &Arguments) -> Result<String> {
    let path = arguments.text("path").map(|name| job.settings.roots.find(name)).transpose()?;
    let source = match (&path, arguments.text("text")) {
        (Some(path), None) => Source::open(path, &Watcher::default())?,
        (None, Some(text)) => Source::from_bytes("text", text.into()),
        _ => return Err(Error::new("give either path or text")),
    };
    let text = Text::read(job, source, path.as_deref())?;
    let (kind, query) = (arguments.text("kind").and_then(Kind::named), arguments.query());
    job.answer(|job, budget| {
        shrunk(job, &text, &Options { kind, name: path.as_deref(), budget: Some(budget), query })
    })
}

/// Decoded and redacted. That comes before any cut, which could leave half a secret unrecognised.
pub struct Text {
    name: OsString,
    pub bytes: Vec<u8>,
}

impl Text {
    pub fn read(job: &Job, mut source: Source, path: Option<&Path>) -> Result<Self> {
        let (name, limit) = (source.name().to_owned(), job.settings.limit);
        limit.check(&name, source.size_hint().unwrap_or(0))?;
        let mut bytes = Vec::new();
        source.reader().text().for_each_block(|block| {
            if block.contains(&0) {
                return Err(Error::at(&name, "it is binary"));
            }
            bytes.extend_from_slice(block);
            limit.check(&name, bytes.len() as u64).and_then(|()| job.meter.check())
        })?;
        match (secrets::redact(path, &bytes), path.and_then(secrets::by_name)) {
            (Some(redacted), _) => Ok(Self { name, bytes: redacted.text }),
            // Its secrets, if it has any, could not be told from the rest.
            (None, Some(kind)) => Err(Error::at(name, format_args!("may hold secrets, as {kind}"))),
            (None, None) => Ok(Self { name, bytes }),
        }
    }

    pub fn fits(&self, job: &mut Job, budget: u64) -> Result<bool> {
        Ok(job.meter.fewest_in(self.bytes.len() as u64) <= budget
            && job.meter.count(&self.bytes)? <= budget)
    }
}

pub fn shrunk(job: &mut Job, text: &Text, options: &Options) -> Result<Vec<u8>> {
    let (mut shrunk, is_cancelled) = (Vec::new(), job.meter.is_cancelled);
    let input = Reader::of_sized(
        &text.name,
        UntilCancelled(&text.bytes, is_cancelled),
        text.bytes.len() as u64,
    );
    let mut keep = |part: &[u8]| {
        shrunk.extend_from_slice(part);
        Ok(())
    };
    let report = ::shrink::shrink(options, input, &mut keep, &mut job.meter)?;
    if report.warnings.contains(&Warning::NothingFits) {
        return Err(too_small());
    }
    job.notes.extend(report.warnings.iter().map(ToString::to_string));
    Ok(shrunk)
}

/// A long log is read for seconds before anything is counted.
struct UntilCancelled<'a>(&'a [u8], &'a AtomicBool);

impl io::Read for UntilCancelled<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.1.load(Ordering::Relaxed) {
            Err(io::Error::other("cancelled"))
        } else {
            self.0.read(buffer)
        }
    }
}
