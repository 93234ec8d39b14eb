//! What packing has to say, as values. Each shows as a line, to which a caller may add advice.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;

use base::{Error, text};

/// The ways out that errors suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    Redact,
    /// See which definitions a file has.
    Outline,
}

pub struct Notice {
    /// Of the section. Empty for what concerns the walks.
    pub name: Vec<u8>,
    pub event: Event,
}

pub enum Event {
    /// It left a marker with this reason.
    Skipped(String),
    /// So many binary files and symbolic links were skipped, and have no marker.
    NoText(usize),
    /// What reading the sources has to say. It has the name in it.
    Source(sources::Notice),
    /// It is skipped, as too much of it could not be decoded.
    Unreadable(Error),
    /// Some bytes are not of this encoding, and were replaced.
    BadlyEncoded(&'static str),
    /// It looks secret for this reason, so there must be no pack.
    SecretRefused(String),
    /// These secrets were replaced.
    Redacted(secrets::Findings),
    /// It goes in as it is.
    NotConverted(Error),
    /// It is skipped, as it cannot be read as JSON and may have a key that is to be dropped.
    NotStripped(Error),
    /// There was room only for a part of it.
    Shortened {
        budget: u64,
    },
    /// No budget was given, and that of a question was too small for everything. It holds
    /// the `Chosen` notice, if there is one.
    DefaultBudget(Option<Box<Notice>>),
    /// The pack has about so many tokens, and these are its largest parts.
    Huge {
        tokens: u64,
        parts: Vec<(String, u64)>,
    },
    /// No part of it had room.
    NoRoom {
        budget: u64,
    },
    /// So many files of directories and lists went in only in part, or not at all.
    Chosen {
        budget: u64,
        cut: usize,
        left_out: usize,
    },
    /// It was cut, or else left out, for the limit on each source.
    OverFileLimit {
        most: u64,
        is_cut: bool,
    },
    /// An outline was asked for, and it goes in without one.
    NoOutline(syntax::NoOutline),
    /// What shrinking had to say.
    Shrinking(String),
    /// No file has anything of the question.
    NoMatch,
    UnmatchedOutline(String),
    /// It was cut into so many pieces, for as many parts.
    Split(usize),
    /// The tree shows only so many levels of directories, and no files.
    TreeFolded {
        budget: u64,
        depth: usize,
    },
}

impl Event {
    pub(crate) fn is_of_budget(&self) -> bool {
        matches!(self, Self::Shortened { .. } | Self::NoRoom { .. } | Self::Chosen { .. })
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match &self.event {
            Event::Skipped(reason) => format!("skipped: {reason}"),
            Event::NoText(count) => return write!(f, "skipped {count} binary files or links"),
            Event::Source(notice) => return notice.fmt(f),
            Event::Unreadable(error) => return write!(f, "{error}; it is skipped"),
            Event::BadlyEncoded(encoding) => {
                format!("some bytes are not valid {encoding}, and were replaced by U+FFFD")
            }
            Event::SecretRefused(reason) => reason.clone(),
            Event::Redacted(findings) => format!("redacted {findings}"),
            Event::NotConverted(error) => return write!(f, "{error}; it goes in as it is"),
            Event::NotStripped(error) => return write!(f, "{error}; it is skipped"),
            Event::DefaultBudget(count) => {
                let thousands = crate::options::QUESTION_BUDGET / 1000;
                write!(f, "a question gets {thousands}k tokens by default")?;
                return count.iter().try_for_each(|count| write!(f, ": {count}"));
            }
            Event::Huge { tokens, parts } => {
                let rounded = |tokens: &u64| match tokens {
                    1_000_000.. => format!("{:.1}M", *tokens as f64 / 1e6),
                    _ => format!("{}k", tokens / 1000),
                };
                let parts: Vec<_> =
                    parts.iter().map(|it| format!("{} {}", it.0, rounded(&it.1))).collect();
                let (tokens, parts) = (rounded(tokens), parts.join(", "));
                return write!(f, "the pack has about {tokens} tokens, most of them in {parts}");
            }
            Event::Shortened { budget, .. } => format!("shortened to fit the budget of {budget}"),
            Event::NoRoom { budget } => format!("left out: no room in the budget of {budget}"),
            Event::Chosen { budget, cut, left_out } => {
                let files = |count: &usize| text::counted(*count as u64, "file");
                let what = match (cut, left_out) {
                    (0, _) => format!("leaves out {}", files(left_out)),
                    (_, 0) => format!("cuts {}", files(cut)),
                    _ => format!("cuts {} and leaves out {left_out}", files(cut)),
                };
                return write!(f, "the budget of {budget} {what}");
            }
            Event::OverFileLimit { most, is_cut: false } => {
                format!("left out: no part of it fits the limit of {most} tokens")
            }
            Event::OverFileLimit { most, .. } => format!("cut to the limit of {most} tokens"),
            Event::NoOutline(why) => format!("not outlined, as {why}"),
            Event::Split(count) => format!("too large for one part, so it is cut into {count}"),
            Event::TreeFolded { budget, depth } => {
                let levels = text::counted(*depth as u64, "level");
                format!("the budget of {budget} has room for {levels} of directories")
            }
            Event::Shrinking(words) => words.clone(),
            Event::NoMatch => {
                return f.write_str("no file matches the question, so the central ones come first");
            }
            Event::UnmatchedOutline(pattern) => {
                let pattern = text::escaped(&text::shell_quoted(pattern.as_bytes()));
                return write!(f, "{pattern} matches nothing");
            }
        };
        Error::at(OsStr::from_bytes(&self.name), cause).fmt(f)
    }
}
