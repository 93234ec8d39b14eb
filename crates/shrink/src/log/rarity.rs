//! How rare the kind of each line is.
//!
//! Here a line's kind is its first sign and those of its words that many templates have. Names drop
//! out, and one line that says `destroyed` still stands apart from a hundred that say `created`.

use hashbrown::HashMap;

use super::facts::{Facts, Log};
use super::template::doublings;
use super::words::{each_word, mix};
use crate::excerpt::Piece;

/// A word that fewer templates have may be a name.
const COMMON: u32 = 8;

/// For each piece: 1 if no other line is of its kind, and towards 0 for the later lines of a
/// common kind.
pub fn rarity(log: &Log) -> Vec<f32> {
    let mut examples: HashMap<u32, &Piece<Facts>> = HashMap::new();
    for piece in &log.excerpt.pieces {
        examples.entry(piece.facts.seen.template).or_insert(piece);
    }
    let mut templates_with: HashMap<u64, u32> = HashMap::new();
    for piece in examples.values() {
        each_word(log.excerpt.text(piece), |word| *templates_with.entry(word).or_default() += 1);
    }

    // For each kind, how many lines it has, and how many of them have been scored.
    let mut counts: HashMap<u64, (u32, u32)> = HashMap::new();
    let mut kinds: HashMap<u32, u64> = HashMap::new();
    for (&template, piece) in &examples {
        let text = log.excerpt.text(piece).trim_ascii_start();
        let sign = text.bytes().next().filter(u8::is_ascii_punctuation).unwrap_or(0);
        let (mut kind, mut common, mut rare) = (u64::from(sign), 0, 0);
        each_word(text, |word| match templates_with.get(&word) {
            Some(COMMON..) => (kind, common) = (mix(kind, word), common + 1),
            _ => rare += 1,
        });
        // So many words are not all names.
        if rare > 2 * common {
            kind = mix(u64::MAX, template.into());
        }
        let (lines, _) = counts.entry(kind).or_default();
        *lines = lines.saturating_add(log.templates.lines(&piece.facts.seen));
        kinds.insert(template, kind);
    }

    let score = |Piece { facts: Facts { signs, seen, .. }, .. }: &Piece<Facts>| {
        let (lines, scored) = counts.entry(kinds[&seen.template]).or_default();
        let earlier = std::mem::replace(scored, *scored + 1).max(seen.before);
        let commonness = 0.1 * doublings(*lines - 1) + 0.3 * doublings(earlier);
        if signs.is_blank { 0.0 } else { 1.0 / (1.0 + commonness) }
    };
    log.excerpt.pieces.iter().map(score).collect()
}
