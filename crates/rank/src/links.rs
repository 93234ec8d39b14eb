//! Which files use which, by their imports and by the names that they define and use.

use hashbrown::{HashMap, HashSet};

use crate::modules::Modules;
use crate::scan::Summary;
use crate::stems::hash;
use document::Role;
use document::paths::directory;

/// A name that more files define than this links to none of them.
const MOST_DEFINERS: usize = 4;
/// Keeps a generated file from costing its imports times its names.
const MOST_IMPORTS: usize = 200;

#[derive(Clone, Copy)]
pub(crate) struct Definer {
    pub file: usize,
    is_plain: bool,
}

pub(crate) struct Links<'a> {
    files: Vec<&'a Summary>,
    /// For each file, the files that it imports, in order.
    pub imports: Vec<Vec<usize>>,
    definers: HashMap<u64, Vec<Definer>>,
}

impl<'a> Links<'a> {
    pub fn new(files: &[&'a Summary], modules: &Modules) -> Self {
        let mut definers = HashMap::<u64, Vec<Definer>>::new();
        for (file, summary) in files
            .iter()
            .enumerate()
            .filter(|(_, summary)| summary.language.is_code() && summary.role == Role::Source)
        {
            for definition in &summary.definitions {
                let known = definers.entry(definition.name).or_default();
                if known.len() <= MOST_DEFINERS && known.last().is_none_or(|last| last.file != file)
                {
                    known.push(Definer { file, is_plain: definition.is_plain });
                }
            }
        }
        definers.retain(|_, known| known.len() <= MOST_DEFINERS);
        Self {
            files: files.to_vec(),
            imports: (0..files.len()).map(|file| modules.imported_by(file)).collect(),
            definers,
        }
    }

    /// The files that a name in file `from` may refer to, each with its likelihood.
    pub fn definers(&self, name: u64, from: usize) -> impl Iterator<Item = (usize, f32)> {
        let known = self.definers.get(&name).map_or(&[][..], Vec::as_slice);
        let user = self.files[from];
        let is_own = known.iter().any(|definer| definer.file == from);
        let reachable = move |definer: &&Definer| {
            let target = self.files[definer.file];
            let is_near = || {
                self.imports[from].binary_search(&definer.file).is_ok()
                    || directory(&target.path) == directory(&user.path)
                    || imports_directory(user, &target.path)
            };
            if is_own {
                definer.file == from
            } else {
                target.language.family() == user.language.family()
                    && (!definer.is_plain || is_near())
            }
        };
        known
            .iter()
            .filter(reachable)
            .map(move |definer| (definer.file, if is_own { 1.0 } else { 1.0 / known.len() as f32 }))
    }

    /// The other files that a file uses, in order, each with a strength that is 1 for an import.
    pub fn used_by(&self, file: usize) -> Vec<(usize, f32)> {
        let mut names: Vec<_> = self.files[file]
            .uses
            .iter()
            .copied()
            .filter(|name| self.definers.contains_key(name))
            .collect();
        names.sort_unstable();
        names.dedup();
        let own: HashSet<_> =
            self.files[file].definitions.iter().map(|definition| definition.name).collect();
        names.retain(|name| !own.contains(name));
        let mut links: Vec<_> = self.imports[file].iter().map(|&target| (target, 3.0)).collect();
        links.extend(
            names
                .iter()
                .flat_map(|&name| self.definers(name, file))
                .filter(|&(target, _)| target != file),
        );
        links.sort_by_key(|&(target, _)| target);
        let strength = |same: &[(usize, f32)]| {
            (same.iter().map(|(_, weight)| weight).sum::<f32>() / 3.0).sqrt()
        };
        links.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, strength(same))).collect()
    }

    /// How many source files import each file.
    pub fn importers(&self) -> Vec<usize> {
        let mut counts = vec![0; self.files.len()];
        let from_source =
            self.imports.iter().zip(&self.files).filter(|(_, file)| file.role == Role::Source);
        from_source.flat_map(|(targets, _)| targets).for_each(|&target| counts[target] += 1);
        counts
    }
}

/// Whether a file imports the package that holds `path`, as Go does, or a Python `__init__` allows.
fn imports_directory(user: &Summary, path: &str) -> bool {
    let package = path.rsplit('/').nth(1).map(|name| hash(name.as_bytes()));
    user.imports.iter().take(MOST_IMPORTS).any(|import| import.segments.last() == package.as_ref())
}
