//! The command's standard input: whether it can be taken, and what to leave there if not.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use nix::libc::{self, c_int};
use nix::poll::PollFlags;

use super::{At, Result, Source, fd};

/// Whether stdin is a terminal, `/dev/null` or closed.
pub fn is_idle() -> bool {
    let Ok(stdin) = fd::duplicate(0) else { return true };
    let device = |metadata: io::Result<fs::Metadata>| {
        metadata.ok().filter(|metadata| metadata.file_type().is_char_device()).map(|it| it.rdev())
    };
    device(stdin.metadata())
        .is_some_and(|ours| stdin.is_terminal() || Some(ours) == device(fs::metadata("/dev/null")))
}

/// Whether input waits on a stdin that is not idle. `None` if it is open but silent so far.
pub fn has_input() -> Option<bool> {
    const PATIENCE_MS: u8 = 100;
    let Ok(stdin) = Source::open("-") else { return Some(false) };
    if let Some(size) = stdin.size_hint() {
        return Some(size > 0);
    }
    let events = fd::events(&stdin, PollFlags::POLLIN, PATIENCE_MS).ok()?;
    let mut waiting: c_int = 0;
    // SAFETY: FIONREAD writes one int, and takes nothing from the input.
    let is_known =
        unsafe { libc::ioctl(stdin.file().as_raw_fd(), libc::FIONREAD, &mut waiting) } == 0;
    (!events.is_empty()).then_some(waiting > 0 || !is_known)
}

pub fn replace(file: &File) -> Result<()> {
    nix::unistd::dup2_stdin(file).at("stdin")
}

/// After the context has used stdin up: the terminal, for an interactive command, if there is one.
pub fn replace_with_terminal() -> Result<()> {
    let open = |path: &str| File::options().read(true).write(true).open(path);
    replace(&open("/dev/tty").or_else(|_| open("/dev/null")).at("/dev/null")?)
}
