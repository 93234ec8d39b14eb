//! Carrying a plan out: making the files, descriptors and pipes that it names.

use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use base::system::{fd, platform};
use base::{At, Error, Held, MaxBytes, Result, Source, text};
use hash::cache::{Cache, Origin};
use nix::sys::resource::{Resource, getrlimit};

use super::context::Context;
use super::json;
use super::plan::Plan;
use super::relay::Relay;
use super::template::{Piece, Word};
use crate::cli::message;
use crate::cli::process::detach::detach;

/// Takes bytes, with the name of their context if they have one.
type Sink<'a> = dyn FnMut(Option<&OsStr>, &[u8]) -> Result<()> + 'a;

/// The contexts, by number.
#[derive(Debug)]
pub enum Contexts {
    Held(Vec<Option<Context>>),
    /// For `--via fifo`. Each can be delivered once.
    Streams(Vec<Option<Vec<Source>>>),
}

impl Contexts {
    /// As much of a context's text as is known.
    pub fn text(&self, number: usize) -> Option<Box<dyn Read + '_>> {
        match self {
            Self::Held(contexts) => Some(Box::new(contexts[number].as_ref()?.text())),
            Self::Streams(streams) => {
                streams[number].as_ref()?.first()?.bytes().map(json::starting_with)
            }
        }
    }
}

/// How the command is told of a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptors {
    /// `/proc/PID/fd/N` where that works: it is good in the command's children too.
    Proc,
    DevFd,
    /// The command is started later, by someone else, so paths must outlive this process.
    Unavailable,
}

#[derive(Debug)]
pub struct Delivery {
    contexts: Contexts,
    descriptors: Descriptors,
    limit: MaxBytes,
    cache: Option<Cache>,
    /// Work paths out, but write nothing to the cache and start no feeder.
    dry_run: bool,
    /// The paths made so far: what each holds, and whether it is bound for a script.
    made: Vec<(Word, bool, PathBuf)>,
    /// Descriptors that the command inherits.
    passed: Vec<File>,
}

impl Delivery {
    pub fn new(
        contexts: Contexts,
        descriptors: Descriptors,
        limit: MaxBytes,
        cache: Option<Cache>,
        dry_run: bool,
    ) -> Self {
        Self { contexts, descriptors, limit, cache, dry_run, made: Vec::new(), passed: Vec::new() }
    }

    /// The plan's arguments, expanded.
    pub fn arguments(&mut self, plan: &Plan) -> Result<Vec<Cow<'_, CStr>>> {
        let limit = self.limit;
        let mut built: Vec<Option<CString>> = Vec::new();
        for (word, &is_code) in plan.words.iter().zip(&plan.is_code) {
            if self.ready_made(word).is_some() {
                built.push(None);
                continue;
            }
            let mut argument = Vec::new();
            self.expand(word, is_code, &mut |place, bytes| {
                argument.extend_from_slice(bytes);
                place.map_or(Ok(()), |place| limit.check(place, argument.len() as u64))
            })?;
            built.push(Some(CString::new(argument).at("context")?));
        }
        let argument = |(built, word): (Option<CString>, &Word)| match built {
            Some(built) => Cow::Owned(built),
            None => Cow::Borrowed(self.ready_made(word).unwrap_or_default()),
        };
        Ok(built.into_iter().zip(&plan.words).map(argument).collect())
    }

    /// The usual argument is one context and no more, and is passed where it lies.
    fn ready_made(&self, word: &[Piece]) -> Option<&CStr> {
        self.sole_context(word)?.held.as_c_str()
    }

    /// A descriptor that reads `pieces`.
    pub fn open(&mut self, pieces: &[Piece]) -> Result<File> {
        match self.contexts {
            Contexts::Held(_) => self.with_held(pieces, |_, held| held.to_file()),
            Contexts::Streams(_) => self.pipe(pieces),
        }
    }

    /// A path that holds `pieces`. One that goes into a script has no character that needs quoting.
    pub fn path(&mut self, pieces: &[Piece], is_code: bool) -> Result<PathBuf> {
        let is_same = |made: &&(Word, bool, PathBuf)| made.0 == pieces && made.1 == is_code;
        if let (Contexts::Held(_), Some((_, _, path))) =
            (&self.contexts, self.made.iter().find(is_same))
        {
            return Ok(path.clone());
        }
        let is_usable =
            |path: &PathBuf| !is_code || text::is_shell_safe(path.as_os_str().as_bytes());
        let lasting = self.lasting_path(pieces)?;
        let path = match lasting.clone().filter(is_usable) {
            Some(path) => path,
            None if self.descriptors == Descriptors::Unavailable => return Err(no_path(lasting)),
            None => {
                let file = self.open(pieces)?;
                self.pass(&file)?
            }
        };
        self.made.push((pieces.to_vec(), is_code, path.clone()));
        Ok(path)
    }

    fn context(&self, number: usize) -> Option<&Context> {
        match &self.contexts {
            Contexts::Held(contexts) => contexts[number].as_ref(),
            Contexts::Streams(_) => None,
        }
    }

    /// The context that `pieces` is, if it is one and nothing more.
    fn sole_context(&self, pieces: &[Piece]) -> Option<&Context> {
        match pieces {
            [Piece::Text(number)] => self.context(*number),
            _ => None,
        }
    }

    /// A cached copy if one was asked for and can be had, else the source's own path.
    fn lasting_path(&mut self, pieces: &[Piece]) -> Result<Option<PathBuf>> {
        let own = self.sole_context(pieces).and_then(|context| context.own_path.clone());
        if self.cache.is_none() {
            return Ok(own);
        }
        let origin = own.as_deref().map_or_else(Origin::stream, Origin::file);
        let cached = self.with_held(pieces, |this, held| {
            Ok(this.cache.as_ref().map(|cache| match this.dry_run {
                true => cache.path_of(&origin, held),
                false => cache.keep(&origin, held),
            }))
        })?;
        match (cached.transpose(), &own) {
            (Ok(path), _) => return Ok(path),
            (Err(error), None) if self.descriptors == Descriptors::Unavailable => {
                return Err(error);
            }
            (Err(error), None) => message::warn(error.advise("using an in-memory file instead")),
            (Err(error), Some(_)) => {
                message::warn(error.advise("using the source's own path instead"))
            }
        }
        Ok(own)
    }

    /// Calls `work` with `pieces` in one piece, copying them only if they are not so already.
    fn with_held<T>(
        &mut self,
        pieces: &[Piece],
        work: impl FnOnce(&Self, &Held) -> Result<T>,
    ) -> Result<T> {
        if let Some(context) = self.sole_context(pieces) {
            return work(self, &context.held);
        }
        let mut holder = Held::new(self.limit);
        self.expand(pieces, false, &mut |place, bytes| {
            holder.push(place.unwrap_or(OsStr::new("argument")), bytes)
        })?;
        work(self, &holder)
    }

    fn expand(&mut self, pieces: &[Piece], is_code: bool, each: &mut Sink) -> Result<()> {
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Literal(bytes) => each(None, bytes),
            Piece::Path(inner) => each(None, self.path(inner, is_code)?.as_os_str().as_bytes()),
            Piece::Text(number) => self.context(*number).map_or(Ok(()), |context| {
                context.held.for_each_block(|block| each(Some(&context.name), block))
            }),
        })
    }

    /// The reading end of a pipe, which a detached feeder fills with `pieces`.
    fn pipe(&mut self, pieces: &[Piece]) -> Result<File> {
        let mut inputs = Vec::new();
        for piece in pieces {
            match (piece, &mut self.contexts) {
                (Piece::Text(number), Contexts::Streams(streams)) => {
                    inputs.extend(streams[*number].take().unwrap_or_default());
                }
                _ => self.expand(std::slice::from_ref(piece), false, &mut |_, bytes| {
                    inputs.push(Source::from_bytes("context", bytes.to_vec()));
                    Ok(())
                })?,
            }
        }
        let (reader, writer) = std::io::pipe().at("pipe")?;
        if !self.dry_run {
            feed(File::from(OwnedFd::from(writer)), inputs)?;
        }
        Ok(File::from(OwnedFd::from(reader)))
    }

    /// Lets the command inherit `file`, and gives the path at which it finds it.
    fn pass(&mut self, file: &File) -> Result<PathBuf> {
        let file = fd::duplicate_for_exec(file, first_free_number()).at("descriptor")?;
        let in_proc = (self.descriptors == Descriptors::Proc).then(|| platform::proc_path(&file));
        let path =
            in_proc.flatten().unwrap_or_else(|| format!("/dev/fd/{}", file.as_raw_fd()).into());
        self.passed.push(file);
        Ok(path)
    }
}

