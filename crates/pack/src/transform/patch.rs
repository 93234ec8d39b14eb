//! The changes of a checkout as one patch, in git's form.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::Count;
use bstr::ByteSlice;
use format::patch::{Hunk, NO_FILE};
use hashbrown::HashMap;
use sources::{Change, Side};

use super::rewrite::compare_sides;
use crate::item::{Changed, Item, Origin};
use crate::prepare::Preparer;
use crate::section::{Body, Section};

/// By the name of each file.
pub type ChangedLines = HashMap<Vec<u8>, Vec<RangeInclusive<usize>>>;

/// A change that cannot be shown gets a line at the top, where `git apply` passes over it.
pub fn patch(
    changes: Vec<Changed>,
    preparer: &Preparer,
    counter: &mut dyn Count,
    changed_lines: &mut ChangedLines,
) -> Item {
    let (mut text, mut hunks, mut notices) = (String::new(), Vec::new(), Vec::new());
    for Changed { change, mut sides } in changes {
        let names = [("a/", &change.old), ("b/", &change.new)].map(|(prefix, side)| match side {
            Some(side) => quoted(prefix, &side.path),
            None => NO_FILE.into(),
        });
        match compare_sides([&names[0], &names[1]], &mut sides, preparer, counter) {
            Body::Skipped(reason) => {
                let what = match (&change.old, &change.new) {
                    (None, _) => "is new",
                    (_, None) => "is deleted",
                    _ => "has changed",
                };
                let path = quoted("", change.path());
                let _ = writeln!(text, "{path} {what}, and is not shown: {reason}");
            }
            Body::Text(diff) => {
                // With neither hunks nor more than its first line, it would not be a change.
                let header = header(&change);
                if !diff.is_empty() || header.lines().count() > 1 {
                    hunks.extend([header.as_bytes(), &diff].concat());
                }
                let lines = diff.lines().filter_map(Hunk::of_header);
                let lines = lines.map(|(hunk, _)| hunk.new.start + 1..=hunk.new.end).collect();
                changed_lines.insert(sides[1].section.name.clone(), lines);
            }
            Body::SameAs(_) => {}
        }
        // The new side is also a section, which tells of itself.
        let [old, new] = sides;
        notices.extend(old.notices.into_iter().filter(|_| new.notices.is_empty()));
    }
    let section = Section::new("(diff)", Body::text([text.into_bytes(), hunks].concat()));
    Item { notices, ..Item::of(section, Origin::Stream) }
}

fn header(change: &Change) -> String {
    let both = |old: &Side, new: &Side| {
        format!("diff --git {} {}\n", quoted("a/", &old.path), quoted("b/", &new.path))
    };
    match (&change.old, &change.new) {
        (None, Some(new)) => format!("{}new file mode {:o}\n", both(new, new), new.mode),
        (Some(old), None) => format!("{}deleted file mode {:o}\n", both(old, old), old.mode),
        (Some(old), Some(new)) => {
            let mut header = both(old, new);
            if old.mode != new.mode {
                let _ = writeln!(header, "old mode {:o}\nnew mode {:o}", old.mode, new.mode);
            }
            if old.path != new.path {
                let (from, to) = (quoted("", &old.path), quoted("", &new.path));
                let _ = writeln!(header, "rename from {from}\nrename to {to}");
            }
            header
        }
        (None, None) => String::new(),
    }
}

fn quoted(prefix: &str, path: &Path) -> String {
    format::patch::quoted(prefix, path.as_os_str().as_bytes())
}
