//! The structure of a document: which scope each line belongs to, and what it is there (§5, §8–§12).

mod arrays;
mod loose;
mod objects;
mod scopes;
mod unusual;

use std::ffi::OsStr;

use base::{Drain, Error, Result, text};

use super::header::Fields;
use super::keys::{KeySet, Keys};
use super::lines::Batch;
use super::tokens::{Span, Writer};
use super::{DecodeOptions, Finding};
use crate::lanes::{self, Lanes, Portable, Scan};
use crate::sink::Sink;
use crate::{Fault, check_utf8};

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
enum Form {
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
struct Scope {
    form: Form,
    /// A line that stands in less than this is outside.
    least: usize,
    /// Where its lines stand. While it is `loose`, its next line decides that.
    column: usize,
    is_loose: bool,
    count: u64,
    /// What its header declares, and the line and column of that.
    length: Option<u64>,
    header: (usize, usize),
    keys: KeySet,
}

pub struct Decoder<'a> {
    name: &'a OsStr,
    rules: Rules,
    out: Writer<'a>,
    /// The innermost scope, and those around it. The outermost is the root.
    top: Scope,
    outer: Vec<Scope>,
    keys: Keys,
    key: Vec<u8>,
    /// Of the open table; tables hold no scopes, so there is one at most.
    fields: Fields,
    delimiter: u8,
    /// Whether its rows stand right under its header.
    is_flush: bool,
    line: usize,
    line_start: usize,
    /// The first of the blank lines just before this one.
    blank: Option<usize>,
    /// A first line that is the whole document if no other follows, and its number.
    lone_scalar: Option<(Vec<u8>, usize)>,
    /// An error that lies in an earlier line than the one at hand.
    earlier: Option<Error>,
    repeats: Option<Finding>,
}

/// `LENIENT` is a constant so that the usual loop has no test for what only it reads.
struct Feed<'d, 'a, 'b, const LENIENT: bool>(&'d mut Decoder<'a>, Batch<'b>);

impl<const LENIENT: bool> Scan for Feed<'_, '_, '_, LENIENT> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Self::Output {
        let Self(decoder, Batch { padded: text, size, .. }) = self;
        let mut at = 0;
        while at < size {
            let start = lanes.skip_spaces(text, at);
            let mut newline = lanes.find(text, start, []);
            while text[newline] != b'\n' {
                newline = lanes.find(text, newline + 1, []);
            }
            let end = newline - usize::from(newline > start && text[newline - 1] == b'\r');
            (decoder.line, decoder.line_start) = (decoder.line + 1, at);
            decoder.line::<LENIENT>(lanes, Span { text, start, end }.trim_end())?;
            at = newline + 1;
        }
        Ok(())
    }
}

