//! A store in an SQLite database. Each request is one transaction, unless `steps` divides it.

mod chunks;
mod collect;
mod commands;
mod connection;
mod entries;
mod fault;
mod inspect;
mod known;
mod lifetimes;
mod room;
mod schema;
mod steps;
mod transfer;
mod uses;

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::output::created::parent_of;
use base::system::dirs;
use base::{At, Drain, Error, MaxBytes, Reader, Result};
use connection::Patience;
pub use connection::{SUFFIXES, beside};
use fault::{Fault, Outcome};
use known::Known;
use rusqlite::Connection;
use steps::Steps;
use uses::Uses;

use super::request::{Request, Verdict};
use super::spool::Spool;
use super::time::Moment;
use super::{Answer, Store, answer};

pub struct Database {
    /// `None` for one in memory.
    path: Option<PathBuf>,
    limit: MaxBytes,
    open: Option<Open>,
}

struct Open {
    sql: Connection,
    uses: Uses,
    /// The file, with no symbolic link in its path.
    file: Option<PathBuf>,
    /// Whether it sees later changes, and so may serve later requests.
    is_lasting: bool,
    known: RefCell<Known>,
    has_written: bool,
}

impl Open {
    fn new(sql: Connection, uses: Uses, file: Option<PathBuf>, is_lasting: bool) -> Self {
        sql.set_prepared_statement_cache_capacity(32);
        Self { sql, uses, file, is_lasting, known: RefCell::default(), has_written: false }
    }
}

/// The database as one request sees it.
struct Transaction<'a> {
    sql: &'a Connection,
    uses: &'a Uses,
    place: &'a Path,
    file: Option<&'a Path>,
    now: Moment,
    known: &'a RefCell<Known>,
    steps: &'a RefCell<Steps>,
}

impl Database {
    pub fn at(path: &Path, limit: MaxBytes) -> Self {
        Self { path: Some(path.into()), limit, open: None }
    }

    pub fn in_memory(limit: MaxBytes) -> Self {
        Self { path: None, limit, open: None }
    }

    fn place(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("the store in memory"))
    }

    /// A place for content that is on its way in.
    pub fn spool(&self, name: &OsStr) -> Result<Spool> {
        let dir = self.path.as_deref().map(parent_of);
        dir.iter().try_for_each(|dir| dirs::create_private(dir).at(dir))?;
        Ok(Spool::new(name, dir, self.limit))
    }

    fn file(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }

    /// Carries out a request that takes content, and frees the spool.
    pub fn take_in(&mut self, request: &Request, spool: Spool) -> Result<Answer> {
        let (steps, spooled) = (RefCell::default(), spool.bytes_on_disk());
        let answer = self.attempt(request, &mut spool.reader()?, &mut |_| Ok(()), &steps, spooled);
        drop(spool);
        if let Some(open) = self.open.as_ref().filter(|_| spooled > 0) {
            connection::checkpoint(&open.sql, Patience::None);
        }
        answer.map_err(|fault| fault.explain(self.place(), None))
    }

    fn connect(&mut self, request: &Request) -> Outcome<Open> {
        match (self.open.take(), &self.path) {
            (Some(open), _) => Ok(open),
            (None, None) => connection::in_memory(),
            (None, Some(path)) if request.takes_content() || path.try_exists().at(path)? => {
                connection::open(path, request.writes())
            }
            (None, Some(path)) if matches!(request, Request::Verify {}) => {
                Err(Error::system(path, nix::errno::Errno::ENOENT).into())
            }
            (None, Some(_)) => connection::empty(),
        }
    }

    /// `spooled` is the room that `input` takes on the store's disk until the request is done.
    fn attempt(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
        steps: &RefCell<Steps>,
        spooled: u64,
    ) -> Outcome<Answer> {
        let mut open = self.connect(request)?;
        let Open { sql, uses, file, known, has_written, .. } = &mut open;
        let (place, file, now) = (self.place(), file.as_deref(), Moment::now());
        let transaction = Transaction { sql, uses, place, file, now, known, steps };
        let answer = match request.writes() {
            true if !*has_written && file.is_some() => connection::use_log(sql),
            _ => Ok(()),
        };
        let answer = answer.and_then(|()| transaction.run(request, input, output, spooled));
        let answer = answer.map_err(|fault| fault.with_cause(place, sql));
        if !sql.is_autocommit() {
            sql.execute_batch("ROLLBACK")?;
        }
        if request.writes() {
            *has_written |= answer.is_ok();
            if answer.is_err() || !matches!(request, Request::Add { .. } | Request::Remember { .. })
            {
                known.take();
            }
            // What a failed write has put in the log takes room until the log is emptied.
            if answer.is_err() && !request.frees_space() {
                connection::checkpoint(sql, Patience::None);
            }
        }
        self.open = open.is_lasting.then_some(open);
        answer
    }
}

impl Transaction<'_> {
    /// From its start to its commit. The caller rolls back whatever is left open.
    fn run(
        &self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
        spooled: u64,
    ) -> Outcome<Answer> {
        if matches!(request, Request::Stats {}) {
            connection::checkpoint(self.sql, Patience::None);
        }
        let (changes, grows) =
            (self.sql.total_changes(), request.writes() && !request.frees_space());
        match self.file {
            Some(file) if request.frees_space() => self.begin_step(file, request.is_trial())?,
            // A reader that turns into a writer can be refused; one that starts as a writer waits.
            _ if request.writes() => self.sql.execute_batch("BEGIN IMMEDIATE")?,
            _ => self.sql.execute_batch("BEGIN")?,
        }
        self.catch_up()?;
        if grows {
            self.require_reserve()?;
            self.ensure_indexes()?;
        }
        let answer = self.carry_out(request, input, output)?;
        if !request.writes() || request.is_trial() {
            return Ok(answer);
        }
        let should_empty_log = match self.file {
            Some(file) if grows => self.check_room(file, spooled)?,
            _ => request.drops_entries(),
        };
        self.sql.execute_batch("COMMIT")?;
        if let Some(file) = self.file.filter(|_| self.sql.total_changes() == changes) {
            connection::sync_log(file)?;
        }
        if should_empty_log {
            connection::checkpoint(self.sql, Patience::None);
        }
        Ok(answer)
    }
}

impl Store for Database {
    fn carry_out(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Result<Answer> {
        if !input.is_all_there() {
            let mut spool = self.spool(input.name())?;
            input.for_each_block(|block| spool.push(block))?;
            return self.take_in(request, spool);
        }
        if request.frees_space() {
            return self.shrink(request);
        }
        match self.attempt(request, input, output, &RefCell::default(), 0) {
            Err(Fault::Damage) if matches!(request, Request::Verify {}) => {
                let faults = vec!["its list of tables cannot be read".into()];
                Ok(answer(Verdict { damaged: Vec::new(), faults }))
            }
            other => other.map_err(|fault| fault.explain(self.place(), None)),
        }
    }
}
