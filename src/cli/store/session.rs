//! The commands of `ctx-store` that make a request and print its answer.

use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::fs::FileTypeExt;

use base::{BLOCK, Error, Kind, MaxBytes, Output, Reader, Result, Source, text};
use store::request::{
    Collect, Collected, Deleted, Entry, Imported, Metadata, Moved, Request, Stats, Verdict,
};
use store::{Location, Name};

use super::command::Command;
use crate::cli::inputs::or_stdin;
use crate::cli::message::{self, watcher};
use crate::cli::status;

pub struct Session {
    pub location: Location,
    pub store: Box<dyn store::Store>,
    pub limit: MaxBytes,
    pub output: Output,
}

impl Session {
    pub(super) fn run(mut self, command: Command) -> Result<u8> {
        match command {
            Command::Add { files, refs, tags, ttl, allow_empty } => {
                let request = Request::Add { refs, metadata: Metadata { ttl, tags } };
                for file in or_stdin(&files) {
                    let entry = self.add(&request, file, allow_empty)?;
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
                self.print(if json { vec![json_line(&stats)] } else { stats_lines(&stats) })?;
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
            _ => unreachable!("they are more than a request to the store"),
        }
        self.finish()
    }

    pub(super) fn finish(self) -> Result<u8> {
        self.output.finish().map(|()| status::SUCCESS)
    }

    pub(super) fn print_entries(&mut self, entries: &[Entry], json: bool) -> Result<()> {
        match json {
            true => self.print([json_line(&entries)]),
            false => self.print(entries.iter().map(entry_line)),
        }
    }

    pub(super) fn print_transfer(&mut self, ids: Vec<String>, moved: &[Moved]) -> Result<()> {
        for Moved { name, from, to } in moved {
            message::note(format!("moved ctx:{name} from {} to {}", from.id(), to.id()));
        }
        self.print(ids)
    }

    fn print(&mut self, lines: impl IntoIterator<Item = String>) -> Result<()> {
        self.output.write(lines.into_iter().map(|line| line + "\n").collect::<String>().as_bytes())
    }

    fn open(&self, file: &OsStr) -> Result<Source> {
        self.location.check_is_apart(file, "/dev/stdin")?;
        Source::open(file, watcher())
    }

    /// An empty pipe is what a failed command leaves, and its id could replace a good pin's.
    fn add(&mut self, request: &Request, file: &OsStr, allow_empty: bool) -> Result<Entry> {
        let mut source = self.open(file)?;
        let is_pipe =
            source.is_fifo() || source.metadata().is_some_and(|it| it.file_type().is_socket());
        if allow_empty || !is_pipe {
            return self.store.send(request, &mut source.reader());
        }
        let (name, mut start, mut block) = (source.name().to_owned(), Vec::new(), vec![0; BLOCK]);
        loop {
            let count = source.read(&mut block)?;
            if count == 0 {
                let error = Error::at(name, "the input is empty, as if a command has failed");
                return Err(error.advise("--allow-empty stores it"));
            }
            start.extend(&block[..count]);
            self.limit.check(&name, start.len() as u64)?;
            if !block[..count].trim_ascii_start().is_empty() {
                let mut whole = Reader::new(&name, start.as_slice().chain(source.reader()), None);
                return self.store.send(request, &mut whole);
            }
        }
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
        let mut source = self.open(file)?;
        let Imported { ids, kept_pins, moved_pins } =
            self.store.send(&Request::Import { move_pins }, &mut source.reader())?;
        for name in kept_pins {
            message::warn(Error::new(format!(
                "ctx:{name} names another entry here, and is not moved; --move-pins moves it"
            )));
        }
        self.print_transfer(ids, &moved_pins)
    }
}

fn json_line(answer: &impl serde::Serialize) -> String {
    serde_json::to_string(answer).expect("every key is a string")
}

fn entry_line(entry: &Entry) -> String {
    let or_dash = |text: String| if text.is_empty() { "-".into() } else { text };
    let Entry { id, size, created, expires, pins, tags, .. } = entry;
    let expires = or_dash(expires.map(|it| it.to_string()).unwrap_or_default());
    let (pins, tags) = (or_dash(pins.join(",")), or_dash(tags.join(",")));
    format!("{id}\t{size}\t{created}\t{expires}\t{pins}\t{tags}")
}

fn stats_lines(stats: &Stats) -> Vec<String> {
    let share =
        |bytes: u64| format!(" ({:.1}%)", 100.0 * bytes as f64 / stats.logical_bytes.max(1) as f64);
    let rows = [
        ("entries", stats.entries, String::new()),
        ("expired", stats.expired, String::new()),
        ("pins", stats.pins, String::new()),
        ("chunks", stats.chunks, String::new()),
        ("logical bytes", stats.logical_bytes, String::new()),
        ("saved by dedup", stats.saved_by_dedup, share(stats.saved_by_dedup)),
        ("saved by compression", stats.saved_by_compression, share(stats.saved_by_compression)),
        ("stored bytes", stats.stored_bytes, String::new()),
    ];
    let width = stats.logical_bytes.max(stats.stored_bytes).to_string().len();
    rows.iter().map(|(label, count, share)| format!("{label:20}  {count:width$}{share}")).collect()
}
