//! What the JSON parser says of bad input.

use bstr::ByteSlice;

use super::node::Node;
use super::parse::Parser;
use crate::fault::{Fault, Remedy};
use crate::options::ArrayLimit;

impl Parser<'_> {
    #[cold]
    pub(super) fn refuse_array(&self, at: usize, count: usize) -> Result<(), Fault> {
        match self.options.longest_array.filter(|most| count as u64 > most.items) {
            _ if self.stack.iter().any(|frame| self.trie.is_stripped(frame.step)) => Ok(()),
            Some(ArrayLimit { items, name }) => {
                Err(Fault::new(at, format!("the array has {count} items, and {name} is {items}")))
            }
            None => Err(Fault::new(at, format!("the array has more than {} items", Node::LARGEST))),
        }
    }

    /// In a sequence, `01` and `truefalse` are not two values.
    pub(super) fn check_apart(&self, at: usize) -> Result<(), Fault> {
        let is_edge = |byte: u8| byte.is_ascii_whitespace() || b"[]{}/".contains(&byte);
        match is_edge(self.text[at - 1]) || is_edge(self.text[at]) {
            true => Ok(()),
            false => Err(self.unexpected(at, "white space between values")),
        }
    }

    #[cold]
    pub(super) fn trailing(&self, at: usize) -> Fault {
        let starts_value =
            b"{[\"-0123456789tfn".contains(&self.text[at]) && self.check_apart(at).is_ok();
        match starts_value {
            true => Fault::new(at, "more than one JSON value").suggest(Remedy::Slurp),
            false => self.unexpected(at, "the end of the input"),
        }
    }

    #[cold]
    pub(super) fn unexpected(&self, at: usize, expected: &str) -> Fault {
        let found = match self.text[at..self.size.min(self.text.len())].chars().next() {
            Some(c) => format!("{c:?}"),
            None => "the end of the input".into(),
        };
        let (remark, remedy) = match &self.text[at..] {
            [b'`', b'`', b'`', ..] => ("; this is a Markdown fence", Some(Remedy::TakeOffFence)),
            [b'N', b'a', b'N', ..] | [b'I', b'n', b'f', b'i', ..] => {
                ("; JSON has no NaN or Infinity", None)
            }
            _ if self.options.lenient => ("", None),
            [b'/', b'/' | b'*', ..] => ("", Some(Remedy::TakeComments)),
            [b']' | b'}', ..] if self.text[..at].trim_ascii_end().ends_with(b",") => {
                ("", Some(Remedy::TakeTrailingCommas))
            }
            _ => ("", None),
        };
        Fault::new(at, format!("invalid JSON: expected {expected}, found {found}{remark}"))
            .suggest(remedy)
    }
}
