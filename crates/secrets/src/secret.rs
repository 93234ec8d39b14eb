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

pub fn is_url_safe(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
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
