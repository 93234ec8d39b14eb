//! Scores for the log of a build or of tests: errors, what surrounds them, what comes just
//! before the failure is announced, and the rare kinds of line.

use super::facts::{Facts, Log};
use super::rarity::rarity;
use super::signs::{Level, Signs};
use super::template::doublings;
use crate::excerpt::Piece;
use crate::query::Query;

// The shares in this file were set on the benchmark in docs/shrink.md.

/// How many bytes above a verdict its pull has fallen to a half.
const REACH: f32 = 1800.0;
/// In lines.
const LONGEST_RAISED: usize = 50;

pub fn scores(log: &Log, query: &Query) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    let nearness = nearness(log);
    let has_few_times = log.timed < 2 * log.untimed;
    let alarm =
        |(piece, near): (_, &f32)| alarm(piece, has_few_times) * (1.0 - 0.3 * (1.0 - near.sqrt()));
    let mut alarm: Vec<f32> = pieces.iter().zip(&nearness).map(alarm).collect();
    share_with_reasons(pieces, &mut alarm);
    let first_error = weigh_by_step(log, &mut alarm);
    // Where tests failed, the errors before the first report were only logged on the way.
    let first_report = first_error.and_then(|first| {
        let step =
            pieces[first..].iter().take_while(|it| it.facts.step == pieces[first].facts.step);
        let find = |is: fn(&Signs) -> bool| step.clone().position(|it| is(&it.facts.signs));
        Some(
            first
                + find(|it| it.heads_failure)
                    .or_else(|| find(|it| it.fails_test && !it.is_verdict))?,
        )
    });
    for (alarm, piece) in alarm.iter_mut().zip(pieces).filter(|(_, it)| it.facts.words != 0) {
        *alarm += 1.2 * query.weight(piece.facts.words);
    }

    let mut scores = spread(log, &alarm);
    // Where nothing failed, rare lines are all that there is to go by.
    let has_failed = log.has_verdict || first_error.is_some();
    let (dimming, raising) = if has_failed { (0.5, 0.4) } else { (0.7, 1.0) };
    let rarity = rarity(log);
    for (at, score) in scores.iter_mut().enumerate() {
        let commonness = if pieces[at].facts.signs.is_frame { 0.0 } else { 1.0 - rarity[at] };
        *score += 0.7 * nearness[at] * (1.0 - dimming * commonness);
    }
    dim_repeats(log, &mut scores);
    smooth(log, &mut scores);
    // The fewer rare lines there are, the more each of them tells.
    let rare = pieces.iter().zip(&rarity).filter(|(_, rarity)| **rarity > 0.7);
    let floor = raising / (1.0 + rare.map(|(it, _)| it.length as f32).sum::<f32>() / 7000.0);
    scores.iter_mut().zip(rarity).for_each(|(score, it)| *score = score.max(floor * it * it));
    // A reader wants to know where it first went wrong, and how it ended.
    if let Some(first) = first_error {
        scores[first] += 0.6;
    }
    if let Some(first) = first_report.or(first_error) {
        raise_message(log, &mut scores, first);
    }
    if let Some(last) = scores.last_mut() {
        *last += 0.5;
    }
    scores
}

/// The first errors in the report of a failed test are its reason, and worth more than its heading,
/// however much source code is quoted between them.
fn share_with_reasons(pieces: &[Piece<Facts>], alarm: &mut [f32]) {
    for head in (0..pieces.len()).filter(|&at| pieces[at].facts.signs.heads_failure) {
        let signs = |at: &usize| pieces[*at].facts.signs;
        let report = (head + 1..pieces.len())
            .take(100)
            .take_while(|at| !signs(at).heads_failure && !signs(at).is_routine);
        for at in report.filter(|at| signs(at).level >= Level::Error).take(2) {
            alarm[at] = alarm[at].max(1.05 * alarm[head]);
        }
    }
}

