//! The changes of a checkout as one patch, in git's form.

use std::fmt::Write;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::Count;
use bstr::ByteSlice;
use hashbrown::HashMap;

use super::rewrite::compare_sides;
use crate::git::{Change, Side};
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
        let old = change.old.as_ref().map(|(side, _)| side);
        let names = [("a/", old), ("b/", change.new.as_ref())].map(|(prefix, side)| match side {
            Some(side) => quoted(prefix, &side.path),
            None => "/dev/null".into(),
        });
        match compare_sides([&names[0], &names[1]], &mut sides, preparer, counter) {
            Body::Skipped(reason) => {
                let path = quoted("", change.paths().next().unwrap_or(Path::new("")));
                let what = match (old, &change.new) {
                    (None, _) => "is new",
                    (_, None) => "is deleted",
                    _ => "has changed",
                };
                let _ = writeln!(text, "{path} {what}, and is not shown: {reason}");
            }
            Body::Text(diff) => {
                // With neither hunks nor more than its first line, it would not be a change.
                let header = header(&change);
                if !diff.is_empty() || header.lines().count() > 1 {
                    hunks.extend([header.as_bytes(), &diff].concat());
                }
                let lines = diff.lines().filter_map(new_lines).collect();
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

/// The lines of the new side, if this is the first line of a hunk.
fn new_lines(line: &[u8]) -> Option<RangeInclusive<usize>> {
    let (_, new) =
        line.strip_prefix(b"@@ -")?.to_str().ok()?.strip_suffix(" @@")?.split_once('+')?;
    let (first, count) = new.split_once(',').unwrap_or((new, "1"));
    let first: usize = first.parse().ok()?;
    Some(first..=first + count.parse::<usize>().ok()?.saturating_sub(1))
}

fn header(change: &Change) -> String {
    let both = |old: &Side, new: &Side| {
        format!("diff --git {} {}\n", quoted("a/", &old.path), quoted("b/", &new.path))
    };
    match (&change.old, &change.new) {
        (None, Some(new)) => format!("{}new file mode {:o}\n", both(new, new), new.mode),
        (Some((old, _)), None) => format!("{}deleted file mode {:o}\n", both(old, old), old.mode),
        (Some((old, _)), Some(new)) => {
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

/// In the quotes of C if it holds a space, a quote, a backslash or what cannot be shown.
fn quoted(prefix: &str, path: &Path) -> String {
    let mut name = String::from(prefix);
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '"' | '\\' => write!(name, "\\{c}"),
                _ if c.is_ascii_control() => write!(name, "\\{:03o}", c as u8),
                _ => name.write_char(c),
            };
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(name, "\\{byte:03o}"));
    }
    if name.contains(['\\', ' ']) { format!("\"{name}\"") } else { name }
}
