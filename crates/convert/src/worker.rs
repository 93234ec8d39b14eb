//! Converting in a process of its own, so that a converter which panics, hangs or fills the memory
//! costs one file.

use std::io::Write;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::faults::{LARGEST, too_large};
use crate::{Format, database, office, pdf};

/// The name by which the running program is called to be a worker. It then reads a file from stdin,
/// or the database that its argument names, and writes what [`answer`] gives.
pub const NAME: &str = "ctx-convert";
/// The limits that a worker sets on itself: bytes of memory, and seconds of processor time.
pub const MEMORY: u64 = 2 << 30;
pub const SECONDS: u64 = 30;

static IS_AVAILABLE: AtomicBool = AtomicBool::new(false);

/// Says that the running program can be a worker. Until then, files are converted by the caller's
/// own thread, with no limits.
pub fn enable() {
    IS_AVAILABLE.store(true, Ordering::Relaxed);
}

/// `+` and the text, or `-` and the reason why there is none.
pub fn answer(bytes: &[u8], database: Option<&Path>) -> String {
    let text = match Format::of(bytes) {
        _ if database.is_some() => database::text(bytes, database),
        Some(Format::Sqlite) => database::text(bytes, None),
        Some(Format::Pdf) => pdf::text(bytes),
        _ => office::text(bytes),
    };
    match text {
        Ok(text) if text.len() as u64 > LARGEST => format!("-{}", too_large(LARGEST)),
        Ok(text) if text.trim().is_empty() => "-it is a document with no text".to_owned(),
        // A NUL would make the text binary again.
        Ok(text) => format!("+{}\n", text.trim_end().replace('\0', "\u{fffd}")),
        Err(reason) => format!("-{reason}"),
    }
}

pub(crate) fn convert(bytes: &[u8], database: Option<&Path>) -> Result<String, String> {
    let mut answer = match IS_AVAILABLE.load(Ordering::Relaxed) {
        true => ask(bytes, database)
            .unwrap_or_else(|error| format!("-its converter did not start: {error}")),
        false => std::panic::catch_unwind(|| answer(bytes, database)).unwrap_or(CRASHED.to_owned()),
    };
    if answer.remove(0) == '+' { Ok(answer) } else { Err(answer) }
}

const CRASHED: &str = "-its converter crashed, so it may be damaged";

fn ask(bytes: &[u8], database: Option<&Path>) -> std::io::Result<String> {
    // Unlike a pipe, a socket raises no SIGPIPE if the worker dies early.
    let (mut ours, theirs) = UnixStream::pair()?;
    let child = Command::new(std::env::current_exe()?)
        .arg0(NAME)
        .args(database.map(|path| Path::new(".").join(path)))
        // The callers already run a worker on each core.
        .env("RAYON_NUM_THREADS", "1")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    // If this fails, the worker's status says why.
    let _ = ours.write_all(bytes).and_then(|()| ours.shutdown(Shutdown::Write));
    let output = child.wait_with_output()?;
    // SIGKILL, SIGALRM and SIGXCPU have these numbers on every system that we run on.
    Ok(match (output.status.signal(), String::from_utf8(output.stdout)) {
        (None, Ok(answer)) if output.status.success() && answer.starts_with(['+', '-']) => answer,
        (Some(9 | 14 | 24), _) => "-converting it ran past the limit on time".to_owned(),
        _ if memchr::memmem::find(&output.stderr, b"memory").is_some() => {
            "-converting it ran past the limit on memory".to_owned()
        }
        _ => CRASHED.to_owned(),
    })
}
