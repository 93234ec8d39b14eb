//! Why text cannot go inline, and why no other route is open.

use std::ffi::OsString;
use std::fmt;

use base::text;
use secrets::Finding;

use crate::pattern::Match;
use crate::profile::Position;

/// What keeps text out of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// One argument would be `size` bytes, or more if `is_partial`.
    String {
        size: u64,
        is_partial: bool,
        limit: u64,
    },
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

/// What the user must be told of a plan that goes ahead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caveat {
    ActedOn(Match),
    Reordered(Position),
    /// In the profile's own words.
    Said(String),
}

/// What closes a route that the command is known to take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closed {
    Requires(String),
    /// The command has this argument.
    Beside(String),
    /// A wrapper may not pass this variable on.
    Variable(String),
    /// This flag counts only before the operands.
    BehindOperand(String),
    /// By this route.
    ActedOn(String, Match),
    Cap {
        route: String,
        size: u64,
        is_partial: bool,
        cap: u64,
    },
    /// A path was asked for where the command takes text: behind this flag, or as an operand.
    PathAsText(Option<String>),
    NoStdin,
    StdinInUse,
    /// It is in use, and the command has no placeholder.
    StdinReplaced,
    StdinSilent,
    /// By this wrapper, which would pass it on after this change.
    StdinDropped(String, &'static str),
    StdinTaken,
    StdinCap {
        size: u64,
        is_partial: bool,
        cap: u64,
        unit: &'static str,
    },
}

/// Why there is no plan.
#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The text was to go inline, and cannot.
    NotInline(Obstacle),
    /// The text cannot go inline, and the first route that is known, if any, is closed.
    NoRoute(Obstacle, Option<Closed>),
    /// The route that was asked for is closed.
    Closed(Closed),
    /// By any route, the command would act on the text.
    ActedOn(Match),
    /// In the source of this name.
    Secret(OsString, Finding),
    /// `{}` stands this many times in the command.
    Repeated(usize),
    UnusedTwin(String),
    AmbiguousTwin(String),
}

/// A way out of an error, which the caller puts into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    AllowEmpty,
    /// Keep a copy of the text in the cache.
    KeepCopy,
    /// Start the command now, so that it can inherit a descriptor.
    StartNow,
    /// Give the command a file of its own, in the cache.
    RealFile,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::String { size, is_partial, limit } => {
                let at_least = if is_partial { "at least " } else { "" };
                write!(
                    f,
                    "{at_least}{size} bytes do not fit in one argument (the limit is {limit})"
                )
            }
            Self::Total { size, used, limit, margin } => write!(
                f,
                "{size} bytes do not fit: the command line would take {used} \
                 (the limit is {limit}, less a margin of {margin})"
            ),
            Self::Nul => f.write_str("the text has a NUL byte, which no argument can hold"),
            Self::Dash => {
                f.write_str("the text starts with a dash ('-'), so it could be read as an option")
            }
            Self::Shell => f.write_str("a shell would read the text as code"),
            Self::Private => f.write_str("the text is private"),
            Self::Misread => f.write_str("the command would not take this argument as plain text"),
        }
    }
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ActedOn(found) => found.fmt(f),
            Self::Reordered(position) => {
                let deed = match position {
                    Position::First => "put the text before",
                    Position::Last => "put the text after",
                    Position::Alone => "run the text together with",
                };
                write!(f, "by this route, the command will {deed} its other operands")
            }
            Self::Said(words) => f.write_str(words),
        }
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Requires(flag) => write!(f, "the command's other route needs {flag}"),
            Self::Beside(other) => {
                write!(
                    f,
                    "beside {other}, the command would lose or change text that is not inline"
                )
            }
            Self::Variable(name) => write!(f, "the wrapper may not pass {name} on"),
            Self::BehindOperand(flag) => {
                write!(f, "behind an operand, the command would take {flag} and its path for text")
            }
            Self::ActedOn(route, found) => write!(f, "by {route}, {found}"),
            Self::Cap { route, size, is_partial, cap } => {
                let at_least = if *is_partial { "at least " } else { "" };
                write!(f, "the command takes at most {cap} bytes by {route}, not {at_least}{size}")
            }
            Self::NoStdin => f.write_str("the command does not take its stdin as plain text"),
            Self::StdinInUse => {
                f.write_str("sending it on stdin would lose the input that is there")
            }
            Self::PathAsText(flag) => {
                let place = flag.as_deref().unwrap_or("the prompt");
                write!(f, "{place} takes text, so the model would get a path and not the context")
            }
            Self::StdinReplaced => f.write_str("the context would replace the input on stdin"),
            Self::StdinSilent => {
                f.write_str("stdin is open, and though silent so far may yet bring input")
            }
            Self::StdinDropped(wrapper, _) => write!(f, "{wrapper} would not pass stdin on"),
            Self::StdinTaken => f.write_str("only one argument can move to stdin"),
            Self::StdinCap { size, is_partial, cap, unit } => {
                let at_least = if *is_partial { "at least " } else { "" };
                write!(f, "the command takes at most {cap} {unit} on stdin, not {at_least}{size}")
            }
        }
    }
}

impl Obstacle {
    /// One word for it, for programs to read.
    pub fn reason(self) -> &'static str {
        match self {
            Self::String { .. } | Self::Total { .. } => "size",
            Self::Nul => "nul",
            Self::Dash => "dash",
            Self::Shell => "shell",
            Self::Private => "private",
            Self::Misread => "profile",
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotInline(obstacle) => obstacle.fmt(f),
            Self::NoRoute(obstacle, None) => write!(f, "{obstacle}, and no other route is known"),
            Self::NoRoute(obstacle, Some(closed)) => write!(f, "{obstacle}, and {closed}"),
            Self::Closed(closed) => closed.fmt(f),
            Self::Secret(name, found) => {
                write!(f, "{}: the context holds {found}", text::name(name))
            }
            Self::Repeated(count) => {
                write!(f, "{{}} occurs {count} times, and each would become the context")
            }
            Self::UnusedTwin(twin) => write!(
                f,
                "{}: this names no flag that stands before a placeholder",
                text::name(twin)
            ),
            Self::AmbiguousTwin(twin) => {
                write!(f, "{}: this could be the twin of several flags", text::name(twin))
            }
            Self::ActedOn(found) => found.fmt(f),
        }
    }
}
