//! A place in a reply, which moves a line at a time.

use std::borrow::Cow;
use std::ffi::OsStr;

use base::Error;
use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// Without the white space around it.
    pub text: &'a [u8],
    /// Without its newline, but with any CR.
    pub raw: &'a [u8],
    /// From 1.
    pub number: usize,
    /// The offset of its first byte in the reply.
    pub start: usize,
    pub indent: usize,
    pub is_crlf: bool,
}

#[derive(Clone)]
pub struct Lines<'a> {
    pub all: &'a [u8],
    /// The offset of the next line.
    pub at: usize,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(all: &'a [u8]) -> Self {
        Self::below(0, all)
    }

    /// The lines of a block that starts below line `number` of the reply.
    pub fn below(number: usize, all: &'a [u8]) -> Self {
        Self { all, at: 0, number }
    }

    /// Makes `line`, which it has given, the next again.
    pub fn back_to(&mut self, line: Line) {
        (self.at, self.number) = (line.start, line.number - 1);
    }

    pub fn next_filled(&mut self) -> Option<Line<'a>> {
        self.find(|line| !line.text.is_empty())
    }

    pub fn peek_filled(&self) -> Option<Line<'a>> {
        self.clone().next_filled()
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let (start, whole) = (self.at, self.all[self.at..].lines_with_terminator().next()?);
        (self.at, self.number) = (start + whole.len(), self.number + 1);
        let unindented = whole.trim_ascii_start();
        Some(Line {
            text: unindented.trim_ascii_end(),
            raw: whole.strip_suffix(b"\n").unwrap_or(whole),
            number: self.number,
            start,
            indent: whole.len() - unindented.len(),
            is_crlf: whole.ends_with(b"\r\n"),
        })
    }
}

impl Line<'_> {
    /// `text`, which this line opens, with LF if this line shows that the reply was made CRLF.
    pub fn restore<'a>(&self, text: Cow<'a, [u8]>) -> Cow<'a, [u8]> {
        if self.is_crlf { text.replace("\r\n", "\n").into() } else { text }
    }

    /// A line of the edit that this line opens, without the indentation and the CR that they share.
    pub fn inner<'a>(&self, line: &Line<'a>) -> &'a [u8] {
        let text = &line.raw[self.indent.min(line.indent).min(line.raw.len())..];
        text.strip_suffix(b"\r").filter(|_| self.is_crlf).unwrap_or(text)
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        Fault { line: self.number, cause: cause.into() }
    }

    pub fn unclosed(&self, what: &str) -> Fault {
        self.fault(format!("{what} has no end, so the reply seems to be cut off"))
    }
}

/// Why a reply cannot be read.
pub struct Fault {
    pub line: usize,
    pub cause: String,
}

impl Fault {
    pub fn located(self, place: &OsStr) -> Error {
        Error::in_text(place, self.line, 1, self.cause)
    }
}

/// A pattern of ours, over bytes.
pub fn regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

pub fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

pub fn indentation(line: &[u8]) -> &[u8] {
    &line[..line.len() - line.trim_ascii_start().len()]
}
