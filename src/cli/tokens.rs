//! `ctx-tokens`.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base::{At, Error, Kind, Output, Result, Source, text};
use clap::{ArgGroup, ValueHint};
use hash::Digest;
use tokens::{Counter, LargerPieces, Splitter};

use super::Tool;
use super::inputs::{advise_packing, or_stdin};
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::message::watcher;
use crate::cli::units::parse_count;
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  ctx-tokens docs/*.md
  ctx-pack src | ctx-tokens --max 100000
  ctx-tokens --tail 4000 app.log | llm 'What went wrong?'
  ctx-tokens --split 800 book.txt | jq .tokens

Exit status:
  0  success
  1  the total is above --max
  2  trouble";

/// Count tokens as wc counts words, or cut text to a number of them
///
/// Works offline, with the counts of OpenAI's tiktoken. Vendors with no public tokenizer count
/// differently. Text that looks like a special token counts as text.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-tokens", version, after_help = MORE)]
#[command(group = ArgGroup::new("job").args(["max", "head", "tail", "split"]))]
pub struct Tokens {
    /// Files to count, or the one to cut [default: stdin]
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<OsString>,

    #[command(flatten)]
    encoding: EncodingFlag,

    /// Exit 1 if the total is above N (each N takes k and M, as in 128k)
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max: Option<u64>,

    /// Print the first text within N tokens, never cut inside a character
    #[arg(long, value_name = "N", value_parser = parse_count)]
    head: Option<u64>,

    /// Print the last text within N tokens
    #[arg(long, value_name = "N", value_parser = parse_count)]
    tail: Option<u64>,

    /// Print JSON Lines {text, hash, tokens} of at most N tokens each, cut at the ends of
    /// paragraphs or lines where it can
    #[arg(long, value_name = "N", value_parser = parse_piece)]
    split: Option<u64>,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

fn parse_piece(text: &str) -> Result<u64, &'static str> {
    Some(parse_count(text)?).filter(|&count| count > 0).ok_or("a piece needs room for a token")
}

#[derive(serde::Serialize)]
struct Piece<'a> {
    text: &'a str,
    hash: String,
    tokens: u64,
}

impl Tool for Tokens {
    const AS_SIBLING: Option<fn() -> Result<()>> = Some(|| tokens::sibling::serve(watcher()));

    fn words_for(remedy: &dyn Any) -> Option<String> {
        remedy.is::<LargerPieces>().then(|| "raise --split".into())
    }

    fn prepare(&mut self, _: &clap::ArgMatches) -> Result<()> {
        match self.files.len() > 1 && self.head.or(self.tail).or(self.split).is_some() {
            true => {
                Err(Error::new("--head, --tail and --split take one input; join several with cat"))
            }
            false => Ok(()),
        }
    }

    fn run(self) -> Result<u8> {
        let (operands, mut counter) = (or_stdin(&self.files), Counter::new(self.encoding.get()));
        let mut output = self.output.open()?;
        let open = || Source::open(operands[0], watcher());
        match (self.head, self.tail, self.split) {
            (Some(most), ..) => {
                output.write(&counter.head(&mut open()?, most, self.limit.max_bytes)?)?
            }
            (_, Some(most), _) => {
                output.write(&counter.tail(&mut open()?, most, self.limit.max_bytes)?)?
            }
            (.., Some(most)) => split(
                Splitter { counter: &mut counter, most, limit: self.limit.max_bytes },
                open()?,
                &mut output,
            )?,
            _ => return self.count(&operands, &mut counter, output),
        }
        output.finish().map(|()| status::SUCCESS)
    }
}

impl Tokens {
    fn count(&self, operands: &[&OsStr], counter: &mut Counter, mut output: Output) -> Result<u8> {
        let mut count = |operand: &OsStr| {
            let mut source = Source::open(operand, watcher()).map_err(advise_packing)?;
            let start = source.take(2)?;
            if text::is_utf16(&start) {
                message::warn(Error::at(
                    source.name(),
                    "looks like UTF-16, but is counted as UTF-8",
                ));
            }
            counter.count_source(&start, &mut source, self.limit.max_bytes)
        };
        let counted =
            operands.iter().map(|&name| Some((count(name).map_err(message::error).ok()?, name)));
        let mut rows: Vec<(u64, &OsStr)> = counted.flatten().collect();
        let (is_whole, total) =
            (rows.len() == operands.len(), rows.iter().map(|row| row.0).sum::<u64>());
        if operands.len() > 1 {
            rows.push((total, OsStr::new("total")));
        }
        let width = total.to_string().len();
        for (count, name) in rows {
            let name = match name.as_bytes() {
                _ if self.files.is_empty() => Vec::new(),
                odd if odd.contains(&b'\n') => format!(" {}", text::escaped(odd)).into(),
                name => [b" ", name].concat(),
            };
            output.write(&[format!("{count:width$}").as_bytes(), &name, b"\n"].concat())?;
        }
        if !is_whole {
            return Ok(status::TROUBLE);
        }
        output.finish()?;
        match self.max.filter(|&max| total > max) {
            Some(max) => {
                Err(Error::new(format!("{total} tokens, and --max is {max}")).of_kind(Kind::No))
            }
            None => Ok(status::SUCCESS),
        }
    }
}

fn split(mut splitter: Splitter, mut source: Source, output: &mut Output) -> Result<()> {
    let mut lines = Vec::new();
    let result = splitter.run(&mut source, |piece| {
        let Some((text, tokens)) = piece else { return output.write(&std::mem::take(&mut lines)) };
        let hash = Digest::of(text.as_bytes()).to_string();
        serde_json::to_writer(&mut lines, &Piece { text, hash, tokens }).at("piece")?;
        lines.push(b'\n');
        Ok(())
    });
    output.write(&lines).and(result)
}
