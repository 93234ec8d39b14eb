//! The flags of `ctx-pack` that choose what matters, and how much of it goes in.

use std::ffi::OsString;
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;

use base::system::fd;
use base::{Error, Identity, MaxBytes, Result, Source};
use clap::ValueHint;
use operand::Operand;
use pack::{Options, Wanted};

use crate::cli::message::{self, watcher};
use crate::cli::units::parse_count;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Relevance")]
#[group(conflicts_with = "unpack")]
pub struct RelevanceFlags {
    /// Fill --budget with what matters to this question: whole files, excerpts, outlines and a
    /// tree. The question itself is not added
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    query: Option<OsString>,

    /// Read the question from FILE, or from stdin for -
    #[arg(long, value_name = "FILE", conflicts_with = "query", value_hint = ValueHint::FilePath)]
    query_file: Option<OsString>,

    /// Fill --budget with no question: the README and central source first, lock files and
    /// generated files last
    #[arg(long)]
    rank: bool,

    /// Give the files that match as outlines: signatures without bodies; may be repeated
    #[arg(long, value_name = "GLOB")]
    outline: Vec<String>,

    /// Cut each source to at most N tokens
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_file_tokens: Option<u64>,

    /// Shrink logs, tables, notebooks and pages as ctx-shrink does; under --budget, a large source
    /// gets a share. --query and --rank imply it
    #[arg(long)]
    shrink: bool,
}

impl RelevanceFlags {
    /// Whether the working directory is the default source, as it is for a search: unless stdin is
    /// a pipe or a file, and is not the question.
    pub fn ranks_here(&self) -> bool {
        let ranks = self.rank || self.query.is_some() || self.query_file.is_some();
        let is_question = self.query_file.as_deref().and_then(Source::descriptor_of) == Some(0);
        let is_device = || {
            let stdin = fd::duplicate(0).and_then(|stdin| stdin.metadata());
            stdin.is_ok_and(|stdin| stdin.file_type().is_char_device())
        };
        ranks && (is_question || is_device())
    }

    /// The file of the question, on which the pack depends.
    pub fn file(&self) -> Option<PathBuf> {
        self.query_file
            .as_ref()
            .filter(|path| Source::descriptor_of(path).is_none())
            .map(PathBuf::from)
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
        options.outputs.extend(self.question_to_leave_out(wanted));
        Ok(Options { query, rank, outline, max_file_tokens, shrink, ..options })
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
        let own = identity(self.query_file.as_ref()?)?;
        let is_own =
            |it: &Operand| matches!(it, Operand::Path(path) if identity(path) == Some(own));
        (!wanted.iter().flat_map(Wanted::operands).any(is_own)).then_some(own)
    }

    fn question(&self, wanted: &[Wanted]) -> Result<Option<Vec<u8>>> {
        let Some(path) = &self.query_file else {
            return Ok(self.query.clone().map(OsString::into_encoded_bytes));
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
