//! A source as a stream, of bytes as they are or of text without its byte order mark.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::{BLOCK, Error, MaxBytes, Result, Source};

/// Spare capacity behind what is read whole, so that padding it does not move it.
const SLACK: usize = 256;

pub struct Reader<'a> {
    name: OsString,
    stream: Box<dyn Read + 'a>,
    size_hint: u64,
}

struct Bytes<'a>(&'a mut Source);

impl Read for Bytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(io::Error::other)
    }
}

impl<'a> Reader<'a> {
    pub fn new(source: &'a mut Source) -> Self {
        source.expect_bulk();
        let (name, size_hint) = (source.name().to_owned(), source.size_hint().unwrap_or(0));
        Self { name, size_hint, stream: Box::new(Bytes(source)) }
    }

    pub fn of_bytes(name: &OsStr, bytes: &'a [u8]) -> Self {
        Self { name: name.to_owned(), size_hint: bytes.len() as u64, stream: Box::new(bytes) }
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
        self.stream.read(buffer).map_err(|error| {
            error.downcast::<Error>().unwrap_or_else(|error| Error::system(&self.name, error))
        })
    }

    /// All the rest, on the heap.
    pub fn whole(&mut self, limit: MaxBytes) -> Result<Vec<u8>> {
        self.whole_after(&[], limit)
    }

    /// `start`, and then all the rest.
    pub fn whole_after(&mut self, start: &[u8], limit: MaxBytes) -> Result<Vec<u8>> {
        limit.check(&self.name, self.size_hint)?;
        let mut bytes = vec![0; start.len().max(self.size_hint as usize) + SLACK];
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