/// Raises the whole of the message that starts at `first`. One failure in full tells more than the
/// first lines of many.
fn raise_message(log: &Log, scores: &mut [f32], first: usize) {
    let mut floor: f32 = 1.2;
    for (at, piece) in log.excerpt.pieces.iter().enumerate().skip(first).take(LONGEST_RAISED) {
        let signs = piece.facts.signs;
        let goes_on = signs.continues || signs.is_blank || piece.offset > 0;
        if at > first && (signs.heads_failure || signs.is_routine || !log.excerpt.follows(at)) {
            break;
        }
        floor *= if goes_on || signs.level >= Level::Trouble { 0.998 } else { 0.9 };
        scores[at] = scores[at].max(floor);
    }
}

/// Dims routine lines, and messages that say what earlier ones said. A message is dimmed as one,
/// so that a stack trace does not lose the frames that it shares with others.
fn dim_repeats(log: &Log, scores: &mut [f32]) {
    let goes_on =
        |before: &Piece<Facts>, Piece { facts: Facts { signs, .. }, offset, .. }: &Piece<Facts>| {
            let is_quoted = before.facts.signs.level >= Level::Error;
            let is_more = (signs.continues || is_quoted) && signs.level < Level::Error
                || signs.is_blank
                || *offset > 0;
            is_more && signs.is_routine == before.facts.signs.is_routine
        };
    let mut scores = scores.iter_mut();
    for message in log.excerpt.pieces.chunk_by(goes_on) {
        let written = message.iter().filter(|piece| !piece.facts.signs.is_blank);
        let repeats: f32 = written
            .clone()
            .map(|piece| {
                doublings(piece.facts.seen.before)
                    + 0.5 * doublings(piece.facts.seen.relatives.into())
            })
            .sum();
        let share = 1.0 / (1.0 + 0.05 * repeats / written.count().max(1) as f32);
        for (piece, score) in message.iter().zip(&mut scores).filter(|(it, _)| it.facts.words == 0)
        {
            *score *= if piece.facts.signs.is_routine { 0.3 } else { share };
            if piece.offset > 0 {
                *score *= if piece.facts.signs.level >= Level::Error { 0.9 } else { 0.6 };
            }
        }
    }
}

/// A passage reads better than scattered lines, and needs fewer marks. So a dip of a line or two is
/// filled, and a line with no sign of its own is never kept alone.
fn smooth(log: &Log, scores: &mut [f32]) {
    let pieces = &log.excerpt.pieces;
    for at in 1..scores.len().saturating_sub(1) {
        let Facts { signs, words, .. } = pieces[at].facts;
        if signs.level < Level::Trouble
            && words == 0
            && pieces[at].facts.step == pieces[at - 1].facts.step
        {
            scores[at] = scores[at].min(scores[at - 1].max(scores[at + 1]));
        }
    }
    for at in (1..scores.len().saturating_sub(1)).filter(|&at| pieces[at].offset == 0) {
        let after = scores[at + 1].max(scores.get(at + 2).copied().unwrap_or(0.0));
        scores[at] = scores[at].max(scores[at - 1].min(after));
    }
}

/// How much a line looks like a cause by itself. The tenth of a kind tells less than the first.
fn alarm(piece: &Piece<Facts>, has_few_times: bool) -> f32 {
    let Facts { signs, seen, .. } = piece.facts;
    let alarm = match signs.level {
        Level::Plain => return 0.0,
        Level::Warning => 0.3,
        Level::Trouble => 0.5,
        Level::Error | Level::Fatal if signs.fails_test && !signs.is_verdict => 1.8,
        Level::Error | Level::Fatal if signs.heads_failure => 1.5,
        Level::Error | Level::Fatal => 1.0,
    };
    // Programs under test log errors that their tests expect, and those lines have a time.
    let alarm = if signs.has_time && has_few_times { alarm * 0.7 } else { alarm };
    alarm / (1.0 + 0.15 * doublings(seen.before) + 0.05 * doublings(seen.relatives.into()))
}

