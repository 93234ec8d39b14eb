//! The weights of recent spans. Most text has few different ones, and a hit skips the pattern, the
//! vocabulary and the merges.

use std::alloc::{Layout, handle_alloc_error};
use std::hint::select_unpredictable;

use memmap2::MmapMut;

use crate::layout::mix;
use crate::spans::top_bits;
use crate::tables::prefetch;

/// The longest span that is kept.
pub const LONGEST: usize = 28;
/// How many bytes `Key::within` reads.
pub const PADDED: usize = 32;

/// A slot starts with the span. After `LONGEST` bytes it has the span's length in one byte, and then
/// its weight in three.
type Slot = [u8; PADDED];

const HUGE_PAGE: usize = 2 << 20;

/// For each length: where the second word of the hash starts, and how many bits of a word lie behind
/// the span.
static ENDS: [(u8, u8); LONGEST + 2] = {
    let mut ends = [(15, 0); LONGEST + 2];
    let mut length: u8 = 0;
    while length < 23 {
        ends[length as usize] = if length < 8 { (0, 64 - 8 * length) } else { (length - 8, 0) };
        length += 1;
    }
    ends
};

#[derive(Clone, Copy)]
pub struct Key<'a> {
    padded: &'a [u8; PADDED],
    length: usize,
}

impl<'a> Key<'a> {
    /// Of the first `length` bytes. Reading past them saves a copy. A span longer than `LONGEST` is
    /// never found, and may not be inserted.
    #[inline(always)]
    pub fn within(padded: &'a [u8; PADDED], length: usize) -> Self {
        Self { padded, length: length.min(LONGEST + 1) }
    }

    pub fn of(span: &[u8], room: &'a mut [u8; PADDED]) -> Option<Self> {
        room[..LONGEST].get_mut(..span.len())?.copy_from_slice(span);
        Some(Self::within(room, span.len()))
    }

    /// From its length, and eight bytes at its start and eight at or near its end.
    #[inline(always)]
    fn hash(self) -> usize {
        let word = |at: usize| {
            u64::from_le_bytes(self.padded[at..at + 8].try_into().expect("eight bytes"))
        };
        let (last, unused) = ENDS[self.length];
        let (head, tail) = (word(0), word(usize::from(last) % 16));
        mix(head.wrapping_shl(unused.into()), tail.wrapping_shl(unused.into())) as usize
            ^ self.length
    }

    /// Zero if the slot holds another span. It has no branches, and becomes vector code.
    #[inline(always)]
    fn weight_in(self, slot: &Slot) -> u64 {
        let mut same = [0; PADDED];
        for at in 0..PADDED {
            same[at] = if self.padded[at] == slot[at] { 0xff } else { 0 };
        }
        let common = (top_bits(&same) as u32).trailing_ones() as usize;
        let rest = u32::from_le_bytes(std::array::from_fn(|byte| slot[LONGEST + byte]));
        let is_same = (rest as u8 == self.length as u8) & (common >= self.length);
        select_unpredictable(is_same, rest >> 8, 0).into()
    }
}

/// Two slots in one cache line, the more recently used first.
type Set = [Slot; 2];

#[derive(Default)]
pub struct Memo {
    /// A power of two of sets, after the first `grow_for`.
    memory: Option<MmapMut>,
    bytes_seen: usize,
}

impl Memo {
    /// Grows with the text, since fresh memory would be most of the cost of a small count.
    #[inline]
    pub fn grow_for(&mut self, bytes: usize) {
        self.bytes_seen = self.bytes_seen.saturating_add(bytes);
        let size = match self.bytes_seen {
            ..=0x4000 => 16 << 10,
            0x4001..=0x40000 => 128 << 10,
            _ => HUGE_PAGE,
        };
        if self.memory.as_ref().is_none_or(|memory| memory.len() < size) {
            self.resize(size);
        }
    }

    #[cold]
    fn resize(&mut self, size: usize) {
        let mut memory =
            MmapMut::map_anon(size).unwrap_or_else(|_| handle_alloc_error(Layout::new::<Set>()));
        // In small pages, a lookup waits longer for the address than for the data. This is advice,
        // so a refusal does no harm.
        #[cfg(target_os = "linux")]
        let _ = memory.advise(memmap2::Advice::HugePage);
        if let Some(old) = &self.memory {
            // More bits of the hash now count, and any value of them finds the old set.
            memory.chunks_exact_mut(old.len()).for_each(|part| part.copy_from_slice(old));
        }
        self.memory = Some(memory);
    }

    /// Only after `grow_for`.
    #[inline(always)]
    pub fn sets(&mut self) -> Sets<'_> {
        let bytes = self.memory.as_deref_mut().unwrap_or_default();
        let sets = bytes.as_chunks_mut().0.as_chunks_mut().0;
        assert!(!sets.is_empty());
        Sets(sets)
    }
}

pub struct Sets<'a>(&'a mut [Set]);

/// A lookup whose memory has been asked for.
#[derive(Clone, Copy)]
pub struct Asked<'a>(Key<'a>, &'a Slot);

impl Asked<'_> {
    pub const NOTHING: Self = Self(Key { padded: &[0; PADDED], length: 0 }, &[0; PADDED]);

    /// Looks only at the first slot of the set. Zero, which no span weighs, is a miss.
    #[inline(always)]
    pub fn peek(self) -> u64 {
        self.0.weight_in(self.1)
    }
}

impl Sets<'_> {
    #[inline(always)]
    pub fn ask<'a>(&'a self, key: Key<'a>) -> Asked<'a> {
        let first = &self.0[self.place(key)][0];
        prefetch(first);
        Asked(key, first)
    }

    #[inline(always)]
    pub fn get(&mut self, key: Key) -> Option<u64> {
        let set = &mut self.0[self.place(key)];
        if key.weight_in(&set[1]) != 0 {
            set.swap(0, 1);
        }
        Some(key.weight_in(&set[0])).filter(|&weight| weight != 0)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Key, weight: u64) {
        let set = &mut self.0[self.place(key)];
        *set = [*key.padded, set[0]];
        let rest = (weight as u32) << 8 | key.length as u32;
        set[0][LONGEST..].copy_from_slice(&rest.to_le_bytes());
    }

    #[inline(always)]
    fn place(&self, key: Key) -> usize {
        key.hash() & (self.0.len() - 1)
    }
}
