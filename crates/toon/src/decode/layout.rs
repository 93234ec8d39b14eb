//! Laying out minified JSON as it streams by.

use base::{Drain, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Compact,
    /// Two spaces for each level, as `jq` writes.
    Pretty,
    /// Each item of a root array on a line of its own.
    Lines,
}

/// An unfinished line is held back up to this size, so that an error leaves only whole ones.
const LONGEST_HELD: usize = 4 << 20;

pub struct Styler<'a> {
    layout: Layout,
    drain: &'a mut Drain<'a>,
    styled: Vec<u8>,
    depth: usize,
    /// The last byte outside a string.
    last: u8,
    in_string: bool,
    after_backslash: bool,
    /// Whether the root is an array that is being split into lines.
    is_splitting: bool,
    is_mid_line: bool,
}

impl<'a> Styler<'a> {
    pub fn new(layout: Layout, drain: &'a mut Drain<'a>) -> Self {
        let (in_string, after_backslash, is_splitting, is_mid_line) = (false, false, false, false);
        Self {
            layout,
            drain,
            styled: Vec::new(),
            depth: 0,
            last: 0,
            in_string,
            after_backslash,
            is_splitting,
            is_mid_line,
        }
    }

    pub fn write(&mut self, json: &[u8]) -> Result<()> {
        if self.layout == Layout::Compact {
            return (self.drain)(json);
        }
        // Indentation can be a thousand times the size of what it indents.
        for piece in json.chunks(if self.layout == Layout::Pretty { 4096 } else { 1 << 16 }) {
            self.style(piece);
            if self.styled.len() >= 1 << 16 {
                self.hand_over()?;
            }
        }
        self.hand_over()
    }

    fn hand_over(&mut self) -> Result<()> {
        let ready = match self.layout == Layout::Lines && self.styled.len() < LONGEST_HELD {
            true => memchr::memrchr(b'\n', &self.styled).map_or(0, |newline| newline + 1),
            false => self.styled.len(),
        };
        (self.drain)(&self.styled[..ready])?;
        self.styled.drain(..ready);
        Ok(())
    }

    fn style(&mut self, mut json: &[u8]) {
        while let Some(&byte) = json.first() {
            let mut length = 1;
            if !self.in_string {
                self.in_string = byte == b'"';
                if self.layout == Layout::Pretty {
                    self.pretty(byte)
                } else {
                    self.lines(byte)
                }
                self.last = byte;
            } else {
                if !std::mem::take(&mut self.after_backslash) {
                    length = memchr::memchr2(b'"', b'\\', json).map_or(json.len(), |stop| stop + 1);
                    (self.in_string, self.after_backslash) =
                        (json[length - 1] != b'"', json[length - 1] == b'\\');
                }
                self.styled.extend_from_slice(&json[..length]);
            }
            json = &json[length..];
        }
    }

    fn pretty(&mut self, byte: u8) {
        let (was_opening, is_closing) =
            (matches!(self.last, b'[' | b'{'), matches!(byte, b']' | b'}'));
        self.depth -= usize::from(is_closing);
        if self.last == b',' || was_opening != is_closing {
            self.styled.push(b'\n');
            self.styled.resize(self.styled.len() + 2 * self.depth, b' ');
        }
        self.depth += usize::from(matches!(byte, b'[' | b'{'));
        self.styled.push(byte);
        if byte == b':' {
            self.styled.push(b' ');
        }
    }

    fn lines(&mut self, byte: u8) {
        self.is_splitting |= self.depth == 0 && byte == b'[';
        let is_closing = matches!(byte, b']' | b'}');
        let is_roots_own = self.depth == 0 || self.depth == 1 && (is_closing || byte == b',');
        self.depth =
            self.depth + usize::from(matches!(byte, b'[' | b'{')) - usize::from(is_closing);
        if !(self.is_splitting && is_roots_own) {
            self.styled.push(byte);
            self.is_mid_line = true;
        }
        if self.is_splitting && self.is_mid_line && (is_roots_own || is_closing && self.depth == 1)
        {
            self.styled.push(b'\n');
            self.is_mid_line = false;
        }
    }

    /// After an error: a scalar item that is whole stands, though nothing has ended its line.
    pub fn abandon(mut self) {
        if self.is_splitting && self.is_mid_line && self.depth == 1 && !self.in_string {
            self.styled.push(b'\n');
            let _ = (self.drain)(&self.styled); // the first error is the one to report
        }
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.is_splitting {
            self.styled.push(b'\n');
        }
        (self.drain)(&self.styled)
    }
}
