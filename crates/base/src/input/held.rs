//! Content that is held whole: on the heap while it is small, in a file with no name beyond that.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::File;
use std::io::Seek;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use super::reader::Reader;
use super::source::Source;
use crate::system::platform;
use crate::{At, BLOCK, HUGE_PAGE, MaxBytes, Result};

const IN_MEMORY: &str = "in-memory file";
/// A file on a disk is slower than one in memory, so the heap takes more before it.
const MOST_BEFORE_DISK: u64 = 8 << 20;

#[derive(Debug)]
pub struct Held {
    limit: MaxBytes,
    size: u64,
    /// The content with a NUL behind it, so that it can be an argument of `execve` without a copy.
    heap: Vec<u8>,
    /// Where the content is instead, once it is large.
    file: Option<Backing>,
    /// Where that file goes. `None` is memory.
    dir: Option<PathBuf>,
}

#[derive(Debug)]
struct Backing {
    name: OsString,
    file: File,
    /// Whether it is a file of ours in memory that can still grow.
    is_unsealed: AtomicBool,
    /// Where to ask for the next huge page, until the system declines. Small content gets none.
    next_huge_page: Option<u64>,
}

impl From<Vec<u8>> for Held {
    fn from(mut heap: Vec<u8>) -> Self {
        let size = heap.len() as u64;
        heap.push(0);
        Self { limit: MaxBytes::UNLIMITED, size, heap, file: None, dir: None }
    }
}

impl Held {
    /// Empty, to be filled up to `limit`.
    pub fn new(limit: MaxBytes) -> Self {
        Self { limit, ..Self::from(Vec::new()) }
    }

    /// Keeps large content in a file in `dir`, instead of in memory.
    pub fn spilling_into(self, dir: &Path) -> Self {
        Self { dir: Some(dir.to_owned()), ..self }
    }

    /// The rest of `source`.
    pub fn read(source: &mut Source, limit: MaxBytes) -> Result<Self> {
        let mut held = Self::new(limit);
        held.append(source).map(|()| held)
    }

    /// The first `size` bytes of a file, used where they lie. Nothing can be added to it.
    pub fn of_file(name: &OsStr, file: File, size: u64) -> Self {
        Self { size, file: Some(Backing::of(name, file)), ..Self::new(MaxBytes(size)) }
    }

    /// Adds `bytes`, which come from `place`. This cannot follow [`Held::to_file`].
    pub fn push(&mut self, place: &OsStr, bytes: &[u8]) -> Result<()> {
        let size = self.size + bytes.len() as u64;
        self.limit.check(place, size)?;
        let most_on_heap = if self.dir.is_some() { MOST_BEFORE_DISK } else { BLOCK as u64 - 1 };
        if self.file.is_none() && size > most_on_heap {
            let mut file = match &self.dir {
                Some(dir) => Backing::of(dir.as_ref(), tempfile::tempfile_in(dir).at(dir)?),
                None => Backing::in_memory()?,
            };
            file.write_at(0, &self.heap[..self.size as usize])?;
            (self.heap, self.file) = (Vec::new(), Some(file));
        }
        match &mut self.file {
            Some(file) => file.write_at(self.size, bytes)?,
            None => {
                self.heap.pop();
                self.heap.extend_from_slice(bytes);
                self.heap.push(0);
            }
        }
        self.size = size;
        Ok(())
    }

    /// Adds the rest of `source`.
    pub fn append(&mut self, source: &mut Source) -> Result<()> {
        let name = source.name().to_owned();
        self.limit.check(&name, source.size_hint().unwrap_or(0))?;
        source.expect_bulk();
        // The limit is checked as soon as it is passed, even if a slow source has more to come.
        let first = (BLOCK as u64).min(self.limit.0.saturating_add(1)) as usize;
        let mut head = source.take(first)?;
        let is_whole = head.len() < first;
        if is_whole && self.size == 0 {
            self.size = head.len() as u64;
            head.push(0);
            self.heap = head; // the usual case, without a copy
            return Ok(());
        }
        self.push(&name, &head)?;
        if is_whole { Ok(()) } else { source.for_each_block(|block| self.push(&name, block)) }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The content, if it is on the heap.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        self.heap.split_last().filter(|_| self.file.is_none()).map(|(_, bytes)| bytes)
    }

    /// The content, if it is on the heap and has no NUL.
    pub fn as_c_str(&self) -> Option<&CStr> {
        CStr::from_bytes_with_nul(&self.heap).ok().filter(|_| self.file.is_none())
    }

    /// The file that holds the content, if it is not on the heap.
    pub fn file(&self) -> Option<&File> {
        self.file.as_ref().map(|backing| &backing.file)
    }

    /// Fills `buffer` from `offset`, where at least that many bytes must be left.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        match &self.file {
            Some(Backing { name, file, .. }) => return file.read_exact_at(buffer, offset).at(name),
            None => buffer.copy_from_slice(&self.heap[offset as usize..][..buffer.len()]),
        }
        Ok(())
    }

    /// Hands over the content from its start.
    pub fn for_each_block(&self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.for_each_block_within(u64::MAX, each)
    }

    /// As `for_each_block`, for the first `most` bytes.
    pub fn for_each_block_within(
        &self,
        most: u64,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let end = most.min(self.size);
        if let Some(bytes) = self.as_bytes() {
            return each(&bytes[..end as usize]);
        }
        let mut buffer = vec![0; BLOCK];
        (0..end).step_by(BLOCK).try_for_each(|offset| {
            let block = &mut buffer[..(end - offset).min(BLOCK as u64) as usize];
            self.read_at(block, offset)?;
            each(block)
        })
    }

    /// The content from its start, as a stream that messages call `name`.
    pub fn reader(&self, name: &OsStr) -> Result<Reader<'_>> {
        Ok(match self.as_bytes() {
            Some(bytes) => Reader::of_bytes(name, bytes),
            None => Reader::of_sized(name, self.to_file()?, self.size),
        })
    }

    /// A descriptor that reads the content from its start. One in memory cannot change it.
    pub fn to_file(&self) -> Result<File> {
        if let Some(file) = &self.file {
            return file.reopen(self.size);
        }
        let mut file = Backing::in_memory()?;
        file.write_at(0, &self.heap[..self.size as usize])?;
        file.reopen(self.size)
    }
}

impl Backing {
    fn of(name: &OsStr, file: File) -> Self {
        Self { name: name.into(), file, is_unsealed: false.into(), next_huge_page: None }
    }

    fn in_memory() -> Result<Self> {
        let fresh = Self::of(IN_MEMORY.as_ref(), platform::anonymous_file().at(IN_MEMORY)?);
        Ok(Self { is_unsealed: true.into(), next_huge_page: Some(HUGE_PAGE), ..fresh })
    }

    fn write_at(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let end = offset + bytes.len() as u64;
        while let Some(page) = self.next_huge_page.filter(|&page| page < end) {
            let granted = platform::use_huge_page(&self.file, page);
            self.next_huge_page = granted.then_some(page + HUGE_PAGE);
        }
        self.file.write_all_at(bytes, offset).at(&self.name)
    }

    fn reopen(&self, size: u64) -> Result<File> {
        if self.is_unsealed.swap(false, Ordering::Relaxed) {
            self.file.set_len(size).and_then(|()| platform::seal(&self.file)).at(&self.name)?;
        }
        (&self.file).rewind().and(self.file.try_clone()).at(&self.name)
    }
}
