//! `ctx-hash`.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{Error, Kind, Output, Result, Source};
use clap::ValueHint;
use hash::cache::{Cache, DEFAULT_ROOT, Origin};
use hash::check::{Checker, Verbosity};
use hash::line::{Parser, Style};
use hash::{snapshot, sums};

use super::Tool;
use super::inputs::{only_file, or_stdin};
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::message::watcher;
use crate::cli::{message, status};

const MORE: &str = "\
Examples:
  ctx-hash *.md > SHA256SUMS && ctx-hash -c SHA256SUMS
  ctx-hash --id rules.md
  ctx-hash --stamp .rules.stamp rules/*.md
  claude --append-system-prompt-file \"$(ctx-hash --cache rules.md)\"

Exit status:
  0  success
  1  a sum does not match, or trouble, as with sha256sum";

/// Print or check SHA-256 sums as sha256sum does, or keep verified copies
///
/// Several files are hashed in parallel and printed in order.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-hash", version, after_help = MORE)]
#[command(args_override_self = true, infer_long_args = true)]
pub struct Hash {
    /// Files to hash, or with --check lists to verify [default: stdin]
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath)]
    files: Vec<OsString>,

    /// Mark names with *; files are read the same either way
    #[arg(short, long, overrides_with = "text")]
    binary: bool,

    /// Mark names with a space (the default)
    #[arg(short, long)]
    text: bool,

    /// Write BSD-style lines
    #[arg(long)]
    tag: bool,

    /// End each line with NUL, and do not escape names
    #[arg(short, long)]
    zero: bool,

    /// Print ctx: and the first 16 hex digits: the store's id for these bytes
    #[arg(long, conflicts_with_all = ["tag", "cache"])]
    id: bool,

    /// Write the sums to FILE only if they changed, for content-based rebuilds in make
    #[arg(long, value_name = "FILE", conflicts_with_all = ["output", "cache"],
        value_hint = ValueHint::FilePath)]
    stamp: Option<OsString>,

    /// Keep a verified copy of each input in DIR, and print its path [default: .ctx/cache]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true, conflicts_with = "tag",
        default_missing_value = DEFAULT_ROOT, value_hint = ValueHint::DirPath)]
    cache: Option<PathBuf>,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,

    /// Read sums from the FILEs and verify them
    #[arg(short, long, help_heading = "Checking",
        conflicts_with_all = ["binary", "text", "tag", "zero", "id", "stamp", "cache"])]
    check: bool,

    /// Pass over files that are missing
    #[arg(long, help_heading = "Checking")]
    ignore_missing: bool,

    /// Do not print OK for each file that matches
    #[arg(long, help_heading = "Checking", overrides_with_all = ["status", "warn"])]
    quiet: bool,

    /// Print nothing; the exit status is the answer
    #[arg(long, help_heading = "Checking", overrides_with = "warn")]
    status: bool,

    /// Fail if a line is malformed
    #[arg(long, help_heading = "Checking")]
    strict: bool,

    /// Name each malformed line
    #[arg(short, long, help_heading = "Checking")]
    warn: bool,
}

impl Tool for Hash {
    const TROUBLE: u8 = status::NO;

    fn prepare(&mut self, matches: &clap::ArgMatches) -> Result<()> {
        let for_checking = [self.ignore_missing, self.quiet, self.status, self.strict, self.warn];
        if !self.check && for_checking.contains(&true) {
            return Err(Error::new("the options for checking need --check"));
        }
        if self.tag && self.text && matches.index_of("text") > matches.index_of("tag") {
            return Err(Error::new("--tag does not support --text mode"));
        }
        Ok(())
    }

    fn run(self) -> Result<u8> {
        let operands = or_stdin(&self.files);
        let flag = OutputFlag { output: self.stamp.clone().or(self.output.output.clone()) };
        flag.check_spares(only_file(&operands).as_ref())?;
        let mut output = flag.open()?;
        let passed = match &self.cache {
            _ if self.check => self.check(&operands, &mut output)?,
            Some(root) => self.keep(&Cache::new(root, watcher()), &operands, &mut output)?,
            None => self.sum(&operands, &mut output)?,
        };
        // A check's report is whole even when it fails; a list of sums is not.
        if passed || self.check {
            output.finish()?;
        }
        Ok(if passed { status::SUCCESS } else { status::NO })
    }
}

impl Hash {
    fn style(&self) -> Style {
        Style { tag: self.tag, binary: self.binary, zero: self.zero }
    }

    fn sum(&self, operands: &[&OsStr], output: &mut Output) -> Result<bool> {
        let mut passed = true;
        sums::for_each_digest(operands, watcher(), |index, digest| match digest {
            Ok(digest) if self.id => {
                output.write(&[digest.id().as_bytes(), &[self.style().end()]].concat())
            }
            Ok(digest) => output.write(&self.style().line(&digest, operands[index].as_bytes())),
            Err(error) => {
                message::error(error);
                passed = false;
                Ok(())
            }
        })?;
        Ok(passed)
    }

    fn check(&self, lists: &[&OsStr], output: &mut Output) -> Result<bool> {
        let verbosity = match (self.status, self.quiet, self.warn) {
            (true, _, _) => Verbosity::Status,
            (_, true, _) => Verbosity::Quiet,
            (_, _, true) => Verbosity::Warn,
            _ => Verbosity::Normal,
        };
        let Self { strict, ignore_missing, .. } = *self;
        let (limit, watcher) = (self.limit.max_bytes, watcher());
        let mut checker = Checker {
            verbosity,
            strict,
            ignore_missing,
            limit,
            parser: Parser::default(),
            watcher: watcher.clone(),
        };
        let mut passed = true;
        for list in lists {
            passed &= match Source::open(list, watcher).map_err(message::error) {
                Ok(mut list) => checker.check(&mut list, output)?,
                Err(()) => false,
            };
        }
        Ok(passed)
    }

    fn keep(&self, cache: &Cache, operands: &[&OsStr], output: &mut Output) -> Result<bool> {
        let mut passed = true;
        for operand in operands {
            match self.cached_path(cache, operand).map_err(message::error) {
                Ok(path) => {
                    output.write(&[path.as_os_str().as_bytes(), &[self.style().end()]].concat())?
                }
                Err(()) => passed = false,
            }
        }
        Ok(passed)
    }

    /// The rows of the manual's recovery table.
    fn cached_path(&self, cache: &Cache, operand: &OsStr) -> Result<PathBuf> {
        let read = Source::open(operand, watcher()).and_then(|mut source| {
            Ok((snapshot::take(&mut source, self.limit.max_bytes)?, source.lasting_path()))
        });
        let (content, own_path) = match read {
            Ok(read) => read,
            Err(error) => return last_copy_instead(cache, Path::new(operand), error),
        };
        let origin = own_path.as_deref().map_or_else(Origin::stream, Origin::file);
        match (cache.keep(&origin, &content), own_path) {
            (Ok(copy), _) => Ok(copy),
            (Err(error), None) => Err(error),
            (Err(error), Some(own_path)) => {
                message::warn(error.advise("using the source's own path instead"));
                Ok(own_path)
            }
        }
    }
}

fn last_copy_instead(cache: &Cache, source: &Path, error: Error) -> Result<PathBuf> {
    let is_gone = [ErrorKind::NotFound, ErrorKind::NotADirectory, ErrorKind::IsADirectory];
    let is_unreadable =
        error.kind() == Kind::System && !is_gone.into_iter().any(|kind| error.is(kind));
    let path = std::path::absolute(source).ok().filter(|_| is_unreadable);
    let Some(copy) = path.and_then(|path| cache.last_copy(&Origin::file(&path))) else {
        return Err(error);
    };
    message::warn(error.advise("using its last cached copy"));
    Ok(copy)
}
