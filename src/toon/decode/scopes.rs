//! The structure of a document: which scope each line belongs to, and what it is there (§5, §8–§12).

use std::ffi::OsStr;

use super::DecodeOptions;
use super::header::{Brackets, Fields};
use super::keys::{KeySet, Keys};
use super::lines::Batch;
use super::tokens::{Span, Writer};
use crate::io::{Drain, Error, Result, text};
use crate::toon::lanes::{self, Lanes, Portable, Scan};
use crate::toon::quoting::{self, Escapes};
use crate::toon::sink::Sink;
use crate::toon::{DEEPEST, Fault, TOO_DEEP, check_utf8};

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
    line: usize,
    line_start: usize,
    /// The first of the blank lines just before this one.
    blank: Option<usize>,
    /// A first line that is the whole document if no other follows, and its number.
    lone_scalar: Option<(Vec<u8>, usize)>,
    /// An error that lies in an earlier line than the one at hand.
    earlier: Option<Error>,
    has_repeats: bool,
}

struct Feed<'d, 'a, 'b>(&'d mut Decoder<'a>, Batch<'b>);

impl Scan for Feed<'_, '_, '_> {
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
            decoder.line(lanes, Span { text, start, end }.trim_end())?;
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
            line: 0,
            line_start: 0,
            blank: None,
            lone_scalar: None,
            earlier: None,
            has_repeats: false,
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
        match lanes::fastest(Feed(self, Batch { size, ..batch })).and(valid) {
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

    pub fn has_repeats(&self) -> bool {
        self.has_repeats || self.fields.has_repeats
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
    fn line(&mut self, lanes: impl Lanes, mut line: Span) -> Result<(), Fault> {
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
        // The usual line goes on with the scope at hand.
        if column != self.top.column || self.top.is_loose || self.blank.is_some() {
            column = self.find_scope(line, column)?;
        }
        loop {
            match self.top.form {
                Form::Object => return self.field(lanes, line, column),
                Form::List if is_item(line) => {
                    match self.item(lanes, line.from(line.start + 1), column)? {
                        Some(first_field) => {
                            (line, column) = (first_field, column + self.rules.width)
                        }
                        None => return Ok(()),
                    }
                }
                Form::Table => return self.row(lanes, line),
                Form::KeyedTable => return self.entry(lanes, line),
                Form::Undecided if !self.outer.is_empty() && !self.rules.lenient => {
                    self.top.form = Form::Object;
                    self.out.sink.byte(b'{');
                }
                _ => {
                    if self.unusual_line(line, column)? {
                        return Ok(());
                    }
                }
            }
        }
    }

    #[cold]
    fn indentation_with_tabs<'t>(&self, line: Span<'t>) -> Result<(usize, Span<'t>), Fault> {
        let start =
            line.start + line.bytes().iter().take_while(|byte| b" \t".contains(byte)).count();
        if self.rules.strict && !self.rules.lenient {
            return Err(Fault::new(line.start, "a tab in the indentation; try --no-strict"));
        }
        let indentation = &line.text[self.line_start..start];
        let tabs = indentation.iter().filter(|&&byte| byte == b'\t').count();
        Ok((tabs * self.rules.width + indentation.len() - tabs, Span { start, ..line }))
    }

    /// Closes the scopes that the line is outside of, and gives the column that it counts as.
    #[inline(always)]
    fn find_scope(&mut self, line: Span, mut column: usize) -> Result<usize, Fault> {
        let Rules { width, strict, lenient, .. } = self.rules;
        if !strict && !lenient {
            column -= column % width;
        }
        if lenient && column + 1 == self.top.least && is_item(line) && self.awaits_items() {
            self.top.least = column; // as in YAML, items may stand right under their key
        }
        while column < self.top.least {
            if self.outer.is_empty() {
                return Err(Fault::new(
                    line.start,
                    self.unless_lenient("text follows the end of the root value"),
                ));
            }
            self.close()?;
        }
        if let Some(blank) = self.blank.take().filter(|_| strict && !lenient) {
            let is_in_span = |scope: &Scope| scope.length.is_some() && scope.count > 0;
            if is_in_span(&self.top) || self.outer.iter().any(is_in_span) {
                return Err(self.fail_earlier(
                    (blank, 1),
                    "a blank line inside an array; try --no-strict".into(),
                ));
            }
        }
        if std::mem::take(&mut self.top.is_loose) {
            self.top.column = column;
        }
        if column != self.top.column {
            let cause =
                format!("the line is indented by {column}, where {} is expected", self.top.column);
            return Err(Fault::new(line.start, self.unless_lenient(&cause)));
        }
        Ok(column)
    }

    /// Whether the scope at hand is still empty, may be a list, and is not itself an item.
    fn awaits_items(&self) -> bool {
        self.top.is_loose
            && matches!(self.top.form, Form::Undecided | Form::List)
            && self.top.length != Some(0)
            && self.outer.last().is_none_or(|outer| outer.form != Form::List)
    }

    /// A scope whose lines stand inside those at `column`.
    #[inline(always)]
    fn inner_scope(&self, form: Form, column: usize) -> Scope {
        let Rules { width, strict, lenient, .. } = self.rules;
        let (least, is_loose) = (column + 1, lenient || !strict);
        Scope {
            form,
            least,
            column: column + width,
            is_loose,
            count: 0,
            length: None,
            header: (0, 0),
            keys: self.keys.open(),
        }
    }

    /// Checks that a value of the scope at hand may be a container.
    #[inline(always)]
    fn check_room(&self, at: usize) -> Result<(), Fault> {
        if self.outer.len() + 1 >= DEEPEST { Err(Fault::new(at, TOO_DEEP)) } else { Ok(()) }
    }

    #[inline(always)]
    fn open(&mut self, scope: Scope) {
        self.outer.push(std::mem::replace(&mut self.top, scope));
    }

    #[inline(always)]
    fn close(&mut self) -> Result<(), Fault> {
        let Scope { form, count, length, header, .. } = self.top;
        if let Some(length) = length.filter(|&length| length != count && self.rules.strict) {
            let noun = if form == Form::List { "item" } else { "row" };
            return Err(self.fail_earlier(header, miscount(length, count, noun)));
        }
        match form {
            Form::Undecided => self.out.sink.fixed(b"{}"),
            Form::Object | Form::KeyedTable => self.out.sink.byte(b'}'),
            Form::List | Form::Table | Form::Done => self.out.sink.byte(b']'),
        }
        self.keys.close(&self.top.keys);
        self.top = self.outer.pop().unwrap_or(self.top);
        Ok(())
    }

    #[inline(always)]
    fn next_value(&mut self) {
        self.out.sink.prefix(b",", usize::from(self.top.count > 0));
        self.top.count += 1;
    }

    /// The first line of the root, or one that only `--lenient` reads, or an error. Says whether it
    /// is done with; if not, the scope at hand has changed so that it can take the line.
    #[cold]
    fn unusual_line(&mut self, line: Span, column: usize) -> Result<bool, Fault> {
        let is_root = self.outer.is_empty();
        if let Some((_, number)) = self.lone_scalar {
            return Err(self.fail_earlier((number, 1), self.unless_lenient(NO_COLON)));
        }
        match self.top.form {
            Form::Undecided => {}
            Form::List
                if self.top.least == column
                    && !is_root
                    && self.outer.last().is_some_and(|it| it.column >= column) =>
            {
                self.close()?;
                return self.find_scope(line, column).map(|_| false);
            }
            Form::List => {
                return Err(Fault::new(
                    line.start,
                    "expected a list item, which starts with \"- \"",
                ));
            }
            _ => {
                return Err(Fault::new(
                    line.start,
                    self.unless_lenient("text follows the end of the array"),
                ));
            }
        }
        let colon = line.find_unquoted(|byte| byte == b':');
        if self.rules.lenient && is_item(line) {
            self.top.form = Form::List;
            self.out.sink.byte(b'[');
        } else if line.bytes() == b"[]" {
            self.top.form = Form::Done;
            self.out.sink.byte(b'[');
            return Ok(true);
        } else if line.bytes().starts_with(b"[") && colon.is_some() {
            // The header's own scope takes the place of this one.
            let least = self.top.least;
            match self.header(Portable, line, column, 0)? {
                Some(scope) if is_root => self.top = scope,
                Some(scope) => self.top = Scope { least, ..scope },
                None => self.top.form = Form::Done,
            }
            return Ok(true);
        } else if is_root && colon.is_none() {
            self.lone_scalar = Some(([line.bytes(), &[b'\n'; lanes::PADDING]].concat(), self.line));
            return Ok(true);
        } else {
            self.top.form = Form::Object;
            self.out.sink.byte(b'{');
        }
        Ok(false)
    }

    /// Writes the key that `line` starts with, and gives the offset of the `:` or `[` behind it.
    #[inline(always)]
    fn key(&mut self, lanes: impl Lanes, line: Span, may_be_header: bool) -> Result<usize, Fault> {
        let Span { text, start, .. } = line;
        let stop = lanes.find(text, start, *b":[\"\\");
        let is_usual = match text[stop] {
            b':' => true,
            b'[' => {
                may_be_header
                    && text[stop + 1].is_ascii_digit()
                    && text[stop + 2..].starts_with(b"]:")
            }
            _ => false,
        };
        if !is_usual || stop == start || text[stop - 1] == b' ' {
            return self.any_key(line, may_be_header);
        }
        if !self.keys.insert(&mut self.top.keys, text, start, stop) {
            self.repeated(&text[start..stop], start)?;
        }
        self.next_value();
        self.out.sink.byte(b'"');
        self.out.sink.copy(text, start, stop);
        self.out.sink.fixed(b"\":");
        Ok(stop)
    }

    fn any_key(&mut self, line: Span, may_be_header: bool) -> Result<usize, Fault> {
        let colon = line.find_unquoted(|byte| byte == b':');
        let colon = colon.ok_or_else(|| Fault::new(line.start, self.unless_lenient(NO_COLON)))?;
        let bracket =
            line.until(colon).find_unquoted(|byte| byte == b'[').filter(|_| may_be_header);
        let stop = bracket.unwrap_or(colon);
        match line.until(stop).bytes().last() {
            None if bracket.is_some() => {
                return Err(Fault::new(
                    stop,
                    self.unless_lenient("in an object, a header needs a key"),
                ));
            }
            Some(b' ' | b'\t') if bracket.is_some() => {
                return Err(Fault::new(stop - 1, "white space stands between the key and its '['"));
            }
            _ => {}
        }
        let mut json = std::mem::take(&mut self.key);
        json.clear();
        let key = line.until(stop).trim_end().string(&mut self.out.plain)?;
        quoting::quote(key, Escapes::Json, |piece| json.extend_from_slice(piece));
        if !self.keys.insert(&mut self.top.keys, &json, 1, json.len() - 1) {
            self.repeated(&json[1..json.len() - 1], line.start)?;
        }
        self.next_value();
        self.out.sink.put(&json);
        self.out.sink.byte(b':');
        self.key = json;
        Ok(stop)
    }

    #[cold]
    fn repeated(&mut self, key: &[u8], at: usize) -> Result<(), Fault> {
        self.has_repeats = true;
        match self.rules.strict {
            true => Err(Fault::new(
                at,
                format!("the key \"{}\" is repeated; try --no-strict", text::excerpt(key)),
            )),
            false => Ok(()),
        }
    }

    #[inline(always)]
    fn field(&mut self, lanes: impl Lanes, line: Span, column: usize) -> Result<(), Fault> {
        let stop = self.key(lanes, line, true)?;
        if line.text[stop] == b'[' {
            return self.array(lanes, Span { start: stop, ..line }, column);
        }
        let value = line.from(stop + 1);
        if value.is_empty() {
            self.check_room(stop)?;
            self.open(self.inner_scope(Form::Undecided, column));
            Ok(())
        } else {
            self.value(lanes, value)
        }
    }

    #[inline(always)]
    fn value(&mut self, lanes: impl Lanes, value: Span) -> Result<(), Fault> {
        if value.bytes() != b"[]" {
            return self.out.scalar(lanes, value);
        }
        self.out.sink.fixed(b"[]");
        self.check_room(value.start)
    }

    /// What follows a hyphen. If it is an object's first field, that is left to the caller.
    #[inline(always)]
    fn item<'t>(
        &mut self,
        lanes: impl Lanes,
        rest: Span<'t>,
        column: usize,
    ) -> Result<Option<Span<'t>>, Fault> {
        self.next_value();
        if rest.is_empty() {
            self.out.sink.fixed(b"{}");
            return self.check_room(rest.start).map(|()| None);
        }
        let has_colon = match rest.text[lanes.find(rest.text, rest.start, *b":\"")] {
            b':' => true,
            b'\n' => false,
            _ => rest.find_unquoted(|byte| byte == b':').is_some(),
        };
        if !has_colon {
            self.value(lanes, rest).map(|()| None)
        } else if rest.text[rest.start] == b'[' {
            let end = Brackets::parse(rest.text, rest.start)?.end;
            if rest.text[end] == b'{' && !self.rules.lenient {
                return Err(Fault::new(end, self.unless_lenient("in a list, a table needs a key")));
            }
            self.array(lanes, rest, column).map(|()| None)
        } else {
            self.check_room(rest.start)?;
            self.out.sink.byte(b'{');
            // The field on the hyphen's line has settled the column of the others (§14.4).
            self.open(Scope {
                is_loose: self.rules.lenient,
                ..self.inner_scope(Form::Object, column)
            });
            Ok(Some(rest))
        }
    }

    /// A header, from its `[` on, as a value in the scope at hand.
    #[inline(always)]
    fn array(&mut self, lanes: impl Lanes, header: Span, column: usize) -> Result<(), Fault> {
        self.check_room(header.start)?;
        match self.header(lanes, header, column, 1)? {
            Some(scope) => self.open(scope),
            None => self.out.sink.byte(b']'),
        }
        Ok(())
    }

    /// Writes the opening bracket, and gives the scope that the header opens. For an inline array
    /// there is none, and the values are written. It stands `levels` inside the scope at hand.
    #[inline(always)]
    fn header(
        &mut self,
        lanes: impl Lanes,
        header: Span,
        column: usize,
        levels: usize,
    ) -> Result<Option<Scope>, Fault> {
        let Brackets { length, is_keyed, delimiter, mut end } =
            Brackets::parse(header.text, header.start)?;
        let has_fields = header.text[end] == b'{';
        if has_fields {
            let room = DEEPEST - (self.outer.len() + 1 + levels);
            end = self.fields.parse(header.from(end), delimiter, room, !self.rules.strict)?;
            self.delimiter = delimiter;
        } else if is_keyed {
            return Err(Fault::new(end, "a keyed header needs a field list"));
        }
        if header.text[end] != b':' {
            return Err(Fault::new(end, "expected ':' at the end of the header"));
        }
        self.out.sink.byte(if is_keyed { b'{' } else { b'[' });
        let values = header.from(end + 1);
        if values.is_empty() {
            let form = if is_keyed {
                Form::KeyedTable
            } else if has_fields {
                Form::Table
            } else {
                Form::List
            };
            let place =
                (self.line, text::count_chars(&header.text[self.line_start..header.start]) + 1);
            return Ok(Some(Scope {
                length: Some(length),
                header: place,
                ..self.inner_scope(form, column)
            }));
        }
        if has_fields {
            return Err(Fault::new(
                values.start,
                "a table's rows go on the lines below its header",
            ));
        }
        let (mut rest, mut count) = (values, 1);
        loop {
            let end = self.out.cell(lanes, rest, delimiter)?;
            if end == values.end {
                break;
            }
            self.out.sink.byte(b',');
            (rest.start, count) = (end + 1, count + 1);
        }
        match count == length || !self.rules.strict {
            true => Ok(None),
            false => Err(Fault::new(header.start, miscount(length, count, "value"))),
        }
    }

    #[inline(always)]
    fn row(&mut self, lanes: impl Lanes, line: Span) -> Result<(), Fault> {
        let delimiter = self.delimiter;
        let first = line.text[lanes.find(line.text, line.start, [b':', b'"', delimiter])];
        if first != delimiter
            && let Some(colon) = line.find_unquoted(|byte| byte == b':' || byte == delimiter)
            && line.text[colon] == b':'
        {
            return Err(Fault::new(
                colon,
                "a field stands among the rows; a cell with a colon needs quotes",
            ));
        }
        self.next_value();
        self.cells(lanes, line)
    }

    #[inline(always)]
    fn entry(&mut self, lanes: impl Lanes, line: Span) -> Result<(), Fault> {
        let cells = line.from(self.key(lanes, line, false)? + 1);
        if cells.is_empty() {
            Err(self.wrong_width(cells, cells.start))
        } else {
            self.cells(lanes, cells)
        }
    }

    #[inline(always)]
    fn cells(&mut self, lanes: impl Lanes, row: Span) -> Result<(), Fault> {
        let Fields { json, ends, .. } = &self.fields;
        let (mut rest, mut written) = (row, 0);
        for &before_cell in &ends[..ends.len() - 1] {
            if rest.start > row.end {
                return Err(self.wrong_width(row, row.end));
            }
            self.out.sink.copy(json, written, before_cell);
            (rest.start, written) = (self.out.cell(lanes, rest, self.delimiter)? + 1, before_cell);
        }
        if rest.start <= row.end {
            return Err(self.wrong_width(row, rest.start));
        }
        self.out.sink.copy(json, written, ends[ends.len() - 1]);
        Ok(())
    }

    #[cold]
    fn wrong_width(&self, row: Span, at: usize) -> Fault {
        let next = |cell: &Span| {
            Some(Span { start: cell.find_unquoted(|byte| byte == self.delimiter)? + 1, ..row })
        };
        let count = std::iter::successors((!row.is_empty()).then_some(row), next).count();
        let values = text::counted(count as u64, "value");
        Fault::new(at, format!("row has {values}, the header names {}", self.fields.width()))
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
