//! The limit on what is held whole.

use std::ffi::OsStr;

use crate::error::{Error, Kind, Result};

#[derive(Clone, Copy, Debug)]
pub struct MaxBytes(pub u64);

/// The remedy for input that is past a [`MaxBytes`].
pub struct RaiseLimit;

impl MaxBytes {
    /// The most that a file can hold.
    pub const UNLIMITED: Self = Self(i64::MAX as u64);

    pub fn check(self, place: impl AsRef<OsStr>, size: u64) -> Result<()> {
        if size <= self.0 {
            return Ok(());
        }
        let error = Error::at(place, format_args!("larger than the limit of {} bytes", self.0));
        Err(error.of_kind(Kind::TooLarge).suggest(RaiseLimit))
    }
}

impl Default for MaxBytes {
    fn default() -> Self {
        Self(1 << 30)
    }
}
