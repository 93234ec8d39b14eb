//! Named objects, in a directory or in a bucket.

mod directory;
mod interface;
mod s3;

pub use directory::Directory;
pub use interface::{Fault, Objects, Outcome, Patience, Remedy, Version};
pub use s3::{Bucket, Settings};
