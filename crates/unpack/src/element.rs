//! Sections between two tags: `<!-- SECTION: NAME -->`, `<document path="NAME">` and their like.

use std::borrow::Cow;

use bstr::ByteSlice;
use format::{Body, names};

use crate::lines::{Fault, Line, Lines};

const SECTION: &str = "section";
const FILE_ELEMENTS: [&str; 2] = ["document", "file"];
const NAME_ATTRIBUTES: [&str; 5] = ["path", "name", "filename", "file", "source"];

/// A tag at the start of a line.
pub struct Tag<'a> {
    /// With the suffix that tells it from lookalikes in the content, as in `document-3fa9c1d2`.
    pub word: &'a str,
    pub is_closing: bool,
    is_comment: bool,
    /// The title of a comment, or the attributes of an element.
    inside: &'a str,
    /// What follows on the line.
    pub rest: &'a str,
}

impl<'a> Tag<'a> {
    pub fn of(line: Line<'a>) -> Option<Self> {
        let text = line.text.strip_prefix(b"<")?.to_str().ok()?;
        let (is_comment, (inside, rest)) = match text.strip_prefix("!--") {
            Some(comment) => (true, comment.trim_start().split_once("-->")?),
            None => (false, text.split_once('>')?),
        };
        let (is_closing, inside) =
            inside.strip_prefix('/').map_or((false, inside), |it| (true, it));
        let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        let (word, inside) =
            inside.split_at(inside.find(|c| !is_in_word(c)).unwrap_or(inside.len()));
        let inside = match inside.strip_prefix(':') {
            Some(title) if is_comment => title,
            _ if inside.is_empty() || inside.starts_with([' ', '\t', '/']) => inside,
            _ => return None,
        };
        let tag = Self { word, is_closing, is_comment, inside: inside.trim_matches(' '), rest };
        (!word.is_empty() && (!is_comment || tag.is_of_file())).then_some(tag)
    }

    /// Whether its word is one that encloses a file.
    pub fn is_of_file(&self) -> bool {
        let stem = match self.word.split_once('-') {
            Some((stem, suffix)) if suffix.bytes().all(|it| it.is_ascii_hexdigit()) => stem,
            _ => self.word,
        };
        let words: &[&str] = if self.is_comment { &[SECTION] } else { &FILE_ELEMENTS };
        words.iter().any(|word| stem.eq_ignore_ascii_case(word))
    }

    pub fn is_empty_element(&self) -> bool {
        !self.is_comment && self.inside.ends_with('/')
    }

    fn attribute(&self, key: &str) -> Option<String> {
        attribute(self.inside, key).map(names::from_attribute)
    }

    /// The name of the file that it opens, still escaped.
    pub fn title(&self) -> Option<String> {
        match self.is_comment {
            _ if self.is_closing || !self.is_of_file() => None,
            true => Some(self.inside.to_owned()).filter(|title| !title.is_empty()),
            false => NAME_ATTRIBUTES.iter().find_map(|key| self.attribute(key)),
        }
    }

    fn pairs_with(&self, other: &Tag) -> bool {
        self.is_comment == other.is_comment && self.word.eq_ignore_ascii_case(other.word)
    }

    /// Takes the section that this tag on `line` opens from `lines`.
    pub fn section(
        &self,
        title: &str,
        line: Line<'a>,
        lines: &mut Lines<'a>,
    ) -> Result<(Vec<u8>, Body<'a>), Fault> {
        let name = names::unescape(title.as_bytes());
        if let Some(marker) = Body::of_marker(title) {
            return Ok(marker);
        }
        if self.is_empty_element() {
            let body = match (self.attribute("same-as"), self.attribute("skipped")) {
                (Some(first), _) => Body::SameAs(names::unescape(first.as_bytes())),
                (_, reason) => Body::Skipped(reason.unwrap_or("no text".into())),
            };
            return Ok((name, body));
        }
        Ok((name, Body::Text(line.restore(self.text(line, lines)?))))
    }

    fn text(&self, opening: Line<'a>, lines: &mut Lines<'a>) -> Result<Cow<'a, [u8]>, Fault> {
        let (opener, closer) = (format!("<{}", self.word), format!("</{}>", self.word));
        if let Some(text) = self.rest.strip_suffix(&closer) {
            return Ok(text.as_bytes().into());
        }
        let all = lines.all;
        let start = match self.rest.len() {
            0 => lines.at,
            rest => opening.start + opening.indent + opening.text.len() - rest,
        };
        for line in lines {
            match Tag::of(line).filter(|tag| tag.pairs_with(self)) {
                Some(tag) if tag.is_closing && ["", self.inside].contains(&tag.inside) => {
                    return Ok(all[start..line.start].into());
                }
                Some(tag) if tag.title().is_some() => {
                    let next = line.number;
                    return Err(opening.fault(format!("the section has no end before line {next}")));
                }
                _ if self.is_comment || !line.text.ends_with(closer.as_bytes()) => {}
                _ if line.text.contains_str(&opener) => {}
                _ => {
                    let end = line.start + line.indent + line.text.len() - closer.len();
                    return Ok(all[start..end].into());
                }
            }
        }
        Err(opening.unclosed("the section"))
    }
}

/// The value of `key` in a list such as `a="1" b='2' c=3`.
pub fn attribute<'a>(mut list: &'a str, key: &str) -> Option<&'a str> {
    loop {
        let (before, after) = list.split_once('=')?;
        let after = after.trim_start();
        let (value, rest) = match after.chars().next()? {
            quote @ ('"' | '\'') => after[1..].split_once(quote)?,
            _ => after.split_once([' ', '}']).unwrap_or((after, "")),
        };
        if before.trim_end().rsplit([' ', '\t', '{', ',']).next()?.eq_ignore_ascii_case(key) {
            return Some(value);
        }
        list = rest;
    }
}
