//! Writing into a pipe whose reader may leave at any time.

use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::{AsRawFd, RawFd};
use std::path::{Path, PathBuf};

use base::system::{fd, platform};
use base::{At, BLOCK, Drain, Error, Result, Source, Watcher};
use nix::poll::PollFlags;
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill};
use nix::unistd::{Pid, getpgid, getpgrp};
use secrets::{Finding, Redactor};

use crate::context::{Context, check_found};
use crate::options::Secrets;
use crate::pattern::Sightings;
use crate::refusal::Refusal;

const PLACE: &str = "pipe";
/// A private key is known by more than one line, so each look at a stream goes this far back.
const LOOK_BACK: usize = 16 << 10;
/// How many milliseconds a command has to end in, before it is killed.
const GRACE: u16 = 2000;

/// The writing end of a pipe, with what is to go into it.
#[derive(Debug)]
pub struct Feeder {
    pipe: File,
    inputs: Vec<Context>,
    /// This process, which is to become the command: its id, its group and its directory.
    command: (Pid, Pid, PathBuf),
    watcher: Watcher,
}

impl Feeder {
    pub(crate) fn new(pipe: File, inputs: Vec<Context>, watcher: &Watcher) -> Self {
        let command = (Pid::this(), getpgrp(), std::env::current_dir().unwrap_or_default());
        Self { pipe, inputs, command, watcher: watcher.clone() }
    }

    /// The descriptors that `run` uses.
    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> {
        let live = self.inputs.iter().flat_map(|it| &it.rest).filter_map(Source::file);
        let held = self.inputs.iter().filter_map(|it| it.held.file());
        live.chain(held).chain([&self.pipe]).map(File::as_raw_fd)
    }

    /// Blocks until the inputs end or the reader leaves, so it needs a process to itself. If it
    /// fails it ends the command, which would else take a part of the text for the whole.
    pub fn run(mut self) -> Result<()> {
        let (command, group, dir) = self.command;
        let feed = |relay: &Relay| {
            self.inputs.iter_mut().try_for_each(|it| relay.pass(it, &dir, &self.watcher))
        };
        Relay::run(&self.pipe, feed).inspect_err(|_| {
            for signal in [Signal::SIGTERM, Signal::SIGKILL] {
                // If the command has ended, its number may be another's.
                let is_there = command != Pid::this() && getpgid(Some(command)) == Ok(group);
                if is_there && kill(command, signal).is_ok() {
                    let _ = fd::is_ready(&self.pipe, PollFlags::empty(), GRACE);
                }
            }
        })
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

    pub fn stream(&self, source: &mut Source) -> Result<()> {
        self.read(source, &mut |block| self.write(block))
    }

    /// Passes a context on. One that has checks goes in whole lines, each once it has passed them.
    fn pass(&self, context: &mut Context, dir: &Path, watcher: &Watcher) -> Result<()> {
        let Context { name, held, rest, secrets, refused, .. } = context;
        let mut read = |each: &mut Drain| {
            held.for_each_block(&mut *each)?;
            rest.iter_mut().try_for_each(|source| self.read(source, each))
        };
        if *secrets == Secrets::Unchecked && refused.is_empty() {
            return read(&mut |block| self.write(block));
        }
        // `text` has the end of what was sent, and then what waits. So many lines came before it.
        let (mut text, mut sent, mut lines) = (Vec::new(), 0, 0);
        let mut send = |text: &mut Vec<u8>, is_last: bool| {
            let found = (*secrets == Secrets::Fail).then(|| secrets::find_token(text)).flatten();
            check_found(name, found.map(|it| Finding { line: it.line + lines, ..it }))?;
            let line_end = memchr::memrchr(b'\n', &text[sent..]).map_or(sent, |at| sent + at + 1);
            let overdue = text.len().saturating_sub(LOOK_BACK);
            let end = if is_last { text.len() } else { line_end.max(overdue) };
            let new = &text[sent..if end > line_end { text.len() } else { end }];
            let sightings = Sightings::of(&Vec::from_iter(&*refused), dir, &new.to_vec().into())?;
            if let Some(found) = refused.iter().find_map(|pattern| sightings.get(pattern)) {
                return Err(Refusal::from(found).into());
            }
            self.write(&text[sent..end])?;
            let dropped = text.drain(..end.saturating_sub(LOOK_BACK));
            sent = end - dropped.len();
            lines += dropped.filter(|&byte| byte == b'\n').count();
            Ok(())
        };
        let mut redactor =
            (*secrets == Secrets::Redact).then(|| Redactor::new(Some(name.as_ref())));
        read(&mut |block| {
            match &mut redactor {
                Some(redactor) => {
                    redactor.feed(block, &mut text);
                    redactor.flush(&mut text);
                }
                None => text.extend_from_slice(block),
            }
            send(&mut text, false)
        })?;
        if let Some(found) = redactor.map(|it| it.finish(&mut text)).filter(|it| it.count > 0) {
            watcher.warn(Error::at(&*name, format_args!("redacted {found}")));
        }
        send(&mut text, true)
    }

    /// Reads `source` as it arrives, and notices a reader that leaves while it is silent.
    fn read(&self, source: &mut Source, each: &mut Drain) -> Result<()> {
        source.expect_bulk();
        let mut buffer = vec![0; BLOCK];
        loop {
            source.file().map_or(Ok(()), |it| platform::wait_for_input(it, self.0)).at(PLACE)?;
            match source.read(&mut buffer)? {
                0 => return Ok(()),
                count => each(&buffer[..count])?,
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
            let inputs = vec![Context::new("text".into(), vec![b'x'; SIZE].into())];
            let feeder = Feeder::new(OwnedFd::from(writer).into(), inputs, &Watcher::default());
            let thread = std::thread::spawn(|| (feeder.run(), SigSet::thread_get_mask().unwrap()));
            assert_eq!(reader.take(wanted as u64).read_to_end(&mut Vec::new()).unwrap(), wanted);
            let (result, blocked) = thread.join().unwrap();
            result.unwrap();
            assert!(!blocked.contains(Signal::SIGPIPE));
        }
    }
}
