//! What a request works with. The other files here each give [`Transaction`] a part of its methods.

use std::cell::RefCell;
use std::path::Path;

use base::Watcher;
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;

use super::uses::Uses;
use crate::name::Name;
use crate::time::Moment;

/// The database as one request sees it.
pub struct Transaction<'a> {
    pub sql: &'a Connection,
    pub uses: &'a Uses,
    pub place: &'a Path,
    pub file: Option<&'a Path>,
    pub now: Moment,
    pub known: &'a RefCell<Known>,
    pub steps: &'a RefCell<Steps>,
    pub watcher: &'a Watcher,
}

/// What a connection has worked out about the store.
#[derive(Default)]
pub struct Known {
    /// SQLite's `data_version`, which changes when another connection commits.
    pub version: Option<u64>,
    pub is_indexed: Option<bool>,
    /// For entries whose own time is up, whether they are still served.
    pub served: HashMap<Digest, bool>,
    /// When `served` becomes stale: the first expiry that it depends on.
    pub until: Option<Moment>,
    /// All of them, where there is no index.
    pub pins: Option<Pins>,
}

impl Known {
    /// Adding an entry changes no other's answer: it can refer only to those that are served.
    pub fn forget(&mut self, added: Digest) {
        self.served.remove(&added);
    }

    /// Notes that `served` holds only until `expires`.
    pub fn limit_to(&mut self, expires: Option<Moment>) {
        self.until = self.until.into_iter().chain(expires).min();
    }
}

/// How far a request has come. It outlasts the attempts that a full disk or another writer ends.
#[derive(Default)]
pub struct Steps {
    /// What a removal's names meant when it began, and those that meant nothing.
    pub named: Option<(HashSet<Digest>, Vec<Name>)>,
    pub dropped: Vec<String>,
    /// How many of `dropped` have been committed.
    pub gone: usize,
    /// What this step may put in the log; `None` if all the work is one step.
    pub budget: Option<u64>,
    pub rows: u64,
    /// A limit learnt from failing, since a quota does not show as a full disk.
    pub most: Option<u64>,
    /// The last resort: one step, held in memory, of which only the pages that stay are written.
    pub is_in_memory: bool,
    pub has_released: bool,
}

/// An entry as the database holds it.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub hash: Digest,
    pub size: u64,
    pub created: Moment,
    pub expires: Option<Moment>,
    pub manifest: i64,
    pub refs: Vec<Digest>,
    pub tags: Vec<String>,
}

/// The names of the pins on each entry.
pub type Pins = HashMap<Digest, Vec<String>>;

/// The text of a column, even if damage has made it invalid UTF-8.
pub fn lossy(row: &rusqlite::Row, column: usize) -> rusqlite::Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes()?).into())
}

pub fn parse(row: &rusqlite::Row) -> rusqlite::Result<Row> {
    Ok(Row {
        hash: Digest(row.get(0)?),
        size: row.get(1)?,
        created: Moment::new(row.get(2)?),
        expires: row.get::<_, Option<u64>>(3)?.map(Moment::new),
        manifest: row.get(4)?,
        refs: row.get_ref(5)?.as_bytes()?.as_chunks::<32>().0.iter().copied().map(Digest).collect(),
        tags: lossy(row, 6)?.lines().map(String::from).collect(),
    })
}
