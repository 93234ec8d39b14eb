//! What can be added to a pack, the most relevant for its size first.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::excerpt::Run;
use super::parts::{density, parts};
use super::source::{Source, Standing};

pub struct Step {
    pub source: usize,
    /// `None` for the source as one piece.
    pub runs: Option<Vec<Run>>,
}

/// A list that is made as far as it is read, as most files never come near the budget.
pub struct Steps<'a> {
    sources: &'a [Source],
    made: Vec<Step>,
    waiting: BinaryHeap<Waiting>,
    /// The sources that nothing points at.
    spare: std::vec::IntoIter<usize>,
}

struct Waiting {
    density: f32,
    step: Step,
    /// It stands for the parts of its source, which are not known yet.
    is_unopened: bool,
}

impl<'a> Steps<'a> {
    /// `as_one_piece` gives the size of a source that is not to be divided.
    pub fn new(sources: &'a [Source], as_one_piece: impl Fn(&Source) -> Option<usize>) -> Self {
        let with = |standing| {
            let all = sources.iter().enumerate();
            all.filter(move |(_, source)| source.standing == standing && source.has_text())
        };
        let wait = |(index, source): (usize, &Source)| {
            let (piece, delimiters) = (as_one_piece(source), delimiter_bytes(source));
            let spans =
                source.spans.iter().map(|it| density(it.score, it.bytes.len() + delimiters));
            Waiting {
                density: match piece {
                    Some(bytes) => density(source.score, bytes + delimiters),
                    None => spans.fold(0.0, f32::max),
                },
                step: Step { source: index, runs: None },
                is_unopened: piece.is_none() && !source.spans.is_empty(),
            }
        };
        let waiting = with(Standing::Relevant).map(wait).collect();
        let spare: Vec<usize> = with(Standing::Spare).map(|(index, _)| index).collect();
        Self { sources, made: Vec::new(), waiting, spare: spare.into_iter() }
    }

    pub fn get(&mut self, index: usize) -> Option<&Step> {
        while self.made.len() <= index {
            match self.waiting.pop() {
                Some(Waiting { step, is_unopened: true, .. }) => self.open(step.source),
                Some(Waiting { step, .. }) => self.made.push(step),
                None => self.made.push(Step { source: self.spare.next()?, runs: None }),
            }
        }
        self.made.get(index)
    }

    fn open(&mut self, index: usize) {
        let source = &self.sources[index];
        let parts = parts(&source.lines(), &source.spans, source.is_code());
        self.waiting.extend(parts.into_iter().map(|part| Waiting {
            density: part.density,
            step: Step { source: index, runs: Some(part.runs) },
            is_unopened: false,
        }));
    }
}

/// About what a section takes beside its text.
pub fn delimiter_bytes(source: &Source) -> usize {
    2 * source.item.section.name.len() + 40
}

impl Waiting {
    fn place(&self) -> Reverse<(usize, Option<usize>)> {
        Reverse((self.step.source, self.step.runs.as_ref().map(|runs| runs[0].start)))
    }
}

impl Ord for Waiting {
    fn cmp(&self, other: &Self) -> Ordering {
        self.density.total_cmp(&other.density).then_with(|| self.place().cmp(&other.place()))
    }
}

impl PartialOrd for Waiting {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Waiting {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Waiting {}
