//! Taking entries out, and the chunks that only they used.

use std::cmp::Reverse;

use base::{Error, Kind};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use rusqlite::types::Value;

use super::fault::{Fault, Outcome};
use super::lifetimes::Graph;
use super::transaction::{Row, Transaction};
use crate::name::Name;
use crate::request::{Collect, Collected, Deleted};
use crate::store::Remedy;

/// How often each chunk occurs in the manifests. Counting anew each time means that no stored
/// count can be wrong.
type Counts = HashMap<i64, u64>;

impl Transaction<'_> {
    pub fn delete(&self, names: &[Name], force: bool) -> Outcome<Deleted> {
        let (doomed, missing) = self.named(names)?;
        let mut rows = self.rows()?;
        if !force {
            self.check_unneeded(&doomed, &rows)?;
        }
        let mut counts = self.count_chunks(&rows)?;
        // Pins and references are removed before their entry, so no step leaves one dangling.
        for row in rows.iter_mut().filter(|row| !doomed.contains(&row.hash)) {
            if row.refs.iter().any(|target| doomed.contains(target)) {
                row.refs.retain(|target| !doomed.contains(target));
                self.put_row(row)?;
                self.pace(1 + row.refs.len())?;
            }
        }
        rows.retain(|row| doomed.contains(&row.hash));
        let (pins, places) = (self.pins()?, Vec::from_iter(0..rows.len()));
        for cycle in Graph::of(&rows).order_to_drop(&vec![false; rows.len()], &places) {
            for name in cycle.iter().filter_map(|&place| pins.get(&rows[place].hash)).flatten() {
                self.sql.prepare_cached("DELETE FROM pins WHERE name = ?")?.execute([name])?;
                self.pace(2)?;
            }
            self.drop_cycle(&cycle, &rows, &mut counts)?;
        }
        self.sweep()?;
        Ok(Deleted { deleted: doomed.len(), missing })
    }

    /// The entries that `names` meant when the removal began, and the names that meant none.
    fn named(&self, names: &[Name]) -> Outcome<(HashSet<Digest>, Vec<Name>)> {
        if let Some(named) = &self.steps.borrow().named {
            return Ok(named.clone());
        }
        let (mut found, mut missing) = (HashSet::<Digest>::new(), Vec::new());
        for name in names {
            match self.try_find(name)? {
                Some(row) => _ = found.insert(row.hash),
                None => missing.push(name.clone()),
            }
        }
        Ok(self.steps.borrow_mut().named.insert((found, missing)).clone())
    }

    fn check_unneeded(&self, doomed: &HashSet<Digest>, rows: &[Row]) -> Outcome<()> {
        let pins = self.pins()?;
        let refusal = |hash: Digest, cause: String| {
            let error = Error::at(self.id(hash)?, cause).suggest(Remedy::Force);
            Err(error.of_kind(Kind::No).into())
        };
        for (row, is_live) in rows.iter().zip(self.liveness(rows)?) {
            let target = row.refs.iter().find(|target| doomed.contains(*target));
            match (doomed.contains(&row.hash), pins.get(&row.hash), target) {
                (true, Some(names), _) => {
                    return refusal(row.hash, format!("pinned as {}", names.join(", ")));
                }
                (false, _, Some(&target)) if is_live => {
                    return refusal(target, format!("referred to by {}", self.id(row.hash)?));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn collect(&self, how: Collect) -> Outcome<Collected> {
        let (rows, pins) = (self.rows()?, self.pins()?);
        let (graph, is_live) = (Graph::of(&rows), self.liveness(&rows)?);
        let places = || 0..rows.len();
        let is_pinned =
            graph.reached(places().filter(|&place| pins.contains_key(&rows[place].hash)));
        let mut keep_first: Vec<usize> = places().collect();
        let used = |row: &Row| self.uses.last(row.manifest).max(row.created.milliseconds() * 1000);
        keep_first.sort_by_cached_key(|&it| Reverse((is_live[it], used(&rows[it]), it)));

        let mut counts = self.count_chunks(&rows)?;
        let is_too_large = || match how.max_size {
            Some(most) => Ok::<bool, Fault>(self.stored_bytes()? > most),
            None => Ok(false),
        };
        let mut cycles = graph.order_to_drop(&is_pinned, &keep_first).into_iter().peekable();
        loop {
            // The index of chunks shrinks only in a sweep, which is too slow to follow each entry.
            // So a round drops what must go, and then at most half of the bytes that are over.
            let start = self.stored_bytes()?;
            let goal = how.max_size.map_or(u64::MAX, |most| most.midpoint(start).max(most));
            while let Some(cycle) = cycles.peek()
                && (how.unpinned || !is_live[cycle[0]] || self.stored_bytes()? > goal)
            {
                self.drop_cycle(cycle, &rows, &mut counts)?;
                cycles.next();
            }
            self.sweep()?;
            if cycles.peek().is_none() || !is_too_large()? {
                let dropped = self.steps.borrow().dropped.clone();
                return Ok(Collected { dropped, stored_bytes: self.stored_bytes()? });
            }
        }
    }

    /// Also drops the chunks that healing, or an earlier step, has left to no entry.
    fn count_chunks(&self, rows: &[Row]) -> Outcome<Counts> {
        let mut counts = Counts::new();
        for row in rows {
            self.chunks_of(row)?.into_iter().for_each(|id| *counts.entry(id).or_default() += 1);
        }
        let mut query = self.sql.prepare("SELECT id FROM chunks")?;
        let ids: Vec<i64> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        ids.into_iter()
            .filter(|id| !counts.contains_key(id))
            .try_for_each(|id| self.drop_chunk(id))?;
        Ok(counts)
    }

    /// A damaged entry can be removed too.
    fn chunks_of(&self, row: &Row) -> Outcome<Vec<i64>> {
        match self.manifest(row) {
            Err(Fault::Damage) => Ok(Vec::new()),
            other => Ok(other?.ids().collect()),
        }
    }

    fn drop_chunk(&self, id: i64) -> Outcome<()> {
        self.sql.prepare_cached("DELETE FROM chunks WHERE id = ?")?.execute([id])?;
        self.pace(1)
    }

    /// Entries that refer to each other go in one step, and their chunks after them.
    fn drop_cycle(&self, cycle: &[usize], rows: &[Row], counts: &mut Counts) -> Outcome<()> {
        let cycle = || cycle.iter().map(|&place| &rows[place]);
        for row in cycle() {
            let id = self.id(row.hash).unwrap_or_else(|_| row.hash.id());
            self.steps.borrow_mut().dropped.push(id);
            self.sql.prepare_cached("DELETE FROM entries WHERE hash = ?")?.execute([row.hash.0])?;
        }
        self.pace(cycle().map(|row| 1 + row.refs.len()).sum())?;
        for row in cycle() {
            for id in self.chunks_of(row)? {
                let count = counts.entry(id).or_insert(1);
                *count = count.saturating_sub(1);
                if *count == 0 {
                    self.drop_chunk(id)?;
                }
            }
        }
        Ok(())
    }

    /// Drops the rows that are dangling or unreferenced.
    fn sweep(&self) -> Outcome<()> {
        let now = self.now.milliseconds();
        let is_stale = format!("expires <= {now} OR entry NOT IN (SELECT hash FROM entries)");
        self.drop_rows("chunk_ids", "hash", "chunk NOT IN (SELECT id FROM chunks)")?;
        self.drop_rows("manifests", "id", "id NOT IN (SELECT manifest FROM entries)")?;
        self.drop_rows("results", "key", &is_stale)
    }

    fn drop_rows(&self, table: &str, key: &str, condition: &str) -> Outcome<()> {
        if !self.is_in_steps() {
            return Ok(self
                .sql
                .execute_batch(&format!("DELETE FROM {table} WHERE {condition}"))?);
        }
        let mut query =
            self.sql.prepare(&format!("SELECT {key} FROM {table} WHERE {condition}"))?;
        let keys: Vec<Value> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let mut delete = self.sql.prepare(&format!("DELETE FROM {table} WHERE {key} = ?"))?;
        keys.iter().try_for_each(|key| self.pace(delete.execute([key])?))
    }
}
