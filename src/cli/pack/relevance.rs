//! The flags of `ctx-pack` that choose what matters, and how much of it goes in.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

use base::system::fd;
use base::{Error, Identity, MaxBytes, Result, Source};
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, ValueHint};
use operand::Operand;
use pack::{Options, Wanted};

use crate::cli::message::{self, watcher};
use crate::cli::units::parse_count;

#[derive(clap::Args, Clone, Debug)]
#[group(conflicts_with = "unpack")]
#[command(group = ArgGroup::new("question").args(["ask", "ask_file", "query", "query_file"]))]
pub struct RelevanceFlags {
    /// Choose what matters to this question, and put the question last in the pack
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    ask: Option<OsString>,

    /// As --ask, with the question from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    ask_file: Option<OsString>,

    /// Choose as --ask does, but do not add the question
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<OsString>,

    /// As --query, with the question from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    query_file: Option<OsString>,

    /// Give the definitions of NAME, such as Cart.total, and then its uses; may be repeated
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    symbol: Vec<String>,

    /// Leave out the lines that this earlier pack held, unless they have changed; may be repeated
    #[arg(long, value_name = "PACK", value_hint = ValueHint::FilePath)]
    seen: Vec<OsString>,

    /// Tell the model to answer in this form, which ctx-unpack reads
    #[arg(long, value_enum, value_name = "FORM")]
    reply: Option<Reply>,

    /// Keep the whole output within N tokens (takes k and M, as in 128k), by ranking, shrinking and
    /// cutting [default: 32k with a question, otherwise none]
    #[arg(long, value_name = "N|none", value_parser = parse_budget)]
    budget: Option<Budget>,

    /// How a budget is filled
    #[arg(long, value_enum, default_value = "relevance")]
    order: Order,

    /// Order the files even with no budget: the README and central source first
    #[arg(long)]
    rank: bool,

    /// Give the files that match as outlines: signatures without bodies; may be repeated
    #[arg(long, value_name = "GLOB")]
    outline: Vec<String>,

    /// Cut each source to at most N tokens
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_file_tokens: Option<u64>,

    /// Shrink logs, tables, notebooks and pages as ctx-shrink does, even if there is room
    #[arg(long)]
    shrink: bool,
}

#[derive(Clone, Copy, Debug)]
struct Budget(Option<u64>);

fn parse_budget(text: &str) -> Result<Budget, String> {
    let count = (text != "none").then(|| parse_count(text)).transpose();
    count.map(Budget).map_err(|cause| cause.to_string())
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Order {
    /// Named sources first, and then the best parts of the other files
    Relevance,
    /// Each source whole if it still fits, in the order of the command line
    Given,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Reply {
    /// SEARCH/REPLACE blocks
    Edits,
    /// A unified diff
    Diff,
    /// Whole files
    Files,
}

impl RelevanceFlags {
    pub fn has_question(&self) -> bool {
        self.ask.is_some() || self.query.is_some() || self.path().is_some()
    }

    /// Where the question is read from.
    fn path(&self) -> Option<&OsString> {
        self.ask_file.as_ref().or(self.query_file.as_ref())
    }

    /// Whether the working directory is the default source, as it is for a search: unless stdin is
    /// a pipe or a file, and is not the question.
    pub fn ranks_here(&self) -> bool {
        let ranks = self.rank || self.has_question() || !self.symbol.is_empty();
        let is_question = self.path().and_then(|it| Source::descriptor_of(it)) == Some(0);
        let is_device = || {
            let stdin = fd::duplicate(0).and_then(|stdin| stdin.metadata());
            stdin.is_ok_and(|stdin| stdin.file_type().is_char_device())
        };
        ranks && (is_question || is_device())
    }

    /// The question's file and the earlier packs, on which the pack depends.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let paths = self.path().into_iter().chain(&self.seen);
        paths.filter(|path| Source::descriptor_of(path).is_none()).map(PathBuf::from)
    }

    /// Whether the question or an earlier pack comes from where make cannot look.
    pub fn reads_stream(&self) -> bool {
        self.files().count() < self.path().iter().count() + self.seen.len()
    }

    /// `options` with what these flags say. It reads the question.
    pub fn add_to(&self, mut options: Options, wanted: &[Wanted], quiet: bool) -> Result<Options> {
        let Self { rank, outline, max_file_tokens, shrink, .. } = self.clone();
        let query =
            self.question(wanted)?.map(String::from_utf8).transpose().unwrap_or_else(|error| {
                if options.input_encoding.is_none() && !quiet {
                    let warning = Error::new("the question is not UTF-8");
                    message::warn(warning.advise("name its encoding with --input-encoding"));
                }
                let encoding = options.input_encoding.unwrap_or(encoding_rs::UTF_8);
                Some(encoding.decode(error.as_bytes()).0.into_owned())
            });
        if query.as_ref().is_some_and(|query| query.trim().is_empty()) {
            return Err(Error::new("the question is empty").advise("--rank needs none"));
        }
        options.sources.outputs.extend(self.question_to_leave_out(wanted));
        let read = |path: &OsString| {
            Ok((
                path.clone(),
                Source::open(path, watcher())?.reader().text().whole(options.sources.limit)?.into(),
            ))
        };
        Ok(Options {
            seen: self.seen.iter().map(read).collect::<Result<_>>()?,
            symbols: self.symbol.clone(),
            ask: self.ask.is_some() || self.ask_file.is_some(),
            reply: self.reply.map(|reply| match reply {
                Reply::Edits => pack::Reply::Edits,
                Reply::Diff => pack::Reply::Diff,
                Reply::Files => pack::Reply::Files,
            }),
            budget: self.budget.and_then(|budget| budget.0),
            is_unlimited: options.is_unlimited || self.budget.is_some(),
            // A name is looked for by ranking, whatever a settings file says.
            order: match self.order {
                _ if !self.symbol.is_empty() => pack::Order::Relevance,
                Order::Relevance => pack::Order::Relevance,
                Order::Given => pack::Order::Given,
            },
            query,
            rank,
            outline,
            max_file_tokens,
            shrink,
            ..options
        })
    }

    /// A question that is saved in the project would be its own best answer. It goes in if named.
    fn question_to_leave_out(&self, wanted: &[Wanted]) -> Option<Identity> {
        let identity = |path: &OsString| {
            let file = match Source::descriptor_of(path) {
                Some(number) => fd::duplicate(number).and_then(|file| file.metadata()),
                None => std::fs::metadata(path),
            };
            Identity::of(&file.ok()?)
        };
        let own = identity(self.path()?)?;
        let is_own =
            |it: &Operand| matches!(it, Operand::Path(path) if identity(path) == Some(own));
        (!wanted.iter().flat_map(Wanted::operands).any(is_own)).then_some(own)
    }

    fn question(&self, wanted: &[Wanted]) -> Result<Option<Vec<u8>>> {
        let Some(path) = self.path() else {
            return Ok(self.ask.clone().or(self.query.clone()).map(OsString::into_encoded_bytes));
        };
        let own = Operand::Path(path.clone());
        operand::check_read_once(wanted.iter().flat_map(Wanted::operands).chain([&own]))?;
        let limit = MaxBytes(rank::MAX_QUERY_BYTES as u64);
        let text = Source::open(path, watcher())?.reader().text().whole(limit);
        text.map(Some).map_err(|error| match error.kind() {
            base::Kind::TooLarge => {
                Error::at(path, format_args!("a question may have at most {} MiB", limit.0 >> 20))
            }
            _ => error,
        })
    }
}
