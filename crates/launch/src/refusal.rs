//! Why text cannot go inline, and why no other route is open.

use std::fmt;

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
}

/// What closes a route that the command is known to take.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Closed {
    Requires(String),
    StdinInUse,
    StdinTaken,
    StdinCap { size: u64, is_partial: bool, cap: u64, unit: &'static str },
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
}

/// A way out of an error, which the caller puts into words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    AllowEmpty,
    /// Keep a copy of the text in the cache.
    KeepCopy,
    /// Start the command now, so that it can inherit a descriptor.
    StartNow,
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
        }
    }
}

impl fmt::Display for Closed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Requires(flag) => write!(f, "the command's other route needs {flag}"),
            Self::StdinInUse => {
                f.write_str("sending it on stdin would lose the input that is there")
            }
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
        }
    }
}
