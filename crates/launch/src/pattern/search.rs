//! Looking for patterns in a text of any size.

use std::collections::BTreeSet;
use std::io::{self, Read};

use base::{BLOCK, text};

use super::files::{self, LONGEST_PATH};
use super::syntax::{Pattern, Start, Tail};

/// A match is judged with at least this much of the text behind it, or with all.
const LOOKAHEAD: usize = 2 * LONGEST_PATH;

/// What was found in one context.
#[derive(Clone, Debug, Default)]
pub struct Sightings {
    /// It has only white space, so what follows it starts the text.
    pub is_blank: bool,
    /// Only the start of a stream was looked at.
    pub is_partial: bool,
    /// Each pattern that matches, with the match as it is shown.
    found: Vec<(Pattern, String)>,
}

impl Sightings {
    /// Each call of `open` reads the text from its start.
    pub fn of<R: Read>(patterns: &[&Pattern], open: impl Fn() -> R) -> io::Result<Self> {
        let mut sightings = Self::default();
        if patterns.is_empty() {
            return Ok(sightings);
        }
        let head = head(open())?;
        sightings.is_blank = head.is_empty();
        for &pattern in patterns {
            let mut search = Search { pattern, names: BTreeSet::new() };
            let found = match pattern.start {
                Start::Text => search.at(&head).0,
                Start::Word | Start::Anywhere => search.through(open())?,
            };
            let found = found.or_else(|| search.among_files());
            sightings.found.extend(found.map(|shown| (pattern.clone(), shown)));
        }
        Ok(sightings)
    }

    pub fn get(&self, pattern: &Pattern) -> Option<&str> {
        self.found.iter().find(|(known, _)| known == pattern).map(|(_, shown)| shown.as_str())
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

/// The start of the text, behind any amount of white space.
fn head(mut text: impl Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    loop {
        let count = text.by_ref().take(LOOKAHEAD as u64).read_to_end(&mut head)?;
        head.drain(..head.len() - trim_start(&head).len());
        if count < LOOKAHEAD || head.len() >= LOOKAHEAD {
            return Ok(head);
        }
    }
}

struct Search<'a> {
    pattern: &'a Pattern,
    /// Those that have been tried as paths.
    names: BTreeSet<Vec<u8>>,
}

impl Search<'_> {
    fn through(&mut self, mut text: impl Read) -> io::Result<Option<String>> {
        let finder = memchr::memmem::Finder::new(&self.pattern.mark);
        // Its first byte is the one before the part that is still to be searched.
        let mut window = vec![b'\n'];
        loop {
            let is_last = text.by_ref().take(BLOCK as u64).read_to_end(&mut window)? < BLOCK;
            let end = if is_last { window.len() } else { window.len() - LOOKAHEAD };
            let mut next = 1;
            while let Some(at) = finder.find(&window[next..]).map(|at| next + at)
                && at < end
            {
                let counts = match self.pattern.start {
                    Start::Word => window[at - 1].is_ascii_whitespace(),
                    _ => window[at - 1] != b'\\' || self.pattern.tail.is_none(),
                };
                match if counts { self.at(&window[at..]) } else { (None, 1) } {
                    (Some(shown), _) => return Ok(Some(shown)),
                    (None, length) => next = at + length,
                }
            }
            if is_last {
                return Ok(None);
            }
            window.drain(..end.max(next) - 1);
        }
    }

    /// The match that `text` starts with, if any, and how many bytes are done with.
    fn at(&mut self, text: &[u8]) -> (Option<String>, usize) {
        let Pattern { mark, tail, is_open, .. } = self.pattern;
        let Some(rest) = text.strip_prefix(mark.as_bytes()) else { return (None, 1) };
        let (matches, length) = match tail {
            None => (true, 0),
            Some(Tail::Word) => word_at(rest),
            Some(_) if !is_open => (files::exists(rest.trim_ascii_end()), rest.len()),
            Some(_) => {
                let (name, length) = files::name_at(rest);
                let is_new = !self.names.contains(&name);
                let exists = is_new && files::exists(&name);
                self.names.insert(name);
                (exists, length)
            }
        };
        let (taken, rest) = text.split_at(mark.len() + length);
        let matches = matches && (*is_open || rest.trim_ascii().is_empty());
        (matches.then(|| format!("'{}'", text::excerpt(taken))), taken.len().max(1))
    }

    fn among_files(&self) -> Option<String> {
        self.pattern.tail.filter(|&tail| tail == Tail::Part)?;
        let names: Vec<&[u8]> = self.names.iter().map(Vec::as_slice).collect();
        let (name, file) = files::part_of_a_name(&names)?;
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
        Sightings::of(&[&pattern], || text.as_bytes()).unwrap().get(&pattern).is_some()
    }

    #[test]
    fn a_mark_is_found_wherever_the_blocks_end() {
        for edge in [BLOCK - LOOKAHEAD, BLOCK, 2 * BLOCK - LOOKAHEAD] {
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
        assert!(finds("!*", &format!("\u{feff}{}!", "\u{2003}\n".repeat(LOOKAHEAD))));
        assert!(!finds("!*", "a\n!"));
    }
}
