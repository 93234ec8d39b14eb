//! Reduces a file to what ranking needs, so that its content need not be kept.

use std::ops::Range;

use crate::lookup::Lookup;
use crate::query::{Phrase, Query};
use crate::sieve::{Sink, sift};
use crate::stems::{hash, hash_at};
use document::Role;
use document::paths::module_path;
use document::{Document, Language};
use syntax::{Kind, Structure};

/// A term of the question and how often it occurs, in four bytes because there are so many.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Hit(u32);

impl Hit {
    pub fn term(self) -> usize {
        (self.0 >> 8) as usize
    }

    pub fn count(self) -> f32 {
        f32::from(self.0 as u8)
    }
}

#[derive(Debug)]
pub(crate) struct Chunk {
    pub lines: Range<usize>,
    pub bytes: Range<usize>,
    pub owner: Option<u32>,
    hits: Range<usize>,
    uses: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: u64,
    pub kind: Kind,
    /// Its name is one word, which other libraries may well define too.
    pub is_plain: bool,
    pub parent: Option<u32>,
    pub chunk: u32,
    hits: Range<usize>,
}

#[derive(Debug)]
pub(crate) struct Import {
    /// The hashes of the parts of the module's path.
    pub segments: Box<[u64]>,
    pub is_file: bool,
}

/// What one file has to do with one question.
#[derive(Debug)]
pub struct Summary {
    pub(crate) path: Box<str>,
    pub(crate) role: Role,
    pub(crate) language: Language,
    structure: Structure,
    pub(crate) bytes: usize,
    pub(crate) chunks: Vec<Chunk>,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) imports: Vec<Import>,
    /// The hashes of the words that are called or look like names, chunk by chunk.
    pub(crate) uses: Box<[u64]>,
    hits: Box<[Hit]>,
    text_hits: Range<usize>,
    path_hits: Range<usize>,
}

impl Summary {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn role(&self) -> Role {
        self.role
    }

    /// As the line scanner found it.
    pub fn structure(&self) -> &Structure {
        &self.structure
    }

    pub(crate) fn text_hits(&self) -> &[Hit] {
        &self.hits[self.text_hits.clone()]
    }

    pub(crate) fn path_hits(&self) -> &[Hit] {
        &self.hits[self.path_hits.clone()]
    }

    pub(crate) fn hits_in(&self, chunk: &Chunk) -> &[Hit] {
        &self.hits[chunk.hits.clone()]
    }

    pub(crate) fn hits_in_name(&self, definition: &Definition) -> &[Hit] {
        &self.hits[definition.hits.clone()]
    }

    pub(crate) fn uses_in(&self, chunk: &Chunk) -> &[u64] {
        &self.uses[chunk.uses.clone()]
    }
}

/// Counts terms, and can be emptied in the time that it took to fill.
struct Tally {
    counts: Vec<u32>,
    seen: Vec<u32>,
    distinct: usize,
}

impl Tally {
    fn new(terms: usize) -> Self {
        Self { counts: vec![0; terms], seen: vec![0; terms + 1], distinct: 0 }
    }

    #[inline(always)]
    fn add(&mut self, term: u32, times: u32) {
        // Whether a term is new cannot be predicted, so it is always written and sometimes kept.
        let count = &mut self.counts[term as usize];
        self.seen[self.distinct] = term;
        self.distinct += usize::from(*count == 0);
        *count = count.saturating_add(times);
    }

    fn drain(&mut self, hits: &mut Vec<Hit>) -> Range<usize> {
        let start = hits.len();
        let seen = &self.seen[..std::mem::take(&mut self.distinct)];
        hits.extend(seen.iter().map(|&term| {
            Hit(term << 8 | std::mem::take(&mut self.counts[term as usize]).min(255))
        }));
        start..hits.len()
    }
}

/// Counts the terms in one piece of text, and notes the names that it uses.
struct Counter<'a, 'q> {
    text: &'a [u8],
    lookup: &'a mut Lookup<'q>,
    tally: &'a mut Tally,
    uses: &'a mut Vec<u64>,
    phrase: Phrase,
}

