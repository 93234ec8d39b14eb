//! Systems other than Linux: POSIX calls only.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFlags, PollTimeout};
use nix::sys::select::{FD_SETSIZE, FdSet, select};
use nix::sys::time::{TimeVal, TimeValLike};
use nix::unistd::{SysconfVar, sysconf};

use crate::system::fd::events;

/// A file with no name: here a temporary one, unlinked at once.
pub fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}

pub fn unlinked_file_in(_dir: &Path, _mode: u32) -> Option<File> {
    None
}

pub fn link(_file: &File, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn prefault(_buffer: &mut [u8]) {}

pub fn prefer_huge_pages(_block: *mut u8, _size: usize) {}

pub fn seal(_file: &File) -> io::Result<()> {
    Ok(())
}

pub fn use_huge_page(_file: &File, _offset: u64) -> bool {
    false
}

pub fn widen_pipe(_pipe: &File) {}

pub fn pin_inode(_path: &Path) -> Option<File> {
    None
}

pub fn is_open_for_writing(_file: &File) -> bool {
    false
}

/// By `select`, since macOS's `poll` takes no device, and never reports the end of a named FIFO.
pub fn is_ready(fd: BorrowedFd, wanted: PollFlags, timeout: PollTimeout) -> io::Result<bool> {
    if fd.as_raw_fd() as usize >= FD_SETSIZE {
        return Ok(!events(fd, wanted, timeout)?.is_empty());
    }
    let (mut reads, mut writes) = (FdSet::new(), FdSet::new());
    if wanted == PollFlags::POLLIN { &mut reads } else { &mut writes }.insert(fd);
    // Not `as_millis`, which panics if there is no timeout.
    let mut timeout = u32::try_from(timeout).ok().map(|it| TimeVal::milliseconds(it.into()));
    match select(None, &mut reads, &mut writes, None, timeout.as_mut()) {
        Err(Errno::EINTR) => Ok(false),
        count => Ok(count? > 0),
    }
}

/// macOS's `poll` reports a reader that has left only if it is asked about writing. A pipe with
/// room answers that at once, so it is asked between waits.
pub fn wait_for_input(source: &File, pipe: &File) -> io::Result<()> {
    const PAUSE_MS: u8 = 100;
    while !is_ready(source.as_fd(), PollFlags::POLLIN, PAUSE_MS.into())? {
        let state = events(pipe.as_fd(), PollFlags::POLLOUT, PollTimeout::ZERO)?;
        if state.intersects(PollFlags::POLLHUP | PollFlags::POLLERR) {
            return Err(Errno::EPIPE.into());
        }
    }
    Ok(())
}

pub fn can_reopen_descriptors() -> bool {
    false
}

pub fn proc_path(_file: &File) -> Option<PathBuf> {
    None
}

/// # Safety
/// Nothing may use or drop a descriptor in `range` afterwards.
pub unsafe fn close_range(range: RangeInclusive<RawFd>) {
    let count = sysconf(SysconfVar::OPEN_MAX).ok().flatten().unwrap_or(1024).min(1 << 20);
    for fd in range.take_while(|&fd| fd < count as RawFd) {
        // SAFETY: the caller's promise.
        unsafe { libc::close(fd) };
    }
}

#[cfg(not(target_os = "linux"))]
pub fn peer_user(peer: &std::os::unix::net::UnixStream) -> io::Result<nix::unistd::Uid> {
    Ok(nix::unistd::getpeereid(peer)?.0)
}

pub fn detach_mount(_dir: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    fn pipe() -> (File, File) {
        let (reader, writer) = io::pipe().unwrap();
        (OwnedFd::from(reader).into(), OwnedFd::from(writer).into())
    }

    #[test]
    fn a_named_fifo_is_ready_with_input_and_at_its_end() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("fifo");
        nix::unistd::mkfifo(&path, nix::sys::stat::Mode::S_IRWXU).unwrap();
        let (mut reader, mut writer) = std::thread::scope(|scope| {
            let writer = scope.spawn(|| File::create(&path).unwrap());
            (File::open(&path).unwrap(), writer.join().unwrap())
        });
        let can_read = |file: &File, wait| is_ready(file.as_fd(), PollFlags::POLLIN, wait).unwrap();
        assert!(!can_read(&reader, PollTimeout::ZERO));
        assert!(is_ready(writer.as_fd(), PollFlags::POLLOUT, PollTimeout::ZERO).unwrap());
        writer.write_all(b"x").unwrap();
        assert!(can_read(&reader, PollTimeout::ZERO));
        io::Read::read_exact(&mut reader, &mut [0]).unwrap();
        drop(writer);
        assert!(can_read(&reader, PollTimeout::NONE));
    }

    #[test]
    fn a_wait_ends_with_input_or_when_the_reader_leaves() {
        let ((source, mut producer), (reader, sink)) = (pipe(), pipe());
        drop(reader);
        assert_eq!(wait_for_input(&source, &sink).unwrap_err().kind(), io::ErrorKind::BrokenPipe);
        producer.write_all(b"x").unwrap();
        wait_for_input(&source, &pipe().1).unwrap();
    }

    #[test]
    fn the_anonymous_file_has_no_name() {
        let metadata = anonymous_file().unwrap().metadata().unwrap();
        assert_eq!(metadata.nlink(), 0);
    }
}