impl<'a> Decoder<'a> {
    pub fn new(name: &'a OsStr, rules: Rules, drain: &'a mut Drain<'a>) -> Self {
        let keys = Keys::default();
        let (form, is_loose) = (Form::Undecided, rules.lenient);
        Self {
            name,
            rules,
            out: Writer { sink: Sink::new(drain), plain: Vec::new() },
            top: Scope {
                form,
                least: 0,
                column: 0,
                is_loose,
                count: 0,
                length: None,
                header: (1, 1),
                keys: keys.open(),
            },
            outer: Vec::new(),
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

    /// Gives the number of lines.
    pub fn feed(&mut self, batch: Batch) -> Result<usize> {
        let text = &batch.padded[..batch.size];
        self.line = batch.lines_before;
        let valid = check_utf8(text);
        // The lines before a bad byte are decoded, as they would be had they come in another batch.
        let size = match &valid {
            Ok(()) => batch.size,
            Err(fault) => {
                memchr::memrchr(b'\n', &text[..fault.0.0]).map_or(0, |newline| newline + 1)
            }
        };
        let fed = match self.rules.lenient {
            true => lanes::fastest(Feed::<true>(self, Batch { size, ..batch })),
            false => lanes::fastest(Feed::<false>(self, Batch { size, ..batch })),
        };
        match fed.and(valid) {
            Ok(()) => Ok(self.line - batch.lines_before),
            Err(fault) => Err(self
                .earlier
                .take()
                .unwrap_or_else(|| fault.locate(self.name, text, batch.lines_before + 1))),
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.sink.flush()
    }

    pub fn into_repeats(self) -> Option<Finding> {
        self.repeats
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.rules.structured && self.outer.is_empty() && self.top.form == Form::Undecided {
            let (line, what) =
                self.lone_scalar.as_ref().map_or((1, "nothing"), |lone| (lone.1, "one bare value"));
            return Err(Error::in_text(
                self.name,
                line,
                1,
                format!("expected an object or an array, found {what}"),
            ));
        }
        if let Some((text, line)) = self.lone_scalar.take() {
            let token = Span { text: &text, start: 0, end: text.len() - lanes::PADDING };
            return self
                .out
                .scalar(Portable, token)
                .map_err(|fault| fault.locate(self.name, &text, line));
        }
        loop {
            let is_root = self.outer.is_empty();
            if self.close().is_err() || is_root {
                return self.earlier.take().map_or(Ok(()), Err);
            }
        }
    }

    #[cold]
    fn fail_earlier(&mut self, (line, column): (usize, usize), cause: String) -> Fault {
        self.earlier = Some(Error::in_text(self.name, line, column, cause));
        Fault::new(0, "")
    }

    /// `cause`, and the flag that may help.
    #[cold]
    fn unless_lenient(&self, cause: &str) -> String {
        let advice = if self.rules.lenient {
            ""
        } else {
            "; for what a model or an older encoder wrote, try --lenient"
        };
        format!("{cause}{advice}")
    }

    #[inline(always)]
    fn line<const LENIENT: bool>(
        &mut self,
        lanes: impl Lanes,
        mut line: Span,
    ) -> Result<(), Fault> {
        let mut column = line.start - self.line_start;
        match line.text[line.start] {
            b'#' => return Ok(()),
            b'\t' => (column, line) = self.indentation_with_tabs(line)?,
            _ => {}
        }
        if line.is_empty() {
            self.blank.get_or_insert(self.line);
            return Ok(());
        }
        if LENIENT && self.top.form == Form::Table && (self.top.is_loose || self.is_flush) {
            self.place_rows(line, column);
        }
        // The usual line goes on with the scope at hand.
        if column != self.top.column || self.top.is_loose || self.blank.is_some() {
            column = self.find_scope::<LENIENT>(line, column)?;
        }
        loop {
            match self.top.form {
                Form::Object => {
                    return match LENIENT.then(|| loose::bare_fields(line)).flatten() {
                        Some(brace) => self.bare_table(line, brace, column),
                        None => self.field::<LENIENT>(lanes, line, column),
                    };
                }
                Form::List if is_item(line) => {
                    match self.item::<LENIENT>(lanes, line.from(line.start + 1), column)? {
                        Some(first_field) => {
                            (line, column) = (first_field, column + self.rules.width)
                        }
                        None => return Ok(()),
                    }
                }
                Form::Table => return self.row(lanes, line),
                Form::KeyedTable => return self.entry(lanes, line),
                Form::Undecided if !self.outer.is_empty() && !LENIENT => {
                    self.top.form = Form::Object;
                    self.out.sink.byte(b'{');
                }
                _ => {
                    if self.unusual_line::<LENIENT>(line, column)? {
                        return Ok(());
                    }
                }
            }
        }
    }
}

const NO_COLON: &str = "expected \"key: value\", but the line has no colon";

#[inline(always)]
fn is_item(line: Span) -> bool {
    matches!(line.bytes(), [b'-'] | [b'-', b' ', ..])
}

#[cold]
fn miscount(length: u64, count: u64, noun: &str) -> String {
    let declared =
        if length == u64::MAX { "more than can be counted".into() } else { length.to_string() };
    format!(
        "found {}, the header declares {declared}; to take what is there, try --no-strict",
        text::counted(count, noun)
    )
}
