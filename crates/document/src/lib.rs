//! From bytes to a document: decoding, and the one table of languages and roles. It does no I/O.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod decode;
mod language;
pub mod paths;
mod role;

use std::path::{Path, PathBuf};

use bytes::Bytes;
pub use decode::{Charset, Decoded, Decoder, Encoding, NameEncoding, NotText, Stream, without_bom};
pub use language::{Family, Language};
pub use role::Role;

/// A text, with what every tool needs to know of it. A clone shares the text.
#[derive(Clone, Debug)]
pub struct Document {
    /// From the project's top directory, with `/`. For a stream, any name.
    pub path: String,
    /// In UTF-8.
    pub text: Bytes,
    pub language: Language,
    pub role: Role,
    pub origin: Origin,
}

impl Document {
    /// `path` starts at the project's top, so that a project which is kept in `/srv/tests` is not
    /// taken for a set of tests.
    pub fn new(path: &str, text: impl Into<Bytes>, origin: Origin) -> Self {
        let (path, text) = (path.trim_start_matches("./"), text.into());
        let language = Language::of(path, &text);
        let role = Role::in_language(path, &text, language);
        Self { path: path.into(), text, language, role, origin }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A file that was asked for by name.
    Named(PathBuf),
    /// A file of a directory or a list.
    Found(PathBuf),
    /// A descriptor, a variable, a command's output, a stored entry or a diff.
    Stream,
    /// What a pack says of itself: the tree, or the count of what is left out.
    Overview,
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Named(path) | Self::Found(path) => Some(path),
            Self::Stream | Self::Overview => None,
        }
    }
}
