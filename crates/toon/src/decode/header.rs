//! Array and table headers (§6).

use base::text;

use super::keys::Keys;
use super::reply::MARKER;
use super::tokens::Span;
use crate::fault::{Fault, TOO_DEEP};
use crate::lanes::PADDING;
use crate::quoting::{self, Escapes};

/// Whether a document whose first line is `line` is JSON: no JSON value is also a header.
pub fn is_json(line: &[u8]) -> bool {
    match line {
        [b'{', ..] => true,
        b"[]" | MARKER => false,
        [b'[', rest @ ..] => match rest.iter().position(|byte| b"]\"[{:|".contains(byte)) {
            Some(at) if rest[at] == b']' => {
                !matches!(rest[at + 1..].trim_ascii_start(), [b':' | b'{', ..])
            }
            Some(at) => !b":|".contains(&rest[at]),
            None => true,
        },
        _ => false,
    }
}

/// `[N]`, `[N:]`, and the same with a delimiter.
#[derive(Clone, Copy)]
pub struct Brackets {
    /// Saturated: a length that does not fit is simply never met. Only a loose header has none.
    pub length: Option<u64>,
    pub is_keyed: bool,
    pub delimiter: u8,
    /// The offset behind `]`.
    pub end: usize,
}

impl Brackets {
    /// `text[start]` is `[`.
    #[inline(always)]
    pub fn parse(text: &[u8], start: usize) -> Result<Self, Fault> {
        // Where there are many arrays, most are short.
        if let Some(&[_, digit @ b'0'..=b'9', b']']) = text[start..].first_chunk() {
            let length = Some(u64::from(digit - b'0'));
            return Ok(Self { length, is_keyed: false, delimiter: b',', end: start + 3 });
        }
        let (mut at, mut length) = (start + 1, 0u64);
        while let digit @ b'0'..=b'9' = text[at] {
            length = length.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
            at += 1;
        }
        if at == start + 1 || text[start + 1] == b'0' && at > start + 2 {
            return Err(Fault::new(start + 1, "a header's length is digits, with no leading zero"));
        }
        let is_keyed = text[at] == b':';
        at += usize::from(is_keyed);
        let delimiter = if let symbol @ (b'\t' | b'|') = text[at] { symbol } else { b',' };
        at += usize::from(delimiter != b',');
        match text[at] {
            b']' => Ok(Self { length: Some(length), is_keyed, delimiter, end: at + 1 }),
            _ => Err(Fault::new(at, "expected ']' after the header's length")),
        }
    }

    /// What is written for brackets besides: `[2,]`, `[#2]`, `[]`, or nothing before the `{`.
    /// `header` starts with `[` or `{`.
    pub fn parse_loose(header: Span) -> Option<Self> {
        let (inside, end) = match header.bytes() {
            [b'[', rest @ ..] => {
                let inside = &rest[..memchr::memchr(b']', rest)?];
                (inside.strip_prefix(b"#").unwrap_or(inside), header.start + inside.len() + 2)
            }
            _ => (&[][..], header.start),
        };
        let (digits, marks) =
            inside.split_at(inside.iter().take_while(|it| it.is_ascii_digit()).count());
        let length = match digits {
            [] => None,
            [b'0', _, ..] => return None,
            _ => Some(str::from_utf8(digits).ok()?.parse().unwrap_or(u64::MAX)),
        };
        let delimiter = match marks.strip_prefix(b":").unwrap_or(marks) {
            [symbol @ (b',' | b'\t' | b'|')] => *symbol,
            [] if header.text[end] == b'{' => {
                let first = header.from(end).find_unquoted(|byte| b",|\t".contains(&byte));
                first.map_or(b',', |at| header.text[at])
            }
            [] => b',',
            _ => return None,
        };
        Some(Self { length, is_keyed: marks.starts_with(b":"), delimiter, end })
    }
}

#[cold]
pub fn repeated(noun: &str, name: &[u8], at: usize) -> Fault {
    let name = text::excerpt(name);
    Fault::new(at, format!("the {noun} \"{name}\" is repeated"))
}

/// A field list, as the JSON that stands around a row's cells.
#[derive(Default)]
pub struct Fields {
    /// Padded.
    pub json: Vec<u8>,
    /// What goes before cell `n` ends at `ends[n]`. The last end is of what goes behind them all.
    pub ends: Vec<usize>,
    /// The names that were repeated, where that is allowed.
    pub repeats: Vec<Vec<u8>>,
    /// The text that all this was made of, and the delimiter and room that it was read with.
    source: (Vec<u8>, u8, usize),
    keys: Keys,
    plain: Vec<u8>,
}

impl Fields {
    pub fn width(&self) -> usize {
        self.ends.len() - 1
    }

    /// Reads the list that `line` starts with, and gives the offset behind it.
    /// A row may nest `room` levels deep.
    pub fn parse(
        &mut self,
        line: Span,
        delimiter: u8,
        room: usize,
        may_repeat: bool,
    ) -> Result<usize, Fault> {
        // The tables in a list of objects mostly have the same fields.
        let (known, known_delimiter, known_room) = &mut self.source;
        if !known.is_empty()
            && (*known_delimiter, *known_room) == (delimiter, room)
            && line.bytes().starts_with(known)
        {
            return Ok(line.start + known.len());
        }
        known.clear();
        (*known_delimiter, *known_room) = (delimiter, room);
        self.json.clear();
        self.ends.clear();
        let end = self.group(line, delimiter, room, may_repeat)?;
        self.ends.push(self.json.len());
        self.json.extend([0; PADDING]);
        if self.repeats.is_empty() {
            self.source.0.extend_from_slice(line.until(end).bytes());
        }
        Ok(end)
    }

    fn group(
        &mut self,
        line: Span,
        delimiter: u8,
        room: usize,
        may_repeat: bool,
    ) -> Result<usize, Fault> {
        let room = room.checked_sub(1).ok_or_else(|| Fault::new(line.start, TOO_DEEP))?;
        let (mut at, names) = (line.start, self.keys.open());
        self.json.push(b'{');
        loop {
            let rest = line.from(at + 1);
            at = rest
                .find_unquoted(|byte| b"{},|\t".contains(&byte))
                .ok_or_else(|| Fault::new(line.end, "the field list has no closing '}'"))?;
            let token = rest.until(at).trim_end();
            let has_group = line.text[at] == b'{';
            if token.is_empty() {
                return Err(Fault::new(at, "the field has no name"));
            }
            if has_group && token.end < at {
                return Err(Fault::new(token.end, "a space stands between the field and its '{'"));
            }

            let start = self.json.len();
            quoting::quote(token.string(&mut self.plain)?, Escapes::Json, |piece| {
                self.json.extend_from_slice(piece)
            });
            if !self.keys.insert(names, &self.json, start, self.json.len()) {
                let name = &self.json[start + 1..self.json.len() - 1];
                if !may_repeat {
                    return Err(repeated("field", name, token.start));
                }
                self.repeats.push(name.to_vec());
            }
            self.json.push(b':');
            match has_group {
                true => {
                    at = line.from(self.group(line.from(at), delimiter, room, may_repeat)?).start
                }
                false => self.ends.push(self.json.len()),
            }
            match line.text[at] {
                b'}' => break,
                byte if byte == delimiter => self.json.push(b','),
                _ => {
                    let expected = char::from(delimiter);
                    return Err(Fault::new(
                        at,
                        format!("expected the header's delimiter {expected:?}, or '}}'"),
                    ));
                }
            }
        }
        self.keys.close(names);
        self.json.push(b'}');
        Ok(at + 1)
    }
}
