//! Finds the words of a text and hashes them.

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

/// The start and end of each word. Bytes outside ASCII are parts of words.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    let mut start = 0;
    text.split(|&b| !is_word(b) && b < 0x80).filter_map(move |word| {
        let place = (start, start + word.len());
        start = place.1 + 1;
        (!word.is_empty()).then_some(place)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_has_one_hash_wherever_it_stands() {
        let text = b"a bc sixteen_letters_ seventeen_letters and at the end";
        for (start, end) in words(text) {
            assert_eq!(hash_at(text, start, end), hash(&text[start..end]));
        }
    }
}