/// From 1 just above a verdict, or at the end, towards 0 far above.
fn nearness(log: &Log) -> Vec<f32> {
    let pieces = &log.excerpt.pieces;
    let near = |distance: u64| REACH / (REACH + distance as f32);
    // What follows a failed step is mostly tidying up.
    let last_verdict = pieces.iter().rfind(|piece| piece.facts.signs.is_verdict);
    let end_weight = if last_verdict.is_some_and(|it| it.facts.step > 0) { 0.5 } else { 1.0 };
    let mut verdict: Option<&Facts> = None;
    let mut nearness = vec![0.0; pieces.len()];
    for (nearness, Piece { facts, .. }) in nearness.iter_mut().zip(pieces).rev() {
        if facts.signs.is_verdict && facts.seen.before < 3 {
            verdict = Some(facts);
        }
        let to_verdict = verdict.map_or(0.0, |verdict| {
            near(verdict.position - facts.position)
                * if verdict.step == facts.step { 1.0 } else { 0.3 }
        });
        *nearness = to_verdict.max(end_weight * near(log.position - facts.position));
    }
    nearness
}

/// Errors in a step that succeeded did no harm. In one that failed, the command matters, and so
/// does the first error, which often causes the rest. Returns the first of those.
fn weigh_by_step(log: &Log, alarm: &mut [f32]) -> Option<usize> {
    let (mut start, mut first_error) = (0, None);
    for step in log.excerpt.pieces.chunk_by(|a, b| a.facts.step == b.facts.step) {
        let alarm = &mut alarm[start..start + step.len()];
        start += step.len();
        let verdict = step.iter().rposition(|piece| piece.facts.signs.is_verdict);
        if log.has_verdict && log.step > 0 {
            let harmless = &mut alarm[verdict.map_or(0, |at| at + 1)..];
            harmless.iter_mut().for_each(|alarm| *alarm *= 0.5);
            if verdict.is_none() {
                continue;
            }
            alarm[0] = alarm[0].max(0.5);
        }
        if let Some(first) = step.iter().position(|piece| piece.facts.signs.level >= Level::Error) {
            alarm[first] = alarm[first].max(0.9);
            first_error.get_or_insert(start - step.len() + first);
        }
    }
    first_error
}

/// Gives each line a share of the alarm near it: nearly all within one message or stack trace, and
/// otherwise more after an error than before.
fn spread(log: &Log, alarm: &[f32]) -> Vec<f32> {
    // Cut off, since arithmetic on ever smaller numbers gets slow.
    let fade = |score: f32, share: f32| if score > 0.01 { score * share } else { 0.0 };
    let (mut scores, mut carried) = (alarm.to_vec(), 0.0);
    // An error is most often followed by the line that it is about, indented or not.
    let mut is_after_error = false;
    for (at, Piece { facts: Facts { signs, .. }, .. }) in log.excerpt.pieces.iter().enumerate() {
        let share = match signs {
            _ if !log.excerpt.follows(at) => 0.0,
            _ if signs.is_routine => 0.5,
            _ if signs.is_frame => 0.995,
            _ if signs.level == Level::Warning && !signs.continues => 0.6,
            _ if signs.continues || signs.is_blank => 0.97,
            _ if is_after_error => 0.99,
            _ => 0.85,
        };
        carried = fade(carried, share);
        scores[at] = scores[at].max(carried);
        is_after_error = signs.level >= Level::Error || signs.is_blank && is_after_error;
        if !signs.is_verdict {
            carried = scores[at];
        }
    }
    // Whether the line below goes on from this one, and whether a failed test is being followed up.
    let (mut carried, mut is_continued, mut is_above_test) = (0.0, false, false);
    for (at, Piece { facts: Facts { signs, .. }, .. }) in
        log.excerpt.pieces.iter().enumerate().rev()
    {
        let share = match signs {
            _ if !log.excerpt.follows(at + 1) => 0.0,
            _ if signs.is_routine => 0.5,
            _ if is_above_test => 0.9,
            _ if is_continued || signs.continues || signs.is_blank => 0.9,
            _ => 0.75,
        };
        carried = fade(carried, share);
        if alarm[at] > carried {
            (carried, is_above_test) = (alarm[at], signs.fails_test && !is_continued);
        }
        is_continued = signs.continues;
        scores[at] = scores[at].max(carried);
    }
    scores
}
