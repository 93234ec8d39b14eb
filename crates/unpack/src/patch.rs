//! A plan, or a reply's diffs, as a patch that `git apply` takes.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use format::patch::{self, Hunk, NO_FILE, quoted};

use crate::file::{Action, File};
use crate::plan::{Change, Plan};

/// For `git apply` or `patch -p1`, run in the plan's directory.
///
/// Git takes the paths of a `diff --git` line from the top of the checkout, and in a subdirectory
/// skips such files in silence. So only an empty file and a mode, which need that line, get one.
pub fn patch(plan: &Plan) -> Vec<u8> {
    let (mut plain, mut with_headers) = (Vec::new(), Vec::new());
    let inside = if plan.root == Path::new(".") { place_in_checkout() } else { Vec::new() };
    for change in &plan.changes {
        let hunks = change.hunks();
        let modes = [change.old_mode(), change.new_mode()]
            .map(|mode| mode.map(|mode| if mode & 0o100 == 0 { "100644" } else { "100755" }));
        let header = match modes {
            [None, Some(mode)] if mode != "100644" || hunks.is_empty() => {
                format!("new file mode {mode}\n")
            }
            [Some(mode), None] if hunks.is_empty() => format!("deleted file mode {mode}\n"),
            [Some(old), Some(new)] if old != new => format!("old mode {old}\nnew mode {new}\n"),
            _ => {
                plain.extend(unified(change, &change.path, &hunks));
                continue;
            }
        };
        let path = [&*inside, &change.path].concat();
        let names = format!("diff --git {} {}\n", quoted("a/", &path), quoted("b/", &path));
        with_headers.extend(
            [names.as_bytes(), header.as_bytes(), &unified(change, &path, &hunks)].concat(),
        );
    }
    // These come last, or the next file's `---` would be read as part of their header.
    [plain, with_headers].concat()
}

fn unified(change: &Change, path: &[u8], hunks: &[Hunk]) -> Vec<u8> {
    let old = if change.old.is_some() { quoted("a/", path) } else { NO_FILE.into() };
    let new = if change.new.is_some() { quoted("b/", path) } else { NO_FILE.into() };
    patch::unified([&old, &new], hunks)
}

/// The way from the top of the checkout to the working directory, with a slash at its end.
fn place_in_checkout() -> Vec<u8> {
    let here = std::env::current_dir().unwrap_or_default();
    let top = here.ancestors().find(|dir| dir.join(".git").exists()).unwrap_or(&here);
    let parts = here.strip_prefix(top).into_iter().flatten();
    parts.flat_map(|part| [part.as_bytes(), b"/"]).flatten().copied().collect()
}

/// The edits among `files` with true counts, for a directory that we cannot see.
pub fn recounted(files: &[File]) -> Vec<u8> {
    let mut out = Vec::new();
    for (file, edit) in files.iter().filter_map(|file| Some((file, file.edit()?))) {
        let [mut old, mut new] =
            [quoted("a/", &file.name), quoted("b/", file.new_name().unwrap_or(&file.name))];
        match &edit.action {
            Action::Rename(to) => {
                let (from, to) = (quoted("", &file.name), quoted("", to));
                out.extend(
                    format!("diff --git {old} {new}\nrename from {from}\nrename to {to}\n").bytes(),
                );
            }
            Action::Create => old = NO_FILE.into(),
            Action::Delete => new = NO_FILE.into(),
            Action::Change => {}
        }
        let (mut hunks, mut shift) = (Vec::new(), 0);
        let mut sorted: Vec<_> = edit.hunks.iter().filter(|hunk| !hunk.changes_nothing()).collect();
        sorted.sort_by_key(|hunk| hunk.start);
        for given in sorted {
            // Git holds a hunk that starts on line 1 to the start of the file.
            let start =
                given.start.unwrap_or(usize::from(edit.action == Action::Change)).min(1 << 31);
            let moved = start.saturating_add_signed(shift);
            let mut hunk = Hunk { old: start..start, new: moved..moved, ..Hunk::default() };
            let last = |other: u8| given.lines.iter().rposition(|(sign, _)| *sign != other);
            let unended = given.final_newline.and_then(|has| last(if has { b'+' } else { b'-' }));
            for (at, (sign, line)) in given.lines.iter().chain(&given.blank_tail).enumerate() {
                hunk.push(
                    *sign,
                    &[&**line, if Some(at) == unended { &b""[..] } else { b"\n" }].concat(),
                );
            }
            shift += hunk.added as isize - hunk.removed as isize;
            hunks.push(hunk);
        }
        out.extend(patch::unified([&old, &new], &hunks));
    }
    out
}
