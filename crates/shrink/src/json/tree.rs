//! A JSON text as a tree of slices, so that numbers and strings stay as they were written.

use serde::de::{Deserializer, IgnoredAny, Visitor};

/// The walks over a tree recurse.
const DEEPEST: usize = 200;

pub struct Node<'a> {
    pub text: &'a str,
    /// An array's items, or an object's keys and values in turn.
    pub children: Vec<Node<'a>>,
}

impl<'a> Node<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        check(text)?;
        Self::of_valid(text)
    }

    /// Also takes `NaN` and `Infinity`, as Python writes them.
    pub fn parse_python(text: &'a str) -> Result<Self, String> {
        // Within a string, these changes keep it a string.
        let strict = || text.replace("NaN", "1e0").replace("Infinity", "10000000");
        check(text).or_else(|_| check(&strict()))?;
        Self::of_valid(text)
    }

    fn of_valid(text: &'a str) -> Result<Self, String> {
        read(text, &mut 0, 0).ok_or_else(|| format!("it has more than {DEEPEST} levels"))
    }

    /// `{`, `[`, `"`, or the first character of a number or a literal.
    pub fn first(&self) -> u8 {
        self.text.as_bytes()[0]
    }

    pub fn members(&self) -> &[[Self; 2]] {
        if self.first() == b'{' { self.children.as_chunks().0 } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        let is_it = |name: &Self| match name.text.contains('\\') {
            true => name.string().is_some_and(|name| name == key),
            false => name.text.get(1..name.text.len() - 1) == Some(key),
        };
        self.members().iter().rfind(|[name, _]| is_it(name)).map(|[_, value]| value)
    }

    /// The value of a string. Half a surrogate pair becomes U+FFFD.
    pub fn string(&self) -> Option<String> {
        serde_json::Deserializer::from_str(self.text).deserialize_bytes(Lossy).ok()
    }
}

struct Lossy;

impl Visitor<'_> for Lossy {
    type Value = String;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        // A surrogate comes as three invalid bytes, of which the first is 0xed.
        let mark = |invalid: &[u8]| if invalid == [0xed] { "\u{fffd}" } else { "" };
        Ok(bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), mark(chunk.invalid())]).collect())
    }
}

pub fn check(text: &str) -> Result<(), String> {
    serde_json::from_str(text).map(|IgnoredAny| ()).map_err(|error| error.to_string())
}

/// `text` is valid JSON, so commas and colons say nothing that the order of values does not.
fn read<'a>(text: &'a str, at: &mut usize, depth: usize) -> Option<Node<'a>> {
    let bytes = text.as_bytes();
    let is_between = |byte: &u8| matches!(byte, b',' | b':' | ..=b' ');
    let skip = |at: &mut usize| *at += bytes[*at..].iter().take_while(|it| is_between(it)).count();
    skip(at);
    let (start, mut children) = (*at, Vec::new());
    match bytes[start] {
        b'[' | b'{' if depth == DEEPEST => return None,
        b'[' | b'{' => {
            *at += 1;
            skip(at);
            while !matches!(bytes[*at], b']' | b'}') {
                children.push(read(text, at, depth + 1)?);
                skip(at);
            }
            *at += 1;
        }
        b'"' => *at += string_length(&bytes[start..]),
        _ => {
            *at += bytes[start..]
                .iter()
                .take_while(|it| !is_between(it) && !b"]}".contains(it))
                .count()
        }
    }
    Some(Node { text: &text[start..*at], children })
}

/// With both quotes.
fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = memchr::memchr2(b'"', b'\\', &bytes[at..]) {
        if bytes[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    bytes.len()
}

/// A valid JSON text without its white space.
pub fn minified(mut text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    while !text.is_empty() {
        let (between, rest) = text.split_at(text.find('"').unwrap_or(text.len()));
        out.extend(between.split_ascii_whitespace());
        let length = if rest.is_empty() { 0 } else { string_length(rest.as_bytes()) };
        out += &rest[..length];
        text = &rest[length..];
    }
    out
}
