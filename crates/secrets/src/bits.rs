//! Testing 64 bytes at once.

/// A bit for each byte that passes `test`. A test without branches becomes vector instructions.
#[inline(always)]
pub fn bits(block: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
    let mut flags = [0; 64];
    flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = if test(byte) { 255 } else { 0 });
    gathered(&flags)
}

/// A bit for each of 64 flags, each of which is 0 or 255.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn gathered(flags: &[u8; 64]) -> u64 {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
    flags.as_chunks::<16>().0.iter().rev().fold(0, |bits, part| {
        // SAFETY: every x86-64 has SSE2, and the load takes the 16 bytes of `part` unaligned.
        bits << 16 | unsafe { _mm_movemask_epi8(_mm_loadu_si128(part.as_ptr().cast())) } as u64
    })
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn gathered(flags: &[u8; 64]) -> u64 {
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| {
        let ones = u64::from_le_bytes(*eight) & 0x0101_0101_0101_0101;
        bits << 8 | ones.wrapping_mul(0x0102_0408_1020_4080) >> 56
    })
}

#[test]
fn each_byte_has_its_bit() {
    for at in 0..64 {
        assert_eq!(bits(&std::array::from_fn(|it| it as u8), |byte| byte == at), 1 << at);
    }
}
