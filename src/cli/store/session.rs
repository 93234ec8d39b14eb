//! The commands of `ctx-store` that make a request and print its answer.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;

use base::system::stdin;
use base::{Error, Held, Kind, MaxBytes, Output, Result, Source, text};
use hash::Digest;
use store::request::{
    Collect, Collected, Deleted, Entry, Imported, Metadata, Request, Stats, Verdict,
};
use store::{Job, Location, Name, Ttl};

use super::command::Command;
use super::report;
use crate::cli::inputs::or_stdin;
use crate::cli::message::watcher;
use crate::cli::{message, progress, status};

pub struct Session {
    pub location: Location,
    pub store: Box<dyn store::Store>,
    pub limit: MaxBytes,
    pub output: Output,
}

impl Session {
    pub(super) fn run(mut self, command: Command) -> Result<u8> {
        match command {
            Command::Add { files, refs, tags, ttl } => {
                let request = Request::Add { refs, metadata: Metadata { ttl, tags } };
                for file in or_stdin(&files) {
                    let entry: Entry = self.send(&request, file)?;
                    self.print([entry.id])?;
                }
            }
            Command::Get { ids, expand } => self.receive(&Request::Get { ids, expand })?,
            Command::List { ids, expand, tag, json, .. } => {
                let entries: Vec<Entry> = self.store.ask(&Request::List { ids, expand, tag })?;
                self.print_entries(&entries, json)?;
            }
            Command::Stats { json } => {
                let stats: Stats = self.store.ask(&Request::Stats {})?;
                self.print(if json { vec![report::json(&stats)] } else { report::stats(&stats) })?;
            }
            Command::Pin { name, id } => self.receive(&Request::Pin { name, id })?,
            Command::Unpin { name, .. } => self.receive(&Request::Unpin { name })?,
            Command::Rm { ids, force } => return self.remove(ids, force),
            Command::Gc { max_size, unpinned, dry_run, .. } => {
                return self.collect(Collect { max_size, unpinned, dry_run });
            }
            Command::Verify => return self.verify(),
            Command::Export { ids } => self.receive(&Request::Export { ids })?,
            Command::Import { file, move_pins } => {
                self.import(file.as_deref().unwrap_or("-".as_ref()), move_pins)?;
            }
            Command::Run { ttl, stdin, keys, command, .. } => {
                let job = self.job(&command, &keys, stdin, ttl)?;
                match self.replay_or_run(&job)? {
                    status::SUCCESS => {}
                    failed => return Ok(failed),
                }
            }
            Command::Push { .. } | Command::Pull { .. } => unreachable!("they name a remote"),
            Command::Serve { .. } | Command::Mount { .. } => unreachable!("they print no answer"),
        }
        self.finish()
    }

