//! Arguments that are JSON. In a string the text is escaped, and elsewhere `{}` may be an empty object.

use std::ffi::OsStr;
use std::io::{self, BufReader, Read};

use base::{Error, Result};
use serde::de::IgnoredAny;

use crate::template::{Piece, Word, literal, uses_in};

/// Gives the text of a context by its number, if that is known.
pub type Texts<'a> = dyn Fn(usize) -> Option<Box<dyn Read + 'a>> + 'a;

/// A command line whose placeholders are not all certain until the contexts are read.
#[derive(Debug)]
pub struct Template {
    /// With only the certain placeholders.
    pub words: Vec<Word>,
    /// Arguments, by index, as they are if their `{}` outside a string is a placeholder.
    doubtful: Vec<(usize, Word)>,
}

impl Template {
    /// `uses_braces` is false where a mark stands for `{}`, which no empty object can be taken for.
    pub fn new(mut words: Vec<Word>, uses_braces: bool) -> Self {
        let mut doubtful = Vec::new();
        for (index, word) in words.iter_mut().enumerate() {
            if literal(word).is_some() || !is_json(word, &|_| None) {
                continue;
            }
            escape_in_strings(word);
            let is_as_typed =
                |it: &Piece| matches!(it, Piece::Literal(_) | Piece::Escaped(_) | Piece::Text(0));
            if uses_braces && word.contains(&Piece::Text(0)) && word.iter().all(is_as_typed) {
                doubtful.push((index, word.clone()));
                *word = with_empty_objects(word);
            }
        }
        if uses_in(&words, 0) > 0 {
            doubtful.clear();
        }
        Self { words, doubtful }
    }

    pub fn is_certain(&self) -> bool {
        self.doubtful.is_empty()
    }

    /// The words, with a doubtful placeholder wherever its argument is still JSON with the text in it.
    pub fn settled(&self, texts: &Texts) -> Vec<Word> {
        let mut words = self.words.clone();
        for (index, word) in &self.doubtful {
            if texts(0).is_some() && is_json(word, texts) {
                words[*index] = word.clone();
            }
        }
        words
    }
}

/// `text` as it stands between the quotes of a JSON string.
pub fn escaped(name: &OsStr, text: &[u8]) -> Result<Vec<u8>> {
    let text = str::from_utf8(text).map_err(|error| {
        let (line, column) = base::text::line_and_column(text, error.valid_up_to());
        Error::in_text(name, line, column, "not UTF-8, so it cannot go in a JSON string")
    })?;
    let quoted = serde_json::Value::from(text).to_string();
    Ok(quoted.as_bytes()[1..quoted.len() - 1].into())
}

/// A text of which only `head` is known. It counts as JSON unless `head` rules that out.
pub fn starting_with<'a>(head: impl Read + 'a, is_whole: bool) -> Box<dyn Read + 'a> {
    struct End(bool);
    impl Read for End {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            if self.0 { Ok(0) } else { Err(io::ErrorKind::Other.into()) }
        }
    }
    Box::new(head.chain(End(is_whole)))
}

/// Whether `word` is an object or an array, alone or behind `-x` or a name that ends in `=`.
fn is_json(word: &[Piece], texts: &Texts) -> bool {
    let Some(Piece::Literal(first)) = word.first() else { return false };
    let Some(start) = memchr::memchr2(b'{', b'[', first) else { return false };
    let before = first[..start].trim_ascii_end();
    if !matches!(before, [] | [b'-', _] | [.., b'=']) || before.contains(&b' ') {
        return false;
    }
    // A digit is good both inside a string and as a value.
    let stand_in = || Box::new(&b"0"[..]) as Box<dyn Read>;
    let mut expanded: Box<dyn Read + '_> = Box::new(&first[start..]);
    for piece in &word[1..] {
        expanded = Box::new(expanded.chain(match piece {
            Piece::Literal(bytes) => Box::new(&bytes[..]),
            Piece::Text(context) => texts(*context).unwrap_or_else(stand_in),
            Piece::Path(_) | Piece::Escaped(_) => stand_in(),
        }));
    }
    serde_json::from_reader(BufReader::new(expanded))
        .map_or_else(|error| error.is_io(), |IgnoredAny| true)
}

fn escape_in_strings(word: &mut Word) {
    let (mut is_in_string, mut is_escaped) = (false, false);
    for piece in word {
        match piece {
            Piece::Literal(bytes) => bytes.iter().for_each(|&byte| {
                is_in_string ^= byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
            }),
            _ if is_in_string => *piece = Piece::Escaped(Box::new(piece.clone())),
            _ => {}
        }
    }
}

fn with_empty_objects(word: &[Piece]) -> Word {
    let braces = Piece::Literal(b"{}".into());
    let pieces = word.iter().map(|piece| if *piece == Piece::Text(0) { &braces } else { piece });
    pieces.fold(Word::new(), |word, piece| crate::template::joined(word, piece.clone()))
}
