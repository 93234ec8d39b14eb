//! A JSON text as a tree of slices, so that numbers and strings stay as they were written.

use serde::de::IgnoredAny;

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
        read(text, &mut 0, 0).ok_or_else(|| format!("it has more than {DEEPEST} levels"))
    }

    /// `{`, `[`, `"`, or the first character of a number or a literal.
    pub fn first(&self) -> u8 {
        self.text.as_bytes()[0]
    }

    pub fn members(&self) -> &[[Self; 2]] {
        self.children.as_chunks().0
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
