//! A parsed JSON value, and the ways to walk it.

use std::ffi::{OsStr, OsString};

use base::{Error, MaxBytes, Result};

use super::node::Node;
use super::options::ParseOptions;
use super::parse::Parser;
use super::shapes::{Key, Shapes};
use crate::dialect::{Delimiter, Dialect, Spec};
use crate::fault::{Fault, check_utf8};
use crate::lanes::{self, PADDING};
use crate::quoting::{self, Escapes};

/// One JSON value. It starts at node 0.
pub struct Document {
    pub(crate) text: Vec<u8>,
    pub(crate) tape: Vec<Node>,
    pub(crate) shapes: Shapes,
    pub(crate) dialect: Dialect,
    name: OsString,
    limit: Option<MaxBytes>,
}

impl Document {
    /// `text` has no byte order mark. `name` is for messages.
    pub fn parse(name: &OsStr, mut text: Vec<u8>, options: &ParseOptions) -> Result<Self> {
        let size = text.len();
        if size > u32::MAX as usize - PADDING {
            return Err(Error::at(name, "larger than the limit of 4 GiB for one JSON document"));
        }
        text.extend([0; PADDING]);
        let (tape, shapes) = check_utf8(&text)
            .and_then(|()| lanes::fastest(Parser::new(&text, size, options)))
            .map_err(|fault: Fault| fault.locate(name, &text[..size], options.lines_before + 1))?;
        Ok(Self {
            text,
            tape,
            shapes,
            dialect: options.dialect,
            name: name.into(),
            limit: options.limit,
        })
    }

    /// Checks that `size` bytes of its TOON may be held.
    pub fn check_toon_size(&self, size: usize) -> Result<()> {
        let checked = self.limit.map_or(Ok(()), |limit| limit.check(&self.name, size as u64));
        checked.map_err(|error| error.prefaced("as TOON, "))
    }

    pub fn into_text(mut self) -> Vec<u8> {
        self.text.truncate(self.text.len() - PADDING);
        self.text
    }

    /// The text that was parsed.
    pub fn text(&self) -> &[u8] {
        &self.text[..self.text.len() - PADDING]
    }

    pub fn delimiter(&self) -> Delimiter {
        self.dialect.delimiter
    }

    pub fn is_scalar(&self) -> bool {
        self.tape[0].is_scalar()
    }

    /// The one value whose TOON is empty.
    pub fn is_empty_object(&self) -> bool {
        self.tape[0].is_object() && self.tape[0].extent() == 1
    }

    /// The keys of the root, if that is an object.
    pub(crate) fn root_keys(&self) -> Vec<String> {
        let unquoted = |&key: &Key| {
            let mut name = self.shapes.name(key).to_vec();
            if let quoted @ [b'"', ..] = self.shapes.name(key) {
                let _ = quoting::unquote(quoted, 0, Escapes::Toon(Spec::V4), &mut name); // we quoted it
            }
            String::from_utf8_lossy(&name).into_owned()
        };
        if self.tape[0].is_object() {
            self.keys(0).iter().map(unquoted).collect()
        } else {
            Vec::new()
        }
    }

    /// The nodes directly inside the container at `at`.
    #[inline(always)]
    pub(crate) fn children(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        let (mut next, end) = (at + 1, at + self.tape[at].extent());
        std::iter::from_fn(move || {
            let child = next;
            (child < end).then(|| {
                next += self.tape[child].extent();
                child
            })
        })
    }

    /// The keys of the object at `at`.
    #[inline(always)]
    pub(crate) fn keys(&self, at: usize) -> &[Key] {
        self.shapes.keys(self.tape[at].size())
    }

    #[inline(always)]
    pub(crate) fn members(&self, at: usize) -> impl Iterator<Item = (Key, usize)> {
        self.keys(at).iter().copied().zip(self.children(at))
    }
}
