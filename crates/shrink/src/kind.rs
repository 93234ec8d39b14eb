//! The kinds of input, and their names.

use std::fmt;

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
        match self {
            Self::Log => "log",
            Self::Json => "json",
            Self::Jsonl => "jsonl",
            Self::Csv => "csv",
            Self::Notebook => "notebook",
            Self::Html => "html",
            Self::Diff => "diff",
            Self::Code => "code",
            Self::Text => "text",
        }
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
