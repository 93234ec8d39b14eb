//! The strings, numbers and keywords of JSON.

use super::node::{Kind, Node};
use super::parse::{Frame, Parser, Within};
use crate::fault::Fault;
use crate::lanes::{Lanes, PADDING, WIDTH, block};
use crate::number;
use crate::quoting::{self, Escapes};

/// The end of the keyword or short canonical number at `start`, if one is there.
#[inline(always)]
fn usual_word(lanes: impl Lanes, text: &[u8], start: usize) -> Option<usize> {
    let bytes = block(text, start);
    match bytes[0] {
        ..=b'9' => number::canonical_length(lanes, bytes).map(|length| start + length),
        _ if bytes.starts_with(b"null") || bytes.starts_with(b"true") => Some(start + 4),
        _ => bytes.starts_with(b"false").then_some(start + 5),
    }
}

impl Parser<'_> {
    /// The offset behind the string at `start`; whether it has a character that TOON quotes; and
    /// whether it has an escape that TOON writes differently.
    #[inline(always)]
    pub(super) fn scan_string(
        &mut self,
        lanes: impl Lanes,
        start: usize,
    ) -> Result<(usize, bool, bool), Fault> {
        let delimiter = self.options.dialect.delimiter as u8;
        let (mut at, mut syntax, mut is_escaped) = (start + 1, 0, false);
        loop {
            let text = self.reach(at)?;
            let bytes = block(text, at);
            let stops = lanes.any_of(bytes, *b"\"\\") | lanes.within(bytes, 0, 0x1f);
            let before_stop = stops.wrapping_sub(1) & !stops;
            syntax |= lanes.any_of(bytes, [b':', b'[', b']', b'{', b'}', delimiter]) & before_stop;
            if stops == 0 {
                at += WIDTH;
                continue;
            }
            at += stops.trailing_zeros() as usize;
            match text[at] {
                b'"' => return Ok((at + 1, syntax != 0, is_escaped)),
                b'\\' if quoting::is_common_escape(text[at + 1]) => (at, syntax) = (at + 2, 1),
                b'\\' => (at, is_escaped) = (quoting::escape_at(text, at, Escapes::Json)?.1, true),
                _ if at >= self.size => {
                    return Err(Fault::new(start, "invalid JSON: the string has no closing quote"));
                }
                _ => {
                    return Err(Fault::new(
                        at,
                        "invalid JSON: a line break or control character in a string",
                    ));
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn string(&mut self, lanes: impl Lanes, start: usize) -> Result<usize, Fault> {
        let (end, has_syntax, is_escaped) = self.scan_string(lanes, start)?;
        let inside = &self.text[start + 1..end - 1];
        let is_bare = !is_escaped
            && !has_syntax
            && !quoting::looks_special(inside, self.options.dialect.spec);
        let kind = if is_escaped { Kind::Escaped } else { Kind::Verbatim };
        self.scalar(kind, start + usize::from(is_bare), end - usize::from(is_bare))?;
        Ok(end)
    }

    /// A number or a keyword, and in an array those that make a `Kind::Run` with it.
    #[inline(always)]
    pub(super) fn words(
        &mut self,
        lanes: impl Lanes,
        frame: &mut Frame,
        start: usize,
    ) -> Result<usize, Fault> {
        let Some(mut end) = usual_word(lanes, self.text, start) else {
            return self.any_number(start);
        };
        let mut kind = Kind::Verbatim;
        while frame.within == Within::Array
            && self.text[end] == b','
            && end - start < Node::LARGEST - PADDING
            && let Some(next) = usual_word(lanes, self.reach(end + 1)?, end + 1)
        {
            (end, kind, frame.count) = (next, Kind::Run, frame.count + 1);
        }
        self.tape.push(Node::new(kind, start, end - start));
        Ok(end)
    }

    fn any_number(&mut self, start: usize) -> Result<usize, Fault> {
        loop {
            match number::length(&self.text[start..]) {
                None => return Err(self.unexpected(start, "a value")),
                Some(length) if length < WIDTH || self.has_arrived(start + length) => {
                    self.scalar(Kind::Number, start, start + length)?;
                    return Ok(start + length);
                }
                // It may go on in what is still to come.
                Some(_) => self.wait_for_all()?,
            }
        }
    }

    #[inline(always)]
    fn scalar(&mut self, kind: Kind, start: usize, end: usize) -> Result<(), Fault> {
        if end - start > Node::LARGEST {
            return Err(Fault::new(start, "the value is longer than the limit of 512 MiB"));
        }
        self.tape.push(Node::new(kind, start, end - start));
        Ok(())
    }
}
