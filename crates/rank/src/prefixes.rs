//! Rules out most words of a file by their first letters, before they are stemmed or looked up.
//! That is safe because a stem is a word's first three letters or more.

/// The first one, two and three letters of each part of each word of the question.
#[derive(Debug)]
pub(crate) struct Prefixes(Box<[u64; 512]>);

impl Default for Prefixes {
    fn default() -> Self {
        Self(Box::new([0; 512]))
    }
}

/// Five bits of each of the three lowest bytes, which leaves out their case.
fn index(bytes: u32) -> usize {
    (bytes & 0x1f | bytes >> 3 & 0x3e0 | bytes >> 6 & 0x7c00) as usize
}

impl Prefixes {
    pub fn add(&mut self, word: &[u8]) {
        let starts_part = |&at: &usize| {
            at == 0 || !word[at].is_ascii_lowercase() || !word[at - 1].is_ascii_alphabetic()
        };
        for at in (0..word.len()).filter(starts_part).filter(|&at| word[at] != b'_') {
            let mut bytes = 0;
            for (place, &byte) in word[at..].iter().filter(|&&b| b != b'_').take(3).enumerate() {
                bytes |= u32::from(byte) << (8 * place);
                self.0[index(bytes) / 64] |= 1 << (index(bytes) % 64);
            }
        }
    }

    /// Whether a word that starts with these bytes, and has only the letters a to z, may match.
    #[inline(always)]
    pub fn has(&self, prefix: u32) -> bool {
        self.0[index(prefix) / 64] >> (index(prefix) % 64) & 1 != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_with_another_start_are_ruled_out() {
        let mut prefixes = Prefixes::default();
        [&b"parseURLField"[..], b"_a_id"].iter().for_each(|word| prefixes.add(word));
        let may_match = |word: &str| {
            prefixes.has(word.bytes().take(3).rev().fold(0, |all, b| all << 8 | u32::from(b)))
        };
        for word in ["parsing", "urls", "field", "id", "aid"] {
            assert!(may_match(word), "{word}");
        }
        for word in ["return", "self", "x", "identity"] {
            assert!(!may_match(word), "{word}");
        }
    }
}
