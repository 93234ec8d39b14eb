//! Source code: the bodies of functions go, the longest first, and then the outline's inner levels.

use std::ops::Range;
use std::path::Path;

use document::Language;
use syntax::{Lines, Structure};

use crate::excerpt::{Excerpt, Numbering, Unit};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Words;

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
    let language =
        Language::of(&job.name.unwrap_or(Path::new("")).to_string_lossy(), text.as_bytes());
    let mut excerpt = Excerpt::new(job);
    for line in text.split_inclusive('\n') {
        let bare = line.trim_ascii_start();
        let indent = (!bare.is_empty()).then_some(line.len() - bare.len());
        let is_comment = language.is_comment(line.as_bytes());
        excerpt.push_next(line, |piece| Facts { indent, is_comment, words: job.query.see(piece) });
    }
    let structure = match language {
        // With no name to go by, it is read both ways that languages mark their functions.
        Language::Unknown => {
            let scans =
                [Language::Java, Language::Python].map(|it| Structure::scan(it, text.as_bytes()));
            scans.into_iter().max_by_key(|it| it.functions().count()).unwrap_or_default()
        }
        _ => Structure::of(language, text.as_bytes()),
    };
    // A structure counts lines from 0.
    let pieces_of = |lines: &Lines| {
        let first_after = |line| excerpt.pieces.partition_point(|it| it.line <= line as u64);
        first_after(lines.start)..first_after(lines.end)
    };
    let mut declares = vec![structure.outline.is_empty(); excerpt.pieces.len()];
    structure.outline.iter().for_each(|lines| declares[pieces_of(lines)].fill(true));
    let bodies = structure.functions().map(|it| pieces_of(&it.body)).filter(|it| !it.is_empty());

    // Each unit has a place: the lower, the sooner it is kept.
    let mut units: Vec<(f32, Range<usize>)> = Vec::new();
    let weight = |range: Range<usize>| {
        job.query.weight(excerpt.pieces[range].iter().fold(0, |all, it| all | it.facts.words))
    };
    let mut next = 0;
    for body in bodies.chain(std::iter::once(excerpt.pieces.len()..excerpt.pieces.len())) {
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
        next = next.max(body.end);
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
