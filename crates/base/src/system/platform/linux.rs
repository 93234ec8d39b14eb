//! Linux.

use std::fs::{self, File, Permissions};
use std::io;
use std::ops::{Range, RangeInclusive};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, AtFlags, FcntlArg, SealFlag, fcntl};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::memfd::{MFdFlags, memfd_create};
use nix::sys::socket::{getsockopt, sockopt};
use nix::unistd::Uid;

use crate::HUGE_PAGE;
use crate::system::fd::events;

/// Where pages are larger, advice that counts in these is refused, which only costs speed.
const PAGE: usize = 4096;

/// Has the kernel provide the pages of a fresh buffer in one call, not one fault at a time.
pub fn prefault(buffer: &mut [u8]) {
    let Range { start, end } = buffer.as_mut_ptr_range();
    let first = start.map_addr(|address| address.next_multiple_of(PAGE));
    if let Some(length @ 16384..) = end.addr().checked_sub(first.addr()) {
        // SAFETY: the pages belong to `buffer`, and their content stays as it is.
        unsafe { libc::madvise(first.cast(), length / PAGE * PAGE, libc::MADV_POPULATE_WRITE) };
    }
}

/// Asks for huge pages behind a large allocation. Filling it then takes a 512th of the faults.
pub fn prefer_huge_pages(block: *mut u8, size: usize) {
    // The whole of the pages that it touches: a mapping that advice has split cannot grow in place.
    let first = block.map_addr(|address| address / PAGE * PAGE);
    // SAFETY: the advice changes no content, and fails for what is not mapped.
    unsafe { libc::madvise(first.cast(), size + block.addr() % PAGE, libc::MADV_HUGEPAGE) };
}

/// A file with no name, in memory.
pub fn anonymous_file() -> io::Result<File> {
    let flags = MFdFlags::MFD_CLOEXEC | MFdFlags::MFD_ALLOW_SEALING;
    let file = File::from(memfd_create(c"ctxpipe", flags)?);
    file.set_permissions(Permissions::from_mode(0o600))?;
    Ok(file)
}

/// A file in `dir` that has no name until `link` gives it one. Some file systems cannot do this.
pub fn unlinked_file_in(dir: &Path, mode: u32) -> Option<File> {
    let mut options = File::options();
    options.read(true).write(true).mode(mode).custom_flags(libc::O_TMPFILE);
    options.open(dir).ok().filter(|file| own_path(file).exists())
}

pub fn link(file: &File, path: &Path) -> io::Result<()> {
    let follow = AtFlags::AT_SYMLINK_FOLLOW;
    Ok(nix::unistd::linkat(AT_FDCWD, &own_path(file), AT_FDCWD, path, follow)?)
}

fn own_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

/// Forbids every later change to an anonymous file.
pub fn seal(file: &File) -> io::Result<()> {
    let seals = SealFlag::F_SEAL_WRITE
        | SealFlag::F_SEAL_GROW
        | SealFlag::F_SEAL_SHRINK
        | SealFlag::F_SEAL_SEAL;
    fcntl(file, FcntlArg::F_ADD_SEALS(seals))?;
    Ok(())
}

/// Asks for one huge page behind the unwritten part of an anonymous file at `offset`, and
/// lengthens the file to that page's end. Getting and freeing 512 small pages instead costs more
/// than the copy that fills them. False if the kernel declines (before Linux 6.1, for one).
pub fn use_huge_page(file: &File, offset: u64) -> bool {
    const MADV_COLLAPSE: libc::c_int = 25;
    const SIZE: usize = HUGE_PAGE as usize;
    // The kernel collapses only a range that lies within the file and has a page already.
    if file.write_all_at(&[0], offset + HUGE_PAGE - 1).is_err() {
        return false;
    }
    // SAFETY: the first call reserves fresh address space. The second maps over an aligned part
    // of that reservation only, nothing reads through either, and the last call releases both.
    unsafe {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let room = libc::mmap(std::ptr::null_mut(), 2 * SIZE, libc::PROT_NONE, flags, -1, 0);
        if room == libc::MAP_FAILED {
            return false;
        }
        let page = room.map_addr(|address| address.next_multiple_of(SIZE));
        // Not shared: another thread's fork would copy that mapping, and `seal` would then fail.
        let flags = libc::MAP_PRIVATE | libc::MAP_FIXED;
        let granted = libc::mmap(page, SIZE, libc::PROT_READ, flags, file.as_raw_fd(), offset as _)
            == page
            && (libc::madvise(page, SIZE, MADV_COLLAPSE) == 0 || Errno::last() == Errno::EAGAIN);
        libc::munmap(room, 2 * SIZE);
        granted
    }
}

