//! The JSON parser. The text's padding of NULs stops every scan, so none checks for the end.

use bstr::ByteSlice;

use super::node::{Kind, Node};
use super::options::{ArrayLimit, ParseOptions};
use super::shapes::{Shapes, Step, Trie};
use crate::fault::{DEEPEST, Fault, Remedy, TOO_DEEP};
use crate::lanes::{Lanes, Scan, WIDTH, block};
use crate::number;
use crate::quoting::{self, Escapes};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Root,
    /// Several values that are taken as one array.
    Sequence,
    Array,
    Object,
}

/// A container that is open.
#[derive(Clone, Copy)]
struct Frame {
    within: Within,
    is_flat: bool,
    /// Offsets in the text and on the tape.
    start: u32,
    node: u32,
    /// An array's count so far. In an object, the node of the value at hand.
    count: u32,
    /// An object's last key, and the key of the nearest object around it.
    step: Step,
    outer: Step,
}

pub struct Parser<'a> {
    text: &'a [u8],
    size: usize,
    options: &'a ParseOptions<'a>,
    tape: Vec<Node>,
    trie: Trie<'a>,
    stack: Vec<Frame>,
}

impl Scan for Parser<'_> {
    type Output = Result<(Vec<Node>, Shapes), Fault>;

    #[inline(always)]
    fn run(mut self, lanes: impl Lanes) -> Self::Output {
        let text = self.text;
        let mut frame = Frame {
            within: Within::Root,
            is_flat: true,
            start: 0,
            node: 0,
            count: 0,
            step: 0,
            outer: 0,
        };
        let mut at = self.skip(lanes, 0)?;
        if self.options.slurp {
            frame = self.open(frame, Within::Sequence, at)?;
            if at == self.size {
                self.close_array(&frame)?;
                return Ok((self.tape, self.trie.finish()));
            }
        }
        'value: loop {
            // Whether this is the closing bracket of a container with nothing in it.
            let mut is_empty = false;
            match text[at] {
                b'"' => at = self.string(lanes, at)?,
                bracket @ (b'{' | b'[') => {
                    let within = if bracket == b'{' { Within::Object } else { Within::Array };
                    frame = self.open(frame, within, at)?;
                    at = self.skip(lanes, at + 1)?;
                    is_empty = text[at] == bracket + 2;
                    if !is_empty {
                        if within == Within::Object {
                            at = self.key(lanes, &mut frame, at)?;
                        }
                        continue;
                    }
                }
                _ => at = self.word(lanes, &frame, at)?,
            }
            // A value has ended. Close containers until one goes on.
            loop {
                at = self.skip(lanes, at)?;
                match frame.within {
                    Within::Object => {
                        if self.trie.is_stripped(frame.step) {
                            self.tape.truncate(frame.count as usize);
                        }
                        if text[at] == b',' {
                            at = self.skip(lanes, at + 1)?;
                            if text[at] != b'}' || !self.options.lenient {
                                at = self.key(lanes, &mut frame, at)?;
                                continue 'value;
                            }
                        } else if text[at] != b'}' {
                            return Err(self.unexpected(at, "',' or '}'"));
                        }
                        self.close_object(&frame)?;
                    }
                    Within::Array => {
                        frame.count += u32::from(!is_empty);
                        if text[at] == b',' {
                            at = self.skip(lanes, at + 1)?;
                            if text[at] != b']' || !self.options.lenient {
                                continue 'value;
                            }
                        } else if text[at] != b']' {
                            return Err(self.unexpected(at, "',' or ']'"));
                        }
                        self.close_array(&frame)?;
                    }
                    Within::Sequence => {
                        frame.count += 1;
                        if at < self.size {
                            self.check_apart(at)?;
                            continue 'value;
                        }
                        self.close_array(&frame)?;
                        break 'value;
                    }
                    Within::Root if at == self.size => break 'value,
                    Within::Root => return Err(self.trailing(at)),
                }
                frame = self.stack.pop().unwrap_or(frame);
                (at, is_empty) = (at + 1, false);
            }
        }
        Ok((self.tape, self.trie.finish()))
    }
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8], size: usize, options: &'a ParseOptions<'a>) -> Self {
        let tape = Vec::with_capacity(size / 16);
        Self { text, size, options, tape, trie: Trie::new(text, options), stack: Vec::new() }
    }

    /// Past white space, and comments if they are allowed.
    #[inline(always)]
    fn skip(&self, lanes: impl Lanes, mut at: usize) -> Result<usize, Fault> {
        loop {
            match self.text[at] {
                b'"' | b',' | b'0'.. => return Ok(at),
                b' ' | b'\n' | b'\r' | b'\t' => {
                    at += lanes.any_of(block(self.text, at), *b" \n\r\t").trailing_ones() as usize;
                }
                b'/' if self.options.lenient => at = self.skip_comment(at)?,
                _ => return Ok(at),
            }
        }
    }

    #[cold]
    fn skip_comment(&self, at: usize) -> Result<usize, Fault> {
        match &self.text[at..self.size] {
            [b'/', b'/', rest @ ..] => {
                Ok(at + 2 + rest.find_byteset(b"\r\n").unwrap_or(rest.len()))
            }
            [b'/', b'*', rest @ ..] => rest
                .find("*/")
                .map(|end| at + end + 4)
                .ok_or_else(|| Fault::new(at, "the comment has no end")),
            _ => Err(Fault::new(at, "invalid JSON: a '/' that starts no comment")),
        }
    }

    #[inline(always)]
    fn open(&mut self, outer: Frame, within: Within, at: usize) -> Result<Frame, Fault> {
        if self.stack.len() >= DEEPEST {
            return Err(Fault::new(at, TOO_DEEP));
        }
        let is_dropped = outer.within == Within::Object && self.trie.is_stripped(outer.step);
        self.stack.push(Frame { is_flat: outer.is_flat && is_dropped, ..outer });
        let node = self.tape.len() as u32;
        self.tape.push(Node::new(Kind::Array, 0, 0));
        let outer = if outer.within == Within::Object { outer.step } else { outer.outer };
        Ok(Frame { within, is_flat: true, start: at as u32, node, count: 0, step: 0, outer })
    }

    #[inline(always)]
    fn close_array(&mut self, frame: &Frame) -> Result<(), Fault> {
        let (node, count) = (frame.node as usize, frame.count as usize);
        if count > Node::LARGEST
            || self.options.longest_array.is_some_and(|most| count as u64 > most.items)
        {
            self.refuse_array(frame.start as usize, count)?;
        }
        let kind = if frame.is_flat { Kind::FlatArray } else { Kind::Array };
        self.tape[node] = Node::new(kind, self.tape.len() - node, count);
        Ok(())
    }

    #[cold]
    fn refuse_array(&self, at: usize, count: usize) -> Result<(), Fault> {
        match self.options.longest_array.filter(|most| count as u64 > most.items) {
            _ if self.stack.iter().any(|frame| self.trie.is_stripped(frame.step)) => Ok(()),
            Some(ArrayLimit { items, name }) => {
                Err(Fault::new(at, format!("the array has {count} items, and {name} is {items}")))
            }
            None => Err(Fault::new(at, format!("the array has more than {} items", Node::LARGEST))),
        }
    }

    #[inline(always)]
    fn close_object(&mut self, frame: &Frame) -> Result<(), Fault> {
        let node = frame.node as usize;
        let (shape, winners) = self.trie.shape(frame.step)?;
        let is_flat =
            winners.map_or(frame.is_flat, |winners| keep_winners(&mut self.tape, node, winners));
        let kind = if is_flat { Kind::FlatObject } else { Kind::Object };
        self.tape[node] = Node::new(kind, self.tape.len() - node, shape);
        Ok(())
    }

    /// Reads a key and its colon, and gives the offset of the value.
    #[inline(always)]
    fn key(&mut self, lanes: impl Lanes, frame: &mut Frame, at: usize) -> Result<usize, Fault> {
        let (step, end) = match self.trie.guess(lanes, frame.outer, frame.step, at) {
            Some(guessed) => guessed,
            None if self.text[at] != b'"' => {
                return Err(self.unexpected(at, "a key in double quotes"));
            }
            None => {
                let (end, ..) = self.scan_string(lanes, at)?;
                (self.trie.step(frame.outer, frame.step, at, end)?, end)
            }
        };
        (frame.step, frame.count) = (step, self.tape.len() as u32);
        let colon = if self.text[end] == b':' { end } else { self.skip(lanes, end)? };
        match self.text[colon] {
            b':' => self.skip(lanes, colon + 1),
            _ => Err(self.unexpected(colon, "':'")),
        }
    }

    /// The offset behind the string at `start`; whether it has a character that TOON quotes; and
    /// whether it has an escape that TOON writes differently.
    #[inline(always)]
    fn scan_string(&self, lanes: impl Lanes, start: usize) -> Result<(usize, bool, bool), Fault> {
        let (text, delimiter) = (self.text, self.options.dialect.delimiter as u8);
        let (mut at, mut syntax, mut is_escaped) = (start + 1, 0, false);
        loop {
            let bytes = block(text, at);
            let stops = lanes.any_of(bytes, *b"\"\\") | lanes.within(bytes, 0, 0x1f);
            let before_stop = stops.wrapping_sub(1) & !stops;
            syntax |= lanes.any_of(bytes, [b':', b'[', b']', b'{', b'}', delimiter]) & before_stop;
            if stops == 0 {
                at += WIDTH;
                continue;
            }
            at += stops.trailing_zeros() as usize;
            match text[at] {
                b'"' => return Ok((at + 1, syntax != 0, is_escaped)),
                b'\\' if quoting::is_common_escape(text[at + 1]) => (at, syntax) = (at + 2, 1),
                b'\\' => (at, is_escaped) = (quoting::escape_at(text, at, Escapes::Json)?.1, true),
                _ if at >= self.size => {
                    return Err(Fault::new(start, "invalid JSON: the string has no closing quote"));
                }
                _ => {
                    return Err(Fault::new(
                        at,
                        "invalid JSON: a line break or control character in a string",
                    ));
                }
            }
        }
    }

    #[inline(always)]
    fn string(&mut self, lanes: impl Lanes, start: usize) -> Result<usize, Fault> {
        let (end, has_syntax, is_escaped) = self.scan_string(lanes, start)?;
        let inside = &self.text[start + 1..end - 1];
        let is_bare = !is_escaped
            && !has_syntax
            && !quoting::looks_special(inside, self.options.dialect.spec);
        let kind = if is_escaped { Kind::Escaped } else { Kind::Verbatim };
        self.scalar(kind, start + usize::from(is_bare), end - usize::from(is_bare))?;
        Ok(end)
    }

    /// A number or a keyword.
    #[inline(always)]
    fn word(&mut self, lanes: impl Lanes, frame: &Frame, start: usize) -> Result<usize, Fault> {
        let (end, is_canonical) = match block(self.text, start) {
            [b't', b'r', b'u', b'e', ..] | [b'n', b'u', b'l', b'l', ..] => (start + 4, true),
            [b'f', b'a', b'l', b's', b'e', ..] => (start + 5, true),
            _ => match number::scan(lanes, self.text, start) {
                Some(number) => (number.end, number.is_canonical),
                None => return Err(self.unexpected(start, "a value")),
            },
        };
        // After a word and a bare comma in an array, the last node is that word's.
        if frame.within == Within::Array
            && is_canonical
            && let Some(last) = self.tape.last_mut().filter(|_| frame.count > 0)
            && let (Kind::Verbatim | Kind::Run, (first, last_end)) = (last.kind(), last.span())
            && last_end + 1 == start
            && self.text[first] != b'"'
            && end - first <= Node::LARGEST
        {
            *last = Node::new(Kind::Run, first, end - first);
        } else {
            self.scalar(if is_canonical { Kind::Verbatim } else { Kind::Number }, start, end)?;
        }
        Ok(end)
    }

    #[inline(always)]
    fn scalar(&mut self, kind: Kind, start: usize, end: usize) -> Result<(), Fault> {
        if end - start > Node::LARGEST {
            return Err(Fault::new(start, "the value is longer than the limit of 512 MiB"));
        }
        self.tape.push(Node::new(kind, start, end - start));
        Ok(())
    }

    /// In a sequence, `01` and `truefalse` are not two values.
    fn check_apart(&self, at: usize) -> Result<(), Fault> {
        let is_edge = |byte: u8| byte.is_ascii_whitespace() || b"[]{}/".contains(&byte);
        match is_edge(self.text[at - 1]) || is_edge(self.text[at]) {
            true => Ok(()),
            false => Err(self.unexpected(at, "white space between values")),
        }
    }

    #[cold]
    fn trailing(&self, at: usize) -> Fault {
        let starts_value =
            b"{[\"-0123456789tfn".contains(&self.text[at]) && self.check_apart(at).is_ok();
        match starts_value {
            true => Fault::new(at, "more than one JSON value").suggest(Remedy::Slurp),
            false => self.unexpected(at, "the end of the input"),
        }
    }

    #[cold]
    fn unexpected(&self, at: usize, expected: &str) -> Fault {
        let found = match self.text[at..self.size].chars().next() {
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

/// Leaves the object at `node` with only these members, and says whether all are scalars.
#[cold]
fn keep_winners(tape: &mut Vec<Node>, node: usize, winners: &[u32]) -> bool {
    let old = tape.split_off(node + 1);
    let next = |&start: &usize| Some(start + old.get(start)?.extent());
    let starts: Vec<usize> = std::iter::successors(Some(0), next).collect();
    for &member in winners {
        tape.extend_from_slice(&old[starts[member as usize]..starts[member as usize + 1]]);
    }
    tape[node + 1..].iter().all(|node| node.is_scalar())
}
