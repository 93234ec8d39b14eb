//! Scores for the log of a build or of tests: errors, what surrounds them, and what comes just
//! before the failure is announced.

use super::signs::Level;
use super::{Facts, Log};
use crate::excerpt::Piece;
use crate::query::Query;

pub fn p(i: usize, d: f32) -> f32 {
    static P: std::sync::LazyLock<Vec<Option<f32>>> = std::sync::LazyLock::new(|| (0..40).map(|i| std::env::var(format!("P{i}")).ok().and_then(|v| v.parse().ok())).collect());
    P[i].unwrap_or(d)
}

pub fn scores(log: &Log, query: &Query) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    let nearness = nearness(log);
    let mut alarm: Vec<f32> = pieces.iter().zip(&nearness).map(|(piece, near)| alarm(piece) * (p(0, 0.5) + (1.0 - p(0, 0.5)) * near.sqrt())).collect();
    weigh_by_step(log, &mut alarm);
    for (alarm, piece) in alarm.iter_mut().zip(pieces).filter(|(_, it)| it.facts.words != 0) {
        *alarm += 1.2 * query.weight(piece.facts.words);
    }

    let mut scores = spread(log, &alarm);
    for (at, piece) in pieces.iter().enumerate() {
        let Facts { signs, seen, words, .. } = piece.facts;
        scores[at] += p(1, 0.7) * nearness[at];
        if words == 0 && signs.is_routine {
            scores[at] *= p(2, 0.3);
        } else if words == 0 && !signs.is_blank {
            scores[at] /= 1.0 + p(3, 0.05) * doublings(seen.before);
        }
        if piece.offset > 0 && words == 0 {
            scores[at] *= if signs.level >= Level::Error { 0.9 } else { p(4, 0.6) };
        }
    }
    // The last line, since a reader wants to know how it ended.
    if let Some(last) = scores.last_mut() {
        *last += 0.5;
    }
    scores
}

/// About log2(1 + count).
pub(super) fn doublings(count: u32) -> f32 {
    (u32::BITS - count.leading_zeros()) as f32
}

/// How much a line looks like a cause by itself. The tenth of a kind tells less than the first.
fn alarm(piece: &Piece<Facts>) -> f32 {
    let Facts { signs, seen, .. } = piece.facts;
    let alarm = match signs.level {
        Level::Plain => return 0.0,
        Level::Warning => p(5, 0.15),
        Level::Trouble => p(6, 0.55),
        Level::Error | Level::Fatal => 1.0,
    };
    alarm / (1.0 + p(7, 0.15) * doublings(seen.before) + p(8, 0.05) * doublings(seen.relatives.into()))
}

/// From 1 just above a verdict, or at the end, towards 0 far above.
fn nearness(log: &Log) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    let near = |distance: u64| p(9, 2500.0) / (p(9, 2500.0) + distance as f32);
    // What follows a failed step is mostly tidying up.
    let last_verdict = pieces.iter().rfind(|piece| piece.facts.signs.is_verdict);
    let end_weight = if last_verdict.is_some_and(|it| it.facts.step > 0) { p(10, 0.5) } else { 1.0 };
    let mut verdict: Option<&Facts> = None;
    let mut nearness = vec![0.0; pieces.len()];
    for (nearness, Piece { facts, .. }) in nearness.iter_mut().zip(pieces).rev() {
        if facts.signs.is_verdict && facts.seen.before < 3 {
            verdict = Some(facts);
        }
        let to_verdict = verdict.map_or(0.0, |verdict| {
            near(verdict.position - facts.position) * if verdict.step == facts.step { 1.0 } else { p(11, 0.3) }
        });
        *nearness = to_verdict.max(end_weight * near(log.position - facts.position));
    }
    nearness
}

/// Errors in a step that succeeded did no harm. In one that failed, the command matters, and so
/// does the first error, which often causes the rest.
fn weigh_by_step(log: &Log, alarm: &mut [f32]) {
    let mut start = 0;
    for step in log.excerpt.pieces.chunk_by(|a, b| a.facts.step == b.facts.step) {
        let alarm = &mut alarm[start..start + step.len()];
        start += step.len();
        if log.has_verdict && !step.iter().any(|piece| piece.facts.signs.is_verdict) {
            alarm.iter_mut().for_each(|alarm| *alarm *= p(12, 0.5));
            continue;
        }
        if step[0].facts.step > 0 {
            alarm[0] = alarm[0].max(p(13, 0.5));
        }
        if let Some(first) = step.iter().position(|piece| piece.facts.signs.level >= Level::Error) {
            alarm[first] = alarm[first].max(p(14, 0.9));
        }
    }
}

/// Gives each line a share of the alarm near it: nearly all within one message or stack trace, and
/// otherwise more after an error than before.
fn spread(log: &Log, alarm: &[f32]) -> Vec<f32> {
    // Cut off, since arithmetic on ever smaller numbers gets slow.
    let fade = |score: f32, share: f32| if score > 0.01 { score * share } else { 0.0 };
    let (mut scores, mut carried) = (alarm.to_vec(), 0.0);
    for (at, Piece { facts: Facts { signs, .. }, .. }) in log.excerpt.pieces.iter().enumerate() {
        let share = match signs {
            _ if !log.excerpt.follows(at) => 0.0,
            _ if signs.is_routine => p(15, 0.5),
            _ if signs.continues || signs.is_blank => p(16, 0.97),
            _ => p(17, 0.85),
        };
        carried = fade(carried, share);
        scores[at] = scores[at].max(carried);
        if !signs.is_verdict {
            carried = scores[at];
        }
    }
    carried = 0.0;
    for (at, Piece { facts: Facts { signs, .. }, .. }) in log.excerpt.pieces.iter().enumerate().rev() {
        let share = match signs {
            _ if !log.excerpt.follows(at + 1) => 0.0,
            _ if signs.is_routine => p(15, 0.5),
            _ if signs.continues || signs.is_blank => p(18, 0.9),
            _ => p(19, 0.75),
        };
        carried = fade(carried, share).max(alarm[at]);
        scores[at] = scores[at].max(carried);
    }
    scores
}
