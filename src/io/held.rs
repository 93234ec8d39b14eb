//! Content that is held whole: on the heap while it is small, in an anonymous file beyond that.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::File;
use std::io::Seek;
use std::os::unix::fs::FileExt;

use super::{At, BLOCK, HUGE_PAGE, MaxBytes, Result, Source, fd, platform, text};

const PLACE: &str = "in-memory file";

#[derive(Debug)]
pub enum Held {
    Heap(Heap),
    File { name: OsString, file: File, size: u64 },
}

/// Bytes with a NUL behind them, so that they can be an argument of `execve` without a copy.
#[derive(Debug)]
pub struct Heap(Vec<u8>);

impl std::ops::Deref for Heap {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[..self.0.len() - 1]
    }
}

impl From<Vec<u8>> for Held {
    fn from(mut bytes: Vec<u8>) -> Self {
        bytes.push(0);
        Self::Heap(Heap(bytes))
    }
}

impl Held {
    /// The rest of `source`.
    pub fn read(source: &mut Source, limit: MaxBytes) -> Result<Self> {
        let mut holder = Holder::new(limit);
        holder.read(source)?;
        holder.finish()
    }

    /// The content as it stands, if it is on the heap and has no NUL.
    pub fn as_c_str(&self) -> Option<&CStr> {
        match self {
            Self::Heap(heap) if !text::has_nul(heap) => {
                // SAFETY: a `Heap` ends with a NUL, and this one has no other.
                Some(unsafe { CStr::from_bytes_with_nul_unchecked(&heap.0) })
            }
            _ => None,
        }
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Heap(bytes) => bytes.len() as u64,
            Self::File { size, .. } => *size,
        }
    }

    /// Hands over the content from its start; this can be done any number of times.
    pub fn for_each_block(&self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.for_each_block_within(u64::MAX, each)
    }

    /// As `for_each_block`, for the first `most` bytes.
    pub fn for_each_block_within(
        &self,
        most: u64,
        mut each: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let end = most.min(self.size());
        match self {
            Self::Heap(bytes) => each(&bytes[..end as usize]),
            Self::File { name, file, .. } => {
                let mut buffer = vec![0; BLOCK];
                (0..end).step_by(BLOCK).try_for_each(|offset| {
                    let block = &mut buffer[..(end - offset).min(BLOCK as u64) as usize];
                    file.read_exact_at(block, offset).at(name)?;
                    each(block)
                })
            }
        }
    }

    /// A descriptor that reads the content from its start.
    pub fn to_file(&self) -> Result<File> {
        match self {
            Self::Heap(bytes) => {
                let mut spool = Spool::new()?;
                spool.write(bytes)?;
                spool.seal()
            }
            Self::File { name, file, .. } => (&*file).rewind().and(file.try_clone()).at(name),
        }
    }
}

/// Gathers a `Held`, up to a limit.
#[derive(Debug)]
pub struct Holder {
    limit: MaxBytes,
    heap: Vec<u8>,
    spool: Option<Spool>,
}

impl Holder {
    pub fn new(limit: MaxBytes) -> Self {
        Self { limit, heap: Vec::new(), spool: None }
    }

    pub fn size(&self) -> u64 {
        self.spool.as_ref().map_or(self.heap.len() as u64, |spool| spool.size)
    }

    /// Appends `bytes`, which come from `place`.
    pub fn push(&mut self, place: &OsStr, bytes: &[u8]) -> Result<()> {
        let size = self.size() + bytes.len() as u64;
        self.limit.check(place, size)?;
        if self.spool.is_none() && size >= BLOCK as u64 {
            self.spool.insert(Spool::new()?).write(&std::mem::take(&mut self.heap))?;
        }
        match &mut self.spool {
            Some(spool) => spool.write(bytes)?,
            None => self.heap.extend_from_slice(bytes),
        }
        Ok(())
    }

    /// Appends the rest of `source`.
    pub fn read(&mut self, source: &mut Source) -> Result<()> {
        let name = source.name().to_owned();
        self.limit.check(&name, source.size_hint().unwrap_or(0))?;
        source.expect_bulk();
        // The limit is checked as soon as it is passed, even if a slow source has more to come.
        let first = (BLOCK as u64).min(self.limit.max_bytes + 1) as usize;
        let head = source.take(first)?;
        let is_whole = head.len() < first;
        if is_whole && self.size() == 0 {
            self.heap = head; // the usual case, without a copy
            return Ok(());
        }
        self.push(&name, &head)?;
        if is_whole { Ok(()) } else { source.for_each_block(|block| self.push(&name, block)) }
    }

    pub fn finish(self) -> Result<Held> {
        Ok(match self.spool {
            Some(spool) => Held::File { name: PLACE.into(), size: spool.size, file: spool.seal()? },
            None => self.heap.into(),
        })
    }
}

/// An anonymous file that is being filled.
#[derive(Debug)]
struct Spool {
    file: File,
    size: u64,
    /// Where to ask for the next huge page, until the system declines. Small content gets none.
    next_huge_page: Option<u64>,
}

impl Spool {
    fn new() -> Result<Self> {
        Ok(Self {
            file: platform::anonymous_file().at(PLACE)?,
            size: 0,
            next_huge_page: Some(HUGE_PAGE),
        })
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.size += bytes.len() as u64;
        while let Some(offset) = self.next_huge_page.filter(|&offset| offset < self.size) {
            let granted = platform::use_huge_page(&self.file, offset);
            self.next_huge_page = granted.then_some(offset + HUGE_PAGE);
        }
        fd::write_all(&self.file, bytes).at(PLACE)
    }

    fn seal(mut self) -> Result<File> {
        self.file.set_len(self.size).at(PLACE)?;
        self.file.rewind().and_then(|()| platform::seal(&self.file)).at(PLACE)?;
        Ok(self.file)
    }
}
