//! Finding fixed phrases in a line, in either case.
//!
//! An automaton waits on a table for each byte before it can take the next. Here the four bytes at
//! every other place are tested on their own against the starts of the phrases.

use std::ops::{Range, RangeInclusive};

const BITS: u32 = 17;

pub struct Phrases<T> {
    /// A bit for the hash of each four bytes that may stand at a phrase's first or second place.
    starts: Box<[u64; 1 << (BITS - 6)]>,
    /// By their first two bytes, the longest first.
    lists: [Vec<(&'static [u8], T)>; 256],
}

/// Only five bits of a byte count, so case does not.
fn bit(four: [u8; 4]) -> usize {
    ((u32::from_le_bytes(four) & 0x1f1f_1f1f).wrapping_mul(0x9e37_79b1) >> (32 - BITS)) as usize
}

fn list(first: u8, second: u8) -> usize {
    usize::from((first % 32).wrapping_mul(29).wrapping_add(second % 32))
}

impl<T: Copy> Phrases<T> {
    /// A phrase of ASCII has four bytes or more, or else three and is sought only before a digit.
    pub fn new(phrases: impl Iterator<Item = (&'static str, T)>) -> Self {
        let mut all = Self { starts: Box::new([0; _]), lists: [const { Vec::new() }; _] };
        for (phrase, value) in phrases.map(|(phrase, value)| (phrase.as_bytes(), value)) {
            all.lists[list(phrase[0], phrase[1])].push((phrase, value));
            match *phrase {
                _ if !phrase.is_ascii() => {}
                [a, b, c, d, e, ..] => all.add_starts([a, b, c, d], e..=e),
                [a, b, c, d] => all.add_starts([a, b, c, d], 0..=31),
                [a, b, c] => (b'0'..=b'9').for_each(|d| all.add_starts([a, b, c, d], 0..=31)),
                _ => {}
            }
        }
        all.lists.iter_mut().for_each(|list| list.sort_by_key(|it| usize::MAX - it.0.len()));
        all
    }

    fn add_starts(&mut self, [a, b, c, d]: [u8; 4], fifth: RangeInclusive<u8>) {
        for bit in fifth.map(|e| [b, c, d, e]).chain([[a, b, c, d]]).map(bit) {
            self.starts[bit / 64] |= 1 << (bit % 64);
        }
    }

    /// From the left, the longest phrase at each place. None overlap.
    pub fn each(&self, line: &[u8], mut found: impl FnMut(Range<usize>, T)) {
        let mut done = 0;
        let mut try_at = |start: usize| {
            let rest @ &[first, second, ..] = &line[start..] else { return };
            let is_here = |(phrase, _): &&(&[u8], T)| {
                rest.get(..phrase.len()).is_some_and(|here| here.eq_ignore_ascii_case(phrase))
            };
            if start >= done
                && let Some(&(phrase, value)) = self.lists[list(first, second)].iter().find(is_here)
            {
                done = start + phrase.len();
                found(start..done, value);
            }
        };
        let may_start = |four| self.starts[bit(four) / 64] >> (bit(four) % 64) & 1 == 1;
        if !line.is_ascii() {
            let is_likely = |&at: &usize| {
                line[at] >= 0xc0 || line[at..].first_chunk().is_some_and(|&four| may_start(four))
            };
            return (0..line.len()).filter(is_likely).for_each(try_at);
        }
        for (at, &[[a, b], [c, d]]) in line.as_chunks().0.array_windows().enumerate() {
            if may_start([a, b, c, d]) {
                std::hint::cold_path();
                ((2 * at).saturating_sub(1)..2 * at + 1).for_each(&mut try_at);
            }
        }
        if line.last_chunk().is_some_and(|&four| may_start(four)) {
            try_at(line.len() - 4);
        }
    }
}

#[test]
fn the_phrases_are_those_that_an_automaton_finds() {
    let list = ["fail", "failed", "led to", "err!", "×", "✗", "]: *** ", "\" 4"];
    let others = ["FAIL", "Ed", " to", "fai", "é", "x", " "];
    let phrases = Phrases::new(list.into_iter().zip(0..));
    let mut builder = aho_corasick::AhoCorasick::builder();
    builder.ascii_case_insensitive(true).match_kind(aho_corasick::MatchKind::LeftmostLongest);
    let (automaton, mut random) = (builder.build(list).unwrap(), fastrand::Rng::with_seed(1));
    let parts = [&list[..], &others].concat();
    for _ in 0..5000 {
        let line: String = (0..random.usize(..9)).map(|_| parts[random.usize(..15)]).collect();
        let line = line.replace('4', "404");
        let expected = automaton.find_iter(&line).map(|it| (it.range(), it.pattern().as_usize()));
        let mut found = Vec::new();
        phrases.each(line.as_bytes(), |place, number| found.push((place, number)));
        assert_eq!(found, expected.collect::<Vec<_>>(), "{line}");
    }
}
