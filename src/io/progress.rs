//! A line on the terminal for work that runs over a second.
//!
//! The work itself drives it, so a quick run starts no thread and draws nothing.

use std::io;
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nix::unistd::{getpgrp, tcgetpgrp};

use super::message;

const PATIENCE: Duration = Duration::from_secs(1);

struct Progress {
    /// The start of the work, or the last time that anything else was written to the terminal.
    quiet_since: Instant,
    bytes: u64,
    bar: Option<ProgressBar>,
}

/// `None` where nothing is to be shown.
static STATE: LazyLock<Mutex<Option<Progress>>> = LazyLock::new(|| {
    let fresh = || Progress { quiet_since: Instant::now(), bytes: 0, bar: None };
    Mutex::new(message::is_capable_terminal().then(fresh))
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
    if progress.quiet_since.elapsed() >= PATIENCE && tcgetpgrp(io::stderr()) == Ok(getpgrp()) {
        progress.bar.get_or_insert_with(new_bar).set_position(progress.bytes);
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix}: {bytes} read")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    ProgressBar::no_length().with_style(style).with_prefix(message::tool())
}

/// Takes the line away, before anything else is written to the terminal.
pub fn clear() {
    if let Some(progress) = state().as_mut() {
        progress.quiet_since = Instant::now();
        if let Some(bar) = progress.bar.take() {
            bar.finish_and_clear();
        }
    }
}

/// Ends progress for good: the terminal is about to be another program's.
pub fn stop() {
    clear();
    *state() = None;
}
