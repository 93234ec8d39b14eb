//! Text that a program acts on: a profile's pattern, such as `!*` or `*@{file}*`, and finding it.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use base::{BLOCK, Held, text};
use serde::Deserialize;

use crate::mention::{self, LONGEST_PATH};

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(try_from = "String")]
pub struct Pattern {
    start: Start,
    mark: String,
    /// What must follow the mark.
    tail: Option<Tail>,
    /// Whether more text may follow.
    is_open: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Start {
    Text,
    Word,
    Anywhere,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tail {
    /// The name of a command, and then white space or the end.
    Word,
    /// A path that exists.
    File,
    /// That, or a part of the name of a file below the working directory.
    Part,
    /// A file that is hidden or ignored, or holds credentials.
    Private,
}

impl Pattern {
    pub fn is_anywhere(&self) -> bool {
        self.start != Start::Text
    }

    pub fn names_a_file(&self) -> bool {
        self.tail.is_some_and(|tail| tail != Tail::Word)
    }

    /// Leaves only what matches text that is run, or that leaks a file. Says whether any is left.
    pub fn narrow_to_leaks(&mut self) -> bool {
        if self.is_anywhere() && self.names_a_file() {
            self.tail = Some(Tail::Private);
        }
        !self.is_anywhere() || self.names_a_file()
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
        let tails = [
            ("{word}", Tail::Word),
            ("{file}", Tail::File),
            ("{part}", Tail::Part),
            ("{private}", Tail::Private),
        ];
        let found = tails.iter().find_map(|(name, tail)| Some((rest.strip_suffix(name)?, *tail)));
        let (mark, tail) = found.map_or((rest, None), |(mark, tail)| (mark, Some(tail)));
        if spelled.is_empty() || mark.len() > 256 {
            Err("a pattern has from 1 to 256 bytes")
        } else if mark.contains('*') || tails.iter().any(|(name, _)| mark.contains(name)) {
            Err("a pattern has * only at its ends, and a name in braces only last")
        } else if start != Start::Text && (mark.is_empty() || !is_open) {
            Err("a pattern that starts with * needs plain text next, and * at its end")
        } else {
            Ok(Self { start, mark: mark.into(), tail, is_open })
        }
    }
}

/// A match is judged with at least this much of the text behind it, or with all.
const LOOKAHEAD: usize = 2 * LONGEST_PATH;
const WORDS_FIRST: &str = "put words before it, as in 'Text: {}'";
const BACKSLASH: &str = "put a backslash before it, or start the command where that file is not";

/// A part of the text that the command would act on: what it would do, and how to prevent that.
pub struct Match {
    pub cause: String,
    pub advice: &'static str,
}

/// What was found in one context.
#[derive(Clone, Debug, Default)]
pub struct Sightings {
    /// It has only white space, so what follows it starts the text.
    pub is_blank: bool,
    /// Each pattern that matches, with the match as it is shown.
    found: Vec<(Pattern, String)>,
}

impl Sightings {
    /// The command is to start in `here`.
    pub fn of(patterns: &[&Pattern], here: &Path, text: &Held) -> base::Result<Self> {
        let mut sightings = Self::default();
        if patterns.is_empty() {
            return Ok(sightings);
        }
        let head = head(text)?;
        sightings.is_blank = head.is_empty();
        for &pattern in patterns {
            let mut search = Search { pattern, here, names: BTreeSet::new() };
            let found = match pattern.start {
                Start::Text => search.at(&head).0,
                Start::Word | Start::Anywhere => search.through(text)?,
            };
            let found = found.or_else(|| search.among_files());
            sightings.found.extend(found.map(|shown| (pattern.clone(), shown)));
        }
        Ok(sightings)
    }

    pub fn get(&self, pattern: &Pattern) -> Option<Match> {
        let shown = match self.found.iter().find(|(known, _)| known == pattern) {
            _ if pattern.mark.is_empty() && pattern.tail.is_none() => "any text",
            found => &found?.1,
        };
        let (verb, deed, advice) = match (pattern.is_anywhere(), pattern.names_a_file()) {
            (false, false) => ("starts with", "take for an order", WORDS_FIRST),
            (false, true) => ("starts with", "take for a file to attach", WORDS_FIRST),
            (true, true) => ("has", "take for a file to attach", BACKSLASH),
            (true, false) => ("has", "not pass on as it is", "change that part of the text"),
        };
        Some(Match {
            cause: format!("the text {verb} {shown}, which the command would {deed}"),
            advice,
        })
    }
}

/// Without the white space and byte order marks that some programs trim before they look.
pub fn trim_start(mut text: &[u8]) -> &[u8] {
    while let (Some(first), length) = bstr::decode_utf8(text)
        && (first.is_whitespace() || first == '\u{feff}')
    {
        text = &text[length..];
    }
    text
}

/// Chinese and Japanese put no space behind a sentence, and agents know that.
fn ends_in_space(text: &[u8]) -> bool {
    bstr::decode_last_utf8(text)
        .0
        .is_some_and(|it| it.is_whitespace() || "\u{feff}。、？！".contains(it))
}

/// A block of `text` from `start`, with no copy if the text is on the heap.
fn window(text: &Held, start: usize) -> base::Result<Cow<'_, [u8]>> {
    if let Some(bytes) = text.as_bytes() {
        return Ok(bytes[start..].into());
    }
    let mut block = vec![0; BLOCK.min(text.size() as usize - start)];
    text.read_at(&mut block, start as u64).map(|()| block.into())
}

/// The start of the text, behind any amount of white space.
fn head(text: &Held) -> base::Result<Cow<'_, [u8]>> {
    let mut start = 0;
    loop {
        let block = window(text, start)?;
        match block.len() - trim_start(&block).len() {
            0 => return Ok(block),
            blanks => start += blanks,
        }
    }
}

