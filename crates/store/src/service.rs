//! A handle on work that goes on in the background: a server, or a mount.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};

use base::{Error, Result};

type Action = Box<dyn FnOnce() + Send>;

/// Asks a [`Service`] to stop, from any thread.
#[derive(Clone)]
pub struct Stopper(Arc<Mutex<Option<Action>>>);

impl Stopper {
    /// Does nothing if the service has been asked before, or has been waited for.
    pub fn stop(&self) {
        if let Some(stop) = self.take() {
            stop();
        }
    }

    fn take(&self) -> Option<Action> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// A running server or mount. Dropping it stops the work, and waits for that.
#[must_use]
pub struct Service {
    stopper: Stopper,
    /// `None` once the outcome has been taken.
    outcome: Option<Receiver<Result<()>>>,
}

impl Service {
    /// `stop` must lead to a message on `outcome`.
    pub(crate) fn new(stop: impl FnOnce() + Send + 'static, outcome: Receiver<Result<()>>) -> Self {
        let stopper = Stopper(Arc::new(Mutex::new(Some(Box::new(stop)))));
        Self { stopper, outcome: Some(outcome) }
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Waits until the work is stopped, or ends by itself.
    pub fn wait(mut self) -> Result<()> {
        let outcome = self.outcome.take().and_then(|outcome| outcome.recv().ok());
        // A late stop must not unmount whatever has come to be in the same place.
        self.stopper.take();
        outcome.unwrap_or_else(|| Err(Error::new("the service ended unexpectedly")))
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        if let Some(outcome) = self.outcome.take().filter(|it| it.try_recv().is_err()) {
            self.stopper.stop();
            let _ = outcome.recv();
        }
        self.stopper.take();
    }
}
