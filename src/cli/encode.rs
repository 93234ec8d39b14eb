//! `toon-enc`.

use std::any::Any;
use std::ffi::{OsStr, OsString};

use base::{Count, Error, Output, Result};
use clap::ValueHint;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tokens::sibling::SiblingCounter;
use toon::{
    ArrayLimit, Delimiter, Dialect, Document, Form, Framing, Indentation, ParseOptions, Remedy,
    Spec,
};

use super::Tool;
use super::inputs::open_or_stdin;
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  curl -s \"$API/users\" | toon-enc | llm 'Who is inactive?'
  toon-enc --lenient --strip-key _comment tsconfig.json
  toon-enc --slurp --table --max-rows 500 events.jsonl
  toon-enc --cheapest --stats data.json

Exit status:
  0  success
  2  invalid or refused input, or other trouble";

/// Write JSON as TOON
///
/// Follows version 4.4 of the TOON specification. Key order is kept, and a number keeps its exact
/// value, however many digits it has. TOON is not always smaller than minified JSON: see --cheapest.
#[derive(clap::Parser, Debug)]
#[command(name = "toon-enc", version, after_help = MORE)]
pub struct Encode {
    /// The JSON [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<OsString>,

    /// What separates values; the characters themselves are taken too
    #[arg(long, default_value = "comma", value_parser = delimiters())]
    delimiter: Delimiter,

    /// Spaces for each level
    #[arg(long, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u8).range(1..))]
    indent: u8,

    /// The version of the specification that the reader knows
    #[arg(long, default_value = "4", value_parser = specs())]
    spec: Spec,

    /// Drop this key at every depth, before tables are detected; may be repeated
    #[arg(long, value_name = "KEY")]
    strip_key: Vec<String>,

    /// Shift the output by N levels, to embed it
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u16).range(..=1000))]
    base_indent: u16,

    /// Refuse anything but a uniform array of objects
    #[arg(long)]
    table: bool,

    /// Refuse a longer array, at any depth; none is ever cut
    #[arg(long, value_name = "N")]
    max_rows: Option<u64>,

    /// Read several values (JSON Lines) as one array
    #[arg(short, long)]
    slurp: bool,

    /// Take comments and trailing commas, as in tsconfig.json
    #[arg(long)]
    lenient: bool,

    /// Write whichever of minified JSON and TOON, with each delimiter, has the fewest tokens
    #[arg(long, conflicts_with = "delimiter")]
    cheapest: bool,

    /// Print bytes and tokens on stderr: of the input, of minified JSON and of the output
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    encoding: EncodingFlag,

    /// Write no final newline
    #[arg(short, long)]
    no_newline: bool,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

fn delimiters() -> impl TypedValueParser<Value = Delimiter> {
    let names = [
        PossibleValue::new("comma").alias(","),
        PossibleValue::new("tab").aliases(["\t", "\\t"]),
        PossibleValue::new("pipe").alias("|"),
    ];
    PossibleValuesParser::new(names).map(|name| match &*name {
        "comma" | "," => Delimiter::Comma,
        "pipe" | "|" => Delimiter::Pipe,
        _ => Delimiter::Tab,
    })
}

fn specs() -> impl TypedValueParser<Value = Spec> {
    PossibleValuesParser::new(["4", "3"]).map(|it| if it == "4" { Spec::V4 } else { Spec::V3 })
}

impl Tool for Encode {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        let words = match remedy.downcast_ref()? {
            Remedy::Slurp => "for JSON Lines, try --slurp",
            Remedy::TakeComments => "for comments, try --lenient",
            Remedy::TakeTrailingCommas => "for trailing commas, try --lenient",
            Remedy::TakeOffFence => "toon-dec --lenient takes it off",
            _ => return None,
        };
        Some(words.into())
    }

    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.file.as_deref())?;
        let mut output = self.output.open()?;
        let options = ParseOptions {
            dialect: Dialect { delimiter: self.delimiter, spec: self.spec },
            strip_keys: &self.strip_key,
            lenient: self.lenient,
            slurp: self.slurp,
            longest_array: self.max_rows.map(|items| ArrayLimit { items, name: "--max-rows" }),
            lines_before: 0,
            limit: Some(self.limit.max_bytes),
        };
        let indentation = Indentation { width: self.indent.into(), base: self.base_indent.into() };
        let document = Document::read(&mut source.reader().text(), self.limit.max_bytes, &options)?;
        if self.table && !document.is_table() {
            let cause =
                "--table needs an array of objects that have the same keys and hold no arrays";
            return Err(Error::at(source.name(), cause));
        }
        let after: &[u8] = if self.no_newline { b"" } else { b"\n" };
        if self.cheapest || self.stats {
            let framing = Framing { indentation, before_toon: b"", after };
            self.write_counted(source.name(), document, &options, framing, &mut output)?;
        } else {
            document.write_toon(indentation, &mut |toon| output.write(toon))?;
            output.write(after)?;
        }
        output.finish().map(|()| status::SUCCESS)
    }
}

impl Encode {
    fn write_counted(
        &self,
        name: &OsStr,
        document: Document,
        options: &ParseOptions,
        framing: Framing,
        output: &mut Output,
    ) -> Result<()> {
        let mut counter = SiblingCounter::new(self.encoding.get());
        let json = framing.json(&document, &mut counter)?;
        let mut baselines: Vec<(&str, usize, u64)> = Vec::new();
        if self.stats {
            baselines.push(("input", document.text().len(), counter.count(document.text())?));
            baselines.push(("minified JSON", json.text.len(), json.tokens));
        }
        let form = if self.cheapest {
            framing.cheapest(name, document, options, json, &mut counter)?
        } else {
            drop(json);
            Form::new(framing.toon(&document)?, Some(self.delimiter), &mut counter)?
        };
        output.write(&form.text)?;
        if self.stats {
            let written = match form.delimiter {
                None => "JSON",
                Some(Delimiter::Comma) => "TOON, comma",
                Some(Delimiter::Tab) => "TOON, tab",
                Some(Delimiter::Pipe) => "TOON, pipe",
            };
            message::note(format_args!(
                "output ({written}): {} bytes, {} tokens",
                form.text.len(),
                form.tokens
            ));
        }
        for (label, bytes, tokens) in baselines {
            let change = |ours: f64, theirs: f64| 100.0 * (ours / theirs.max(1.0) - 1.0);
            let (in_bytes, in_tokens) = (
                change(form.text.len() as f64, bytes as f64),
                change(form.tokens as f64, tokens as f64),
            );
            message::note(format_args!(
                "{label}: {bytes} bytes, {tokens} tokens; the output has {in_bytes:+.1}% bytes, {in_tokens:+.1}% tokens"
            ));
        }
        Ok(())
    }
}
