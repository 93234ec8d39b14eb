//! Bytes that go out, and the paths that we make for them.

pub mod created;
mod draft;
mod file;

pub use created::Created;
pub use draft::Draft;
pub use file::Output;
