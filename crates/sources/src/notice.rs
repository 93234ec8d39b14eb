//! What reading the sources has to say, as values. A caller may add advice to each.

use std::ffi::OsString;
use std::fmt;

use base::{Error, text};

/// The ways out that errors suggest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Read the list as separated by NUL.
    NulSeparated,
    KeepGoing,
    AllowEmpty,
    NoIgnore,
}

#[derive(Debug)]
pub enum Notice {
    /// It is the file that is being written.
    IsOutput(OsString),
    /// It is named, and `.ctxignore` matches it.
    HeldBack(OsString),
    /// It lies in a directory, and is a pack itself.
    SavedPack(OsString),
    /// So many NUL bytes in this text became `␀`.
    Nuls(OsString, usize),
    /// The checkout is as it was at this revision.
    Unchanged(OsString),
    /// A directory beside the changes of a checkout is read only to fill a budget.
    OnlyChanges(OsString),
    /// What is wrong with an ignore file, or with git.
    Fault(String),
    UnmatchedInclude(String, Unmatched),
    /// No file was found, and no pattern is to blame.
    Empty,
}

/// Why a pattern to include matches nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmatched {
    /// No source is a directory or a list.
    NothingToNarrow,
    Excluded,
    Hidden,
    Ignored,
    HiddenAndIgnored,
    NoSuchPath,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, cause) = match self {
            Self::IsOutput(name) => (name, "left out, since it is the output".into()),
            Self::HeldBack(name) => (name, "left out, since .ctxignore matches it".into()),
            Self::SavedPack(name) => {
                (name, "left out, since it is a pack; name it to take it".into())
            }
            Self::Nuls(name, count) => {
                (name, format!("{} shown as ␀", text::counted(*count as u64, "NUL byte")))
            }
            Self::Unchanged(name) => (name, "nothing has changed since this revision".into()),
            Self::OnlyChanges(name) => (name, String::from("only changed files go in")),
            Self::Fault(fault) => return f.write_str(fault),
            Self::UnmatchedInclude(pattern, _) => {
                let pattern = text::escaped(&text::shell_quoted(pattern.as_bytes()));
                return write!(f, "{pattern} matches nothing");
            }
            Self::Empty => return f.write_str("the pack is empty, as no file was found"),
        };
        Error::at(name, cause).fmt(f)
    }
}
