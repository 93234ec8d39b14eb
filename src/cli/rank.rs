//! `ctx-rank`.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::num::NonZero;
use std::os::unix::ffi::OsStrExt;

use base::system::fd;
use base::{At, Error, Identity, Kind, MaxBytes, Result, Source, text};
use clap::{ArgGroup, ValueHint};
use operand::Operand;
use pack::survey::survey;
use pack::{BINARY, Event, Notice, Options, Screen, Wanted};
use rank::{MAX_QUERY_BYTES, Query, Ranked, Role};
use serde::Serialize;

use super::flags::{LimitFlag, OutputFlag, StoreFlag};
use super::message::{self, watcher};
use super::pack::flags::{Secrets, parse_label};
use super::pack::sources::WalkFlags;
use super::pack::{Pack, warnings};
use super::{Tool, status};

const MORE: &str = "\
Examples:
  ctx-rank --query 'Why does URLField raise ValueError?' -n 10
  cargo test 2>&1 | ctx-rank --query-file - src -n 3 --json
  ctx-rank --query-file issue.md -n 5 -0 | ctx-pack -0 --files-from -

Exit status:
  0  something matches
  1  nothing matches, or --secrets fail found one
  2  trouble";

/// Print the files that matter to a question, best first
///
/// The question may be a sentence, a whole issue, a traceback, a log or a diff. It takes no model,
/// index or network, and the same inputs give the same bytes. Files are found and named as by
/// ctx-pack.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-rank", version, after_help = MORE, args_override_self = true)]
#[command(group = ArgGroup::new("question").args(["query", "query_file"]).required(true))]
pub struct Rank {
    /// A directory, a file, or any other source of ctx-pack; @FILE reads arguments from FILE, one
    /// a line [default: .]
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    paths: Vec<OsString>,

    /// The question; its first line counts most
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<OsString>,

    /// Read the question from FILE, or from stdin with -; it may have up to 4 MiB
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    query_file: Option<OsString>,

    /// Print only the best N files [default: all that match]
    #[arg(short = 'n', long, value_name = "N")]
    top: Option<NonZero<usize>>,

    /// Print a JSON line for each file, with its score, its best line ranges and the reasons
    #[arg(long)]
    json: bool,

    /// Rank the paths listed in FILE, as from git ls-files or rg -l
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files_from: Vec<OsString>,

    /// Lists are separated by NUL: that of --files-from, and the paths that are printed
    #[arg(short = '0', long)]
    null: bool,

    /// Skip what cannot be read, and go on
    #[arg(short, long)]
    keep_going: bool,

    /// Decode the files that are not UTF-8 from this encoding, such as gbk, shift_jis or latin1
    #[arg(long, value_name = "LABEL", value_parser = parse_label)]
    input_encoding: Option<&'static encoding_rs::Encoding>,

    /// Treat secrets as ctx-pack does [default: rank every file as it is, since no content is printed]
    #[arg(long, value_enum, value_name = "ACTION")]
    secrets: Option<Secrets>,

    /// Look for no secrets, which is the default
    #[arg(long, conflicts_with = "secrets")]
    no_secret_check: bool,

    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    store: StoreFlag,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,

    #[command(flatten)]
    walk: WalkFlags,
}

impl Tool for Rank {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        Pack::words_for(remedy)
    }

    fn run(self) -> Result<u8> {
        let wanted = self.wanted();
        let question = self.query_file.clone().map(Operand::Path);
        operand::check_read_once(wanted.iter().flat_map(Wanted::operands).chain(&question))?;
        let query = self.query()?;
        let mut notices = Vec::new();
        let survey = survey(&wanted, &self.options(), &query, watcher(), &mut notices);
        tell(notices, self.quiet);
        let survey = survey?;

        let (ranking, most) = (survey.ranking(), self.top.map_or(usize::MAX, NonZero::get));
        let mut list = Vec::new();
        if self.json {
            let names = survey.listed_names();
            for ranked in ranking.explained().take(most) {
                let path = str::from_utf8(survey.name(ranked.file)).unwrap_or(&names[ranked.file]);
                let row = Row::new(path, survey.summary(ranked.file).role(), ranked);
                serde_json::to_writer(&mut list, &row).map_err(std::io::Error::from).at(path)?;
                list.push(b'\n');
            }
        } else if self.null {
            for file in ranking.files().take(most) {
                list.extend([survey.name(file), b"\0"].concat());
            }
        } else {
            let names = survey.listed_names();
            for file in ranking.files().take(most) {
                list.extend([names[file].as_bytes(), b"\n"].concat());
            }
        }
        // Even an empty list is written, or an older answer would stay in the file of `-o`.
        self.output.put(&list)?;
        // Freeing all of it takes longer than ending the process.
        std::mem::forget(ranking);
        std::mem::forget(survey);
        match list.is_empty() {
            true => Err(Error::new("nothing matches the question").of_kind(Kind::No)),
            false => Ok(status::SUCCESS),
        }
    }
}

impl Rank {
    fn wanted(&self) -> Vec<Wanted> {
        let here = (self.paths.is_empty() && self.files_from.is_empty()).then_some(OsStr::new("."));
        let paths = self.paths.iter().map(OsString::as_os_str).chain(here).flat_map(|path| {
            let (name, source) = operand::split_name(path, |_| true);
            let one = move |operand| Wanted::Operand { name: name.map(OsStr::to_owned), operand };
            Operand::parse(source).into_iter().map(one)
        });
        let separator = if self.null { 0 } else { b'\n' };
        let list =
            |path: &OsString| Wanted::List { operand: Operand::Path(path.into()), separator };
        paths.chain(self.files_from.iter().map(list)).collect()
    }

