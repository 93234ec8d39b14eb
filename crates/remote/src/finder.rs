//! Looking chunks up in a remote's indexes, without holding all of those in memory.

use std::cell::Cell;
use std::ops::Range;

use base::Held;
use hash::Digest;
use hashbrown::{HashMap, HashSet};

use crate::layout::head::{Head, Part};
use crate::layout::index::{self, Place, Table};
use crate::layout::key::{Folder, Id};
use crate::objects::Outcome;
use crate::overlap;
use crate::remote::Remote;

/// How many chunks a transfer deals with at a time: about a gigabyte of content.
pub const WINDOW: usize = 1 << 17;

pub struct Finder<'a> {
    remote: &'a Remote,
    /// The indexes that have been fetched, so that none is fetched for each window.
    fetched: Held,
    ranges: HashMap<Id, Range<u64>>,
}

impl<'a> Finder<'a> {
    pub fn new(remote: &'a Remote, holder: Held) -> Self {
        Self { remote, fetched: holder, ranges: HashMap::new() }
    }

    /// Takes from `wanted` each chunk that the remote has, and gives it to `found` with its newest
    /// place. It stops when all are found, or when it has gone through `budget` bytes of indexes.
    pub fn find(
        &mut self,
        head: &Head,
        wanted: &mut HashSet<Digest>,
        budget: u64,
        mut found: impl FnMut(Digest, Place),
    ) -> Outcome<()> {
        let Self { remote, fetched, ranges } = self;
        let (is_done, mut spent) = (Cell::new(wanted.is_empty()), 0u64);
        let parts = head.indexes.iter().rev().map(|it| (it, ranges.get(&it.name).cloned()));
        let parts: Vec<(&Part, Option<Range<u64>>)> = parts.collect();
        let jobs = parts.into_iter().take_while(|(part, _)| {
            let before = spent;
            spent = spent.saturating_add(part.size);
            !is_done.get() && before < budget
        });
        let fetch = |(part, range): (&Part, Option<Range<u64>>)| {
            let read = || remote.decode_part(Folder::Indexes, part, index::decode);
            Ok((part.name, range.is_none().then(read).transpose()?, range.unwrap_or_default()))
        };
        overlap::in_order(overlap::SMALL, jobs.map(Ok), fetch, |(name, fresh, range)| {
            let tables: Vec<Table> = match fresh {
                Some(tables) => {
                    // Another index may have the same chunks. If none has, that is the error.
                    let tables = tables.map_err(|it| remote.watcher.warn(it)).unwrap_or_default();
                    let start = fetched.size();
                    fetched.push(&remote.name, &index::encode(&tables))?;
                    ranges.insert(name, start..fetched.size());
                    tables
                }
                None => {
                    let mut bytes = vec![0; (range.end - range.start) as usize];
                    fetched.read_at(&mut bytes, range.start)?;
                    index::decode(&bytes).unwrap_or_default()
                }
            };
            for (hash, place) in tables.iter().rev().flat_map(Table::places) {
                if wanted.remove(&hash) {
                    found(hash, place);
                }
            }
            is_done.set(wanted.is_empty());
            Ok(())
        })
    }
}
