//! The result cache: a command's stdout, kept under what the command depends on.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, ExitStatus, Stdio};

use base::{At, BLOCK, Drain, Error, Held, Kind, MaxBytes, Result, Source, Watcher};
use hash::{Digest, Hasher};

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

impl Job<'_> {
    /// Each part goes in with its kind and length, so that no two jobs are spelled alike.
    pub fn key(&self) -> Result<Digest> {
        let mut hasher = Hasher::default();
        let mut part = |kind: u8, bytes: &[u8]| {
            [&[kind], &(bytes.len() as u64).to_le_bytes()[..], bytes]
                .iter()
                .for_each(|it| hasher.update(it));
        };
        part(b'd', std::env::current_dir().at(".")?.as_os_str().as_bytes());
        self.command.iter().for_each(|word| part(b'a', word.as_bytes()));
        let mut buffer = vec![0; BLOCK];
        for file in self.key_files {
            part(b'k', &Digest::of_source(&mut Source::open(file, self.watcher)?, &mut buffer)?.0);
        }
        if let Some(stdin) = &self.stdin {
            part(b'i', &Digest::of_held(stdin)?.0);
        }
        Ok(hasher.finish())
    }

    /// Hands over the result that is kept under `key`, and says whether there was one.
    pub fn replay(&self, key: Digest, store: &mut dyn Store, output: &mut Drain) -> Result<bool> {
        let found: Option<Entry> = store.ask(&Request::Recall { key, ttl: self.ttl })?;
        let Some(entry) = found else { return Ok(false) };
        // It is checked whole before any of it is replayed, so that the command can still be run.
        let (mut kept, request) = (Held::new(self.limit), Request::get(entry.hash.into()));
        match store.receive(&request, &mut |bytes| kept.push(OUTPUT.as_ref(), bytes)) {
            Ok(()) => kept.for_each_block(output).map(|()| true),
            Err(error) => {
                self.watcher.warn(error.advise("running the command again"));
                Ok(false)
            }
        }
    }

    /// Runs the command, and keeps its stdout under `key` if it succeeds.
    pub fn run(
        &self,
        key: Digest,
        store: &mut dyn Store,
        output: &mut Drain,
    ) -> Result<ExitStatus> {
        let mut kept = Ok(Held::new(self.limit));
        let status = self.start(&mut |bytes| {
            if let Ok(Err(error)) = kept.as_mut().map(|kept| kept.push(OUTPUT.as_ref(), bytes)) {
                kept = Err(error);
            }
            output(bytes)
        })?;
        if status.success() {
            let request = Request::Remember { key, ttl: self.ttl };
            let keep =
                |kept: Held| store.send::<Entry>(&request, &mut kept.reader(OUTPUT.as_ref())?);
            if let Err(error) = kept.and_then(keep) {
                self.watcher.warn(error.advise("the result is not kept"));
            }
        }
        Ok(status)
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
