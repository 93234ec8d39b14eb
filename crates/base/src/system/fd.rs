//! Inherited descriptors, which may be closed, sockets, or left non-blocking by another process.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};

use nix::errno::Errno;
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};

use super::platform;

/// The descriptor that a path like `/dev/stdin` or `/dev/fd/63` stands for.
pub fn named_by(path: &OsStr) -> Option<RawFd> {
    match path.to_str()? {
        "/dev/stdin" => Some(0),
        "/dev/stdout" => Some(1),
        "/dev/stderr" => Some(2),
        path => {
            let number = path.strip_prefix("/dev/fd/").or(path.strip_prefix("/proc/self/fd/"))?;
            number.parse().ok().filter(|_| number.bytes().all(|byte| byte.is_ascii_digit()))
        }
    }
}

/// Whether `fd` came from our parent. All that we open ourselves is close-on-exec.
pub fn is_inherited(fd: RawFd) -> bool {
    // SAFETY: F_GETFD touches no memory, and fails on a number that is not open.
    unsafe { libc::fcntl(fd, libc::F_GETFD) == 0 }
}

/// A duplicate of the inherited descriptor `fd`. Opening its path would fail for a socket.
pub fn duplicate(fd: RawFd) -> io::Result<File> {
    if !is_inherited(fd) {
        return Err(Errno::EBADF.into());
    }
    // SAFETY: `fd` is open, and nothing in this process closes an inherited descriptor meanwhile.
    let inherited = unsafe { BorrowedFd::borrow_raw(fd) };
    inherited.try_clone_to_owned().map(File::from)
}

/// Whether a read (`POLLIN`) or a write (`POLLOUT`) of `fd` would return at once, within `timeout`.
pub fn is_ready(
    fd: impl AsFd,
    wanted: PollFlags,
    timeout: impl Into<PollTimeout>,
) -> io::Result<bool> {
    platform::is_ready(fd.as_fd(), wanted, timeout.into())
}

/// How many bytes a pipe or a socket holds, if it can tell.
pub fn waiting(file: &File) -> Option<usize> {
    let mut count: libc::c_int = 0;
    // SAFETY: FIONREAD writes one int, and takes nothing from the input.
    let status = unsafe { libc::ioctl(file.as_raw_fd(), libc::FIONREAD, &mut count) };
    usize::try_from(count).ok().filter(|_| status == 0)
}

/// What `poll` reports for `fd` within `timeout`.
pub(super) fn events(
    fd: BorrowedFd,
    wanted: PollFlags,
    timeout: PollTimeout,
) -> io::Result<PollFlags> {
    let mut polled = [PollFd::new(fd, wanted)];
    match poll(&mut polled, timeout) {
        Ok(_) | Err(Errno::EINTR) => Ok(polled[0].revents().unwrap_or(PollFlags::empty())),
        Err(errno) => Err(errno.into()),
    }
}

fn until_done<T>(
    file: &File,
    wanted: PollFlags,
    mut call: impl FnMut(&File) -> io::Result<T>,
) -> io::Result<T> {
    loop {
        match call(file) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                is_ready(file, wanted, PollTimeout::NONE)?;
            }
            result => return result,
        }
    }
}

/// One read, which waits even if `file` is non-blocking.
pub fn read(file: &File, buffer: &mut [u8]) -> io::Result<usize> {
    until_done(file, PollFlags::POLLIN, |mut file| file.read(buffer))
}

/// Writes all of `bytes`, and waits even if `file` is non-blocking.
pub fn write_all(file: &File, bytes: &[u8]) -> io::Result<()> {
    write_parts(file, &mut [IoSlice::new(bytes)])
}

/// As `write_all`, for each of `parts` in turn, with no copy and few calls.
pub fn write_parts(file: &File, mut parts: &mut [IoSlice]) -> io::Result<()> {
    IoSlice::advance_slices(&mut parts, 0); // past those that are empty
    while !parts.is_empty() {
        let write = |mut file: &File| match parts {
            [only] => file.write(only),
            _ => file.write_vectored(parts),
        };
        match until_done(file, PollFlags::POLLOUT, write)? {
            0 => return Err(ErrorKind::WriteZero.into()),
            written => IoSlice::advance_slices(&mut parts, written),
        }
    }
    Ok(())
}
