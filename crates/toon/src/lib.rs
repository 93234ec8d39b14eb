//! JSON in, TOON out, and back. Section numbers (§) are those of the TOON specification, 4.4.
//!
//! Encoding has two passes: `json` checks the input and builds a compact index into it, and
//! `encode` walks that. A large file is indexed on a second thread while it is read. Decoding
//! streams, a line at a time.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod cheapest;
mod decode;
mod dialect;
mod encode;
mod fault;
mod json;
mod lanes;
mod number;
mod quoting;
mod sink;
mod table;

pub use cheapest::{Form, Framing};
pub use decode::{DecodeOptions, Decoded, Expected, Finding, Layout, MARKER, decode};
pub use dialect::{Delimiter, Dialect, Spec};
pub use encode::Indentation;
pub use fault::Remedy;
pub use json::{ArrayLimit, Document, ParseOptions};
