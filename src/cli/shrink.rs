//! `ctx-shrink`.

use std::any::Any;
use std::ffi::OsString;
use std::io::{self, PipeWriter, Write};
use std::os::fd::OwnedFd;
use std::path::Path;
use std::thread::{self, JoinHandle};

use base::{At, Error, MaxBytes, Result, Source};
use clap::ValueHint;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use document::{Decoder, Encoding, NameEncoding};
use shrink::{Kind, Options, Report, Warning};
use tokens::Counter;

use super::Tool;
use super::inputs::{advise_packing, open_or_stdin};
use crate::cli::encoding::EncodingFlag;
use crate::cli::flags::OutputFlag;
use crate::cli::pack::flags::{Secrets, parse_label};
use crate::cli::units::parse_count;
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  cargo test 2>&1 | ctx-shrink --budget 2k --encoding claude | ctx-launch -- claude -p 'Why did this fail? {}'
  ctx-shrink --budget 4k --query 'refunds in March' orders.csv
  git diff main | ctx-shrink --budget 20k
  ctx-shrink --budget 8k --query renewal contract.pdf
  ctx-shrink --stats analysis.ipynb

Exit status:
  0  success
  1  --budget leaves room for nothing, or --secrets fail found one
  2  trouble";

/// Write a log, a table, a notebook, a page or a document in fewer tokens
///
/// Without a budget, only what tells a model nothing is removed, such as colours, scripts and
/// images. With one, the output always fits, and keeps what matters most, such as the cause of a
/// failed build. Every cut is marked in place, and secrets are redacted.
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

    /// Decode input that is not UTF-8 from this encoding, such as gbk, shift_jis or latin1
    #[arg(long, value_name = "LABEL", value_parser = parse_label)]
    input_encoding: Option<&'static Encoding>,

    /// What to do with input that holds a secret
    #[arg(long, value_enum, value_name = "ACTION", default_value = "redact")]
    secrets: Secrets,

    /// Leave secrets as they are
    #[arg(long, conflicts_with = "secrets")]
    no_secret_check: bool,

    /// Read the file even if .ctxignore matches it
    #[arg(long)]
    no_ignore: bool,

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
    fn words_for(remedy: &dyn Any) -> Option<String> {
        remedy.is::<NameEncoding>().then(|| "name its encoding with --input-encoding".into())
    }

    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.file.as_deref()).map_err(advise_packing)?;
        let (name, mut output) = (source.name().to_owned(), self.output.open_for(&source)?);
        let new_counter = || Counter::new(self.encoding.get());
        let mut counter = new_counter();
        let path = source.lasting_path();
        // A link to a credential file is one, whatever it is called.
        let target = Source::file_behind(self.file.as_deref().unwrap_or("-".as_ref()));
        if path.as_deref().is_some_and(|it| !self.no_ignore && sources::is_in_ctxignore(it)) {
            let error = Error::at(&name, ".ctxignore matches it");
            return Err(error.advise("--no-ignore takes it all the same"));
        }
        let credentials = target.as_deref().filter(|path| secrets::by_name(path).is_some());
        let known_as = credentials.or(self.file.as_deref().map(Path::new));
        let text = convert::text(source.reader(), path.as_deref(), known_as)?;
        let options = Options {
            kind: self.kind,
            name: text.name.as_deref(),
            budget: self.budget.map(|budget| base::Count::allowance(&counter, budget)),
            query: self.query.as_deref(),
        };
        let start_tally = || self.stats.then(|| Tally::start(new_counter())).transpose();
        let (mut read, mut written) = (start_tally()?, start_tally()?);
        let input = shrink::Source {
            reader: text.reader,
            decoder: Decoder { encoding: self.input_encoding },
            secrets: match self.secrets {
                _ if self.no_secret_check => shrink::Secrets::Keep,
                Secrets::Redact => shrink::Secrets::Redact,
                Secrets::Skip | Secrets::Fail => shrink::Secrets::Refuse,
            },
            copy: Some(Box::new(|text| Tally::add(&mut read, text))),
        };
        let mut write =
            |text: &[u8]| output.write(text).and_then(|()| Tally::add(&mut written, text));
        let report = match shrink::shrink(&options, input, &mut write, &mut counter) {
            Err(error)
                if error.kind() == base::Kind::No && matches!(self.secrets, Secrets::Skip) =>
            {
                output.write(format!("[SKIPPED: {}]\n", error.cause()).as_bytes())?;
                message::warn(error.prefaced("skipped, as it "));
                return output.finish().map(|()| status::SUCCESS);
            }
            report => report?,
        };

        if report.secrets.count > 0 {
            message::warn(Error::at(&name, format_args!("redacted {}", report.secrets)));
        }
        for warning in report.warnings.iter().filter(|it| **it != Warning::NothingFits) {
            let error = Error::at(&name, warning);
            let is_stray = matches!(warning, Warning::Stray(_));
            message::warn(if is_stray {
                error.suggest(NameEncoding).worded(Self::words_for)
            } else {
                error
            });
        }
        if let Some((read, written)) = read.zip(written) {
            print_stats(&report, [read.finish()?, written.finish()?]);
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

    fn add(tally: &mut Option<Self>, text: &[u8]) -> Result<()> {
        tally.as_mut().map_or(Ok(()), |tally| tally.pipe.write_all(text).at(TALLY))
    }

    fn finish(self) -> Result<u64> {
        drop(self.pipe);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
