//! Why a file has no outline.

use std::fmt;

/// Larger content is refused: a syntax tree takes many times the memory of its source.
pub const MAX_BYTES: usize = 2 << 20;

/// Why a file has no outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoOutline {
    UnknownLanguage,
    /// Over [`MAX_BYTES`].
    TooLarge,
    /// Holds a NUL byte, as binary files and UTF-16 do.
    NotText,
    /// Most of it is in very long lines.
    Minified,
    /// Most of it does not parse.
    Syntax,
    TooDeep,
    /// Parsing took more steps than a file of its size is allowed.
    TooSlow,
}

impl fmt::Display for NoOutline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage => f.write_str("there are no outlines for its language"),
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_BYTES >> 20),
            Self::NotText => f.write_str("it holds a NUL byte"),
            Self::Minified => f.write_str("it is minified"),
            Self::Syntax => f.write_str("it does not parse"),
            Self::TooDeep => f.write_str("it nests too deeply"),
            Self::TooSlow => f.write_str("it takes too long to parse"),
        }
    }
}

impl std::error::Error for NoOutline {}
