//! The best lines of one source, within a number of tokens.

use base::{Count, Result};
use rank::{Query, Scanner, Span};

use super::excerpt::{Kept, Lines, MARK_BYTES, Run};
use super::parts::{Part, parts};
use super::search::{self, Attempt, MOST_MISSES};
use super::source::Source;
use crate::item::Rendition;
use crate::section::Level;

/// An excerpt or an outline of at most `most` tokens. Nothing, if no line fits. If the source
/// `is_outlined`, it is the start of its outline.
pub fn best_lines(
    source: &Source,
    is_outlined: bool,
    query: &Query,
    most: u64,
    counter: &mut dyn Count,
) -> Result<Option<Rendition>> {
    let (lines, only_outline) = (source.lines(), source.outline_if(is_outlined));
    let part = |run: &Run| Part { runs: vec![run.clone()], density: 0.0 };
    let (parts, is_steered) = match only_outline {
        Some(outline) => (outline.runs().iter().map(part).collect(), true),
        None => parts_of(source, query),
    };
    // With nothing to steer by, the shape of the whole says more than its start.
    let outline = source.outline_if(!is_steered);
    let found = search::fullest(most, 2 * lines.bytes(0..lines.count()) + 64, |room| {
        let start = outline.filter(|it| it.bytes(&lines) <= room).cloned().unwrap_or_default();
        let (kept, is_complete) = take(start.clone(), &parts, &lines, room);
        let is_outline = only_outline.is_some() || kept.runs() == start.runs();
        let level = if is_outline { Level::Outline } else { Level::Excerpt };
        let write = || kept.write(&lines, level).unwrap_or_else(|| source.whole());
        let made = (!kept.is_empty()).then(write);
        let tokens = made.as_ref().map_or(Ok(0), |made| counter.count(&made.text))?;
        Ok(Attempt { made, tokens, is_complete })
    })?;
    Ok(found.flatten())
}

/// `kept` with those of `parts` that fit in `room` bytes, and whether that is all of them.
fn take(mut kept: Kept, parts: &[Part], lines: &Lines, room: usize) -> (Kept, bool) {
    let mut misses = 0;
    for part in parts {
        let more = kept.with(&part.runs);
        if more.bytes(lines) <= room {
            kept = more;
            continue;
        }
        if kept.is_empty() {
            // Not even the best part fits, so its first lines must do.
            let Run { start, end } = part.runs[0];
            let fits = |&end: &usize| lines.bytes(start..end) + 2 * MARK_BYTES <= room;
            let first_lines = start..(start..end).take_while(fits).last().unwrap_or(start);
            kept = Kept::of(&[first_lines]);
        }
        misses += 1;
        if misses > MOST_MISSES {
            break;
        }
    }
    (kept, misses == 0)
}

/// The best first, and whether a question or a change has ordered them.
fn parts_of(source: &Source, query: &Query) -> (Vec<Part>, bool) {
    let parts = |spans| parts(&source.lines(), spans, source.is_code());
    if let Some(spans) = spans_by_change(source) {
        return (parts(&spans), true);
    }
    if !source.spans.is_empty() {
        return (parts(&source.spans), true);
    }
    let alone = [Scanner::new(query).scan(&source.path().to_string_lossy(), source.text())];
    let (matched, overview) = (rank::rank(query, &alone).pop(), rank::overview(&alone).pop());
    let mut parts =
        matched.iter().chain(&overview).next().map_or(Vec::new(), |it| parts(&it.spans));
    if matched.is_none() {
        parts.sort_by_key(|part| part.runs[0].start);
    }
    (parts, matched.is_some())
}

/// The functions of a changed file, in order. Those that have changed score highest.
fn spans_by_change(source: &Source) -> Option<Vec<Span>> {
    let changed = Some(&source.item.lines).filter(|lines| !lines.is_empty())?;
    let alone =
        Scanner::new(&Query::default()).scan(&source.path().to_string_lossy(), source.text());
    let mut spans = rank::overview(&[alone]).pop()?.spans;
    for span in &mut spans {
        let next = changed.get(changed.partition_point(|it| it.end() < span.lines.start()));
        let has_changed = next.is_some_and(|it| it.start() <= span.lines.end());
        span.score = if has_changed { 1e6 } else { 1.0 };
    }
    Some(spans)
}
