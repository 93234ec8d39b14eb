//! The lines that the usual loop leaves aside.

use super::decoder::{Decoder, Form, NO_COLON, Scope, is_item};
use super::loose;
use crate::decode::tokens::Span;
use crate::fault::Fault;
use crate::lanes::{self, Portable};

impl Decoder<'_> {
    #[cold]
    pub(super) fn indentation_with_tabs<'t>(
        &self,
        line: Span<'t>,
    ) -> Result<(usize, Span<'t>), Fault> {
        let start =
            line.start + line.bytes().iter().take_while(|byte| b" \t".contains(byte)).count();
        if self.rules.strict && !self.rules.lenient {
            return Err(self.loose_fault(line.start, "a tab in the indentation"));
        }
        let indentation = &line.text[self.line_start..start];
        let tabs = indentation.iter().filter(|&&byte| byte == b'\t').count();
        Ok((tabs * self.rules.width + indentation.len() - tabs, Span { start, ..line }))
    }

    /// The first line of the root, or one that only a lenient reading takes, or an error. Says whether it
    /// is done with; if not, the scope at hand has changed so that it can take the line.
    #[cold]
    pub(super) fn unusual_line<const LENIENT: bool>(
        &mut self,
        line: Span,
        column: usize,
    ) -> Result<bool, Fault> {
        let is_root = self.scopes.is_at_root();
        if let Some((_, number)) = self.lone_scalar {
            return Err(self.fail_earlier((number, 1), self.loose_fault(0, NO_COLON)));
        }
        match self.scopes.top().form {
            Form::Undecided => {}
            Form::List
                if self.scopes.top().least == column
                    && !is_root
                    && self.scopes.outer().last().is_some_and(|it| it.column >= column) =>
            {
                self.close()?;
                return self.find_scope::<LENIENT>(line, column).map(|_| false);
            }
            Form::List => {
                return Err(Fault::new(
                    line.start,
                    "expected a list item, which starts with \"- \"",
                ));
            }
            _ => {
                return Err(self.loose_fault(line.start, "text follows the end of the array"));
            }
        }
        let colon = line.find_unquoted(|byte| byte == b':');
        if self.rules.lenient && is_item(line) {
            self.scopes.top_mut().form = Form::List;
            self.out.sink.byte(b'[');
        } else if line.bytes() == b"[]" {
            self.scopes.top_mut().form = Form::Done;
            self.out.sink.byte(b'[');
            return Ok(true);
        } else if line.bytes().starts_with(b"[") && colon.is_some()
            || self.rules.lenient && loose::bare_fields(line) == Some(line.start)
        {
            // The header's own scope takes the place of this one.
            let least = self.scopes.top().least;
            match self.header::<LENIENT>(Portable, line, column, 0)? {
                Some(scope) if is_root => *self.scopes.top_mut() = scope,
                Some(scope) => *self.scopes.top_mut() = Scope { least, ..scope },
                None => self.scopes.top_mut().form = Form::Done,
            }
            return Ok(true);
        } else if is_root && colon.is_none() {
            self.lone_scalar = Some(([line.bytes(), &[b'\n'; lanes::PADDING]].concat(), self.line));
            return Ok(true);
        } else {
            self.scopes.top_mut().form = Form::Object;
            self.out.sink.byte(b'{');
        }
        Ok(false)
    }
}
