//! `stats` and `verify`, which read the whole store.

use hash::Digest;
use hashbrown::HashSet;

use super::fault::{Fault, Outcome};
use super::transaction::Transaction;
use crate::request::{Stats, Verdict};

impl Transaction<'_> {
    pub fn number(&self, query: &str) -> Outcome<u64> {
        Ok(self.sql.prepare_cached(query)?.query_row([], |row| row.get(0))?)
    }

    /// The size that the file has once this transaction is in it.
    pub fn stored_bytes(&self) -> Outcome<u64> {
        let free = self.number("PRAGMA freelist_count")?;
        Ok(self.number("PRAGMA page_count")?.saturating_sub(free)
            * self.number("PRAGMA page_size")?)
    }

    pub fn stats(&self) -> Outcome<Stats> {
        let rows = self.rows()?;
        let entries = self.liveness(&rows)?.into_iter().filter(|&is_live| is_live).count() as u64;
        let logical_bytes = rows.iter().fold(0, |sum: u64, row| sum.saturating_add(row.size));
        let [chunks, distinct, compressed]: [u64; 3] = self.sql.query_row(
            "SELECT count(*), ifnull(sum(size), 0), ifnull(sum(length(data)), 0) FROM chunks",
            [],
            |row| Ok([row.get(0)?, row.get(1)?, row.get(2)?]),
        )?;
        Ok(Stats {
            entries,
            expired: rows.len() as u64 - entries,
            pins: self.number("SELECT count(*) FROM pins")?,
            chunks,
            logical_bytes,
            stored_bytes: self.stored_bytes()?,
            saved_by_dedup: logical_bytes.saturating_sub(distinct),
            saved_by_compression: distinct.saturating_sub(compressed),
        })
    }

    /// Reads every entry as `get` would, and has SQLite check the rest of the file.
    pub fn verify(&self) -> Outcome<Verdict> {
        let mut verdict = Verdict::default();
        for subject in self.damaged_definitions()? {
            verdict.faults.push(format!("the definition of the {subject} is altered"));
        }
        for check in
            [Self::verify_entries, Self::verify_pins, Self::verify_file, Self::verify_links]
        {
            match check(self, &mut verdict) {
                Err(Fault::Damage) => {
                    verdict.faults.push("a table cannot be read to its end".into())
                }
                other => other?,
            }
        }
        verdict.faults.dedup();
        Ok(verdict)
    }

    fn verify_entries(&self, verdict: &mut Verdict) -> Outcome<()> {
        let mut query = self.sql.prepare("SELECT hash FROM entries")?;
        for hash in query.query_map([], |row| row.get(0).map(Digest))? {
            let hash = hash?;
            let checked = self.target(hash).and_then(|row| {
                row.refs.iter().try_for_each(|&target| self.target(target).map(drop))?;
                self.read_chunks(&row, &mut |_| Ok(()))
            });
            match checked {
                Err(Fault::Damage) => verdict.damaged.push(self.id(hash).unwrap_or(hash.id())),
                other => other?,
            }
        }
        Ok(())
    }

    fn verify_pins(&self, verdict: &mut Verdict) -> Outcome<()> {
        for (hash, names) in self.pins()? {
            if self.row(hash)?.is_none() {
                verdict.damaged.extend(names.iter().map(|name| format!("ctx:{name}")));
            }
        }
        Ok(())
    }

    fn verify_links(&self, verdict: &mut Verdict) -> Outcome<()> {
        if !self.is_indexed()? {
            return Ok(());
        }
        type Link = (Digest, Digest, Option<u64>);
        let mut query = self.sql.prepare("SELECT * FROM links")?;
        let parse =
            |row: &rusqlite::Row| Ok((Digest(row.get(0)?), Digest(row.get(1)?), row.get(2)?));
        let found: HashSet<Link> = query.query_map([], parse)?.collect::<Result<_, _>>()?;
        let mut expected = HashSet::<Link>::new();
        let mut query = self.sql.prepare("SELECT * FROM entries WHERE refs != x''")?;
        for row in query.query_map([], super::transaction::parse)? {
            let row = row?;
            let expires = row.expires.map(|it| it.milliseconds());
            expected.extend(row.refs.iter().map(|&target| (target, row.hash, expires)));
        }
        if found != expected {
            verdict.faults.push("the index of references does not match the entries".into());
        }
        Ok(())
    }

    fn verify_file(&self, verdict: &mut Verdict) -> Outcome<()> {
        let mut query = self.sql.prepare("PRAGMA integrity_check(10)")?;
        for report in query.query_map([], |row| row.get::<_, String>(0))? {
            let is_fault = |line: &&str| *line != "ok" && !line.starts_with("***");
            verdict.faults.extend(report?.lines().filter(is_fault).map(String::from));
        }
        Ok(())
    }
}
