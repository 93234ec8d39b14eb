//! What a call returns.

use std::fmt;

use crate::Kind;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// What the input was read as in the end: `Text` if it did not parse as its kind.
    pub kind: Kind,
    /// As UTF-8, without a byte order mark.
    pub input_bytes: u64,
    pub output_bytes: u64,
    /// `None` for a long input without a budget, whose output is not held to be counted.
    pub output_tokens: Option<u64>,
    /// Whether the output differs from the input, invalid bytes aside.
    pub changed: bool,
    /// Whether something went for the sake of the budget.
    pub cut: bool,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Warning {
    NotOfKind {
        kind: Kind,
        cause: String,
    },
    /// Records that did not parse, met when it was too late to start again as text.
    BadRecords {
        count: u64,
        first_line: u64,
    },
    /// In a table that was too long to start again as text.
    UnclosedQuote,
    InvalidUtf8 {
        bytes: u64,
    },
    /// The output is a bare mark, or empty.
    NothingFits,
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotOfKind { kind, cause } => write!(f, "read as text, not as {kind}: {cause}"),
            Self::BadRecords { count: 1, first_line } => {
                write!(f, "line {first_line} does not parse, and was read as text")
            }
            Self::BadRecords { count, first_line } => {
                write!(
                    f,
                    "{count} records, from line {first_line}, do not parse and were read as text"
                )
            }
            Self::InvalidUtf8 { bytes: 1 } => f.write_str("1 byte is not UTF-8, and became `?`"),
            Self::InvalidUtf8 { bytes } => write!(f, "{bytes} bytes are not UTF-8, and became `?`"),
            Self::UnclosedQuote => {
                f.write_str("a quote is never closed, so all after it counts as one row")
            }
            Self::NothingFits => f.write_str("the budget is too small for any part of the input"),
        }
    }
}
