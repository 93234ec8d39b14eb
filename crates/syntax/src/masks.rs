//! Bit masks of a window of bytes, for the loops through which every byte of a project passes.

pub const WINDOW: usize = 64;
/// With room to load four bytes from any place in it.
pub type Window = [u8; WINDOW + 4];

/// The place after each line feed. Lines are too short for a call to `memchr` to pay.
pub fn line_ends(text: &[u8]) -> impl Iterator<Item = usize> {
    let (mut next, mut feeds) = (0, 0u64);
    std::iter::from_fn(move || {
        while feeds == 0 {
            feeds = within(window_of(text.get(next..)?, &mut [0; _]), b'\n', b'\n');
            next += WINDOW;
        }
        let end = next - WINDOW + feeds.trailing_zeros() as usize + 1;
        feeds &= feeds - 1;
        Some(end)
    })
}

#[inline(always)]
pub fn window_of<'a>(text: &'a [u8], padded: &'a mut Window) -> &'a Window {
    text.first_chunk().unwrap_or_else(|| {
        *padded = [0; _];
        padded[..text.len()].copy_from_slice(text);
        padded
    })
}

/// A bit for each byte of the window that is from `low` to `high`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn within(window: &Window, low: u8, high: u8) -> u64 {
    use std::arch::x86_64::*;

    let mut mask = 0;
    for (index, sixteen) in window.as_chunks::<16>().0.iter().enumerate() {
        // SAFETY: every x86-64 has SSE2, and the load takes the 16 bytes at any alignment.
        let bits = unsafe {
            let bytes = _mm_loadu_si128(sixteen.as_ptr().cast());
            let above = _mm_sub_epi8(bytes, _mm_set1_epi8(low.cast_signed()));
            let capped = _mm_min_epu8(above, _mm_set1_epi8((high - low).cast_signed()));
            _mm_movemask_epi8(_mm_cmpeq_epi8(above, capped))
        };
        mask |= u64::from(bits as u16) << (16 * index);
    }
    mask
}

#[cfg(not(target_arch = "x86_64"))]
pub use within_portably as within;

#[cfg(any(test, not(target_arch = "x86_64")))]
#[inline(always)]
pub fn within_portably(window: &Window, low: u8, high: u8) -> u64 {
    let flags: [u8; WINDOW] =
        std::array::from_fn(|i| u8::from(window[i].wrapping_sub(low) <= high - low));
    // The product gathers the low bits of eight bytes in its top byte.
    let gather = |eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, &eight| mask << 8 | gather(eight))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_portable_mask_is_the_same() {
        for first in 0..=255 {
            let window = std::array::from_fn(|i| (i as u8).wrapping_mul(5).wrapping_add(first));
            for (low, high) in [(b'a', b'z'), (b'_', b'_'), (0x80, 0xff)] {
                assert_eq!(within(&window, low, high), within_portably(&window, low, high));
            }
        }
    }
}
