//! What the programs do at each signal.

use std::ffi::c_int;

use base::output::created::{ENDINGS, remove_all};
use base::{At, Result};
use nix::libc;
use nix::sys::signal::{self, SigHandler, SigSet, Signal};

/// Has the ending signals remove what we made, and a write past `ulimit -f` fail with an error.
/// Unlike an ignored signal, a handled one is back to its default in a command that we start.
pub fn install() {
    extern "C" fn nothing(_: c_int) {}
    ENDINGS.into_iter().for_each(|ending| handle(ending, remove_all_and_end));
    handle(Signal::SIGXFSZ, nothing);
}

fn handle(signal: Signal, handler: extern "C" fn(c_int)) {
    // SAFETY: both handlers make only async-signal-safe calls.
    let before = unsafe { signal::signal(signal, SigHandler::Handler(handler)) };
    if matches!(before, Ok(SigHandler::SigIgn)) {
        ignore(signal); // as `nohup` asked
    }
}

extern "C" fn remove_all_and_end(signal: c_int) {
    remove_all();
    // SAFETY: both calls are safe in a handler. The signal is delivered when the handler returns.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

pub fn ignore(signal: Signal) {
    // SAFETY: ignoring a signal runs no code of ours.
    let _ = unsafe { signal::signal(signal, SigHandler::SigIgn) };
}

/// Ends the process as a closed pipe ends any filter: without a word, by SIGPIPE.
pub fn end_by_closed_pipe() {
    let _ = SigSet::from(Signal::SIGPIPE).thread_unblock();
    remove_all_and_end(libc::SIGPIPE);
}

/// The signals that ask a service to stop, held back so that it can do so in order.
pub struct Stop(SigSet);

impl Stop {
    /// There must be only one thread: those that are started later hold the signals back too.
    pub fn hold() -> Result<Self> {
        let mut signals = SigSet::from(Signal::SIGINT) | Signal::SIGTERM;
        // SAFETY: neither disposition runs code of ours.
        match unsafe { signal::signal(Signal::SIGHUP, SigHandler::SigDfl) } {
            Ok(SigHandler::SigIgn) => ignore(Signal::SIGHUP), // as `nohup` asked
            _ => signals.add(Signal::SIGHUP),
        }
        ignore(Signal::SIGPIPE);
        signals.thread_block().at("signals").map(|()| Self(signals))
    }

    /// Has a thread call `stop` at the first signal. A second one ends the process at once.
    pub fn on_signal(self, stop: impl FnOnce() + Send + 'static) -> Result<()> {
        let wait = move || {
            let _ = self.0.wait();
            stop();
            let _ = self.0.thread_unblock();
            loop {
                std::thread::park();
            }
        };
        std::thread::Builder::new()
            .spawn(wait)
            .map(drop::<std::thread::JoinHandle<()>>)
            .at("signals")
    }
}
