//! `ctx-store run`.

use std::ffi::{OsStr, OsString};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::time::Duration;

use base::system::{fd, stdin};
use base::{Held, MaxBytes, Result, Source};
use nix::poll::PollFlags;
use remote::{Address, Patience};
use store::{Job, Moment};

use super::command::Run;
use super::session::Session;
use super::sharing;
use crate::cli::message::{self, watcher};
use crate::cli::{progress, status};

/// A command that can run without the remote does not wait long for it.
const PATIENCE: Patience = Patience { stall: Duration::from_secs(5), retries: 1 };
/// After this much silence, stdin may be a pipe that a parent process has left open by mistake.
const SILENCE_MS: u16 = 10_000;

fn read_stdin(limit: MaxBytes) -> Result<Held> {
    let mut source = Source::open("-", watcher())?;
    let is_silent = |it| fd::is_ready(it, PollFlags::POLLIN, SILENCE_MS).is_ok_and(|is| !is);
    if !stdin::is_idle() && source.file().is_some_and(is_silent) {
        message::note("waiting for input on stdin; if there is none, add </dev/null");
    }
    Held::read(&mut source, limit)
}

/// The remote is asked first, so that a team sees one answer. What it gives is not kept here, so a
/// plain `run` never replays another's result. `target` is the file of `-o`.
pub fn run(mut session: Session, flags: Run, target: Option<OsString>) -> Result<u8> {
    let Run { ttl, stdin, keys, remote, project, no_secret_check, command } = flags;
    let (limit, location) = (session.limit, session.location.clone());
    let address = remote.remote.as_deref().map(Address::parse).transpose()?;
    let stdin = (stdin || !stdin::is_idle()).then(|| read_stdin(limit)).transpose()?;
    let outputs = ["/dev/stdout".into(), "/dev/stderr".into()].into_iter();
    let outputs = outputs.chain(target).chain(remote.remote).map(PathBuf::from).collect();
    let (command, keys, watcher) = (&command, &keys, watcher());
    let job = Job { command, keys, stdin, location, outputs, ttl, limit, watcher };

    let (key, mut shared, mut kept) = (job.key()?, None, None);
    if let Some((key, address)) = key.as_ref().zip(address) {
        let key = key.shared(project.as_ref().map(OsStr::new))?;
        let remote = sharing::open(&address, PATIENCE, remote.timeout);
        match remote.and_then(|it| Ok((it.recall(key, ttl, limit)?, it))) {
            Ok((Some(output), _)) => {
                output.for_each_block(|bytes| session.output.write(bytes))?;
                return session.finish();
            }
            Ok((None, remote)) => shared = Some((remote, key)),
            Err(error) => message::warn(error.advise("going on without the remote")),
        }
    }
    if let Some(key) = &key {
        kept = job.recall(key.local()?, &mut *session.store)?;
    }
    let mut write = |bytes: &[u8]| session.output.write(bytes);
    let (output, created, expires) = match kept {
        Some((entry, output)) => {
            output.for_each_block(write)?;
            (Some(output), entry.created, entry.expires)
        }
        None => {
            progress::stop();
            let (ended, output) = job.run(key.as_ref(), &mut *session.store, &mut write)?;
            match ended.code().or(ended.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8 {
                status::SUCCESS => (output, Moment::now(), None),
                failed => return Ok(failed),
            }
        }
    };
    if let Some(((remote, key), output)) = shared.zip(output) {
        let expires = ttl.map(|ttl| created.after(ttl)).or(expires);
        if let Err(error) = remote.remember(key, &output, (created, expires), no_secret_check) {
            message::warn(error.advise("the result is not shared"));
        }
    }
    session.finish()
}
