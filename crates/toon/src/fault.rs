//! Bad input, and the ways out of it.

use std::ffi::OsStr;

use base::{Error, text};

/// Arrays and objects nest this deep at most.
pub const DEEPEST: usize = 1000;
pub const TOO_DEEP: &str = "nesting is deeper than the limit of 1000 levels";

/// An option that may help with an error. The caller puts it into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// `ParseOptions::slurp`.
    Slurp,
    /// `ParseOptions::lenient`.
    TakeComments,
    /// `ParseOptions::lenient`.
    TakeTrailingCommas,
    /// `DecodeOptions::lenient`.
    TakeOffFence,
    /// `DecodeOptions::lenient`.
    TakeLooseToon,
    /// `DecodeOptions::strict`, switched off.
    TakeWrongCount,
}

/// Bad input, at an offset in the text at hand. It is boxed to keep the hot paths' results small.
#[derive(Debug)]
pub struct Fault(Box<Details>);

#[derive(Debug)]
struct Details {
    offset: usize,
    cause: String,
    remedy: Option<Remedy>,
}

impl Fault {
    #[cold]
    pub fn new(offset: usize, cause: impl Into<String>) -> Self {
        Self(Box::new(Details { offset, cause: cause.into(), remedy: None }))
    }

    pub fn suggest(mut self, remedy: impl Into<Option<Remedy>>) -> Self {
        self.0.remedy = remedy.into();
        self
    }

    pub fn offset(&self) -> usize {
        self.0.offset
    }

    /// `text` starts at the start of line number `first_line`.
    pub fn locate(self, name: &OsStr, text: &[u8], first_line: usize) -> Error {
        let (line, column) = text::line_and_column(text, self.offset());
        self.at(name, first_line + line - 1, column)
    }

    /// The error at a place that is known otherwise than by the offset.
    pub fn at(self, name: &OsStr, line: usize, column: usize) -> Error {
        let Details { cause, remedy, .. } = *self.0;
        remedy.into_iter().fold(Error::in_text(name, line, column, cause), Error::suggest)
    }
}

pub fn check_utf8(text: &[u8]) -> Result<(), Fault> {
    match simdutf8::compat::from_utf8(text) {
        Ok(_) => Ok(()),
        Err(error) => {
            Err(Fault::new(error.valid_up_to(), "invalid UTF-8; save the input as UTF-8"))
        }
    }
}
