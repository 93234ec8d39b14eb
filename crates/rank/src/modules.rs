//! Finds the files that a path or a module name means, from however much of its end is given.

use hashbrown::HashMap;

use crate::imports::Import;
use crate::role::split_name;
use crate::scan::Summary;
use crate::words::{hash, is_word, mix};

/// Paths are told apart by this many of their last parts.
const DEEPEST: usize = 8;

/// The parts of `a/b`, `a.b`, `a::b` or `a\b`.
pub(crate) fn segments(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&b| !is_word(b) && b != b'-' && b < 0x80).filter(|part| !part.is_empty())
}

/// Whether a file of this name stands for its directory.
pub(crate) fn is_index(stem: &[u8]) -> bool {
    matches!(stem, b"__init__" | b"mod" | b"index")
}

/// A path without its extension, or the directory that an index file stands for.
pub(crate) fn module_path(path: &str) -> &str {
    let (stem, extension) = split_name(path);
    let bare = &path[..path.len() - extension.len() - usize::from(!extension.is_empty())];
    bare.rsplit_once('/')
        .filter(|_| is_index(stem.as_bytes()))
        .map_or(bare, |(directory, _)| directory)
}

pub(crate) fn module_name(path: &str) -> &str {
    module_path(path).rsplit('/').next().unwrap_or_default()
}

pub(crate) fn directory(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

pub(crate) struct Modules<'a> {
    files: &'a [&'a Summary],
    by_ending: HashMap<u64, Vec<usize>>,
}

impl<'a> Modules<'a> {
    /// `files` are in path order.
    pub fn new(files: &'a [&'a Summary]) -> Self {
        let mut by_ending = HashMap::<u64, Vec<usize>>::new();
        let mut parts = Vec::new();
        for (index, file) in files.iter().enumerate() {
            parts.clear();
            parts.extend(segments(module_path(&file.path).as_bytes()).map(hash));
            endings(&parts).for_each(|ending| by_ending.entry(ending).or_default().push(index));
        }
        Self { files, by_ending }
    }

    /// The files that share the longest ending with `parts`, and its length.
    pub fn ending_in(&self, parts: &[u64]) -> (&[usize], usize) {
        let found = endings(parts).map_while(|ending| self.by_ending.get(&ending)).zip(1..).last();
        found.map_or((&[], 0), |(files, length)| (files, length))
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
                        && target.syntax == importer.syntax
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
