//! Carrying out a request: connecting, committing or rolling back, and trying again.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::output::created::parent_of;
use base::system::dirs;
use base::{At, Drain, Error, Held, MaxBytes, Reader, Result, Watcher, text};

use super::connection::{self, Open};
use super::fault::{Fault, Outcome};
use super::room;
use super::steps::COST;
use super::transaction::{Steps, Transaction};
use super::waiting::{self, Patience};
use crate::request::{Request, Verdict};
use crate::store::{Answer, Store, answer};
use crate::time::Moment;

pub struct Database {
    /// `None` for one in memory.
    path: Option<PathBuf>,
    limit: MaxBytes,
    watcher: Watcher,
    open: Option<Open>,
}

impl Database {
    pub fn at(path: &Path, limit: MaxBytes, watcher: &Watcher) -> Self {
        Self { path: Some(path.into()), limit, watcher: watcher.clone(), open: None }
    }

    pub fn in_memory(limit: MaxBytes, watcher: &Watcher) -> Self {
        Self { path: None, limit, watcher: watcher.clone(), open: None }
    }

    fn place(&self) -> &Path {
        self.path.as_deref().unwrap_or(Path::new("the store in memory"))
    }

    /// A place for content on its way in. It is gathered before the store is locked for it, so that
    /// a slow producer holds up nobody.
    pub fn holder(&self) -> Result<Held> {
        let held = Held::new(self.limit);
        let Some(dir) = self.path.as_deref().map(parent_of) else { return Ok(held) };
        dirs::create_private(&dir).at(&dir)?;
        Ok(held.spilling_into(&dir))
    }

    fn file(&self) -> Option<PathBuf> {
        self.path.as_ref()?.canonicalize().ok()
    }

    /// Carries out a request that takes `content`, which comes from a [`Database::holder`].
    pub fn take_in(&mut self, request: &Request, name: &OsStr, content: Held) -> Result<Answer> {
        let is_on_disk = self.path.is_some() && content.file().is_some();
        let (steps, spilled) = (RefCell::default(), if is_on_disk { content.size() } else { 0 });
        let answer =
            self.attempt(request, &mut content.reader(name)?, &mut |_| Ok(()), &steps, spilled);
        drop(content);
        if let Some(open) = self.open.as_ref().filter(|_| spilled > 0) {
            connection::checkpoint(&open.sql, Patience::None);
        }
        answer.map_err(|fault| fault.explain(self.place(), None))
    }

    /// Carries out a request that frees space, however full the disk is.
    fn shrink(&mut self, request: &Request) -> Result<Answer> {
        let (steps, file) = (RefCell::new(Steps::default()), self.file());
        let answer = loop {
            let attempt = self.attempt(request, &mut Reader::empty(), &mut |_| Ok(()), &steps, 0);
            let mut steps = steps.borrow_mut();
            let gone = steps.gone;
            steps.dropped.truncate(gone);
            let (error, file) = match (attempt, &file) {
                (Ok(answer), _) => break Ok(answer),
                (Err(Fault::Overtaken), _) => continue,
                (Err(Fault::Other(error)), Some(file)) if room::is_full(&error) => (error, file),
                (Err(fault), _) => break Err(fault.explain(self.place(), None)),
            };
            if room::release(file) && !std::mem::replace(&mut steps.has_released, true) {
                continue;
            }
            if steps.is_in_memory {
                // Even the smallest step needs room for the log. Writing the file without one, or
                // punching holes in it, would leave it damaged after a crash.
                break Err(error.advise(format_args!(
                    "let any reader end, and free a little room ({} KiB is usually enough) or move \
                     all the store's files",
                    room::RESERVED >> 10
                )));
            }
            let is_log_empty = (self.open.as_ref())
                .is_some_and(|open| connection::checkpoint(&open.sql, Patience::Seconds));
            let tried = steps.budget.unwrap_or(8 * room::RESERVED);
            steps.most = Some(tried / 4);
            steps.is_in_memory = !is_log_empty || tried < COST || request.is_trial();
        };
        let Steps { gone, has_released, is_in_memory, .. } = steps.into_inner();
        if has_released || is_in_memory {
            // Closing frees the log's index, whose room came from the reserve.
            self.open = None;
        }
        if let Some(file) = file.filter(|_| has_released) {
            let _ = room::reserve(&file);
        }
        answer.map_err(|error| match gone {
            0 => error,
            _ => error.advise(format!("{} went before that", text::counted(gone as u64, "id"))),
        })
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

    /// `spilled` is the room that `input` takes on the store's disk until the request is done.
    fn attempt(
        &mut self,
        request: &Request,
        input: &mut Reader,
        output: &mut Drain,
        steps: &RefCell<Steps>,
        spilled: u64,
    ) -> Outcome<Answer> {
        let _announcer = waiting::announce_to(&self.watcher);
        let mut open = self.connect(request)?;
        let Open { sql, uses, file, known, has_written, .. } = &mut open;
        let (place, file, now) = (self.place(), file.as_deref(), Moment::now());
        let transaction =
            Transaction { sql, uses, place, file, now, known, steps, watcher: &self.watcher };
        let answer = match request.writes() {
            true if !*has_written && file.is_some() => connection::use_log(sql),
            _ => Ok(()),
        };
        let answer = answer.and_then(|()| transaction.run(request, input, output, spilled));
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
        spilled: u64,
    ) -> Outcome<Answer> {
        if matches!(request, Request::Stats {}) {
            connection::checkpoint(self.sql, Patience::None);
        }
        let (changes, grows) =
            (self.sql.total_changes(), request.writes() && !request.frees_space());
        if let Some(file) = self.file.filter(|_| grows) {
            self.settle_log(file, input.size_hint().unwrap_or(0))?;
        }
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
            Some(file) if grows => self.check_room(file, spilled)?,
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
            let (name, mut content) = (input.name().to_owned(), self.holder()?);
            input.for_each_block(|block| content.push(&name, block))?;
            return self.take_in(request, &name, content);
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
