//! The input as text: its start held for a look, and the rest in blocks.

use std::io::Read;
use std::path::Path;

use base::{At, Drain, Error, Reader};
use document::{Decoder, NotText};

use crate::screen::{Screen, Secrets};

/// An input up to this size is always held whole.
const START: usize = 1 << 20;
const BLOCK: usize = 128 << 10;
/// For the kinds that cannot stream.
const MOST_MEBIBYTES: usize = 64;

/// Some bytes, and how to read them.
pub struct Source<'a> {
    pub reader: Reader<'a>,
    pub decoder: Decoder,
    pub secrets: Secrets,
    /// Gets all the text as it is decoded, for a caller that counts it.
    pub copy: Option<Box<Drain<'a>>>,
}

impl<'a> From<Reader<'a>> for Source<'a> {
    fn from(reader: Reader<'a>) -> Self {
        Self { reader, decoder: Decoder::default(), secrets: Secrets::Redact, copy: None }
    }
}

/// Why a kind did not finish.
pub enum Stop {
    Failed(Error),
    NotOfKind(String),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Input<'a> {
    source: Source<'a>,
    stream: document::Stream,
    pub screen: Screen,
    /// Whether the text passes through `screen` as it is read.
    is_screened: bool,
    raw: Vec<u8>,
    text: String,
    /// How much of `text` has been handed out.
    taken: usize,
    has_ended: bool,
    pub bytes: u64,
    has_start: bool,
}

impl<'a> Input<'a> {
    pub fn new(mut source: Source<'a>, path: Option<&Path>) -> Result<Self, Error> {
        let (mut raw, name) = (Vec::new(), source.reader.name().to_owned());
        source.reader.by_ref().take(START as u64).read_to_end(&mut raw).at(&name)?;
        let stream = decoding(source.decoder, &raw).map_err(|reason| reason.at(&name))?;
        let mut input = Self {
            screen: Screen::new(source.secrets, &name, path),
            source,
            stream,
            is_screened: false,
            text: String::new(),
            taken: 0,
            has_ended: raw.len() < START,
            raw,
            bytes: 0,
            has_start: true,
        };
        input.decode()?;
        Ok(input)
    }

    /// Redacts what is held, and all that follows.
    pub fn redact(&mut self) -> Result<(), Error> {
        if !std::mem::replace(&mut self.is_screened, true) {
            let text = std::mem::take(&mut self.text);
            self.screen.push(&text, self.has_ended, &mut self.text)?;
        }
        self.hold(START)
    }

    pub fn strays(&self) -> usize {
        self.stream.replaced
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
        let reader = &mut self.source.reader;
        let read = reader.by_ref().take(BLOCK as u64).read_to_end(&mut self.raw);
        self.has_ended = read.at(reader.name())? < BLOCK;
        self.decode()
    }

    fn decode(&mut self) -> Result<(), Error> {
        let start = self.text.len();
        self.stream.push(&self.raw, self.has_ended, &mut self.text);
        self.raw.clear();
        self.bytes += (self.text.len() - start) as u64;
        if let Some(copy) = &mut self.source.copy {
            copy(&self.text.as_bytes()[start..])?;
        }
        if self.is_screened {
            let new = self.text.split_off(start);
            self.screen.push(&new, self.has_ended, &mut self.text)?;
        }
        Ok(())
    }
}

/// A log may hold a few NULs, or a run of them where its file was truncated, and is still text.
fn decoding(decoder: Decoder, start: &[u8]) -> Result<document::Stream, NotText> {
    decoder.stream(start).or_else(|reason| {
        let runs = start.chunk_by(|a, b| (*a == 0) == (*b == 0)).filter(|run| run[0] == 0).count();
        let rest: Vec<u8> = start.iter().copied().filter(|&byte| byte != 0).collect();
        let controls = rest.iter().filter(|byte| matches!(byte, 1..7 | 0x10..0x1b)).count();
        let is_text = rest.contains(&b'\n') && runs + controls <= 2 + rest.len() / 500;
        if is_text { decoder.stream(&rest).or(Err(reason)) } else { Err(reason) }
    })
}
