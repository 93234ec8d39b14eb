//! The result cache: a command's stdout, kept under what the command depends on.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use base::system::stdin;
use base::{At, BLOCK, Drain, Error, Held, MaxBytes, Result, Source};
use hash::{Digest, Hasher};

use super::Store;
use super::request::{Entry, Request};
use super::spool::Spool;
use super::time::Ttl;
use crate::cli::message::watcher;
use crate::cli::{message, progress, status};

pub struct Job<'a> {
    pub command: &'a [OsString],
    pub key_files: &'a [OsString],
    /// What the command reads. Without it, it reads nothing, since the key would not cover that.
    pub stdin: Option<Held>,
    pub ttl: Option<Ttl>,
    pub limit: MaxBytes,
}

impl Job<'_> {
    /// Each part goes in with its kind and length, so that no two jobs are spelled alike.
    fn key(&self) -> Result<Digest> {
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
            part(b'k', &Digest::of_source(&mut Source::open(file, watcher())?, &mut buffer)?.0);
        }
        if let Some(stdin) = &self.stdin {
            part(b'i', &Digest::of_held(stdin)?.0);
        }
        Ok(hasher.finish())
    }

    /// Gives the command's exit status, or 0 for a replay.
    pub fn run(&self, store: &mut dyn Store, output: &mut Drain) -> Result<u8> {
        let (key, ttl) = (self.key()?, self.ttl);
        let mut kept = self.spool();
        if let Some(entry) = store.ask::<Option<Entry>>(&Request::Recall { key, ttl })? {
            // It is checked whole before any of it is replayed, so that running again stays open.
            match store.receive(&Request::get(entry.hash.into()), &mut |bytes| kept.push(bytes)) {
                Ok(()) => return kept.reader()?.for_each_block(output).map(|()| status::SUCCESS),
                Err(error) => message::warn(error.advise("running the command again")),
            }
        }
        if self.stdin.is_none() && !stdin::is_idle() && stdin::has_input() == Some(true) {
            message::warn(Error::new(
                "the input on stdin is not given to the command; try --stdin",
            ));
        }
        let mut kept = Ok(self.spool());
        let status = self.start(&mut |bytes| {
            if let Ok(Err(error)) = kept.as_mut().map(|kept| kept.push(bytes)) {
                kept = Err(error);
            }
            output(bytes)
        })?;
        if status == status::SUCCESS {
            let keep = |kept: Spool| {
                store.send::<Entry>(&Request::Remember { key, ttl }, &mut kept.reader()?)
            };
            if let Err(error) = kept.and_then(keep) {
                message::warn(error.advise("the result is not kept"));
            }
        }
        Ok(status)
    }

    fn spool(&self) -> Spool {
        Spool::new(OsStr::new("the output"), None, self.limit)
    }

    fn start(&self, output: &mut Drain) -> Result<u8> {
        let program = &self.command[0];
        let stdin = self.stdin.as_ref().map(Held::to_file).transpose()?;
        let mut command = Command::new(program);
        command.args(&self.command[1..]).stdin(stdin.map_or(Stdio::null(), Stdio::from));
        progress::stop();
        let (stdout, mut child) = Source::from_command(program, &mut command, message::watcher())
            .map_err(|error: Error| {
            let is_missing = error.is(ErrorKind::NotFound);
            error.of_kind(if is_missing {
                base::Kind::CommandNotFound
            } else {
                base::Kind::CannotRun
            })
        })?;
        { stdout }.for_each_block(output)?;
        let ended = child.wait().at(program)?;
        Ok(ended.code().or(ended.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
    }
}
