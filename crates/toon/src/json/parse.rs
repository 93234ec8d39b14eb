//! The JSON parser. The text's padding of NULs stops every scan, so none checks for the end.
//!
//! The text may still be arriving. Each scan first calls `reach`, and may then look `PADDING` bytes on.

use std::sync::mpsc::Receiver;

use bstr::ByteSlice;

use super::arriving::Arrived;
use super::node::{Kind, Node};
use super::shapes::{Shapes, Step, Trie};
use crate::fault::{DEEPEST, Fault, TOO_DEEP};
use crate::lanes::{Lanes, PADDING, Scan, block};
use crate::options::ParseOptions;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Within {
    Root,
    /// Several values that are taken as one array.
    Sequence,
    Array,
    Object,
}

/// A container that is open.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub within: Within,
    is_flat: bool,
    /// Offsets in the text and on the tape.
    start: u32,
    node: u32,
    /// An array's count so far. In an object, the node of the value at hand.
    pub count: u32,
    /// An object's last key, and the key of the nearest object around it.
    pub step: Step,
    outer: Step,
}

pub struct Parser<'a> {
    pub(super) text: &'a [u8],
    /// Without the padding. It is `usize::MAX` until all has arrived.
    pub(super) size: usize,
    arrivals: Option<Receiver<Arrived<'a>>>,
    pub(super) options: &'a ParseOptions<'a>,
    pub(super) tape: Vec<Node>,
    pub(super) trie: Trie<'a>,
    pub(super) stack: Vec<Frame>,
}

impl Scan for Parser<'_> {
    type Output = Result<(Vec<Node>, Shapes), Fault>;

    #[inline(always)]
    fn run(mut self, lanes: impl Lanes) -> Self::Output {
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
            match self.text[at] {
                b'"' => at = self.string(lanes, at)?,
                bracket @ (b'{' | b'[') if self.text[at + 1] == bracket + 2 => {
                    self.empty(&mut frame, bracket, at)?;
                    at += 2;
                }
                bracket @ (b'{' | b'[') => {
                    let within = if bracket == b'{' { Within::Object } else { Within::Array };
                    frame = self.open(frame, within, at)?;
                    at = self.skip(lanes, at + 1)?;
                    is_empty = self.text[at] == bracket + 2;
                    if !is_empty {
                        if within == Within::Object {
                            at = self.key(lanes, &mut frame, at)?;
                        }
                        continue;
                    }
                }
                _ => at = self.words(lanes, &mut frame, at)?,
            }
            // A value has ended. Close containers until one goes on.
            loop {
                let value_end = at;
                if frame.within == Within::Object && !is_empty {
                    if self.trie.is_stripped(frame.step) {
                        self.tape.truncate(frame.count as usize);
                    }
                    self.reach(at)?;
                    if let Some((step, end)) = self.trie.guess_gap(lanes, frame.step, at) {
                        (frame.step, frame.count) = (step, self.tape.len() as u32);
                        at = self.skip(lanes, end)?;
                        continue 'value;
                    }
                }
                at = self.skip(lanes, at)?;
                match frame.within {
                    Within::Object => {
                        if self.text[at] == b',' {
                            at = self.skip(lanes, at + 1)?;
                            if self.text[at] != b'}' || !self.options.lenient {
                                let from = frame.step;
                                at = self.key(lanes, &mut frame, at)?;
                                self.trie.note_gap(from, value_end, at);
                                continue 'value;
                            }
                        } else if self.text[at] != b'}' {
                            return Err(self.unexpected(at, "',' or '}'"));
                        }
                        self.close_object(&frame)?;
                    }
                    Within::Array => {
                        frame.count += u32::from(!is_empty);
                        if self.text[at] == b',' {
                            at = self.skip(lanes, at + 1)?;
                            if self.text[at] != b']' || !self.options.lenient {
                                continue 'value;
                            }
                        } else if self.text[at] != b']' {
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
    /// For `size` bytes that are all there, and padded.
    pub fn new(text: &'a [u8], size: usize, options: &'a ParseOptions<'a>) -> Self {
        let (tape, trie) = (Vec::with_capacity(size / 16), Trie::new(text, options));
        Self { text, size, arrivals: None, options, tape, trie, stack: Vec::new() }
    }

    /// For about `size` bytes that another thread is reading.
    pub fn following(
        arrivals: Receiver<Arrived<'a>>,
        size: usize,
        options: &'a ParseOptions<'a>,
    ) -> Self {
        Self { size: usize::MAX, arrivals: Some(arrivals), ..Self::new(&[], size, options) }
    }

    #[inline(always)]
    pub(super) fn has_arrived(&self, at: usize) -> bool {
        at + PADDING <= self.text.len()
    }

    /// The text, once it goes `PADDING` bytes beyond `at`.
    #[inline(always)]
    pub(super) fn reach(&mut self, at: usize) -> Result<&'a [u8], Fault> {
        while !self.has_arrived(at) {
            self.wait()?;
        }
        Ok(self.text)
    }

    #[cold]
    pub(super) fn wait_for_all(&mut self) -> Result<(), Fault> {
        while self.size == usize::MAX {
            self.wait()?;
        }
        Ok(())
    }

    /// This fails if the reader has given up, and it is for the reader to say why.
    #[cold]
    fn wait(&mut self) -> Result<(), Fault> {
        let next = self.arrivals.as_ref().and_then(|arrivals| arrivals.recv().ok());
        let Arrived { text, size } = next.ok_or_else(|| Fault::new(0, "the input was cut off"))?;
        (self.text, self.trie.text, self.size) = (text, text, size.unwrap_or(usize::MAX));
        Ok(())
    }

    /// Past white space, and comments if they are allowed.
    #[inline(always)]
    fn skip(&mut self, lanes: impl Lanes, mut at: usize) -> Result<usize, Fault> {
        loop {
            match self.reach(at)?[at] {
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
    fn skip_comment(&mut self, at: usize) -> Result<usize, Fault> {
        self.wait_for_all()?;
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

    /// Takes note of a container at `at` in that of `frame`.
    #[inline(always)]
    fn nest(&self, frame: &mut Frame, at: usize) -> Result<(), Fault> {
        if self.stack.len() >= DEEPEST {
            return Err(Fault::new(at, TOO_DEEP));
        }
        frame.is_flat =
            frame.is_flat && frame.within == Within::Object && self.trie.is_stripped(frame.step);
        Ok(())
    }

    /// `[]` or `{}`, which needs no frame.
    #[inline(always)]
    fn empty(&mut self, frame: &mut Frame, bracket: u8, at: usize) -> Result<(), Fault> {
        self.nest(frame, at)?;
        let kind = if bracket == b'{' { Kind::FlatObject } else { Kind::FlatArray };
        self.tape.push(Node::new(kind, 1, 0));
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, mut outer: Frame, within: Within, at: usize) -> Result<Frame, Fault> {
        self.nest(&mut outer, at)?;
        self.stack.push(outer);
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
