//! An operand, opened for reading.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{IsTerminal, Seek};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::errno::Errno;

use super::reader::fill_by;
use super::{At, Error, Reader, Result, fd, message, platform, progress};

/// What tells one regular file from another, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self { device: metadata.dev(), inode: metadata.ino() })
    }
}

/// A file, FIFO, socket or inherited descriptor. It may have no size, and may not seek.
#[derive(Debug)]
pub struct Source {
    name: OsString,
    file: File,
    metadata: Metadata,
    inherited: Option<RawFd>,
    has_path: bool,
    is_terminal: bool,
}

impl Source {
    /// Opens a path, `/dev/fd/N`, `/dev/stdin` or `-`.
    pub fn open(operand: impl AsRef<OsStr>) -> Result<Self> {
        let operand = operand.as_ref();
        let name = if operand == "-" { OsStr::new("stdin") } else { operand };
        let inherited = Self::descriptor_of(operand);
        let file = inherited.map_or_else(|| File::open(operand), fd::duplicate).at(name)?;
        let source =
            Self { inherited, has_path: inherited.is_none(), ..Self::from_file(name, file)? };
        if source.is_terminal {
            message::note("reading from the terminal; end with Ctrl-D, or name a file");
        }
        Ok(source)
    }

    /// The inherited descriptor that an operand stands for.
    pub fn descriptor_of(operand: &OsStr) -> Option<RawFd> {
        if operand == "-" { Some(0) } else { fd::named_by(operand) }
    }

    pub fn from_file(name: impl AsRef<OsStr>, file: File) -> Result<Self> {
        let name = name.as_ref().to_owned();
        let metadata = file.metadata().at(&name)?;
        if metadata.is_dir() {
            return Err(Error::system(name, Errno::EISDIR));
        }
        let is_terminal = metadata.file_type().is_char_device() && file.is_terminal();
        Ok(Self { name, file, metadata, inherited: None, has_path: true, is_terminal })
    }

    /// A file of our own, whose `name` is no path.
    pub fn unnamed(name: &OsStr, file: File) -> Result<Self> {
        Ok(Self { has_path: false, ..Self::from_file(name, file)? })
    }

    /// Starts `command`, and gives its stdout.
    pub fn from_command(name: &OsStr, command: &mut Command) -> Result<(Self, Child)> {
        let mut child = command.stdout(Stdio::piped()).spawn().at(name)?;
        let pipe = child.stdout.take().map(OwnedFd::from).expect("stdout is piped");
        Ok((Self::unnamed(name, pipe.into())?, child))
    }

    /// What messages call it.
    pub fn name(&self) -> &OsStr {
        &self.name
    }

    pub fn is_stdin(&self) -> bool {
        self.inherited == Some(0)
    }

    pub fn identity(&self) -> Option<Identity> {
        Identity::of(&self.metadata)
    }

    pub fn is_fifo(&self) -> bool {
        self.metadata.file_type().is_fifo()
    }

    /// The bytes left in a regular file. A hint only: files change, and those in `/proc` say 0.
    pub fn size_hint(&self) -> Option<u64> {
        let read_already = || self.inherited.and_then(|_| (&self.file).stream_position().ok());
        let size = self.metadata.is_file().then_some(self.metadata.len())?;
        Some(size.saturating_sub(read_already().unwrap_or(0)))
    }

    /// The absolute path at which another process finds the same bytes, if there is one.
    pub fn lasting_path(&self) -> Option<PathBuf> {
        if !self.has_path || !self.metadata.is_file() {
            return None;
        }
        let is_special = |path: &Path| path.starts_with("/dev") || path.starts_with("/proc");
        std::path::absolute(&self.name).ok().filter(|path| !is_special(path))
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Prepares for a lot of data: a wider pipe means fewer switches between its two ends.
    pub fn expect_bulk(&self) {
        if self.is_fifo() {
            platform::widen_pipe(&self.file);
        }
    }

    /// One read; 0 is the end.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = fd::read(&self.file, buffer).at(&self.name)?;
        if !self.is_terminal {
            progress::advance(count);
        }
        Ok(count)
    }

    /// Reads until `buffer` is full or the input ends.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        fill_by(|rest| self.read(rest), buffer)
    }

    /// The next `most` bytes, or fewer if the input ends first.
    pub fn take(&mut self, most: usize) -> Result<Vec<u8>> {
        // Untouched pages of a zeroed allocation cost nothing.
        let mut bytes = vec![0; most];
        let expected = self.metadata.len().min(most as u64) as usize;
        platform::prefault(&mut bytes[..expected]);
        let filled = self.fill(&mut bytes)?;
        bytes.truncate(filled);
        Ok(bytes)
    }

    /// Hands the rest of the input to `each`, as it arrives.
    pub fn for_each_block(&mut self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        Reader::new(self).for_each_block(each)
    }
}

impl AsFd for Source {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
