//! Finds the words of a text and hashes them. Every byte of every file passes through here.

const WINDOW: usize = 64;

/// Whether a byte belongs to an ASCII identifier.
pub(crate) fn is_word(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26 || byte.wrapping_sub(b'0') < 10 || byte == b'_'
}

/// Splits off the identifier that `text` starts with, which may be empty.
pub(crate) fn leading_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|&b| !is_word(b) && b < 0x80).unwrap_or(text.len()))
}

/// Splits off the identifier that `text` ends with, which may be empty.
pub(crate) fn trailing_word(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().rposition(|&b| !is_word(b) && b < 0x80).map_or(0, |at| at + 1))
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

/// A word's place in a text, and enough about it to rule most words out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Glance {
    pub start: usize,
    pub end: usize,
    /// Its first three bytes, or fewer, from the lowest up.
    pub prefix: u32,
    /// It has only the letters a to z.
    pub is_plain: bool,
    /// A parenthesis follows it.
    pub is_called: bool,
}

/// Calls `each` with every word. Bytes outside ASCII are part of words if `any_script` is set, and
/// separate them otherwise.
///
/// A branch on each byte would be mispredicted twice a word, so a window of bytes becomes a bit
/// mask first.
#[inline(always)]
pub(crate) fn for_each_word(text: &[u8], any_script: bool, mut each: impl FnMut(Glance)) {
    let high = if any_script { 0x80 } else { 0 };
    let mut at = 0;
    let mut padded;
    while at < text.len() {
        let rest = &text[at..];
        let window: &[u8; WINDOW + 4] = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW + 4];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let prefix = |start: usize, length: usize| {
            let bytes = window[start..].first_chunk().map_or(0, |&bytes| u32::from_le_bytes(bytes));
            bytes & !(u32::MAX << (8 * length.min(3)))
        };
        let words = mask(window, |byte| is_word(byte) | (byte & high != 0));
        if words == u64::MAX {
            let length =
                rest.iter().position(|&b| !is_word(b) && b & high == 0).unwrap_or(rest.len());
            let (is_plain, is_called) = (
                rest[..length].iter().all(u8::is_ascii_lowercase),
                rest.get(length) == Some(&b'('),
            );
            each(Glance {
                start: at,
                end: at + length,
                prefix: prefix(0, length),
                is_plain,
                is_called,
            });
            at += length;
            continue;
        }
        // Adding any bit inside a word carries to the bit after its end.
        let unplain =
            words.wrapping_add(words & !mask(window, |byte| byte.wrapping_sub(b'a') < 26));
        let (mut starts, mut ends) = (words & !(words << 1), !words & (words << 1));
        while ends != 0 {
            let (start, end) =
                (starts.trailing_zeros() as usize % WINDOW, ends.trailing_zeros() as usize);
            let (is_plain, is_called) = (unplain >> end & 1 == 0, window[end] == b'(');
            each(Glance {
                start: at + start,
                end: at + end,
                prefix: prefix(start, end - start),
                is_plain,
                is_called,
            });
            starts &= starts.wrapping_sub(1);
            ends &= ends - 1;
        }
        // A word that runs past the window starts the next one.
        at += starts.trailing_zeros() as usize;
    }
}

#[inline(always)]
fn mask(window: &[u8; WINDOW + 4], test: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; WINDOW] = std::array::from_fn(|i| u8::from(test(window[i])));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather =
        |eight: [u8; 8]| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags
        .as_chunks()
        .0
        .iter()
        .enumerate()
        .fold(0, |mask, (i, &eight)| mask | gather(eight) << (8 * i))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_find_what_a_plain_split_finds() {
        let mut state = 1;
        for round in 0..400 {
            let gap = [3, 12, 90][round % 3];
            let mut byte = || {
                state = mix(state, 7);
                let from: &[u8] = if state % gap == 0 { b" \n(@[`{/:\0" } else { b"azAZ09_\xc3" };
                from[(state >> 32) as usize % from.len()]
            };
            let text: Vec<u8> = (0..round).map(|_| byte()).collect();
            for any_script in [false, true] {
                let plain = text
                    .split(|&b| !(b.is_ascii_alphanumeric() || b == b'_' || any_script && b > 127));
                let expected: Vec<_> = plain.filter(|word| !word.is_empty()).collect();
                let mut found = Vec::new();
                for_each_word(
                    &text,
                    any_script,
                    |Glance { start, end, prefix, is_plain, is_called }| {
                        let word = &text[start..end];
                        assert_eq!(hash_at(&text, start, end), hash(word));
                        assert_eq!(
                            prefix,
                            word.iter().take(3).rev().fold(0, |all, &b| all << 8 | u32::from(b))
                        );
                        assert_eq!(is_plain, word.iter().all(u8::is_ascii_lowercase));
                        assert_eq!(is_called, text.get(end) == Some(&b'('));
                        found.push(word);
                    },
                );
                assert_eq!(found, expected);
            }
        }
    }
}
