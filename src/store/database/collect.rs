//! Taking entries out, and the chunks that only they used.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::Transaction;
use super::entries::Row;
use super::fault::{Fault, Outcome};
use super::lifetimes::Graph;
use crate::hash::Digest;
use crate::io::{Error, status};
use crate::store::name::Name;
use crate::store::request::{Collect, Collected, Deleted};

/// How often each chunk occurs in the manifests. Counting anew each time means that no stored
/// count can be wrong.
type Counts = HashMap<i64, u64>;

impl Transaction<'_> {
    pub fn delete(&self, names: &[Name], force: bool) -> Outcome<Deleted> {
        let (mut doomed, mut missing) = (HashSet::<Digest>::new(), Vec::new());
        for name in names {
            match self.try_find(name)? {
                Some(row) => _ = doomed.insert(row.hash),
                None => missing.push(name.clone()),
            }
        }
        let rows = self.rows()?;
        if !force {
            self.check_unneeded(&doomed, &rows)?;
        }
        let mut counts = self.count_chunks(&rows)?;
        for mut row in rows {
            if doomed.contains(&row.hash) {
                self.drop_entry(&row, &mut counts)?;
                self.sql.execute("DELETE FROM pins WHERE entry = ?", [row.hash.0])?;
            } else if row.refs.iter().any(|target| doomed.contains(target)) {
                row.refs.retain(|target| !doomed.contains(target));
                self.put_row(&row)?;
            }
        }
        self.sweep()?;
        Ok(Deleted { deleted: doomed.len(), missing })
    }

    fn check_unneeded(&self, doomed: &HashSet<Digest>, rows: &[Row]) -> Outcome<()> {
        let pins = self.pins()?;
        let refusal = |hash: Digest, cause: String| {
            let error = Error::at(self.id(hash)?, cause).advise("--force removes it all the same");
            Err(error.with_status(status::NO).into())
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
        let mut dearest: Vec<usize> = places().collect();
        dearest.sort_by_cached_key(|&it| Reverse((is_live[it], self.uses.last(&rows[it]), it)));

        let (mut counts, mut dropped) = (self.count_chunks(&rows)?, Vec::new());
        let is_too_large = || match how.max_size {
            Some(most) => Ok::<bool, Fault>(self.stored_bytes()? > most),
            None => Ok(false),
        };
        let mut cycles = graph.order_to_drop(&is_pinned, &dearest).into_iter().peekable();
        loop {
            // The index of chunks shrinks only in a sweep, which is too slow to follow each entry.
            // So a round drops what must go, and then at most half of the bytes that are over.
            let start = self.stored_bytes()?;
            let goal = how.max_size.map_or(u64::MAX, |most| most.midpoint(start).max(most));
            while let Some(cycle) = cycles.peek()
                && (how.unpinned || !is_live[cycle[0]] || self.stored_bytes()? > goal)
            {
                for place in cycles.next().into_iter().flatten() {
                    dropped.push(self.id(rows[place].hash)?);
                    self.drop_entry(&rows[place], &mut counts)?;
                }
            }
            self.sweep()?;
            if cycles.peek().is_none() || !is_too_large()? {
                return Ok(Collected { dropped, stored_bytes: self.stored_bytes()? });
            }
        }
    }

    /// Also drops the chunks that healing has left to no entry.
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
        Ok(self.sql.prepare_cached("DELETE FROM chunks WHERE id = ?")?.execute([id]).map(drop)?)
    }

    fn drop_entry(&self, row: &Row, counts: &mut Counts) -> Outcome<()> {
        for id in self.chunks_of(row)? {
            let count = counts.entry(id).or_insert(1);
            *count = count.saturating_sub(1);
            if *count == 0 {
                self.drop_chunk(id)?;
            }
        }
        self.sql.prepare_cached("DELETE FROM entries WHERE hash = ?")?.execute([row.hash.0])?;
        Ok(())
    }

    /// Drops the rows that lead to nothing, or that nothing leads to.
    fn sweep(&self) -> Outcome<()> {
        self.sql.execute_batch(
            "DELETE FROM chunk_ids WHERE chunk NOT IN (SELECT id FROM chunks);
             DELETE FROM manifests WHERE id NOT IN (SELECT manifest FROM entries)",
        )?;
        self.sql.execute(
            "DELETE FROM results WHERE expires <= ? OR entry NOT IN (SELECT hash FROM entries)",
            [self.now.milliseconds()],
        )?;
        Ok(())
    }
}
