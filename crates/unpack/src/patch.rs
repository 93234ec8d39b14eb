//! A plan as a patch.

use std::fmt::Write;
use std::time::Duration;

use bstr::ByteSlice;
use similar::TextDiff;

use crate::plan::{Change, Plan};

/// After this the search for the smallest difference stops, and a larger one is written.
const PATIENCE: Duration = Duration::from_secs(5);

/// For `git apply` or `patch -p1`, run in the plan's directory.
///
/// It has no `diff --git` lines: git takes their paths from the top of the repository, and in a
/// subdirectory skips such files in silence. Only an empty new file cannot do without one.
pub fn patch(plan: &Plan) -> Vec<u8> {
    let (empty, others): (Vec<&Change>, Vec<&Change>) =
        plan.changes.iter().partition(|change| change.is_new() && change.new.is_empty());
    let mut patch = Vec::new();
    others.iter().for_each(|change| write_change(change, &mut patch));
    // These come last, or the next file's `---` would be read as part of their header.
    for Change { path, .. } in empty {
        let (old, new) = (quoted("a/", path), quoted("b/", path));
        patch.extend(format!("diff --git {old} {new}\nnew file mode 100644\n").bytes());
    }
    patch
}

fn write_change(change: &Change, patch: &mut Vec<u8>) {
    let (old_name, old) = match &change.old {
        Some(old) => (quoted("a/", &change.path), &*old.text),
        None => ("/dev/null".into(), &[][..]),
    };
    patch.extend(format!("--- {old_name}\n+++ {}\n", quoted("b/", &change.path)).bytes());
    // `similar` would end a line at a lone CR too, which git does not.
    let [old, new]: [Vec<&[u8]>; 2] =
        [old, &change.new].map(|it| it.lines_with_terminator().collect());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    for hunk in diff.unified_diff().iter_hunks() {
        patch.extend(format!("{}\n", hunk.header()).bytes());
        for line in hunk.iter_changes() {
            patch.extend(line.tag().to_string().bytes());
            patch.extend_from_slice(line.value());
            if !line.value().ends_with(b"\n") {
                patch.extend_from_slice(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// In the quotes of C if it needs them, as git writes a name.
fn quoted(side: &str, path: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_graphic() && !b"\"\\".contains(byte);
    let mut name = side.to_owned();
    for byte in path {
        match is_plain(byte) || *byte == b' ' {
            true => name.push(char::from(*byte)),
            false => _ = write!(name, "\\{byte:03o}"),
        }
    }
    if path.iter().all(is_plain) { name } else { format!("\"{name}\"") }
}
