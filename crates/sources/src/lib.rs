//! Walks, git and commands: from operands to bytes.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.
