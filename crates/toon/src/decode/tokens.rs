//! The tokens of a line, and their JSON (§4, §7.4, §11.2).

use crate::fault::Fault;
use crate::lanes::{Lanes, PADDING};
use crate::number;
use crate::quoting::{self, Escapes, Spec};
use crate::sink::Sink;

/// Part of a line. `text` is padded, and has a newline at or after `end`.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    pub text: &'a [u8],
    pub start: usize,
    pub end: usize,
}

impl<'a> Span<'a> {
    #[inline(always)]
    pub fn bytes(self) -> &'a [u8] {
        &self.text[self.start..self.end]
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline(always)]
    pub fn until(self, end: usize) -> Self {
        Self { end, ..self }
    }

    /// From `start` on, less leading spaces.
    #[inline(always)]
    pub fn from(self, mut start: usize) -> Self {
        while start < self.end && self.text[start] == b' ' {
            start += 1;
        }
        Self { start, ..self }
    }

    #[inline(always)]
    pub fn trim_end(mut self) -> Self {
        while self.end > self.start && self.text[self.end - 1] == b' ' {
            self.end -= 1;
        }
        self
    }

    /// The first of `wanted` outside quotes (§5.2).
    pub fn find_unquoted(self, wanted: impl Fn(u8) -> bool) -> Option<usize> {
        let (mut at, mut is_quoted) = (self.start, false);
        while at < self.end {
            match self.text[at] {
                b'"' => is_quoted = !is_quoted,
                b'\\' if is_quoted => at += 1,
                byte if !is_quoted && wanted(byte) => return Some(at),
                _ => {}
            }
            at += 1;
        }
        None
    }

    /// The string that this token stands for. `plain` is scratch space.
    pub fn string<'p>(self, plain: &'p mut Vec<u8>) -> Result<&'p [u8], Fault>
    where
        'a: 'p,
    {
        if !self.bytes().starts_with(b"\"") {
            return Ok(self.bytes());
        }
        match quoting::unquote(&self.text[..self.end], self.start, Escapes::Toon(Spec::V4), plain)?
        {
            end if end < self.end => Err(Fault::new(end, "text follows the closing quote")),
            _ => Ok(plain),
        }
    }
}

/// Writes tokens as JSON.
pub struct Writer<'a> {
    pub sink: Sink<'a>,
    pub plain: Vec<u8>,
}

impl Writer<'_> {
    /// One value, with no space around it.
    #[inline(always)]
    pub fn scalar(&mut self, lanes: impl Lanes, token: Span) -> Result<(), Fault> {
        match self.usual_scalar(lanes, token, b'\n') {
            Some(_) => Ok(()),
            None => self.any_scalar(token),
        }
    }

    /// The first cell of `rest`. Gives the offset of the delimiter behind it, or the end of `rest`.
    #[inline(always)]
    pub fn cell(&mut self, lanes: impl Lanes, rest: Span, delimiter: u8) -> Result<usize, Fault> {
        if let Some(end) = self.usual_scalar(lanes, rest, delimiter) {
            return Ok(end);
        }
        let end = rest.find_unquoted(|byte| byte == delimiter).unwrap_or(rest.end);
        let token = rest.until(end).from(rest.start).trim_end();
        self.scalar(lanes, token).map(|()| end)
    }

    /// Writes the value at the start of `rest` if it can be copied and ends right at `delimiter` or
    /// at the end of `rest`; says where.
    #[inline(always)]
    fn usual_scalar(&mut self, lanes: impl Lanes, rest: Span, delimiter: u8) -> Option<usize> {
        let Span { text, start, end: limit } = rest;
        let is_end = |end: usize| end == limit || end < limit && text[end] == delimiter;
        match text[start] {
            _ if start == limit => return None,
            b'"' => {
                let end = quoting::copied_end(lanes, text, start).filter(|&end| is_end(end))?;
                self.sink.copy(text, start, end);
                return Some(end);
            }
            b'-' | b'0'..=b'9' => match number::scan(lanes, text, start) {
                Some(number) if is_end(number.end) => {
                    match number.is_canonical {
                        true => self.sink.copy(text, start, number.end),
                        false => number::write_canonical(&text[start..number.end], &mut self.sink),
                    }
                    return Some(number.end);
                }
                _ => {}
            },
            b' ' => return None,
            _ => {}
        }
        let end = lanes.find(text, start, [b'"', b'\\', delimiter]).min(limit);
        if !is_end(end) || end > start && text[end - 1] == b' ' {
            return None;
        }
        let quotes = usize::from(!quoting::is_keyword(&text[start..end]));
        self.sink.between::<PADDING>((b"\" ", quotes), text, start..end, (b"\" ", quotes));
        Some(end)
    }

    /// What `usual_scalar` leaves of a trimmed token is always a string.
    #[cold]
    fn any_scalar(&mut self, token: Span) -> Result<(), Fault> {
        quoting::quote(token.string(&mut self.plain)?, Escapes::Json, |piece| self.sink.put(piece));
        Ok(())
    }
}
