//! The form of the tables, shared by build.rs, which writes them, and the code that reads them.
//!
//! A vocabulary is a half-full hash table with linear probing. A slot is a little-endian `u64`,
//! and zero when empty. From its lowest bit it holds:
//!
//! | Token | 18 bits | 3 bits | 43 bits |
//! |---|---|---|---|
//! | up to 5 bytes | rank | length | the bytes |
//! | longer | rank | zero | length (8), part of the hash (14), offset in the text (21) |
//!
//! Tokens of two bytes are in an array of their own, since every merge starts with them.

/// No token of either vocabulary has more bytes.
pub const LONGEST_TOKEN: usize = 128;
/// The longest token that a slot holds itself.
pub const INLINE: usize = 5;
/// Above every rank, and also the mask of a slot's rank.
pub const NO_RANK: u32 = (1 << 18) - 1;
pub const OFFSET_SHIFT: u32 = 43;
/// Most lookups in a merge fail. A filter with a bit set for each token is small enough to stay in
/// the processor's cache, and answers nine in ten of those.
pub const FILTER_BITS: usize = 1 << 21;
/// Characters are classed in blocks of this many, and equal blocks are stored once.
pub const BLOCK: usize = 256;

/// What the patterns tell apart, a bit each.
pub mod class {
    pub const UPPER: u8 = 1;
    pub const LOWER: u8 = 2;
    pub const CASELESS: u8 = 4;
    pub const MARK: u8 = 8;
    pub const NUMBER: u8 = 16;
    pub const SPACE: u8 = 32;
    pub const NEWLINE: u8 = 64;
    pub const OTHER: u8 = 128;
}

pub struct Key {
    /// The token's slot, without rank and offset.
    pub mark: u64,
    /// Where the search for it starts.
    pub home: usize,
    /// Its bit in the filter.
    pub bit: usize,
}

impl Key {
    /// Of 1 to `LONGEST_TOKEN` bytes, in a table of `slots`.
    #[inline(always)]
    pub fn of(token: &[u8], slots: usize) -> Self {
        let len = token.len();
        let (mark, hash);
        if len <= INLINE {
            mark = short_word(token) << 21 | (len as u64) << 18;
            hash = mix(mark, 0);
        } else {
            hash = match token.last_chunk() {
                None => mix(short_word(token), len as u64),
                Some(&last) => {
                    let words = token[..len - 1].as_chunks().0.iter();
                    let start = mix(u64::from_le_bytes(last), len as u64);
                    words.fold(start, |hash, &word| mix(hash, u64::from_le_bytes(word)))
                }
            };
            mark = (hash & 0x3fff) << 29 | (len as u64) << 21;
        }
        let home = (((hash >> 32) * slots as u64) >> 32) as usize;
        Self { mark, home, bit: (hash >> 11) as usize % FILTER_BITS }
    }
}

/// 1 to 8 bytes as a little-endian number, by loads that overlap instead of a loop.
#[inline(always)]
fn short_word(bytes: &[u8]) -> u64 {
    let len = bytes.len();
    if let (Some(&first), Some(&last)) = (bytes.first_chunk(), bytes.last_chunk()) {
        u64::from(u32::from_le_bytes(first))
            | u64::from(u32::from_le_bytes(last)) << (8 * (len - 4))
    } else {
        let byte = |at: usize| u64::from(bytes[at]) << (8 * at);
        byte(0) | byte(len / 2) | byte(len - 1)
    }
}

/// A hash of two words: the halves of their full product, folded together.
#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243f_6a88_85a3_08d3) * u128::from(b ^ 0x9e37_79b9_7f4a_7c15);
    product as u64 ^ (product >> 64) as u64
}
