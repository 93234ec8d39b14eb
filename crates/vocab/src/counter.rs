//! Counting: text to spans, spans to pieces, and pieces to tokens.

use crate::estimate::{self, Weights};
use crate::memo::{self, Asked, Key, Memo};
use crate::merge::Merger;
use crate::pattern::Pattern;
use crate::spans::{self, STRIDE};
use crate::tables::{CL100K, O200K};
use crate::{Encoding, UNIT};

/// About how many spans are weighed together.
const BATCH: usize = 256;

/// One token of a text. An estimate has o200k's tokens, each with a share of the weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// In bytes of the text as it was given. A token may end inside a character.
    pub length: usize,
    pub weight: u64,
}

/// What one thread needs to count. Making it allocates nothing, and its cache grows with the text
/// to 2 MiB.
pub struct Counter {
    encoding: Encoding,
    pattern: Pattern,
    estimate: Option<&'static Weights>,
    merger: Merger,
    memo: Memo,
}

impl Counter {
    pub fn new(encoding: Encoding) -> Self {
        let (pattern, vocabulary, estimate) = match encoding {
            Encoding::O200k => (Pattern::O200k, &O200K, None),
            Encoding::Cl100k => (Pattern::Cl100k, &CL100K, None),
            Encoding::Claude => (Pattern::O200k, &O200K, Some(&estimate::CLAUDE)),
            Encoding::Claude3 => (Pattern::O200k, &O200K, Some(&estimate::CLAUDE_3)),
        };
        Self { encoding, pattern, estimate, merger: Merger::new(vocabulary), memo: Memo::default() }
    }

    pub fn encoding(&self) -> Encoding {
        self.encoding
    }

    /// The number of tokens. An estimate is rounded up, so add up weights and not counts.
    pub fn count(&mut self, text: &[u8]) -> u64 {
        self.weigh(text).div_ceil(UNIT)
    }

    /// The number of tokens times [`UNIT`]. Weights add up exactly across [`words`](crate::words).
    pub fn weigh(&mut self, text: &[u8]) -> u64 {
        self.memo.grow_for(text.len());
        let (weight, done) = if text.len() > 4 * STRIDE { self.weigh_spans(text) } else { (0, 0) };
        weight + self.weigh_pieces(&text[done..], true)
    }

    /// The tokens of `text`. Their lengths add up to its length, and their weights to its weight.
    pub fn tokens(&mut self, text: &[u8]) -> Vec<Token> {
        let (valid, mut tokens) = (String::from_utf8_lossy(text), Vec::new());
        for piece in self.pattern.pieces(&valid, true) {
            let lengths = self.merger.split(piece.as_bytes());
            let (mut weight, mut left) =
                (weigh(self.estimate, piece, lengths), lengths.len() as u64);
            for &length in lengths {
                let share = weight / left;
                tokens.push(Token { length: length.into(), weight: share });
                (weight, left) = (weight - share, left - 1);
            }
        }
        if valid.as_bytes() != text {
            restore_lengths(text, &mut tokens);
        }
        tokens
    }

    /// The weight and the length of all but the last few spans.
    fn weigh_spans(&mut self, text: &[u8]) -> (u64, usize) {
        #[cfg(target_arch = "x86_64")]
        {
            use std::is_x86_feature_detected as has;

            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn wide(counter: &mut Counter, text: &[u8]) -> (u64, usize) {
                counter.weigh_batches(text)
            }
            if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
                // SAFETY: the processor has the features that `wide` is compiled for.
                return unsafe { wide(self, text) };
            }
        }
        self.weigh_batches(text)
    }

    /// Most of the time would go to waiting for memory and to mispredicted branches. So each step
    /// is a loop of its own over a batch, and asks ahead for the memory that the next one reads.
    #[inline(always)]
    fn weigh_batches(&mut self, text: &[u8]) -> (u64, usize) {
        const MOST: usize = BATCH + STRIDE;
        let searched = &text[..text.len() - memo::PADDED];
        let (mut bounds, mut misses) = ([0; MOST + 1], [0; MOST]);
        let (mut weight, mut at) = (0, 0);
        let key = |start: usize, end: usize| {
            let padded = text[start..].first_chunk().expect("the last bytes are not searched");
            Key::within(padded, end - start)
        };
        loop {
            let found = spans::list(searched, &mut at, self.pattern, &mut bounds[1..]);
            if found == 0 {
                return (weight, bounds[0]);
            }
            let (sets, mut asked) = (self.memo.sets(), [Asked::NOTHING; MOST]);
            for (asked, &[start, end]) in asked.iter_mut().zip(bounds[..=found].array_windows()) {
                *asked = sets.ask(key(start, end));
            }
            let mut missed = 0;
            for (index, asked) in asked[..found].iter().enumerate() {
                let known = asked.peek();
                weight += known;
                misses[missed] = index;
                missed += usize::from(known == 0);
            }
            let missed = misses[..missed].iter().map(|&index| (bounds[index], bounds[index + 1]));
            for (start, end) in missed.clone() {
                self.merger.prefetch(&text[start..end]);
            }
            for (start, end) in missed {
                weight += self.weigh_span(&text[start..end], key(start, end));
            }
            bounds[0] = bounds[found];
        }
    }

    #[inline(always)]
    fn weigh_span(&mut self, span: &[u8], key: Key) -> u64 {
        if span.len() > memo::LONGEST {
            return self.weigh_pieces(span, false);
        }
        if let Some(weight) = self.memo.sets().get(key) {
            return weight;
        }
        let weight = self.weigh_pieces(span, false);
        self.memo.sets().insert(key, weight);
        weight
    }

    fn weigh_pieces(&mut self, text: &[u8], is_end: bool) -> u64 {
        let text = String::from_utf8_lossy(text);
        let (mut weight, mut room) = (0, [0; memo::PADDED]);
        for piece in self.pattern.pieces(&text, is_end) {
            // A piece is also a span, except cl100k's white space at the end. A piece that is its
            // whole span was just looked up.
            let is_span = if is_end {
                self.pattern == Pattern::O200k || !piece.ends_with(char::is_whitespace)
            } else {
                piece.len() < text.len()
            };
            let key = if is_span { Key::of(piece.as_bytes(), &mut room) } else { None };
            weight += key.and_then(|key| self.memo.sets().get(key)).unwrap_or_else(|| {
                let weight = weigh(self.estimate, piece, self.merger.split(piece.as_bytes()));
                key.inspect(|&key| self.memo.sets().insert(key, weight));
                weight
            });
        }
        weight
    }
}

/// The weight of a piece whose tokens have these lengths.
fn weigh(estimate: Option<&Weights>, piece: &str, lengths: &[u8]) -> u64 {
    estimate.map_or(lengths.len() as u64 * UNIT, |weights| estimate::weigh(weights, piece, lengths))
}

/// Turns lengths in the text with U+FFFD into lengths in `text` itself. Invalid bytes go to the
/// token in which their U+FFFD ends.
fn restore_lengths(text: &[u8], tokens: &mut [Token]) {
    let mut sizes = text.utf8_chunks().flat_map(|chunk| {
        let invalid = (!chunk.invalid().is_empty()).then_some([0, 0, chunk.invalid().len()]);
        std::iter::repeat_n(1, chunk.valid().len()).chain(invalid.into_iter().flatten())
    });
    for token in tokens {
        token.length = sizes.by_ref().take(token.length).sum();
    }
}
