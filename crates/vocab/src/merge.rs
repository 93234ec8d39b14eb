//! Byte-pair encoding of one piece.

use crate::layout::NO_RANK;
use crate::tables::Vocabulary;

/// How many more bytes of a long piece are merged at a time.
const STEP: usize = 64;
/// The longest piece for `merge_short`.
const SHORT: usize = 16;

/// Room to work in, kept from piece to piece.
pub struct Merger {
    vocabulary: &'static Vocabulary,
    /// The result: each token's length.
    lengths: Vec<u8>,
    /// At a token's first and last byte, its length.
    sizes: Vec<u8>,
    /// At a token's first byte, the rank of it and the next one joined. Elsewhere `NO_RANK`.
    ranks: Vec<i32>,
}

impl Merger {
    pub fn new(vocabulary: &'static Vocabulary) -> Self {
        Self { vocabulary, lengths: Vec::new(), sizes: Vec::new(), ranks: Vec::new() }
    }

    /// For a `split` of `piece` that comes soon.
    pub fn prefetch(&self, piece: &[u8]) {
        self.vocabulary.ask(piece);
    }

    /// The length of each token of `piece`.
    pub fn split(&mut self, piece: &[u8]) -> &[u8] {
        self.lengths.clear();
        if piece.len() == 1 || self.vocabulary.rank(piece) != NO_RANK {
            self.lengths.push(piece.len() as u8);
        } else if piece.len() <= SHORT {
            self.merge_short(piece);
        } else if piece.len() <= STEP {
            self.merge(piece);
        } else {
            self.merge_in_steps(piece);
        }
        &self.lengths
    }

    /// Takes linear time, where `merge` takes quadratic.
    ///
    /// A row of tokens is the encoding of its text exactly when each two neighbours are the
    /// encoding of theirs. So each step merges the last few tokens again with the new bytes. If
    /// the first of them comes out unchanged, all before it stand. If not, it goes further back.
    fn merge_in_steps(&mut self, piece: &[u8]) {
        let mut recent = Recent::default();
        for done in (0..piece.len()).step_by(STEP) {
            let (mut start, end) = (done, piece.len().min(done + STEP));
            let mut kept = self.lengths.len();
            for more in 1.. {
                let redone = &self.lengths[kept.saturating_sub(more)..kept];
                let first = redone.first().copied();
                start -= redone.iter().map(|&length| usize::from(length)).sum::<usize>();
                kept -= redone.len();
                self.lengths.truncate(kept);
                let window = &piece[start..end];
                if let Some(lengths) = recent.find(window) {
                    self.lengths.extend_from_slice(lengths);
                } else {
                    self.merge(window);
                    recent.keep(window, &self.lengths[kept..]);
                }
                if kept == 0 || first == Some(self.lengths[kept]) {
                    break;
                }
            }
        }
    }

    /// As `merge`, for the usual piece, with no loop to predict but that over the joins.
    fn merge_short(&mut self, bytes: &[u8]) {
        let vocabulary = self.vocabulary;
        // Each rank has its place in its low bits, so the lowest tells where it is.
        let placed = |rank: u32, at: usize| rank * SHORT as u32 + at as u32;
        let mut ranks = [placed(NO_RANK, 0); SHORT];
        for (at, &pair) in bytes.array_windows().enumerate() {
            ranks[at] = placed(vocabulary.pair_rank(pair), at);
        }
        // The first joins are of three or four bytes, and each would wait for memory in turn.
        bytes.array_windows::<3>().for_each(|three| _ = vocabulary.ask(three));
        bytes.array_windows::<4>().for_each(|four| _ = vocabulary.ask(four));
        // A bit for the start of each token, and one for the end.
        let mut cuts: u32 = (2 << bytes.len()) - 1;
        let next = |cuts: u32, at: usize| at + 1 + (cuts >> (at + 1)).trailing_zeros() as usize;
        loop {
            let lowest = ranks.iter().fold(u32::MAX, |lowest, &rank| lowest.min(rank));
            if lowest >= placed(NO_RANK, 0) {
                break;
            }
            let start = lowest as usize % SHORT;
            let middle = next(cuts, start);
            cuts ^= 1 << middle;
            let end = next(cuts, start);
            // Both are asked for before either is waited for.
            let after = bytes.get(start..next(cuts, end)).and_then(|it| vocabulary.ask(it));
            if let Some(before) = (cuts & ((1 << start) - 1)).checked_ilog2() {
                let rank = vocabulary.answer(vocabulary.ask(&bytes[before as usize..end]));
                ranks[before as usize] = placed(rank, before as usize);
            }
            ranks[start] = placed(vocabulary.answer(after), start);
            ranks[middle] = placed(NO_RANK, 0);
        }
        let mut at = 0;
        while at < bytes.len() {
            self.lengths.push((next(cuts, at) - at) as u8);
            at = next(cuts, at);
        }
    }

    /// Joins the two neighbours of lowest rank until none can be joined, and adds the lengths of
    /// the tokens to the result.
    fn merge(&mut self, bytes: &[u8]) {
        let Self { vocabulary, lengths, sizes, ranks } = self;
        sizes.clear();
        sizes.resize(bytes.len(), 1);
        ranks.clear();
        ranks.extend(bytes.array_windows().map(|&pair| vocabulary.pair_rank(pair) as i32));
        ranks.push(NO_RANK as i32);
        loop {
            // Two passes, since the first then becomes vector code.
            let lowest = ranks.iter().fold(NO_RANK as i32, |lowest, &rank| lowest.min(rank));
            if lowest == NO_RANK as i32 {
                break;
            }
            let Some(start) = ranks.iter().position(|&rank| rank == lowest) else { break };
            let middle = start + usize::from(sizes[start]);
            let end = middle + usize::from(sizes[middle]);
            (sizes[start], sizes[end - 1]) = ((end - start) as u8, (end - start) as u8);
            ranks[middle] = NO_RANK as i32;
            let before = start.checked_sub(1).map(|last| start - usize::from(sizes[last]));
            ranks[start] = sizes
                .get(end)
                .map_or(NO_RANK, |&next| vocabulary.rank(&bytes[start..end + usize::from(next)]))
                as i32;
            if let Some(before) = before {
                ranks[before] = vocabulary.rank(&bytes[before..end]) as i32;
            }
        }
        let mut at = 0;
        while let Some(&size) = sizes.get(at) {
            lengths.push(size);
            at += usize::from(size);
        }
    }
}

/// The last windows of a long piece, with their tokens. A run of one character has the longest
/// tokens and so the slowest windows, but only a few different ones.
#[derive(Default)]
struct Recent<'a> {
    windows: [(&'a [u8], Vec<u8>); 16],
    next: usize,
}

impl<'a> Recent<'a> {
    fn find(&self, window: &[u8]) -> Option<&[u8]> {
        self.windows.iter().find(|known| known.0 == window).map(|known| &known.1[..])
    }

    fn keep(&mut self, window: &'a [u8], lengths: &[u8]) {
        self.windows[self.next].0 = window;
        lengths.clone_into(&mut self.windows[self.next].1);
        self.next = (self.next + 1) % self.windows.len();
    }
}
