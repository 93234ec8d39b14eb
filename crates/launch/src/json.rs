//! Arguments that are JSON as typed, where `{}` may be an empty object and no placeholder.

use std::ffi::OsString;
use std::io::{self, BufReader, Read};
use std::os::unix::ffi::OsStrExt;

use base::{Error, Result};
use serde::de::IgnoredAny;

use crate::template::{Piece, Word, has_text, literal, uses_in};

/// Gives the text of a context by its number, if that is known.
pub type Texts<'a> = dyn Fn(usize) -> Option<Box<dyn Read + 'a>> + 'a;

/// A command line whose placeholders are not all certain until the contexts are read.
#[derive(Debug)]
pub struct Template {
    /// With every placeholder taken for one.
    pub words: Vec<Word>,
    json: Vec<JsonArgument>,
}

#[derive(Debug)]
struct JsonArgument {
    word: usize,
    typed: Vec<u8>,
    /// Where the JSON starts, behind any `--flag=` or `KEY=`.
    start: usize,
}

impl Template {
    /// `words` are the arguments of `command`, split at their placeholders.
    pub fn new(command: &[OsString], words: Vec<Word>) -> Self {
        let argument = |word: usize| {
            let typed = command[word].as_bytes();
            json_start(typed).map(|start| JsonArgument { word, typed: typed.into(), start })
        };
        let json = (0..words.len()).filter(|&word| has_text(&words[word])).filter_map(argument);
        Self { json: json.collect(), words }
    }

    /// For placeholders that cannot be mistaken.
    pub fn certain(words: Vec<Word>) -> Self {
        Self { words, json: Vec::new() }
    }

    pub fn is_certain(&self) -> bool {
        self.json.is_empty()
    }

    /// The words, with every JSON argument left as typed.
    pub fn without_json(&self) -> Vec<Word> {
        self.leaving(|_| true)
    }

    /// The words where no text is known: only a placeholder inside a JSON string counts.
    pub fn presumed(&self) -> Vec<Word> {
        self.settled(&|_| None)
    }

    /// The words, with each JSON argument that `texts` would break left as typed.
    pub fn settled(&self, texts: &Texts) -> Vec<Word> {
        self.leaving(|argument| !stays_json(&self.words[argument.word], argument.start, texts))
    }

    /// Whether `settled` has lost a context, because its text would have broken a JSON string.
    pub fn drops_context(&self, settled: &[Word]) -> bool {
        let is_dropped = |piece: &Piece| matches!(piece, Piece::Text(context) if uses_in(settled, *context) == 0);
        !self.is_certain() && self.presumed().iter().flatten().any(is_dropped)
    }

    /// Refuses a `command` whose program would be chosen by a context.
    pub fn check_program(&self, command: &[OsString]) -> Result<()> {
        match self.words.first().is_some_and(|name| literal(name).is_none()) {
            true => Err(Error::at(&command[0], "the command's name cannot be a placeholder")),
            false => Ok(()),
        }
    }

    fn leaving(&self, is_left: impl Fn(&JsonArgument) -> bool) -> Vec<Word> {
        let mut words = self.words.clone();
        for argument in self.json.iter().filter(|argument| is_left(argument)) {
            words[argument.word] = vec![Piece::Literal(argument.typed.clone())];
        }
        words
    }
}

/// A text of which only `head` is known. It counts as JSON unless `head` rules that out.
pub fn starting_with(head: &[u8]) -> Box<dyn Read + '_> {
    struct Unknown;
    impl Read for Unknown {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::ErrorKind::Other.into())
        }
    }
    Box::new(head.chain(Unknown))
}

fn json_start(typed: &[u8]) -> Option<usize> {
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
    let name = typed.iter().take_while(is_in_name).count();
    let start = if typed.get(name) == Some(&b'=') { name + 1 } else { 0 };
    let value = typed[start..].trim_ascii();
    let is_json = value != b"{}"
        && matches!(value, [b'{' | b'[', ..])
        && serde_json::from_slice::<IgnoredAny>(value).is_ok();
    is_json.then_some(start)
}

fn stays_json(word: &[Piece], start: usize, texts: &Texts) -> bool {
    // A bare word is good inside a string, and nowhere else.
    let stand_in = || Box::new(&b"x"[..]) as Box<dyn Read>;
    let mut expanded: Box<dyn Read + '_> = Box::new(io::empty());
    for (index, piece) in word.iter().enumerate() {
        let next: Box<dyn Read + '_> = match piece {
            Piece::Literal(bytes) => Box::new(&bytes[if index == 0 { start } else { 0 }..]),
            Piece::Text(context) => texts(*context).unwrap_or_else(stand_in),
            Piece::Path(_) => stand_in(),
        };
        expanded = Box::new(expanded.chain(next));
    }
    serde_json::from_reader(BufReader::new(expanded))
        .map_or_else(|error| error.is_io(), |IgnoredAny| true)
}
