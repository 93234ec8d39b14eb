//! Reads a question into weighted terms, symbols and paths.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use crate::form::{plain, title_and_body};
use crate::intent::Intent;
use crate::mentions::{self, Mention};
use crate::prefixes::Prefixes;
use crate::stems::{Stems, stem};
use crate::stems::{hash_at, mix};
use syntax::words::{STOP_WORDS, is_stop_word, words};

/// The longest question, in bytes.
pub const MAX_QUERY_BYTES: usize = 4 << 20;

/// In "how does it handle X", these say nothing of X.
const FILLERS: &[&str] = &[
    "handle",
    "handles",
    "handled",
    "implemented",
    "implements",
    "implementation",
    "work",
    "works",
    "internals",
];

/// The question is longer than [`MAX_QUERY_BYTES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct QueryTooLong {
    pub bytes: usize,
}

impl fmt::Display for QueryTooLong {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the question has {} bytes, and the limit is {MAX_QUERY_BYTES}", self.bytes)
    }
}

impl std::error::Error for QueryTooLong {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Word,
    /// An identifier of several parts.
    Name,
    /// Two stems side by side, in one identifier or in two words.
    Pair,
    /// Three words in a row, as in a quoted message or line of code.
    Triple,
}

/// Where in the question something stands.
#[derive(Clone, Copy, PartialEq)]
enum Field {
    Title,
    Prose,
    Code,
}

#[derive(Debug)]
pub(crate) struct Term {
    pub shape: Shape,
    pub in_title: bool,
    /// How often it stands in the sentences, and in the code or output, below the title.
    pub in_prose: f32,
    pub in_code: f32,
    /// The word that it first came from, in [`Query::symbols`].
    pub symbol: u32,
}

impl Term {
    pub fn is_title_word(&self) -> bool {
        self.in_title && matches!(self.shape, Shape::Word | Shape::Name)
    }
}

/// A word of the question as it is spelled, which a file may define.
#[derive(Debug)]
pub(crate) struct Symbol {
    pub text: Box<str>,
    pub in_title: bool,
    pub count: f32,
    /// It is written as code somewhere, and so is more than an English word.
    pub is_code: bool,
}

/// A question: a sentence, an issue, a traceback, a log or a diff. The default is no question.
#[derive(Debug, Default)]
pub struct Query {
    pub(crate) terms: Vec<Term>,
    pub(crate) term_ids: HashMap<u64, u32>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) symbol_ids: HashMap<u64, u32>,
    /// The innermost stack frame comes first.
    pub(crate) mentions: Vec<Mention>,
    /// In lower case, to be looked for inside the names of files.
    pub(crate) long_title_words: Vec<String>,
    /// The stems of the files' names that the title may spell out.
    pub(crate) spellings: Vec<u64>,
    /// The title is a single word.
    pub(crate) is_one_name: bool,
    pub(crate) intent: Intent,
    pub(crate) prefixes: Prefixes,
}

/// The last words read, which make pairs and triples with the next.
#[derive(Clone, Copy, Default)]
pub(crate) struct Phrase {
    last_part: u64,
    last_word: u64,
    last_two: u64,
}

impl Phrase {
    /// Follows a word that is not in the question.
    pub const BROKEN: Self = Self { last_part: 1, last_word: 1, last_two: 1 };

    /// Takes a word's first and last stems, and gives the keys of the pair and triple that it ends.
    #[inline(always)]
    pub fn next(&mut self, first: u64, last: u64) -> (u64, u64) {
        let word = first.wrapping_add(last.rotate_left(7));
        let keys = (mix(self.last_part, first), self.last_two.rotate_left(21) ^ word);
        *self = Self {
            last_part: last,
            last_word: word,
            last_two: self.last_word.rotate_left(21) ^ word,
        };
        keys
    }
}

