//! The keys of the objects that are open, to find a repeated one (§14.3).

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::lanes::{WIDTH, block};

/// An object with more keys than this gets a hash table.
const FEW: usize = 96;
const SLOT_BITS: u32 = 11;

/// One object's part of the `Keys`.
#[derive(Clone, Copy)]
pub struct KeySet {
    first: usize,
    /// The `Keys::clock` when the object was opened.
    opened: u64,
}

pub struct Keys {
    /// Each key's bytes, innermost object last, and spare room behind them.
    names: Vec<u8>,
    /// Key `n` lies between `bounds[n]` and `bounds[n + 1]`.
    bounds: Vec<usize>,
    /// Counts the keys that were ever added.
    clock: u64,
    /// When a key last fell into each slot. If that was before its object was opened, a key is new,
    /// so most keys are compared with nothing.
    last_used: Box<[u64; 1 << SLOT_BITS]>,
    /// One for each open object that has more than a `FEW` keys.
    large: Vec<Index>,
    hasher: DefaultHashBuilder,
}

/// The keys of one object, by their number in it.
#[derive(Default)]
struct Index {
    table: HashTable<usize>,
    hashes: Vec<u32>,
}

impl Default for Keys {
    fn default() -> Self {
        Self {
            names: Vec::new(),
            bounds: vec![0],
            clock: 0,
            last_used: Box::new([0; 1 << SLOT_BITS]),
            large: Vec::new(),
            hasher: DefaultHashBuilder::default(),
        }
    }
}

impl Keys {
    #[inline(always)]
    pub fn open(&self) -> KeySet {
        KeySet { first: self.bounds.len() - 1, opened: self.clock }
    }

    #[inline(always)]
    pub fn close(&mut self, set: KeySet) {
        if self.bounds.len() - 1 - set.first > FEW {
            self.large.pop();
        }
        self.bounds.truncate(set.first + 1);
    }

    /// Adds `text[start..end]` to the innermost object. False if it was there.
    #[inline(always)]
    pub fn insert(&mut self, set: KeySet, text: &[u8], start: usize, end: usize) -> bool {
        let (number, length) = (self.bounds.len() - 1, end - start);
        let at = self.bounds[number];
        let room = self.names.get_mut(at..at + WIDTH);
        let slot = match room.filter(|_| length <= WIDTH && start + WIDTH <= text.len()) {
            Some(room) => {
                room.copy_from_slice(block(text, start));
                slot(block(text, start), length, set)
            }
            None => self.append(set, at, &text[start..end]),
        };
        self.clock += 1;
        let may_be_there = std::mem::replace(&mut self.last_used[slot], self.clock) > set.opened;
        if (may_be_there || number - set.first >= FEW) && !self.is_new(set, length) {
            return false;
        }
        self.bounds.push(at + length);
        true
    }

    /// Copies a key of any length to `at`, and gives its slot.
    #[cold]
    fn append(&mut self, set: KeySet, at: usize, key: &[u8]) -> usize {
        if self.names.len() < at + key.len() + WIDTH {
            self.names.resize(at + key.len() + 4096, 0);
        }
        self.names[at..at + key.len()].copy_from_slice(key);
        slot(&self.names[at..], key.len(), set)
    }

    /// Whether the `length` bytes behind the last key are a new one. If they are, a large object
    /// also enters them in its index.
    #[cold]
    fn is_new(&mut self, set: KeySet, length: usize) -> bool {
        let Self { names, bounds, large, hasher, .. } = self;
        let bounds = &bounds[set.first..];
        let count = bounds.len() - 1;
        let key = &names[bounds[count]..][..length];
        let name = |number: usize| &names[bounds[number]..bounds[number + 1]];
        if count <= FEW && (0..count).any(|number| name(number) == key) {
            return false;
        }
        if count == FEW {
            let mut index = Index::default();
            for number in 0..count {
                index.insert(hasher.hash_one(name(number)) as u32, |_| false);
            }
            large.push(index);
        }
        let index = large.last_mut().filter(|_| count >= FEW);
        index.is_none_or(|index| index.insert(hasher.hash_one(key) as u32, |it| name(it) == key))
    }
}

impl Index {
    /// Enters the next key, unless `is_key` holds for an earlier one.
    fn insert(&mut self, hash: u32, is_key: impl Fn(usize) -> bool) -> bool {
        let Self { table, hashes } = self;
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let entry = table.entry(
            spread(hash),
            |&it| hashes[it] == hash && is_key(it),
            |&it| spread(hashes[it]),
        );
        let is_new = *entry.or_insert(hashes.len()).get() == hashes.len();
        if is_new {
            hashes.push(hash);
        }
        is_new
    }
}

/// A quick hash of the key that `padded` starts with, from its first and last eight bytes. A clash
/// costs only a search among a `FEW` keys. Nested objects, which often share keys, get other slots.
#[inline(always)]
fn slot(padded: &[u8], length: usize, set: KeySet) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let word = |at: usize| u64::from_le_bytes(*padded[at..].first_chunk().expect("it is padded"));
    let short = length.min(8);
    let mask = u64::MAX.unbounded_shr(64 - 8 * short as u32);
    let (head, tail) = (word(0) & mask, word(length - short) & mask);
    let mixed = (head ^ length as u64).wrapping_mul(ODD).rotate_left(32) ^ tail;
    ((mixed.wrapping_mul(ODD) >> (64 - SLOT_BITS)) as usize ^ set.first) % (1 << SLOT_BITS)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn repeats_are_those_that_a_plain_set_for_each_object_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (choices, steps_per_object) in [(5, 4), (60, 30), (400, 300)] {
            let mut keys = Keys::default();
            let mut open = vec![(keys.open(), HashSet::new())];
            for _ in 0..20_000 {
                match rng.usize(..steps_per_object) {
                    0 => open.push((keys.open(), HashSet::new())),
                    1 if open.len() > 1 => keys.close(open.pop().unwrap().0),
                    _ => {}
                }
                // Long keys differ only in their middle, and what follows a key is arbitrary.
                let choice = rng.usize(..choices);
                let ends = "x".repeat([0, 2, 9, 20][choice % 4]);
                let key = if choice == 0 { String::new() } else { format!("{ends}{choice}{ends}") };
                let after: String = (0..rng.usize(..40)).map(|_| rng.alphanumeric()).collect();
                let text = format!(" {key}{after}");
                let (set, plain) = open.last_mut().unwrap();
                assert_eq!(keys.insert(*set, text.as_bytes(), 1, 1 + key.len()), plain.insert(key));
            }
        }
    }
}
