//! The objects of a remote as bytes. Nothing here makes a request.

pub mod catalog;
pub mod head;
pub mod index;
pub mod key;

/// No object comes near this size, so a larger one is not read.
pub const LARGEST_OBJECT: usize = 256 << 20;
