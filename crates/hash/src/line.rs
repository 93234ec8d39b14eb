//! The lines of a check list, as `sha256sum` writes and reads them.

use super::Digest;

const TAG: &[u8] = b"SHA256";

/// How a line is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// `SHA256 (NAME) = DIGEST`.
    pub tag: bool,
    /// `*` before the name.
    pub binary: bool,
    /// End in NUL, and escape nothing.
    pub zero: bool,
}

impl Style {
    pub fn end(self) -> u8 {
        if self.zero { 0 } else { b'\n' }
    }

    pub fn line(self, digest: &Digest, name: &[u8]) -> Vec<u8> {
        let needs_escapes = !self.zero && name.iter().any(|byte| b"\\\n\r".contains(byte));
        let (mark, name): (&[u8], Vec<u8>) =
            if needs_escapes { (b"\\", escape(name)) } else { (b"", name.to_vec()) };
        let (digits, end) = (digest.to_string().into_bytes(), [self.end()]);
        match (self.tag, self.binary) {
            (true, _) => [mark, TAG, b" (", &name, b") = ", &digits, &end].concat(),
            (false, true) => [mark, &digits, b" *", &name, &end].concat(),
            (false, false) => [mark, &digits, b"  ", &name, &end].concat(),
        }
    }
}

pub fn escape(name: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::with_capacity(name.len());
    for &byte in name {
        match byte {
            b'\\' => escaped.extend(br"\\"),
            b'\n' => escaped.extend(br"\n"),
            b'\r' => escaped.extend(br"\r"),
            _ => escaped.push(byte),
        }
    }
    escaped
}

fn unescape(escaped: &[u8]) -> Option<Vec<u8>> {
    let mut name = Vec::with_capacity(escaped.len());
    let mut bytes = escaped.iter();
    while let Some(&byte) = bytes.next() {
        name.push(match byte {
            0 => return None,
            b'\\' => match bytes.next()? {
                b'\\' => b'\\',
                b'n' => b'\n',
                b'r' => b'\r',
                _ => return None,
            },
            _ => byte,
        });
    }
    Some(name)
}

/// Reads lines. It remembers their form, since that decides what a name's first byte means.
#[derive(Debug, Default)]
pub struct Parser {
    /// Whether one space alone stands before the name, as BSD's `sha256 -r` writes it.
    one_space: Option<bool>,
}

impl Parser {
    /// The digest and name on a line that has lost its ending, or `None` if it is malformed.
    pub fn parse(&mut self, line: &[u8]) -> Option<(Digest, Vec<u8>)> {
        let line = skip_blanks(line);
        let (is_escaped, line) =
            line.strip_prefix(b"\\").map_or((false, line), |rest| (true, rest));
        let (digest, name) = match line.strip_prefix(TAG) {
            Some(rest) => tagged(rest)?,
            None => self.untagged(line)?,
        };
        Some((digest, if is_escaped { unescape(name)? } else { before_nul(name).to_vec() }))
    }

    fn untagged<'a>(&mut self, line: &'a [u8]) -> Option<(Digest, &'a [u8])> {
        let (digits, [b' ' | b'\t', rest @ ..]) = line.split_at_checked(64)? else { return None };
        let digest = Digest::from_hex(digits).filter(|_| !rest.is_empty())?;
        let has_mode = matches!(rest, [b' ' | b'*', _, ..]);
        match *self.one_space.get_or_insert(!has_mode) {
            true => Some((digest, rest)),
            false => has_mode.then(|| (digest, &rest[1..])),
        }
    }
}

fn tagged(rest: &[u8]) -> Option<(Digest, &[u8])> {
    let rest = rest.strip_prefix(b" ").unwrap_or(rest).strip_prefix(b"(")?;
    let close = memchr::memrchr(b')', rest)?;
    let digits = skip_blanks(skip_blanks(&rest[close + 1..]).strip_prefix(b"=")?);
    Some((Digest::from_hex(before_nul(digits))?, &rest[..close]))
}

fn skip_blanks(bytes: &[u8]) -> &[u8] {
    &bytes[bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()..]
}

fn before_nul(bytes: &[u8]) -> &[u8] {
    &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]
}
