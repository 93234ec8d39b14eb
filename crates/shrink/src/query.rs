//! The words of a question, and how much it tells that a text holds them.

use aho_corasick::AhoCorasick;

/// A bit for each word of the question.
pub type Words = u32;

pub struct Query {
    finder: Option<AhoCorasick>,
    /// How many of the texts seen so far held each word.
    counts: [u32; Words::BITS as usize],
    texts: u64,
}

impl Query {
    pub fn new(question: &str) -> Self {
        let mut words: Vec<&str> = Vec::new();
        for word in syntax::words::keywords(question) {
            if !words.iter().any(|it| it.eq_ignore_ascii_case(word)) {
                words.push(word);
            }
            if words.len() == Words::BITS as usize {
                break;
            }
        }
        let build = || AhoCorasick::builder().ascii_case_insensitive(true).build(&words).ok();
        let finder = if words.is_empty() { None } else { build() };
        Self { finder, counts: Default::default(), texts: 0 }
    }

    /// Where words of the question start a word, or a part of a name in camel case.
    pub fn matches(&self, text: &str) -> impl Iterator<Item = aho_corasick::Match> {
        let bytes = text.as_bytes();
        let all = self.finder.iter().flat_map(move |finder| finder.find_overlapping_iter(text));
        all.filter(move |found| {
            let at = found.start();
            at == 0 || !bytes[at - 1].is_ascii_alphanumeric() || bytes[at].is_ascii_uppercase()
        })
    }

    /// The words in `text`, which are counted towards their `weight`.
    pub fn see(&mut self, text: &str) -> Words {
        if self.finder.is_none() {
            return 0;
        }
        let words =
            self.matches(text).fold(0, |words, found| words | 1 << found.pattern().as_u32());
        for word in bits(words) {
            self.counts[word] = self.counts[word].saturating_add(1);
        }
        self.texts += 1;
        words
    }

    /// Near 1 for a word that few texts hold, 0 for one that all do, and more for several words.
    pub fn weight(&self, words: Words) -> f32 {
        let all = self.texts as f32 + 1.0;
        bits(words).map(|word| (all / (self.counts[word] as f32).max(1.0)).ln() / all.ln()).sum()
    }
}

fn bits(words: Words) -> impl Iterator<Item = usize> {
    let used = (Words::BITS - words.leading_zeros()) as usize;
    (0..used).filter(move |bit| words >> bit & 1 == 1)
}