    fn query(&self) -> Result<Query> {
        let (place, mut bytes) = match &self.query_file {
            Some(path) => {
                let mut source = Source::open(path, watcher())?;
                let bytes = source.reader().text().whole(MaxBytes(MAX_QUERY_BYTES as u64));
                let place = source.name().to_owned();
                if bytes.as_ref().is_err_and(|error| error.kind() == Kind::TooLarge) {
                    let cause = format!("a question may have at most {MAX_QUERY_BYTES} bytes");
                    return Err(Error::at(place, cause).advise("ctx-shrink shortens a log"));
                }
                (place, bytes?)
            }
            None => ("--query".into(), self.query.as_deref().unwrap_or_default().as_bytes().into()),
        };
        // A log may hold NULs, and is a question all the same.
        bytes.iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
        let decoder = document::Decoder { encoding: self.input_encoding };
        let decoded = decoder.decode(&bytes).map_err(|why| why.at(&place))?;
        if decoded.replaced > 0 && !self.quiet {
            let warning = Error::at(&place, "some of it is not UTF-8");
            message::warn(warning.advise("name its encoding with --input-encoding"));
        }
        // One byte for one keeps the question within its limit.
        let question = decoded.text.replace(char::REPLACEMENT_CHARACTER, " ");
        if question.trim().is_empty() {
            return Err(Error::at(place, "the question is empty"));
        }
        Query::new(&question).map_err(|error| Error::at(place, error))
    }

    fn options(&self) -> Options {
        // A question that is saved in the project would be its own best answer.
        let own = [&self.output.output, &self.query_file].into_iter().flatten();
        let own = own.filter(|path| *path != "-").map(std::fs::metadata);
        let output = self.output.output.as_ref().map(std::fs::metadata);
        let reads_stdin = self.query_file.as_ref().is_some_and(|path| path == "-");
        let streams = reads_stdin.then_some(0).into_iter().chain([1]);
        let streams = streams.map(|number| fd::duplicate(number).and_then(|it| it.metadata()));
        let sources = sources::Options {
            walk: self.walk.options(),
            explain_patterns: !self.quiet,
            store: self.store.store.clone(),
            keep_going: self.keep_going,
            limit: self.limit.max_bytes,
            outputs: own.chain(streams).filter_map(|file| Identity::of(&file.ok()?)).collect(),
            overwritten: output.and_then(|file| Identity::of(&file.ok()?)).into_iter().collect(),
            ..Default::default()
        };
        Options {
            sources,
            input_encoding: self.input_encoding,
            screen: self.secrets.map_or(Screen::Off, Into::into),
            ..Options::default()
        }
    }
}

/// So many warnings about single files are printed. One more line counts the rest.
const FEW: usize = 10;

/// As `ctx-pack` would, but with no word of a pack.
fn tell(notices: Vec<Notice>, quiet: bool) {
    let (mut of_files, mut others, mut binaries) = (Vec::new(), Vec::new(), 0);
    for notice in notices {
        match &notice.event {
            Event::Skipped(reason) if reason == BINARY => binaries += 1,
            Event::Skipped(_) => of_files.push(Error::new(notice.to_string())),
            Event::Unreadable(_) | Event::BadlyEncoded(_) => of_files.push(
                Error::new(notice.to_string()).advise("name its encoding with --input-encoding"),
            ),
            Event::Source(sources::Notice::IsOutput(name)) => {
                of_files.push(Error::at(name, "left out, as it is the question or the output"))
            }
            Event::Source(sources::Notice::Empty) => of_files
                .push(Error::new("no file was found").advise("see --hidden and --no-ignore")),
            _ => others.push(notice),
        }
    }
    warnings::tell(others, quiet);
    if quiet {
        return;
    }
    let more = of_files.len().saturating_sub(FEW);
    of_files.into_iter().take(FEW).for_each(message::warn);
    if more > 0 {
        message::warn(Error::new(format!("and {more} more skipped or not in UTF-8")));
    }
    if binaries > 0 {
        message::warn(Error::new(format!("skipped {}", text::counted(binaries, "binary file"))));
    }
}

/// A line of `--json`.
#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    score: f32,
    role: String,
    lines: Vec<Lines>,
    reasons: Vec<String>,
}

#[derive(Serialize)]
struct Lines {
    start: usize,
    end: usize,
    score: f32,
}

impl<'a> Row<'a> {
    fn new(path: &'a str, role: Role, ranked: Ranked) -> Self {
        let lines = ranked.best_spans().into_iter().map(|span| Lines {
            start: *span.lines.start(),
            end: *span.lines.end(),
            score: rounded(span.score),
        });
        Self {
            path,
            score: rounded(ranked.score),
            role: role.to_string(),
            lines: lines.collect(),
            reasons: ranked.reasons.iter().map(ToString::to_string).collect(),
        }
    }
}

/// To three significant digits, since the rest is noise.
fn rounded(score: f32) -> f32 {
    format!("{score:.2e}").parse().unwrap_or(score)
}
