//! Whether standard input has, or may yet have, something to read.

use std::fs;
use std::io::{self, IsTerminal};
use std::os::unix::fs::{FileTypeExt, MetadataExt};

use nix::poll::PollFlags;

use super::fd;
use crate::{Source, Watcher};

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
    let Ok(stdin) = Source::open("-", &Watcher::default()) else { return Some(false) };
    if let Some(size) = stdin.size_hint() {
        return Some(size > 0);
    }
    let stdin = stdin.file()?;
    let is_ready = fd::is_ready(stdin, PollFlags::POLLIN, PATIENCE_MS).ok()?;
    is_ready.then(|| fd::waiting(stdin) != Some(0))
}
