//! The one error type.

use std::any::Any;
use std::ffi::OsStr;
use std::{fmt, io};

use crate::text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What sort of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A system call failed; [`Error::is`] tells how.
    System,
    /// The input breaks its format's rules.
    Syntax,
    /// The input is past a limit.
    TooLarge,
    /// A plain "no": does not fit, does not match, not found.
    No,
    /// There is no such command.
    CommandNotFound,
    /// The command is there, but cannot be run.
    CannotRun,
    Other,
}

/// A failure. It shows as one line: the place, the cause, and the way out.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    message: String,
    /// How much of the message names the place.
    place: usize,
    kind: Kind,
    system: Option<io::ErrorKind>,
    advice: Vec<Advice>,
}

#[derive(Debug)]
enum Advice {
    Words(String),
    Remedy(Box<dyn Any + Send + Sync>),
}

impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        let (message, kind) = (message.into(), Kind::Other);
        Self(Box::new(Details { message, place: 0, kind, system: None, advice: Vec::new() }))
    }

    /// `PLACE: cause`.
    pub fn at(place: impl AsRef<OsStr>, cause: impl fmt::Display) -> Self {
        let place = text::name(place) + ": ";
        let mut error = Self::new(format!("{place}{cause}"));
        error.0.place = place.len();
        error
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
        let ours = Self::at(place, words).caused_by(error.kind());
        match error.kind() {
            io::ErrorKind::FileTooLarge => ours.advise("see `ulimit -f`"),
            _ => ours,
        }
    }

    /// `PLACE: cause`, for something other than a file that is not there.
    pub fn missing(place: impl AsRef<OsStr>, cause: impl fmt::Display) -> Self {
        Self::at(place, cause).caused_by(io::ErrorKind::NotFound)
    }

    /// `PLACE:LINE:COLUMN: cause`.
    pub fn in_text(
        place: impl AsRef<OsStr>,
        line: usize,
        column: usize,
        cause: impl fmt::Display,
    ) -> Self {
        Self::new(format!("{}:{line}:{column}: {cause}", text::name(place))).of_kind(Kind::Syntax)
    }

    fn caused_by(mut self, kind: io::ErrorKind) -> Self {
        self.0.system = Some(kind);
        self.of_kind(Kind::System)
    }

    pub fn of_kind(mut self, kind: Kind) -> Self {
        self.0.kind = kind;
        self
    }

    /// Puts `words` between the place and the cause.
    pub fn prefaced(mut self, words: &str) -> Self {
        self.0.message.insert_str(self.0.place, words);
        self
    }

    /// Adds a way out, in words that hold for any caller.
    pub fn advise(mut self, advice: impl fmt::Display) -> Self {
        self.0.advice.push(Advice::Words(advice.to_string()));
        self
    }

    /// Adds a way out that each caller offers in its own way, such as by a flag. It is a value of
    /// the subject's own type, and shows only once [`Error::worded`] has put it into words.
    pub fn suggest(mut self, remedy: impl Any + Send + Sync) -> Self {
        self.0.advice.push(Advice::Remedy(Box::new(remedy)));
        self
    }

    pub fn worded(mut self, words_for: impl Fn(&dyn Any) -> Option<String>) -> Self {
        for advice in &mut self.0.advice {
            if let Advice::Remedy(remedy) = advice
                && let Some(words) = words_for(&**remedy)
            {
                *advice = Advice::Words(words);
            }
        }
        self
    }

    /// The message without its place.
    pub fn cause(&self) -> String {
        self.to_string().split_off(self.0.place)
    }

    pub fn kind(&self) -> Kind {
        self.0.kind
    }

    /// Whether the system gave this reason.
    pub fn is(&self, reason: io::ErrorKind) -> bool {
        self.0.system == Some(reason)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.0.advice.iter().try_for_each(|advice| match advice {
            Advice::Words(words) => write!(f, "; {words}"),
            Advice::Remedy(_) => Ok(()),
        })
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
