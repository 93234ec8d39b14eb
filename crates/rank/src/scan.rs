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

/// A sketch counts terms in pieces of whole lines, with at least this many bytes.
const PIECE: usize = 2048;
/// It looks for definitions in so many of the pieces that have a name from the question.
const MOST_SEARCHED: usize = 32;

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

/// Some texts taken together. If they are several, a hit's count says how many of them have its term.
pub(crate) struct Sample<'a> {
    pub hits: &'a [Hit],
    pub bytes: usize,
    pub documents: usize,
}

impl<'a> Sample<'a> {
    pub fn of(hits: &'a [Hit], bytes: usize) -> Self {
        Self { hits, bytes, documents: 1 }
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
    /// Only a sketch has these: how many pieces its text was counted in, and how many hold each term.
    pieces: Option<(usize, Range<usize>)>,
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

    pub(crate) fn is_sketch(&self) -> bool {
        self.pieces.is_some()
    }

    /// Its chunks, as what the rarity of terms is learnt from.
    pub(crate) fn samples(&self) -> impl Iterator<Item = Sample<'_>> {
        let pieces = self.pieces.iter().map(|(documents, hits)| Sample {
            hits: &self.hits[hits.clone()],
            bytes: self.bytes,
            documents: *documents,
        });
        let chunks = self.chunks.iter().filter(|_| !self.is_sketch());
        pieces.chain(chunks.map(|chunk| Sample::of(self.hits_in(chunk), chunk.bytes.len())))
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
        let Document { text: ref content, language, .. } = *document;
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
        self.finish(document, structure, chunks, text_hits, None)
    }

    /// A summary of under a kilobyte, made several times as fast, for the files of a project that is
    /// too large to read closely. It has the terms of the whole text, the piece that holds most of
    /// them as its only chunk, and the definitions of the names in the question.
    pub fn sketch(&mut self, document: &Document) -> Summary {
        let (query, text) = (self.query, &*document.text);
        self.hits.clear();
        self.uses.clear();
        let (mut structure, mut pieces, mut searches) = (Structure::default(), 0, MOST_SEARCHED);
        let (mut best, mut start) = ((0, 0..0, 0..0), 0);
        while start < text.len() && !query.terms.is_empty() {
            let least = text.len().min(start + PIECE);
            let end = memchr::memchr(b'\n', &text[least..]).map_or(text.len(), |at| least + at + 1);
            let hits = self.count(&text[start..end], false);
            let terms = || self.hits[hits.clone()].iter().map(|hit| &query.terms[hit.term()]);
            let worth: usize = terms().map(|term| if term.in_title { 3 } else { 1 }).sum();
            if searches > 0 && document.language.is_code() && terms().any(|it| query.is_name(it)) {
                searches -= 1;
                let found = Structure::scan(document.language, &text[start..end]).definitions;
                let is_asked = |it: &syntax::Definition| {
                    query.symbol_ids.contains_key(&hash(it.name.as_bytes()))
                };
                let alone = |it| syntax::Definition { parent: None, ..it };
                structure.definitions.extend(found.into_iter().filter(is_asked).map(alone));
            }
            if worth > best.0 {
                best = (worth, start..end, hits);
            }
            (start, pieces) = (end, pieces + 1);
        }
        let (all, (_, bytes, own)) = (self.hits.len(), best);
        self.hits.extend_from_within(own);
        let (counted, hits) = (&self.hits[..all], 0..self.hits.len() - all);
        counted.iter().for_each(|hit| self.tally.add(hit.0 >> 8, hit.0 & 255));
        let text_hits = self.tally.drain(&mut self.hits);
        self.hits[..all].iter().for_each(|hit| self.tally.add(hit.0 >> 8, 1));
        let holding = self.tally.drain(&mut self.hits);
        self.hits.drain(..all);
        let moved = |range: Range<usize>| range.start - all..range.end - all;

        let feeds = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        let chunks = (!bytes.is_empty()).then(|| {
            let first = feeds(&text[..bytes.start]);
            let lines = first..first + 1 + feeds(&text[bytes.start..bytes.end - 1]);
            Chunk { lines, bytes, owner: None, hits, uses: 0..0 }
        });
        let pieces = Some((pieces, moved(holding)));
        self.finish(document, structure, Vec::from_iter(chunks), moved(text_hits), pieces)
    }

    fn finish(
        &mut self,
        document: &Document,
        structure: Structure,
        chunks: Vec<Chunk>,
        text_hits: Range<usize>,
        pieces: Option<(usize, Range<usize>)>,
    ) -> Summary {
        let Document { ref path, text: ref content, language, role, .. } = *document;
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
            pieces,
        }
    }

    fn count(&mut self, text: &[u8], is_code: bool) -> Range<usize> {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
        {
            // SAFETY: the processor has these features.
            return unsafe { self.count_on_newer_processor(text, is_code) };
        }
        self.count_inline(text, is_code)
    }

    /// The sieve is mostly shifts and counts of bits, which take one instruction each here.
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,bmi1,bmi2")]
    fn count_on_newer_processor(&mut self, text: &[u8], is_code: bool) -> Range<usize> {
        self.count_inline(text, is_code)
    }

    #[inline(always)]
    fn count_inline(&mut self, text: &[u8], is_code: bool) -> Range<usize> {
        let Self { query, lookup, tally, uses, .. } = self;
        let mut counter = Counter { text, lookup, tally, uses, phrase: Phrase::BROKEN };
        sift(text, &query.prefixes, is_code, &mut counter);
        self.tally.drain(&mut self.hits)
    }
}
