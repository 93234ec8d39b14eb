//! The input as valid UTF-8: its start held for a look, and the rest in blocks.

use std::io::Read;

use base::{At, Error, Reader};

use crate::stop::Stop;

/// An input up to this size is always held whole.
const START: usize = 1 << 20;
const BLOCK: usize = 128 << 10;
/// For the kinds that cannot stream.
const MOST_MEBIBYTES: usize = 64;

pub struct Input<'a> {
    reader: Reader<'a>,
    /// Between reads, the first bytes of a character whose last have not come.
    raw: Vec<u8>,
    text: String,
    /// How much of `text` has been handed out.
    taken: usize,
    has_ended: bool,
    pub bytes: u64,
    pub invalid_bytes: u64,
    has_start: bool,
}

impl<'a> Input<'a> {
    pub fn new(reader: Reader<'a>) -> Result<Self, Error> {
        let mut input = Self {
            reader,
            raw: Vec::with_capacity(BLOCK),
            text: String::new(),
            taken: 0,
            has_ended: false,
            bytes: 0,
            invalid_bytes: 0,
            has_start: true,
        };
        input.hold(START)?;
        Ok(input)
    }

    /// The start of the input, until a read goes past it.
    pub fn held(&self) -> &str {
        &self.text
    }

    pub fn whole(&self) -> Option<&str> {
        (self.has_ended && self.has_start).then_some(&self.text)
    }

    pub fn hold(&mut self, bytes: usize) -> Result<(), Error> {
        while !self.has_ended && self.text.len() < bytes {
            self.read_block()?;
        }
        Ok(())
    }

    pub fn hold_whole(&mut self) -> Result<&str, Stop> {
        self.hold(MOST_MEBIBYTES << 20)?;
        self.whole().ok_or_else(|| Stop::NotOfKind(format!("it has {MOST_MEBIBYTES} MiB or more")))
    }

    /// For the kinds whose structure is in their lines.
    pub fn hold_lines(&mut self) -> Result<&str, Stop> {
        let text = self.hold_whole()?;
        match !text.contains('\n') && text.contains('\r') {
            true => Err(Stop::NotOfKind("its lines end in bare carriage returns".to_owned())),
            false => Ok(text),
        }
    }

    /// A kind gives up only while the start is still held.
    pub fn rewind(&mut self) {
        debug_assert!(self.has_start);
        self.taken = 0;
    }

    pub fn next_block(&mut self) -> Result<Option<&str>, Error> {
        self.take(|rest| rest.floor_char_boundary(BLOCK))
    }

    /// A line with its line feed. One that crosses blocks comes in parts.
    pub fn next_line_part(&mut self) -> Result<Option<&str>, Error> {
        self.take(|rest| {
            let rest = &rest[..rest.floor_char_boundary(BLOCK)];
            memchr::memchr(b'\n', rest.as_bytes()).map_or(rest.len(), |at| at + 1)
        })
    }

    fn take(&mut self, length: impl Fn(&str) -> usize) -> Result<Option<&str>, Error> {
        while self.taken == self.text.len() {
            if self.has_ended {
                return Ok(None);
            }
            self.text.clear();
            (self.taken, self.has_start) = (0, false);
            self.read_block()?;
        }
        let start = self.taken;
        self.taken += length(&self.text[start..]);
        Ok(Some(&self.text[start..self.taken]))
    }

    fn read_block(&mut self) -> Result<(), Error> {
        let wanted = BLOCK - self.raw.len();
        let read = self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.raw);
        let read = read.at(self.reader.name())?;
        self.bytes += read as u64;
        self.has_ended = read < wanted;

        let mut rest = &self.raw[..];
        if let Ok(text) = simdutf8::basic::from_utf8(rest) {
            self.text.push_str(text);
            rest = &[];
        }
        for chunk in rest.utf8_chunks() {
            self.text.push_str(chunk.valid());
            rest = &rest[chunk.valid().len()..];
            let invalid = chunk.invalid().len();
            if invalid == rest.len() && !self.has_ended {
                break;
            }
            // U+FFFD has three bytes, and could give the output more tokens than the input.
            self.text.extend(std::iter::repeat_n('?', invalid));
            self.invalid_bytes += invalid as u64;
            rest = &rest[invalid..];
        }
        let used = self.raw.len() - rest.len();
        self.raw.drain(..used);
        Ok(())
    }
}
