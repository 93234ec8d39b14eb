//! What a user asks to count with.

use std::ffi::OsStr;
use std::path::PathBuf;

use base::Result;

use crate::built_in::BuiltIn;
use crate::cut::Cut;
use crate::encoding::Encoding;
use crate::file::FileCounter;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Choice {
    BuiltIn(Encoding),
    /// The path of a `tokenizer.json`.
    File(PathBuf),
}

impl From<Encoding> for Choice {
    fn from(encoding: Encoding) -> Self {
        Self::BuiltIn(encoding)
    }
}

impl Choice {
    /// What names no built-in encoding is a path.
    pub fn named(name: &OsStr) -> Self {
        let encoding = Encoding::ALL.into_iter().find(|encoding| encoding.name() == name);
        encoding.map_or_else(|| Self::File(name.into()), Self::BuiltIn)
    }

    /// A counter in this process. A program that calls this links the library for a `tokenizer.json`.
    pub fn open(&self) -> Result<Box<dyn Cut>> {
        Ok(match self {
            Self::BuiltIn(encoding) => Box::new(BuiltIn::new(*encoding)),
            Self::File(path) => Box::new(FileCounter::open(path)?),
        })
    }

    pub fn name(&self) -> &OsStr {
        match self {
            Self::BuiltIn(encoding) => encoding.name().as_ref(),
            Self::File(path) => path.as_os_str(),
        }
    }
}
