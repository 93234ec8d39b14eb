//! `ctx-unpack`.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use base::{At, Error, Kind, Result, text};
use clap::ValueHint;
use unpack::{Block, File, History, Options, Plan, Refusal, Remedy, Since};

use super::flags::{LimitFlag, OutputFlag};
use super::inputs::open_or_stdin;
use super::message::{self, watcher};
use super::{Tool, progress, status};

const MORE: &str = "\
Examples:
  ctx-pack . --ask 'Fix the bug' --reply edits | ctx-launch -- claude -p | ctx-unpack --into .
  ctx-unpack reply.md --diff | less
  ctx-unpack --undo

Exit status:
  0  success
  1  the reply has no file or no such fenced block, or there is nothing to undo
  2  trouble, such as a reply that is cut off or an edit that has no place; nothing is written";

/// List, compare or write the files and edits in a model's reply
///
/// It reads whole files, unified diffs, SEARCH/REPLACE blocks and Codex's patches, in any mix and with
/// prose around them. An edit goes in only if it has one place, and a whole text only if it can be
/// the whole file. It writes all files or none, and never outside the directory, through a symbolic
/// link or into .git.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-unpack", version, after_help = MORE)]
#[command(group = clap::ArgGroup::new("writes").args(["into", "undo"]).multiple(true))]
pub struct Unpack {
    /// The reply [default: stdin]
    #[arg(value_name = "REPLY", value_hint = ValueHint::FilePath)]
    reply: Option<OsString>,

    /// Write the files below DIR, which is made if need be
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    into: Option<PathBuf>,

    /// Write nothing, and print what would change here, or in --into DIR, as a patch
    #[arg(long)]
    diff: bool,

    /// Take back the last reply that was written below the working directory, or below --into DIR
    #[arg(long, conflicts_with_all = ["reply", "diff", "exclude", "strip_prefix", "force", "fence"])]
    undo: bool,

    /// Take a whole text even if it lacks much of the file, or the file is newer or holds credentials
    #[arg(long)]
    force: bool,

    /// Leave out this file or directory of the reply; may be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    exclude: Vec<PathBuf>,

    /// Take DIR off the start of the names that have it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    strip_prefix: Option<PathBuf>,

    /// Print the name of each file that is written
    #[arg(short, long, requires = "writes", conflicts_with = "diff")]
    verbose: bool,

    /// End each name with NUL, and do not escape it
    #[arg(short = '0', long, conflicts_with = "diff")]
    null: bool,

    /// Print the fenced block in this language ('' for none), or for diff, all of them as one patch
    #[arg(long, value_name = "LANG")]
    #[arg(conflicts_with_all = ["into", "diff", "force", "null"])]
    fence: Option<String>,

    /// With --fence, print the Nth such block
    #[arg(long, value_name = "N", requires = "fence")]
    nth: Option<NonZeroUsize>,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

impl Tool for Unpack {
    fn words_for(remedy: &dyn Any) -> Option<String> {
        Some(match remedy.downcast_ref::<Remedy>()? {
            Remedy::LeaveOut(name) => {
                format!(
                    "--exclude={} leaves it out",
                    text::abridged(&text::shell_quoted(name), 200)
                )
            }
            Remedy::StripPrefix => "--strip-prefix takes a directory off the names".into(),
            Remedy::Fence => "--fence prints a block that has no file name".into(),
            Remedy::Force => "--force takes it all the same".into(),
        })
    }

    fn run(self) -> Result<u8> {
        let mut output = self.output.open()?;
        let printed = match self.undo {
            true => self.written(&undisturbed(|| History::of_user()?.undo(self.root()))?),
            false => match self.unpack() {
                Ok(printed) => printed,
                Err(Failure::One(error)) => return Err(error),
                Err(Failure::Refused(refusals)) => return Ok(self.tell_refusals(refusals)),
            },
        };
        output.write(&printed)?;
        output.finish().map(|()| status::SUCCESS)
    }
}

enum Failure {
    One(Error),
    Refused(Vec<Refusal>),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::One(error)
    }
}

impl Unpack {
    fn root(&self) -> &Path {
        self.into.as_deref().unwrap_or(Path::new("."))
    }