    pub(super) fn job<'a>(
        &self,
        command: &'a [OsString],
        key_files: &'a [OsString],
        stdin: bool,
        ttl: Option<Ttl>,
    ) -> Result<Job<'a>> {
        let (limit, watcher) = (self.limit, watcher());
        let stdin =
            stdin.then(|| Held::read(&mut Source::open("-", watcher)?, limit)).transpose()?;
        Ok(Job { command, key_files, stdin, ttl, limit, watcher })
    }

    /// Gives the command's exit status, or 0 for a replay.
    fn replay_or_run(&mut self, job: &Job) -> Result<u8> {
        let key = job.keys()?.local()?;
        match job.recall(key, &mut *self.store)? {
            Some((_, output)) => self.replay(&output),
            None => self.start(job, key).map(|(status, _)| status),
        }
    }

    pub(super) fn replay(&mut self, output: &Held) -> Result<u8> {
        output.for_each_block(|bytes| self.output.write(bytes)).map(|()| status::SUCCESS)
    }

    /// Gives the command's exit status, and after a success its output.
    pub(super) fn start(&mut self, job: &Job, key: Digest) -> Result<(u8, Option<Held>)> {
        if job.stdin.is_none() && !stdin::is_idle() && stdin::has_input() == Some(true) {
            message::warn(Error::new(
                "the input on stdin is not given to the command; try --stdin",
            ));
        }
        progress::stop();
        let (ended, output) =
            job.run(key, &mut *self.store, &mut |bytes| self.output.write(bytes))?;
        let status = ended.code().or(ended.signal().map(|signal| 128 + signal)).unwrap_or(1);
        Ok((status as u8, output))
    }

    pub(super) fn finish(self) -> Result<u8> {
        self.output.finish().map(|()| status::SUCCESS)
    }

    pub(super) fn print_entries(&mut self, entries: &[Entry], json: bool) -> Result<()> {
        match json {
            true => self.print([report::json(&entries)]),
            false => self.print(entries.iter().map(report::entry)),
        }
    }

    pub(super) fn print(&mut self, lines: impl IntoIterator<Item = String>) -> Result<()> {
        self.output.write(lines.into_iter().map(|line| line + "\n").collect::<String>().as_bytes())
    }

    fn send<T: serde::de::DeserializeOwned>(
        &mut self,
        request: &Request,
        file: &OsStr,
    ) -> Result<T> {
        self.location.check_is_apart(file, "/dev/stdin")?;
        self.store.send(request, &mut Source::open(file, watcher())?.reader())
    }

    fn receive(&mut self, request: &Request) -> Result<()> {
        self.store.receive(request, &mut |bytes| self.output.write(bytes))
    }

    fn remove(mut self, ids: Vec<Name>, force: bool) -> Result<u8> {
        let Deleted { missing, .. } = self.store.ask(&Request::Delete { ids, force })?;
        if force || missing.is_empty() {
            return self.finish();
        }
        missing
            .iter()
            .for_each(|name| message::error(Error::new(format!("{name}: not in the store"))));
        Ok(status::NO)
    }

    pub(super) fn finish_with_dropped(mut self, dropped: Vec<String>, dry_run: bool) -> Result<u8> {
        self.print(dropped.clone()).and_then(|()| self.finish()).inspect_err(|error| {
            // The entries are gone, so this list cannot be had again.
            if !dry_run && !error.is(std::io::ErrorKind::BrokenPipe) {
                dropped.iter().for_each(|id| message::warn(Error::new(format!("dropped {id}"))));
            }
        })
    }

    fn collect(mut self, how: Collect) -> Result<u8> {
        let Collected { dropped, stored_bytes } = self.store.ask(&Request::Collect(how))?;
        self.finish_with_dropped(dropped, how.dry_run)?;
        match how.max_size.filter(|&most| stored_bytes > most) {
            Some(most) => Err(Error::new(format!(
                "{stored_bytes} bytes stay, and --max-size is {most}: the rest is pinned, or is \
                 the store's own tables"
            ))
            .of_kind(Kind::No)),
            None => Ok(status::SUCCESS),
        }
    }

    fn verify(mut self) -> Result<u8> {
        let Verdict { damaged, faults } = self.store.ask(&Request::Verify {})?;
        let count = text::counted(damaged.len() as u64, "id");
        let error = match faults.first() {
            Some(fault) if damaged.is_empty() => {
                Error::new(format!("the file is damaged ({fault})"))
                    .advise("export what can still be read into a new store")
            }
            Some(fault) => {
                Error::new(format!("the file is damaged ({fault}), and that touches {count}"))
                    .advise("export the rest into a new store")
            }
            None if damaged.is_empty() => return self.finish(),
            None => Error::new(format!("damage touches {count}"))
                .advise("add the content again to heal it"),
        };
        self.print(damaged)?;
        self.finish().and(Err(error.of_kind(Kind::No)))
    }

    fn import(&mut self, file: &OsStr, move_pins: bool) -> Result<()> {
        let Imported { ids, kept_pins, moved_pins } =
            self.send(&Request::Import { move_pins }, file)?;
        moved_pins.iter().map(report::moved).for_each(message::note);
        for name in kept_pins {
            message::warn(Error::new(format!(
                "ctx:{name} names another entry here, and is not moved; --move-pins moves it"
            )));
        }
        self.print(ids)
    }
}
