//! `ctx-unpack`.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::num::NonZeroUsize;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use base::output::created::ENDINGS;
use base::{At, Error, Kind, Result, text};
use clap::ValueHint;
use nix::sys::signal::{SigSet, SigmaskHow};
use unpack::{File, Plan, Remedy, Reply};

use super::flags::{LimitFlag, OutputFlag};
use super::inputs::open_or_stdin;
use super::message::{self, watcher};
use super::{Tool, progress, status};

const MORE: &str = "\
Examples:
  ctx-unpack reply.md
  ctx-unpack reply.md --diff | less
  ctx-unpack reply.md --into .
  llm 'Fix the bug, as a patch' < context.md | ctx-unpack --fence diff | git apply

Exit status:
  0  success
  1  the reply has no file, or no such fenced block
  2  trouble, such as a reply that is cut off or a file that is refused; nothing is written";

/// How many things of a kind a message names.
const MOST_NAMED: usize = 10;

/// List, compare or write the files in a model's reply
///
/// It reads the formats of ctx-pack and what models make of them, with prose around them. It writes
/// all files or none, and never outside the directory, through a symbolic link or into .git. An
/// excerpt, an outline or a redacted text never replaces a file.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-unpack", version, after_help = MORE)]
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

    /// Leave out this file or directory of the reply; may be repeated
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath)]
    exclude: Vec<PathBuf>,

    /// Take DIR off the start of the names that have it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    strip_prefix: Option<PathBuf>,

    /// Print the name of each file that is written
    #[arg(short, long, requires = "into", conflicts_with = "diff")]
    verbose: bool,

    /// End each name with NUL, and do not escape it
    #[arg(short = '0', long, conflicts_with = "diff")]
    null: bool,

    /// Print the first fenced block in this language ('' for one that names none)
    #[arg(long, value_name = "LANG")]
    #[arg(conflicts_with_all = ["into", "diff", "exclude", "strip_prefix", "null"])]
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
            Remedy::TakePatch => "--fence diff prints it".into(),
        })
    }

    fn run(self) -> Result<u8> {
        let mut source = open_or_stdin(self.reply.as_deref())?;
        let place = source.name().to_owned();
        let reply = source.reader().text().whole(self.limit.max_bytes)?;
        let mut output = self.output.open()?;
        let printed = match &self.fence {
            Some(language) => self.block(&place, &reply, language)?,
            None => self.unpack(&place, unpack::read(&place, &reply, self.limit.max_bytes)?)?,
        };
        output.write(&printed)?;
        output.finish().map(|()| status::SUCCESS)
    }
}

impl Unpack {
    fn block(&self, place: &OsStr, reply: &[u8], language: &str) -> Result<Vec<u8>> {
        let blocks = unpack::blocks(place, reply, language)?;
        let language = text::excerpt(&text::shell_quoted(language.as_bytes()));
        let found = match blocks.len() {
            0 => format!("no fenced block is marked {language}"),
            count => {
                let lines = at_lines(blocks.iter().map(|block| block.line));
                format!(
                    "it has {} marked {language}, {lines}",
                    text::counted(count as u64, "block")
                )
            }
        };
        let Some(block) = blocks.get(self.nth.map_or(0, |nth| nth.get() - 1)) else {
            return Err(Error::at(place, found).of_kind(Kind::No));
        };
        if blocks.len() > 1 && self.nth.is_none() {
            message::warn(
                Error::at(place, found).advise("this is the first, and --nth picks another"),
            );
        }
        Ok(block.text.to_vec())
    }

    /// Gives what is to be printed.
    fn unpack(&self, place: &OsStr, reply: Reply) -> Result<Vec<u8>> {
        if reply.files.is_empty() {
            tell_skipped(&reply);
            let error = Error::at(place, "no file was found").of_kind(Kind::No);
            return Err(match reply.unnamed.is_empty() {
                true => error,
                false => error.advise("--fence prints a block that has no file name"),
            });
        }
        let lists = !self.diff && self.into.is_none();
        if !lists {
            tell_skipped(&reply);
            tell_unnamed(place, &reply.unnamed);
        }
        let files = self.chosen(reply.files);
        if lists {
            return Ok(self.list(files.iter().map(|file| &*file.name)));
        }
        let root = self.into.as_deref().unwrap_or(Path::new("."));
        let plan = unpack::plan(&files, root, self.limit.max_bytes, watcher());
        if self.diff {
            return Ok(unpack::patch(&plan?));
        }
        let plan = plan.map_err(|error| error.advise("nothing is written"))?;
        apply_undisturbed(&plan)?;
        Ok(self.list(plan.changes.iter().filter(|_| self.verbose).map(|change| &*change.path)))
    }

    fn chosen<'a>(&self, mut files: Vec<File<'a>>) -> Vec<File<'a>> {
        for file in &mut files {
            let rest = self.strip_prefix.as_ref().and_then(|prefix| below(file, prefix));
            if let Some(rest) = rest.map(Path::to_owned) {
                file.name = rest.into_os_string().into_vec();
            }
        }
        for path in &self.exclude {
            if files.iter().all(|file| below(file, path).is_none()) {
                message::warn(Error::at(path, "the reply has no such file to leave out"));
            }
        }
        files.retain(|file| self.exclude.iter().all(|path| below(file, path).is_none()));
        files
    }

    fn list<'a>(&self, names: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
        let line = |name: &[u8]| match self.null {
            true => [name, b"\0"].concat(),
            false => (text::escaped(name) + "\n").into_bytes(),
        };
        names.flat_map(line).collect()
    }
}

/// What follows `start` in the file's name.
fn below<'a>(file: &'a File, start: &Path) -> Option<&'a Path> {
    fn bare(path: &Path) -> &Path {
        path.strip_prefix(".").unwrap_or(path)
    }
    bare(Path::new(file.place())).strip_prefix(bare(start)).ok()
}

/// A signal that comes meanwhile ends us afterwards, so that it cannot leave half of the files.
fn apply_undisturbed(plan: &Plan) -> Result<()> {
    progress::stop();
    let before =
        SigSet::from_iter(ENDINGS).thread_swap_mask(SigmaskHow::SIG_BLOCK).at("signals")?;
    let result = unpack::apply(plan);
    before.thread_set_mask().at("signals")?;
    result
}

fn tell_skipped(reply: &Reply) {
    for (name, reason) in reply.skipped.iter().take(MOST_NAMED) {
        let reason = text::abridged(reason.as_bytes(), 200);
        message::warn(Error::at(OsStr::from_bytes(name), format_args!("skipped: {reason}")));
    }
    if reply.skipped.len() > MOST_NAMED {
        message::warn(Error::new(format!("{} more are skipped", reply.skipped.len() - MOST_NAMED)));
    }
}

fn tell_unnamed(place: &OsStr, lines: &[usize]) {
    if !lines.is_empty() {
        let blocks = text::counted(lines.len() as u64, "fenced block");
        let lines = at_lines(lines.iter().copied());
        message::warn(Error::at(
            place,
            format_args!("left out {blocks} with no file name, {lines}"),
        ));
    }
}

fn at_lines(lines: impl ExactSizeIterator<Item = usize>) -> String {
    let (noun, more) = (if lines.len() == 1 { "line" } else { "lines" }, lines.len() > MOST_NAMED);
    let numbers: Vec<String> = lines.take(MOST_NAMED).map(|line| line.to_string()).collect();
    format!("at {noun} {}{}", numbers.join(", "), if more { ", …" } else { "" })
}