impl Sink for Counter<'_, '_> {
    #[inline(always)]
    fn candidate(&mut self, start: usize, end: usize, follows: bool) {
        let word = self.lookup.word(hash_at(self.text, start, end), &self.text[start..end]);
        self.lookup.terms(&word).iter().for_each(|&term| self.tally.add(term, 1));
        self.phrase = std::hint::select_unpredictable(follows, self.phrase, Phrase::BROKEN);
        let (pair, triple) = self.phrase.next(word.first, word.last);
        for key in [pair, triple] {
            if let Some(term) = self.lookup.term(key) {
                self.tally.add(term, 1);
            }
        }
    }

    #[inline(always)]
    fn name(&mut self, start: usize, end: usize) {
        self.uses.push(hash_at(self.text, start, end));
    }
}

/// Summarises files for one question. Make one for each thread and keep it: it learns the
/// project's words as it goes, which makes it faster and changes no result.
pub struct Scanner<'q> {
    query: &'q Query,
    lookup: Lookup<'q>,
    tally: Tally,
    hits: Vec<Hit>,
    uses: Vec<u64>,
}

impl<'q> Scanner<'q> {
    pub fn new(query: &'q Query) -> Self {
        let tally = Tally::new(query.terms.len());
        Self { query, lookup: Lookup::new(query), tally, hits: Vec::new(), uses: Vec::new() }
    }

    /// A document with no text is ranked by its path alone.
    pub fn read(&mut self, document: &Document) -> Summary {
        let Document { ref path, text: ref content, language, role, .. } = *document;
        let structure = Structure::scan(language, content);
        self.hits.clear();
        self.uses.clear();

        let mut chunks = Vec::with_capacity(structure.blocks.len());
        for block in &structure.blocks {
            let (first_use, owner) = (self.uses.len(), block.owner.map(|owner| owner as u32));
            let hits = self.count(&content[block.bytes.clone()], language.is_code());
            let (lines, bytes) = (block.lines.clone(), block.bytes.clone());
            chunks.push(Chunk { lines, bytes, owner, hits, uses: first_use..self.uses.len() });
        }
        self.hits.iter().for_each(|hit| self.tally.add(hit.0 >> 8, hit.0 & 255));
        let text_hits = self.tally.drain(&mut self.hits);
        let definitions = structure.definitions.iter().map(|it| Definition {
            // A heading that is a name does not define it.
            name: if it.kind == Kind::Heading {
                0
            } else {
                hash(it.name.trim_end_matches(['?', '!']).as_bytes())
            },
            kind: it.kind,
            is_plain: it.name.bytes().skip(1).all(|b| b.is_ascii_lowercase()),
            parent: it.parent.map(|parent| parent as u32),
            chunk: chunks.partition_point(|chunk| chunk.lines.end <= it.lines.start) as u32,
            hits: self.count(it.name.as_bytes(), false),
        });
        let imports = structure.imports.iter().map(|import| Import {
            segments: import.module.split('/').map(|part| hash(part.as_bytes())).collect(),
            is_file: import.is_file,
        });
        let definitions = definitions.collect();
        let path_hits =
            self.count(if language.is_code() { module_path(path) } else { path }.as_bytes(), false);
        Summary {
            path: path.as_str().into(),
            role,
            language,
            bytes: content.len(),
            chunks,
            definitions,
            imports: imports.collect(),
            structure,
            uses: self.uses.as_slice().into(),
            hits: self.hits.as_slice().into(),
            text_hits,
            path_hits,
        }
    }

    fn count(&mut self, text: &[u8], is_code: bool) -> Range<usize> {
        let Self { query, lookup, tally, uses, .. } = self;
        let mut counter = Counter { text, lookup, tally, uses, phrase: Phrase::BROKEN };
        sift(text, &query.prefixes, is_code, &mut counter);
        self.tally.drain(&mut self.hits)
    }
}
