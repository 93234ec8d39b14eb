//! An operand, opened for reading.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::{Cursor, IsTerminal, Read, Seek};
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use nix::errno::Errno;
use nix::poll::{PollFlags, PollTimeout};

use super::reader::{Reader, fill_by};
use crate::system::{fd, platform};
use crate::{At, Error, Event, Result, Watcher};

/// What tells one regular file from another, whatever it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    device: u64,
    inode: u64,
}

impl Identity {
    pub fn of(metadata: &Metadata) -> Option<Self> {
        metadata.is_file().then(|| Self { device: metadata.dev(), inode: metadata.ino() })
    }
}

/// A file, FIFO, socket or inherited descriptor, or bytes in memory, such as a variable's.
/// It may have no size, and may not seek.
#[derive(Debug)]
pub struct Source {
    name: OsString,
    body: Body,
    inherited: Option<RawFd>,
    has_path: bool,
    /// Told of progress.
    watcher: Watcher,
}

#[derive(Debug)]
enum Body {
    File(File, Metadata),
    Bytes(Cursor<Vec<u8>>),
}

impl Source {
    /// Opens a path, `/dev/fd/N`, `/dev/stdin` or `-`.
    pub fn open(operand: impl AsRef<OsStr>, watcher: &Watcher) -> Result<Self> {
        let operand = operand.as_ref();
        let name = if operand == "-" { OsStr::new("stdin") } else { operand };
        let inherited = Self::descriptor_of(operand);
        let file = inherited.map_or_else(|| File::open(operand), fd::duplicate).at(name)?;
        let source =
            Self { inherited, has_path: inherited.is_none(), ..Self::from_file(name, file)? };
        if !source.is_terminal() {
            return Ok(source.watched(watcher));
        }
        let hint = "reading from the terminal; end with Ctrl-D, or name a file";
        watcher.tell(Event::Note(hint.into()));
        Ok(source)
    }

    /// The inherited descriptor that an operand stands for.
    pub fn descriptor_of(operand: &OsStr) -> Option<RawFd> {
        if operand == "-" { Some(0) } else { fd::named_by(operand) }
    }

    /// The regular file that an operand leads to by a link or, as in `<.env`, by a descriptor.
    pub fn file_behind(operand: &OsStr) -> Option<PathBuf> {
        let link = match Self::descriptor_of(operand) {
            Some(number) => PathBuf::from(format!("/dev/fd/{number}")),
            None => Some(PathBuf::from(operand)).filter(|path| path.is_symlink())?,
        };
        link.canonicalize().ok().filter(|path| path.is_file())
    }

    pub fn from_file(name: impl AsRef<OsStr>, file: File) -> Result<Self> {
        let name = name.as_ref();
        let metadata = file.metadata().at(name)?;
        if metadata.is_dir() {
            return Err(Error::system(name, Errno::EISDIR));
        }
        Ok(Self { has_path: true, ..Self::new(name, Body::File(file, metadata)) })
    }

    pub fn from_bytes(name: impl AsRef<OsStr>, bytes: Vec<u8>) -> Self {
        Self::new(name.as_ref(), Body::Bytes(Cursor::new(bytes)))
    }

    fn new(name: &OsStr, body: Body) -> Self {
        let watcher = Watcher::default();
        Self { name: name.to_owned(), body, inherited: None, has_path: false, watcher }
    }

    /// A file of our own, whose `name` is no path.
    pub fn unnamed(name: &OsStr, file: File) -> Result<Self> {
        Ok(Self { has_path: false, ..Self::from_file(name, file)? })
    }

    /// Starts `command`, and gives its stdout.
    pub fn from_command(
        name: &OsStr,
        command: &mut Command,
        watcher: &Watcher,
    ) -> Result<(Self, Child)> {
        let mut child = command.stdout(Stdio::piped()).spawn().at(name)?;
        let pipe = child.stdout.take().map(OwnedFd::from).expect("stdout is piped");
        Ok((Self::unnamed(name, pipe.into())?.watched(watcher), child))
    }

