//! Carrying a plan out: making the files, descriptors and pipes that it names.

use std::borrow::Cow;
use std::ffi::{CStr, CString, OsStr};
use std::fs::File;
use std::mem::take;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::system::platform;
use base::{At, Error, Held, Result, text};
use hash::cache::{Cache, Origin};
use nix::fcntl::{F_DUPFD_CLOEXEC, fcntl};
use nix::sys::resource::{Resource, getrlimit};

use crate::context::Context;
use crate::json;
use crate::options::{Descriptors, Options, Via};
use crate::plan::Plan;
use crate::refusal::Remedy;
use crate::relay::Feeder;
use crate::template::{Piece, Word};
use crate::temporary::Temporary;

/// Takes bytes, with the name of their context if they have one.
type Sink<'a> = dyn FnMut(Option<&OsStr>, &[u8]) -> Result<()> + 'a;

/// What has to be done to start the command. Every descriptor here is close-on-exec.
#[derive(Debug)]
pub struct Handover<'a> {
    /// The command's name comes first.
    pub arguments: Vec<Cow<'a, CStr>>,
    pub stdin: Option<File>,
    /// To be set in the command's environment.
    pub variables: Vec<(String, PathBuf)>,
    /// The command must inherit each under its present number, which an argument names. The
    /// arguments of a later plan may name it too.
    pub descriptors: Vec<File>,
    /// Each must run while the command does.
    pub feeders: Vec<Feeder>,
    /// Each must last while the command runs.
    pub temporaries: Vec<Temporary>,
}

/// Makes what plans name. A second plan reuses the paths that were made for the first.
#[derive(Debug, Default)]
pub struct Delivery {
    contexts: Vec<Option<Context>>,
    options: Options,
    /// The paths made so far: what each holds, and whether it is bound for a script.
    made: Vec<(Word, bool, PathBuf)>,
    /// Descriptors that the command inherits.
    passed: Vec<File>,
    feeders: Vec<Feeder>,
    temporaries: Vec<Temporary>,
}

impl Delivery {
    pub(crate) fn new(contexts: Vec<Option<Context>>, options: Options) -> Self {
        Self { contexts, options, ..Self::default() }
    }

