//! Random text that dwells on the places where the patterns are delicate.

use fastrand::Rng;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", "  ", "\t", "\n", "\n", "\r\n", "\r", "\x0b", "\x0c", "\x1c", "\0", "\x7f",
    "\u{85}", "\u{a0}", "\u{1680}", "\u{2003}", "\u{2028}", "\u{3000}", "\u{feff}", "\u{200d}",
    "'", "'", "'s", "'S", "'ſ", "'t", "'re", "'rE", "'Ve", "'m", "'lL", "'l", "'D", "’",
    "/", "/", "//", "*", ".", ",", "_", "(", "\"", "):", "=", "-", "<|endoftext|>",
    "a", "e", "l", "s", "A", "L", "the", "The", "HTTP", "camelCase", "internationalization",
    "0", "7", "42", "2024", "²", "٣", "Ⅷ", "é", "É", "ǅ", "ʰ", "\u{301}", "\u{93e}", "\u{fe0f}",
    "привет", "Мир", "中", "文字", "です", "。", "한국어", "ภาษา", "مرحبا", "हिन्दी", "😀", "\u{fffd}",
];

pub fn text(rng: &mut Rng, fragments: usize) -> String {
    // A small stock makes the rare orders of its members likely.
    let stock: Vec<&str> =
        (0..rng.usize(2..40)).map(|_| FRAGMENTS[rng.usize(..FRAGMENTS.len())]).collect();
    let mut text = String::new();
    for _ in 0..rng.usize(..=fragments) {
        let fragment = stock[rng.usize(..stock.len())];
        match rng.u8(..100) {
            0 => text += &fragment.repeat(rng.usize(..150)),
            1 => text.push(rng.char(..)),
            2..5 => {
                let first = rng.u32(..0x2_0000) >> rng.u32(..6);
                text.extend((0..6).filter_map(|_| char::from_u32(first + rng.u32(..64))));
            }
            5..10 => text.push(rng.char('\0'..='\x7f')),
            _ => text += fragment,
        }
    }
    text
}

/// With some bytes overwritten, so that it is seldom UTF-8.
pub fn bytes(rng: &mut Rng, fragments: usize) -> Vec<u8> {
    let mut bytes = text(rng, fragments).into_bytes();
    for _ in 0..bytes.len().div_ceil(30) {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}
