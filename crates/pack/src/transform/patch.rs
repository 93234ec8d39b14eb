//! The changes of a checkout as one patch, in git's form.

use std::cell::OnceCell;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::Count;
use bstr::ByteSlice;
use document::Language;
use format::patch::{Hunk, NO_FILE};
use hashbrown::HashMap;
use sources::{Change, Side};
use syntax::{Kind, Structure};

use super::rewrite::compare_sides;
use crate::item::{Changed, Item, Origin};
use crate::prepare::Preparer;
use crate::section::{Body, Section};

/// In characters, as git has it.
const LONGEST_HEADING: usize = 80;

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
                    hunks.extend(header.bytes());
                }
                let lines = write_hunks(&diff, &change, &sides, &mut hunks);
                changed_lines.insert(sides[1].section.name.clone(), lines);
            }
            Body::SameAs(_) => {}
        }
        // The new side is also a section, which tells of itself.
        let [old, new] = sides;
        notices.extend(old.notices.into_iter().filter(|_| new.notices.is_empty()));
    }
    let section =
        Section::new(format::names::DIFF, Body::text([text.into_bytes(), hunks].concat()));
    Item { notices, ..Item::of(section, Origin::Stream) }
}

/// Appends `diff`, with each hunk's function named in its header. Gives the lines of the new side that
/// are added, and for those that are removed, the line before.
fn write_hunks(
    diff: &[u8],
    change: &Change,
    sides: &[Item; 2],
    out: &mut Vec<u8>,
) -> Vec<RangeInclusive<usize>> {
    let texts = sides.each_ref().map(|side| side.section.text());
    let language = Language::of(&change.path().to_string_lossy(), texts[1]);
    let known = [(); 2].map(|()| OnceCell::new());
    let heading = |side: usize, line: usize| {
        let scan =
            || (Structure::scan(language, texts[side]), texts[side].lines().collect::<Vec<_>>());
        let (structure, lines) = known[side].get_or_init(scan);
        let function = structure.around(line).find(|it| it.kind != Kind::Value)?;
        let mut signature = lines.get(function.signature.clone())?.iter();
        let first = signature.clone().next()?;
        let named =
            signature.find(|line| line.contains_str(&function.name)).unwrap_or(first).trim_ascii();
        Some(&named[..named.char_indices().nth(LONGEST_HEADING).map_or(named.len(), |it| it.0)])
    };
    let (mut changed, mut pieces) = (Vec::<RangeInclusive<usize>>::new(), diff.split_str("\n@@ "));
    out.extend(pieces.next().unwrap_or_default());
    for piece in pieces {
        let (ranges, body) = piece.split_once_str("\n").unwrap_or((piece, b""));
        let header = [b"@@ ", ranges].concat();
        let hunk = Hunk::of_header(&header).unwrap_or_default().0;
        let (mut at, mut named) = ([hunk.old.start, hunk.new.start], None);
        for (&sign, line) in body.lines().filter_map(<[u8]>::split_first) {
            if let Some(side) = b"-+".find_byte(sign) {
                if change.old.is_some() && change.new.is_some() && !line.trim_ascii().is_empty() {
                    named = named.or_else(|| heading(side, at[side]));
                }
                let number = (at[1] + side).max(1);
                let run = changed.pop_if(|last| last.end() + 1 >= number);
                changed.push(run.map_or(number, |run| *run.start())..=number);
            }
            at[0] += usize::from(matches!(sign, b' ' | b'-'));
            at[1] += usize::from(matches!(sign, b' ' | b'+'));
        }
        let space: &[u8] = if named.is_some() { b" " } else { b"" };
        out.extend([b"\n", &header[..], space, named.unwrap_or_default(), b"\n", body].concat());
    }
    changed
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
