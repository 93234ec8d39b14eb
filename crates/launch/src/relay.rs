//! Writing into a pipe whose reader may leave at any time.

use std::ffi::OsStr;
use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;

use base::system::{fd, platform};
use base::{At, BLOCK, Drain, Error, Result, Source, Watcher};
use nix::poll::PollFlags;
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill};
use nix::unistd::{Pid, getpgid, getpgrp};
use secrets::Redactor;

use crate::context::Secrets;
use crate::pattern::{Pattern, Sightings};
use crate::refusal::Refusal;

const PLACE: &str = "pipe";
/// A private key is known by more than one line, so each look at a stream goes this far back.
const LOOK_BACK: usize = 16 << 10;
/// How many milliseconds a command has to end in, before it is killed.
const GRACE: u16 = 2000;

/// The checks on a context that are made as it streams.
#[derive(Clone, Debug)]
pub struct Screen {
    pub secrets: Secrets,
    pub refused: Vec<Pattern>,
    pub refuse: fn(Refusal) -> Error,
}

/// The writing end of a pipe, with what is to go into it.
#[derive(Debug)]
pub struct Feeder {
    pipe: File,
    inputs: Vec<(Vec<Source>, Option<Screen>)>,
    /// This process, which is to become the command, and its group.
    command: (Pid, Pid),
    /// Where the command starts, and looks for the files that the text names.
    dir: Option<PathBuf>,
    watcher: Watcher,
}

impl Feeder {
    pub(crate) fn new(
        pipe: File,
        inputs: Vec<(Vec<Source>, Option<Screen>)>,
        watcher: &Watcher,
    ) -> Self {
        Self {
            pipe,
            inputs,
            command: (Pid::this(), getpgrp()),
            dir: std::env::current_dir().ok(),
            watcher: watcher.clone(),
        }
    }

    /// The descriptors that `run` uses.
    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> {
        let sources = self.inputs.iter().flat_map(|(sources, _)| sources);
        sources.filter_map(Source::file).chain([&self.pipe]).map(File::as_raw_fd)
    }

    /// Blocks until the inputs end or the reader leaves, so it needs a process to itself. If it
    /// fails it ends the command, which would else take a part of the text for the whole.
    pub fn run(mut self) -> Result<()> {
        let feed = |relay: &Relay| {
            if self.inputs.iter().flat_map(|(_, screen)| screen).any(|it| !it.refused.is_empty()) {
                self.dir.iter().try_for_each(|dir| std::env::set_current_dir(dir).at(dir))?;
            }
            self.inputs.iter_mut().try_for_each(|(sources, screen)| match screen {
                Some(screen) if screen.is_needed() => screen.pass(sources, relay, &self.watcher),
                _ => sources.iter_mut().try_for_each(|it| relay.stream(it)),
            })
        };
        Relay::run(&self.pipe, feed).inspect_err(|_| {
            let (command, group) = self.command;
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

impl Screen {
    fn is_needed(&self) -> bool {
        self.secrets != Secrets::Unchecked || !self.refused.is_empty()
    }

    /// Passes `sources` on in whole lines, each once it is checked.
    fn pass(&self, sources: &mut [Source], relay: &Relay, watcher: &Watcher) -> Result<()> {
        let name = sources[0].name().to_owned();
        let mut redactor =
            (self.secrets == Secrets::Redact).then(|| Redactor::new(Some(name.as_ref())));
        // The end of what was sent, then what waits; and the lines before both.
        let (mut text, mut sent, mut lines) = (Vec::new(), 0, 0);
        for source in sources {
            relay.read(source, &mut |block| {
                match &mut redactor {
                    Some(redactor) => {
                        redactor.feed(block, &mut text);
                        redactor.flush(&mut text);
                    }
                    None => text.extend_from_slice(block),
                }
                let line_end =
                    memchr::memrchr(b'\n', &text[sent..]).map_or(sent, |at| sent + at + 1);
                let end = line_end.max(text.len().saturating_sub(LOOK_BACK));
                self.check(&name, &text, sent..line_end, lines)?;
                relay.write(&text[sent..end])?;
                let dropped = text.drain(..end.saturating_sub(LOOK_BACK));
                sent = end - dropped.len();
                lines += dropped.filter(|&byte| byte == b'\n').count();
                Ok(())
            })?;
        }
        if let Some(found) = redactor.map(|it| it.finish(&mut text)).filter(|it| it.count > 0) {
            watcher.warn(Error::at(&name, format_args!("redacted {found}")));
        }
        self.check(&name, &text, sent..text.len(), lines)?;
        relay.write(&text[sent..])
    }

    /// `new` are the lines of `text` that have not been searched for patterns.
    fn check(
        &self,
        name: &OsStr,
        text: &[u8],
        new: std::ops::Range<usize>,
        lines: usize,
    ) -> Result<()> {
        if self.secrets == Secrets::Fail
            && let Some(mut found) = secrets::find_token(text)
        {
            found.line += lines;
            return Err((self.refuse)(Refusal::Secret(name.into(), found)));
        }
        let new = if text.len() - new.end > LOOK_BACK { text } else { &text[new] };
        let sightings = Sightings::of(&Vec::from_iter(&self.refused), || new).at(name)?;
        let found = self.refused.iter().find_map(|pattern| sightings.get(pattern));
        found.map_or(Ok(()), |found| Err((self.refuse)(Refusal::ActedOn(found))))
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
            let inputs = vec![(vec![Source::from_bytes("text", vec![b'x'; SIZE])], None)];
            let feeder = Feeder::new(OwnedFd::from(writer).into(), inputs, &Watcher::default());
            let thread = std::thread::spawn(|| (feeder.run(), SigSet::thread_get_mask().unwrap()));
            assert_eq!(reader.take(wanted as u64).read_to_end(&mut Vec::new()).unwrap(), wanted);
            let (result, blocked) = thread.join().unwrap();
            result.unwrap();
            assert!(!blocked.contains(Signal::SIGPIPE));
        }
    }
}
