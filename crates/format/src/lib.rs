//! Packs, marks and patches, written and read.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

pub mod marks;
pub mod names;
pub mod patch;
mod read;
mod reply;
mod write;

pub use marks::Mark;
pub use read::{Flaw, ListSections, Section, extract, list, may_start_pack, read, sections};
pub use reply::Reply;
pub use write::{Body, COMMENT, Format, NO_FINAL_NEWLINE, Record, Written, fence_language};
