//! The weights of recent spans. Most text has few different ones, and a hit skips the pattern, the
//! vocabulary and the merges.

use std::alloc::{Layout, handle_alloc_error};
use std::hint::select_unpredictable;

use memmap2::MmapMut;

use crate::layout::mix;
use crate::tables::prefetch;

/// The longest span that is kept.
pub const LONGEST: usize = 28;
/// How many bytes `Key::within` reads.
pub const PADDED: usize = 32;

/// A slot has the span, its length in one byte, and then its weight in three.
type Slot = [u64; 4];
const LENGTH_SHIFT: u32 = 32;
const WEIGHT_SHIFT: u32 = 40;

const HUGE_PAGE: usize = 2 << 20;

/// For each length, the bits of a slot that such a span fills.
static MASKS: [Slot; LONGEST + 2] = {
    let mut masks = [[0; 4]; LONGEST + 2];
    let mut last = 0;
    while last < LONGEST {
        masks[last + 1] = masks[last];
        masks[last + 1][last / 8] |= 0xff << (last % 8 * 8);
        last += 1;
    }
    masks
};

#[derive(Clone, Copy)]
pub struct Key {
    /// Without a weight.
    slot: Slot,
    hash: usize,
}

impl Key {
    /// Only an empty slot matches it, and that has no weight.
    pub const NONE: Self = Self { slot: [0; 4], hash: 0 };

    /// Of the first `length` bytes. Reading past them saves a copy. All spans longer than `LONGEST`
    /// get the same key, under which nothing may be inserted.
    #[inline(always)]
    pub fn within(padded: &[u8; PADDED], length: usize) -> Self {
        let length = length.min(LONGEST + 1);
        let (words, mask) = (padded.as_chunks().0, &MASKS[length]);
        let word = |at: usize| u64::from_le_bytes(words[at]) & mask[at];
        let [a, b, c, d] = [word(0), word(1), word(2), word(3) | (length as u64) << LENGTH_SHIFT];
        Self {
            slot: [a, b, c, d],
            hash: mix(a ^ c.rotate_left(29), b ^ d.rotate_left(23)) as usize,
        }
    }

    pub fn of(span: &[u8]) -> Option<Self> {
        let mut padded = [0; PADDED];
        padded[..LONGEST].get_mut(..span.len())?.copy_from_slice(span);
        Some(Self::within(&padded, span.len()))
    }

    /// Zero if the slot holds another span.
    #[inline(always)]
    fn weight_in(&self, stored: &[[u8; 8]; 4]) -> u64 {
        let ([a, b, c, d], slot) = (self.slot, stored.map(u64::from_ne_bytes));
        let rest = (d ^ slot[3]) << (64 - WEIGHT_SHIFT);
        let is_same = (a ^ slot[0]) | (b ^ slot[1]) | (c ^ slot[2]) | rest == 0;
        select_unpredictable(is_same, slot[3] >> WEIGHT_SHIFT, 0)
    }
}

/// Two slots in one cache line, the more recently used first.
type Set = [[[u8; 8]; 4]; 2];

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
        Sets(bytes.as_chunks_mut().0.as_chunks_mut().0.as_chunks_mut().0)
    }
}

pub struct Sets<'a>(&'a mut [Set]);

impl Sets<'_> {
    #[inline(always)]
    pub fn prefetch(&self, key: &Key) {
        prefetch(&self.0[self.place(key)]);
    }

    /// Looks only at the first slot of the set. Zero, which no span weighs, is a miss.
    #[inline(always)]
    pub fn peek(&self, key: &Key) -> u64 {
        key.weight_in(&self.0[self.place(key)][0])
    }

    #[inline(always)]
    pub fn get(&mut self, key: &Key) -> Option<u64> {
        let set = &mut self.0[self.place(key)];
        if key.weight_in(&set[1]) != 0 {
            set.swap(0, 1);
        }
        Some(key.weight_in(&set[0])).filter(|&weight| weight != 0)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: &Key, weight: u64) {
        let (set, [a, b, c, d]) = (&mut self.0[self.place(key)], key.slot);
        *set = [[a, b, c, d | weight << WEIGHT_SHIFT].map(u64::to_ne_bytes), set[0]];
    }

    #[inline(always)]
    fn place(&self, key: &Key) -> usize {
        key.hash & (self.0.len() - 1)
    }
}
