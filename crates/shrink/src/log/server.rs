//! Scores for a server's log: one real line for each template, errors and rare lines first.

use super::facts::{Facts, Log};
use super::signs::Level;
use super::template::doublings;
use crate::excerpt::Note;
use crate::query::Query;

pub fn scores(log: &Log, query: &Query) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    let mut scores: Vec<f32> = Vec::with_capacity(pieces.len());
    // The score of the entry's first line, fading along its stack trace.
    let mut entry: f32 = 0.0;
    for (at, piece) in pieces.iter().enumerate() {
        let own = first_of_kind(log, &piece.facts) + 3.0 * query.weight(piece.facts.words);
        let goes_on = log.excerpt.follows(at) && (!piece.facts.signs.has_time || piece.offset > 0);
        entry = if goes_on && entry > 0.01 { own.max(entry * 0.99) } else { own };
        // What room is left goes to the newest lines, of which the last few always matter.
        let from_end = (pieces.len() - at) as f32;
        scores.push(entry.max(2.0 / from_end));
    }
    // What led up to an error.
    for at in (1..pieces.len()).rev().filter(|&at| log.excerpt.follows(at)) {
        let Facts { signs, seen, .. } = pieces[at].facts;
        if signs.level >= Level::Error && seen.before == 0 {
            scores[at - 1] = scores[at - 1].max(if signs.has_time { 0.2 } else { scores[at] });
        }
    }
    scores
}

fn first_of_kind(log: &Log, Facts { signs, seen, .. }: &Facts) -> f32 {
    let severity = match signs.level {
        Level::Plain => 0.0,
        Level::Warning => 0.4,
        Level::Trouble => 0.6,
        Level::Error => 1.2,
        Level::Fatal => 1.6,
    };
    if seen.before > 0 {
        return 0.1 * severity / doublings(seen.before);
    }
    let total = u32::try_from(log.templates.total(seen)).unwrap_or(u32::MAX);
    let novelty = 0.3 / doublings(total) + 0.06 * f32::from(seen.new_words.min(5));
    (0.5 + severity + novelty) / (1.0 + 1.5 * doublings(seen.relatives.into()))
}

/// Puts under the first line of each kind how many there are.
pub fn note_counts(log: &mut Log) {
    let mut total = 0;
    for at in 0..log.excerpt.pieces.len() {
        let piece = log.excerpt.pieces[at];
        let Facts { signs, seen, .. } = piece.facts;
        if piece.offset == 0 || !log.excerpt.follows(at) {
            total = if signs.has_time && seen.before == 0 { log.templates.total(&seen) } else { 0 };
        }
        if total > 1 && piece.note == Note::None && log.excerpt.text(&piece).ends_with('\n') {
            log.excerpt.pieces[at].note = Note::Alike(total);
        }
    }
}
