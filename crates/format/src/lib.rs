//! Packs, marks and patches, written and read.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.
