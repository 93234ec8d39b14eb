//! Makes scores comparable from question to question.

use crate::bm25::greater;
use crate::project::Project;

/// Turns scores into shares of the best wanted file's.
pub(crate) struct Scale<const N: usize> {
    wanted: [f32; N],
    others: [f32; N],
}

/// How far another kind of file can outscore the best wanted one.
const MOST_LEAD: f32 = 1.25;

impl<const N: usize> Scale<N> {
    /// `scores` has an entry for each file. `floor` keeps the best of a weak field from looking strong.
    pub fn new<'a>(
        project: &Project,
        scores: impl Iterator<Item = &'a [f32; N]>,
        floor: f32,
    ) -> Self {
        let (mut wanted, mut all) = ([0.0; N], [0.0; N]);
        for (file, scores) in scores.enumerate() {
            all = greater(all, scores);
            if project.is_wanted(file) {
                wanted = greater(wanted, scores);
            }
        }
        let others = greater(all.map(|best| best / MOST_LEAD), &wanted);
        Self {
            wanted: wanted.map(|best| 1.0 / (best + floor)),
            others: others.map(|best| 1.0 / (best + floor)),
        }
    }

    pub fn apply(&self, scores: &[f32; N], is_wanted: bool) -> [f32; N] {
        let factors = if is_wanted { &self.wanted } else { &self.others };
        std::array::from_fn(|i| scores[i] * factors[i])
    }
}
