//! Shrinking a store whose disk has little room.
//!
//! To shorten the file, a commit moves pages from its end into the gaps, by way of the log. So where
//! the disk cannot hold all of that, the work is committed in steps, and each makes room for a
//! larger one. The store is sound after every step.

use std::path::Path;

use super::connection;
use super::fault::{Fault, Outcome};
use super::room;
use super::transaction::Transaction;
use super::waiting::Patience;

/// What the log is expected to take for a deleted row, and for a page that is freed.
pub const COST: u64 = 8 << 10;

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
