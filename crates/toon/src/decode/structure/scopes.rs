//! Opening and closing scopes by indentation.

use super::decoder::{Decoder, Form, Rules, Scope, is_item, miscount};
use crate::decode::tokens::Span;
use crate::fault::{DEEPEST, Fault, TOO_DEEP};

impl Decoder<'_> {
    /// Closes the scopes that the line is outside of, and gives the column that it counts as.
    #[inline(always)]
    pub(super) fn find_scope<const LENIENT: bool>(
        &mut self,
        line: Span,
        mut column: usize,
    ) -> Result<usize, Fault> {
        let (Rules { width, strict, .. }, lenient) = (self.rules, LENIENT);
        if !strict && !lenient {
            column -= column % width;
        }
        if lenient && column + 1 == self.scopes.top().least && is_item(line) && self.awaits_items()
        {
            self.scopes.top_mut().least = column; // as in YAML, items may stand right under their key
        }
        while column < self.scopes.top().least {
            if self.scopes.is_at_root() {
                return Err(self.loose_fault(line.start, "text follows the end of the root value"));
            }
            self.close()?;
        }
        if let Some(blank) = self.blank.take().filter(|_| strict && !lenient) {
            let is_in_span = |scope: &Scope| scope.length.is_some() && scope.count > 0;
            if is_in_span(self.scopes.top()) || self.scopes.outer().iter().any(is_in_span) {
                return Err(self.fail_earlier(
                    (blank, 1),
                    self.loose_fault(0, "a blank line inside an array"),
                ));
            }
        }
        if std::mem::take(&mut self.scopes.top_mut().is_loose) {
            self.scopes.top_mut().column = column;
        }
        if column != self.scopes.top().column {
            let cause = format!(
                "the line is indented by {column}, where {} is expected",
                self.scopes.top().column
            );
            return Err(self.loose_fault(line.start, &cause));
        }
        Ok(column)
    }

    /// Whether the scope at hand is still empty, may be a list, and is not itself an item.
    fn awaits_items(&self) -> bool {
        self.scopes.top().is_loose
            && matches!(self.scopes.top().form, Form::Undecided | Form::List)
            && self.scopes.top().length != Some(0)
            && self.scopes.outer().last().is_none_or(|outer| outer.form != Form::List)
    }

    /// A scope whose lines stand inside those at `column`.
    #[inline(always)]
    pub(super) fn inner_scope(&self, form: Form, column: usize) -> Scope {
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
            keys: self.keys.open(Some(&self.scopes.top().keys)),
        }
    }

    /// Checks that a value of the scope at hand may be a container.
    #[inline(always)]
    pub(super) fn check_room(&self, at: usize) -> Result<(), Fault> {
        if self.scopes.depth() + 1 >= DEEPEST { Err(Fault::new(at, TOO_DEEP)) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn close(&mut self) -> Result<(), Fault> {
        let &Scope { form, count, length, header, .. } = self.scopes.top();
        if let Some(length) = length.filter(|&length| length != count && self.rules.strict) {
            let noun = if form == Form::List { "item" } else { "row" };
            return Err(self.fail_earlier(header, miscount(0, length, count, noun)));
        }
        match form {
            Form::Undecided => self.out.sink.fixed(b"{}"),
            Form::Object | Form::KeyedTable => self.out.sink.byte(b'}'),
            Form::List | Form::Table | Form::Done => self.out.sink.byte(b']'),
        }
        self.keys.close(&self.scopes.top().keys);
        self.scopes.pop();
        Ok(())
    }

    #[inline(always)]
    pub(super) fn next_value(&mut self) {
        let count = &mut self.scopes.top_mut().count;
        *count += 1;
        let commas = usize::from(*count > 1);
        self.out.sink.prefix(b",", commas);
    }
}
