//! The definitions and blocks of a source file.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.
