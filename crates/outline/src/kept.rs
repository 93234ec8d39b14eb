//! The lines chosen for an outline, and the comments and attributes that wait for a declaration.

use crate::found::{Definition, Lines, Outline};
use crate::language::Language;
use crate::text::Text;

/// A longer decorator is a table of data, and only its first line is shown.
const LONG_ATTRIBUTE: usize = 12;
/// A gap this short, with no word in it, costs fewer tokens than the mark of a cut.
const SHORT_GAP: usize = 3;

pub struct Kept<'a> {
    text: &'a Text,
    rows: Vec<bool>,
    lead: Lead,
}

/// The latest unbroken run of comments and attributes.
#[derive(Default)]
struct Lead {
    lines: Lines,
    summary: Option<usize>,
    attributes: Vec<Lines>,
}

impl<'a> Kept<'a> {
    pub fn new(text: &'a Text) -> Self {
        Self { text, rows: vec![false; text.line_count()], lead: Lead::default() }
    }

    pub fn keep(&mut self, lines: Lines) {
        let end = lines.end.min(self.rows.len());
        self.rows[lines.start.min(end)..end].fill(true);
    }

    /// Keeps a declaration's lines with what leads up to them, and returns where that starts.
    pub fn declaration(&mut self, lines: Lines) -> usize {
        let lead = self.take_lead(lines.start);
        self.keep(lines);
        lead.attributes.into_iter().for_each(|lines| self.keep(lines));
        if let Some(row) = lead.summary {
            self.keep(row..row + 1);
        }
        lead.lines.start
    }

    /// Keeps the first line that says something, and returns the line after it.
    pub fn summary(&mut self, comment: Lines) -> Option<usize> {
        let row = self.first_words(comment)?;
        self.keep(row..row + 1);
        Some(row + 1)
    }

    pub fn comment(&mut self, lines: Lines) {
        self.extend_lead(&lines);
        self.lead.summary = self.lead.summary.or_else(|| self.first_words(lines));
    }

    pub fn attribute(&mut self, lines: Lines) {
        self.extend_lead(&lines);
        let is_long = lines.len() > LONG_ATTRIBUTE;
        self.lead.attributes.push(if is_long { lines.start..lines.start + 1 } else { lines });
    }

    fn extend_lead(&mut self, lines: &Lines) {
        self.lead = self.take_lead(lines.start);
        self.lead.lines.end = lines.end;
    }

    /// The lead if it reaches `row`, or else an empty one there. A blank line ends a comment, but
    /// an attribute still applies after one.
    fn take_lead(&mut self, row: usize) -> Lead {
        let lead = std::mem::take(&mut self.lead);
        let mut gap = lead.lines.end..row;
        let reaches = gap.is_empty()
            || !lead.attributes.is_empty() && gap.all(|row| self.text.trimmed(row).is_empty());
        if reaches && lead.lines.start <= row {
            lead
        } else {
            Lead { lines: row..row, ..Lead::default() }
        }
    }

    fn first_words(&self, mut comment: Lines) -> Option<usize> {
        comment.find(|&row| {
            let line = self.text.trimmed(row);
            let only_opens = matches!(line, b"/// <summary>" | b"=begin" | b"r\"\"\"" | b"r'''");
            self.text.has_words(row) && !only_opens
        })
    }

    pub fn finish(mut self, language: Language, mut definitions: Vec<Definition>) -> Outline {
        let mut lines: Vec<Lines> = Vec::new();
        for row in (0..self.rows.len()).filter(|&row| self.rows[row]) {
            match lines.last_mut() {
                Some(last)
                    if row - last.end <= SHORT_GAP
                        && !(last.end..row).any(|row| self.text.has_words(row)) =>
                {
                    last.end = row + 1;
                }
                _ => lines.push(row..row + 1),
            }
        }
        lines.iter().for_each(|lines| self.keep(lines.clone()));
        // A body may share its first or last line with something that is shown.
        for Definition { lines, body, .. } in &mut definitions {
            lines.end = lines.end.min(self.rows.len());
            let start = (body.start..lines.end).find(|&row| !self.rows[row]).unwrap_or(lines.end);
            *body = start..(start..lines.end).find(|&row| self.rows[row]).unwrap_or(lines.end);
        }
        Outline { language, lines, definitions, has_errors: false }
    }
}
