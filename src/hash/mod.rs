//! SHA-256: sums, check lists, and the verified cache.

pub mod cache;
pub mod check;
mod digest;
pub mod line;
mod prune;
pub mod snapshot;
pub mod sums;

pub use digest::{Digest, Hasher};
