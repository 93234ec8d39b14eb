//! What a remote needs of the place that holds it.

use std::ops::Range;
use std::time::{Duration, SystemTime};

use base::Result;
use bytes::Bytes;

/// Tells one content of an object from the next.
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

    /// Removes what writes that were killed have left outside any object.
    fn drop_drafts(&self, _folder: &str) -> Result<()> {
        Ok(())
    }
}
