//! The lines of a log that tell of its failures.

use super::shape::names_a_place;
use super::signs::{Level, Signs};

/// A report ends so many lines after the last that showed trouble.
const LONGEST_QUIET: usize = 40;
/// So many lines before an error may name its test, or be what the test printed.
const LEAD_IN: usize = 3;

/// The errors of a cleaned log with what follows them, and without passed tests, warnings and tables.
/// Each is the index of a line, with whether it names a failed test or states an error.
pub fn failures(lines: &[&str]) -> Vec<(usize, bool)> {
    let (mut kept, mut before) = (Vec::new(), Vec::new());
    let (mut quiet, mut is_warning) = (LONGEST_QUIET, false);
    for (at, line) in lines.iter().enumerate() {
        let start = &line[..line.floor_char_boundary(400)];
        let signs = Signs::of(start, false);
        if signs.is_blank || line.matches(" |").count() >= 4 {
            continue;
        }
        let is_error = signs.level >= Level::Error || start.trim_ascii_start().starts_with('×');
        // A compiler's warning goes on with the lines that quote the code.
        is_warning = !is_error && (signs.level == Level::Warning || is_warning && signs.continues);
        if signs.is_routine || is_warning && !signs.continues && quiet > 0 {
            quiet = LONGEST_QUIET;
            before.clear();
        } else if is_error || !is_warning && names_a_place(start) {
            kept.extend(before.drain(..).map(|at| (at, false)));
            kept.push((at, is_error && !signs.is_verdict));
            quiet = 0;
        } else if quiet < LONGEST_QUIET {
            kept.push((at, false));
            quiet = if signs.is_frame || signs.level == Level::Trouble { 1 } else { quiet + 1 };
        } else if !is_warning {
            before.push(at);
            before.drain(..before.len().saturating_sub(LEAD_IN));
        }
    }
    kept
}
