//! The lines of an object: keys and their values.

use super::decoder::{Decoder, Form, NO_COLON};
use crate::decode::header;
use crate::decode::tokens::Span;
use crate::fault::Fault;
use crate::lanes::{Lanes, Portable, WIDTH};
use crate::options::note;
use crate::quoting::{self, Escapes};

impl Decoder<'_> {
    /// Writes the key that `line` starts with, and gives the offset of the `:` or `[` behind it.
    #[inline(always)]
    pub(super) fn key(
        &mut self,
        lanes: impl Lanes,
        line: Span,
        may_be_header: bool,
    ) -> Result<usize, Fault> {
        let Span { text, start, .. } = line;
        let stop = lanes.find(text, start, *b":[\"\\");
        let is_usual = match text[stop] {
            b':' => true,
            b'[' => may_be_header && text[lanes.find(text, stop, *b":\"")] == b':',
            _ => false,
        };
        if !is_usual || stop == start || text[stop - 1] == b' ' {
            return self.any_key(line, may_be_header);
        }
        if !self.keys.insert(lanes, &mut self.scopes.top_mut().keys, text, start, stop) {
            self.repeated(&text[start..stop], start)?;
        }
        let before = if self.scopes.top().count > 0 { (b",\"", 2) } else { (b"\" ", 1) };
        self.scopes.top_mut().count += 1;
        self.out.sink.between::<WIDTH>(before, text, start..stop, (b"\":", 2));
        Ok(stop)
    }

    fn any_key(&mut self, line: Span, may_be_header: bool) -> Result<usize, Fault> {
        let colon = line.find_unquoted(|byte| byte == b':');
        let colon = colon.ok_or_else(|| self.loose_fault(line.start, NO_COLON))?;
        let bracket =
            line.until(colon).find_unquoted(|byte| byte == b'[').filter(|_| may_be_header);
        let stop = bracket.unwrap_or(colon);
        match line.until(stop).bytes().last() {
            None if bracket.is_some() => {
                return Err(self.loose_fault(stop, "in an object, a header needs a key"));
            }
            Some(b' ' | b'\t') if bracket.is_some() => {
                return Err(Fault::new(stop - 1, "white space stands between the key and its '['"));
            }
            _ => {}
        }
        let opens_json = || {
            line.text[line.start] == b'{' && line.from(line.start + 1).bytes().starts_with(b"\"")
        };
        if self.rules.lenient && opens_json() {
            return Err(Fault::new(
                line.start,
                "JSON stands among TOON, so it is not clear which to read",
            ));
        }
        self.write_key(line.until(stop).trim_end()).map(|()| stop)
    }

    #[inline(always)]
    pub(super) fn write_key(&mut self, token: Span) -> Result<(), Fault> {
        let mut json = std::mem::take(&mut self.key);
        json.clear();
        let key = token.string(&mut self.out.plain)?;
        quoting::quote(key, Escapes::Json, |piece| json.extend_from_slice(piece));
        if !self.keys.insert(Portable, &mut self.scopes.top_mut().keys, &json, 1, json.len() - 1) {
            self.repeated(&json[1..json.len() - 1], token.start)?;
        }
        self.next_value();
        self.out.sink.put(&json);
        self.out.sink.byte(b':');
        self.key = json;
        Ok(())
    }

    #[cold]
    pub(super) fn repeated(&mut self, key: &[u8], at: usize) -> Result<(), Fault> {
        note(&mut self.repeats, key, self.line);
        if self.rules.strict { Err(header::repeated("key", key, at)) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn field<const LENIENT: bool>(
        &mut self,
        lanes: impl Lanes,
        line: Span,
        column: usize,
    ) -> Result<(), Fault> {
        let stop = self.key(lanes, line, true)?;
        if line.text[stop] == b'[' {
            return self.array::<LENIENT>(lanes, Span { start: stop, ..line }, column);
        }
        let value = line.from(stop + 1);
        if value.is_empty() {
            self.check_room(stop)?;
            self.scopes.push(self.inner_scope(Form::Undecided, column));
            Ok(())
        } else {
            self.value(lanes, value)
        }
    }

    #[inline(always)]
    pub(super) fn value(&mut self, lanes: impl Lanes, value: Span) -> Result<(), Fault> {
        if value.bytes() != b"[]" {
            return self.out.scalar(lanes, value);
        }
        self.out.sink.fixed(b"[]");
        self.check_room(value.start)
    }
}
