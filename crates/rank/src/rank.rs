//! Orders files by their relevance to a question.

use crate::bm25::{PARTS, Scale, greater};
use crate::project::Project;
use crate::query::Query;
use crate::ranked::{Ranked, in_path_order, softmax};
use crate::reasons::reasons;
use crate::role::Role;
use crate::scan::Summary;
use crate::signals::{self, Signals};
use crate::spans::{ChunkOdds, chunk_scores};
use crate::spread::spread;

/// The files that match `query`, best first, and in path order where they tie.
///
/// # Panics
/// It may if the summaries were scanned for another question.
pub fn rank(query: &Query, summaries: &[Summary]) -> Vec<Ranked> {
    let (files, indexes) = in_path_order(summaries);
    let project = Project::new(query, &files);
    let best_chunk = |file| {
        chunk_scores(&project, file).fold([0.0; PARTS], |best, scores| greater(best, &scores))
    };
    let best_chunks: Vec<_> = (0..files.len()).map(best_chunk).collect();
    let scale = Scale::new(&project, best_chunks.iter(), 8.0);

    let weigh = |(file, summary): (usize, &&Summary)| {
        let name = |definition| project.symbols.named(summary, definition, &project.text);
        let named: Vec<_> = summary.definitions.iter().map(name).collect();
        let chunks = ChunkOdds::of(&project, file, &named, &scale);
        (Signals::of(&project, file, &named, &chunks), chunks)
    };
    let (signals, mut chunks): (Vec<_>, Vec<_>) = files.iter().enumerate().map(weigh).unzip();
    let mut odds = signals::odds(&project, &signals);
    let mut received = spread(&project, &odds, &mut chunks);
    odds.iter_mut().zip(&received).for_each(|(odds, received)| *odds += received.odds());

    let matches = |&file: &usize| {
        // Settings seldom use the words that people have for them.
        let is_asked_config = files[file].role == Role::Config && project.is_wanted(file);
        let has_terms = !files[file].text_hits().is_empty() || !files[file].path_hits().is_empty();
        has_terms || project.pointed[file].path > 0.0 || is_asked_config
    };
    let mut order: Vec<_> = (0..files.len()).filter(matches).collect();
    order.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
    let scores = softmax(order.iter().map(|&file| odds[file]));
    let ranked = order.iter().zip(scores).map(|(&file, score)| {
        let reasons =
            reasons(&project, file, received[file].reason.take().map(|(_, reason)| reason));
        Ranked::new(
            indexes[file],
            files[file],
            score,
            reasons,
            &softmax(chunks[file].odds.iter().copied()),
        )
    });
    ranked.collect()
}
