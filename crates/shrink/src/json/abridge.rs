//! Writing a JSON value with its long arrays sampled and its long strings cut. It stays JSON: each
//! mark is a string.

use hashbrown::HashMap;

use super::fields::{Fields, MOST_KEYS};
use super::tree::Node;
use crate::query::Query;
use crate::sample::{Ranking, Sample};
use format::marks::{self, Gaps};

#[derive(Clone, Copy)]
pub struct Limits {
    items: usize,
    string: usize,
    /// Whether an array also keeps each item that brings a new key.
    has_every_key: bool,
    /// The entries of an object that has too many keys to be a record.
    entries: usize,
    keys: usize,
    depth: usize,
}

/// Ways to get smaller, each tried only if the one before cannot fit. More `size` gives more text.
pub const STAGES: [fn(usize) -> Limits; 4] = [
    Limits::every_key,
    |size| Limits { entries: size + 1, items: 3.min(size + 1), string: 60, ..Limits::every_key(0) },
    |size| Limits { has_every_key: false, entries: size + 1, ..Limits::every_key(size) },
    |size| Limits {
        has_every_key: false,
        entries: size,
        keys: size,
        depth: 1 + size / 8,
        ..Limits::every_key(0)
    },
];

impl Limits {
    pub fn with_longer_strings(self, bytes: usize) -> Self {
        Self { string: self.string + bytes, ..self }
    }

    pub fn every_key(size: usize) -> Self {
        let all = usize::MAX;
        Self {
            items: size + 1,
            string: 32 + 16 * size,
            has_every_key: true,
            entries: all,
            keys: all,
            depth: all,
        }
    }
}

pub struct Abridger<'a> {
    query: &'a mut Query,
    room: usize,
    /// Whether a short array at the top is a row, whose items are as needed as keys.
    pub root_is_row: bool,
    /// By the address of a node's text. Each is made when it is first needed.
    rankings: HashMap<*const u8, Ranking>,
}

impl<'a> Abridger<'a> {
    pub fn new(query: &'a mut Query, room: usize) -> Self {
        Self { query, room, root_is_row: false, rankings: HashMap::new() }
    }

    pub fn text(&mut self, node: &Node, limits: Limits) -> String {
        let mut out = String::new();
        self.write(node, limits, &mut out);
        out
    }

    fn write(&mut self, node: &Node, limits: Limits, out: &mut String) {
        match node.first() {
            // Text this far past the room cannot fit, however it ends.
            _ if out.len() > 256 * (self.room + 64) => {}
            b'[' | b'{' => self.write_members(node, limits, out),
            b'"' => self.write_string(node.text, limits.string, out),
            _ => *out += node.text,
        }
    }

    fn write_members(&mut self, node: &Node, limits: Limits, out: &mut String) {
        let is_object = node.first() == b'{';
        let (step, noun) = if is_object { (2, "key") } else { (1, "item") };
        let count = node.children.len() / step;
        let most = match is_object {
            _ if node.text.len() <= 40 => count,
            _ if limits.depth == 0 => 0,
            true if count > MOST_KEYS => limits.entries,
            true => limits.keys,
            false if self.root_is_row && out.is_empty() && count <= MOST_KEYS => limits.keys,
            false => limits.items,
        };
        let kept = if most >= count || is_object && count <= MOST_KEYS {
            (0..count.min(most)).collect()
        } else {
            self.sample(node, step, most, limits.has_every_key && most > 0)
        };

        out.push_str(&node.text[..1]);
        let mut gaps = Gaps::new(noun, count as u64);
        let inner = Limits { depth: limits.depth.saturating_sub(1), ..limits };
        for &index in &kept {
            // An object has one mark, at its end, since two could be the same key.
            out.extend(
                gaps.before(index as u64).filter(|_| !is_object).map(|mark| format!("\"{mark}\",")),
            );
            if is_object {
                out.extend([node.children[2 * index].text, ":"]);
            }
            self.write(&node.children[step * index + step - 1], inner, out);
            out.push(',');
        }
        if is_object && kept.len() < count {
            let mark = Gaps::new(noun, count as u64).before((count - kept.len()) as u64);
            out.extend(mark.map(|mark| format!("\"{mark}\":null,")));
        } else {
            out.extend(gaps.at_end().map(|mark| format!("\"{mark}\",")));
        }
        if count > 0 {
            out.pop();
        }
        out.push(if is_object { '}' } else { ']' });
    }

    /// The indexes of the best `most` members, in order.
    fn sample(&mut self, node: &Node, step: usize, most: usize, has_every_key: bool) -> Vec<usize> {
        let ranking = self.rankings.entry(node.text.as_ptr()).or_insert_with(|| {
            let (mut sample, mut fields) = (Sample::new(self.room), Fields::default());
            for member in node.children.chunks(step) {
                let words = member.iter().fold(0, |words, it| words | self.query.see(it.text));
                let record = sample.record("", words);
                fields.tell(&mut sample, &record, &member[step - 1]);
            }
            sample.rank(self.query)
        });
        let count = if has_every_key { most.max(ranking.essential) } else { most };
        let mut kept: Vec<usize> =
            ranking.records.iter().take(count).map(|it| it.index as usize).collect();
        kept.sort_unstable();
        kept
    }

    /// Keeps the start, the end, and what is around the first word of the question between them.
    fn write_string(&self, text: &str, most: usize, out: &mut String) {
        if text.len() <= most + 32 {
            return *out += text;
        }
        let mut at = boundary(text, 1, most * 3 / 4);
        let end = boundary(text, at, text.len() - 1 - most / 4);
        *out += &text[..at];
        if let Some(found) = self.query.matches(&text[at..end]).next() {
            let start = boundary(text, at, (at + found.start()).saturating_sub(most / 4));
            let stop = boundary(text, start, end.min(at + found.end() + most / 2));
            out.extend((start > at).then(|| marks::count((start - at) as u64, "byte")));
            *out += &text[start..stop];
            at = stop;
        }
        out.extend((end > at).then(|| marks::count((end - at) as u64, "byte")));
        *out += &text[end..];
    }
}

/// The last place up to `wanted` that is within no character, escape or surrogate pair.
/// `from` is such a place.
fn boundary(text: &str, mut from: usize, wanted: usize) -> usize {
    let (bytes, wanted) = (text.as_bytes(), text.floor_char_boundary(wanted).max(from));
    while let Some(found) = memchr::memchr(b'\\', &bytes[from..wanted]) {
        let escape = from + found;
        from = escape
            + match bytes[escape + 1..] {
                [
                    b'u',
                    b'd' | b'D',
                    b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
                    _,
                    _,
                    b'\\',
                    b'u',
                    ..,
                ] => 12,
                [b'u', ..] => 6,
                _ => 2,
            };
        if from > wanted {
            return escape;
        }
    }
    wanted
}
