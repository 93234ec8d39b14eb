//! A file with a name, for a command that cannot be given the path of a descriptor.
//!
//! Linux has no such paths without `/proc`. On macOS every open of `/dev/fd/N` shares one offset, so
//! a second reader finds nothing.

use std::fs::File;
use std::io::{self, PipeReader, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;

use base::output::created::Created;
use base::{At, Held, Result};
use nix::errno::Errno;
use nix::sys::signal::kill;
use nix::unistd::Pid;

/// The file is removed when this is dropped.
#[derive(Debug)]
pub struct Temporary {
    file: Created,
    /// This process, which is to become the command.
    command: Pid,
    /// Ends when the command, and all that it has started, have closed the other end.
    in_use: PipeReader,
}

impl Temporary {
    /// Also gives a descriptor for the command to inherit, which marks the file as in use.
    pub(crate) fn new(content: &Held) -> Result<(Self, File)> {
        let dir = std::path::absolute(std::env::temp_dir()).at("TMPDIR")?;
        let make =
            |path: &Path| File::options().write(true).create_new(true).mode(0o400).open(path);
        let (file, mut writer) = Created::unique(&dir, "ctx-launch-", make).at(&dir)?;
        content.for_each_block(|block| writer.write_all(block).at(file.path()))?;
        let (in_use, mark) = io::pipe().at("pipe")?;
        Ok((Self { file, command: Pid::this(), in_use }, OwnedFd::from(mark).into()))
    }

    pub(crate) fn path(&self) -> &Path {
        self.file.path()
    }

    /// The descriptors that `remove_when_unused` uses.
    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> {
        self.file.descriptor().into_iter().chain([self.in_use.as_raw_fd()])
    }

    /// Blocks until the command has ended, so it needs a process to itself.
    pub fn remove_when_unused(mut self) {
        let _ = io::copy(&mut self.in_use, &mut io::sink());
        // Some commands close every descriptor that they do not know.
        while kill(self.command, None) != Err(Errno::ESRCH) {
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Leaves the file to a forked child.
    pub fn disown(self) {
        self.file.disown();
    }
}
