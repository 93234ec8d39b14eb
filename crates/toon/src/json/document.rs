//! A parsed JSON value, and the ways to walk it.

use std::ffi::{OsStr, OsString};
use std::sync::mpsc;
use std::thread;

use base::{Error, MaxBytes, Reader, Result, parallel};

use super::arriving::{self, Filled};
use super::node::Node;
use super::parse::Parser;
use super::shapes::{Key, Shapes};
use crate::fault::{Fault, check_utf8};
use crate::lanes::{self, PADDING};
use crate::options::ParseOptions;
use crate::quoting::{self, Delimiter, Dialect, Escapes, Spec};

/// Offsets on the tape have 32 bits.
const LARGEST: usize = u32::MAX as usize - PADDING;
/// From this size on, parsing beside the reading saves more than a thread costs.
const WORTH_A_THREAD: usize = 1 << 20;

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
        if size > LARGEST {
            return Err(Error::at(name, "larger than the limit of 4 GiB for one JSON document"));
        }
        text.extend([0; PADDING]);
        let parsed =
            check_utf8(&text).and_then(|()| lanes::fastest(Parser::new(&text, size, options)));
        Self::of(name, text, parsed, options)
    }

    /// As `parse`, for all of `input`. A large file is parsed on another core while it is read.
    pub fn read(input: &mut Reader, limit: MaxBytes, options: &ParseOptions) -> Result<Self> {
        let name = input.name().to_owned();
        let expected = input.size_hint().unwrap_or(0);
        limit.check(&name, expected)?;
        if !(WORTH_A_THREAD as u64..LARGEST as u64).contains(&expected) || parallel::cores() == 1 {
            return Self::parse(&name, input.whole(limit)?, options);
        }
        // The spare byte shows whether the input ends where it should.
        let mut text = vec![0; expected as usize + 1 + PADDING];
        let (filled, parsed) = thread::scope(|scope| {
            let (sender, arrivals) = mpsc::channel();
            let parse =
                move || lanes::fastest(Parser::following(arrivals, expected as usize, options));
            let parser = thread::Builder::new().spawn_scoped(scope, parse).ok();
            let filled = arriving::read_into(&mut text, input, sender);
            (
                filled,
                parser.map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))),
            )
        });
        let Filled { size, checked, is_whole } = filled?;
        match parsed {
            Some(parsed) if is_whole && checked == size => {
                text.truncate(size + PADDING);
                Self::of(&name, text, parsed, options)
            }
            // The text is longer than its file was, or is not UTF-8, or no thread could be started.
            _ => {
                drop(parsed);
                text.truncate(size);
                if !is_whole {
                    limit.check(&name, size as u64)?;
                    input.for_each_block(|more| {
                        text.extend_from_slice(more);
                        limit.check(&name, text.len() as u64)
                    })?;
                }
                Self::parse(&name, text, options)
            }
        }
    }

    fn of(
        name: &OsStr,
        padded: Vec<u8>,
        parsed: Result<(Vec<Node>, Shapes), Fault>,
        options: &ParseOptions,
    ) -> Result<Self> {
        let (tape, shapes) = parsed.map_err(|fault| {
            fault.locate(name, &padded[..padded.len() - PADDING], options.lines_before + 1)
        })?;
        let (dialect, limit) = (options.dialect, options.limit);
        Ok(Self { text: padded, tape, shapes, dialect, name: name.into(), limit })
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

    /// Whether some object has a key twice, of which only the last value is written.
    pub fn repeats_a_key(&self) -> bool {
        self.shapes.has_repeats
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
