//! A whole walk, which may follow symbolic links to directories.

use std::collections::VecDeque;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base::Result;
use hashbrown::HashSet;
use ignore::WalkBuilder;

use super::walker::{Entry, Found, Walker};

impl Walker {
    /// Everything below `root`, directories included, in the order of the paths' bytes. Each is
    /// given to `visit` by the thread that finds it.
    pub fn walk<T: Send>(
        &self,
        root: &Path,
        visit: impl Fn(&Path, Entry) -> Result<T> + Sync,
    ) -> Vec<Found<T>> {
        if self.options.tracked {
            return self.walk_tracked(root, &visit);
        }
        let (mut found, links) = self.walk_with(self.builder(root), root, |_, _| false, &visit);
        found.extend(self.follow(root, links, &visit));
        found.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        found
    }

    /// Everything behind `links`, which lie below `root`.
    ///
    /// Each link is followed once, under its nearest name. Refusing loops alone is not enough: a
    /// dozen directories that link to each other have billions of paths without one.
    fn follow<T: Send>(
        &self,
        root: &Path,
        mut links: Vec<PathBuf>,
        visit: &(impl Fn(&Path, Entry) -> Result<T> + Sync),
    ) -> Vec<Found<T>> {
        if links.is_empty() {
            return Vec::new();
        }
        // The ignore files above a link count for what is behind it, wherever that lies.
        let rules = Mutex::new(self.builder(root).follow_links(true).build_matchers().remove(0));
        let is_ignored = |path: &Path, is_dir: bool| {
            let mut rules = rules.lock().unwrap_or_else(PoisonError::into_inner);
            let below = path.strip_prefix(root).unwrap_or(path);
            let (matched, fault) = rules.matched_with_errors(below, is_dir);
            fault.iter().for_each(|fault| self.note_fault(fault));
            matched.is_ignore()
        };
        links.sort();
        let (mut found, mut waiting) = (Vec::new(), VecDeque::from(links));
        let mut followed: HashSet<(u64, u64)> = HashSet::new();
        while let Some(link) = waiting.pop_front() {
            if is_ignored(&link, true) {
                continue;
            }
            let refusal = if loops(&link) {
                Some("a symbolic link that loops")
            } else {
                let identity = link.symlink_metadata().map(|link| (link.dev(), link.ino()));
                let is_new = identity.is_ok_and(|identity| followed.insert(identity));
                (!is_new).then_some("a symbolic link that was followed already")
            };
            if let Some(reason) = refusal {
                let visited = visit(&link, Entry::Other(reason));
                found.push((link, visited));
                continue;
            }
            let mut builder = WalkBuilder::new(&link);
            builder.standard_filters(false);
            let (more, mut links) = self.walk_with(builder, root, is_ignored, visit);
            links.sort();
            found.extend(more);
            waiting.extend(links);
        }
        found
    }
}

/// Whether `link` leads to a directory on the way to it, or above one.
fn loops(link: &Path) -> bool {
    let Ok(target) = link.canonicalize() else { return false };
    let mut way = link.ancestors().skip(1).filter_map(|dir| dir.canonicalize().ok());
    way.any(|dir| dir.starts_with(&target))
}
