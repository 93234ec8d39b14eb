//! Plain text: the start and the end, and the places that hold a question's words.

use crate::excerpt::{Excerpt, Numbering, by_score};
use crate::input::{Input, Stop};
use crate::job::Job;
use crate::query::Words;

#[derive(Clone, Copy)]
struct Facts {
    bytes_before: u64,
    words: Words,
}

pub fn shrink(job: &mut Job, input: &mut Input) -> Result<(), Stop> {
    if job.copy_if_it_fits(input)? {
        return Ok(());
    }
    let (mut excerpt, mut bytes) = (Excerpt::new(job), 0);
    while let Some(part) = input.next_line_part()? {
        excerpt.push_next(part, |piece| {
            let bytes_before = bytes;
            bytes += piece.len() as u64;
            Facts { bytes_before, words: job.query.see(piece) }
        });
        if excerpt.is_full() {
            excerpt.thin(&scores(&excerpt, bytes, job));
        }
    }
    // A line of a converted PDF needs the mark of its page, so that a model can cite it.
    let is_mark = |at: &usize| excerpt.text(&excerpt.pieces[*at]).starts_with("# [page ");
    let pages: Vec<usize> = (0..excerpt.pieces.len()).filter(is_mark).collect();
    let mut units = by_score(&scores(&excerpt, bytes, job));
    for unit in &mut units {
        unit.needs[0] =
            pages[..pages.partition_point(|&at| at < unit.pieces.start)].last().copied();
    }
    excerpt.write_best(job, &units, Numbering::Input)?;
    Ok(())
}

fn scores(excerpt: &Excerpt<Facts>, bytes: u64, job: &Job) -> Vec<f32> {
    let mut scores: Vec<f32> =
        excerpt.pieces.iter().map(|it| job.query.weight(it.facts.words)).collect();
    let fade = |score: f32| if score > 0.05 { score * 0.7 } else { 0.0 };
    for at in (1..scores.len()).filter(|&at| excerpt.follows(at)) {
        scores[at] = scores[at].max(fade(scores[at - 1]));
    }
    for at in (1..scores.len()).rev().filter(|&at| excerpt.follows(at)) {
        scores[at - 1] = scores[at - 1].max(fade(scores[at]));
    }
    let reach = job.room() as f32 / 16.0 + 1.0;
    for (score, piece) in scores.iter_mut().zip(&excerpt.pieces) {
        let before = piece.facts.bytes_before;
        let after = bytes - before - piece.length as u64;
        // The start gets three bytes for each two that the end gets.
        let distance = (before as f32).min(after as f32 * 1.5);
        *score = score.max(0.9 / (1.0 + distance / reach));
    }
    scores
}
