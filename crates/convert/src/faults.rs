//! Reading within limits, and the words for a file that cannot be read.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};

use base::{At, Error, Kind, Result};

/// The most that is held of one file, packed or unpacked, and of all the members of an archive.
pub const LARGEST: u64 = 256 << 20;

/// All of `reader`, if that is at most `most` bytes.
pub fn whole(name: &OsStr, reader: &mut dyn Read, most: u64) -> Result<Vec<u8>> {
    let (mut bytes, mut block) = (Vec::new(), vec![0; 64 << 10]);
    loop {
        let count = reader.read(&mut block).at(name)?;
        if count == 0 {
            return Ok(bytes);
        } else if (bytes.len() + count) as u64 > most {
            return Err(Error::at(name, too_large(most)).of_kind(Kind::TooLarge));
        }
        // Under a cap on memory, this costs one file and not the program.
        bytes
            .try_reserve(count)
            .map_err(|_| Error::at(name, "it expands past the memory that there is"))?;
        bytes.extend_from_slice(&block[..count]);
    }
}

pub fn too_large(most: u64) -> String {
    format!("it expands past the limit of {} MiB", most >> 20)
}

pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is damaged ({})", base::text::abridged(cause.to_string().as_bytes(), 120))
}

pub const ENCRYPTED: &str = "it is encrypted, and needs a password";

/// Says of a decoder's errors that the file is damaged.
pub struct Decompressed<'a>(pub Box<dyn Read + 'a>, pub OsString);

impl Read for Decompressed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.raw_os_error() {
            None if !error.get_ref().is_some_and(|inner| inner.is::<Error>()) => {
                io::Error::other(Error::at(&self.1, damaged(error)))
            }
            _ => error,
        })
    }
}
