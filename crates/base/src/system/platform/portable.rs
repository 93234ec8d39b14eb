//! Systems other than Linux: POSIX calls only.

use std::fs::File;
use std::io;
use std::ops::RangeInclusive;
use std::os::fd::RawFd;
use std::path::{Path, PathBuf};

use nix::libc;
use nix::unistd::{SysconfVar, sysconf};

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
    use std::os::unix::fs::MetadataExt;

    #[test]
    fn the_anonymous_file_has_no_name() {
        let metadata = super::anonymous_file().unwrap().metadata().unwrap();
        assert_eq!(metadata.nlink(), 0);
    }
}
