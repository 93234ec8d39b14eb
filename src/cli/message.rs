//! Lines on stderr.

use std::any::Any;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock};

use base::{Error, Event, Watch, Watcher, text};

use super::{program, progress};

struct Stderr;

impl Watch for Stderr {
    fn on(&self, event: Event) {
        match event {
            Event::Warning(warning) => warn(warning),
            Event::Failure(failure) => error(failure),
            Event::Hint(_) if !program::has_capable_terminal() => {}
            Event::Note(words) | Event::Hint(words) => note(words),
            Event::Progress(bytes) => progress::advance(bytes),
            Event::Interruption => progress::clear(),
        }
    }

    fn words_for(&self, remedy: &dyn Any) -> Option<String> {
        program::words_for(remedy)
    }
}

/// The watcher that puts the library's warnings and progress on stderr.
pub fn watcher() -> &'static Watcher {
    static WATCHER: LazyLock<Watcher> = LazyLock::new(|| Watcher::new(Arc::new(Stderr)));
    &WATCHER
}

pub fn error(error: Error) {
    line("1;31", error.worded(program::words_for));
}

pub fn warn(warning: Error) {
    line("1;33", format_args!("warning: {}", warning.worded(program::words_for)));
}

pub fn note(message: impl Display) {
    line("1", message);
}

fn line(style: &str, message: impl Display) {
    progress::clear();
    let (tool, message) = (program::name(), text::escaped(message.to_string().as_bytes()));
    let line = if has_colour() {
        format!("\x1b[{style}m{tool}:\x1b[0m {message}\n")
    } else {
        format!("{tool}: {message}\n")
    };
    // One write, so that the tools of a pipeline do not mix their lines.
    // If stderr is broken there is nowhere left to say so.
    let _ = io::stderr().write_all(line.as_bytes());
}

fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && program::has_capable_terminal()
}
