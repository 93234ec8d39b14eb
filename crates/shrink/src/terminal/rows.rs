//! The rows that leave the screen: without the markers of CI services, and with runs of one line
//! folded.

use super::ci::{names_and_stamp, stamp_length};

#[derive(Default)]
pub struct Row {
    /// Handed on with its line feed, unless more of the row follows.
    pub text: String,
    /// The line of the input that wrote it.
    pub line: u64,
    /// How many equal rows follow, and are not handed on.
    pub repeats: u64,
    pub is_red: bool,
    /// Whether a CI service says that a step starts here.
    pub starts_step: bool,
    /// Whether it held a marker of a CI service, and so is no blank line when it is empty.
    pub had_marker: bool,
}

/// All that is known of a finished [`Row`], but for its text.
#[derive(Clone, Copy)]
pub struct Origin {
    pub line: u64,
    pub repeats: u64,
    pub is_red: bool,
    pub starts_step: bool,
}

impl Origin {
    pub fn of(&Row { line, repeats, is_red, starts_step, .. }: &Row) -> Self {
        Self { line, repeats, is_red, starts_step }
    }

    /// Writes the row that has this `text`.
    pub fn append(&self, text: &str, out: &mut String) {
        *out += text;
        if self.repeats > 0 {
            *out += &format::marks::repeats(self.repeats);
            out.push('\n');
        }
    }
}

pub type Show<'a> = dyn FnMut(&Row) + 'a;

impl Row {
    pub fn erase(&mut self) {
        self.text.clear();
        self.is_red = false;
    }
}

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
            take_erased_marker(row);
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

/// Travis CI and GitLab write a marker and then erase it with a carriage return.
pub fn take_erased_marker(row: &mut Row) {
    const MARKERS: [&str; 4] = ["travis_time:", "travis_fold:", "section_start:", "section_end:"];
    if MARKERS.iter().any(|marker| row.text.starts_with(marker)) {
        row.starts_step |=
            ["travis_time:start", "section_start"].iter().any(|it| row.text.starts_with(it));
        row.had_marker = true;
        row.text.clear();
    }
}

/// Removes the time stamps and markers of GitHub Actions and Azure Pipelines. `##[error]` and
/// `##[warning]` stay, as they say something.
#[derive(Default)]
struct Actions {
    /// The names of the job and the step, which `gh run view --log` puts before every line.
    step: String,
}

impl Actions {
    pub fn clean(&mut self, row: &mut Row) {
        // Where the row's own text starts, after what stays of the names.
        let mut start = 0;
        if let Some(stamp) = stamp_length(&row.text) {
            row.text.drain(..stamp);
        } else if let Some((names, stamp)) = names_and_stamp(&row.text) {
            if self.step != row.text[..names] {
                row.text[..names].clone_into(&mut self.step);
                start = names;
            }
            row.text.drain(start..names + stamp);
        }
        let text = &row.text[start..];
        if !text.starts_with(['#', ':']) {
            return;
        }
        const MARKERS: [&str; 6] = [
            "##[group]",
            "##[endgroup]",
            "##[section]",
            "##[command]",
            "::group::",
            "::endgroup::",
        ];
        if let Some(marker) = MARKERS.iter().find(|marker| text.starts_with(**marker)) {
            row.starts_step |=
                text.starts_with("##[group]Run ") || text.starts_with("##[section]Starting");
            row.had_marker = true;
            row.text.drain(start..start + marker.len());
        }
    }
}
