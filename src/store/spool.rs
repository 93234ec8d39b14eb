//! Content that is gathered before the store is locked for it, so that a slow producer, or a slow
//! client, holds up nobody.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Seek;
use std::path::PathBuf;

use base::system::{fd, platform};
use base::{At, MaxBytes, Reader, Result};

const MOST_ON_HEAP: usize = 8 << 20;

pub struct Spool {
    name: OsString,
    limit: MaxBytes,
    /// Where large content waits, in a file with no name. `None` is memory.
    dir: Option<PathBuf>,
    heap: Vec<u8>,
    file: Option<File>,
    size: u64,
}

impl Spool {
    pub fn new(name: &OsStr, dir: Option<PathBuf>, limit: MaxBytes) -> Self {
        Self { name: name.into(), limit, dir, heap: Vec::new(), file: None, size: 0 }
    }

    fn place(&self) -> &OsStr {
        self.dir.as_ref().map_or(&self.name, |dir| dir.as_os_str())
    }

    pub fn push(&mut self, bytes: &[u8]) -> Result<()> {
        self.size += bytes.len() as u64;
        self.limit.check(&self.name, self.size)?;
        if self.file.is_none() && self.size > MOST_ON_HEAP as u64 {
            let file =
                self.dir.as_ref().map_or_else(platform::anonymous_file, tempfile::tempfile_in);
            let file = file.at(self.place())?;
            fd::write_all(&file, &std::mem::take(&mut self.heap)).at(self.place())?;
            self.file = Some(file);
        }
        match &self.file {
            Some(file) => fd::write_all(file, bytes).at(self.place())?,
            None => self.heap.extend_from_slice(bytes),
        }
        Ok(())
    }

    pub fn bytes_on_disk(&self) -> u64 {
        if self.file.is_some() && self.dir.is_some() { self.size } else { 0 }
    }

    pub fn reader(&self) -> Result<Reader<'_>> {
        let Some(mut file) = self.file.as_ref() else {
            return Ok(Reader::of_bytes(&self.name, &self.heap));
        };
        file.rewind().at(self.place())?;
        Ok(Reader::of_sized(&self.name, file, self.size))
    }
}
