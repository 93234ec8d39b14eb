//! Why text cannot go inline, why no other route is open, and the ways out.

use std::fmt;

use base::{Error, Kind};

use crate::pattern::Match;

/// What keeps text out of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// One argument would have this size, which is over this limit.
    String(Size, u64),
    /// With `size` bytes in the largest argument, the command line would take `used`.
    Total {
        size: u64,
        used: u64,
        limit: u64,
        margin: u64,
    },
    Nul,
    Dash,
    Shell,
    Private,
    /// The profile says that the command would change the text, or act on it.
    Misread,
}

/// A count, and whether more of the text may follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub u64, pub bool);

/// Why a route is closed, or why there is no plan.
#[derive(Debug, PartialEq, Eq)]
pub struct Refusal {
    pub cause: String,
    pub remedy: Remedy,
}

/// A way out of an error. The caller words those that need a flag or a setting of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Change the command in this way.
    Command(String),
    /// Add this argument to the command.
    Add(String),
    /// Change the text in this way.
    Text(&'static str),
    /// Name a route around this.
    Route(Obstacle),
    /// Do not ask for the inline route, which this closes.
    NotInline(Obstacle),
    /// Leave the route open, and put `{}` where the program takes text.
    Auto,
    /// Take the input on stdin as a source, or give it up.
    FreeStdin,
    AllowEmpty,
    /// Redact the secrets, or do not look for any.
    Redact,
    /// Send the context unchecked.
    Unchecked,
    /// Name a mark that stands for `{}`.
    Mark,
    /// Say which flag this is the twin of.
    Twin(String),
    /// Keep a copy of the text in the cache.
    KeepCopy,
    /// Start the command now, so that it can inherit a descriptor.
    StartNow,
    /// Give the command a file of its own, in the cache.
    RealFile,
}

pub fn refuse<T>(cause: impl fmt::Display, remedy: Remedy) -> Result<T, Refusal> {
    Err(Refusal { cause: cause.to_string(), remedy })
}

/// A refusal that a change to the command mends.
pub fn advise<T>(cause: impl fmt::Display, change: impl Into<String>) -> Result<T, Refusal> {
    refuse(cause, Remedy::Command(change.into()))
}

impl From<Match> for Refusal {
    fn from(found: Match) -> Self {
        Self { cause: found.cause, remedy: Remedy::Text(found.advice) }
    }
}

impl From<Refusal> for Error {
    fn from(Refusal { cause, remedy }: Refusal) -> Self {
        let error = Self::new(cause).of_kind(Kind::No);
        match remedy {
            Remedy::Command(change) => error.advise(change),
            Remedy::Add(argument) => error.advise(format_args!("add {argument} to the command")),
            Remedy::Text(change) => error.advise(change),
            _ => error.suggest(remedy),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.1 { "at least " } else { "" }, self.0)
    }
}

impl Obstacle {
    /// One word for programs to read, and a sentence for people.
    pub fn explained(self) -> (&'static str, String) {
        match self {
            Self::String(size, limit) => {
                ("size", format!("{size} bytes do not fit in one argument (the limit is {limit})"))
            }
            Self::Total { size, used, limit, margin } => {
                let room = format!("the limit is {limit}, less a margin of {margin}");
                (
                    "size",
                    format!("{size} bytes do not fit: the command line would take {used} ({room})"),
                )
            }
            Self::Nul => ("nul", "the text has a NUL byte, which no argument can hold".into()),
            Self::Dash => ("dash", "the text starts with a dash, like an option".into()),
            Self::Shell => ("shell", "a shell would read the text as code".into()),
            Self::Private => ("private", "the text is private".into()),
            Self::Misread => ("profile", "the command would not take it as plain text".into()),
        }
    }

    /// The refusal where no route is known, or where the first is `closed`.
    pub fn with_no_route<T>(self, closed: Option<Refusal>) -> Result<T, Refusal> {
        let unknown =
            || Refusal { cause: "no other route is known".into(), remedy: Remedy::Route(self) };
        let Refusal { cause, remedy } = closed.unwrap_or_else(unknown);
        refuse(format_args!("{}, and {cause}", self.explained().1), remedy)
    }
}
