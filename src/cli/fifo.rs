//! `ctx-fifo`.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use base::{Error, Held, Result, Source};
use clap::ValueHint;
use launch::fifo::{self, Fifo as Served};
use nix::sys::signal::Signal;

use super::Tool;
use super::inputs::open_or_stdin;
use crate::cli::flags::{LimitFlag, OutputFlag};
use crate::cli::process::detach::detach;
use crate::cli::process::signals;
use crate::cli::units::parse_duration;
use crate::cli::{message, status};

const BACKGROUND_TIMEOUT: Duration = Duration::from_secs(60);

const MORE: &str = "\
Examples:
  agent --rules \"$(cat docs/*.md | ctx-fifo)\"
  tail -f app.log | ctx-fifo --at live.fifo
  ctx-fifo --read live.fifo | grep ERROR
  rules=$(ctx-fifo --readers 2 rules.md); wc -l \"$rules\"; wc -w \"$rules\"

Exit status:
  0  served or read, even if the reader left early
  1  the other end did not come within --timeout
  2  trouble, as when the FIFO is removed before the other end comes";

/// Serve input through a named pipe that is private and leaves nothing behind
///
/// Takes the input into memory, prints the path of a FIFO, and serves it in the background.
/// With --at it stays in the foreground and streams. It removes what it created when it is done,
/// on a timeout, and on INT, TERM and HUP.
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-fifo", version, after_help = MORE)]
pub struct Fifo {
    /// The input [default: stdin]
    #[arg(value_hint = ValueHint::FilePath)]
    file: Option<OsString>,

    /// Stream through a FIFO at PATH, in the foreground; one that exists is used and left
    #[arg(long, value_name = "PATH", conflicts_with = "output", value_hint = ValueHint::FilePath)]
    at: Option<PathBuf>,

    /// Be the reader: copy the FIFO at PATH to stdout; with --timeout, wait for it to be made
    #[arg(long, value_name = "PATH", conflicts_with_all = ["file", "at", "readers"],
        value_hint = ValueHint::FilePath)]
    read: Option<PathBuf>,

    /// Serve the whole input to N readers, one after another; each open counts as one
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(1..))]
    readers: u64,

    /// How long to wait for each open, as in 30s or 5m; 0 is for ever
    /// [default: 60s in the background, else for ever]
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,

    #[command(flatten)]
    limit: LimitFlag,

    #[command(flatten)]
    output: OutputFlag,
}

impl Tool for Fifo {
    fn run(self) -> Result<u8> {
        match (&self.read, &self.at) {
            (Some(path), _) => self.read(path)?,
            (None, Some(path)) => self.serve_at(path)?,
            (None, None) => self.serve_in_background()?,
        }
        Ok(status::SUCCESS)
    }
}

impl Fifo {
    fn timeout(&self, default: Option<Duration>) -> Option<Duration> {
        self.timeout.or(default).filter(|timeout| !timeout.is_zero())
    }

    fn open(&self) -> Result<Source> {
        open_or_stdin(self.file.as_deref())
    }

    fn read(&self, path: &Path) -> Result<()> {
        let mut output = self.output.open()?;
        let mut source = fifo::open_for_reading(path, self.timeout(None), message::watcher())?;
        source.for_each_block(|it| output.write(it))?;
        output.finish()
    }

    fn serve_at(&self, path: &Path) -> Result<()> {
        let mut source = self.open()?;
        let fifo = Served::at(path)?;
        signals::ignore(Signal::SIGPIPE);
        if self.readers == 1 {
            return fifo.stream(&mut source, self.timeout(None));
        }
        if !fifo.is_ours() {
            return Err(Error::at(path, "exists, and --readers above 1 must replace the FIFO")
                .advise("name a path that is free"));
        }
        fifo.serve(
            &Held::read(&mut source, self.limit.max_bytes)?,
            self.readers,
            self.timeout(None),
        )
    }

    fn serve_in_background(&self) -> Result<()> {
        let content = Held::read(&mut self.open()?, self.limit.max_bytes)?;
        let fifo = Served::private()?;
        // A reader that is quick waits in `open` for the server.
        self.output.put(&[fifo.path().as_os_str().as_bytes(), b"\n"].concat())?;

        signals::ignore(Signal::SIGPIPE);

        let mut keep: Vec<RawFd> = fifo.descriptors().collect();
        keep.extend(content.file().map(AsRawFd::as_raw_fd));
        let timeout = self.timeout(Some(BACKGROUND_TIMEOUT));
        let mut fifo = Some(fifo);
        let serve = || fifo.take().map_or(Ok(()), |it| it.serve(&content, self.readers, timeout));
        // SAFETY: ctx-fifo starts no thread, and serving uses only the FIFO and the content.
        unsafe { detach(&keep, serve) }?;
        fifo.into_iter().for_each(Served::disown);
        Ok(())
    }
}