impl Query {
    /// Reads a question. Its first line counts most.
    pub fn new(text: &str) -> Result<Self, QueryTooLong> {
        if text.len() > MAX_QUERY_BYTES {
            return Err(QueryTooLong { bytes: text.len() });
        }
        let text = plain(text);
        let text = text.trim();
        let (title, body) = title_and_body(text);
        let mut reader = Reader {
            query: Self { intent: Intent::of(title, &body), ..Self::default() },
            stop_words: STOP_WORDS.split(' ').map(|word| stem(word.as_bytes())).collect(),
            stopped: 0b111,
            ..Reader::default()
        };
        reader.read(title, Field::Title, 1.0);
        let long_words = reader.query.symbols.iter().filter(|symbol| symbol.text.len() >= 4);
        reader.query.long_title_words =
            long_words.map(|symbol| symbol.text.to_ascii_lowercase()).collect();
        reader.query.spellings = spellings(&reader.query.symbols);
        reader.query.is_one_name = reader.query.symbols.len() == 1;
        mentions::read(title, "", true, &mut reader.query.mentions);
        let (mut lines, mut fenced, mut read) = (body.lines().peekable(), false, 0);
        while let Some(line) = lines.next() {
            fenced ^= line.trim_start().starts_with("```");
            // Reports start with the problem and end with versions and other boilerplate.
            let weight = 1.0 / (1.0 + read as f32 / 2000.0).sqrt();
            reader.read(
                line,
                if fenced || looks_like_code(line) { Field::Code } else { Field::Prose },
                weight,
            );
            mentions::read(line, lines.peek().unwrap_or(&""), false, &mut reader.query.mentions);
            read += line.len();
        }
        if text.contains("most recent call last") {
            reader.query.mentions.reverse();
        }
        Ok(reader.query)
    }
}

/// The stems of the names that the words of a title may spell.
fn spellings(words: &[Symbol]) -> Vec<u64> {
    let names = words.iter().filter(|word| word.is_code).map(|word| word.text.to_string());
    let runs = || (2..=3).flat_map(|length| words.windows(length));
    let joined = runs().map(|run| run.iter().map(|word| &*word.text).collect());
    let is_capital = |word: &Symbol| word.text.starts_with(char::is_uppercase);
    let initials = runs().filter(|run| run.iter().all(is_capital));
    let initials = initials.map(|run| run.iter().filter_map(|it| it.text.chars().next()).collect());
    names.chain(joined).chain(initials).map(|name: String| stem(name.as_bytes())).collect()
}

fn looks_like_code(line: &str) -> bool {
    8 * line.bytes().filter(|b| b"(){}[]=<>_/\\\":;$.".contains(b)).count() > line.trim().len()
}

#[derive(Default)]
struct Reader {
    query: Query,
    /// Their stems.
    stop_words: HashSet<u64>,
    stems: Stems,
    phrase: Phrase,
    /// A bit for each of the last three words that is a stop word.
    stopped: u8,
}

impl Reader {
    fn read(&mut self, line: &str, field: Field, weight: f32) {
        let bytes = line.as_bytes();
        let mut stems = std::mem::take(&mut self.stems);
        for (start, end) in words(bytes) {
            let hashed = hash_at(bytes, start, end);
            stems.read(&bytes[start..end]);
            let (Some(&first), Some(&last)) = (stems.parts.first(), stems.parts.last()) else {
                continue;
            };
            let is_code = stems.whole.is_some()
                || start > 0 && b"`.".contains(&bytes[start - 1])
                || matches!(
                    bytes[end..],
                    [b'(' | b'`', ..] | [b'.', b'a'..=b'z' | b'_', ..] | [b':', b':', ..]
                )
                || start > 1
                    && bytes[start].is_ascii_uppercase()
                    && end - start > 1
                    && bytes[start - 2] != b'.';
            let symbol = self.add_symbol(&line[start..end], hashed, field, weight, is_code);
            let (pair, triple) = self.phrase.next(first, last);
            // "notes" has the stem of "not", so the spelling decides.
            let is_stop = self.stop_words.contains(&first) && is_stop_word(&line[start..end]);
            let is_stop =
                is_stop || !self.query.intent.is_report && FILLERS.contains(&&line[start..end]);
            self.stopped = self.stopped << 1 & 0b111 | u8::from(is_stop);

            let Self { query, stop_words, stopped, .. } = self;
            let mut add =
                |key: u64, shape: Shape| query.add_term(key, shape, symbol, field, weight);
            let counts =
                |part: &&u64| !is_stop && (stems.whole.is_none() || !stop_words.contains(*part));
            stems.parts.iter().filter(counts).for_each(|&part| add(part, Shape::Word));
            stems.whole.into_iter().for_each(|whole| add(whole, Shape::Name));
            stems
                .pairs()
                .chain((*stopped & 3 == 0).then_some(pair))
                .for_each(|pair| add(pair, Shape::Pair));
            if stopped.count_ones() < 2 {
                add(triple, Shape::Triple);
            }
        }
        self.stems = stems;
    }

