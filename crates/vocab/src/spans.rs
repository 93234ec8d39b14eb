//! A quick search for most of the places where a piece starts.
//!
//! It finds only those that four bytes make certain. The text between two of them is a "span":
//! usually one piece, and always split by the pattern just as it is within the whole text.

use crate::pattern::Pattern;

/// How many places are searched at once.
pub const STRIDE: usize = 64;
/// How many bytes before a place are read. One after it is read too.
const BEHIND: usize = 2;

/// Searches `text` from `at` on, which it advances, until `places` is nearly full. Returns how many
/// starts of spans it wrote there. It leaves the last few bytes of `text` unsearched.
#[inline(always)]
pub fn list(text: &[u8], at: &mut usize, pattern: Pattern, places: &mut [usize]) -> usize {
    let mut found = 0;
    while let Some(window) = text[*at..].first_chunk()
        && let Some(room) = places[found..].first_chunk_mut::<STRIDE>()
    {
        let mut bits = starts(window, pattern == Pattern::O200k);
        found += bits.count_ones() as usize;
        // Eight at a time, with some rubbish after the last, needs fewer branches.
        for eight in room.as_chunks_mut::<8>().0 {
            for place in eight {
                *place = *at + BEHIND + bits.trailing_zeros() as usize;
                bits &= bits.wrapping_sub(1);
            }
            if bits == 0 {
                break;
            }
        }
        *at += STRIDE;
    }
    found
}

/// Bit `i` says that a span starts at `window[BEHIND + i]`. `at_capitals` is for o200k, which
/// splits `camelCase`.
#[inline(always)]
fn starts(window: &[u8; BEHIND + STRIDE + 1], at_capitals: bool) -> u64 {
    let mut flags = [0; STRIDE];
    for (at, flag) in flags.iter_mut().enumerate() {
        let around = [window[at], window[at + 1], window[at + 2], window[at + 3]];
        *flag = if is_start(around, at_capitals) { 0xff } else { 0 };
    }
    top_bits(&flags)
}

/// The highest bit of each of up to 64 bytes, whose number is a multiple of 16.
#[inline(always)]
pub fn top_bits<const N: usize>(bytes: &[u8; N]) -> u64 {
    let mut bits = 0;
    for (at, part) in bytes.as_chunks().0.iter().enumerate() {
        bits |= top_bits_of_16(part) << (16 * at);
    }
    bits
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn top_bits_of_16(bytes: &[u8; 16]) -> u64 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    // SAFETY: every x86-64 processor has SSE2, and the load takes 16 bytes at any alignment.
    unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u64 }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn top_bits_of_16(bytes: &[u8; 16]) -> u64 {
    // The product gathers the lowest bits of eight bytes in its highest byte.
    let gather =
        |word: u64| ((word >> 7) & (u64::MAX / 255)).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    let both = u128::from_le_bytes(*bytes);
    gather(both as u64) | gather((both >> 64) as u64) << 8
}

/// Has no branches, so that the compiler turns the loop above into vector code.
#[inline(always)]
fn is_start([earlier, before, here, next]: [u8; 4], at_capitals: bool) -> bool {
    let within = |byte: u8, low: u8, high: u8| byte.wrapping_sub(low) <= high - low;
    let letter = |byte: u8| within(byte | 0x20, b'a', b'z');
    let digit = |byte: u8| within(byte, b'0', b'9');
    let symbol = |byte: u8| within(byte, b'!', b'~') & !letter(byte) & !digit(byte);
    // White space beyond ASCII starts with 0xc2, 0xe1, 0xe2 or 0xe3.
    let solid = |byte: u8| (byte > b' ') & (byte != 0xc2) & !within(byte, 0xe1, 0xe3);

    let ends_word = letter(before) & here.is_ascii() & !letter(here) & (here != b'\'');
    let ends_number = digit(before) & here.is_ascii() & !digit(here);
    let is_last_space = ((here == b' ') | (here == b'\t')) & solid(next);
    let starts_line = (before == b'\n') & solid(here) & (here != b'/');
    // A lone symbol joins the word after it. A slash may belong to an earlier line break.
    let is_not_lone = (earlier == b' ') | symbol(earlier) & (earlier != b'/');
    let ends_symbols = symbol(before) & (digit(here) | letter(here) & is_not_lone);
    // `'lL` is one contraction.
    let is_hump = within(before, b'a', b'z') & within(here, b'A', b'Z') & (earlier != b'\'');
    ends_word | ends_number | is_last_space | starts_line | ends_symbols | is_hump & at_capitals
}
