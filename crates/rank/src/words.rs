//! Finds the words of a text and hashes them. Every byte of every file passes through here.

const WINDOW: usize = 64;

/// For each length of a word, the mask that keeps it, or 0 if it is too long.
static FIRST_BYTES: [u128; WINDOW] = {
    let (mut masks, mut length) = ([0; WINDOW], 1);
    while length <= 16 {
        masks[length] = u128::MAX >> (128 - 8 * length);
        length += 1;
    }
    masks
};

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

/// The [`hash`] of a word from [`for_each_word`].
#[inline(always)]
pub(crate) fn quick_hash(word: &[u8], short: u128) -> u64 {
    if short == 0 { hash(word) } else { mix(short as u64, (short >> 64) as u64) }
}

/// Calls `each` with the start and end of every word, and its bytes if there are at most 16 of them,
/// or else 0. Bytes outside ASCII are part of words if `any_script` is set, and separate them otherwise.
///
/// A branch on each byte would be mispredicted twice a word, so a window of bytes becomes a bit
/// mask first, and a short word is read with one load.
#[inline(always)]
pub(crate) fn for_each_word(
    text: &[u8],
    any_script: bool,
    mut each: impl FnMut(usize, usize, u128),
) {
    let high = if any_script { 0x80 } else { 0 };
    let mut at = 0;
    let mut padded;
    while at < text.len() {
        let rest = &text[at..];
        let window: &[u8; WINDOW + 16] = match rest.first_chunk() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW + 16];
                padded[..rest.len()].copy_from_slice(rest);
                &padded
            }
        };
        let mask = word_mask(window, high);
        if mask == u64::MAX {
            let length =
                rest.iter().position(|&b| !is_word(b) && b & high == 0).unwrap_or(rest.len());
            each(at, at + length, 0);
            at += length;
            continue;
        }
        let (mut starts, mut ends) = (mask & !(mask << 1), !mask & (mask << 1));
        while ends != 0 {
            let (start, end) =
                (starts.trailing_zeros() as usize % WINDOW, ends.trailing_zeros() as usize);
            let bytes =
                window[start..].first_chunk().map_or(0, |&bytes| u128::from_le_bytes(bytes));
            each(at + start, at + end, bytes & FIRST_BYTES[(end - start) % WINDOW]);
            starts &= starts - 1;
            ends &= ends - 1;
        }
        // A word that runs past the window starts the next one.
        at += starts.trailing_zeros() as usize;
    }
}

#[inline(always)]
fn word_mask(window: &[u8; WINDOW + 16], high: u8) -> u64 {
    let flags: [u8; WINDOW] =
        std::array::from_fn(|i| u8::from(is_word(window[i]) | (window[i] & high != 0)));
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
                let expected: Vec<_> =
                    plain.filter(|word| !word.is_empty()).map(|word| (word, hash(word))).collect();
                let mut found = Vec::new();
                for_each_word(&text, any_script, |start, end, short| {
                    found.push((&text[start..end], quick_hash(&text[start..end], short)))
                });
                assert_eq!(found, expected);
            }
        }
    }
}
