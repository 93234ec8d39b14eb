//! Why a pattern matched nothing.

use std::path::PathBuf;

use super::walker::{Entry, WalkOptions, Walker};

/// What keeps out the files that a pattern would match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Excluded,
    Hidden,
    Ignored,
    HiddenAndIgnored,
}

impl Walker {
    /// The patterns to include that no file has matched.
    pub fn unmatched_includes(&self) -> impl Iterator<Item = &str> {
        self.include.unmatched()
    }

    /// The patterns to exclude that look like several, and that nothing has matched.
    pub fn unmatched_exclude_lists(&self) -> impl Iterator<Item = &str> {
        self.exclude.unmatched()
    }

    /// Walks `roots` again with fewer filters, until `pattern` matches a file.
    pub fn obstacle_to(&self, pattern: &str, roots: &[PathBuf]) -> Option<Obstacle> {
        let WalkOptions { hidden, no_ignore, follow, tracked, .. } = self.options;
        let is_found = |hidden: bool, no_ignore: bool| {
            let (include, exclude) = (vec![pattern.into()], Vec::new());
            Self::new(WalkOptions { include, exclude, hidden, no_ignore, follow, tracked })
                .is_ok_and(|it| {
                    let mut all = roots.iter().flat_map(|root| it.walk(root, |_, entry| Ok(entry)));
                    all.any(|(_, entry)| entry.is_ok_and(|entry| entry != Entry::Dir))
                })
        };
        if !self.exclude.is_empty() && is_found(hidden, no_ignore) {
            Some(Obstacle::Excluded)
        } else if !hidden && is_found(true, no_ignore) {
            Some(Obstacle::Hidden)
        } else if no_ignore || !is_found(true, true) {
            None
        } else if hidden || is_found(false, true) {
            Some(Obstacle::Ignored)
        } else {
            Some(Obstacle::HiddenAndIgnored)
        }
    }
}
