//! Weighs the chunks of a file against each other.
//!
//! The weights are log-odds, fitted like those of files, to the lines that the fixes changed.

use crate::bm25::{PARTS, Scores, dot};
use crate::project::{Project, Scale};
use crate::stems::hash;
use document::Role;
use syntax::Kind;

/// How the parts of the question add up to one measure of a chunk's match.
const MATCH: Scores = [1.0, 0.7, 0.4, 0.3, 0.3, 0.3, 0.3, 0.3];
const TEXT: Scores = [0.9, 0.5, 0.05, 0.0, 0.35, 0.0, 0.0, 0.2];
/// Names are scored as if they were chunks of this length.
const NAME_BYTES: usize = 400;

/// The BM25 of each chunk of a file.
pub(crate) fn chunk_scores(project: &Project, file: usize) -> impl Iterator<Item = Scores> {
    let summary = project.files[file];
    summary
        .chunks
        .iter()
        .map(|chunk| project.chunks.score(summary.hits_in(chunk), chunk.bytes.len()))
}

/// How well a definition's name matches the title, and the rest of the question.
fn name_match(project: &Project, file: usize, definition: u32) -> (f32, f32) {
    let summary = project.files[file];
    let hits = summary.hits_in_name(&summary.definitions[definition as usize]);
    if hits.is_empty() {
        return (0.0, 0.0);
    }
    let scores = project.chunks.score(hits, NAME_BYTES);
    ((scores[0] / 10.0).sqrt(), ((scores[1] + scores[2]) / 20.0).sqrt())
}

/// What a file's chunks say of the file.
#[derive(Default)]
pub(crate) struct BestChunks {
    /// The best match, counting the names of the chunk's function and class.
    pub function: f32,
    /// The most of the title that one chunk covers.
    pub coverage: f32,
}

impl BestChunks {
    pub fn of(project: &Project, file: usize, scale: &Scale<PARTS>) -> Self {
        let (summary, is_wanted) = (project.files[file], project.is_wanted(file));
        let mut best = Self::default();
        for chunk in summary.chunks.iter().filter(|chunk| !summary.hits_in(chunk).is_empty()) {
            let scores = project.chunks.score(summary.hits_in(chunk), chunk.bytes.len());
            let matched = dot(&scale.apply(&scores, is_wanted), &MATCH);
            let names = chunk.owner.map_or(0.0, |owner| {
                let (title, body) = name_match(project, file, owner);
                let parent = summary.definitions[owner as usize].parent;
                title + 0.5 * (body + parent.map_or(0.0, |it| name_match(project, file, it).0))
            });
            best.function = best.function.max(matched.sqrt() + names);
            best.coverage = best.coverage.max(project.coverage(summary.hits_in(chunk)));
        }
        best
    }
}

/// The log-odds of each chunk of a file.
pub(crate) fn chunk_odds(project: &Project, file: usize, scale: &Scale<PARTS>) -> Vec<f32> {
    let (summary, places) = (project.files[file], &project.pointed[file].places);
    let (is_code, is_wanted) = (summary.language.is_code(), project.is_wanted(file));
    let named = |definition: u32| {
        project.symbols.named(summary, &summary.definitions[definition as usize], &project.text)
    };
    let scaled = chunk_scores(project, file).map(|scores| scale.apply(&scores, is_wanted));
    let (mut odds, matches): (Vec<_>, Vec<_>) =
        scaled.map(|scores| (dot(&scores, &TEXT), dot(&scores, &MATCH))).unzip();
    let best_match = matches.iter().copied().fold(0.0, f32::max);
    // Some languages keep tests in a module beside the code.
    let inline_tests = hash(b"tests");
    for (at, (chunk, odds)) in summary.chunks.iter().zip(&mut odds).enumerate() {
        let around: f32 =
            [at.wrapping_sub(1), at + 1].iter().filter_map(|&next| matches.get(next)).sum();
        *odds += 0.6 * matches[at].sqrt() + 1.8 * matches[at] / (best_match + 0.05) + 0.25 * around;
        *odds += 0.37 * (chunk.bytes.len() as f32 + 20.0).ln();

        let near = places.iter().filter(|place| place.line > 0).map(|place| {
            let below = place.line.saturating_sub(chunk.lines.end);
            let distance = chunk.lines.start.saturating_sub(place.line).max(below);
            place.weight.sqrt() / (1.0 + distance as f32 / 20.0)
        });
        *odds += 2.4 * near.fold(0.0, f32::max);

        let Some(owner) = chunk.owner else {
            // Imports and constants change along with the functions that need them.
            *odds += f32::from(is_code) * (1.8 + 0.45 * f32::from(at == 0));
            continue;
        };
        let (definition, own) = (&summary.definitions[owner as usize], named(owner));
        let (title, body) = name_match(project, file, owner);
        *odds += title + 0.4 * body + 0.6 * own.title + 0.85 * own.at_all;
        *odds +=
            if definition.kind == Kind::Function { 0.75 } else { -0.45 * (own.title + own.body) };
        *odds += 0.15 * f32::from(definition.chunk as usize != at);
        let frames = places.iter().filter(|place| place.function == Some(definition.name));
        *odds += 0.7 * frames.map(|place| place.weight.sqrt()).fold(0.0, f32::max);
        if let Some(parent) = definition.parent {
            let (outer, (title, body)) = (named(parent), name_match(project, file, parent));
            if summary.definitions[parent as usize].name == inline_tests {
                *odds += 4.0 * project.query.intent.asks_for(Role::Test) - 2.5;
            }
            *odds += 0.1 + 1.4 * title + 0.25 * body + outer.body + 0.7 * outer.at_all * own.at_all;
        }
    }
    odds
}
