//! Bytes that go out, and the paths that we make for them.

pub mod created;
mod file;

pub use created::{Created, Draft};
pub use file::Output;
