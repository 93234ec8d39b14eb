//! A secret that was found, and what every search for one uses.

use std::ops::Range;

/// What a secret is, worded for a message: "a private key".
pub type Kind = &'static str;

pub struct Secret {
    pub kind: Kind,
    pub span: Range<usize>,
}

/// At most `length` bytes from `start`. A bounded look at each candidate keeps the check linear.
pub fn window(content: &[u8], start: usize, length: usize) -> &[u8] {
    let rest = content.get(start..).unwrap_or_default();
    &rest[..rest.len().min(length)]
}

/// How many bytes at the start of `bytes` pass `test`.
pub fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

/// Where base64 ends, given where its digits do.
pub fn padded(content: &[u8], end: usize) -> usize {
    end + run(window(content, end, 2), |byte| byte == b'=')
}

/// Without branches, so that a loop over it is vectorised.
pub fn is_base64(byte: u8) -> bool {
    ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte.wrapping_sub(b'/') < 11) | (byte == b'+')
}

/// Whether a byte is a letter, a digit or one of `$more`, by one load and with no branch.
macro_rules! is_alphanumeric_or {
    ($more:expr, $byte:expr) => {{
        static TABLE: [bool; 256] = $crate::secret::alphanumeric_or($more);
        TABLE[usize::from($byte)]
    }};
}
pub(crate) use is_alphanumeric_or;

pub const fn alphanumeric_or(mut more: &[u8]) -> [bool; 256] {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric();
        byte += 1;
    }
    while let [first, rest @ ..] = more {
        (table[*first as usize], more) = (true, rest);
    }
    table
}

pub fn is_url_safe(byte: u8) -> bool {
    is_alphanumeric_or!(b"_-", byte)
}

pub fn is_alphanumeric(byte: u8) -> bool {
    is_alphanumeric_or!(b"", byte)
}

/// Words in small letters, separated by spaces, with a filter that turns most others away at once.
pub struct Words(&'static str, [u64; 32]);

impl Words {
    pub const fn new(list: &'static str) -> Self {
        let (bytes, mut filter, mut start, mut at) = (list.as_bytes(), [0; 32], 0, 0);
        while at <= bytes.len() {
            if at == bytes.len() || bytes[at] == b' ' {
                let bit = Self::bit(bytes.split_at(at).0.split_at(start).1);
                filter[bit / 64] |= 1 << (bit % 64);
                start = at + 1;
            }
            at += 1;
        }
        Self(list, filter)
    }

    const fn bit(word: &[u8]) -> usize {
        let letters = [word[0], word[word.len() / 2], word[word.len() - 1], word.len() as u8];
        ((u32::from_le_bytes(letters) | 0x20_2020).wrapping_mul(0x9e37_79b1) >> 21) as usize
    }
}

/// [`Words`], made by the compiler.
macro_rules! list {
    ($words:expr) => {
        &const { $crate::secret::Words::new($words) }
    };
}
pub(crate) use list;

/// In either case.
pub fn is_one_of(word: &[u8], list: &Words) -> bool {
    let is_set = |bit: usize| list.1[bit / 64] >> (bit % 64) & 1 == 1;
    !word.is_empty()
        && is_set(Words::bit(word))
        && list.0.as_bytes().split(|&it| it == b' ').any(|it| it.eq_ignore_ascii_case(word))
}

/// At most `reach` bytes of the line before `at`.
pub fn line_before(text: &[u8], at: usize, reach: usize) -> &[u8] {
    let before = &text[at.saturating_sub(reach)..at];
    &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..]
}

impl Secret {
    /// Whether it is a key that the lines after `text` may continue.
    pub fn may_go_on(&self, text: &[u8]) -> bool {
        let rest = &text[self.span.end..];
        self.kind == "a private key"
            && !text[..self.span.end].ends_with(b"--")
            && memchr::memchr_iter(b'\n', rest).nth(1).is_none()
    }
}
