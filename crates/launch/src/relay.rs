//! Writing into a pipe whose reader may leave at any time.

use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::{AsRawFd, RawFd};

use base::system::{fd, platform};
use base::{At, BLOCK, Result, Source};
use nix::sys::signal::{SigSet, SigmaskHow, Signal};

const PLACE: &str = "pipe";

/// The writing end of a pipe, with what is to go into it.
#[derive(Debug)]
pub struct Feeder {
    pipe: File,
    inputs: Vec<Source>,
}

impl Feeder {
    pub(crate) fn new(pipe: File, inputs: Vec<Source>) -> Self {
        Self { pipe, inputs }
    }

    /// The descriptors that `run` uses.
    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> {
        self.inputs.iter().filter_map(Source::file).chain([&self.pipe]).map(File::as_raw_fd)
    }

    /// Blocks until the inputs end or the reader leaves, so it needs a thread or process to itself.
    pub fn run(mut self) -> Result<()> {
        Relay::run(&self.pipe, |relay| self.inputs.iter_mut().try_for_each(|it| relay.stream(it)))
    }
}

pub(crate) struct Relay<'a>(&'a File);

impl<'a> Relay<'a> {
    /// Has `fill` write into `pipe`. A reader that leaves early is no error.
    pub fn run(pipe: &'a File, fill: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        platform::widen_pipe(pipe);
        match without_sigpipe(|| fill(&Self(pipe))) {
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
            source.file().map_or(Ok(()), |it| platform::wait_for_input(it, self.0)).at(PLACE)?;
            match source.read(&mut buffer)? {
                0 => return Ok(()),
                count => self.write(&buffer[..count])?,
            }
        }
    }
}

/// Runs `write` with SIGPIPE held back in this thread alone, and discards the one that it raises.
fn without_sigpipe(write: impl FnOnce() -> Result<()>) -> Result<()> {
    let sigpipe = SigSet::from(Signal::SIGPIPE);
    let before = sigpipe.thread_swap_mask(SigmaskHow::SIG_BLOCK).at(PLACE)?;
    let result = write();
    if !before.contains(Signal::SIGPIPE) {
        let mut pending = *SigSet::empty().as_ref();
        // SAFETY: both calls are given a valid set, and touch nothing else.
        let is_pending = unsafe {
            nix::libc::sigpending(&mut pending) == 0
                && nix::libc::sigismember(&pending, nix::libc::SIGPIPE) == 1
        };
        if is_pending {
            sigpipe.wait().at(PLACE)?;
        }
        sigpipe.thread_unblock().at(PLACE)?;
    }
    result
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::os::fd::OwnedFd;

    use super::*;

    #[test]
    fn a_feeder_runs_in_a_thread_and_outlives_a_reader_that_leaves() {
        const SIZE: usize = 4 << 20;
        for wanted in [10, SIZE] {
            let (reader, writer) = std::io::pipe().unwrap();
            let inputs = vec![Source::from_bytes("text", vec![b'x'; SIZE])];
            let feeder = Feeder::new(OwnedFd::from(writer).into(), inputs);
            let thread = std::thread::spawn(|| (feeder.run(), SigSet::thread_get_mask().unwrap()));
            assert_eq!(reader.take(wanted as u64).read_to_end(&mut Vec::new()).unwrap(), wanted);
            let (result, blocked) = thread.join().unwrap();
            result.unwrap();
            assert!(!blocked.contains(Signal::SIGPIPE));
        }
    }
}
