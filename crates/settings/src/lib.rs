//! The configuration files.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.
