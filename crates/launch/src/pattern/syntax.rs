//! A pattern, such as `!*` or `*@{file}*`.

use serde::Deserialize;

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct Pattern {
    pub(super) start: Start,
    pub(super) mark: String,
    /// What must follow the mark.
    pub(super) tail: Option<Tail>,
    /// Whether more text may follow.
    pub(super) is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    Text,
    Word,
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tail {
    /// The name of a command, and then white space or the end.
    Word,
    /// A path that exists.
    File,
    /// That, or a part of the name of a file below the working directory.
    Part,
}

impl Pattern {
    pub fn is_anywhere(&self) -> bool {
        self.start != Start::Text
    }

    pub fn matches_all(&self) -> bool {
        self.mark.is_empty() && self.tail.is_none()
    }

    pub fn names_a_file(&self) -> bool {
        matches!(self.tail, Some(Tail::File | Tail::Part))
    }
}

impl TryFrom<String> for Pattern {
    type Error = &'static str;

    fn try_from(spelled: String) -> Result<Self, Self::Error> {
        let (start, rest) = match (spelled.strip_prefix("* "), spelled.strip_prefix('*')) {
            (Some(rest), _) => (Start::Word, rest),
            (None, Some("")) | (None, None) => (Start::Text, &spelled[..]),
            (None, Some(rest)) => (Start::Anywhere, rest),
        };
        let (rest, is_open) = rest.strip_suffix('*').map_or((rest, false), |rest| (rest, true));
        let tails = [("{word}", Tail::Word), ("{file}", Tail::File), ("{part}", Tail::Part)];
        let found = tails.iter().find_map(|(name, tail)| Some((rest.strip_suffix(name)?, *tail)));
        let (mark, tail) = found.map_or((rest, None), |(mark, tail)| (mark, Some(tail)));
        if spelled.is_empty() || mark.len() > 256 {
            Err("a pattern has from 1 to 256 bytes")
        } else if mark.contains('*') || tails.iter().any(|(name, _)| mark.contains(name)) {
            Err("a pattern has * only at its ends, and {word}, {file} or {part} only last")
        } else if start != Start::Text && (mark.is_empty() || !is_open) {
            Err("a pattern that starts with * needs plain text next, and * at its end")
        } else {
            Ok(Self { start, mark: mark.into(), tail, is_open })
        }
    }
}
