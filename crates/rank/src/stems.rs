//! Turns a word into stems, so that `parseHeaders`, `header_parser` and "parsing a header" meet.

/// Longer runs of letters are data, such as base64, and are compared by their start.
const LONGEST: usize = 48;

/// The stems of one word. It is reused from word to word.
#[derive(Default)]
pub(crate) struct Stems {
    /// One for each part of the word, in order.
    pub parts: Vec<u64>,
    /// The stem of an identifier with several parts, written as one: `QuerySet` meets "queryset".
    pub whole: Option<u64>,
}

impl Stems {
    pub fn read(&mut self, word: &[u8]) {
        self.parts.clear();
        self.whole = None;
        if !word.is_ascii() {
            return self.read_any_script(&String::from_utf8_lossy(word));
        }
        self.read_identifier(word);
        if self.parts.len() > 1 {
            self.whole = Some(stem(word));
        }
    }

    /// The keys of each two parts that stand side by side.
    pub fn pairs(&self) -> impl Iterator<Item = u64> {
        self.parts.windows(2).map(|two| mix(two[0], two[1]))
    }

    fn read_identifier(&mut self, word: &[u8]) {
        for_each_part(word, |part| self.parts.push(stem(part)));
    }

    fn read_any_script(&mut self, mut text: &str) {
        while let Some(first) = text.chars().next() {
            let script = Script::of(first);
            let (run, rest) =
                text.split_at(text.find(|c| Script::of(c) != script).unwrap_or(text.len()));
            match script {
                Script::Other => {}
                // Each character is a part, so that pairs of them stand for words.
                Script::Unspaced => self.parts.extend(run.chars().map(|c| mix(c.into(), 0))),
                Script::Spaced if run.is_ascii() => {
                    let before = self.parts.len();
                    self.read_identifier(run.as_bytes());
                    if self.parts.len() > before + 1 {
                        self.parts.push(stem(run.as_bytes()));
                    }
                }
                // With no grammar for the language, the first letters stand for the stem.
                Script::Spaced => {
                    self.parts.extend(run.split('_').filter(|part| !part.is_empty()).map(|part| {
                        part.chars()
                            .flat_map(char::to_lowercase)
                            .take(5)
                            .fold(1, |state, c| mix(state, c.into()))
                    }))
                }
            }
            text = rest;
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    /// Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words, and Korean
    /// none before its particles.
    Unspaced,
    Other,
}

impl Script {
    fn of(c: char) -> Self {
        match u32::from(c) {
            0xe00..=0xeff | 0x1000..=0x109f | 0x1780..=0x17ff => Self::Unspaced,
            0x3040..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff | 0x20000..=0x323af => {
                Self::Unspaced
            }
            _ if c.is_alphanumeric() || c == '_' => Self::Spaced,
            _ => Self::Other,
        }
    }
}

/// Whether a character is of a script that puts no space between words.
pub(crate) fn is_unspaced(c: char) -> bool {
    !c.is_ascii() && Script::of(c) == Script::Unspaced
}

/// Cuts an ASCII identifier at its underscores, capitals and digits.
pub(crate) fn for_each_part(word: &[u8], mut each: impl FnMut(&[u8])) {
    for piece in word.split(|&b| b == b'_').filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        for at in 1..piece.len() {
            let (before, here) = (piece[at - 1], piece[at]);
            // `URLField` is cut before the F, but `URLs` is one part.
            let starts_part = || {
                piece.get(at + 1).is_some_and(u8::is_ascii_lowercase) && &piece[at + 1..] != b"s"
            };
            if here.is_ascii_uppercase() && (!before.is_ascii_uppercase() || starts_part())
                || here.is_ascii_digit() && before.is_ascii_alphabetic() && at - start > 2
            {
                each(&piece[start..at]);
                start = at;
            }
        }
        each(&piece[start..]);
    }
}

/// Calls `take` with an ASCII word in lower case, without underscores or English endings.
pub(crate) fn with_stem<T>(word: &[u8], take: impl FnOnce(&[u8]) -> T) -> T {
    let (mut lower, mut length) = ([0; LONGEST], 0);
    for &byte in word.iter().filter(|&&b| b != b'_').take(LONGEST) {
        lower[length] = byte.to_ascii_lowercase();
        length += 1;
    }
    take(without_ending(&lower[..length]))
}

/// The hash of a word's stem.
pub(crate) fn stem(word: &[u8]) -> u64 {
    let step = |state: u64, &b: &u8| state.wrapping_mul(0x100_0000_01b3) ^ u64::from(b);
    mix(with_stem(word, |stem| stem.iter().fold(0, step)), 2)
}

fn without_ending(word: &[u8]) -> &[u8] {
    let word = match word {
        [.., b's' | b'u' | b'i', b's'] => word,
        [stem @ .., b's'] if stem.len() >= 3 => stem,
        _ => word,
    };
    let word = match word {
        [stem @ .., b'i', b'n', b'g'] | [stem @ .., b'e', b'd'] if stem.len() >= 3 => stem,
        [stem @ .., b'i', b'o', b'n']
        | [stem @ .., b'e' | b'o', b'r']
        | [stem @ .., b'l', b'y']
            if stem.len() >= 4 =>
        {
            stem
        }
        [stem @ .., b'e'] if stem.len() >= 3 => stem,
        _ => word,
    };
    match word {
        [stem @ .., b'a', b't'] if stem.len() >= 5 => stem,
        [stem @ .., b'i' | b'y'] if stem.len() >= 3 => stem,
        [.., a, b] if a == b && a.is_ascii_alphabetic() && word.len() > 3 => {
            &word[..word.len() - 1]
        }
        _ => word,
    }
}

/// Combines two hashes. Their order matters.
pub(crate) fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xc2b2_ae3d_27d4_eb4f);
    product as u64 ^ (product >> 64) as u64
}

