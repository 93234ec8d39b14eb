//! `ctx-tokens`.

mod cut;
mod directory;
mod table;

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base::{At, Error, Kind, Output, Result, Source, text};
use clap::{ArgGroup, ValueHint};
use tokens::{Cut, Cutter, LargerPieces, Splitter};

use self::table::Row;
use super::Tool;
use super::inputs::{advise_packing, only_file, or_stdin};
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::message::watcher;
use crate::cli::pack::sources::WalkFlags;
use crate::cli::units::parse_count;
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  ctx-tokens README.md src
  ctx-pack src | ctx-tokens --encoding claude --max 100k
  ctx-tokens --head 500 --tail 4000 app.log | llm 'What went wrong?'
  ctx-tokens --encoding model/tokenizer.json --split 500 --overlap 50 --json book.txt

Exit status:
  0  success
  1  the total is above --max
  2  trouble";

/// Count tokens as wc counts words, or cut text to a number of them
///
/// Works offline. The counts are exact for OpenAI's models and for a tokenizer.json. Those for Claude
/// are estimates, so --max and cuts keep back 7% of each N.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-tokens", version, after_help = MORE)]
#[command(group = ArgGroup::new("ends").args(["head", "tail"]).multiple(true)
    .conflicts_with_all(["max", "split", "overlap", "json"]))]
pub struct Tokens {
    /// Files and directories to count, or the one file to cut [default: stdin]
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    files: Vec<OsString>,

    #[command(flatten)]
    encoding: EncodingFlag,

    /// Exit 1 if the total is above N (each N takes k and M, as in 128k)
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max: Option<u64>,

    /// Print the first text within N tokens, never cut inside a character
    #[arg(long, value_name = "N", value_parser = parse_count)]
    head: Option<u64>,

    /// Print the last text within N tokens; after --head, a line between them marks the gap
    #[arg(long, value_name = "N", value_parser = parse_count)]
    tail: Option<u64>,

    /// Print JSON Lines {text, hash, tokens} of at most N tokens each, cut at the ends of
    /// paragraphs or lines where it can
    #[arg(long, value_name = "N", value_parser = parse_piece, conflicts_with = "max")]
    split: Option<u64>,

    /// Start each piece with up to N tokens from the end of the one before
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "split", conflicts_with = "max")]
    overlap: Option<u64>,

    /// Print the counts as JSON, or give each piece its index, first_line and last_line
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,

    #[command(flatten)]
    walk: WalkFlags,
}

fn parse_piece(text: &str) -> Result<u64, &'static str> {
    Some(parse_count(text)?).filter(|&count| count > 0).ok_or("a piece needs room for a token")
}

impl Tool for Tokens {
    const AS_SIBLING: Option<fn() -> Result<()>> = Some(|| tokens::sibling::serve(watcher()));

    fn words_for(remedy: &dyn Any) -> Option<String> {
        remedy.is::<LargerPieces>().then(|| "raise --split".into())
    }

    fn prepare(&mut self, _: &clap::ArgMatches) -> Result<()> {
        if self.files.len() > 1 && self.head.or(self.tail).or(self.split).is_some() {
            return Err(Error::new(
                "--head, --tail and --split take one input; join several with cat",
            ));
        }
        match self.overlap >= self.split && self.overlap.is_some() {
            true => Err(Error::new("--overlap must be less than --split, which includes it")),
            false => Ok(()),
        }
    }

    fn run(self) -> Result<u8> {
        let (operands, limit) = (or_stdin(&self.files), self.limit.max_bytes);
        let counter = &mut *self.encoding.get().open()?;
        self.output.check_spares(only_file(&operands).as_ref())?;
        let mut output = self.output.open()?;
        let open = || Source::open(operands[0], watcher()).map_err(advise_packing);
        match (self.head, self.tail, self.split) {
            (Some(head), Some(tail), _) => {
                let ends = Cutter { counter, limit }.ends(&mut open()?, head, tail)?;
                cut::write_ends(&ends, &mut output)?
            }
            (Some(most), ..) => {
                output.write(&Cutter { counter, limit }.head(&mut open()?, most)?)?
            }
            (_, Some(most), _) => {
                output.write(&Cutter { counter, limit }.tail(&mut open()?, most)?)?
            }
            (.., Some(most)) => {
                let splitter =
                    Splitter { counter, most, overlap: self.overlap.unwrap_or(0), limit };
                cut::write_pieces(splitter, &mut open()?, self.json, &mut output)?
            }
            _ => return self.count(&operands, counter, output),
        }
        output.finish().map(|()| status::SUCCESS)
    }
}

impl Tokens {
    fn count_file(&self, mut source: Source, counter: &mut dyn Cut) -> Result<u64> {
        let start = source.take(2)?;
        if text::is_utf16(&start) {
            message::warn(Error::at(source.name(), "looks like UTF-16, but is counted as UTF-8"));
        }
        counter.count_source(&start, &mut source, self.limit.max_bytes)
    }

    fn count(&self, operands: &[&OsStr], counter: &mut dyn Cut, mut output: Output) -> Result<u8> {
        let mut rows: Vec<Row> = Vec::new();
        let (mut is_whole, mut with_total) = (true, operands.len() > 1);
        for &operand in operands {
            let counted = match Source::open(operand, watcher()) {
                Err(error) if error.is(std::io::ErrorKind::IsADirectory) => {
                    with_total = true;
                    directory::count(
                        operand,
                        counter,
                        self.walk.options(),
                        self.limit.max_bytes,
                        &self.output,
                    )
                }
                opened => opened
                    .and_then(|source| self.count_file(source, counter))
                    .map(|tokens| vec![Row { name: operand.as_bytes().into(), tokens }]),
            };
            is_whole &= counted.map(|more| rows.extend(more)).map_err(message::error).is_ok();
        }
        output.write(&match self.json {
            true => table::json(&rows, self.encoding.get().name()).at("counts")?,
            false => table::lines(&rows, !self.files.is_empty(), with_total),
        })?;
        let total = table::total(&rows);
        if !is_whole {
            return Ok(status::TROUBLE);
        }
        output.finish()?;
        match self.max.map(|max| (max, counter.allowance(max))) {
            Some((max, allowed)) if total > allowed => {
                let margin = match allowed < max {
                    true => format!(", of which an estimate may use {allowed}"),
                    false => String::new(),
                };
                Err(Error::new(format!("{total} tokens, and --max is {max}{margin}"))
                    .of_kind(Kind::No))
            }
            _ => Ok(status::SUCCESS),
        }
    }
}
