//! A document as TOON (§8 to §10).

use base::{Drain, Result};

use crate::json::{Document, Key, Kind, Node};
use crate::lanes::{PADDING, WIDTH, block};
use crate::number;
use crate::quoting::{self, Delimiter, Escapes, Spec};
use crate::sink::{Mark, NEWLINE, NO_MARK, Sink};

#[derive(Clone, Copy, Debug)]
pub struct Indentation {
    /// Spaces for each level.
    pub width: usize,
    /// Levels by which everything is shifted.
    pub base: usize,
}

impl Default for Indentation {
    fn default() -> Self {
        Self { width: 2, base: 0 }
    }
}

impl Document {
    /// Writes it in the dialect that it was parsed for, without a final newline.
    pub fn write_toon(&self, indentation: Indentation, drain: &mut Drain) -> Result<()> {
        let (step, delimiter) = (indentation.width, self.dialect.delimiter as u8);
        let mut encoder =
            Encoder { doc: self, sink: Sink::new(drain), step, delimiter, plain: Vec::new() };
        encoder.root(indentation.base * step);
        encoder.sink.flush()
    }
}

/// Its functions start in the middle of a line. Their `indent` is the column at which that line's
/// field or item stands.
struct Encoder<'a> {
    doc: &'a Document,
    sink: Sink<'a>,
    step: usize,
    delimiter: u8,
    plain: Vec<u8>,
}

