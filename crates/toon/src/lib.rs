//! JSON in, TOON out, and back. Section numbers (§) are those of the TOON specification, 4.4.
//!
//! Encoding has two passes: `json` checks the input and builds a compact index into it, and
//! `encode` walks that. Decoding streams, a line at a time.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod cheapest;
mod decode;
mod encode;
mod json;
mod lanes;
mod number;
mod quoting;
mod sink;
mod table;

use std::ffi::OsStr;

use base::{Error, text};

pub use cheapest::{Form, Framing};
pub use decode::{DecodeOptions, Decoded, Expected, Finding, Layout, MARKER, decode};
pub use encode::Indentation;
pub use json::{Document, ParseOptions};

/// Arrays and objects nest this deep at most.
const DEEPEST: usize = 1000;
const TOO_DEEP: &str = "nesting is deeper than the limit of 1000 levels";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Delimiter {
    #[default]
    Comma = b',',
    Tab = b'\t',
    Pipe = b'|',
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Spec {
    V3,
    #[default]
    V4,
}

/// What decides how a string is written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    pub delimiter: Delimiter,
    pub spec: Spec,
}

/// Bad input, at an offset in the text at hand. It is boxed to keep the hot paths' results small.
#[derive(Debug)]
pub struct Fault(Box<(usize, String)>);

impl Fault {
    #[cold]
    fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self(Box::new((offset, cause.into())))
    }

    /// `text` starts at the start of line number `first_line`.
    fn locate(self, name: &OsStr, text: &[u8], first_line: usize) -> Error {
        let (offset, cause) = *self.0;
        let (line, column) = text::line_and_column(text, offset);
        Error::in_text(name, first_line + line - 1, column, cause)
    }
}

fn check_utf8(text: &[u8]) -> Result<(), Fault> {
    match simdutf8::compat::from_utf8(text) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Fault::new(error.valid_up_to(), "invalid UTF-8; save the input as UTF-8"))
        }
    }
}
