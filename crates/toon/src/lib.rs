//! JSON in, TOON out, and back. Section numbers (§) are those of the TOON specification, 4.4.
//!
//! Encoding has two passes: `json` checks the input and builds a compact index into it, and
//! `encode` walks that. A large file is indexed on a second thread while it is read. Decoding
//! streams, a line at a time.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod cheapest;
mod decode;
mod encode;
mod fault;
mod json;
mod lanes;
mod number;
mod options;
mod quoting;
mod sink;
mod table;

pub use cheapest::{Form, Framing};
pub use decode::{Layout, MARKER, decode};
pub use encode::Indentation;
pub use fault::Remedy;
pub use json::Document;
pub use options::{ArrayLimit, DecodeOptions, Decoded, Expected, Finding, ParseOptions};
pub use quoting::{Delimiter, Dialect, Spec};
