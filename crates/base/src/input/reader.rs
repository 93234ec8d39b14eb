//! A named stream, of bytes as they are or of text without its byte order mark, and the limit
//! on reading it whole.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{At, BLOCK, Error, Kind, Result};

/// Spare capacity behind what is read whole, so that padding it does not move it.
const SLACK: usize = 256;

/// The limit on what is held whole.
#[derive(Clone, Copy, Debug)]
pub struct MaxBytes(pub u64);

/// The remedy for input that is past a [`MaxBytes`].
pub struct RaiseLimit;

impl MaxBytes {
    /// The most that a file can hold.
    pub const UNLIMITED: Self = Self(i64::MAX as u64);

    pub fn check(self, place: impl AsRef<OsStr>, size: u64) -> Result<()> {
        if size <= self.0 {
            return Ok(());
        }
        let error = Error::at(place, format_args!("larger than the limit of {} bytes", self.0));
        Err(error.of_kind(Kind::TooLarge).suggest(RaiseLimit))
    }
}

impl Default for MaxBytes {
    fn default() -> Self {
        Self(1 << 30)
    }
}

pub struct Reader<'a> {
    name: OsString,
    stream: Box<dyn Read + 'a>,
    size_hint: Option<u64>,
}

impl<'a> Reader<'a> {
    /// With no `size_hint`, reading `stream` may mean waiting for another process.
    pub fn new(name: &OsStr, stream: impl Read + 'a, size_hint: Option<u64>) -> Self {
        Self { name: name.to_owned(), size_hint, stream: Box::new(stream) }
    }

    pub fn of_bytes(name: &OsStr, bytes: &'a [u8]) -> Self {
        Self::of_sized(name, bytes, bytes.len() as u64)
    }

    /// For a stream that is all there, and has about `size` bytes.
    pub fn of_sized(name: &OsStr, stream: impl Read + 'a, size: u64) -> Self {
        Self::new(name, stream, Some(size))
    }

    pub fn empty() -> Self {
        Self::of_bytes(OsStr::new("nothing"), &[])
    }

    /// Whether it can be read to its end without waiting for another process.
    pub fn is_all_there(&self) -> bool {
        self.size_hint.is_some()
    }

    pub fn size_hint(&self) -> Option<u64> {
        self.size_hint
    }

    /// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
    pub fn text(self) -> Self {
        let text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.stream);
        Self { stream: Box::new(text), ..self }
    }

    pub fn name(&self) -> &OsStr {
        &self.name
    }

    /// One read; 0 is the end.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        self.stream.read(buffer).at(&self.name)
    }

    /// Reads until `buffer` is full or the input ends.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        fill_by(|rest| self.read(rest), buffer)
    }

    /// Hands the rest of the input to `each`, as it arrives.
    pub fn for_each_block(&mut self, mut each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let mut buffer = vec![0; BLOCK];
        loop {
            match self.read(&mut buffer)? {
                0 => return Ok(()),
                count => each(&buffer[..count])?,
            }
        }
    }

    /// All the rest, on the heap.
    pub fn whole(&mut self, limit: MaxBytes) -> Result<Vec<u8>> {
        self.whole_after(&[], limit)
    }

    /// `start`, and then all the rest.
    pub fn whole_after(&mut self, start: &[u8], limit: MaxBytes) -> Result<Vec<u8>> {
        let expected = self.size_hint.unwrap_or(0);
        limit.check(&self.name, expected)?;
        let mut bytes = vec![0; start.len().max(expected as usize) + SLACK];
        bytes[..start.len()].copy_from_slice(start);
        let mut filled = start.len();
        loop {
            if filled == bytes.len() {
                // Growing by a quarter keeps the address space close to what is used.
                if bytes.capacity() < filled + BLOCK {
                    bytes.reserve_exact(BLOCK.max(filled / 4));
                }
                bytes.resize(filled + BLOCK, 0);
            }
            match self.read(&mut bytes[filled..])? {
                0 => break,
                count => filled += count,
            }
            limit.check(&self.name, filled as u64)?;
        }
        bytes.truncate(filled);
        Ok(bytes)
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.stream.read(buffer)
    }
}

pub(super) fn fill_by(
    mut read: impl FnMut(&mut [u8]) -> Result<usize>,
    buffer: &mut [u8],
) -> Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match read(&mut buffer[filled..])? {
            0 => break,
            count => filled += count,
        }
    }
    Ok(filled)
}
