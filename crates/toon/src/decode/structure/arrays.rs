//! Headers, and the lines below them: list items and table rows.

use base::text;

use super::decoder::{Decoder, Form, Scope, miscount};
use crate::decode::header::{Brackets, Fields};
use crate::decode::tokens::Span;
use crate::fault::{DEEPEST, Fault};
use crate::lanes::Lanes;
use crate::options::note;

impl Decoder<'_> {
    /// What follows a hyphen. If it is an object's first field, that is left to the caller.
    #[inline(always)]
    pub(super) fn item<'t, const LENIENT: bool>(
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
            let end = self.brackets::<LENIENT>(rest)?.end;
            if rest.text[end] == b'{' && !LENIENT {
                return Err(self.loose_fault(end, "in a list, a table needs a key"));
            }
            self.array::<LENIENT>(lanes, rest, column).map(|()| None)
        } else {
            self.check_room(rest.start)?;
            self.out.sink.byte(b'{');
            self.scopes.push(self.item_scope::<LENIENT>(column));
            Ok(Some(rest))
        }
    }

    /// Of an object whose hyphen is at `column`.
    #[inline(always)]
    pub(super) fn item_scope<const LENIENT: bool>(&self, column: usize) -> Scope {
        // The field on the hyphen's line has settled the column of the others (§14.4).
        Scope { is_loose: LENIENT, ..self.inner_scope(Form::Object, column) }
    }

    /// A header, from its `[` on, as a value in the scope at hand.
    #[inline(always)]
    pub(super) fn array<const LENIENT: bool>(
        &mut self,
        lanes: impl Lanes,
        header: Span,
        column: usize,
    ) -> Result<(), Fault> {
        self.check_room(header.start)?;
        match self.header::<LENIENT>(lanes, header, column, 1)? {
            Some(scope) => self.scopes.push(scope),
            None => self.out.sink.byte(b']'),
        }
        Ok(())
    }

    /// Writes the opening bracket, and gives the scope that the header opens. For an inline array
    /// there is none, and the values are written. It stands `levels` inside the scope at hand.
    #[inline(always)]
    pub(super) fn header<const LENIENT: bool>(
        &mut self,
        lanes: impl Lanes,
        header: Span,
        column: usize,
        levels: usize,
    ) -> Result<Option<Scope>, Fault> {
        let Brackets { length, is_keyed, delimiter, mut end } = self.brackets::<LENIENT>(header)?;
        let has_fields = header.text[end] == b'{';
        if has_fields {
            let room = DEEPEST - (self.scopes.depth() + 1 + levels);
            end = self.fields.parse(header.from(end), delimiter, room, !self.rules.strict)?;
            self.delimiter = delimiter;
            if !self.fields.repeats.is_empty() {
                self.repeated_fields();
            }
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
            return Ok(Some(Scope { length, header: place, ..self.inner_scope(form, column) }));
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
        match length {
            Some(length) if length != count && self.rules.strict => {
                Err(miscount(header.start, length, count, "value"))
            }
            _ => Ok(None),
        }
    }

    #[inline(always)]
    fn brackets<const LENIENT: bool>(&self, header: Span) -> Result<Brackets, Fault> {
        match Brackets::parse(header.text, header.start) {
            Err(fault) if LENIENT => Brackets::parse_loose(header).ok_or(fault),
            Err(fault) => Err(self.bad_brackets(header, fault)),
            brackets => brackets,
        }
    }

    #[inline(always)]
    pub(super) fn row(&mut self, lanes: impl Lanes, line: Span) -> Result<(), Fault> {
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
    pub(super) fn entry(&mut self, lanes: impl Lanes, line: Span) -> Result<(), Fault> {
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
    fn repeated_fields(&mut self) {
        for name in self.fields.repeats.drain(..) {
            note(&mut self.repeats, &name, self.line);
        }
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