    fn add_symbol(
        &mut self,
        text: &str,
        hashed: u64,
        field: Field,
        weight: f32,
        is_code: bool,
    ) -> u32 {
        let Query { symbols, symbol_ids, prefixes, .. } = &mut self.query;
        let id = *symbol_ids.entry(hashed).or_insert_with(|| {
            prefixes.add(text.as_bytes());
            symbols.push(Symbol { text: text.into(), in_title: false, count: 0.0, is_code: false });
            symbols.len() as u32 - 1
        });
        let symbol = &mut symbols[id as usize];
        symbol.in_title |= field == Field::Title;
        symbol.is_code |= is_code;
        symbol.count += weight;
        id
    }
}

impl Query {
    /// Whether it asks about a subject, rather than telling of a fault or a wish.
    pub fn is_plain(&self) -> bool {
        self.intent.is_plain
    }

    /// How well each of some short texts matches the title: the sum of the rarities, among them, of the
    /// title's words that it has.
    pub fn match_titles(&self, texts: &[&[u8]]) -> Vec<f32> {
        let (mut stems, mut holding) = (Stems::default(), vec![0.0f32; self.terms.len()]);
        let terms_of = |text: &&[u8]| {
            let mut terms = Vec::new();
            for (start, end) in words(text) {
                stems.read(&text[start..end]);
                terms.extend(
                    stems.parts.iter().filter_map(|it| Some(*self.term_ids.get(it)? as usize)),
                );
            }
            terms.retain(|&term| self.terms[term].is_title_word());
            terms.sort_unstable();
            terms.dedup();
            terms.iter().for_each(|&term| holding[term] += 1.0);
            terms
        };
        let all: Vec<Vec<usize>> = texts.iter().map(terms_of).collect();
        let rarity = |&term: &usize| ((texts.len() + 1) as f32 / holding[term]).ln();
        all.iter().map(|terms| terms.iter().map(rarity).sum()).collect()
    }

    /// Whether a term is a name as code has it, whose definition is worth looking for.
    pub(crate) fn is_name(&self, term: &Term) -> bool {
        let symbol = &self.symbols[term.symbol as usize];
        let is_one_part = || symbol.text.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
        term.shape == Shape::Name
            || term.is_title_word() && (symbol.is_code || self.is_one_name) && is_one_part()
    }

    fn add_term(&mut self, key: u64, shape: Shape, symbol: u32, field: Field, weight: f32) {
        let id = *self.term_ids.entry(key).or_insert_with(|| {
            self.terms.push(Term { shape, in_title: false, in_prose: 0.0, in_code: 0.0, symbol });
            self.terms.len() as u32 - 1
        });
        let term = &mut self.terms[id as usize];
        match field {
            Field::Title => term.in_title = true,
            Field::Prose => term.in_prose += weight,
            Field::Code => term.in_code += weight,
        }
    }
}
