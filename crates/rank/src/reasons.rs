//! Puts into words why a file matches the question.

use crate::project::Project;
use crate::query::Shape;
use crate::ranked::Reason;
use crate::scan::Hit;

const MOST_WORDS: usize = 5;

pub(crate) fn reasons(project: &Project, file: usize, link: Option<Reason>) -> Vec<Reason> {
    let (query, summary, pointed) = (project.query, project.files[file], &project.pointed[file]);
    let words = |hits: &[Hit]| {
        let terms = hits.iter().map(|&hit| (&query.terms[hit.term()], project.text.rarity(hit)));
        let single = terms.filter(|(term, _)| matches!(term.shape, Shape::Word | Shape::Name));
        best_words(
            project,
            single.map(|(term, rarity)| {
                (term.symbol as usize, rarity * (1.0 + f32::from(term.in_title)))
            }),
        )
    };
    let named = summary
        .definitions
        .iter()
        .map(|definition| project.symbols.named(summary, definition, &project.text));
    let defined = named
        .filter(|named| named.at_all > 0.0)
        .map(|named| (named.symbol, named.title + named.body));
    let is_triple = |hit: &&Hit| query.terms[hit.term()].shape == Shape::Triple;
    let is_quoted = summary
        .chunks
        .iter()
        .any(|chunk| summary.hits_in(chunk).iter().filter(is_triple).count() >= 2);
    let reasons = [
        (pointed.path > 0.0 || pointed.module > 0.0).then_some(Reason::Named),
        pointed.places.iter().find(|place| place.line > 0).map(|place| Reason::Line(place.line)),
        best_words(project, defined).map(Reason::Defines),
        (query.intent.asks_for(summary.role) == 1.0).then_some(Reason::AskedFor(summary.role)),
        words(summary.path_hits()).map(Reason::Path),
        is_quoted.then_some(Reason::Quoted),
        words(summary.text_hits()).map(Reason::Words),
        link,
    ];
    reasons.into_iter().flatten().collect()
}

/// The weightiest of some words of the question, each once, if there are any.
fn best_words(
    project: &Project,
    symbols: impl Iterator<Item = (usize, f32)>,
) -> Option<Vec<String>> {
    let mut best: Vec<(usize, f32)> = Vec::new();
    for (symbol, weight) in symbols {
        let place = best.partition_point(|&(_, other)| other >= weight);
        if place < MOST_WORDS && best[..place].iter().all(|&(other, _)| other != symbol) {
            best.retain(|&(other, _)| other != symbol);
            best.insert(place, (symbol, weight));
            best.truncate(MOST_WORDS);
        }
    }
    let text = |&(symbol, _): &(usize, f32)| project.query.symbols[symbol].text.to_string();
    (!best.is_empty()).then(|| best.iter().map(text).collect())
}
