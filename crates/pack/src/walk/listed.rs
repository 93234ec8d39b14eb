//! Which of the paths in a list are taken.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use ignore::{IncrementalIgnore, WalkBuilder};

use super::walker::{OWN_IGNORE_FILE, Walker, is_never_packed};

/// Of the ignore files only our own counts. The program that made the list has had its say on git's.
pub struct ListFilter<'a> {
    walker: &'a Walker,
    /// For the paths below the working directory, and for all others.
    rules: Vec<IncrementalIgnore>,
    /// The directories that the paths lie in.
    parents: HashSet<PathBuf>,
}

impl<'a> ListFilter<'a> {
    pub fn new(walker: &'a Walker) -> Self {
        let mut builder = WalkBuilder::new(".");
        builder.add("/").standard_filters(false).parents(true).follow_links(true);
        builder.add_custom_ignore_filename(OWN_IGNORE_FILE);
        let rules = if walker.options.no_ignore { Vec::new() } else { builder.build_matchers() };
        Self { walker, rules, parents: HashSet::new() }
    }

    pub fn takes(&mut self, path: &Path, is_dir: bool) -> bool {
        self.takes_below(Path::new("."), path, is_dir)
    }

    /// A pattern with a slash may start at `root`.
    pub fn takes_below(&mut self, root: &Path, path: &Path, is_dir: bool) -> bool {
        !path.ancestors().any(is_never_packed)
            && !self.is_ignored(path, is_dir)
            && self.walker.admits(root, path, is_dir)
    }

    fn is_ignored(&mut self, path: &Path, is_dir: bool) -> bool {
        let found = self.rules.iter_mut().find_map(|rules| Some((rules.normalize(path)?, rules)));
        let Some((below, rules)) = found else { return false };
        self.parents.extend(rules.root().join(&below).parent().map(Path::to_owned));
        let (matched, fault) = rules.matched_with_errors(below, is_dir);
        fault.iter().for_each(|fault| self.walker.note_fault(fault));
        matched.is_ignore()
    }

    /// The ignore files that had a say.
    pub fn ignore_files(&self) -> Vec<PathBuf> {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let above = here.ancestors().skip(1).filter(|_| !self.parents.is_empty());
        let dirs: HashSet<&Path> =
            self.parents.iter().flat_map(|dir| dir.ancestors()).chain(above).collect();
        let files = dirs.into_iter().filter(|dir| !dir.as_os_str().is_empty());
        let mut files: Vec<PathBuf> =
            files.map(|dir| dir.join(OWN_IGNORE_FILE)).filter(|file| file.is_file()).collect();
        files.sort();
        files
    }
}