/// Stands for a word everywhere in the crate. It has no seed, so that results never vary.
pub(crate) fn hash(word: &[u8]) -> u64 {
    word.chunks(16).fold(0, |state, piece| {
        let mut bytes = [0; 16];
        bytes[..piece.len()].copy_from_slice(piece);
        let bytes = u128::from_le_bytes(bytes);
        mix(bytes as u64 ^ state, (bytes >> 64) as u64)
    })
}

/// The [`hash`] of a word in `text`, with one load if it is short.
#[inline(always)]
pub(crate) fn hash_at(text: &[u8], start: usize, end: usize) -> u64 {
    match text[start..].first_chunk() {
        Some(&bytes) if (1..=16).contains(&(end - start)) => {
            let bytes = u128::from_le_bytes(bytes) & (u128::MAX >> (128 - 8 * (end - start)));
            mix(bytes as u64, (bytes >> 64) as u64)
        }
        _ => hash(&text[start..end]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(word: &str) -> Vec<u64> {
        let mut stems = Stems::default();
        stems.read(word.as_bytes());
        stems.parts
    }

    #[test]
    fn forms_of_a_word_meet() {
        for forms in [
            "validate validator validation Validated validating",
            "query queries queried",
            "class classes",
            "map mapped mapping",
            "parse parser parsing",
            "URL URLs url",
            "URLField url_fields urlField",
            "Ошибка ошибки",
        ] {
            let all: Vec<_> = forms.split(' ').map(parts).collect();
            assert!(all.iter().all(|one| *one == all[0]), "{forms}");
        }
        assert_ne!(parts("format"), parts("form"));
    }

    #[test]
    fn a_word_has_one_hash_wherever_it_stands() {
        let text = b"a bc sixteen_letters_ seventeen_letters and at the end";
        for (start, end) in syntax::words::words(text) {
            assert_eq!(hash_at(text, start, end), hash(&text[start..end]));
        }
    }
}
