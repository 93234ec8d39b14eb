//! tiktoken's two regular expressions, as plain code. Each match is a "piece", and no token spans
//! two pieces.

use crate::layout::class::{CASELESS, LOWER, MARK, NEWLINE, NUMBER, OTHER, SPACE, UPPER};
use crate::tables::class_of;

const LETTER: u8 = UPPER | LOWER | CASELESS;
const SYMBOL: u8 = MARK | OTHER;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    O200k,
    Cl100k,
}

impl Pattern {
    /// The pieces of `text`. `is_end` says that no text follows, which matters to cl100k: it keeps
    /// the last white space in one piece.
    #[inline(always)]
    pub fn pieces(self, mut text: &str, is_end: bool) -> impl Iterator<Item = &str> {
        std::iter::from_fn(move || {
            let first = text.chars().next()?;
            let rest = self.after_piece(text, first, is_end);
            let piece = &text[..text.len() - rest.len()];
            text = rest;
            Some(piece)
        })
    }

    /// What follows the first piece of `text`, which starts with `first`.
    fn after_piece(self, text: &str, first: char, is_end: bool) -> &str {
        let (class, second) = (class_of(first), &text[first.len_utf8()..]);
        let word = match self {
            Self::O200k => {
                after_cased_word(if class & (SPACE | OTHER) != 0 { second } else { text })
            }
            Self::Cl100k => after_contraction(text).or_else(|| {
                let start = if class & (SPACE | SYMBOL) != 0 { second } else { text };
                skip_some(start, LETTER)
            }),
        };
        if let Some(rest) = word {
            rest
        } else if class == NUMBER {
            (0..2).fold(second, |rest, _| rest.strip_prefix(is(NUMBER)).unwrap_or(rest))
        } else if let Some(rest) = skip_some(if first == ' ' { second } else { text }, SYMBOL) {
            rest.trim_start_matches(|c| c == '\r' || c == '\n' || c == '/' && self == Self::O200k)
        } else {
            after_space(text, is_end && self == Self::Cl100k)
        }
    }
}

#[inline(always)]
fn is(classes: u8) -> impl Fn(char) -> bool {
    move |c| class_of(c) & classes != 0
}

/// Skips one or more characters of the classes.
#[inline(always)]
fn skip_some(text: &str, classes: u8) -> Option<&str> {
    let rest = text.trim_start_matches(is(classes));
    (rest.len() < text.len()).then_some(rest)
}

/// Capitals and then small letters, where marks and letters without case count as either.
fn after_cased_word(text: &str) -> Option<&str> {
    let after_capitals = text.trim_start_matches(is(UPPER | CASELESS | MARK));
    let rest = skip_some(after_capitals, LOWER | CASELESS | MARK).or_else(|| {
        // The pattern prefers a word that ends in something that may count as a small letter.
        let capitals = &text[..text.len() - after_capitals.len()];
        match capitals.trim_end_matches(is(UPPER)).len() {
            0 => (!capitals.is_empty()).then_some(after_capitals),
            end => Some(&text[end..]),
        }
    })?;
    Some(after_contraction(rest).unwrap_or(rest))
}

fn after_contraction(text: &str) -> Option<&str> {
    let mut rest = text.strip_prefix('\'')?.chars();
    let mut next = || rest.next().map(|c| c.to_ascii_lowercase());
    let is_contraction = match next()? {
        // Unicode folds the long s to s.
        's' | 'ſ' | 't' | 'm' | 'd' => true,
        'r' | 'v' => next()? == 'e',
        'l' => next()? == 'l',
        _ => false,
    };
    is_contraction.then_some(rest.as_str())
}

/// White space goes up to its last line break, or else leaves its last character to what follows.
fn after_space(text: &str, keeps_end_whole: bool) -> &str {
    let rest = text.trim_start_matches(is(SPACE | NEWLINE));
    let space = &text[..text.len() - rest.len()];
    if rest.is_empty() && keeps_end_whole {
        return rest;
    }
    if let Some(at) = space.bytes().rposition(|byte| byte == b'\n' || byte == b'\r') {
        return &text[at + 1..];
    }
    match space.char_indices().next_back() {
        Some((last, _)) if last > 0 && !rest.is_empty() => &text[last..],
        _ => rest,
    }
}
