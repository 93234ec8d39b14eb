//! Replaying a command's stdout, or running the command and keeping it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

use base::{At, BLOCK, Drain, Error, Held, MaxBytes, Result, Source, Watcher};
use hash::Digest;
use sources::command::{Ended, Stderr};

use super::inputs::{Inputs, part};
use super::project;
use crate::location::Location;
use crate::request::{Entry, Request};
use crate::store::Store;
use crate::time::Ttl;

/// What messages call the command's stdout.
const OUTPUT: &str = "the output";

pub struct Job<'a> {
    pub command: &'a [OsString],
    /// More that the result depends on: files, directories, `ctx:PIN` and `env:NAME`.
    pub keys: &'a [OsString],
    /// What the command reads. Without it, it reads nothing, since the key would not cover that.
    pub stdin: Option<Held>,
    pub location: Location,
    /// What the run itself writes to, beside the store.
    pub outputs: Vec<PathBuf>,
    pub ttl: Option<Ttl>,
    pub limit: MaxBytes,
    pub watcher: &'a Watcher,
}

/// All that a job's result depends on, but for its directory.
pub struct Key {
    parts: Vec<u8>,
    /// Those of the job's `keys` that can be looked at again, and what they and the command named.
    names: Vec<OsString>,
    inputs: Inputs,
}

impl Key {
    /// The key in this machine's store.
    pub fn local(&self) -> Result<Digest> {
        Ok(self.at(part(b'd', std::env::current_dir().at(".")?.as_os_str().as_bytes())))
    }

    /// A key that is the same in every checkout of one project, which `named` may give.
    pub fn shared(&self, named: Option<&OsStr>) -> Result<Digest> {
        Ok(self.at(project::here(named)?.map(|it| part(b'r', &it)).concat()))
    }

    /// Keys of version 1 left out the inputs. None of those starts with a part of the kind `2`.
    fn at(&self, place: Vec<u8>) -> Digest {
        Digest::of(&[&part(b'2', &place)[..], &self.parts].concat())
    }
}

impl Job<'_> {
    /// `None`, after a warning, if the command has an input that cannot be known.
    pub fn key(&self) -> Result<Option<Key>> {
        let stdin = self.stdin.as_ref().map_or(Ok(Digest::of(&[])), Digest::of_held)?;
        let (mut parts, mut names) = (part(b'i', &stdin.0), Vec::new());
        for key in self.keys {
            let is_lasting = std::fs::metadata(key).is_ok_and(|it| it.is_file() || it.is_dir());
            if is_lasting && Source::descriptor_of(key).is_none()
                || matches!(key.as_bytes().get(..4), Some(b"ctx:" | b"env:"))
            {
                names.push(key.clone());
            } else {
                let hash =
                    Digest::of_source(&mut Source::open(key, self.watcher)?, &mut vec![0; BLOCK]);
                parts.extend(part(b'k', &hash?.0));
            }
        }
        let key = self.inputs(&names).and_then(|inputs| {
            parts.extend(inputs.digest(self.watcher)?.0);
            Ok(Key { parts, names, inputs })
        });
        Ok(key.map_err(|error| self.watcher.warn(error.advise("running without the cache"))).ok())
    }

    fn inputs(&self, names: &[OsString]) -> Result<Inputs> {
        Inputs::find(self.command, self.stdin.as_ref(), names, &self.location, &self.outputs)
    }

    /// The result that is kept under `key`. It is checked whole before any of it is replayed, so
    /// that the command can still be run.
    pub fn recall(&self, key: Digest, store: &mut dyn Store) -> Result<Option<(Entry, Held)>> {
        let found: Option<Entry> = store.ask(&Request::Recall { key, ttl: self.ttl })?;
        let Some(entry) = found else { return Ok(None) };
        let (mut kept, request) = (Held::new(self.limit), Request::get(entry.hash.into()));
        match store.receive(&request, &mut |bytes| kept.push(OUTPUT.as_ref(), bytes)) {
            Ok(()) => Ok(Some((entry, kept))),
            Err(error) => {
                self.watcher.warn(error.advise("running the command again"));
                Ok(None)
            }
        }
    }

    /// Runs the command. If it succeeds and says something, its stdout is kept under `key`, and is
    /// given back too.
    pub fn run(
        &self,
        key: Option<&Key>,
        store: &mut dyn Store,
        output: &mut Drain,
    ) -> Result<(ExitStatus, Option<Held>)> {
        let (mut kept, mut is_blank) = (Ok(Held::new(self.limit)), true);
        let Ended { status, is_open } = self.start(&mut |bytes| {
            is_blank &= bytes.trim_ascii_start().is_empty();
            if let Ok(Err(error)) = kept.as_mut().map(|kept| kept.push(OUTPUT.as_ref(), bytes)) {
                kept = Err(error);
            }
            output(bytes)
        })?;
        let Some(key) = key.filter(|_| status.success() && !is_blank) else {
            return Ok((status, None));
        };
        if is_open {
            kept = Err(Error::new("a process that the command left behind may have more to print"));
        } else if !self.inputs(&key.names).is_ok_and(|now| now == key.inputs) {
            kept = Err(Error::new("an input changed while the command ran"));
        }
        let warn = |error: Error| self.watcher.warn(error.advise("the result is not kept"));
        let kept = kept.map_err(warn).ok();
        if let Some(kept) = &kept {
            let request = Request::Remember { key: key.local()?, ttl: self.ttl };
            let sent =
                kept.reader(OUTPUT.as_ref()).and_then(|mut it| store.send(&request, &mut it));
            sent.map_or_else(warn, drop::<Entry>);
        }
        Ok((status, kept))
    }

    fn start(&self, output: &mut Drain) -> Result<Ended> {
        let [program, arguments @ ..] = self.command else {
            return Err(Error::new("there is no command to run"));
        };
        let stdin = self.stdin.as_ref().map(Held::to_file).transpose()?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(stdin.map_or(Stdio::null(), Stdio::from));
        sources::command::run(program, command, Stderr::Ours, output)
    }
}
