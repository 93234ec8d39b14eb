//! JSON, checked and indexed.
//!
//! The index is a tape with eight bytes for each value, in document order. A scalar is a span of
//! the input. Keys are not on the tape: an object names its shape, the list of its keys.

mod parse;
mod shapes;
mod write;

use std::ffi::{OsStr, OsString};

use base::{Error, MaxBytes, Result};

pub(super) use shapes::{Key, Shapes};

use super::lanes::{self, PADDING};
use super::quoting::{self, Escapes};
use super::{Delimiter, Dialect, Fault, Spec, check_utf8};

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions<'a> {
    /// Strings are sorted by how TOON writes them while they are scanned anyway.
    pub dialect: Dialect,
    pub strip_keys: &'a [String],
    /// Take comments and trailing commas.
    pub lenient: bool,
    /// Take any number of values, as one array.
    pub slurp: bool,
    pub longest_array: Option<u64>,
    /// The lines of the file that come before the text.
    pub lines_before: usize,
    /// Whether messages may advise `--lenient` and `--slurp`.
    pub advises_flags: bool,
    /// On the document's TOON, where that is held whole.
    pub limit: Option<MaxBytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    /// A scalar whose span is its TOON form. That of a string that needs no quotes lacks them.
    Verbatim,
    /// Several such numbers or keywords in an array, with just a comma between each two.
    Run,
    /// A number that may not be in canonical form.
    Number,
    /// A string, in its quotes, with escapes that TOON writes differently.
    Escaped,
    /// An object of scalars only.
    FlatObject,
    Object,
    /// An array of scalars only.
    FlatArray,
    Array,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// A scalar's offset, or how many nodes a container takes, itself included.
    first: u32,
    /// The kind, and above it a scalar's length, an array's count or an object's shape.
    second: u32,
}

impl Node {
    const KIND_BITS: u32 = 3;
    const LARGEST: usize = (u32::MAX >> Self::KIND_BITS) as usize;

    #[inline(always)]
    fn new(kind: Kind, first: usize, size: usize) -> Self {
        Self { first: first as u32, second: (size as u32) << Self::KIND_BITS | kind as u32 }
    }

    #[inline(always)]
    pub fn kind(self) -> Kind {
        match self.second % 8 {
            0 => Kind::Verbatim,
            1 => Kind::Run,
            2 => Kind::Number,
            3 => Kind::Escaped,
            4 => Kind::FlatObject,
            5 => Kind::Object,
            6 => Kind::FlatArray,
            _ => Kind::Array,
        }
    }

    #[inline(always)]
    pub fn is_scalar(self) -> bool {
        (self.kind() as u8) < Kind::FlatObject as u8
    }

    #[inline(always)]
    pub fn is_object(self) -> bool {
        matches!(self.kind(), Kind::FlatObject | Kind::Object)
    }

    /// An array's count or an object's shape.
    #[inline(always)]
    pub fn size(self) -> usize {
        (self.second >> Self::KIND_BITS) as usize
    }

    /// Where a scalar starts and ends in the input.
    #[inline(always)]
    pub fn span(self) -> (usize, usize) {
        (self.first as usize, self.first as usize + self.size())
    }

    /// How many nodes it takes on the tape.
    #[inline(always)]
    pub fn extent(self) -> usize {
        if self.is_scalar() { 1 } else { self.first as usize }
    }
}

/// One JSON value. It starts at node 0.
pub struct Document {
    pub(super) text: Vec<u8>,
    pub(super) tape: Vec<Node>,
    pub(super) shapes: Shapes,
    pub(super) dialect: Dialect,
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
            .and_then(|()| lanes::fastest(parse::Parser::new(&text, size, options)))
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
    pub(super) fn root_keys(&self) -> Vec<String> {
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
    pub(super) fn children(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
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
    pub(super) fn keys(&self, at: usize) -> &[Key] {
        self.shapes.keys(self.tape[at].size())
    }

    #[inline(always)]
    pub(super) fn members(&self, at: usize) -> impl Iterator<Item = (Key, usize)> {
        self.keys(at).iter().copied().zip(self.children(at))
    }
}
