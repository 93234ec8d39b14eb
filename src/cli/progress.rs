//! A line on the terminal for work that runs over a second.
//!
//! The work itself drives it, so a quick run starts no thread and draws nothing. (indicatif would
//! link libm, and loading that is a tenth of a quick run.)

use std::io::{self, Write};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use nix::unistd::{getpgrp, tcgetpgrp};

use super::program;

const PATIENCE: Duration = Duration::from_secs(1);
const BETWEEN_DRAWS: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

struct Progress {
    next_draw: Instant,
    bytes: u64,
    is_drawn: bool,
}

/// `None` where nothing is to be shown.
static STATE: LazyLock<Mutex<Option<Progress>>> = LazyLock::new(|| {
    let fresh = || Progress { next_draw: Instant::now() + PATIENCE, bytes: 0, is_drawn: false };
    Mutex::new(program::has_capable_terminal().then(fresh))
});

fn state() -> MutexGuard<'static, Option<Progress>> {
    STATE.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

/// Counts `bytes` more of input as done.
pub fn advance(bytes: usize) {
    let mut state = state();
    let Some(progress) = state.as_mut() else { return };
    progress.bytes += bytes as u64;
    // A background job must not draw over the prompt.
    if Instant::now() >= progress.next_draw && tcgetpgrp(io::stderr()) == Ok(getpgrp()) {
        let megabytes = progress.bytes as f64 / 1e6;
        let line = format!("{ERASE_LINE}{}: {megabytes:.1} MB read", program::name());
        progress.is_drawn = io::stderr().write_all(line.as_bytes()).is_ok();
        progress.next_draw = Instant::now() + BETWEEN_DRAWS;
    }
}

/// Takes the line away, before anything else is written to the terminal.
pub fn clear() {
    if let Some(progress) = state().as_mut() {
        progress.next_draw = Instant::now() + PATIENCE;
        if std::mem::take(&mut progress.is_drawn) {
            let _ = io::stderr().write_all(ERASE_LINE.as_bytes());
        }
    }
}

/// Ends progress for good: the terminal is about to be another program's.
pub fn stop() {
    clear();
    *state() = None;
}
