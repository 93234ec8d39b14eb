//! Looking at 32 bytes at once. Each answer is a mask, with bit `n` for byte `n`.

pub const WIDTH: usize = 32;
/// What must follow a text that is scanned, so that a block can be taken anywhere in it.
pub const PADDING: usize = 2 * WIDTH;

pub type Block = [u8; WIDTH];

/// The `N` bytes from `at` on. Slicing would check two bounds, and this is in every hot loop.
#[inline(always)]
pub fn window<const N: usize>(padded: &[u8], at: usize) -> &[u8; N] {
    assert!(at < padded.len().saturating_sub(N - 1), "the text is padded");
    // SAFETY: `at + N` is at most the length, and an array of bytes needs no alignment.
    unsafe { &*padded.as_ptr().add(at).cast() }
}

#[inline(always)]
pub fn block(padded: &[u8], at: usize) -> &Block {
    window(padded, at)
}

pub trait Lanes: Copy {
    fn any_of<const N: usize>(self, block: &Block, bytes: [u8; N]) -> u32;
    /// `low` and `high` are ASCII, and both count.
    fn within(self, block: &Block, low: u8, high: u8) -> u32;
    fn same(self, block: &Block, other: &Block) -> u32;
    /// Runs `scan` in a function of its own, where a hot loop has all the registers to itself.
    fn apart<S: Scan>(self, scan: S) -> S::Output;

    /// The first control character or one of `bytes`, from `at` on. The padding must have one.
    #[inline(always)]
    fn find<const N: usize>(self, padded: &[u8], mut at: usize, bytes: [u8; N]) -> usize {
        loop {
            let block = block(padded, at);
            match self.any_of(block, bytes) | self.within(block, 0, 0x1f) {
                0 => std::hint::cold_path(),
                found => return at + found.trailing_zeros() as usize,
            }
            at += WIDTH;
        }
    }

    /// The first newline from `at` on, which there must be. Most lines end within two blocks, so
    /// taking two at once leaves the processor no loop to predict.
    #[inline(always)]
    fn find_newline(self, padded: &[u8], mut at: usize) -> usize {
        loop {
            let two = window::<PADDING>(padded, at);
            let (low, high) =
                (self.any_of(block(two, 0), *b"\n"), self.any_of(block(two, WIDTH), *b"\n"));
            match u64::from(low) | u64::from(high) << WIDTH {
                0 => std::hint::cold_path(),
                found => return at + found.trailing_zeros() as usize,
            }
            at += 2 * WIDTH;
        }
    }

    /// How many bytes are the same at two places, up to `PADDING`.
    #[inline(always)]
    fn common_length(self, padded: &[u8], one: usize, other: usize) -> usize {
        let (one, other) = (window::<PADDING>(padded, one), window::<PADDING>(padded, other));
        let low = self.same(block(one, 0), block(other, 0));
        let high = self.same(block(one, WIDTH), block(other, WIDTH));
        (u64::from(low) | u64::from(high) << WIDTH).trailing_ones() as usize
    }

    /// The first byte from `at` on that is not a space.
    #[inline(always)]
    fn skip_spaces(self, padded: &[u8], mut at: usize) -> usize {
        loop {
            match !self.any_of(block(padded, at), [b' ']) {
                0 => at += WIDTH,
                found => return at + found.trailing_zeros() as usize,
            }
        }
    }
}

/// Work that is compiled once for each kind of `Lanes`. `run`, and all under it that takes the
/// lanes, must be `#[inline(always)]`, or it is compiled without the vector instructions.
pub trait Scan {
    type Output;
    fn run(self, lanes: impl Lanes) -> Self::Output;
}

/// Runs `scan` with the best that this processor has.
pub fn fastest<S: Scan>(scan: S) -> S::Output {
    #[cfg(target_arch = "x86_64")]
    if let Some(lanes) = avx2::Avx2::detect() {
        return lanes.apart(scan);
    }
    Portable.apart(scan)
}

/// Eight bytes at a time, in ordinary registers.
#[derive(Clone, Copy)]
pub struct Portable;

const ONES: u64 = u64::MAX / 255;
const LOW_BITS: u64 = ONES * 0x7f;

impl Portable {
    /// `test` sets the top bit of each byte that passes, in the word of the given number.
    #[inline(always)]
    fn mask(block: &Block, test: impl Fn(u64, usize) -> u64) -> u32 {
        let mut mask = 0;
        for (number, word) in block.as_chunks::<8>().0.iter().enumerate() {
            let tops = (test(u64::from_le_bytes(*word), number) & !LOW_BITS) >> 7;
            mask |= ((tops.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u32) << (8 * number);
        }
        mask
    }

    #[inline(always)]
    fn zeros(word: u64) -> u64 {
        !(((word & LOW_BITS) + LOW_BITS) | word)
    }
}

impl Lanes for Portable {
    #[inline(never)]
    fn apart<S: Scan>(self, scan: S) -> S::Output {
        scan.run(self)
    }

