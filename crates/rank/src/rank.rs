//! Orders files by their relevance to a question.

use std::borrow::Borrow;

use crate::bm25::{PARTS, greater};
use crate::project::{Project, Scale};
use crate::query::Query;
use crate::ranked::{Ranked, in_path_order, softmax};
use crate::reasons::reasons;
use crate::scan::Summary;
use crate::signals::{self, Signals};
use crate::spans::{BestChunks, chunk_odds, chunk_scores};
use crate::spread::{Received, spread};

/// The files that match `query`, best first, and in path order where they tie.
///
/// # Panics
/// It may if the summaries were scanned for another question.
pub fn rank(query: &Query, summaries: &[Summary]) -> Vec<Ranked> {
    Ranking::new(query, summaries).explained().collect()
}

/// The order that [`rank`] gives, with the reasons and spans left until they are asked for.
pub struct Ranking<'a> {
    project: Project<'a>,
    /// The files that match, best first, with their scores.
    order: Vec<(usize, f32)>,
    /// For each file, its index among the summaries, and what other files pass to it.
    indexes: Vec<usize>,
    received: Vec<Received>,
    /// That of the chunks.
    scale: Scale<PARTS>,
}

impl<'a> Ranking<'a> {
    /// # Panics
    /// It may if the summaries were scanned for another question.
    pub fn new(query: &'a Query, summaries: &'a [impl Borrow<Summary>]) -> Self {
        Self::beside(query, summaries, &[])
    }

    /// The `others` are not ranked, but tell how rare each word is.
    pub fn beside(
        query: &'a Query,
        summaries: &'a [impl Borrow<Summary>],
        others: &[&Summary],
    ) -> Self {
        let (files, indexes) = in_path_order(summaries);
        let project = Project::new(query, files, others);
        let files = &project.files;
        let best_chunk = |file| {
            chunk_scores(&project, file).fold([0.0; PARTS], |best, scores| greater(best, &scores))
        };
        let best_chunks: Vec<_> = (0..files.len()).map(best_chunk).collect();
        let scale = Scale::new(&project, best_chunks.iter().enumerate(), 8.0);

        let weigh = |&file: &usize| {
            Signals::of(&project, file, best_chunks[file], &BestChunks::of(&project, file, &scale))
        };
        let signals: Vec<_> = project.matching.iter().map(weigh).collect();
        let mut odds = signals::odds(&project, &signals);
        let received = spread(&project, &odds, &scale);
        odds.iter_mut().zip(&received).for_each(|(odds, received)| *odds += received.odds());

        let mut order = project.matching.clone();
        order.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
        let scores = softmax(order.iter().map(|&file| odds[file]));
        Self { project, order: order.into_iter().zip(scores).collect(), indexes, received, scale }
    }

    /// The index of each matching file among the summaries, best first.
    pub fn files(&self) -> impl ExactSizeIterator<Item = usize> {
        self.order.iter().map(|&(file, _)| self.indexes[file])
    }

    /// The same files, with all that is known of each.
    pub fn explained(&self) -> impl ExactSizeIterator<Item = Ranked> {
        self.order.iter().map(|&(file, score)| {
            let (summary, received) = (self.project.files[file], &self.received[file]);
            let link = received.reason.clone().map(|(_, reason)| reason);
            let mut odds = chunk_odds(&self.project, file, &self.scale);
            for (chunk, odds) in summary.chunks.iter().zip(&mut odds) {
                let name = chunk.owner.map(|owner| summary.definitions[owner as usize].name);
                *odds += name.map_or(0.0, |name| received.odds_of(name));
            }
            let (reasons, shares) =
                (reasons(&self.project, file, link), softmax(odds.iter().copied()));
            Ranked::new(self.indexes[file], summary, score, reasons, &shares)
        })
    }
}
