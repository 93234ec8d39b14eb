//! `toon-dec`.

use std::any::Any;
use std::ffi::{OsStr, OsString};

use base::{Error, Kind, Result, text};
use clap::ValueHint;
use toon::{DecodeOptions, Decoded, Expected, Finding, Layout, Remedy};

use super::Tool;
use super::inputs::open_or_stdin;
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  toon-dec users.toon | jq '.[0]'
  llm 'List three colours as TOON, under the key rgb' | toon-dec --lenient --expect rgb
  toon-dec --lines big.toon | head
  toon-dec --check data.toon

Exit status:
  0  success
  1  with --check: the input is invalid
  2  invalid input, or other trouble";

/// Write TOON as JSON
///
/// Follows version 4.4 of the TOON specification, and writes as it reads. The last bracket waits
/// for the end of the input, so after an error the output is never a complete document. Input that
/// is JSON already passes through, with a note on stderr.
#[derive(clap::Parser, Debug)]
#[command(name = "toon-dec", version, after_help = MORE)]
pub struct Decode {
    /// The TOON [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<OsString>,

    /// Write indented JSON
    #[arg(long, conflicts_with = "lines")]
    pretty: bool,

    /// Write each item of a root array on a line of its own
    #[arg(long)]
    lines: bool,

    /// Spaces for each level of the input [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..))]
    indent: Option<u8>,

    /// Take wrong counts, uneven indentation and blank lines in arrays; of a repeated key, keep the
    /// last value and warn
    #[arg(long)]
    no_strict: bool,

    /// Also read what models and older encoders write: data inside prose, fenced or not, a [TOON]
    /// line, lists without a header, loose headers, rows with no indent, another indent width.
    /// Refuse a reply that has no data, such as an apology or an error message
    #[arg(long)]
    lenient: bool,

    /// Refuse a bare scalar or an empty document, since any line of prose is a valid TOON string
    #[arg(long)]
    structured: bool,

    /// Refuse anything but an object with just this key; repeat it for each key, or give [] for a
    /// root array
    #[arg(long, value_name = "KEY")]
    expect: Vec<String>,

    /// Write nothing; exit 1 if the input is invalid
    #[arg(long, conflicts_with = "output")]
    check: bool,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

impl Tool for Decode {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        let words = match remedy.downcast_ref()? {
            Remedy::TakeOffFence => "toon-dec --lenient takes it off",
            Remedy::TakeLooseToon => "for what a model or an older encoder wrote, try --lenient",
            Remedy::TakeWrongCount => "to take what is there, try --no-strict",
            _ => return None,
        };
        Some(words.into())
    }

    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.file.as_deref())?;
        let mut output = (!self.check).then(|| self.output.open_for(&source)).transpose()?;
        let (arrays, keys): (Vec<String>, Vec<String>) =
            self.expect.into_iter().partition(|key| key == "[]");
        let options = DecodeOptions {
            indent: self.indent.map(usize::from),
            strict: !self.no_strict,
            lenient: self.lenient,
            structured: self.structured,
            expected: Expected { keys: &keys, array: !arrays.is_empty() },
            layout: match (self.pretty, self.lines) {
                (true, _) => Layout::Pretty,
                (_, true) => Layout::Lines,
                _ => Layout::Compact,
            },
            limit: self.limit.max_bytes,
        };
        let mut write = |json: &[u8]| output.as_mut().map_or(Ok(()), |output| output.write(json));
        let decoded = toon::decode(&mut source.reader().text(), &options, &mut write);
        match decoded {
            Ok(decoded) => report(source.name(), decoded),
            Err(error) if self.check && error.kind() == Kind::Syntax => {
                return Err(error.of_kind(Kind::No));
            }
            Err(error) => return Err(error),
        }
        output.map_or(Ok(()), |output| output.finish()).map(|()| status::SUCCESS)
    }
}

fn report(name: &OsStr, Decoded { is_json, repeats, prose }: Decoded) {
    let prose = prose.map(|Finding { excerpt, line, count }| {
        let lines = text::counted(count, "line");
        format!("left out {lines} of prose, starting with \"{excerpt}\" on line {line}")
    });
    let json = is_json.then(|| "this is JSON already, and passes through".to_owned());
    let notes: Vec<String> = prose.into_iter().chain(json).collect();
    if !notes.is_empty() {
        message::note(Error::at(name, notes.join("; ")));
    }
    if let Some(Finding { excerpt, line, count }) = repeats {
        let more = if count > 1 { format!(" ({count} repeats in all)") } else { String::new() };
        message::warn(Error::new(format!(
            "{}:{line}: the key \"{excerpt}\" is repeated, and only its last value is kept{more}",
            text::name(name)
        )));
    }
}
