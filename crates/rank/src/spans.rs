//! Weighs the chunks of a file against each other.
//!
//! The weights are log-odds, fitted like those of files, to the lines that the fixes changed.

use crate::bm25::{PARTS, Scale, Scores, dot, greater};
use crate::definition::Kind;
use crate::named::Named;
use crate::project::Project;
use crate::role::Role;
use crate::words::hash;

/// How the parts of the question add up to one measure of a chunk's match.
const MATCH: Scores = [1.0, 0.7, 0.4, 0.3, 0.3, 0.3, 0.3, 0.3];
const TEXT: Scores = [0.9, 0.5, 0.05, 0.0, 0.35, 0.0, 0.0, 0.2];
/// Names are scored as if they were chunks of this length.
const NAME_BYTES: usize = 400;

pub(crate) struct ChunkOdds {
    pub odds: Vec<f32>,
    /// For each part of the question, the best score of any chunk.
    pub best: Scores,
    pub best_function: f32,
    /// The mean match of the three chunks after the best.
    pub next_best: f32,
}

/// The BM25 of each chunk of a file.
pub(crate) fn chunk_scores(project: &Project, file: usize) -> impl Iterator<Item = Scores> {
    let summary = project.files[file];
    summary
        .chunks
        .iter()
        .map(|chunk| project.chunks.score(summary.hits_in(chunk), chunk.bytes.len()))
}

impl ChunkOdds {
    /// `named` has an entry for each of the file's definitions.
    pub fn of(project: &Project, file: usize, named: &[Named], scale: &Scale<PARTS>) -> Self {
        let (summary, places) = (project.files[file], &project.pointed[file].places);
        let (is_code, is_wanted) = (summary.syntax.is_code(), project.is_wanted(file));
        let (mut best, mut odds, mut matches) = ([0.0; PARTS], Vec::new(), Vec::new());
        for scores in chunk_scores(project, file) {
            best = greater(best, &scores);
            let scaled = scale.apply(&scores, is_wanted);
            odds.push(dot(&scaled, &TEXT));
            matches.push(dot(&scaled, &MATCH));
        }
        let name_match = |definition: usize| {
            let scores = project
                .chunks
                .score(summary.hits_in_name(&summary.definitions[definition]), NAME_BYTES);
            ((scores[0] / 10.0).sqrt(), ((scores[1] + scores[2]) / 20.0).sqrt())
        };
        let best_match = matches.iter().copied().fold(0.0, f32::max);
        let mut best_function = 0.0f32;
        // Some languages keep tests in a module beside the code.
        let inline_tests = hash(b"tests");
        for (at, (chunk, odds)) in summary.chunks.iter().zip(&mut odds).enumerate() {
            let around: f32 =
                [at.wrapping_sub(1), at + 1].iter().filter_map(|&next| matches.get(next)).sum();
            let mut function = matches[at].sqrt();
            *odds += 0.6 * function + 1.8 * matches[at] / (best_match + 0.05) + 0.25 * around;
            *odds += 0.37 * (chunk.bytes.len() as f32 + 20.0).ln();

            let near = places.iter().filter(|place| place.line > 0).map(|place| {
                let distance = chunk
                    .lines
                    .start
                    .saturating_sub(place.line)
                    .max(place.line.saturating_sub(chunk.lines.end));
                place.weight.sqrt() / (1.0 + distance as f32 / 20.0)
            });
            *odds += 2.4 * near.fold(0.0, f32::max);

            if let Some(owner) = chunk.owner.map(|owner| owner as usize) {
                let (definition, own, (title, body)) =
                    (&summary.definitions[owner], named[owner], name_match(owner));
                function += title + 0.5 * body;
                *odds += title + 0.4 * body + 0.6 * own.title + 0.85 * own.at_all;
                *odds += if definition.kind == Kind::Function {
                    0.75
                } else {
                    -0.45 * (own.title + own.body)
                };
                *odds += 0.15 * f32::from(definition.chunk as usize != at);
                let frames = places.iter().filter(|place| place.function == Some(definition.name));
                *odds += 0.7 * frames.map(|place| place.weight.sqrt()).fold(0.0, f32::max);
                if let Some(parent) = definition.parent.map(|parent| parent as usize) {
                    let (outer, (title, body)) = (named[parent], name_match(parent));
                    function += 0.5 * title;
                    if summary.definitions[parent].name == inline_tests {
                        *odds += 4.0 * project.query.intent.asks_for(Role::Test) - 2.5;
                    }
                    *odds += 0.1
                        + 1.4 * title
                        + 0.25 * body
                        + outer.body
                        + 0.7 * outer.at_all * own.at_all;
                }
            } else if is_code {
                // Imports and constants change along with the functions that need them.
                *odds += 1.8 + 0.45 * f32::from(at == 0);
            }
            best_function = best_function.max(function);
        }
        if matches.len() > 4 {
            matches.select_nth_unstable_by(4, |a, b| b.total_cmp(a));
        }
        let next_best = (matches.iter().take(4).sum::<f32>() - best_match) / 3.0;
        Self { odds, best, best_function, next_best }
    }
}
