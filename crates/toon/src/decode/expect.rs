//! Refusing a document whose root is not the one that was asked for.

use std::ffi::OsStr;

use base::{Drain, Error, MaxBytes, Result, text};

use crate::json::Document;
use crate::options::{Expected, ParseOptions};

/// Passes JSON on only if its root is expected. An object is held until all its keys are known.
pub struct Gate<'a> {
    expected: Expected<'a>,
    /// The input, and the line where the document starts.
    place: (&'a OsStr, usize),
    limit: MaxBytes,
    is_open: bool,
    held: Vec<u8>,
}

impl<'a> Gate<'a> {
    pub fn new(expected: Expected<'a>, place: (&'a OsStr, usize), limit: MaxBytes) -> Self {
        let is_open = expected.keys.is_empty() && !expected.array;
        Self { expected, place, limit, is_open, held: Vec::new() }
    }

    pub fn write(&mut self, json: &[u8], drain: &mut Drain) -> Result<()> {
        if !self.is_open && self.held.is_empty() {
            match json.first() {
                Some(b'[') if self.expected.array => self.is_open = true,
                Some(b'[') => return Err(self.refusal("an array")),
                Some(b'{') | None => {}
                Some(_) => return Err(self.refusal("one bare value")),
            }
        }
        if self.is_open {
            return drain(json);
        }
        self.held.extend_from_slice(json);
        self.limit.check(self.place.0, self.held.len() as u64)
    }

    pub fn finish(mut self, drain: &mut Drain) -> Result<()> {
        if self.is_open {
            return Ok(());
        }
        let json = std::mem::take(&mut self.held);
        let document = Document::parse(self.place.0, json, &ParseOptions::default())?;
        let (found, wanted) = (document.root_keys(), self.expected.keys);
        if found.is_empty() {
            return Err(self.refusal("no key"));
        }
        if let Some(other) = found.iter().find(|key| !wanted.contains(key)) {
            return Err(self.refusal(&format!("the key {}", quoted(other))));
        }
        if let Some(missing) = wanted.iter().find(|key| !found.contains(key)) {
            return Err(self.refusal(&format!("no {}", quoted(missing))));
        }
        drain(document.text())
    }

    fn refusal(&self, found: &str) -> Error {
        let keys: Vec<String> = self.expected.keys.iter().map(|key| quoted(key)).collect();
        let object = format!("an object with just {}", keys.join(", "));
        let expected = match (self.expected.array, keys.is_empty()) {
            (true, true) => "an array".into(),
            (true, false) => format!("an array or {object}"),
            (false, _) => object,
        };
        Error::in_text(self.place.0, self.place.1, 1, format!("expected {expected}, found {found}"))
    }
}

fn quoted(key: &str) -> String {
    format!("\"{}\"", text::excerpt(key.as_bytes()))
}
