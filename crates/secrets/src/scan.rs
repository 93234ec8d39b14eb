//! The search for the fixed text that each form of secret starts with.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::files::{self, Shape};
use super::secret::Secret;
use super::tokens::{self, Form};
use super::{encoded, keys, urls};

/// Adds the secrets at a clue, given where that starts and ends. Returns where to search on.
type Reader = fn(&[u8], usize, usize, &mut Vec<Secret>) -> usize;

#[derive(Clone, Copy)]
enum Clue {
    Token(&'static Form),
    Other(Reader),
}

const OTHERS: &[(&str, Reader)] = &[
    ("BEGIN", keys::pem),
    ("Private-Lines:", keys::putty),
    ("\"kty\"", keys::jwk),
    ("://", urls::password),
    (r":\/\/", urls::password),
    ("AKIA", tokens::aws_pair),
    ("ASIA", tokens::aws_pair),
    ("_access_key", tokens::aws_secret),
    ("_ACCESS_KEY", tokens::aws_secret),
    ("AccessKey", tokens::aws_secret),
];

/// The vector search compares as many bytes as its shortest text has, up to four. Two passes are
/// faster than one in which a few short texts make it stop often. It takes 64 texts at most.
static PASSES: LazyLock<[(AhoCorasick, Vec<Clue>); 2]> = LazyLock::new(|| {
    [true, false].map(|is_short| {
        let (texts, clues): (Vec<_>, _) =
            clues().filter(|(text, _)| (text.len() < 4) == is_short).unzip();
        debug_assert!(texts.len() <= 64);
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(texts);
        (searcher.expect("a few short texts fit"), clues)
    })
});

fn clues() -> impl Iterator<Item = (&'static str, Clue)> {
    let tokens = tokens::FORMS
        .iter()
        .flat_map(|form| form.prefixes.split(' ').map(move |prefix| (prefix, Clue::Token(form))));
    tokens.chain(OTHERS.iter().map(|&(text, reader)| (text, Clue::Other(reader))))
}

/// The secrets that stand in `content` as plain text, in no order.
pub fn secrets(content: &[u8]) -> Vec<Secret> {
    let mut found = Vec::new();
    for (searcher, clues) in &*PASSES {
        let mut at = 0;
        while let Some(hit) = searcher.find(&content[at..]) {
            let (start, end) = (at + hit.start(), at + hit.end());
            at = match clues[hit.pattern().as_usize()] {
                Clue::Token(form) => form.read(content, start, end, &mut found),
                Clue::Other(reader) => reader(content, start, end, &mut found),
            };
        }
    }
    found
}

/// What is searched for in a text.
#[derive(Clone, Copy)]
pub struct Scope {
    pub only_tokens: bool,
    /// That of a credential file.
    pub shape: Option<Shape>,
    pub has_logins: bool,
}

impl Scope {
    pub const TOKENS: Self = Self { only_tokens: true, shape: None, has_logins: false };

    pub fn of(path: Option<&Path>) -> Self {
        let shape = path.and_then(files::known).map(|(_, shape)| shape);
        Self { only_tokens: false, shape, has_logins: path.is_some_and(files::may_hold_logins) }
    }

    /// In their order. Secrets that overlap are one, of the first one's kind.
    pub fn secrets(self, text: &[u8]) -> Vec<Secret> {
        let mut found = secrets(text);
        found.extend(encoded::secrets(text));
        found.retain(|it| !self.only_tokens || it.kind != "a password in a URL");
        if self.has_logins {
            found.extend(files::logins(text));
        }
        found.extend(self.shape.into_iter().flat_map(|shape| shape.values(text)));
        found.sort_by_key(|secret| secret.span.start);
        found.dedup_by(|next, last| {
            let overlaps = next.span.start < last.span.end;
            if overlaps {
                last.span.end = last.span.end.max(next.span.end);
            }
            overlaps
        });
        found
    }
}
