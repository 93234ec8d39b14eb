//! The rows that leave the screen: tidied, and with runs of one line folded.

use super::ci::{self, Actions};
use super::{Row, Show};

#[derive(Default)]
pub struct Fold {
    /// The last row, held to see whether the next is the same.
    held: Row,
    actions: Actions,
    /// Whether the start of the next row has been handed on already.
    is_in_row: bool,
    /// Whether a row that was dropped started a step.
    starts_step: bool,
}

impl Fold {
    pub fn row(&mut self, row: &mut Row, show: &mut Show) {
        let is_rest = std::mem::take(&mut self.is_in_row);
        if !is_rest {
            ci::take_erased_marker(row);
            self.actions.clean(row);
        }
        row.text.truncate(row.text.trim_ascii_end().len());
        self.starts_step |= row.starts_step;
        if row.text.is_empty() && !is_rest && (row.had_marker || self.held.text == "\n") {
            return;
        }
        row.text.push('\n');
        if row.text == self.held.text {
            self.held.repeats += 1;
            return;
        }
        self.hold(row, show);
        if is_rest {
            self.finish(show);
        }
    }

    /// Hands on what there is of a row that has not ended.
    pub fn part(&mut self, row: &mut Row, show: &mut Show) {
        if !std::mem::replace(&mut self.is_in_row, true) {
            self.actions.clean(row);
        }
        self.hold(row, show);
        self.finish(show);
        row.text.clear();
    }

    fn hold(&mut self, row: &mut Row, show: &mut Show) {
        // A redrawn row can come from a later line than the one under it.
        let line = row.line.max(self.held.line + self.held.repeats);
        self.finish(show);
        std::mem::swap(&mut self.held.text, &mut row.text);
        (self.held.line, self.held.is_red) = (line, row.is_red);
        self.held.starts_step = std::mem::take(&mut self.starts_step);
    }

    pub fn finish(&mut self, show: &mut Show) {
        let held = &mut self.held;
        if held.text.is_empty() {
            return;
        }
        if held.repeats > 0 && !is_worth_folding(held) {
            for _ in 0..std::mem::take(&mut held.repeats) {
                show(held);
                held.line += 1;
            }
        }
        show(held);
        held.repeats = 0;
        held.text.clear();
    }
}

/// Whether the count is cheaper than the lines. A word has at least one token.
fn is_worth_folding(row: &Row) -> bool {
    let words = row.text.split_ascii_whitespace().take(10).count() as u64;
    row.repeats * words >= 10 && row.repeats * row.text.len() as u64 >= 40
}
