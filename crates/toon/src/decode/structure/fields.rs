//! A short cut for the commonest line of nested data: one more `key: value` of the object at hand.

use super::decoder::{Decoder, Form};
use crate::decode::lines::Batch;
use crate::fault::Fault;
use crate::lanes::{Block, Lanes, PADDING, WIDTH, block, window};
use crate::{number, quoting};

impl Decoder<'_> {
    /// Whether an object is open, has a field already, and has settled its column.
    #[inline(always)]
    pub(super) fn is_amid_fields(&self) -> bool {
        let top = &self.top;
        top.form == Form::Object && top.count > 0 && !top.is_loose && self.blank.is_none()
    }

    /// Writes the lines from `at` on that need nothing but copying, and gives the offset of the first
    /// other one. `line` would write the same for them.
    #[inline(always)]
    pub(super) fn usual_fields(
        &mut self,
        lanes: impl Lanes,
        Batch { padded: text, size, .. }: Batch,
        mut at: usize,
    ) -> Result<usize, Fault> {
        let (column, keys) = (self.top.column, self.top.keys);
        while at < size && lanes.any_of(block(text, at), *b" ").trailing_ones() as usize == column {
            // Found apart from the rest, so that the processor can start on the next line at once.
            let (key, newline) = (at + column, lanes.find_newline(text, at));
            let Some(length) = key_length(lanes, window(text, key)) else { break };
            let (colon, value) = (key + length, key + length + 2);
            let end = newline - usize::from(text[newline - 1] == b'\r');
            let Some(quotes) = added_quotes(lanes, text, value, end) else { break };
            self.line += 1;
            if !self.keys.insert(keys, text, key, colon) {
                self.repeated(&text[key..colon], key)?;
            }
            let sink = &mut self.out.sink;
            sink.between::<PADDING>((b",\"", 2), text, key..colon, (b"\":", 2));
            sink.between::<PADDING>((b"\" ", quotes), text, value..end, (b"\" ", quotes));
            self.top.count += 1;
            at = newline + 1;
        }
        Ok(at)
    }
}

/// Of the bare key that `line` starts with, if a colon and a space follow it.
#[inline(always)]
fn key_length(lanes: impl Lanes, line: &[u8; PADDING]) -> Option<usize> {
    let (low, high) = (key_stops(lanes, block(line, 0)), key_stops(lanes, block(line, WIDTH)));
    let length = (u64::from(low) | u64::from(high) << WIDTH).trailing_zeros() as usize;
    ((1..PADDING - 1).contains(&length) && line[length..length + 2] == *b": ").then_some(length)
}

/// The range takes in control characters, the space, the quote and `#`.
#[inline(always)]
fn key_stops(lanes: impl Lanes, bytes: &Block) -> u32 {
    lanes.any_of(bytes, *b":[\\") | lanes.within(bytes, 0, b'#')
}

/// How many quotes JSON puts on each side of a value, if it changes nothing else.
#[inline(always)]
fn added_quotes(lanes: impl Lanes, text: &[u8], start: usize, end: usize) -> Option<usize> {
    let (bytes, length) = (block(text, start), end - start);
    match bytes[0] {
        b'"' => (quoting::copied_end(lanes, text, start)? == end).then_some(0),
        _ if length < WIDTH && quoting::is_keyword(&bytes[..length]) => Some(0),
        b'-' | b'0'..=b'9' => (number::canonical_length(lanes, bytes)? == length).then_some(0),
        b'[' | ..=b' ' => None,
        _ => (lanes.find(text, start, *b"\"\\") == end && text[end - 1] != b' ').then_some(1),
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::OsStr;

    use base::{MaxBytes, Reader};

    use crate::{DecodeOptions, Layout, decode};

    fn outcome(toon: &str, strict: bool) -> (Vec<u8>, Result<Option<usize>, String>) {
        let options = DecodeOptions {
            indent: None,
            strict,
            lenient: false,
            structured: false,
            expected: Default::default(),
            layout: Layout::Compact,
            limit: MaxBytes::default(),
        };
        let (mut input, mut json) = (Reader::of_bytes(OsStr::new("in"), toon.as_bytes()), vec![]);
        let decoded = decode(&mut input, &options, &mut |more| {
            json.extend_from_slice(more);
            Ok(())
        });
        (json, decoded.map(|it| it.repeats.map(|first| first.line)).map_err(|it| it.to_string()))
    }

    /// A space at its end changes nothing about a line, but keeps it from the short cut.
    #[test]
    fn the_short_cut_agrees_with_the_way_of_all_lines() {
        let mut rng = fastrand::Rng::with_seed(1);
        let long = "x".repeat(30);
        let pieces = [
            "a",
            "b",
            "é",
            &long,
            &long,
            "true",
            "null",
            "0",
            "1",
            "-",
            ".5",
            "\"q\"",
            "\"\\n\"",
            "\"\\u0001\"",
            "\"",
            "\\",
            " ",
            "\t",
            ":",
            "#",
            "[]",
            "[1]",
        ];
        for _ in 0..4000 {
            let depth = [0, 1, 16, 17][rng.usize(..4)];
            let mut lines: Vec<String> = (0..depth).map(|it| "  ".repeat(it) + "o:").collect();
            lines.push("  ".repeat(depth) + "a: 1");
            for _ in 0..3 {
                let indent = " ".repeat(2 * depth + usize::from(rng.u8(..20) == 0));
                let mut word = |choices: usize| -> String {
                    (0..rng.usize(1..4)).map(|_| pieces[rng.usize(..choices)]).collect()
                };
                let (usual_key, any_key, value) = (word(5), word(pieces.len()), word(pieces.len()));
                let key = if rng.u8(..4) == 0 { any_key } else { usual_key };
                lines.push(format!("{indent}{key}: {value}"));
            }
            let (newline, strict) = (if rng.bool() { "\n" } else { "\r\n" }, rng.bool());
            let ended = |space: &str| -> String {
                lines.iter().flat_map(|line| [line.as_str(), space, newline]).collect()
            };
            assert_eq!(outcome(&ended(""), strict), outcome(&ended(" "), strict), "{lines:?}");
        }
    }
}
