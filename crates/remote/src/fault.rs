//! How work on a remote can fail.

use base::Error;

/// The ways out that each caller offers in its own words.
#[derive(Clone, Copy, Debug)]
pub enum Remedy {
    /// Take in a pin that someone else has moved, or move it all the same.
    PullOrForce,
    /// Send content again, although the remote seems to have it.
    Repair,
    /// Wait longer for the server.
    WaitLonger,
    /// Let the keys come from the cloud's metadata service.
    AskMetadata,
}

pub type Outcome<T> = Result<T, Fault>;

#[derive(Debug)]
pub enum Fault {
    /// Another writer has changed what the work rested on, so it must be planned again.
    Overtaken,
    /// An object is missing, or its bytes are not what they were.
    Damage(Error),
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}
