//! What a request works with. The other files here each give [`Transaction`] a part of its methods.

use std::cell::RefCell;
use std::path::Path;

use base::Watcher;
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;

use super::row::Pins;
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
    /// The first expiry on which `served` rests.
    pub until: Option<Moment>,
    /// All of them, where there is no index.
    pub pins: Option<Pins>,
}

impl Known {
    /// Adding an entry changes no other's answer: it can refer only to those that are served.
    pub fn forget(&mut self, added: Digest) {
        self.served.remove(&added);
    }

    /// Notes that an answer holds only until `expires`.
    pub fn rest_on(&mut self, expires: Option<Moment>) {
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
