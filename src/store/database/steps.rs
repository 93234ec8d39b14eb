//! Shrinking a store whose disk has little room.
//!
//! To shorten the file, a commit moves pages from its end into the gaps, by way of the log. So where
//! the disk cannot hold all of that, the work is committed in steps, and each makes room for a
//! larger one. The store is sound after every step.

use std::cell::RefCell;
use std::path::Path;

use base::{Reader, Result, text};
use hash::Digest;
use hashbrown::HashSet;

use super::connection::{self, Patience};
use super::fault::{Fault, Outcome};
use super::{Database, Transaction, room};
use crate::store::Answer;
use crate::store::name::Name;
use crate::store::request::Request;

/// What the log is expected to take for a deleted row, and for a page that is freed.
const COST: u64 = 8 << 10;

/// How far a request has come. It outlasts the attempts that a full disk or another writer ends.
#[derive(Default)]
pub struct Steps {
    /// What a removal's names meant when it began, and those that meant nothing.
    pub named: Option<(HashSet<Digest>, Vec<Name>)>,
    pub dropped: Vec<String>,
    /// How many of `dropped` have been committed.
    gone: usize,
    /// What this step may put in the log; `None` if all the work is one step.
    budget: Option<u64>,
    rows: u64,
    /// A limit learnt from failing, since a quota does not show as a full disk.
    most: Option<u64>,
    /// The last resort: one step, held in memory, of which only the pages that stay are written.
    is_in_memory: bool,
    has_released: bool,
}

impl Database {
    /// Carries out a request that frees space, however full the disk is.
    pub(super) fn shrink(&mut self, request: &Request) -> Result<Answer> {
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
                let advice =
                    "let any reader end, and free a little room or move all the store's files";
                break Err(error.advise(advice));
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
}

impl Transaction<'_> {
    /// Starts a transaction, with a budget that suits the room on the disk.
    pub fn begin_step(&self, file: &Path, is_trial: bool) -> Outcome<()> {
        let (mut steps, size) = (self.steps.borrow_mut(), self.stored_bytes()?);
        let is_tight = room::free(file) < 2 * (size + room::RESERVED) || steps.most.is_some();
        // A log that the file has no room for cannot be emptied between steps.
        steps.is_in_memory |= is_tight && self.growth(file)? > room::free(file);
        if steps.is_in_memory {
            self.sql.execute_batch("PRAGMA cache_spill = OFF")?;
        } else if is_tight {
            connection::checkpoint(self.sql, Patience::None);
        }
        self.sql.execute_batch("BEGIN IMMEDIATE")?;
        if room::free(file) < room::RESERVED {
            steps.has_released |= room::release(file);
        }
        let budget = (room::free(file) / 2).min(steps.most.unwrap_or(u64::MAX));
        steps.budget = (is_tight && !is_trial && !steps.is_in_memory).then_some(budget);
        steps.rows = 0;
        Ok(())
    }

    pub fn is_in_steps(&self) -> bool {
        self.steps.borrow().budget.is_some()
    }

    /// To be called where the store is sound, after `rows` have changed. It may end a step.
    pub fn pace(&self, rows: usize) -> Outcome<()> {
        let mut steps = self.steps.borrow_mut();
        let (Some(budget), Some(file)) = (steps.budget, self.file) else { return Ok(()) };
        steps.rows += rows as u64;
        let freed = self.number("PRAGMA freelist_count")?;
        if (steps.rows + freed) * COST < budget {
            return Ok(());
        }
        self.sql.execute_batch("COMMIT")?;
        steps.gone = steps.dropped.len();
        steps.most = steps.most.map(|most| most + freed * COST / 4);
        drop(steps);
        self.begin_step(file, false)?;
        // Another writer may have built on a chunk or an entry that was about to go.
        if self.catch_up()? { Ok(()) } else { Err(Fault::Overtaken) }
    }
}
