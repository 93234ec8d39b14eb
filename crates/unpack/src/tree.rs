//! A directory, entered one step at a time so that no symbolic link is followed.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use nix::errno::Errno;
use nix::fcntl::{AtFlags, OFlag, openat};
use nix::sys::stat::{Mode, SFlag, fstatat, mkdirat};

use crate::path;

pub struct Tree {
    root: OwnedFd,
    /// The directory that was entered last. Files mostly come in the order of their paths.
    last: Option<(Vec<u8>, OwnedFd)>,
}

impl Tree {
    /// `root` itself may be a link: it is the caller's choice.
    pub fn open(root: &Path) -> io::Result<Self> {
        let flags = OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        Ok(Self { root: nix::fcntl::open(root, flags, Mode::empty())?, last: None })
    }

    /// The directory that holds `path`, and the name within it.
    pub fn enter<'a>(&mut self, path: &'a [u8]) -> io::Result<(BorrowedFd<'_>, &'a [u8])> {
        let (parent, name) = path::split(path);
        if self.last.as_ref().is_none_or(|(last, _)| last != parent) {
            self.last = None;
            let mut at: Option<OwnedFd> = None;
            for directory in path::directories(path) {
                let above = at.as_ref().unwrap_or(&self.root).as_fd();
                at = Some(open_as(above, path::split(directory).1, SFlag::S_IFDIR)?);
            }
            self.last = at.map(|at| (parent.to_vec(), at));
        }
        Ok((self.last.as_ref().map_or(&self.root, |(_, at)| at).as_fd(), name))
    }

    /// Makes the directories that `path` lacks, and adds each to `made`.
    pub fn make_way(&mut self, path: &[u8], made: &mut Vec<Vec<u8>>) -> io::Result<()> {
        if self.enter(path).is_ok() {
            return Ok(());
        }
        for directory in path::directories(path) {
            let (above, name) = self.enter(directory)?;
            match mkdirat(above, name, Mode::from_bits_truncate(0o777)) {
                Ok(()) => made.push(directory.to_vec()),
                Err(Errno::EEXIST) => {}
                Err(errno) => return Err(errno.into()),
            }
        }
        Ok(())
    }

    /// The regular file at `path`, or `None` if nothing is there.
    pub fn file(&mut self, path: &[u8]) -> io::Result<Option<File>> {
        match self.enter(path).and_then(|(above, name)| open_as(above, name, SFlag::S_IFREG)) {
            Ok(file) => Ok(Some(file.into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// It looks first, since to open a device can have an effect. The flags hold if the name is given
/// to a link or a FIFO in between.
fn open_as(above: BorrowedFd, name: &[u8], wanted: SFlag) -> io::Result<OwnedFd> {
    let mode = fstatat(above, name, AtFlags::AT_SYMLINK_NOFOLLOW)?.st_mode;
    let flags = OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK | OFlag::O_CLOEXEC;
    match SFlag::from_bits_truncate(mode) & SFlag::S_IFMT {
        found if found == wanted => Ok(openat(above, name, flags, Mode::empty())?),
        SFlag::S_IFLNK => Err(io::Error::other("nothing is written through a symbolic link")),
        SFlag::S_IFDIR => Err(Errno::EISDIR.into()),
        _ if wanted == SFlag::S_IFDIR => Err(Errno::ENOTDIR.into()),
        _ => Err(io::Error::other("it is not a regular file")),
    }
}
