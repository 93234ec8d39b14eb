//! What is asked for, by `ctx-launch`, `argfit` or the library.

use std::ffi::OsString;
use std::path::PathBuf;

use base::{MaxBytes, Watcher};

/// How much of the total is kept free by default, for wrappers that add arguments.
pub const MARGIN: u64 = 2048;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub command: Vec<OsString>,
    /// It stands for `{}`, and there is no other placeholder.
    pub mark: Option<OsString>,
    pub via: Via,
    /// Each is `TWIN` or `FLAG=TWIN`.
    pub file_flags: Vec<String>,
    pub profile: Option<String>,
    pub profiles: Vec<PathBuf>,
    pub probe: bool,
    pub private: bool,
    pub margin: u64,
    pub allow_empty: bool,
    /// `None` is `Fail` for a program that sends text to a service, and else `Unchecked`.
    pub secrets: Option<Secrets>,
    pub limit: MaxBytes,
    /// The verified cache, if paths are to be in it.
    pub cache: Option<PathBuf>,
    pub descriptors: Descriptors,
    /// Work paths out, but write nothing to the cache.
    pub dry_run: bool,
    pub watcher: Watcher,
}

/// How text gets to the command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Via {
    /// By a route that means the same, else inline if it fits, else by the first known route.
    #[default]
    Auto,
    Inline,
    File,
    Fifo,
    Stdin,
}

impl Via {
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Inline => "inline",
            Self::File => "file",
            Self::Fifo => "fifo",
            Self::Stdin => "stdin",
        }
    }
}

/// What is done about secrets in a context.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Secrets {
    /// A vendor's token or a private key is an error.
    Fail,
    Redact,
    #[default]
    Unchecked,
}

/// How the command is told of a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Descriptors {
    /// `/proc/PID/fd/N` where that works: it is good in the command's children too. Else
    /// `/dev/fd/N`, or a temporary file if that cannot serve either.
    Proc,
    #[default]
    DevFd,
    /// The command is started later, by someone else, so paths must outlive this process.
    Unavailable,
}
