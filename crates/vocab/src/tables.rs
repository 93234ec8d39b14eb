//! The tables that build.rs wrote, read where they lie in the executable.

use crate::layout::{BLOCK, FILTER_BITS, INLINE, Key, LONGEST_TOKEN, NO_RANK, OFFSET_SHIFT};

macro_rules! table {
    ($($name:literal),+) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $($name),+))
    };
}

macro_rules! vocabulary {
    ($name:literal) => {
        Vocabulary {
            slots: table!($name, ".slots").as_chunks().0,
            pairs: table!($name, ".pairs").as_chunks().0,
            filter: table!($name, ".filter"),
            text: table!($name, ".text"),
        }
    };
}

pub static O200K: Vocabulary = vocabulary!("o200k");
pub static CL100K: Vocabulary = vocabulary!("cl100k");

pub struct Vocabulary {
    slots: &'static [[u8; 8]],
    pairs: &'static [[u8; 4]],
    filter: &'static [u8; FILTER_BITS / 8],
    text: &'static [u8],
}

impl Vocabulary {
    #[inline(always)]
    pub fn pair_rank(&self, pair: [u8; 2]) -> u32 {
        u32::from_le_bytes(self.pairs[usize::from(u16::from_le_bytes(pair))])
    }

    /// `NO_RANK` if the bytes are not a token.
    #[inline]
    pub fn rank(&self, bytes: &[u8]) -> u32 {
        match *bytes {
            [first, second] => self.pair_rank([first, second]),
            _ => self.answer(self.ask(bytes)),
        }
    }

    /// Starts to fetch what `answer` reads. `None` if no token in `slots` has that length.
    #[inline(always)]
    pub fn ask<'a>(&self, bytes: &'a [u8]) -> Option<(&'a [u8], Key)> {
        if !(1..=LONGEST_TOKEN).contains(&bytes.len()) {
            return None;
        }
        let key = Key::of(bytes, self.slots.len());
        prefetch(&self.filter[key.bit / 8]);
        prefetch(&self.slots[key.home]);
        Some((bytes, key))
    }

    /// As `rank`, for any but two bytes.
    #[inline(always)]
    pub fn answer(&self, asked: Option<(&[u8], Key)>) -> u32 {
        let Some((bytes, Key { mark, home: mut at, bit })) = asked else { return NO_RANK };
        if self.filter[bit / 8] >> (bit % 8) & 1 == 0 {
            return NO_RANK;
        }
        let is_inline = bytes.len() <= INLINE;
        let mask = if is_inline { u64::MAX } else { (1 << OFFSET_SHIFT) - 1 } ^ u64::from(NO_RANK);
        loop {
            let slot = u64::from_le_bytes(self.slots[at]);
            if slot & mask == mark
                && (is_inline || self.text[(slot >> OFFSET_SHIFT) as usize..].starts_with(bytes))
            {
                return slot as u32 & NO_RANK;
            } else if slot == 0 {
                return NO_RANK;
            }
            at = if at + 1 == self.slots.len() { 0 } else { at + 1 };
        }
    }
}

/// Asks the processor to bring `value` into its cache, without waiting for it.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it changes nothing but the cache.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    let _ = value;
}

/// One of the bits in `layout::class`.
#[inline(always)]
pub fn class_of(c: char) -> u8 {
    static INDEX: &[u8] = table!("classes.index");
    static BLOCKS: &[u8] = table!("classes.blocks");
    let block = if c.is_ascii() { 0 } else { usize::from(INDEX[c as usize / BLOCK]) };
    BLOCKS[block * BLOCK + c as usize % BLOCK]
}
