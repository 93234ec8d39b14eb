//! How warnings and progress reach the caller. Nothing below the command line prints.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::error::Error;

/// Something that happens while the work goes on.
#[derive(Debug)]
pub enum Event {
    /// Something was cut, skipped or changed.
    Warning(Error),
    /// One part of the work has failed, and the rest goes on.
    Failure(Error),
    Note(String),
    /// A note that only someone at a terminal has a use for.
    Hint(String),
    /// This many more bytes of input are done.
    Progress(usize),
    /// Output is about to go to the terminal.
    Interruption,
}

/// The caller's side. It may be called from several threads.
pub trait Watch: Send + Sync {
    fn on(&self, event: Event);

    /// How the caller's user would apply a remedy of [`Error::suggest`], if they can.
    fn words_for(&self, _remedy: &dyn Any) -> Option<String> {
        None
    }
}

/// A handle on the caller's [`Watch`]. The default one drops every event.
#[derive(Clone, Default)]
pub struct Watcher(Option<Arc<dyn Watch>>);

impl Watcher {
    pub fn new(watch: Arc<dyn Watch>) -> Self {
        Self(Some(watch))
    }

    pub fn tell(&self, event: Event) {
        if let Some(watch) = &self.0 {
            watch.on(event);
        }
    }

    pub fn warn(&self, warning: Error) {
        self.tell(Event::Warning(warning));
    }

    pub fn fail(&self, failure: Error) {
        self.tell(Event::Failure(failure));
    }

    /// `error` with its remedies in the caller's words, for when it has to become text here.
    pub fn worded(&self, error: Error) -> Error {
        error.worded(|remedy| self.0.as_ref()?.words_for(remedy))
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Watcher")
    }
}
