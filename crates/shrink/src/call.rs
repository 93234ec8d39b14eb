//! What a call is given, and what it returns.

use std::fmt;
use std::path::Path;

use base::text;
use secrets::Findings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Log,
    Json,
    Jsonl,
    Csv,
    Notebook,
    Html,
    Diff,
    Code,
    Text,
}

impl Kind {
    pub const ALL: [Self; 9] = [
        Self::Log,
        Self::Json,
        Self::Jsonl,
        Self::Csv,
        Self::Notebook,
        Self::Html,
        Self::Diff,
        Self::Code,
        Self::Text,
    ];

    pub fn name(self) -> &'static str {
        ["log", "json", "jsonl", "csv", "notebook", "html", "diff", "code", "text"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// `None` takes the kind from the name, else from the start of the content.
    pub kind: Option<Kind>,
    pub name: Option<&'a Path>,
    /// The most tokens that the output may have, by the counter. `Count::allowance` is left to
    /// the caller.
    pub budget: Option<u64>,
    /// A question. Under a budget, parts that hold its words are kept first.
    pub query: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// What the input was read as in the end: `Text` if it did not parse as its kind.
    pub kind: Kind,
    /// As UTF-8, without a byte order mark.
    pub input_bytes: u64,
    pub output_bytes: u64,
    /// `None` for a long input without a budget, whose output is not held to be counted.
    pub output_tokens: Option<u64>,
    /// Whether the output differs from the input, stray bytes aside.
    pub changed: bool,
    /// Whether something went for the sake of the budget.
    pub cut: bool,
    pub warnings: Vec<Warning>,
    /// What was redacted. For a page or a notebook, the lines are those of its converted text.
    pub secrets: Findings,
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
    /// How many characters could not be decoded.
    Stray(usize),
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
            Self::Stray(count) => {
                let characters = text::counted(*count as u64, "character");
                write!(f, "{characters} could not be decoded, and became U+FFFD")
            }
            Self::UnclosedQuote => {
                f.write_str("a quote is never closed, so all after it counts as one row")
            }
            Self::NothingFits => f.write_str("the budget is too small for any part of the input"),
        }
    }
}