impl Encoder<'_> {
    fn root(&mut self, indent: usize) {
        let (doc, node) = (self.doc, self.doc.tape[0]);
        if doc.is_empty_object() {
            return;
        }
        self.sink.spaces(indent);
        match node.kind() {
            Kind::FlatArray if node.size() == 0 && doc.dialect.spec == Spec::V4 => {
                self.sink.fixed(b"[]")
            }
            Kind::FlatArray | Kind::Array => self.array(0, indent, true),
            Kind::Object if doc.is_keyed_table(0) => self.keyed_table(0, indent),
            Kind::FlatObject | Kind::Object => self.fields(0, indent),
            // At the very start, U+FEFF would be taken for a byte order mark.
            Kind::Escaped => self.escaped(node, true),
            _ if doc.text[node.span().0..].starts_with("\u{feff}".as_bytes()) => {
                self.sink.copy(&doc.text, node.span().0 - 1, node.span().1 + 1);
            }
            _ => self.scalar(NO_MARK, node),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, lead: Mark, node: Node) {
        let (text, (start, end)) = (&self.doc.text[..], node.span());
        if node.kind() == Kind::Verbatim || node.kind() == Kind::Run && self.delimiter == b',' {
            self.sink.between::<PADDING>(lead, text, start..end, NO_MARK);
        } else {
            self.sink.prefix(lead.0, lead.1);
            self.rewritten(node);
        }
    }

    fn rewritten(&mut self, node: Node) {
        let span = &self.doc.text[node.span().0..node.span().1];
        match node.kind() {
            Kind::Number => number::write_canonical(span, &mut self.sink),
            Kind::Escaped => self.escaped(node, false),
            _ => {
                let swap = |&byte: &u8| if byte == b',' { self.delimiter } else { byte };
                for piece in span.chunks(4096) {
                    self.plain.clear();
                    self.plain.extend(piece.iter().map(swap));
                    self.sink.put(&self.plain);
                }
            }
        }
    }

    fn escaped(&mut self, node: Node, is_root: bool) {
        let Self { doc, sink, plain, .. } = self;
        let _ = quoting::unquote(&doc.text, node.span().0, Escapes::Json, plain); // the parser has checked it
        if quoting::needs_quotes(plain, doc.dialect)
            || is_root && plain.starts_with("\u{feff}".as_bytes())
        {
            quoting::quote(plain, Escapes::Toon(doc.dialect.spec), |piece| sink.put(piece));
        } else {
            sink.put(plain);
        }
    }

    #[inline(always)]
    fn key(&mut self, key: Key) {
        self.sink.copy(&self.doc.shapes.names, key.start as usize, key.end as usize);
    }

    /// The members of an object. The first goes on the line at hand.
    #[inline(always)]
    fn fields(&mut self, object: usize, indent: usize) {
        let doc = self.doc;
        let (mut at, mut line_break) = (object + 1, 0);
        for &key in doc.keys(object) {
            let (start, length) = (key.start as usize, (key.end - key.start) as usize);
            if line_break <= WIDTH && length <= WIDTH {
                let name = block(&doc.shapes.names, start);
                self.sink.compose(|room| {
                    room[..WIDTH].copy_from_slice(&NEWLINE);
                    room[line_break..][..WIDTH].copy_from_slice(name);
                    line_break + length
                });
            } else {
                if line_break > 0 {
                    self.sink.newline(indent);
                }
                self.key(key);
            }
            let node = doc.tape[at];
            if node.is_scalar() {
                self.scalar((b": ", 2), node);
            } else if (node.kind(), node.size(), doc.dialect.spec) == (Kind::FlatArray, 0, Spec::V4)
            {
                self.sink.fixed(b": []");
            } else {
                self.container_field(at, indent);
            }
            (at, line_break) = (at + node.extent(), 1 + indent);
        }
    }

    #[inline(never)]
    fn container_field(&mut self, at: usize, indent: usize) {
        let node = self.doc.tape[at];
        match node.kind() {
            Kind::FlatArray | Kind::Array => self.array(at, indent, true),
            _ if node.extent() == 1 => self.sink.byte(b':'),
            _ if self.doc.is_keyed_table(at) => self.keyed_table(at, indent),
            _ => {
                self.sink.byte(b':');
                self.sink.newline(indent + self.step);
                self.fields(at, indent + self.step);
            }
        }
    }

    #[inline(always)]
    fn brackets(&mut self, count: usize, is_keyed: bool) {
        self.sink.byte(b'[');
        self.sink.count(count);
        self.sink.prefix(b":", usize::from(is_keyed));
        self.sink.prefix(&[self.delimiter], usize::from(self.delimiter != Delimiter::Comma as u8));
        self.sink.byte(b']');
    }

    #[inline(always)]
    fn inline_array(&mut self, at: usize) {
        let node = self.doc.tape[at];
        if node.size() < 10 && self.delimiter == b',' {
            self.sink.fixed(&[b'[', b'0' + node.size() as u8, b']', b':']);
        } else {
            self.brackets(node.size(), false);
            self.sink.byte(b':');
        }
        self.scalars(at, b' ');
    }

    /// The scalars in the flat container at `at`, with `lead` before the first.
    #[inline(always)]
    fn scalars(&mut self, at: usize, mut lead: u8) {
        let doc = self.doc;
        for &node in &doc.tape[at + 1..at + doc.tape[at].extent()] {
            self.scalar((&[lead, 0], 1), node);
            lead = self.delimiter;
        }
    }

    /// An array that is a list item cannot be a table (§9.4).
    fn array(&mut self, at: usize, indent: usize, may_be_table: bool) {
        let (doc, inner) = (self.doc, indent + self.step);
        if doc.tape[at].kind() == Kind::FlatArray {
            return self.inline_array(at);
        }
        self.brackets(doc.tape[at].size(), false);
        if may_be_table && doc.has_rows(at) {
            self.field_list(at + 1);
            self.sink.byte(b':');
            for row in doc.children(at) {
                // A row's lead is the last space of its indentation.
                self.sink.newline(inner - 1);
                self.cells(at + 1, row, b' ');
            }
        } else {
            self.sink.byte(b':');
            doc.children(at).for_each(|item| self.item(item, inner));
        }
    }

    #[inline(always)]
    fn item(&mut self, at: usize, indent: usize) {
        let (doc, node) = (self.doc, self.doc.tape[at]);
        if node.kind() == Kind::Run {
            for word in doc.text[node.span().0..node.span().1].split(|&byte| byte == b',') {
                self.sink.newline(indent);
                self.sink.fixed(b"- ");
                self.sink.put(word);
            }
            return;
        }
        self.sink.newline(indent);
        self.sink.prefix(b"- ", if node.is_object() && node.extent() == 1 { 1 } else { 2 });
        match node.kind() {
            Kind::FlatArray => self.inline_array(at),
            Kind::Array => self.array(at, indent, false),
            Kind::FlatObject | Kind::Object => self.fields(at, indent + self.step),
            _ => self.scalar(NO_MARK, node),
        }
    }

    fn keyed_table(&mut self, at: usize, indent: usize) {
        let doc = self.doc;
        self.brackets(doc.keys(at).len(), true);
        self.field_list(at + 1);
        self.sink.byte(b':');
        for (key, row) in doc.members(at) {
            self.sink.newline(indent + self.step);
            self.key(key);
            self.sink.byte(b':');
            self.cells(at + 1, row, b' ');
        }
    }

    fn field_list(&mut self, first: usize) {
        let (doc, mut lead) = (self.doc, b'{');
        for (key, column) in doc.members(first) {
            self.sink.byte(std::mem::replace(&mut lead, self.delimiter));
            self.key(key);
            if doc.tape[column].is_object() {
                self.field_list(column);
            }
        }
        self.sink.byte(b'}');
    }

    /// The leaves of `row` in the order of `first`, with `lead` before the first.
    #[inline]
    fn cells(&mut self, first: usize, row: usize, lead: u8) {
        let (ours, theirs) = (self.doc.tape[first], self.doc.tape[row]);
        match ours.kind() == Kind::FlatObject && ours.size() == theirs.size() {
            true => self.scalars(row, lead),
            false => self.gathered_cells(first, row, lead),
        }
    }

    fn gathered_cells(&mut self, first: usize, row: usize, mut lead: u8) {
        let doc = self.doc;
        doc.all_cells(first, row, &mut |column, cell| {
            let lead = std::mem::replace(&mut lead, self.delimiter);
            if doc.tape[cell].is_scalar() {
                self.scalar((&[lead, 0], 1), doc.tape[cell]);
            } else {
                self.cells(column, cell, lead);
            }
            true
        });
    }
}
