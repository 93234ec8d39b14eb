//! The difference between two texts.

use bstr::ByteSlice;

/// As `diff -u` writes it, with no dates; nothing if they are the same.
///
/// The lines are those of `shown`. If `compared` has as many, it says which have changed, so that
/// a change to a redacted secret is still seen.
pub fn unified(
    [old_name, new_name]: [&str; 2],
    shown: [&[u8]; 2],
    compared: [&[u8]; 2],
) -> Vec<u8> {
    let [shown, compared]: [[Vec<&[u8]>; 2]; 2] =
        [shown, compared].map(|both| both.map(|text| text.lines_with_terminator().collect()));
    let is_aligned = shown.iter().zip(&compared).all(|(ours, theirs)| ours.len() == theirs.len());
    let [old, new] = if is_aligned { &compared } else { &shown };
    let mut diff = Vec::new();
    for hunk in similar::TextDiff::from_slices(old, new).unified_diff().iter_hunks() {
        if diff.is_empty() {
            diff.extend(format!("--- {old_name}\n+++ {new_name}\n").bytes());
        }
        diff.extend(format!("{}\n", hunk.header()).bytes());
        for change in hunk.iter_changes() {
            let old_line = change.old_index().map(|index| shown[0][index]);
            let line = old_line.or(change.new_index().map(|index| shown[1][index]));
            let line = line.unwrap_or_default();
            let ending: &[u8] =
                if line.ends_with(b"\n") { b"" } else { b"\n\\ No newline at end of file\n" };
            diff.extend([change.tag().to_string().as_bytes(), line, ending].concat());
        }
    }
    diff
}
