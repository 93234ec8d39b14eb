//! A short cut for the commonest lines of nested data: `key: value` and `key:`, with or without the
//! hyphen that starts an item.

use super::decoder::{Decoder, Form, Scope};
use crate::decode::lines::Batch;
use crate::fault::{DEEPEST, Fault};
use crate::lanes::{Block, Lanes, PADDING, Scan, WIDTH, block, window};
use crate::{number, quoting};

/// Indentation, a hyphen, a key and the start of a value lie within this, so one check covers them.
const REACH: usize = 3 * PADDING;

/// The JSON between a value and the text of the next key, and its length.
type Lead = ([u8; 4], u8);
const NEXT_FIELD: Lead = (*b",\"  ", 2);
const FIRST_FIELD: Lead = (*b"{\"  ", 2);
const LATER_ITEM: Lead = (*b",{\" ", 3);
const NEXT_OBJECT: Lead = (*b"},{\"", 4);

/// Writes the lines from an offset on that need nothing but copying, and gives the offset of the
/// first other one. `Decoder::line` would write the same for them.
pub(super) struct UsualFields<'d, 'a, 'b>(pub &'d mut Decoder<'a>, pub Batch<'b>, pub usize);

impl Scan for UsualFields<'_, '_, '_> {
    type Output = Result<usize, Fault>;

    #[inline(always)]
    fn run(self, lanes: impl Lanes) -> Self::Output {
        let Self(decoder, Batch { padded: text, size, .. }, mut at) = self;
        // Where the next field of the object at hand would start, once that is known.
        let mut usual = usize::MAX;
        while at < size
            && let Some(line) = text[at..].first_chunk::<REACH>()
        {
            // Found apart from the rest, so that the processor can start on the next line at once.
            let newline = lanes.find_newline(text, at);
            let column = lanes.any_of(block(line, 0), *b" ").trailing_ones() as usize;
            let is_item = line[column..column + 2] == *b"- ";
            let key = column + 2 * usize::from(is_item);
            let name = window::<PADDING>(line, key);
            let Some(length) = key_length(lanes, name) else { break };
            let (head, start) = (window::<PADDING>(line, key + length + 2), at + key + length + 2);
            let is_end = |end: usize| end == newline || end + 1 == newline && text[end] == b'\r';
            let value = match name[length + 1] {
                b' ' => match copied_value(lanes, head, text, start) {
                    Some(value) if is_end(start + value.length) => Some(value),
                    _ => break,
                },
                _ if is_end(start - 1) => None,
                _ => break,
            };
            let quotes = value.map_or(0, |value| value.quotes);
            let mut lead = NEXT_FIELD;
            if column != usual || is_item {
                let Some(other) = decoder.enter_object(column, is_item)? else { break };
                (lead, usual) = (other, decoder.scopes.top().column);
            }
            decoder.line += 1;
            if !decoder.keys.insert(
                lanes,
                &mut decoder.scopes.top_mut().keys,
                line,
                key,
                key + length,
            ) {
                decoder.repeated(&name[..length], at + key)?;
            }
            decoder.out.sink.compose(|room| {
                let start = usize::from(lead.1 % 8);
                room[..4].copy_from_slice(&lead.0);
                room[start..][..PADDING].copy_from_slice(name);
                room[start + length..][..4].copy_from_slice(b"\":\" ");
                start + length + 2 + quotes
            });
            match value {
                Some(Copied { length: length @ ..=PADDING, .. }) => {
                    decoder.out.sink.compose(|room| {
                        room[..PADDING].copy_from_slice(head);
                        room[length] = b'"';
                        length + quotes
                    })
                }
                Some(Copied { length, .. }) => {
                    decoder.out.sink.put(&text[start..start + length]);
                    decoder.out.sink.prefix(b"\"", quotes);
                }
                None => {
                    decoder.scopes.push(decoder.inner_scope(Form::Undecided, usual));
                    usual = usize::MAX;
                }
            }
            at = newline + 1;
        }
        Ok(at)
    }
}