struct Search<'a> {
    pattern: &'a Pattern,
    here: &'a Path,
    /// Those that have been tried as paths.
    names: BTreeSet<Vec<u8>>,
}

impl Search<'_> {
    fn through(&mut self, text: &Held) -> base::Result<Option<String>> {
        let (finder, size) =
            (memchr::memmem::Finder::new(&self.pattern.mark), text.size() as usize);
        let mut done = 0;
        while done < size {
            // It starts with the character before the part that is still to be searched.
            let start = done.saturating_sub(3);
            let (block, mut next) = (window(text, start)?, done - start);
            let end = block.len() - if start + block.len() < size { LOOKAHEAD } else { 0 };
            while let Some(at) = finder.find(&block[next..]).map(|at| next + at)
                && at < end
            {
                let counts = match self.pattern.start {
                    Start::Word => at == 0 || ends_in_space(&block[..at]),
                    _ => !block[..at].ends_with(b"\\") || self.pattern.tail.is_none(),
                };
                match if counts { self.at(&block[at..]) } else { (None, 1) } {
                    (Some(shown), _) => return Ok(Some(shown)),
                    (None, length) => next = at + length,
                }
            }
            done = start + end.max(next);
        }
        Ok(None)
    }

    /// The match that `text` starts with, if any, and how many bytes are done with.
    fn at(&mut self, text: &[u8]) -> (Option<String>, usize) {
        let Pattern { mark, tail, is_open, .. } = self.pattern;
        let Some(rest) = text.strip_prefix(mark.as_bytes()) else { return (None, 1) };
        let mut why = None;
        let (matches, length) = match tail {
            None => (true, 0),
            Some(Tail::Word) => word_at(rest),
            Some(tail) => {
                let (name, length) = match is_open {
                    true => mention::name_at(rest),
                    false => (rest.trim_ascii_end().into(), rest.len()),
                };
                let matches = match tail {
                    Tail::Private => {
                        let mut spellings = mention::spellings(rest).into_iter();
                        why = spellings.find_map(|it| {
                            self.names
                                .insert(it.clone())
                                .then(|| mention::why_private(self.here, &it))?
                        });
                        why.is_some()
                    }
                    _ => {
                        self.names.insert(name.clone())
                            && mention::path_of(self.here, &name).is_some()
                    }
                };
                (matches, length)
            }
        };
        let (taken, rest) = text.split_at(mark.len() + length);
        let matches = matches && (*is_open || rest.trim_ascii().is_empty());
        let why = why.map(|why| format!(" ({why})")).unwrap_or_default();
        (matches.then(|| format!("'{}'{why}", text::excerpt(taken))), taken.len().max(1))
    }

    fn among_files(&self) -> Option<String> {
        self.pattern.tail.filter(|&tail| tail == Tail::Part)?;
        let names: Vec<&[u8]> = self.names.iter().map(Vec::as_slice).collect();
        let (name, file) = mention::part_of_a_name(self.here, &names)?;
        Some(format!("'{}{}' (for {file})", self.pattern.mark, text::excerpt(name)))
    }
}

/// Whether `text` starts with a command's name, and how long that is. `usr/bin` is none.
fn word_at(text: &[u8]) -> (bool, usize) {
    let blanks = text.iter().take_while(|&&byte| byte == b' ').count();
    let is_in_name =
        |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-:.?".contains(byte) || **byte > 127;
    let end = blanks + text[blanks..].iter().take_while(is_in_name).count();
    (end > blanks && text.get(end).is_none_or(u8::is_ascii_whitespace), end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finds(pattern: &str, text: &str) -> bool {
        let pattern = Pattern::try_from(pattern.to_owned()).unwrap();
        let mut held = Held::new(base::MaxBytes::UNLIMITED);
        held.push("text".as_ref(), text.as_bytes()).unwrap();
        Sightings::of(&[&pattern], ".".as_ref(), &held).unwrap().get(&pattern).is_some()
    }

    #[test]
    fn a_mark_is_found_wherever_the_blocks_end() {
        for edge in [BLOCK - LOOKAHEAD, BLOCK, 2 * (BLOCK - LOOKAHEAD)] {
            for before in (edge - 14..edge + 3).map(|length| "x".repeat(length)) {
                let after = "y".repeat(BLOCK);
                assert!(finds("*mark*", &format!("{before}mark{after}")));
                assert!(finds("* @{file}*", &format!("{before} @Cargo.toml {after}")));
                assert!(!finds("* @{file}*", &format!("{before}@Cargo.toml {after}")));
                assert!(!finds("*@{file}*", &format!("{before}\\@Cargo.toml {after}")));
            }
        }
    }

    #[test]
    fn the_start_is_behind_any_white_space() {
        assert!(finds("!*", &format!("\u{feff}{}!", "\u{2003}\n".repeat(BLOCK))));
        assert!(!finds("!*", "a\n!"));
    }
}