    /// Gives what is to be printed.
    fn unpack(&self) -> Result<Vec<u8>, Failure> {
        let start = SystemTime::now();
        let mut source = open_or_stdin(self.reply.as_deref())?;
        self.output.check_spares(source.metadata())?;
        let saved = source.file().and_then(|it| it.metadata().ok()).filter(|it| it.is_file());
        let since =
            saved.and_then(|it| it.modified().ok()).map_or(Since::Waiting(start), Since::Saved);
        let options =
            Options { limit: self.limit.max_bytes, force: self.force, since: Some(since) };
        let place = &source.name().to_owned();
        let text = source.reader().text().whole(options.limit)?;
        let plan = |files: &[File]| {
            unpack::plan(files, self.root(), options, watcher()).map_err(Failure::Refused)
        };
        if let Some(language) = &self.fence {
            let blocks = self.blocks(place, &text, language)?;
            if !blocks[0].is_diff {
                return Ok(blocks[0].text.to_vec());
            }
            let mut files = self.chosen(unpack::read(place, &text, options.limit)?.files);
            let is_asked_for =
                |file: &File| file.is_edit() && blocks.iter().any(|it| it.line == file.block);
            if let Some(other) = files.iter().find(|it| self.nth.is_none() && !is_asked_for(it)) {
                let cause = "the reply changes it outside the blocks that are marked diff";
                message::warn(
                    Error::at(other.place(), cause).advise("--diff prints all the changes"),
                );
            }
            files.retain(is_asked_for);
            return Ok(match files.is_empty() {
                true => bstr::concat(blocks.iter().map(|block| &block.text)),
                // The patch may be for another directory, as with `git -C DIR apply`.
                false
                    if files.iter().all(|it| it.is_missing_from(self.root()))
                        && !files.iter().all(File::creates) =>
                {
                    unpack::recounted(&files)
                }
                false => unpack::patch(&plan(&files)?),
            });
        }
        let reply = unpack::read(place, &text, options.limit)?;
        let lists = !self.diff && self.into.is_none();
        if reply.files.is_empty() || !lists {
            reply.skipped_warnings().into_iter().for_each(message::warn);
        }
        reply.check_has_files(place)?;
        let unnamed = reply.unnamed_warning(place);
        let files = self.chosen(reply.files);
        if lists {
            let mut seen = std::collections::HashSet::new();
            let names = files.iter().flat_map(|it| [Some(&*it.name), it.new_name()]).flatten();
            return Ok(self.list(names.filter(|name| seen.insert(*name))));
        }
        let plan = plan(&files)?;
        unnamed.into_iter().for_each(message::warn);
        if self.diff {
            return Ok(unpack::patch(&plan));
        }
        undisturbed(|| History::of_user()?.apply(&plan))?;
        Ok(self.written(&plan))
    }

    /// Those that `--fence` and `--nth` ask for. There is at least one, and only diffs are several.
    fn blocks<'a>(&self, place: &OsStr, reply: &'a [u8], language: &str) -> Result<Vec<Block<'a>>> {
        let mut blocks = unpack::blocks(place, reply, language)?;
        let language = text::excerpt(&text::shell_quoted(language.as_bytes()));
        let found = match blocks.len() as u64 {
            0 => format!("no fenced block is marked {language}"),
            count => {
                let lines = unpack::at_lines(blocks.iter().map(|block| block.line));
                format!("it has {} marked {language}, {lines}", text::counted(count, "block"))
            }
        };
        match self.nth.map(NonZeroUsize::get) {
            nth if nth.unwrap_or(1) > blocks.len() => {
                Err(Error::at(place, found).of_kind(Kind::No))
            }
            Some(nth) => Ok(vec![blocks.swap_remove(nth - 1)]),
            None if blocks.len() == 1 || blocks[0].is_diff => Ok(blocks),
            None => Err(Error::at(place, found).advise("--nth picks one")),
        }
    }

    fn chosen<'a>(&self, mut files: Vec<File<'a>>) -> Vec<File<'a>> {
        if let Some(prefix) = &self.strip_prefix {
            files.iter_mut().for_each(|file| file.strip_prefix(prefix));
        }
        for path in self.exclude.iter().filter(|path| !files.iter().any(|it| it.is_below(path))) {
            message::warn(Error::at(path, "the reply has no such file to leave out"));
        }
        files.retain(|file| !self.exclude.iter().any(|path| file.is_below(path)));
        files
    }

    fn tell_refusals(&self, refusals: Vec<Refusal>) -> u8 {
        let last = refusals.len();
        for (number, Refusal { mut error, excerpt }) in (1..).zip(refusals) {
            let says_outcome = number == last && self.into.is_some() && !self.diff;
            if says_outcome && excerpt.is_empty() {
                error = error.advise("nothing is written");
            }
            message::error(error);
            // If stderr is broken there is nowhere left to say so.
            let _ = io::stderr().write_all(excerpt.as_bytes());
            if says_outcome && !excerpt.is_empty() {
                message::error(Error::new("nothing is written"));
            }
        }
        status::TROUBLE
    }

    /// Tells a terminal what has been written, and gives what `--verbose` prints.
    fn written(&self, plan: &Plan) -> Vec<u8> {
        if io::stderr().is_terminal() {
            for change in &plan.changes {
                let hunks = change.hunks();
                let (added, removed) =
                    hunks.iter().fold((0, 0), |sum, it| (sum.0 + it.added, sum.1 + it.removed));
                let what = match () {
                    _ if change.is_new() => " (new)",
                    _ if change.is_deletion() => " (deleted)",
                    _ => "",
                };
                message::note(format_args!(
                    "{}{what}: +{added} -{removed}",
                    text::escaped(&change.path)
                ));
            }
            if plan.changes.is_empty() {
                message::note("no file has changed");
            }
        }
        self.list(plan.changes.iter().filter(|_| self.verbose).map(|change| &*change.path))
    }

    fn list<'a>(&self, names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let line = |name: &[u8]| match self.null {
            true => [name, b"\0"].concat(),
            false => (text::escaped(name) + "\n").into_bytes(),
        };
        names.flat_map(line).collect()
    }
}

/// A signal that comes meanwhile ends us afterwards, so that it cannot leave half of the files.
fn undisturbed<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    progress::stop();
    base::output::created::undisturbed(|| Ok(work())).at("signals")?
}
