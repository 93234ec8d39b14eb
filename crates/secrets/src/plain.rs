//! A text as a model reads it: without colour codes, and with entities and escapes undone.

use std::ops::Range;

use crate::secret::{is_alphanumeric, run, window};

const ESC: u8 = 0x1b;

const ENTITIES: &str = "amp& lt< gt> quot\" apos' commat@ colon: sol/ equals= lowbar_ plus+ \
    period. num# excl! percnt% dollar$ ast* quest? semi; comma, hyphen- dash-";

pub struct Plain {
    pub text: Vec<u8>,
    /// For each change: where it ends in `text` and in the original, and whether it left a byte.
    changes: Vec<(usize, usize, bool)>,
}

impl Plain {
    /// Nothing, if `original` is plain already.
    pub fn of(original: &[u8]) -> Option<Self> {
        let mut plain = Self { text: Vec::new(), changes: Vec::new() };
        let (mut done, mut free) = (0, 0);
        for at in memchr::memchr3_iter(ESC, b'&', b'\\', original) {
            let (length, byte) = match &original[at..] {
                _ if at < free => continue,
                [b'\\', b'\\', ..] => {
                    free = at + 2;
                    continue;
                }
                [b'\\', b'/', ..] => (2, Some(b'/')),
                [b'\\', b'u', b'0', b'0', b'1', b'b' | b'B', rest @ ..] => (6 + code(rest), None),
                [b'\\', b'u', b'0', b'0', a, b, ..] if let Some(byte) = ascii(&[*a, *b], 16) => {
                    (6, Some(byte))
                }
                [b'&', rest @ ..] if let Some((length, byte)) = entity(rest) => {
                    (length + 2, Some(byte))
                }
                [ESC, rest @ ..] => (1 + code(rest), None),
                _ => continue,
            };
            plain.text.reserve(original.len() - done);
            plain.text.extend_from_slice(&original[done..at]);
            plain.text.extend(byte);
            (done, free) = (at + length, at + length);
            plain.changes.push((plain.text.len(), done, byte.is_some()));
        }
        plain.changes.first()?;
        plain.text.extend_from_slice(&original[done..]);
        Some(plain)
    }

    /// The places where two words were joined, as a colour code stood between them.
    pub fn joints(&self) -> impl Iterator<Item = usize> {
        let places = self.changes.iter().filter(|it| !it.2 && it.0 > 0).map(|it| it.0);
        places.filter(|&at| is_alphanumeric(self.text[at - 1]))
    }

    /// Where `span` stands in the original, without the colour codes at its ends.
    pub fn original(&self, span: &Range<usize>) -> Range<usize> {
        let after = |count: usize, at: usize| match count.checked_sub(1) {
            Some(last) => self.changes[last].1 + (at - self.changes[last].0),
            None => at,
        };
        let to_start = self.changes.partition_point(|it| it.0 <= span.start);
        let to_end = self.changes.partition_point(|it| it.0 < span.end || it.0 == span.end && it.2);
        after(to_start, span.start)..after(to_end, span.end)
    }
}

/// The length of the terminal's code that follows an ESC. A link's URL is left to be searched.
fn code(rest: &[u8]) -> usize {
    match rest {
        [b'[', tail @ ..] => {
            let length = run(window(tail, 0, 64), |byte| (0x20..0x40).contains(&byte));
            1 + length + usize::from(tail.get(length).is_some_and(u8::is_ascii_graphic))
        }
        [b'(', b'B', ..] => 2,
        _ => 0,
    }
}

/// The length of what stands between `&` and `;`, and its meaning.
fn entity(rest: &[u8]) -> Option<(usize, u8)> {
    let name =
        &rest[..run(window(rest, 0, 8), |byte| byte.is_ascii_alphanumeric() || byte == b'#')];
    let byte = match name {
        _ if rest.get(name.len()) != Some(&b';') => None,
        [b'#', b'x' | b'X', digits @ ..] => ascii(digits, 16),
        [b'#', digits @ ..] => ascii(digits, 10),
        _ => ENTITIES.split(' ').find_map(|it| match it.as_bytes().strip_prefix(name)? {
            &[byte] => Some(byte),
            _ => None,
        }),
    };
    Some((name.len(), byte?))
}

fn ascii(digits: &[u8], radix: u32) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, radix).ok().filter(u8::is_ascii)
}
