//! The keys of the objects that are open, to find a repeated one (§14.3).

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::lanes::{WIDTH, block};

/// An object with more keys than this gets a hash table.
const FEW: usize = 96;

/// One object's part of the `Keys`.
#[derive(Clone, Copy)]
pub struct KeySet {
    first: usize,
    /// A bit for each hash that is there. Most new keys miss it, and are compared with nothing.
    filter: [u64; 4],
}

#[derive(Default)]
pub struct Keys {
    /// Each key's bytes, innermost object last, and spare room behind them.
    names: Vec<u8>,
    /// Where each ends in `names`, and its hash.
    ends: Vec<usize>,
    hashes: Vec<u32>,
    /// For each large object, the numbers of its keys.
    tables: Vec<HashTable<usize>>,
    hasher: DefaultHashBuilder,
}

impl Keys {
    #[inline(always)]
    pub fn open(&self) -> KeySet {
        KeySet { first: self.ends.len(), filter: [0; 4] }
    }

    #[inline(always)]
    pub fn close(&mut self, set: &KeySet) {
        if self.ends.len() - set.first > FEW {
            self.tables.pop();
        }
        self.ends.truncate(set.first);
        self.hashes.truncate(set.first);
    }

    /// Adds `text[start..end]` to the innermost object. False if it was there.
    #[inline(always)]
    pub fn insert(&mut self, set: &mut KeySet, text: &[u8], start: usize, end: usize) -> bool {
        let key = &text[start..end];
        let hash = self.hasher.hash_one(key) as u32;
        let (word, bit) = (&mut set.filter[(hash >> 6) as usize % 4], 1 << (hash % 64));
        let may_be_there = *word & bit != 0;
        *word |= bit;
        let needs_search = self.ends.len() - set.first >= FEW
            || may_be_there && self.hashes[set.first..].contains(&hash);
        if needs_search && !self.is_new(set.first, key, hash) {
            return false;
        }
        let at = self.ends.last().copied().unwrap_or(0);
        if self.names.len() < at + key.len() + WIDTH {
            self.names.resize(at + key.len() + 4096, 0);
        }
        match key.len() <= WIDTH && start + WIDTH <= text.len() {
            true => self.names[at..at + WIDTH].copy_from_slice(block(text, start)),
            false => self.names[at..at + key.len()].copy_from_slice(key),
        }
        self.ends.push(at + key.len());
        self.hashes.push(hash);
        true
    }

    /// A new key of a large object is also entered in its table.
    fn is_new(&mut self, first: usize, key: &[u8], hash: u32) -> bool {
        let Self { names, ends, hashes, tables, .. } = self;
        let is_key = |&number: &usize| {
            hashes[number] == hash
                && &names[number.checked_sub(1).map_or(0, |it| ends[it])..ends[number]] == key
        };
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let rehash = |&number: &usize| spread(hashes[number]);
        let count = ends.len() - first;
        if count <= FEW && (first..ends.len()).any(|number| is_key(&number)) {
            return false;
        }
        if count == FEW {
            let mut table = HashTable::new();
            for number in first..ends.len() {
                table.insert_unique(rehash(&number), number, rehash);
            }
            tables.push(table);
        }
        match tables.last_mut().filter(|_| count >= FEW) {
            Some(table) => {
                *table.entry(spread(hash), is_key, rehash).or_insert(ends.len()).get() == ends.len()
            }
            None => true,
        }
    }
}
