//! Strings: when TOON quotes them (§7), and the escapes of TOON and JSON.

use bstr::ByteSlice;

use crate::fault::Fault;
use crate::lanes::Lanes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Delimiter {
    #[default]
    Comma = b',',
    Tab = b'\t',
    Pipe = b'|',
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spec {
    V3,
    #[default]
    V4,
}

/// What decides how a string is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub delimiter: Delimiter,
    pub spec: Spec,
}

/// A set of escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    Json,
    Toon(Spec),
}

/// Whether a value must be quoted for how it starts or ends, or for what it could be taken for.
#[inline(always)]
pub fn looks_special(text: &[u8], spec: Spec) -> bool {
    let (Some(&first), Some(&last)) = (text.first(), text.last()) else { return true };
    let by_start = match first {
        b' ' | b'-' | b'#' => true,
        b'+' | b'0'..=b'9' => last.is_ascii_digit() && is_numeric_like(text),
        _ => is_keyword(text),
    };
    by_start || last == b' ' || spec == Spec::V3 && has_wide_space_at_an_end(text)
}

#[inline(always)]
pub fn is_keyword(text: &[u8]) -> bool {
    text == b"true" || text == b"null" || text == b"false"
}

/// Decoders of 3.0 trim all that JavaScript calls white space.
fn has_wide_space_at_an_end(text: &[u8]) -> bool {
    let ends = [text.chars().next(), text.chars().next_back()];
    ends.into_iter().flatten().any(|c| c.is_whitespace() || c == '\u{feff}')
}

fn is_numeric_like(text: &[u8]) -> bool {
    fn after_digits(text: &[u8]) -> Option<&[u8]> {
        let count = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        (count > 0).then(|| &text[count..])
    }
    fn after_signed(text: &[u8]) -> Option<&[u8]> {
        after_digits(if let [b'+' | b'-', rest @ ..] = text { rest } else { text })
    }
    let rest = after_signed(text)
        .and_then(|rest| rest.strip_prefix(b".").map_or(Some(rest), after_digits));
    matches!(rest, Some([]))
        || matches!(rest, Some([b'e' | b'E', power @ ..]) if after_signed(power) == Some(b""))
}

pub fn needs_quotes(text: &[u8], dialect: Dialect) -> bool {
    let is_syntax = |byte: u8| {
        matches!(byte, ..0x20 | b':' | b'"' | b'\\' | b'[' | b']' | b'{' | b'}')
            | (byte == dialect.delimiter as u8)
    };
    looks_special(text, dialect.spec)
        || text.iter().fold(false, |found, &byte| found | is_syntax(byte))
}

/// Whether a key goes without quotes (§7.3).
pub fn is_bare_key(key: &[u8]) -> bool {
    matches!(key.first(), Some(b'A'..=b'Z' | b'a'..=b'z' | b'_'))
        && key.iter().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.'))
}

/// Hands `put` the pieces of `text` in quotes.
pub fn quote(mut text: &[u8], escapes: Escapes, mut put: impl FnMut(&[u8])) {
    put(b"\"");
    while let Some(at) = text.iter().position(|byte| matches!(byte, ..0x20 | b'"' | b'\\')) {
        put(&text[..at]);
        match (text[at], escapes) {
            (b'"', _) => put(br#"\""#),
            (b'\\', _) => put(br"\\"),
            (b'\n', _) => put(br"\n"),
            (b'\r', _) => put(br"\r"),
            (b'\t', _) => put(br"\t"),
            (0x08, Escapes::Json) => put(br"\b"),
            (0x0c, Escapes::Json) => put(br"\f"),
            (control, Escapes::Toon(Spec::V3)) => put(&[control]), // 3.0 has no `\u`
            (control, _) => {
                let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
                put(&[b'\\', b'u', b'0', b'0', digit(control >> 4), digit(control & 15)]);
            }
        }
        text = &text[at + 1..];
    }
    put(text);
    put(b"\"");
}

/// Whether `\` and this byte mean the same in JSON and TOON, and are how both write it.
#[inline(always)]
pub fn is_common_escape(byte: u8) -> bool {
    matches!(byte, b'"' | b'\\' | b'n' | b'r' | b't')
}

/// The offset behind the quoted string at `start`, if JSON and TOON write it the same way.
#[inline(always)]
pub fn copied_end(lanes: impl Lanes, padded: &[u8], start: usize) -> Option<usize> {
    let mut at = lanes.find(padded, start + 1, *b"\"\\");
    while padded[at] == b'\\' && is_common_escape(padded[at + 1]) {
        at = lanes.find(padded, at + 2, *b"\"\\");
    }
    (padded[at] == b'"').then_some(at + 1)
}

/// The character that the backslash at `at` starts, and where its escape ends.
pub(crate) fn escape_at(text: &[u8], at: usize, escapes: Escapes) -> Result<(char, usize), Fault> {
    let is_json = escapes == Escapes::Json;
    let unit = |at: usize| {
        let digits = text.get(at..at + 6)?.strip_prefix(br"\u")?;
        digits
            .iter()
            .try_fold(0, |unit: u32, &digit| Some(unit << 4 | char::from(digit).to_digit(16)?))
    };
    let plain = match text.get(at + 1) {
        Some(&same @ (b'"' | b'\\')) => char::from(same),
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'/') if is_json => '/',
        Some(b'b') if is_json => '\x08',
        Some(b'f') if is_json => '\x0c',
        Some(b'u') => {
            let high = unit(at).ok_or_else(|| Fault::new(at, "\\u needs four hex digits"))?;
            let (code, length) = match high {
                0xd800..0xdc00 if is_json => match unit(at + 6) {
                    Some(low @ 0xdc00..0xe000) => {
                        (0x10000 + ((high - 0xd800) << 10) + low - 0xdc00, 12)
                    }
                    _ => (high, 6),
                },
                _ => (high, 6),
            };
            let cause = if is_json {
                "a lone surrogate, which is no character"
            } else {
                "TOON has no surrogate escapes"
            };
            return Ok((char::from_u32(code).ok_or_else(|| Fault::new(at, cause))?, at + length));
        }
        _ => {
            let shown = text[at + 1..].chars().next().unwrap_or(' ');
            return Err(Fault::new(at, format!("invalid escape \\{shown}")));
        }
    };
    Ok((plain, at + 2))
}

/// Makes `plain` the string whose opening quote is at `start`, and gives the offset behind it.
pub(crate) fn unquote(
    text: &[u8],
    start: usize,
    escapes: Escapes,
    plain: &mut Vec<u8>,
) -> Result<usize, Fault> {
    plain.clear();
    let mut at = start + 1;
    loop {
        if text.get(at) != Some(&b'\\') {
            let run = memchr::memchr2(b'"', b'\\', &text[at..]);
            let run = run.ok_or_else(|| Fault::new(start, "the string has no closing quote"))?;
            plain.extend_from_slice(&text[at..at + run]);
            at += run;
        }
        if text[at] == b'"' {
            return Ok(at + 1);
        }
        let (c, next) = escape_at(text, at, escapes)?;
        plain.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        at = next;
    }
}