    /// Reports progress to `watcher`.
    pub fn watched(self, watcher: &Watcher) -> Self {
        Self { watcher: watcher.clone(), ..self }
    }

    /// What messages call it.
    pub fn name(&self) -> &OsStr {
        &self.name
    }

    /// `None` if the bytes are in memory.
    pub fn file(&self) -> Option<&File> {
        if let Body::File(file, _) = &self.body { Some(file) } else { None }
    }

    /// `None` for a file.
    pub fn bytes(&self) -> Option<&[u8]> {
        if let Body::Bytes(bytes) = &self.body { Some(bytes.get_ref()) } else { None }
    }

    /// As it was when the file was opened.
    pub fn metadata(&self) -> Option<&Metadata> {
        if let Body::File(_, metadata) = &self.body { Some(metadata) } else { None }
    }

    pub fn is_stdin(&self) -> bool {
        self.inherited == Some(0)
    }

    pub fn identity(&self) -> Option<Identity> {
        Identity::of(self.metadata()?)
    }

    pub fn is_fifo(&self) -> bool {
        self.metadata().is_some_and(|metadata| metadata.file_type().is_fifo())
    }

    /// Waits until a pipe has something to read or has ended, and takes nothing from it.
    pub fn is_empty_pipe(&self) -> bool {
        let is_ready = |pipe: &&File| fd::is_ready(pipe, PollFlags::POLLIN, PollTimeout::NONE);
        let pipe = self.file().filter(|it| self.is_fifo() && is_ready(it).unwrap_or(false));
        pipe.and_then(fd::waiting) == Some(0)
    }

    fn is_terminal(&self) -> bool {
        matches!(&self.body, Body::File(file, metadata)
            if metadata.file_type().is_char_device() && file.is_terminal())
    }

    /// The bytes left in a regular file. A hint only: files change, and those in `/proc` say 0.
    pub fn size_hint(&self) -> Option<u64> {
        let (size, read_already) = match &self.body {
            Body::File(file, metadata) => (
                metadata.is_file().then_some(metadata.len())?,
                self.inherited.and_then(|_| (&*file).stream_position().ok()).unwrap_or(0),
            ),
            Body::Bytes(bytes) => (bytes.get_ref().len() as u64, bytes.position()),
        };
        Some(size.saturating_sub(read_already))
    }

    /// The absolute path at which another process finds the same bytes, if there is one.
    pub fn lasting_path(&self) -> Option<PathBuf> {
        self.identity().filter(|_| self.has_path)?;
        let is_special = |path: &Path| path.starts_with("/dev") || path.starts_with("/proc");
        std::path::absolute(&self.name).ok().filter(|path| !is_special(path))
    }

    /// Prepares for a lot of data: a wider pipe means fewer switches between its two ends.
    pub fn expect_bulk(&self) {
        if let Some(pipe) = self.file().filter(|_| self.is_fifo()) {
            platform::widen_pipe(pipe);
        }
    }

    /// One read; 0 is the end.
    pub fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let count = match &mut self.body {
            Body::File(file, _) => fd::read(file, buffer),
            Body::Bytes(bytes) => bytes.read(buffer),
        };
        let count = count.at(&self.name)?;
        self.watcher.tell(Event::Progress(count));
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
        let expected = self.metadata().map_or(0, Metadata::len).min(most as u64) as usize;
        platform::prefault(&mut bytes[..expected]);
        let filled = self.fill(&mut bytes)?;
        bytes.truncate(filled);
        Ok(bytes)
    }

    /// The rest, as a stream.
    pub fn reader(&mut self) -> Reader<'_> {
        self.expect_bulk();
        let (name, size_hint) = (self.name.clone(), self.size_hint());
        Reader::new(&name, AsStream(self), size_hint)
    }

    /// Hands the rest of the input to `each`, as it arrives.
    pub fn for_each_block(&mut self, each: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.reader().for_each_block(each)
    }
}

struct AsStream<'a>(&'a mut Source);

impl Read for AsStream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.read(buffer).map_err(std::io::Error::other)
    }
}
