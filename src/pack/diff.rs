//! The difference between two texts.

use bstr::ByteSlice;

use crate::io::text;

/// As `diff -u` writes it, with no dates; nothing if they are the same.
pub fn unified(names: &[Vec<u8>; 2], old: &[u8], new: &[u8]) -> Vec<u8> {
    let [old_name, new_name] = names.each_ref().map(|name| text::escaped(name));
    let [old, new]: [Vec<&[u8]>; 2] = [old, new].map(|text| text.lines_with_terminator().collect());
    let mut diff = Vec::new();
    for hunk in similar::TextDiff::from_slices(&old, &new).unified_diff().iter_hunks() {
        if diff.is_empty() {
            diff.extend(format!("--- {old_name}\n+++ {new_name}\n").bytes());
        }
        diff.extend(format!("{}\n", hunk.header()).bytes());
        for change in hunk.iter_changes() {
            let line: &[u8] = change.value();
            let ending: &[u8] =
                if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" };
            diff.extend([change.tag().to_string().as_bytes(), line, ending].concat());
        }
    }
    diff
}
