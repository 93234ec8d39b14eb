//! Finding an entry's pins, and the references that keep it alive.
//!
//! The indexes answer that without reading the whole store. The answers are kept from one request
//! to the next, so that a long chain is walked once, and a store with no indexes is read once.

use hash::Digest;
use hashbrown::HashMap;

use super::fault::{Fault, Outcome};
use super::transaction::{Known, Row, Transaction};
use crate::time::Moment;

impl Transaction<'_> {
    /// Forgets what may no longer hold, and says whether the store is as this connection left it.
    pub fn catch_up(&self) -> Outcome<bool> {
        let version = Some(self.number("PRAGMA data_version")?);
        let mut known = self.known.borrow_mut();
        let is_same = known.version == version;
        if !is_same || !self.is_in_future(known.until) {
            *known = Known { version, ..Known::default() };
        }
        Ok(is_same)
    }

    /// What `ask` learns from the indexes. If they are missing or damaged, the tables are read.
    fn by_index<T>(&self, ask: impl FnOnce() -> Outcome<T>) -> Outcome<Option<T>> {
        match self.is_indexed()?.then(ask).transpose() {
            Err(Fault::Damage) => Ok(None),
            other => other,
        }
    }

    pub fn pins_of(&self, hash: Digest) -> Outcome<Vec<String>> {
        let indexed = self.by_index(|| {
            let query = "SELECT name FROM pins WHERE entry = ? ORDER BY name";
            let mut query = self.sql.prepare_cached(query)?;
            let names = query.query_map([hash.0], |row| super::transaction::lossy(row, 0))?;
            Ok(names.collect::<Result<_, _>>()?)
        })?;
        if let Some(names) = indexed {
            return Ok(names);
        }
        let pins = match &mut self.known.borrow_mut().pins {
            Some(pins) => pins.get(&hash).cloned(),
            unread => unread.insert(self.pins()?).get(&hash).cloned(),
        };
        Ok(pins.unwrap_or_default())
    }

    /// Other entries are read only if this one has expired.
    pub fn is_live(&self, row: &Row) -> Outcome<bool> {
        if self.is_in_future(row.expires) {
            return Ok(true);
        }
        let is_known = self.known.borrow().served.contains_key(&row.hash);
        if !is_known && self.by_index(|| self.walk_back(row.hash))?.is_none() {
            self.learn_all()?;
        }
        Ok(self.known.borrow().served.get(&row.hash) == Some(&true))
    }

    fn learn_all(&self) -> Outcome<()> {
        let (rows, mut known) = (self.rows()?, self.known.borrow_mut());
        for (row, is_live) in rows.iter().zip(self.liveness(&rows)?) {
            match self.is_in_future(row.expires) {
                true => known.limit_to(row.expires),
                false => _ = known.served.insert(row.hash, is_live),
            }
        }
        Ok(())
    }

    /// Follows references backwards from an expired entry, until a pin or an unexpired entry.
    fn walk_back(&self, start: Digest) -> Outcome<()> {
        let mut known = self.known.borrow_mut();
        let mut pins = self.sql.prepare_cached("SELECT 1 FROM pins WHERE entry = ?")?;
        let mut links =
            self.sql.prepare_cached("SELECT referrer, expires FROM links WHERE target = ?")?;
        // Each entry that has been met, and the one from which the walk came to it.
        let mut met: HashMap<Digest, Option<Digest>> = HashMap::from_iter([(start, None)]);
        let mut waiting = vec![start];
        while let Some(hash) = waiting.pop() {
            let mut is_kept = pins.exists([hash.0])?;
            let mut referrers = links.query([hash.0])?;
            while !is_kept && let Some(link) = referrers.next()? {
                let referrer = Digest(link.get(0)?);
                let expires = link.get::<_, Option<u64>>(1)?.map(Moment::new);
                if self.is_in_future(expires) {
                    known.limit_to(expires);
                    is_kept = true;
                } else if let Some(&is_served) = known.served.get(&referrer) {
                    is_kept = is_served;
                } else if met.try_insert(referrer, Some(hash)).is_ok() {
                    waiting.push(referrer);
                }
            }
            if is_kept {
                let way = std::iter::successors(Some(hash), |hash| met[hash]);
                known.served.extend(way.map(|hash| (hash, true)));
                return Ok(());
            }
        }
        known.served.extend(met.into_keys().map(|hash| (hash, false)));
        Ok(())
    }
}
