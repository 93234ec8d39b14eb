//! What a user asks to count with, and a counter that loads it when it is first needed.

use std::ffi::OsStr;
use std::path::PathBuf;

use base::{Count, MaxBytes, Result, Source};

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
    /// A name that is not a built-in encoding is a path.
    pub fn named(name: &OsStr) -> Self {
        let encoding = Encoding::ALL.into_iter().find(|encoding| encoding.name() == name);
        encoding.map_or_else(|| Self::File(name.into()), Self::BuiltIn)
    }

    pub fn open(&self) -> Result<Box<dyn Cut + Send>> {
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

    pub(crate) fn built_in(&self) -> Option<Encoding> {
        if let Self::BuiltIn(encoding) = self { Some(*encoding) } else { None }
    }
}

/// It costs nothing until it counts, so a wrong `tokenizer.json` stops no run that needs none.
pub struct Counter {
    choice: Choice,
    open: Option<Box<dyn Cut + Send>>,
}

impl Counter {
    pub fn new(choice: impl Into<Choice>) -> Self {
        Self { choice: choice.into(), open: None }
    }

    /// The count of `start` and the rest of `source`. `limit` is for what must be held at once.
    pub fn count_source(
        &mut self,
        start: &[u8],
        source: &mut Source,
        limit: MaxBytes,
    ) -> Result<u64> {
        self.get()?.count_source(start, source, limit)
    }

    fn get(&mut self) -> Result<&mut Box<dyn Cut + Send>> {
        match &mut self.open {
            Some(counter) => Ok(counter),
            none => Ok(none.insert(self.choice.open()?)),
        }
    }
}

impl Count for Counter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.get()?.count(text)
    }

    fn adds_up(&self) -> bool {
        self.choice.built_in().is_some()
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.get()?.count_each(texts)
    }

    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        count: u64,
        after: &[u8],
    ) -> Result<u64> {
        self.get()?.count_around(before, text, count, after)
    }

    fn fewest_in(&self, size: u64) -> u64 {
        self.choice.built_in().map_or(0, |encoding| encoding.fewest_in(size))
    }

    fn allowance(&self, budget: u64) -> u64 {
        self.choice.built_in().map_or(budget, |encoding| encoding.allowance(budget))
    }
}