    #[inline(always)]
    fn any_of<const N: usize>(self, block: &Block, bytes: [u8; N]) -> u32 {
        Self::mask(block, |word, _| {
            bytes
                .iter()
                .fold(0, |found, &byte| found | Self::zeros(word ^ (ONES * u64::from(byte))))
        })
    }

    #[inline(always)]
    fn within(self, block: &Block, low: u8, high: u8) -> u32 {
        let at_least = |word: u64, least: u8| (word & LOW_BITS) + ONES * u64::from(0x80 - least);
        Self::mask(block, |word, _| at_least(word, low) & !at_least(word, high + 1) & !word)
    }

    #[inline(always)]
    fn same(self, block: &Block, other: &Block) -> u32 {
        let other = other.as_chunks::<8>().0;
        Self::mask(block, |word, number| Self::zeros(word ^ u64::from_le_bytes(other[number])))
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Block, Lanes, Scan};

    /// A value of this type is proof that the processor has AVX2, BMI1 and BMI2.
    #[derive(Clone, Copy)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Self> {
            let has_bmi = is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2");
            (has_bmi && is_x86_feature_detected!("avx2")).then_some(Self(()))
        }

        #[inline(always)]
        fn load(self, block: &Block) -> __m256i {
            // SAFETY: `self` proves AVX2, and the load takes the block's 32 bytes at any alignment.
            unsafe { _mm256_loadu_si256(block.as_ptr().cast()) }
        }
    }

    impl Lanes for Avx2 {
        #[inline(always)]
        fn apart<S: Scan>(self, scan: S) -> S::Output {
            #[inline(never)]
            #[target_feature(enable = "avx2,bmi1,bmi2")]
            fn run<S: Scan>(lanes: Avx2, scan: S) -> S::Output {
                scan.run(lanes)
            }
            // SAFETY: `self` proves the features.
            unsafe { run(self, scan) }
        }

        #[inline(always)]
        fn any_of<const N: usize>(self, block: &Block, bytes: [u8; N]) -> u32 {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let mut found = _mm256_setzero_si256();
                for byte in bytes {
                    let equal = _mm256_cmpeq_epi8(self.load(block), _mm256_set1_epi8(byte as i8));
                    found = _mm256_or_si256(found, equal);
                }
                _mm256_movemask_epi8(found) as u32
            }
        }

        #[inline(always)]
        fn within(self, block: &Block, low: u8, high: u8) -> u32 {
            // SAFETY: `self` proves AVX2.
            unsafe {
                let above_low = _mm256_sub_epi8(self.load(block), _mm256_set1_epi8(low as i8));
                let capped = _mm256_min_epu8(above_low, _mm256_set1_epi8((high - low) as i8));
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(above_low, capped)) as u32
            }
        }

        #[inline(always)]
        fn same(self, block: &Block, other: &Block) -> u32 {
            // SAFETY: `self` proves AVX2.
            unsafe {
                _mm256_movemask_epi8(_mm256_cmpeq_epi8(self.load(block), self.load(other))) as u32
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct AgreesWithPlainLoops;

    impl Scan for AgreesWithPlainLoops {
        type Output = ();

        fn run(self, lanes: impl Lanes) {
            let mut rng = fastrand::Rng::with_seed(1);
            for _ in 0..5000 {
                let block: Block = std::array::from_fn(|_| rng.u8(..));
                let other: Block = block.map(|byte| byte ^ (u8::from(rng.bool()) << rng.u8(..8)));
                let mask = |test: &dyn Fn(usize) -> bool| {
                    (0..32).map(|at| u32::from(test(at)) << at).sum::<u32>()
                };
                let wanted = [block[3], block[30], 0, b'"'];
                assert_eq!(lanes.any_of(&block, wanted), mask(&|at| wanted.contains(&block[at])));
                assert_eq!(lanes.same(&block, &other), mask(&|at| block[at] == other[at]));
                let mut text = [block, other, block, other, [b'\n'; WIDTH], block].concat();
                text[PADDING + rng.usize(..PADDING)] ^= u8::from(rng.bool());
                let common = (0..PADDING).take_while(|&at| text[at] == text[PADDING + at]).count();
                assert_eq!(lanes.common_length(&text, 0, PADDING), common);
                let from = rng.usize(..=2 * PADDING);
                let newline = (from..).find(|&at| text[at] == b'\n');
                assert_eq!(Some(lanes.find_newline(&text, from)), newline);
                for (low, high) in [(0, 0x1f), (b'0', b'9')] {
                    assert_eq!(
                        lanes.within(&block, low, high),
                        mask(&|at| (low..=high).contains(&block[at]))
                    );
                }
            }
        }
    }

    #[test]
    #[should_panic = "the text is padded"]
    fn a_block_cannot_pass_the_end() {
        assert_eq!(block(&[7; WIDTH + 1], 1), &[7; WIDTH]);
        block(&[7; WIDTH + 1], 2);
    }

    #[test]
    fn the_portable_and_the_fastest_lanes_agree_with_plain_loops() {
        AgreesWithPlainLoops.run(Portable);
        fastest(AgreesWithPlainLoops);
    }
}
