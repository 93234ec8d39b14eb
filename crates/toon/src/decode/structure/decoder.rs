//! What the decoder knows between two lines.

use std::ffi::OsStr;

use base::{Drain, Error, Result, text};

use crate::decode::header::Fields;
use crate::decode::paths::{Path, Paths};
use crate::decode::tokens::{Span, Writer};
use crate::fault::{Fault, Remedy};
use crate::options::{DecodeOptions, Finding};
use crate::sink::Sink;

#[derive(Clone, Copy)]
pub struct Rules {
    /// Spaces for each level.
    pub width: usize,
    pub strict: bool,
    pub lenient: bool,
    pub structured: bool,
}

impl Rules {
    pub fn new(options: &DecodeOptions) -> Self {
        let DecodeOptions { strict, lenient, structured, .. } = *options;
        Self { width: options.indent.unwrap_or(2), strict, lenient, structured }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// The root, or `key:`, before any line of it. Nothing has been written for it yet.
    Undecided,
    Object,
    List,
    Table,
    KeyedTable,
    /// Complete but for its closing bracket, which at the root waits for the end of the input.
    Done,
}

/// Depths are in columns.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    pub(super) form: Form,
    /// A line that stands in less than this is outside.
    pub(super) least: usize,
    /// Where its lines stand. While it is `loose`, its next line decides that.
    pub(super) column: usize,
    pub(super) is_loose: bool,
    /// Its items or rows so far. In an object, it only tells whether there is a field.
    pub(super) count: u64,
    /// What its header declares, and the line and column of that.
    pub(super) length: Option<u64>,
    pub(super) header: (usize, usize),
    pub(super) keys: Path,
}

/// The open scopes, from the root inwards. The innermost is used where it lies, since a copy of
/// fields that have just been written stalls the processor.
pub(super) struct Scopes(Vec<Scope>);

impl Scopes {
    #[inline(always)]
    pub fn top(&self) -> &Scope {
        self.0.last().expect("the root stays")
    }

    #[inline(always)]
    pub fn top_mut(&mut self) -> &mut Scope {
        self.0.last_mut().expect("the root stays")
    }

    #[inline(always)]
    pub fn top_two(&mut self) -> Option<&mut [Scope; 2]> {
        self.0.last_chunk_mut()
    }

    pub fn outer(&self) -> &[Scope] {
        &self.0[..self.depth()]
    }

    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.0.len() - 1
    }

    #[inline(always)]
    pub fn is_at_root(&self) -> bool {
        self.depth() == 0
    }

    #[inline(always)]
    pub fn push(&mut self, scope: Scope) {
        self.0.push(scope);
    }

    #[inline(always)]
    pub fn pop(&mut self) {
        self.0.truncate(self.depth().max(1));
    }
}

pub struct Decoder<'a> {
    pub(super) name: &'a OsStr,
    pub(super) rules: Rules,
    pub(super) out: Writer<'a>,
    pub(super) scopes: Scopes,
    pub(super) keys: Paths,
    pub(super) key: Vec<u8>,
    /// Of the open table; tables hold no scopes, so there is one at most.
    pub(super) fields: Fields,
    pub(super) delimiter: u8,
    /// Whether its rows stand right under its header.
    pub(super) is_flush: bool,
    pub(super) line: usize,
    pub(super) line_start: usize,
    /// The first of the blank lines just before this one.
    pub(super) blank: Option<usize>,
    /// A first line that is the whole document if no other follows, and its number.
    pub(super) lone_scalar: Option<(Vec<u8>, usize)>,
    /// An error that lies in an earlier line than the one at hand.
    pub(super) earlier: Option<Error>,
    pub(super) repeats: Option<Finding>,
}

impl<'a> Decoder<'a> {
    pub fn new(name: &'a OsStr, rules: Rules, drain: &'a mut Drain<'a>) -> Self {
        let keys = Paths::default();
        let (form, is_loose) = (Form::Undecided, rules.lenient);
        Self {
            name,
            rules,
            out: Writer { sink: Sink::new(drain), plain: Vec::new() },
            scopes: Scopes(vec![Scope {
                form,
                least: 0,
                column: 0,
                is_loose,
                count: 0,
                length: None,
                header: (1, 1),
                keys: keys.open(None),
            }]),
            keys,
            key: Vec::new(),
            fields: Fields::default(),
            delimiter: b',',
            is_flush: false,
            line: 0,
            line_start: 0,
            blank: None,
            lone_scalar: None,
            earlier: None,
            repeats: None,
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.sink.flush()
    }

    pub fn into_repeats(self) -> Option<Finding> {
        self.repeats
    }

    /// Reports `fault` at a line and column before the line at hand.
    #[cold]
    pub(super) fn fail_earlier(&mut self, (line, column): (usize, usize), fault: Fault) -> Fault {
        self.earlier = Some(fault.at(self.name, line, column));
        Fault::new(0, "")
    }

    /// A fault that a lenient reading may get past.
    #[cold]
    pub(super) fn loose_fault(&self, at: usize, cause: &str) -> Fault {
        Fault::new(at, cause).suggest((!self.rules.lenient).then_some(Remedy::TakeLooseToon))
    }
}

pub const NO_COLON: &str = "expected \"key: value\", but the line has no colon";

#[inline(always)]
pub fn is_item(line: Span) -> bool {
    matches!(line.bytes(), [b'-'] | [b'-', b' ', ..])
}

#[cold]
pub fn miscount(at: usize, length: u64, count: u64, noun: &str) -> Fault {
    let declared =
        if length == u64::MAX { "more than can be counted".into() } else { length.to_string() };
    let found = text::counted(count, noun);
    let cause = format!("found {found}, the header declares {declared}");
    match length <= 1 && count > length {
        // `key[0]:` may be the first of several, of which a non-strict reading keeps only the last.
        true => Fault::new(at, cause + "; the brackets hold the length, not an index"),
        false => Fault::new(at, cause).suggest(Remedy::TakeWrongCount),
    }
}
