//! `toon-dec`.

use std::ffi::OsString;

use clap::ValueHint;

use super::{Tool, open_or_stdin};
use crate::io::output::OutputFlag;
use crate::io::{Error, MaxBytes, Reader, Result, message, status};
use crate::toon::{self, DecodeOptions, Layout};

const MORE: &str = "\
Examples:
  toon-dec users.toon | jq '.[0]'
  llm 'List three colours as TOON' | toon-dec --lenient --structured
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

    /// Take wrong counts, repeated keys, uneven indentation and blank lines in arrays
    #[arg(long)]
    no_strict: bool,

    /// Also read what models and older encoders write: one fenced block inside prose, a [TOON]
    /// line, lists without a header, a header on its own line, another indent width
    #[arg(long)]
    lenient: bool,

    /// Refuse a bare scalar or an empty document, since any line of prose is a valid TOON string
    #[arg(long)]
    structured: bool,

    /// Write nothing; exit 1 if the input is invalid
    #[arg(long, conflicts_with = "output")]
    check: bool,

    #[command(flatten)]
    limit: MaxBytes,

    #[command(flatten)]
    output: OutputFlag,
}

impl Tool for Decode {
    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.file.as_deref())?;
        let mut output = (!self.check).then(|| self.output.open()).transpose()?;
        let options = DecodeOptions {
            indent: self.indent.map(usize::from),
            strict: !self.no_strict,
            lenient: self.lenient,
            structured: self.structured,
            layout: match (self.pretty, self.lines) {
                (true, _) => Layout::Pretty,
                (_, true) => Layout::Lines,
                _ => Layout::Compact,
            },
            limit: self.limit,
        };
        let mut write = |json: &[u8]| output.as_mut().map_or(Ok(()), |output| output.write(json));
        let decoded = toon::decode(&mut Reader::new(&mut source).text(), &options, &mut write);
        match decoded {
            Ok(true) => {
                message::note(Error::at(source.name(), "this is JSON already, and passes through"))
            }
            Ok(false) => {}
            Err(error) if self.check && error.is_in_text() => {
                return Err(error.with_status(status::NO));
            }
            Err(error) => return Err(error),
        }
        output.map_or(Ok(()), |output| output.finish()).map(|()| status::SUCCESS)
    }
}