impl Decoder<'_> {
    #[inline(always)]
    pub(super) fn is_in_object(&self) -> bool {
        self.scopes.top().form == Form::Object && self.blank.is_none()
    }

    /// Makes the object of a field at `column` the scope at hand, if that is plain to see. If not,
    /// it has only closed scopes that the line is outside of.
    #[inline(always)]
    fn enter_object(&mut self, column: usize, is_item: bool) -> Result<Option<Lead>, Fault> {
        // With room for an item and for a field's object, no line of this object need ask again.
        if self.scopes.depth() + 3 >= DEEPEST {
            return Ok(None);
        }
        while column < self.scopes.top().least {
            let Some([outer, top]) = self.scopes.top_two() else { return Ok(None) };
            if is_item && (outer.form, top.form, outer.column) == (Form::List, Form::Object, column)
            {
                // The scope of one item serves for the next.
                self.keys.close(&top.keys);
                (outer.count, top.keys) = (outer.count + 1, self.keys.open(Some(&outer.keys)));
                return Ok(Some(NEXT_OBJECT));
            }
            self.close()?;
        }
        let top = self.scopes.top_mut();
        if column != top.column || top.is_loose {
            return Ok(None);
        }
        let lead = match (top.form, is_item) {
            (Form::Object, false) => NEXT_FIELD,
            (Form::Undecided, false) => FIRST_FIELD,
            (Form::List, true) if top.count == 0 => FIRST_FIELD,
            (Form::List, true) => LATER_ITEM,
            _ => return Ok(None),
        };
        top.count += 1;
        match is_item {
            true => self.scopes.push(Scope { count: 1, ..self.item_scope::<false>(column) }),
            false => top.form = Form::Object,
        }
        Ok(Some(lead))
    }
}

/// Of the bare key that `line` starts with, if a colon follows it.
#[inline(always)]
fn key_length(lanes: impl Lanes, line: &[u8; PADDING]) -> Option<usize> {
    let length = match key_stops(lanes, block(line, 0)) {
        0 => WIDTH + key_stops(lanes, block(line, WIDTH)).trailing_zeros() as usize,
        stops => stops.trailing_zeros() as usize,
    };
    ((1..PADDING - 1).contains(&length) && line[length] == b':').then_some(length)
}

/// The range takes in control characters, the space, the quote and `#`.
#[inline(always)]
fn key_stops(lanes: impl Lanes, bytes: &Block) -> u32 {
    lanes.any_of(bytes, *b":[\\") | lanes.within(bytes, 0, b'#')
}

/// A value that JSON writes as it stands, but for so many quotes on each side.
#[derive(Clone, Copy)]
struct Copied {
    length: usize,
    quotes: usize,
}

/// The value at `start`, which begins with `head`. It holds only if the line ends behind it.
#[inline(always)]
fn copied_value(
    lanes: impl Lanes,
    head: &[u8; PADDING],
    text: &[u8],
    start: usize,
) -> Option<Copied> {
    let length = match *head {
        [b'"', ..] => quoting::copied_end(lanes, text, start)? - start,
        [b'-' | b'0'..=b'9', ..] => number::canonical_length(lanes, block(head, 0))?,
        [b'[', b']', ..] => 2,
        [b'[' | ..=b' ', ..] => return None,
        _ if (head.starts_with(b"null") || head.starts_with(b"true")) && head[4] < b' ' => 4,
        _ if head.starts_with(b"false") && head[5] < b' ' => 5,
        _ => {
            let end = lanes.find(text, start, *b"\"\\");
            return (text[end - 1] != b' ').then_some(Copied { length: end - start, quotes: 1 });
        }
    };
    Some(Copied { length, quotes: 0 })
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

    #[test]
    fn the_short_cut_opens_and_closes_the_same_scopes() {
        let mut rng = fastrand::Rng::with_seed(2);
        let values = [": 1", ": x", ": []", ":", "[1]:", "[2]:", "[2]: 1,2", "[0]{a,b}:"];
        let mut decoded = 0;
        for _ in 0..6000 {
            // The column of each open scope, and whether that is a list.
            let (mut open, mut lines) = (vec![(0, false)], vec!["first: 1".to_owned()]);
            for _ in 0..rng.usize(..9) {
                open.truncate(if rng.u8(..3) == 0 {
                    rng.usize(1..=open.len())
                } else {
                    open.len()
                });
                let (column, is_list) = open[open.len() - 1];
                let hyphen = if is_list != (rng.u8(..40) == 0) { "- " } else { "" };
                let (key, value) = (rng.char('a'..='h'), values[rng.usize(..values.len())]);
                let indent = " ".repeat(column + usize::from(rng.u8(..40) == 0));
                lines.push(format!("{indent}{hyphen}{key}{value}"));
                open.extend(is_list.then_some((column + 2, false)));
                if matches!(value, ":" | "[1]:" | "[2]:") {
                    open.push((column + hyphen.len() + 2, value != ":"));
                }
            }
            let ended = |end: &str| lines.iter().flat_map(|line| [line, end]).collect::<String>();
            for strict in [true, false] {
                let usual = outcome(&ended("\n"), strict);
                assert_eq!(usual, outcome(&ended(" \n"), strict), "{lines:?}");
                decoded += usize::from(strict && usual.1.is_ok());
            }
        }
        assert!((1000..5000).contains(&decoded), "{decoded} are valid");
    }
}
