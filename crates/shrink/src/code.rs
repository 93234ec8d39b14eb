//! Source code: the bodies of functions go, the longest first, and then the outline's inner levels.

use std::ops::Range;
use std::path::Path;

use outline::{Lines, Outliner};

use crate::excerpt::{Excerpt, Numbering, Unit};
use crate::input::Input;
use crate::job::Job;
use crate::query::Words;
use crate::stop::Stop;

#[derive(Clone, Copy)]
struct Facts {
    /// `None` for a blank line.
    indent: Option<usize>,
    is_comment: bool,
    words: Words,
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.copy_if_it_fits(input)? {
        return Ok(());
    }
    let text = input.hold_lines()?;
    let mut excerpt = Excerpt::new(job);
    for line in text.split_inclusive('\n') {
        let bare = line.trim_ascii_start();
        let indent = (!bare.is_empty()).then_some(line.len() - bare.len());
        let is_comment =
            ["//", "/*", "* ", "*/", "# ", "-- "].iter().any(|it| bare.starts_with(it));
        excerpt.push_next(line, |piece| Facts { indent, is_comment, words: job.query.see(piece) });
    }
    let outline = Outliner::new().outline(job.name.unwrap_or(Path::new("")), text.as_bytes());
    // Outlines count lines from 0.
    let pieces_of = |lines: &Lines| {
        let first_after = |line| excerpt.pieces.partition_point(|it| it.line <= line as u64);
        first_after(lines.start)..first_after(lines.end)
    };
    let mut declares = vec![outline.is_err(); excerpt.pieces.len()];
    let bodies = match outline {
        Ok(outline) => {
            outline.lines.iter().for_each(|lines| declares[pieces_of(lines)].fill(true));
            let bodies = outline.definitions.iter().map(|it| pieces_of(&it.body));
            bodies.filter(|body| !body.is_empty()).collect()
        }
        Err(_) => indented(&excerpt),
    };

    // Each unit has a place: the lower, the sooner it is kept.
    let mut units: Vec<(f32, Range<usize>)> = Vec::new();
    let weight = |range: Range<usize>| {
        job.query.weight(excerpt.pieces[range].iter().fold(0, |all, it| all | it.facts.words))
    };
    let mut next = 0;
    for body in
        bodies.into_iter().chain(std::iter::once(excerpt.pieces.len()..excerpt.pieces.len()))
    {
        let mut place = 0.0;
        for (at, piece) in excerpt.pieces[..body.start].iter().enumerate().skip(next) {
            // A blank line goes with the line above it.
            if let Some(indent) = piece.facts.indent {
                let is_minor = piece.facts.is_comment || piece.offset > 0 || !declares[at];
                place = indent.min(40) as f32 + if is_minor { 50.0 } else { 0.0 };
            }
            let asked = weight(at..at + 1);
            units.push((if asked > 0.3 { -10.0 - asked } else { place }, at..at + 1));
        }
        next = body.end;
        if !body.is_empty() {
            // The words may be in the function's name.
            let asked = weight(body.start.saturating_sub(1)..body.end);
            let place = if asked > 0.05 { 45.0 - asked } else { 100.0 + body.len() as f32 };
            units.push((place, body));
        }
    }
    units.sort_by(|a, b| a.0.total_cmp(&b.0));
    let units: Vec<Unit> = units.into_iter().map(|(_, pieces)| pieces.into()).collect();
    excerpt.write_best(job, &units, Numbering::Input)?;
    Ok(())
}

/// For a language with no grammar: what is indented under a line with parentheses, as signatures
/// have. What is under a class or a module is more of the outline.
fn indented(excerpt: &Excerpt<Facts>) -> Vec<Range<usize>> {
    let (pieces, mut bodies, mut at) = (&excerpt.pieces, Vec::new(), 0);
    while at < pieces.len() {
        let (head, text) = (pieces[at].facts, excerpt.text(&pieces[at]).trim_ascii());
        at += 1;
        let is_signature =
            (text.contains(')') || text.starts_with("def ") && !text.contains('(') || text == "{")
                && !text.split(' ').take(3).any(|word| word == "class");
        if is_signature && !head.is_comment {
            let inner = pieces[at..]
                .iter()
                .take_while(|it| it.facts.indent.is_none() || it.facts.indent > head.indent);
            let length = pieces[at..at + inner.count()]
                .iter()
                .rposition(|it| it.facts.indent.is_some())
                .map_or(0, |last| last + 1);
            bodies.extend((length > 0).then_some(at..at + length));
            at += length;
        }
    }
    bodies
}
