//! What can only be known from all the files together: how rare each term is, and what links to what.

use crate::bm25::{Bm25, greater};
use crate::links::Links;
use crate::modules::Modules;
use crate::named::{self, Pointed, Symbols};
use crate::query::{Query, Term};
use crate::scan::{Hit, Sample, Summary};
use document::Role;

pub(crate) struct Project<'a> {
    pub query: &'a Query,
    /// In path order. Everything else refers to a file by its index here.
    pub files: Vec<&'a Summary>,
    /// Those that have anything to do with the question, in order.
    pub matching: Vec<usize>,
    pub text: Bm25,
    pub chunks: Bm25,
    pub paths: Bm25,
    /// For each term, how many source files have it.
    pub sources_with: Vec<f32>,
    /// For each term, its share of the title's words, by their rarity.
    pub title_shares: Vec<f32>,
    pub symbols: Symbols<'a>,
    pub pointed: Vec<Pointed>,
    pub links: Links<'a>,
    /// For each file, how many source files import it.
    pub importers: Vec<usize>,
}

impl<'a> Project<'a> {
    pub fn new(query: &'a Query, files: Vec<&'a Summary>, others: &[&Summary]) -> Self {
        // Translations and generated files would make every word look rare, unless they are all there is.
        let last = if files.iter().any(|file| file.role <= Role::Test) {
            Role::Test
        } else {
            Role::Minified
        };
        let all = || files.iter().chain(others);
        let written = || all().filter(|file| file.role <= last);
        let chunks = written().flat_map(|file| file.samples());
        let mut sources_with = vec![0.0; query.terms.len()];
        let sources = all().filter(|file| file.role == Role::Source);
        sources.flat_map(|file| file.text_hits()).for_each(|hit| sources_with[hit.term()] += 1.0);
        let modules = Modules::new(&files);
        let links = Links::new(&files, &modules);
        let text = Bm25::new(
            query,
            written().map(|file| Sample::of(file.text_hits(), file.bytes)),
            1.5,
            0.65,
        );
        let rarity = |(id, term): (usize, &Term)| {
            text.rarity_of(id) * f32::from(term.is_title_word() && sources_with[id] > 0.0)
        };
        let mut title_shares: Vec<_> = query.terms.iter().enumerate().map(rarity).collect();
        let total = 1.0 + title_shares.iter().sum::<f32>();
        title_shares.iter_mut().for_each(|share| *share /= total);
        let pointed = named::pointed(query, &files, &modules);
        let matches = |&index: &usize| {
            let file = files[index];
            // Settings seldom use the words that people have for them.
            let is_asked_config =
                file.role == Role::Config && query.intent.asks_for(file.role) == 1.0;
            let has_terms = !file.text_hits().is_empty() || !file.path_hits().is_empty();
            has_terms || pointed[index].path > 0.0 || is_asked_config
        };
        Self {
            query,
            matching: (0..files.len()).filter(matches).collect(),
            text,
            title_shares,
            chunks: Bm25::new(query, chunks, 1.0, 0.4),
            paths: Bm25::new(
                query,
                written().map(|file| Sample::of(file.path_hits(), file.path.len())),
                0.5,
                0.5,
            ),
            sources_with,
            symbols: Symbols::new(query, &files),
            pointed,
            importers: links.importers(),
            links,
            files,
        }
    }

    /// How much of the title these hits cover, from 0 to 1. Unlike BM25, it gains nothing from one
    /// word that is said many times.
    pub fn coverage(&self, hits: &[Hit]) -> f32 {
        hits.iter().map(|hit| self.title_shares[hit.term()]).sum()
    }

    /// Whether a file is of the kind that the question is about. The best of these set the scale.
    pub fn is_wanted(&self, file: usize) -> bool {
        let role = self.files[file].role;
        role == Role::Source || self.query.intent.asks_for(role) == 1.0
    }
}

/// Turns scores into shares of the best wanted file's.
pub(crate) struct Scale<const N: usize> {
    wanted: [f32; N],
    others: [f32; N],
}

/// How far another kind of file can outscore the best wanted one.
const MOST_LEAD: f32 = 1.25;

impl<const N: usize> Scale<N> {
    /// Each of `scores` comes with its file. `floor` keeps the best of a weak field from looking strong.
    pub fn new<'a>(
        project: &Project,
        scores: impl Iterator<Item = (usize, &'a [f32; N])>,
        floor: f32,
    ) -> Self {
        let (mut wanted, mut all) = ([0.0; N], [0.0; N]);
        for (file, scores) in scores {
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
