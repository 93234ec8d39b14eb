//! How rare the kind of each line is.
//!
//! Here a line's kind is its first sign and those of its words that many templates have. Names drop
//! out, and one line that says `destroyed` still stands apart from a hundred that say `created`.

use hashbrown::HashMap;

use super::facts::{Facts, Log};
use super::template::{Seen, doublings};
use super::words::{each_word, mix};
use crate::excerpt::Piece;

/// A word that fewer templates have may be a name.
const COMMON: u32 = 8;

/// For each piece: 1 if no other line is of its kind, and towards 0 for the later lines of a
/// common kind.
pub fn rarity(log: &Log) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    // The first piece of each template stands for it. Lines that found no room share the last place.
    let place = |seen: &Seen| (seen.template as usize).min(log.templates.count());
    let mut kind_of: Vec<Option<u32>> = vec![None; log.templates.count() + 1];
    let is_first = |piece: &&Piece<Facts>| kind_of[place(&piece.facts.seen)].replace(0).is_none();
    let examples: Vec<&Piece<Facts>> = pieces.iter().filter(is_first).collect();

    // The words of the examples as numbers, and how often each is among them.
    let (mut words, mut ends, mut uses) =
        (Vec::new(), vec![0], Numbered::<u32>::new(examples.len()));
    for piece in &examples {
        each_word(log.line(piece), |word| {
            let number = uses.number(word);
            uses.values[number as usize] += 1;
            words.push(number);
        });
        ends.push(words.len());
    }

    // For each kind, how many lines it has, and how many of them have been scored.
    let mut kinds = Numbered::<(u32, u32)>::new(examples.len());
    for (piece, &[start, end]) in examples.iter().zip(ends.array_windows()) {
        let (seen, text) = (&piece.facts.seen, log.excerpt.text(piece).trim_ascii_start());
        let sign = text.bytes().next().filter(u8::is_ascii_punctuation).unwrap_or(0);
        let common = words[start..end].iter().filter(|&&it| uses.values[it as usize] >= COMMON);
        let (mut kind, count) = common.fold((mix(1, sign.into()), 0), |(kind, count), &word| {
            (mix(kind, word.into()), count + 1)
        });
        // So many words are not all names.
        if end - start > 3 * count {
            kind = mix(u64::MAX, seen.template.into());
        }
        let kind = *kind_of[place(seen)].insert(kinds.number(kind));
        let (lines, _) = &mut kinds.values[kind as usize];
        *lines = lines.saturating_add(log.templates.lines(seen));
    }

    let score = |Piece { facts: Facts { signs, seen, .. }, .. }: &Piece<Facts>| {
        let (lines, scored) = &mut kinds.values[kind_of[place(seen)].unwrap_or(0) as usize];
        let earlier = std::mem::replace(scored, *scored + 1).max(seen.before);
        let commonness = 0.1 * doublings(*lines - 1) + 0.3 * doublings(earlier);
        if signs.is_blank { 0.0 } else { 1.0 / (1.0 + commonness) }
    };
    pieces.iter().map(score).collect()
}

/// A value for each hash, which can be found again by its number without hashing.
struct Numbered<T> {
    numbers: HashMap<u64, u32>,
    values: Vec<T>,
}

impl<T: Default> Numbered<T> {
    fn new(capacity: usize) -> Self {
        Self { numbers: HashMap::with_capacity(capacity), values: Vec::new() }
    }

    #[inline]
    fn number(&mut self, hash: u64) -> u32 {
        *self.numbers.entry(hash).or_insert_with(|| {
            self.values.push(T::default());
            self.values.len() as u32 - 1
        })
    }
}
