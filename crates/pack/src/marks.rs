//! What stands in place of lines that are left out.

use std::ops::Range;

/// `gap` counts from 0, and is not empty.
pub fn cut(gap: &Range<usize>) -> String {
    match gap.len() {
        1 => format!("[line {} cut]\n", gap.end),
        _ => format!("[lines {}-{} cut]\n", gap.start + 1, gap.end),
    }
}
