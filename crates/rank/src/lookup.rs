//! Maps a file's words to the question's terms. Splitting and stemming are slow and a project
//! repeats its words, so the answers are kept in a table.

use crate::query::Query;
use crate::stems::Stems;

const SLOTS: usize = 1 << 14;
/// The table starts again when its lists of terms have grown to this length.
const MOST_TERMS: usize = 1 << 20;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Word {
    hash: u64,
    /// The stems of its first and last parts.
    pub first: u64,
    pub last: u64,
    terms_at: u32,
    terms: u16,
}

fn slot(hash: u64) -> usize {
    (hash >> 32) as usize % SLOTS
}

pub(crate) struct Lookup<'q> {
    query: &'q Query,
    /// A bit for each term's key. Nearly every pair and triple stops here.
    filter: Vec<u64>,
    words: Box<[Word]>,
    terms: Vec<u32>,
    stems: Stems,
}

impl<'q> Lookup<'q> {
    pub fn new(query: &'q Query) -> Self {
        let mut filter = vec![0; (query.terms.len() / 2 + 64).next_power_of_two().min(1 << 17)];
        let last = filter.len() - 1;
        query.term_ids.keys().for_each(|key| filter[(key >> 6) as usize & last] |= 1 << (key & 63));
        Self {
            query,
            filter,
            words: vec![Word::default(); SLOTS].into(),
            terms: Vec::new(),
            stems: Stems::default(),
        }
    }

    #[inline(always)]
    pub fn term(&self, key: u64) -> Option<u32> {
        let bits = self.filter[(key >> 6) as usize & (self.filter.len() - 1)];
        if bits >> (key & 63) & 1 == 0 { None } else { self.query.term_ids.get(&key).copied() }
    }

    #[inline(always)]
    pub fn word(&mut self, hash: u64, text: &[u8]) -> Word {
        let slot = slot(hash);
        if self.words[slot].hash != hash {
            self.words[slot] = self.learn(hash, text);
        }
        self.words[slot]
    }

    #[inline(always)]
    pub fn terms(&self, word: &Word) -> &[u32] {
        &self.terms[word.terms_at as usize..][..word.terms.into()]
    }

    #[inline(never)]
    fn learn(&mut self, hash: u64, text: &[u8]) -> Word {
        if self.terms.len() > MOST_TERMS {
            self.terms.clear();
            self.words.fill(Word::default());
        }
        self.stems.read(text);
        let (stems, terms_at) = (&self.stems, self.terms.len());
        for key in stems.parts.iter().copied().chain(stems.whole).chain(stems.pairs()) {
            self.terms.extend(self.term(key));
        }
        Word {
            hash,
            first: stems.parts.first().copied().unwrap_or(0),
            last: stems.parts.last().copied().unwrap_or(0),
            terms_at: terms_at as u32,
            terms: u16::try_from(self.terms.len() - terms_at).unwrap_or(u16::MAX),
        }
    }
}
