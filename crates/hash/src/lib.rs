//! SHA-256: sums, check lists, and the verified cache.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

pub mod cache;
pub mod check;
mod digest;
mod layout;
pub mod line;
pub mod snapshot;
pub mod sums;

pub use digest::{Digest, Hasher};
