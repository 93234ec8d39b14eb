//! What a push or a pull asks of the store: single chunks, and where a remote's pins last stood.

use std::collections::BTreeMap;

use base::{BLOCK, Drain};
use hash::{Digest, Hasher};
use hashbrown::HashMap;
use rusqlite::params;

use super::chunks::Checker;
use super::fault::{Fault, Outcome};
use super::transaction::{Row, Transaction, lossy};
use crate::name::PinName;
use crate::request::{Lengths, Moved};

/// Up to this much content is read for its chunks' hashes. More would take longer than a pass over
/// `chunk_ids`, which has no index by id.
const MOST_TO_READ: u64 = 32 << 20;
/// How many chunks one such pass looks for.
const PASS: usize = 1 << 18;

/// Made by the first push or pull. Nothing else reads it, so a store need not have it.
const SEEN: &str = "CREATE TABLE IF NOT EXISTS remote_pins (
    remote TEXT NOT NULL,
    name TEXT NOT NULL,
    entry BLOB NOT NULL,
    PRIMARY KEY (remote, name)
) WITHOUT ROWID";

impl Transaction<'_> {
    /// Gives the hashes of the entries' chunks, end to end, and says how many each entry has.
    pub fn list_chunks(&self, rows: &[Row], output: &mut Drain) -> Outcome<Lengths> {
        let is_small = rows.iter().fold(0, |sum, row| row.size.saturating_add(sum)) <= MOST_TO_READ;
        let (mut counts, mut waiting) = (Vec::new(), Vec::new());
        for row in rows {
            let manifest = self.manifest(row)?;
            counts.push(manifest.ids().count() as u64);
            if is_small {
                output(&self.hash_chunks(row, manifest.ids())?)?;
                continue;
            }
            for id in manifest.ids() {
                waiting.push(id);
                if waiting.len() == PASS {
                    self.look_up_hashes(&std::mem::take(&mut waiting), output)?;
                }
            }
        }
        if !waiting.is_empty() {
            self.look_up_hashes(&waiting, output)?;
        }
        Ok(Lengths { lengths: counts })
    }

    fn hash_chunks(&self, row: &Row, ids: impl Iterator<Item = i64>) -> Outcome<Vec<u8>> {
        let mut query = self.sql.prepare_cached("SELECT data FROM chunks WHERE id = ?")?;
        let (mut hashes, mut whole, mut checker) =
            (Vec::new(), Hasher::default(), Checker::default());
        for id in ids {
            let mut rows = query.query([id])?;
            let frame = rows.next()?.ok_or(Fault::Damage)?.get_ref(0)?.as_blob();
            let chunk = checker.content(frame.unwrap_or_default()).ok_or(Fault::Damage)?;
            whole.update(chunk);
            hashes.extend(Digest::of(chunk).0);
        }
        if whole.finish() == row.hash { Ok(hashes) } else { Err(Fault::Damage) }
    }

    fn look_up_hashes(&self, ids: &[i64], output: &mut Drain) -> Outcome<()> {
        let mut hashes: HashMap<i64, Option<[u8; 32]>> = ids.iter().map(|&id| (id, None)).collect();
        let mut query = self.sql.prepare_cached("SELECT chunk, hash FROM chunk_ids")?;
        let mut rows = query.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(hash) = hashes.get_mut(&row.get::<_, i64>(0)?) {
                *hash = Some(row.get(1)?);
            }
        }
        for ids in ids.chunks(BLOCK / 32) {
            let found: Option<Vec<[u8; 32]>> = ids.iter().map(|id| hashes[id]).collect();
            output(found.ok_or(Fault::Damage)?.as_flattened())?;
        }
        Ok(())
    }

    /// Gives the chunks' frames as they are stored, end to end, and says how long each is.
    pub fn get_chunks(&self, hashes: &[Digest], output: &mut Drain) -> Outcome<Lengths> {
        let mut query = (self.sql).prepare_cached(
            "SELECT data FROM chunk_ids JOIN chunks ON id = chunk WHERE hash = ?",
        )?;
        let give = |hash: &Digest| {
            let mut rows = query.query([hash.0])?;
            let Some(row) = rows.next()? else { return Ok(0) };
            let frame = row.get_ref(0)?.as_blob().unwrap_or_default();
            output(frame)?;
            Ok(frame.len() as u64)
        };
        Ok(Lengths { lengths: hashes.iter().map(give).collect::<Outcome<_>>()? })
    }

    pub fn seen(&self, remote: &str) -> Outcome<BTreeMap<String, Digest>> {
        if self.number("SELECT count(*) FROM sqlite_schema WHERE name = 'remote_pins'")? == 0 {
            return Ok(BTreeMap::new());
        }
        let mut query = self.sql.prepare("SELECT name, entry FROM remote_pins WHERE remote = ?")?;
        let pins = query.query_map([remote], |row| Ok((lossy(row, 0)?, Digest(row.get(1)?))))?;
        Ok(pins.collect::<Result<_, _>>()?)
    }

    pub fn note_seen(
        &self,
        remote: &str,
        pins: &BTreeMap<PinName, Digest>,
        move_pins: bool,
    ) -> Outcome<Vec<Moved>> {
        self.sql.execute_batch(SEEN)?;
        let mut insert = self.sql.prepare("REPLACE INTO remote_pins VALUES (?, ?, ?)")?;
        let mut moved = Vec::new();
        for (PinName(name), &hash) in pins {
            insert.execute(params![remote, name, hash.0])?;
            if move_pins {
                // An expired entry counts here, since this pin will keep it alive.
                if self.row(hash)?.is_none() {
                    self.find(&hash.into())?;
                }
                moved.extend(self.move_pin(name, hash)?);
            }
        }
        Ok(moved)
    }
}
