//! Tables as models write them: with loose brackets or none, and with rows that are not indented.

use super::decoder::{Decoder, is_item};
use crate::decode::header::Brackets;
use crate::decode::tokens::Span;
use crate::fault::{Fault, Remedy};
use crate::lanes::Portable;

/// The offset of the `{` in `key{a,b}:`. Keys such as `/users/{id}` and `user_{id}` are no headers.
#[inline(always)]
pub fn bare_fields(line: Span) -> Option<usize> {
    if !line.bytes().ends_with(b"}:") {
        return None;
    }
    let brace = line.find_unquoted(|byte| b"{[:/".contains(&byte))?;
    let follows_name =
        |&last: &u8| last.is_ascii_alphanumeric() || last == b'"' || !last.is_ascii();
    (line.text[brace] == b'{' && line.until(brace).bytes().last().is_none_or(follows_name))
        .then_some(brace)
}

impl Decoder<'_> {
    /// `fault`, with advice if the brackets are only loose.
    #[cold]
    pub(super) fn bad_brackets(&self, header: Span, fault: Fault) -> Fault {
        match Brackets::parse_loose(header) {
            Some(_) => fault.suggest(Remedy::TakeLooseToon),
            None => fault,
        }
    }

    /// A field whose header has no brackets.
    #[cold]
    pub(super) fn bare_table(
        &mut self,
        line: Span,
        brace: usize,
        column: usize,
    ) -> Result<(), Fault> {
        if brace == line.start {
            return Err(Fault::new(brace, "in an object, a header needs a key"));
        }
        self.write_key(line.until(brace))?;
        self.array::<true>(Portable, line.from(brace), column)
    }

    /// Lets the open table take in rows that stand right under its header. Indentation cannot end
    /// such a table, so the first line that is no row does.
    pub(super) fn place_rows(&mut self, line: Span, column: usize) {
        if self.scopes.top().is_loose {
            self.is_flush = column + 1 == self.scopes.top().least && self.is_row(line);
            self.scopes.top_mut().least -= usize::from(self.is_flush);
        } else if column == self.scopes.top().least && !self.is_row(line) {
            // The line is now outside, and a loose scope has that looked into.
            let top = self.scopes.top_mut();
            (top.least, top.is_loose) = (column + 1, true);
        }
    }

    /// Whether the line is not a list item, a field or a header.
    fn is_row(&self, line: Span) -> bool {
        let is_field = |colon: usize| {
            let key = line.until(colon);
            let is_one_cell = key.find_unquoted(|byte| byte == self.delimiter).is_none();
            // `10:30,a` is a row that lacks quotes, which is an error.
            let is_set_off = colon + 1 == line.end || line.text[colon + 1] == b' ';
            matches!(key.bytes(), [.., b']' | b'}'])
                || is_one_cell && (is_set_off || key.find_unquoted(|byte| byte == b'[').is_some())
                || is_one_cell && self.scopes.top().length == Some(self.scopes.top().count)
        };
        !is_item(line) && !line.find_unquoted(|byte| byte == b':').is_some_and(is_field)
    }
}