    pub fn hand_over(&mut self, plan: &Plan) -> Result<Handover<'_>> {
        self.check_real_files(plan)?;
        let variables = self.variables(plan)?;
        let stdin = plan.stdin.as_ref().map(|pieces| self.open(pieces)).transpose()?;
        let built = self.build_arguments(plan)?;
        let (descriptors, feeders) = (take(&mut self.passed), take(&mut self.feeders));
        let temporaries = take(&mut self.temporaries);
        let arguments = self.complete_arguments(built, plan);
        Ok(Handover { arguments, stdin, variables, descriptors, feeders, temporaries })
    }

    pub fn variables(&mut self, plan: &Plan) -> Result<Vec<(String, PathBuf)>> {
        let variable = |(name, text): &(String, Word)| Ok((name.clone(), self.path(text, false)?));
        plan.variables.iter().map(variable).collect()
    }

    fn check_real_files(&mut self, plan: &Plan) -> Result<()> {
        for (flag, text) in &plan.real_files {
            let Some(path) = self.lasting_path(text)? else {
                let cause = "the command reads only a real file here, not a pipe or one in memory";
                return Err(Error::at(flag, cause).suggest(Remedy::RealFile));
            };
            self.made.push((text.clone(), false, path));
        }
        Ok(())
    }

    /// Only the plan's arguments, for a command that is started later.
    pub fn arguments(&mut self, plan: &Plan) -> Result<Vec<Cow<'_, CStr>>> {
        let built = self.build_arguments(plan)?;
        Ok(self.complete_arguments(built, plan))
    }

    /// `None` stands for an argument that is ready made.
    fn build_arguments(&mut self, plan: &Plan) -> Result<Vec<Option<CString>>> {
        let build = |(word, &is_code): (&Word, _)| match self.ready_made(word) {
            Some(_) => Ok(None),
            None => CString::new(self.expanded(word, is_code)?).map(Some).at("context"),
        };
        plan.words.iter().zip(&plan.is_code).map(build).collect()
    }

    fn expanded(&mut self, pieces: &[Piece], is_code: bool) -> Result<Vec<u8>> {
        let (limit, mut all) = (self.options.limit, Vec::new());
        self.expand(pieces, is_code, &mut |place, bytes| {
            all.extend_from_slice(bytes);
            place.map_or(Ok(()), |place| limit.check(place, all.len() as u64))
        })?;
        Ok(all)
    }

    fn complete_arguments(&self, built: Vec<Option<CString>>, plan: &Plan) -> Vec<Cow<'_, CStr>> {
        let argument = |(built, word): (Option<CString>, &Word)| match built {
            Some(built) => Cow::Owned(built),
            None => Cow::Borrowed(self.ready_made(word).unwrap_or_default()),
        };
        built.into_iter().zip(&plan.words).map(argument).collect()
    }

    /// The usual argument is one context and no more, and is passed where it lies.
    fn ready_made(&self, word: &[Piece]) -> Option<&CStr> {
        self.sole_context(word)?.held.as_c_str()
    }

    /// A descriptor that reads `pieces`.
    fn open(&mut self, pieces: &[Piece]) -> Result<File> {
        match self.options.via {
            Via::Fifo => self.pipe(pieces),
            _ => self.with_held(pieces, Held::to_file),
        }
    }

    /// A path that holds `pieces`. One that goes into a script has no character that needs quoting.
    pub fn path(&mut self, pieces: &[Piece], is_code: bool) -> Result<PathBuf> {
        let is_same = |made: &&(Word, bool, PathBuf)| made.0 == pieces && made.1 == is_code;
        if let Some((_, _, path)) =
            self.made.iter().find(is_same).filter(|_| self.options.via != Via::Fifo)
        {
            return Ok(path.clone());
        }
        let is_usable =
            |path: &PathBuf| !is_code || text::is_shell_safe(path.as_os_str().as_bytes());
        let lasting = self.lasting_path(pieces)?;
        let path = match lasting.clone().filter(is_usable) {
            Some(path) => path,
            None if self.options.descriptors == Descriptors::Unavailable => {
                return Err(no_path(lasting));
            }
            None if self.needs_temporary() => match self.temporary(pieces)? {
                path if is_usable(&path) => path,
                path => {
                    let error = Error::at(path, "a shell would read this path as code");
                    return Err(error.advise("set TMPDIR to a directory with a plain name"));
                }
            },
            None => {
                let file = self.open(pieces)?;
                self.pass(&file)?
            }
        };
        self.made.push((pieces.to_vec(), is_code, path.clone()));
        Ok(path)
    }

    fn needs_temporary(&self) -> bool {
        self.options.via != Via::Fifo
            && self.options.descriptors == Descriptors::Proc
            && !platform::can_reopen_descriptors()
    }

    fn temporary(&mut self, pieces: &[Piece]) -> Result<PathBuf> {
        let (temporary, in_use) = self.with_held(pieces, Temporary::new)?;
        self.pass(&in_use)?;
        let path = temporary.path().to_owned();
        self.temporaries.push(temporary);
        // Elsewhere this is the usual way.
        if cfg!(target_os = "linux") {
            self.options
                .watcher
                .warn(Error::at(&path, "with no /proc, the text goes in a temporary file"));
        }
        Ok(path)
    }

    /// The context that `pieces` is, if it is one and nothing more.
    fn sole_context(&self, pieces: &[Piece]) -> Option<&Context> {
        match pieces {
            [Piece::Text(number)] if self.options.via != Via::Fifo => {
                self.contexts[*number].as_ref()
            }
            _ => None,
        }
    }

    /// A cached copy if one was asked for and can be had, else the source's own path.
    fn lasting_path(&mut self, pieces: &[Piece]) -> Result<Option<PathBuf>> {
        let own = self.sole_context(pieces).and_then(|context| context.own_path.clone());
        let Some(root) = &self.options.cache else { return Ok(own) };
        let (cache, dry_run) = (Cache::new(root, &self.options.watcher), self.options.dry_run);
        let origin = own.as_deref().map_or_else(Origin::stream, Origin::file);
        let keep = if dry_run { Cache::path_of } else { Cache::keep };
        match self.with_held(pieces, |held| Ok(keep(&cache, &origin, held)))? {
            Err(error) if own.is_some() || self.options.descriptors != Descriptors::Unavailable => {
                let other =
                    if own.is_some() { "the source's own path" } else { "an in-memory file" };
                self.options.watcher.warn(error.advise(format_args!("using {other} instead")));
                Ok(own)
            }
            cached => cached.map(Some),
        }
    }

    /// Calls `work` with `pieces` in one piece, copying them only if they are not so already.
    fn with_held<T>(&mut self, pieces: &[Piece], work: impl Fn(&Held) -> Result<T>) -> Result<T> {
        match self.sole_context(pieces) {
            Some(context) => work(&context.held),
            None => work(&self.joined(pieces)?),
        }
    }

    fn joined(&mut self, pieces: &[Piece]) -> Result<Held> {
        let mut all = Held::new(self.options.limit);
        self.expand(pieces, false, &mut |name, bytes| {
            all.push(name.unwrap_or("argument".as_ref()), bytes)
        })?;
        Ok(all)
    }

    fn expand(&mut self, pieces: &[Piece], is_code: bool, each: &mut Sink) -> Result<()> {
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Literal(bytes) => each(None, bytes),
            Piece::Path(inner) => each(None, self.path(inner, is_code)?.as_os_str().as_bytes()),
            Piece::Text(number) => self.contexts[*number].as_ref().map_or(Ok(()), |context| {
                context.held.for_each_block(|block| each(Some(&context.name), block))
            }),
            Piece::Escaped(inner) => {
                let text = self.expanded(std::slice::from_ref(inner), is_code)?;
                each(None, &json::escaped(OsStr::new("path"), &text)?)
            }
        })
    }

    /// The reading end of a pipe, which a feeder is to fill with `pieces`.
    fn pipe(&mut self, pieces: &[Piece]) -> Result<File> {
        let mut inputs = Vec::new();
        for piece in pieces {
            inputs.push(match piece {
                Piece::Text(number) if let Some(context) = self.contexts[*number].take() => context,
                _ => Context::new("context".into(), self.joined(std::slice::from_ref(piece))?),
            });
        }
        let (reader, writer) = std::io::pipe().at("pipe")?;
        self.feeders.push(Feeder::new(OwnedFd::from(writer).into(), inputs, &self.options.watcher));
        Ok(File::from(OwnedFd::from(reader)))
    }

    /// Sets `file` aside for the command to inherit, and gives the path at which it will find it.
    fn pass(&mut self, file: &File) -> Result<PathBuf> {
        let number = fcntl(file, F_DUPFD_CLOEXEC(first_free_number())).at("descriptor")?;
        // SAFETY: the call has just made this descriptor, so nothing else owns it.
        let file = unsafe { File::from_raw_fd(number) };
        let in_proc =
            (self.options.descriptors == Descriptors::Proc).then(|| platform::proc_path(&file));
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
            Error::at(path, "a shell would read this path as code").suggest(Remedy::StartNow)
        }
        None => Error::new("the text must go in a file, and is not in a regular file of its own")
            .suggest(Remedy::KeepCopy),
    }
}

/// Above what scripts use: 3 to 9, bash's 10 to 63 and 255, and the 200 of `flock` recipes.
fn first_free_number() -> RawFd {
    let allowed =
        getrlimit(Resource::RLIMIT_NOFILE).map_or(64, |(soft, _)| soft.min(1024) as RawFd);
    (allowed * 3 / 4).clamp(3, 400)
}
