//! From bytes to a document; the table of languages and roles.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.
