//! A store in an SQLite database. Each request is one transaction.

mod chunks;
mod collect;
mod commands;
mod connection;
mod entries;
mod fault;
mod inspect;
mod lifetimes;
mod transfer;
mod uses;

use std::cell::OnceCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

pub use connection::{SUFFIXES, beside};
use fault::Outcome;
use hashbrown::HashSet;
use rusqlite::Connection;
use uses::Uses;

use super::request::{Collect, Request};
use super::spool::Spool;
use super::time::Moment;
use super::{Answer, Store};
use crate::hash::Digest;
use crate::io::cleanup::parent_of;
use crate::io::{At, Drain, Error, MaxBytes, Reader, Result, dirs};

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
}

/// The database as one request sees it.
struct Transaction<'a> {
    sql: &'a Connection,
    uses: &'a Uses,
    place: &'a Path,
    now: Moment,
    /// What pins and unexpired entries reach, once that has been asked.
    protected: OnceCell<HashSet<Digest>>,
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

    fn transact(
        &self,
        open: &mut Open,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Outcome<Answer> {
        let Open { sql, uses, file, .. } = open;
        if matches!(request, Request::Stats {}) {
            connection::checkpoint(sql);
        }
        let changes = sql.total_changes();
        // A reader that turns into a writer can be refused; one that starts as a writer waits.
        sql.execute_batch(if request.writes() { "BEGIN IMMEDIATE" } else { "BEGIN" })?;
        let (place, now) = (self.place(), Moment::now());
        let transaction = Transaction { sql, uses, place, now, protected: OnceCell::new() };
        let is_trial = matches!(request, Request::Collect(Collect { dry_run: true, .. }));
        let answer = transaction.carry_out(request, input, output).and_then(|answer| {
            sql.execute_batch(if request.writes() && !is_trial { "COMMIT" } else { "ROLLBACK" })?;
            Ok(answer)
        });
        if !sql.is_autocommit() {
            sql.execute_batch("ROLLBACK")?;
        }
        match file {
            Some(_) if answer.is_err() => {}
            Some(_) if request.drops_entries() => connection::checkpoint(sql),
            Some(file) if request.writes() && sql.total_changes() == changes => {
                connection::sync_log(file)?;
            }
            _ => {}
        }
        answer
    }
}

impl Store for Database {
    fn carry_out(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
    ) -> Result<Answer> {
        if !input.is_at_rest() {
            let mut spool = self.spool(input.name())?;
            input.for_each_block(|block| spool.push(block))?;
            return self.carry_out(request, &mut spool.reader()?, output);
        }
        let open = match (self.open.take(), &self.path) {
            (Some(open), _) => Ok(open),
            (None, None) => connection::in_memory(),
            (None, Some(path)) if request.takes_content() || path.try_exists().at(path)? => {
                connection::open(path, request.writes())
            }
            (None, Some(path)) if matches!(request, Request::Verify {}) => {
                return Err(Error::system(path, nix::errno::Errno::ENOENT));
            }
            (None, Some(_)) => connection::empty(),
        };
        let mut open = open.map_err(|fault| fault.explain(self.place(), None))?;
        let answer = self.transact(&mut open, request, input, output);
        let answer = answer.map_err(|fault| fault.explain(self.place(), Some(&open.sql)));
        self.open = open.is_lasting.then_some(open);
        answer
    }
}
