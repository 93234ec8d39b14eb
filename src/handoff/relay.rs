//! Writing into a pipe whose reader may leave at any time.

use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::AsFd;

use base::system::{fd, platform};
use base::{At, BLOCK, Error, Result, Source};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::Signal;

const PLACE: &str = "pipe";

pub struct Relay<'a>(&'a File);

impl<'a> Relay<'a> {
    /// Has `fill` write into `pipe`. A reader that leaves early is no error.
    pub fn run(pipe: &'a File, fill: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        crate::cli::process::signals::ignore(Signal::SIGPIPE);
        platform::widen_pipe(pipe);
        match fill(&Self(pipe)) {
            Err(error) if error.is(ErrorKind::BrokenPipe) => Ok(()),
            result => result,
        }
    }

    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        fd::write_all(self.0, bytes).at(PLACE)
    }

    /// Passes `source` on as it arrives, and notices a reader that leaves while it is silent.
    pub fn stream(&self, source: &mut Source) -> Result<()> {
        source.expect_bulk();
        let mut buffer = vec![0; BLOCK];
        loop {
            self.wait_for(source)?;
            match source.read(&mut buffer)? {
                0 => return Ok(()),
                count => self.write(&buffer[..count])?,
            }
        }
    }

    fn wait_for(&self, source: &Source) -> Result<()> {
        let Some(source) = source.file() else { return Ok(()) };
        let mut both = [
            PollFd::new(source.as_fd(), PollFlags::POLLIN),
            PollFd::new(self.0.as_fd(), PollFlags::empty()),
        ];
        while poll(&mut both, PollTimeout::NONE) == Err(Errno::EINTR) {}
        match both[1].any() {
            Some(true) => Err(Error::system(PLACE, Errno::EPIPE)),
            _ => Ok(()),
        }
    }
}
