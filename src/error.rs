//! The errors and warnings of the public interface.

use std::fmt;

/// A failure. It shows as one line, with the place and the cause.
#[derive(Debug)]
pub struct Error(base::Error, String);

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read, or another call to the system failed.
    Io,
    /// The input breaks its format's rules.
    Syntax,
    /// The input is past a limit.
    TooLarge,
    /// What was asked for is not possible, such as a pack within too small a budget.
    Refused,
    /// The command is not there, or cannot be run.
    Command,
    /// Anything else. A later release may give such a failure a kind of its own.
    Other,
}

impl Error {
    #[allow(dead_code, reason = "with no feature, nothing can fail")]
    pub(crate) fn new(error: base::Error) -> Self {
        Self(error, String::new())
    }

    #[cfg(feature = "unpack")]
    pub(crate) fn with_details(self, details: String) -> Self {
        Self(self.0, details)
    }

    /// More lines about it, if there are any. For a reply that is refused, they give every reason with
    /// the nearest lines of its file, so that they can be sent back to the model.
    pub fn details(&self) -> &str {
        &self.1
    }

    /// What sort of failure this is.
    pub fn kind(&self) -> ErrorKind {
        match self.0.kind() {
            base::Kind::System => ErrorKind::Io,
            base::Kind::Syntax => ErrorKind::Syntax,
            base::Kind::TooLarge => ErrorKind::TooLarge,
            base::Kind::No => ErrorKind::Refused,
            base::Kind::CommandNotFound | base::Kind::CannotRun => ErrorKind::Command,
            base::Kind::Other => ErrorKind::Other,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Error {}

/// Something that the user should hear of. It shows as one line, whose wording may change.
#[derive(Clone, Debug)]
pub struct Warning(String);

impl Warning {
    #[allow(dead_code, reason = "some features warn of nothing")]
    pub(crate) fn new(what: impl ToString) -> Self {
        Self(what.to_string())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
