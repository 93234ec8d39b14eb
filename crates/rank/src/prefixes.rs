//! Rules out most words of a file by their first letters, before they are stemmed or looked up.
//! That is safe because a stem is a word's first three letters or more.

use crate::stems::{for_each_part, with_stem};

const BITS: u32 = 14;

/// Where in a word a prefix counts.
const AT_START: u8 = 2;
const ANYWHERE: u8 = 3;

/// The first four letters, and fewer, of each stem in the question.
#[derive(Debug)]
pub(crate) struct Prefixes {
    table: Box<[u8; 1 << BITS]>,
    lead_bytes: Option<(u8, u8)>,
}

impl Default for Prefixes {
    fn default() -> Self {
        Self { table: Box::new([0; _]), lead_bytes: None }
    }
}

/// Leaves out the bit that tells a letter's case.
fn index(bytes: u32) -> usize {
    ((bytes & 0x5f5f_5f5f).wrapping_mul(0x9e37_79b1) >> (32 - BITS)) as usize
}

impl Prefixes {
    pub fn add(&mut self, word: &[u8]) {
        for run in word.split(|b| !b.is_ascii()) {
            with_stem(run, |stem| self.add_stem(stem));
            for_each_part(run, |part| with_stem(part, |stem| self.add_stem(stem)));
        }
        let text = String::from_utf8_lossy(word);
        let letters = text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic());
        let cases = letters.flat_map(|c| c.to_lowercase().chain(c.to_uppercase()).chain([c]));
        for letter in cases.filter(|c| !c.is_ascii()) {
            let lead = letter.encode_utf8(&mut [0; 4]).as_bytes()[0];
            let (low, high) = self.lead_bytes.unwrap_or((lead, lead));
            self.lead_bytes = Some((low.min(lead), high.max(lead)));
        }
    }

    fn add_stem(&mut self, stem: &[u8]) {
        let mut bytes = 0;
        for (place, &byte) in stem.iter().take(4).enumerate() {
            bytes |= u32::from(byte) << (8 * place);
            // A shorter part can begin a name that matches whole, as in `xRange`. Elsewhere it counts only
            // if the sieve cuts a part short: at a digit, or before the end of a plural such as `URLs`.
            let is_cut = match stem[place + 1..] {
                [] => true,
                [next, ..] if next.is_ascii_digit() != byte.is_ascii_digit() => true,
                [_] => place > 0,
                [_, b's'] => true,
                _ => false,
            };
            self.table[index(bytes)] |= if is_cut || place == 3 { ANYWHERE } else { AT_START };
        }
        if stem.len() == 3 {
            // The fourth letter of a word with this stem belongs to its ending.
            for &next in b"aeilosy".iter().chain(&stem[2..]) {
                self.table[index(bytes | u32::from(next) << 24)] = ANYWHERE;
            }
        }
    }

    /// 1 if a part of a word may match, given its first four bytes or fewer, from the lowest up.
    /// The lowest bit of `is_first` says whether the part starts its word.
    #[inline(always)]
    pub fn has(&self, prefix: u32, is_first: u64) -> u64 {
        u64::from(self.table[index(prefix)]) >> (is_first & 1) & 1
    }

    /// The least and the greatest byte that starts a letter of the question outside ASCII.
    pub fn lead_bytes(&self) -> Option<(u8, u8)> {
        self.lead_bytes
    }
}
