//! The result cache: a command's stdout, kept under what the command depends on.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use base::{At, BLOCK, Drain, Error, Held, Kind, MaxBytes, Result, Source, Watcher};
use hash::Digest;

use crate::request::{Entry, Request};
use crate::store::Store;
use crate::time::Ttl;

/// What messages call the command's stdout.
const OUTPUT: &str = "the output";

pub struct Job<'a> {
    pub command: &'a [OsString],
    pub key_files: &'a [OsString],
    /// What the command reads. Without it, it reads nothing, since the key would not cover that.
    pub stdin: Option<Held>,
    pub ttl: Option<Ttl>,
    pub limit: MaxBytes,
    pub watcher: &'a Watcher,
}

/// All that a job's result depends on, but for its directory.
pub struct Keys(Vec<u8>);

/// Each part goes in with its kind and length, so that no two jobs are spelled alike.
fn part(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind], &(bytes.len() as u64).to_le_bytes()[..], bytes].concat()
}

impl Keys {
    /// The key in this machine's store.
    pub fn local(&self) -> Result<Digest> {
        Ok(self.with(b'd', &std::env::current_dir().at(".")?))
    }

    /// A key that is the same in every checkout: the directory counts from the nearest `.git`.
    pub fn shared(&self) -> Result<Digest> {
        let dir = std::env::current_dir().at(".")?;
        let top = dir.ancestors().find(|it| it.join(".git").exists()).unwrap_or(&dir);
        Ok(self.with(b'r', dir.strip_prefix(top).unwrap_or(&dir)))
    }

    fn with(&self, kind: u8, dir: &Path) -> Digest {
        Digest::of(&[&part(kind, dir.as_os_str().as_bytes())[..], &self.0].concat())
    }
}

impl Job<'_> {
    /// Reads the key files, which may be pipes, once.
    pub fn keys(&self) -> Result<Keys> {
        let mut parts: Vec<u8> =
            self.command.iter().flat_map(|word| part(b'a', word.as_bytes())).collect();
        let mut buffer = vec![0; BLOCK];
        for file in self.key_files {
            let hash = Digest::of_source(&mut Source::open(file, self.watcher)?, &mut buffer)?;
            parts.extend(part(b'k', &hash.0));
        }
        if let Some(stdin) = &self.stdin {
            parts.extend(part(b'i', &Digest::of_held(stdin)?.0));
        }
        Ok(Keys(parts))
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

    /// Runs the command. If it succeeds, its stdout is kept under `key`, and is given back too.
    pub fn run(
        &self,
        key: Digest,
        store: &mut dyn Store,
        output: &mut Drain,
    ) -> Result<(ExitStatus, Option<Held>)> {
        let mut kept = Ok(Held::new(self.limit));
        let status = self.start(&mut |bytes| {
            if let Ok(Err(error)) = kept.as_mut().map(|kept| kept.push(OUTPUT.as_ref(), bytes)) {
                kept = Err(error);
            }
            output(bytes)
        })?;
        if !status.success() {
            return Ok((status, None));
        }
        let warn = |error: Error| self.watcher.warn(error.advise("the result is not kept"));
        let kept = kept.map_err(warn).ok();
        if let Some(kept) = &kept {
            let request = Request::Remember { key, ttl: self.ttl };
            let sent =
                kept.reader(OUTPUT.as_ref()).and_then(|mut it| store.send(&request, &mut it));
            sent.map_or_else(warn, drop::<Entry>);
        }
        Ok((status, kept))
    }

    fn start(&self, output: &mut Drain) -> Result<ExitStatus> {
        let [program, arguments @ ..] = self.command else {
            return Err(Error::new("there is no command to run"));
        };
        let stdin = self.stdin.as_ref().map(Held::to_file).transpose()?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(stdin.map_or(Stdio::null(), Stdio::from));
        let started = Source::from_command(program, &mut command, self.watcher);
        let (stdout, mut child) = started.map_err(|error| match error.is(ErrorKind::NotFound) {
            true => error.of_kind(Kind::CommandNotFound),
            false => error.of_kind(Kind::CannotRun),
        })?;
        if let Err(error) = { stdout }.for_each_block(output) {
            // The command meets a closed pipe, as in a shell. It is reaped whenever it ends.
            let _ = std::thread::Builder::new().spawn(move || child.wait());
            return Err(error);
        }
        child.wait().at(program)
    }
}
