//! What the question names outright: symbols that files define, paths, modules and stack frames.

use crate::bm25::Bm25;
use crate::modules::Modules;
use crate::query::Query;
use crate::scan::{Definition, Summary};
use document::Role;
use document::paths::split_name;

/// A mention that fits more files than this says nothing about any of them.
const MOST_FILES: usize = 12;

/// How the question points at one file.
#[derive(Clone, Default)]
pub(crate) struct Pointed {
    pub path: f32,
    pub path_in_title: f32,
    pub module: f32,
    /// 1 for the innermost frame in the project, and less for each further out.
    pub frame: f32,
    pub places: Vec<Place>,
}

#[derive(Clone)]
pub(crate) struct Place {
    /// Counted from 1, and 0 if it is not known.
    pub line: usize,
    pub function: Option<u64>,
    pub weight: f32,
}

/// Enough for any traceback, and keeps a long log from costing lines times chunks.
const MOST_PLACES: usize = 16;

pub(crate) fn pointed(query: &Query, files: &[&Summary], modules: &Modules) -> Vec<Pointed> {
    let mut all = vec![Pointed::default(); files.len()];
    let mut frames = 0.0;
    for mention in &query.mentions {
        let parts = &mention.segments[..];
        let (mut found, mut share) = (Vec::<usize>::new(), 1.0);
        if !mention.extension.is_empty() {
            let (candidates, matched) = modules.ending_in(&parts[..parts.len().saturating_sub(1)]);
            let fits = |&&file: &&usize| split_name(&files[file].path).1 == mention.extension;
            found.extend(candidates.iter().take(4 * MOST_FILES).filter(fits));
            // The name alone agrees, so this may be another project's file.
            share = if matched == 1 && parts.len() > 2 { 0.4 } else { 1.0 };
        }
        if (1..=MOST_FILES).contains(&found.len()) {
            share /= found.len() as f32;
            for &file in &found {
                let pointed: &mut Pointed = &mut all[file];
                pointed.path = pointed.path.max(share);
                pointed.path_in_title =
                    pointed.path_in_title.max(share * f32::from(mention.in_title));
                if let Some(line) = mention.line.filter(|_| pointed.places.len() < MOST_PLACES) {
                    let weight = share / (1.0 + frames);
                    pointed.frame = pointed.frame.max(weight);
                    pointed.places.push(Place { line, function: mention.function, weight });
                }
            }
            frames += share * f32::from(mention.line.is_some());
            continue;
        }
        let mut endings =
            (2..=parts.len()).rev().take(4).map(|length| modules.ending_in(&parts[..length]));
        if let Some((found, _)) =
            endings.find(|&(found, matched)| matched > 1 && found.len() <= MOST_FILES)
        {
            found.iter().for_each(|&file| {
                all[file].module = all[file].module.max(1.0 / found.len() as f32)
            });
        }
    }
    all
}

/// How much it means that a file defines each word of the question.
pub(crate) struct Symbols<'q> {
    query: &'q Query,
    /// How many source files define each.
    definers: Vec<f32>,
}

/// How strongly the title and the rest of the question name a definition.
#[derive(Clone, Copy, Default)]
pub(crate) struct Named {
    pub symbol: usize,
    pub title: f32,
    pub body: f32,
    /// As strongly, however many files define the name.
    pub at_all: f32,
}

impl<'q> Symbols<'q> {
    pub fn new(query: &'q Query, files: &[&Summary]) -> Self {
        let (mut definers, mut last) =
            (vec![0.0; query.symbols.len()], vec![usize::MAX; query.symbols.len()]);
        for (index, file) in files.iter().enumerate().filter(|(_, file)| file.role == Role::Source)
        {
            for &id in file
                .definitions
                .iter()
                .filter_map(|definition| query.symbol_ids.get(&definition.name))
            {
                definers[id as usize] +=
                    f32::from(std::mem::replace(&mut last[id as usize], index) != index);
            }
        }
        Self { query, definers }
    }

    pub fn named(&self, file: &Summary, definition: &Definition, text: &Bm25) -> Named {
        let Some(&id) = self.query.symbol_ids.get(&definition.name) else {
            return Named::default();
        };
        let symbol = &self.query.symbols[id as usize];
        // A word that most files have, such as `get`, is not named by being said.
        let rarity =
            file.hits_in_name(definition).iter().map(|&hit| text.rarity(hit)).fold(0.0, f32::max);
        let at_all = if symbol.is_code { 1.0 } else { 0.4 } * (rarity / 4.0).min(1.0);
        let weight = at_all / self.definers[id as usize].max(1.0).sqrt();
        let body = weight * 2.0 * symbol.count / (symbol.count + 1.0);
        Named { symbol: id as usize, title: weight * f32::from(symbol.in_title), body, at_all }
    }
}
