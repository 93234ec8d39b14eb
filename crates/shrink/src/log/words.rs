//! The words of a line that tell its kind: those with no digit, and not all hexadecimal letters.

use secrets::bits;

const WINDOW: usize = 64;

/// A text at the start of a longer one, so that a window over its end needs no copy.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub onwards: &'a [u8],
    pub length: usize,
}

impl<'a> From<&'a str> for Line<'a> {
    fn from(text: &'a str) -> Self {
        Self { onwards: text.as_bytes(), length: text.len() }
    }
}

fn is_hex_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 6
}

/// Other than the hexadecimal ones. All that is not ASCII counts.
fn is_letter(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'g') < 20) | (byte >= 0x80)
}

/// Gives a hash of each word. One of more than 63 bytes counts as several.
///
/// A loop over bytes would mispredict a branch at the end of every word, so this finds the words of
/// a whole window by arithmetic on bits.
#[inline(always)]
pub fn each_word(mut rest: Line, mut found: impl FnMut(u64)) {
    while rest.length > 0 {
        // The window's last byte is left out, so that every word ends in it.
        let (mut copy, mut length) = (None, rest.length.min(WINDOW - 1));
        let padded = rest.onwards.first_chunk().unwrap_or_else(|| {
            let copy = copy.insert([0; WINDOW + 8]);
            copy[..length].copy_from_slice(&rest.onwards[..length]);
            copy
        });
        let window = padded.first_chunk().expect("it is longer");
        let (letters, digits) = (bits(window, is_letter), bits(window, |it| it.is_ascii_digit()));
        let mut all = (letters | digits | bits(window, is_hex_letter)) & ((1 << length) - 1);
        // A word that may go on is left to the next window.
        let unended = (all << 1).leading_ones() as usize;
        if length < rest.length && unended < length {
            length -= unended;
            all &= (1 << length) - 1;
        }
        // Adding a bit within a run of ones carries to the place just after the run.
        let ends_with_any = |some: u64| (all + (some & all)) & !all;
        let (mut ends, starts) =
            (ends_with_any(letters) & !ends_with_any(digits), all & !(all << 1));
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            let start = (starts & ((1 << end) - 1)).ilog2() as usize;
            found(hash(&padded[start..], end - start));
            ends &= ends - 1;
        }
        rest = Line { onwards: &rest.onwards[length..], length: rest.length - length };
    }
}

/// Of the first `length` bytes, which seven more follow.
#[inline(always)]
fn hash(mut bytes: &[u8], mut length: usize) -> u64 {
    let first = |bytes: &[u8]| u64::from_le_bytes(*bytes.first_chunk().expect("it is padded"));
    let mut hash = 0;
    while length > 8 {
        (hash, bytes, length) = (mix(hash, first(bytes)), &bytes[8..], length - 8);
    }
    hash ^ first(bytes) & u64::MAX >> (64 - 8 * length)
}

pub fn mix(hash: u64, word: u64) -> u64 {
    (hash.rotate_left(23) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[test]
fn the_words_are_those_of_the_plain_loop() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "afAFgzGZgzgzé09 @[`{/:".chars().collect();
    for _ in 0..3000 {
        let text: String =
            (0..random.usize(..300)).filter_map(|_| random.choice(&alphabet)).collect();
        let words = text.as_bytes().split(|it| it.is_ascii() && !it.is_ascii_alphanumeric());
        let expected: Vec<u64> = words
            .filter(|it| {
                !it.iter().any(u8::is_ascii_digit) && !it.iter().all(u8::is_ascii_hexdigit)
            })
            .map(|word| hash(&[word, &[0; 7]].concat(), word.len()))
            .collect();
        let mut found = Vec::new();
        let longer = text.clone() + &"z".repeat(random.usize(..100));
        each_word(Line { length: text.len(), ..longer.as_str().into() }, |word| found.push(word));
        assert_eq!(found, expected, "{text}");
    }
}
