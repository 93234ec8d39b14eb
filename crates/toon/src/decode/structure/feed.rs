//! Splitting a batch into lines, and passing each to the scope that it belongs to.

use base::{Error, Result};

use super::decoder::{Decoder, Form, is_item};
use super::fields::UsualFields;
use super::loose;
use crate::decode::lines::Batch;
use crate::decode::tokens::Span;
use crate::fault::{Fault, check_utf8};
use crate::lanes::{self, Lanes, Portable, Scan};

/// `LENIENT` is a constant so that the usual loop has no test for what only it reads.
struct Feed<'d, 'a, 'b, const LENIENT: bool>(&'d mut Decoder<'a>, Batch<'b>);

impl<const LENIENT: bool> Scan for Feed<'_, '_, '_, LENIENT> {
    type Output = Result<(), Fault>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Self::Output {
        let Self(decoder, batch @ Batch { padded: text, size, .. }) = self;
        let mut at = 0;
        while at < size {
            if !LENIENT && decoder.is_in_object() {
                at = lanes.apart(UsualFields(decoder, batch, at))?;
                if at == size {
                    break;
                }
            }
            let start = lanes.skip_spaces(text, at);
            let newline = lanes.find_newline(text, at);
            let end = newline - usize::from(newline > start && text[newline - 1] == b'\r');
            (decoder.line, decoder.line_start) = (decoder.line + 1, at);
            decoder.line::<LENIENT>(lanes, Span { text, start, end }.trim_end())?;
            at = newline + 1;
        }
        Ok(())
    }
}

impl Decoder<'_> {
    /// Gives the number of lines.
    pub fn feed(&mut self, batch: Batch) -> Result<usize> {
        let text = &batch.padded[..batch.size];
        self.line = batch.lines_before;
        let valid = check_utf8(text);
        // The lines before a bad byte are decoded, as they would be had they come in another batch.
        let size = match &valid {
            Ok(()) => batch.size,
            Err(fault) => {
                memchr::memrchr(b'\n', &text[..fault.offset()]).map_or(0, |newline| newline + 1)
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

    pub fn finish(&mut self) -> Result<()> {
        if self.rules.structured
            && self.scopes.is_at_root()
            && self.scopes.top().form == Form::Undecided
        {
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
            let is_root = self.scopes.is_at_root();
            if self.close().is_err() || is_root {
                return self.earlier.take().map_or(Ok(()), Err);
            }
        }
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
        if LENIENT
            && self.scopes.top().form == Form::Table
            && (self.scopes.top().is_loose || self.is_flush)
        {
            self.place_rows(line, column);
        }
        // The usual line goes on with the scope at hand.
        if column != self.scopes.top().column || self.scopes.top().is_loose || self.blank.is_some()
        {
            column = self.find_scope::<LENIENT>(line, column)?;
        }
        loop {
            match self.scopes.top().form {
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
                Form::Undecided if !self.scopes.is_at_root() && !LENIENT => {
                    self.scopes.top_mut().form = Form::Object;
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
