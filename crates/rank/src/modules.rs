//! Finds the files that a path or a module name means, from however much of its end is given.

use std::ops::Range;

use hashbrown::HashMap;

use crate::scan::{Import, Summary};
use crate::stems::{hash, mix};
use document::paths::{directory, module_path, segments};

/// Paths are told apart by this many of their last parts.
const DEEPEST: usize = 8;

pub(crate) struct Modules<'a> {
    files: &'a [&'a Summary],
    /// For each ending of a path, where its files are in `sharing`.
    by_ending: HashMap<u64, Range<usize>>,
    sharing: Vec<usize>,
}

impl<'a> Modules<'a> {
    /// `files` are in path order.
    pub fn new(files: &'a [&'a Summary]) -> Self {
        let (mut all, mut parts) = (Vec::new(), Vec::new());
        for (index, file) in files.iter().enumerate() {
            parts.clear();
            parts.extend(segments(module_path(&file.path).as_bytes()).map(hash));
            all.extend(endings(&parts).map(|ending| (ending, index)));
        }
        all.sort_unstable();
        let mut end = 0;
        let groups = all.chunk_by(|a, b| a.0 == b.0).map(|same| {
            end += same.len();
            (same[0].0, end - same.len()..end)
        });
        Self { files, by_ending: groups.collect(), sharing: all.iter().map(|it| it.1).collect() }
    }

    /// The files that share the longest ending with `parts`, and its length.
    pub fn ending_in(&self, parts: &[u64]) -> (&[usize], usize) {
        let found = endings(parts).map_while(|ending| self.by_ending.get(&ending)).zip(1..).last();
        found.map_or((&[], 0), |(files, length)| (&self.sharing[files.clone()], length))
    }

    /// The files that a file imports, each once.
    pub fn imported_by(&self, file: usize) -> Vec<usize> {
        let mut found: Vec<_> = self.files[file]
            .imports
            .iter()
            .filter_map(|import| self.resolve(import, file))
            .collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    fn resolve(&self, import: &Import, from: usize) -> Option<usize> {
        let importer = self.files[from];
        (1..=import.segments.len()).rev().take(if import.is_file { 1 } else { 3 }).find_map(
            |length| {
                let (candidates, matched) = self.ending_in(&import.segments[..length]);
                // One word such as `json` is a module of this project only if it is within reach.
                let in_reach = |path: &str| {
                    length == 1 && importer.path.starts_with(directory(module_path(path)))
                };
                let fits = |&&file: &&usize| {
                    let target = self.files[file];
                    file != from
                        && target.language.family() == importer.language.family()
                        && (matched > 1 || import.is_file || in_reach(&target.path))
                };
                // In path order, the nearest files stand on either side of the importer.
                let at = candidates.partition_point(|&file| file < from);
                let near = &candidates[at.saturating_sub(4)..candidates.len().min(at + 4)];
                near.iter().filter(fits).copied().max_by_key(|&file| {
                    let path = directory(&self.files[file].path);
                    (
                        path.bytes().zip(importer.path.bytes()).take_while(|(a, b)| a == b).count(),
                        usize::MAX - path.len(),
                    )
                })
            },
        )
    }
}

fn endings(parts: &[u64]) -> impl Iterator<Item = u64> {
    parts.iter().rev().take(DEEPEST).scan(0, |ending, &part| {
        *ending = mix(*ending, part);
        Some(*ending)
    })
}
