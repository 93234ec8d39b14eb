//! Work that goes on in the background after the tool has ended or become another program.

use std::fs::File;
use std::os::fd::{AsRawFd, RawFd};

use base::system::platform;
use base::{At, Error, Result};
use nix::libc;
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{self, ForkResult};

use crate::cli::{message, progress, status};

/// Runs `work` in a process that has its own session, is not our child, and holds no descriptor
/// but those in `keep`.
///
/// # Safety
/// There must be only one thread, and `work` must use no other descriptor that is open now.
pub unsafe fn detach(keep: &[RawFd], work: impl FnOnce() -> Result<()>) -> Result<()> {
    progress::stop();
    // SAFETY: with one thread, as the caller promises, the child's memory is in a state that any code may use.
    if let ForkResult::Parent { child } = unsafe { unistd::fork() }.at("fork")? {
        return match waitpid(child, None) {
            Ok(WaitStatus::Exited(_, 1..)) => Err(Error::new("cannot start a background process")),
            _ => Ok(()),
        };
    }
    // The descriptors go before our parent is let go: whoever waits for one to close, as `$(…)`
    // does, never sees it held.
    // SAFETY: the caller's promise, and this process ends without returning to anything else.
    let result = unsafe { leave(keep) }.and_then(|()| {
        // SAFETY: as above.
        match unsafe { unistd::fork() }.at("fork")? {
            ForkResult::Parent { .. } => exit(status::SUCCESS),
            ForkResult::Child => work(),
        }
    });
    exit(result.map_err(message::error).map_or(status::TROUBLE, |()| status::SUCCESS))
}

/// # Safety
/// Nothing may use or drop a descriptor that is not in `keep` afterwards.
unsafe fn leave(keep: &[RawFd]) -> Result<()> {
    unistd::setsid().and_then(|_| unistd::chdir("/")).at("background process")?;
    let null = File::options().read(true).write(true).open("/dev/null").at("/dev/null")?;
    for fd in (0..3).filter(|fd| !keep.contains(fd)) {
        // SAFETY: no Rust value owns a standard descriptor.
        unsafe { libc::dup2(null.as_raw_fd(), fd) };
    }
    drop(null);
    let mut kept: Vec<RawFd> = keep.iter().copied().filter(|&fd| fd > 2).collect();
    kept.sort_unstable();
    let mut first = 3;
    for next_kept in kept.into_iter().chain([RawFd::MAX]) {
        if first < next_kept {
            // SAFETY: the caller's promise.
            unsafe { platform::close_range(first..=next_kept - 1) };
        }
        first = next_kept.saturating_add(1);
    }
    Ok(())
}

fn exit(status: u8) -> ! {
    // SAFETY: `_exit` ends the process at once, which is sound in any state.
    unsafe { libc::_exit(status.into()) }
}
