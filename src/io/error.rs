//! The one error type, and the table of exit statuses.

use std::ffi::OsStr;
use std::{fmt, io};

use super::text;

/// Exit statuses.
pub mod status {
    pub const SUCCESS: u8 = 0;
    /// A plain "no": does not fit, does not match, not found.
    pub const NO: u8 = 1;
    pub const TROUBLE: u8 = 2;
    /// The three that `env` uses, so that a launcher's failure is told from its command's.
    pub const LAUNCH_FAILED: u8 = 125;
    pub const CANNOT_RUN: u8 = 126;
    pub const NOT_FOUND: u8 = 127;
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, as one line for stderr.
#[derive(Debug)]
pub struct Error {
    message: String,
    /// How much of the message names the place.
    place: usize,
    /// `None` stands for the tool's usual status for trouble.
    status: Option<u8>,
    cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    System(io::ErrorKind),
    /// The input breaks its format's rules.
    Text,
    Other,
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), place: 0, status: None, cause: Cause::Other }
    }

    /// `PLACE: cause`.
    pub fn at(place: impl AsRef<OsStr>, cause: impl fmt::Display) -> Self {
        let place = text::name(place) + ": ";
        Self { place: place.len(), ..Self::new(format!("{place}{cause}")) }
    }

    /// `PLACE: cause`, in the system's words.
    pub fn system(place: impl AsRef<OsStr>, error: impl Into<io::Error>) -> Self {
        // One of ours may have come up through a `Read`.
        let error: io::Error = match error.into().downcast::<Self>() {
            Ok(ours) => return ours,
            Err(error) => error,
        };
        let words = error.to_string();
        let words = words.split(" (os error").next().unwrap_or_default();
        let ours = Self { cause: Cause::System(error.kind()), ..Self::at(place, words) };
        match error.kind() {
            io::ErrorKind::FileTooLarge => ours.advise("see `ulimit -f`"),
            _ => ours,
        }
    }

    /// `PLACE: cause`, for something other than a file that is not there.
    pub fn missing(place: impl AsRef<OsStr>, cause: impl fmt::Display) -> Self {
        Self { cause: Cause::System(io::ErrorKind::NotFound), ..Self::at(place, cause) }
    }

    /// `PLACE:LINE:COLUMN: cause`.
    pub fn in_text(
        place: impl AsRef<OsStr>,
        line: usize,
        column: usize,
        cause: impl fmt::Display,
    ) -> Self {
        let message = format!("{}:{line}:{column}: {cause}", text::name(place));
        Self { cause: Cause::Text, ..Self::new(message) }
    }

    pub fn is_in_text(&self) -> bool {
        self.cause == Cause::Text
    }

    pub fn with_status(self, status: u8) -> Self {
        Self { status: Some(status), ..self }
    }

    /// Adds the way out.
    pub fn advise(self, advice: impl fmt::Display) -> Self {
        Self { message: format!("{}; {advice}", self.message), ..self }
    }

    /// The message without its place.
    pub fn cause(&self) -> &str {
        &self.message[self.place..]
    }

    pub fn status(&self) -> Option<u8> {
        self.status
    }

    pub fn is_no(&self) -> bool {
        self.status == Some(status::NO)
    }

    pub fn is_from_system(&self) -> bool {
        matches!(self.cause, Cause::System(_))
    }

    pub fn is(&self, kind: io::ErrorKind) -> bool {
        self.cause == Cause::System(kind)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the place of a failed system call.
pub trait At<T> {
    fn at(self, place: impl AsRef<OsStr>) -> Result<T>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, place: impl AsRef<OsStr>) -> Result<T> {
        self.map_err(|error| Error::system(place, error))
    }
}
