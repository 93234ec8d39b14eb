//! BM25, worked out for each part of the question at once.

use crate::query::{Query, Shape};
use crate::scan::{Hit, Sample};

/// One score for each part of the question: words in its title, in its prose and in its code;
/// identifiers in its title and below; pairs of words in its title and below; and triples.
pub(crate) type Scores = [f32; PARTS];
pub(crate) const PARTS: usize = 8;

pub(crate) struct Bm25 {
    weights: Vec<Scores>,
    rarity: Vec<f32>,
    average_length: f32,
    /// BM25's k1 and b.
    saturation: f32,
    length_effect: f32,
}

impl Bm25 {
    /// Learns how rare each term is from `samples`.
    pub fn new<'a>(
        query: &Query,
        samples: impl Iterator<Item = Sample<'a>>,
        saturation: f32,
        length_effect: f32,
    ) -> Self {
        let (mut holding, mut count, mut total) = (vec![0usize; query.terms.len()], 0usize, 0);
        for Sample { hits, bytes, documents } in samples {
            hits.iter().for_each(|hit| holding[hit.term()] += documents.min(hit.count() as usize));
            (count, total) = (count + documents, total + bytes);
        }
        let rarity: Vec<_> =
            holding.iter().map(|&n| ((count as f32 + 1.0) / (n as f32 + 0.5)).ln()).collect();
        let weights = query.terms.iter().zip(&rarity).map(|(term, rarity)| {
            let repeated = |times: f32| 3.0 * times / (times + 2.0);
            let (title, body) = (f32::from(term.in_title), repeated(term.in_prose + term.in_code));
            let weights = match term.shape {
                Shape::Word => [
                    title,
                    repeated(term.in_prose),
                    repeated(term.in_code),
                    0.0,
                    0.0,
                    0.0,
                    0.0,
                    0.0,
                ],
                Shape::Name => [0.0, 0.0, 0.0, title, body, 0.0, 0.0, 0.0],
                Shape::Pair => [0.0, 0.0, 0.0, 0.0, 0.0, title, body, 0.0],
                Shape::Triple => [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, title + body.min(1.0)],
            };
            weights.map(|weight| weight * rarity)
        });
        let average_length = (total as f32 / count.max(1) as f32).max(1.0);
        Self { weights: weights.collect(), rarity, average_length, saturation, length_effect }
    }

    pub fn rarity(&self, hit: Hit) -> f32 {
        self.rarity_of(hit.term())
    }

    pub fn rarity_of(&self, term: usize) -> f32 {
        self.rarity[term]
    }

    pub fn score(&self, hits: &[Hit], length: usize) -> Scores {
        let damping = self.saturation
            * (1.0 - self.length_effect + self.length_effect * length as f32 / self.average_length);
        let mut scores = [0.0; PARTS];
        for hit in hits {
            let share = hit.count() * (1.0 + self.saturation) / (hit.count() + damping);
            scores
                .iter_mut()
                .zip(&self.weights[hit.term()])
                .for_each(|(score, weight)| *score += share * weight);
        }
        scores
    }
}

pub(crate) fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(crate) fn greater<const N: usize>(a: [f32; N], b: &[f32; N]) -> [f32; N] {
    std::array::from_fn(|i| a[i].max(b[i]))
}
