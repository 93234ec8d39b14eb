//! A document as minified JSON.

use base::{Drain, Result};

use super::document::Document;
use super::node::Kind;
use super::shapes::Key;
use crate::number;
use crate::quoting::{self, Escapes, Spec};
use crate::sink::Sink;

impl Document {
    pub fn write_json(&self, drain: &mut Drain) -> Result<()> {
        let mut sink = Sink::new(drain);
        self.value(0, &mut sink, &mut Vec::new());
        sink.flush()
    }

    fn value(&self, at: usize, sink: &mut Sink, plain: &mut Vec<u8>) {
        let node = self.tape[at];
        let (start, end) = node.span();
        match node.kind() {
            // A string that TOON leaves bare lies between its quotes.
            Kind::Verbatim if self.text[..start].ends_with(b"\"") => {
                sink.copy(&self.text, start - 1, end + 1);
            }
            Kind::Verbatim | Kind::Run => sink.copy(&self.text, start, end),
            Kind::Number => number::write_canonical(&self.text[start..end], sink),
            Kind::Escaped => requote(&self.text[start..end], Escapes::Json, sink, plain),
            Kind::FlatArray | Kind::Array => {
                sink.byte(b'[');
                for child in self.children(at) {
                    sink.prefix(b",", usize::from(child > at + 1));
                    self.value(child, sink, plain);
                }
                sink.byte(b']');
            }
            Kind::FlatObject | Kind::Object => {
                sink.byte(b'{');
                for (key, child) in self.members(at) {
                    sink.prefix(b",", usize::from(child > at + 1));
                    self.key(key, sink, plain);
                    self.value(child, sink, plain);
                }
                sink.byte(b'}');
            }
        }
    }

    fn key(&self, key: Key, sink: &mut Sink, plain: &mut Vec<u8>) {
        match self.shapes.name(key) {
            quoted @ [b'"', ..] => requote(quoted, Escapes::Toon(Spec::V4), sink, plain),
            bare => {
                sink.byte(b'"');
                sink.put(bare);
                sink.byte(b'"');
            }
        }
        sink.byte(b':');
    }
}

fn requote(quoted: &[u8], escapes: Escapes, sink: &mut Sink, plain: &mut Vec<u8>) {
    let _ = quoting::unquote(quoted, 0, escapes, plain); // the parser has checked it
    quoting::quote(plain, Escapes::Json, |piece| sink.put(piece));
}
