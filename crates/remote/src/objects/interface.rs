//! What a remote needs of the place that holds it, and how work on it can fail.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use base::{Error, Result};
use bytes::Bytes;

/// What changes whenever an object's content does: an ETag, or a hash.
#[derive(Clone, Debug)]
pub struct Version(pub String);

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    /// How long a request may go without a byte moving, or wait for a directory's lock.
    pub stall: Duration,
    /// How often a request is sent again after a failure that may pass.
    pub retries: usize,
}

/// A write is whole or nothing, lasts once it has returned, and is seen by every later read.
pub trait Objects: Send + Sync {
    fn get(&self, key: &str) -> Result<Option<Bytes>>;

    fn get_with_version(&self, key: &str) -> Result<Option<(Bytes, Version)>>;

    /// Gives less if the object ends sooner.
    fn get_range(&self, key: &str, range: Range<u64>) -> Result<Option<Bytes>>;

    fn put(&self, key: &str, content: Bytes) -> Result<()>;

    /// Writes only over this version, or with none only where there is no object. After a refusal
    /// the write may have happened even so: a request whose answer was lost is sent again.
    fn put_if(&self, key: &str, content: Bytes, over: Option<&Version>) -> Result<Option<Version>>;

    /// The names in `folder`, each with the time when it was written.
    fn list(&self, folder: &str) -> Result<Vec<(String, SystemTime)>>;

    /// An object that is not there is passed over.
    fn delete(&self, keys: &[String]) -> Result<()>;

    /// Fails if the place itself is not there, where `get` cannot tell.
    fn check_exists(&self) -> Result<()> {
        Ok(())
    }

    /// Fails unless `put_if` can be relied on.
    fn prepare_to_write(&self) -> Result<()>;

    /// The bytes that can still be written, where that is known.
    fn room(&self) -> u64 {
        u64::MAX
    }

    /// Sets `bytes` aside, so that a collection can write although the disk is full.
    fn reserve(&self, _bytes: u64) -> Result<()> {
        Ok(())
    }

    /// Gives up what was set aside.
    fn release(&self) {}

    /// Removes the temporary files of writes that were killed.
    fn drop_drafts(&self, _folder: &str) -> Result<()> {
        Ok(())
    }
}

/// The ways out that each caller offers in its own words.
#[derive(Clone, Copy, Debug)]
pub enum Remedy {
    /// Take in a pin that someone else has moved, or move it all the same.
    PullOrForce,
    /// Send a pin that was moved here, or take the remote's all the same.
    PushOrForce,
    /// Send the pins that the remote does not have yet.
    PushAll,
    /// Send content although it has a secret.
    SendSecret,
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
    /// Another writer has changed what the work depends on, so it must be planned again.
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

impl Fault {
    pub fn is_full(&self) -> bool {
        matches!(self, Self::Other(error) if store::room::is_full(error))
    }
}
