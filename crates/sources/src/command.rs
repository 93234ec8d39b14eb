//! Running a command for its output.

use std::ffi::OsStr;
use std::fs::File;
use std::io::ErrorKind;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileTypeExt;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use base::system::fd;
use base::{At, BLOCK, Drain, Error, Kind, Result};
use nix::poll::PollFlags;

/// How long output is awaited once the command has ended, for a filter such as `> >(tee log)`.
const GRACE: Duration = Duration::from_millis(200);
/// How often a silent command is checked for having ended, in milliseconds.
const CHECK: u8 = 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stderr {
    /// It is part of the output, in the order in which it was written.
    Joined,
    /// It goes where ours goes.
    Ours,
}

pub struct Ended {
    pub status: ExitStatus,
    /// A process that it left in the background could still have added to the output.
    pub is_open: bool,
}

/// Gives `out` the output as it comes, until the command itself has ended. What it has started in
/// the background is neither awaited nor killed. If `out` fails, the command meets a closed pipe.
pub fn run(name: &OsStr, mut command: Command, stderr: Stderr, out: &mut Drain) -> Result<Ended> {
    let (output, writer) = pipe().at(name)?;
    // Whoever reads our stderr from a pipe would wait for each process that holds it.
    let is_awaited = |it: std::fs::Metadata| it.file_type().is_fifo() || it.file_type().is_socket();
    let ours = fd::duplicate(2).ok().filter(|ours| ours.metadata().is_ok_and(is_awaited));
    let mut relay = None;
    if stderr == Stderr::Joined {
        command.stderr(writer.try_clone().at(name)?);
    } else if let Some(ours) = ours {
        let (errors, writer) = pipe().at(name)?;
        command.stderr(writer);
        relay = Some((errors, ours));
    }
    let mut child = command.stdout(writer).spawn().map_err(|error| {
        let is_missing = error.kind() == ErrorKind::NotFound;
        Error::system(name, error).of_kind(if is_missing {
            Kind::CommandNotFound
        } else {
            Kind::CannotRun
        })
    })?;
    drop(command); // it holds the pipes open

    let ended = std::sync::Arc::new(std::sync::OnceLock::new());
    let (waiter, told) = (std::thread::Builder::new(), ended.clone());
    let waiter = waiter.spawn(move || (child.wait(), told.set(Instant::now())).0).at(name)?;
    let deadline = || ended.get().map(|since| *since + GRACE);
    let is_open = copy(name, output, relay.as_ref(), &deadline, out)?;
    if let Some((errors, ours)) = relay {
        let mut pass = |block: &[u8]| fd::write_all(&ours, block).at("stderr");
        let _ = copy(name, errors, None, &deadline, &mut pass);
    }
    let status = waiter.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    Ok(Ended { status: status.at(name)?, is_open })
}

fn pipe() -> std::io::Result<(File, std::io::PipeWriter)> {
    std::io::pipe().map(|(reader, writer)| (OwnedFd::from(reader).into(), writer))
}

/// Gives whether it stopped at the deadline, and not at the end of `pipe`. What waits in `relay`'s
/// first file goes to its second before each block, so a message stays ahead of later output.
fn copy(
    name: &OsStr,
    pipe: File,
    relay: Option<&(File, File)>,
    deadline: &impl Fn() -> Option<Instant>,
    out: &mut Drain,
) -> Result<bool> {
    let (mut buffer, mut late_reads, mut patience) = (vec![0; BLOCK], 0, CHECK);
    // A slow `out` must not lose what waits in the pipe, which these reads are enough to empty.
    while late_reads <= (1 << 20) / BLOCK {
        let is_late = deadline().is_some_and(|deadline| Instant::now() > deadline);
        late_reads += usize::from(is_late);
        let is_ready = fd::is_ready(&pipe, PollFlags::POLLIN, patience).at(name)?;
        patience = CHECK;
        if let Some((errors, ours)) = relay
            && fd::is_ready(errors, PollFlags::POLLIN, 0u8).at(name)?
            && let count @ 1.. = fd::read(errors, &mut buffer).at(name)?
        {
            let _ = fd::write_all(ours, &buffer[..count]);
            patience = 0;
        }
        if is_ready {
            match fd::read(&pipe, &mut buffer).at(name)? {
                0 => return Ok(false),
                count => out(&buffer[..count])?,
            }
        } else if is_late {
            break;
        }
    }
    Ok(true)
}

/// `sh -c`, with no input.
pub(crate) fn shell(script: &OsStr) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c".as_ref(), "--".as_ref(), script]).stdin(Stdio::null());
    shell
}
