//! `ctx-shrink`.

use std::ffi::OsString;
use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::thread::{self, JoinHandle};

use base::{At, Error, MaxBytes, Reader, Result, Source};
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shrink::{Kind, Options, Report, Warning};
use tokens::Counter;

use super::Tool;
use super::inputs::{advise_packing, open_or_stdin};
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::OutputFlag;
use crate::cli::units::parse_count;
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  cargo test 2>&1 | ctx-shrink --budget 2k --encoding claude | ctx-launch -- claude -p 'Why did this fail? {}'
  ctx-shrink --budget 4k --query 'refunds in March' orders.csv
  git diff main | ctx-shrink --budget 20k
  ctx-shrink --stats analysis.ipynb

Exit status:
  0  success
  1  --budget leaves room for nothing
  2  trouble";

/// Write a log, a table, a notebook or a page in fewer tokens
///
/// Without a budget, only what tells a model nothing is removed, such as colours, scripts and
/// images. With one, the output always fits, and keeps what matters most, such as the cause of a
/// failed build. Every cut is marked in place.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-shrink", version, after_help = MORE)]
pub struct Shrink {
    /// The input [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<OsString>,

    /// Write at most N tokens (takes k and M, as in 8k)
    #[arg(long, value_name = "N", value_parser = parse_count)]
    budget: Option<u64>,

    /// What the input is [default: by its name, else by the start of its content]
    #[arg(long, value_parser = kinds())]
    kind: Option<Kind>,

    /// Keep first the parts that hold the words of this question
    #[arg(long, value_name = "TEXT", requires = "budget")]
    query: Option<String>,

    #[command(flatten)]
    encoding: EncodingFlag,

    /// Print on stderr the kind, and the bytes and tokens of the input and the output
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    output: OutputFlag,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    PossibleValuesParser::new(Kind::ALL.map(Kind::name))
        .try_map(|name| Kind::named(&name).ok_or("no such kind"))
}

impl Tool for Shrink {
    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.file.as_deref()).map_err(advise_packing)?;
        let (name, mut output) = (source.name().to_owned(), self.output.open()?);
        let new_counter = || Counter::new(self.encoding.get());
        let mut counter = new_counter();
        let options = Options {
            kind: self.kind,
            name: self.file.as_deref().map(Path::new),
            budget: self.budget.map(|budget| base::Count::allowance(&counter, budget)),
            query: self.query.as_deref(),
        };
        let mut write = |text: &[u8]| output.write(text);
        let (report, tokens) = if self.stats {
            let (mut read, mut written) =
                (Tally::start(new_counter())?, Tally::start(new_counter())?);
            let input = Tee { from: source.reader().text(), to: &mut read.pipe };
            let mut write = |text: &[u8]| {
                write(text)?;
                written.pipe.write_all(text).at(TALLY)
            };
            let input = Reader::new(&name, input, None);
            let report = shrink::shrink(&options, input, &mut write, &mut counter)?;
            (report, Some([read.finish()?, written.finish()?]))
        } else {
            (shrink::shrink(&options, source.reader(), &mut write, &mut counter)?, None)
        };

        for warning in report.warnings.iter().filter(|it| **it != Warning::NothingFits) {
            message::warn(Error::at(&name, warning));
        }
        if let Some(tokens) = tokens {
            print_stats(&report, tokens);
        }
        if report.warnings.contains(&Warning::NothingFits) {
            let error = Error::at(&name, Warning::NothingFits).advise("raise --budget");
            return Err(error.of_kind(base::Kind::No));
        }
        output.finish().map(|()| status::SUCCESS)
    }
}

fn print_stats(report: &Report, [read, written]: [u64; 2]) {
    let Report { kind, input_bytes, output_bytes, .. } = report;
    let what = match report {
        Report { cut: true, .. } => "cut to fit",
        Report { changed: true, .. } => "nothing cut",
        _ => "unchanged",
    };
    message::note(format_args!("input ({kind}): {input_bytes} bytes, {read} tokens"));
    message::note(format_args!("output ({what}): {output_bytes} bytes, {written} tokens"));
}

const TALLY: &str = "counting for --stats";

/// Counts the tokens of a stream on a thread of its own, without holding the stream.
struct Tally {
    pipe: PipeWriter,
    thread: JoinHandle<Result<u64>>,
}

impl Tally {
    fn start(mut counter: Counter) -> Result<Self> {
        let (reader, pipe) = io::pipe().at(TALLY)?;
        let mut source = Source::unnamed(TALLY.as_ref(), OwnedFd::from(reader).into())?;
        let count = move || {
            let count = counter.count_source(&[], &mut source, MaxBytes::default());
            // After a failure, a closed pipe would end the program without a word.
            source.for_each_block(|_| Ok(())).and(count)
        };
        Ok(Self { pipe, thread: thread::Builder::new().spawn(count).at(TALLY)? })
    }

    fn finish(self) -> Result<u64> {
        drop(self.pipe);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

struct Tee<'a> {
    from: Reader<'a>,
    to: &'a mut PipeWriter,
}

impl Read for Tee<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = Read::read(&mut self.from, buffer)?;
        self.to.write_all(&buffer[..count]).map(|()| count)
    }
}