/// Asks for a 1 MiB buffer, the most that a user gets by default. A refusal only costs speed.
pub fn widen_pipe(pipe: &File) {
    let _ = fcntl(pipe, FcntlArg::F_SETPIPE_SZ(1 << 20));
}

/// Holds the inode at `path` without opening it, which for a FIFO would count as a reader.
pub fn pin_inode(path: &Path) -> Option<File> {
    File::options().read(true).custom_flags(libc::O_PATH | libc::O_NOFOLLOW).open(path).ok()
}

/// Whether any process is known to have this file open for writing.
/// The kernel tells only the file's owner, and only on a file system with leases.
pub fn is_open_for_writing(file: &File) -> bool {
    const F_SETSIG: libc::c_int = 10;
    let fd = file.as_raw_fd();
    // SAFETY: these commands take integers and touch no memory. A writer that comes while we hold
    // the lease makes the kernel signal us: SIGURG, which does nothing, in place of a fatal SIGIO.
    unsafe {
        if libc::fcntl(fd, F_SETSIG, libc::SIGURG) != 0 {
            return false;
        }
        if libc::fcntl(fd, libc::F_SETLEASE, libc::F_RDLCK) != 0 {
            return Errno::last() == Errno::EAGAIN;
        }
        libc::fcntl(fd, libc::F_SETLEASE, libc::F_UNLCK);
    }
    false
}

pub fn is_ready(fd: BorrowedFd, wanted: PollFlags, timeout: PollTimeout) -> io::Result<bool> {
    Ok(!events(fd, wanted, timeout)?.is_empty())
}

/// Waits until `source` can be read. It is an error if the reader of `pipe` leaves first.
pub fn wait_for_input(source: &File, pipe: &File) -> io::Result<()> {
    let mut both = [
        PollFd::new(source.as_fd(), PollFlags::POLLIN),
        PollFd::new(pipe.as_fd(), PollFlags::empty()),
    ];
    while poll(&mut both, PollTimeout::NONE) == Err(Errno::EINTR) {}
    match both[1].any() {
        Some(true) => Err(Errno::EPIPE.into()),
        _ => Ok(()),
    }
}

/// Whether a descriptor has a path, and each open of it reads from the start.
pub fn can_reopen_descriptors() -> bool {
    Path::new("/proc/self/fd").exists()
}

/// `/proc/PID/fd/N`, if that leads to `file`. It does not where `/proc` is missing, or belongs to
/// another PID namespace.
pub fn proc_path(file: &File) -> Option<PathBuf> {
    let path = PathBuf::from(format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()));
    let (there, ours) = (fs::metadata(&path).ok()?, file.metadata().ok()?);
    ((there.dev(), there.ino()) == (ours.dev(), ours.ino())).then_some(path)
}

/// # Safety
/// Nothing may use or drop a descriptor in `range` afterwards.
pub unsafe fn close_range(range: RangeInclusive<RawFd>) {
    // SAFETY: the caller's promise; the call touches no memory.
    unsafe {
        if libc::syscall(libc::SYS_close_range, *range.start(), *range.end(), 0) != 0 {
            super::portable::close_range(range); // before Linux 5.9
        }
    }
}

pub fn peer_user(peer: &UnixStream) -> io::Result<Uid> {
    Ok(Uid::from_raw(getsockopt(peer, sockopt::PeerCredentials)?.uid()))
}

/// Unmounts `dir` even if it is in use. This takes privilege; for others, fusermount3 does it.
pub fn detach_mount(dir: &Path) -> io::Result<()> {
    Ok(nix::mount::umount2(dir, nix::mount::MntFlags::MNT_DETACH)?)
}