/// Why a command that is started later can be given no path.
pub fn no_path(unusable: Option<PathBuf>) -> Error {
    match unusable.as_deref().map(Path::as_os_str) {
        Some(path) => {
            Error::at(path, "a shell would read this path as code").advise("use ctx-launch")
        }
        None => Error::new("the text must go in a file, and is not in a regular file of its own")
            .advise("add --persist to keep a copy, or use ctx-launch"),
    }
}

/// Above what scripts use: 3 to 9, bash's 10 to 63 and 255, and the 200 of `flock` recipes.
fn first_free_number() -> RawFd {
    let allowed =
        getrlimit(Resource::RLIMIT_NOFILE).map_or(64, |(soft, _)| soft.min(1024) as RawFd);
    (allowed * 3 / 4).clamp(3, 400)
}

fn feed(pipe: File, mut inputs: Vec<Source>) -> Result<()> {
    let sources = inputs.iter().filter_map(Source::file).map(File::as_raw_fd);
    let keep: Vec<RawFd> = sources.chain([pipe.as_raw_fd(), nix::libc::STDERR_FILENO]).collect();
    let feed = || Relay::run(&pipe, |relay| inputs.iter_mut().try_for_each(|it| relay.stream(it)));
    // SAFETY: the launcher starts no thread, and feeding uses only the pipe and the sources.
    unsafe { detach(&keep, feed) }
}

/// A command line for `sh`. With `abridge` it is for people: one line, with long text cut.
pub fn shell_line(arguments: &[Cow<'_, CStr>], abridge: bool) -> OsString {
    const LONGEST_SHOWN: usize = 200;
    let quote = |(index, argument): (usize, &[u8])| match abridge {
        true if argument.len() > LONGEST_SHOWN => {
            let start = text::single_quoted(text::excerpt(argument).as_bytes());
            [start, format!("[{} bytes]", argument.len()).into_bytes()].concat()
        }
        true => text::shell_quoted(text::escaped(argument).as_bytes()),
        // Unquoted, a first word could be an assignment or one of the shell's own words.
        false if index == 0 && (argument.contains(&b'=') || argument == b"time") => {
            text::single_quoted(argument)
        }
        false => text::shell_quoted(argument),
    };
    let arguments = arguments.iter().map(|argument| argument.to_bytes());
    OsString::from_vec(arguments.enumerate().map(quote).collect::<Vec<_>>().join(&b' '))
}
