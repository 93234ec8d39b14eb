//! The lines of a log that are held, and what is known of each.

use super::signs::{Level, Signs};
use super::template::{Seen, Templates};
use crate::excerpt::{Excerpt, Note};
use crate::job::Job;
use crate::query::{Query, Words};
use crate::terminal::Row;

#[derive(Clone, Copy)]
pub struct Facts {
    pub signs: Signs,
    pub seen: Seen,
    pub words: Words,
    /// How many steps of a CI job have started, this line's included.
    pub step: u32,
    /// The bytes before it, less most of those that tell nothing new.
    pub position: u64,
}

pub struct Log {
    pub excerpt: Excerpt<Facts>,
    pub templates: Templates,
    pub step: u32,
    pub position: u64,
    /// Of the lines that start at the margin, those with a time and those without.
    pub timed: u64,
    pub untimed: u64,
    pub has_verdict: bool,
}

impl Log {
    pub fn new(job: &Job) -> Self {
        Self {
            excerpt: Excerpt::new(job),
            templates: Templates::default(),
            step: 0,
            position: 0,
            timed: 0,
            untimed: 0,
            has_verdict: false,
        }
    }

    pub fn add(&mut self, row: &Row, query: &mut Query) {
        self.step = self.step.saturating_add(u32::from(row.starts_step));
        let first = self.excerpt.pieces.len();
        self.excerpt.push(&row.text, row.line, |text| {
            let signs = Signs::of(text, row.is_red);
            let seen = self.templates.see(text, &signs, 1 + row.repeats);
            let position = self.position;
            let is_routine = signs.is_routine || seen.before > 2 && signs.level < Level::Trouble;
            self.position += text.len().min(160) as u64 / if is_routine { 4 } else { 1 };
            self.has_verdict |= signs.is_verdict;
            Facts { signs, seen, words: query.see(text), step: self.step, position }
        });
        let pieces = &mut self.excerpt.pieces[first..];
        if let Some(Facts { signs, .. }) = pieces.first().map(|piece| piece.facts) {
            self.timed += u64::from(signs.has_time) * (1 + row.repeats);
            self.untimed += u64::from(!signs.has_time && !signs.continues && !signs.is_blank);
        }
        if let (Some(last), 1..) = (pieces.last_mut(), row.repeats) {
            last.note = Note::Repeats(row.repeats);
        }
    }

    /// Nearly every line has a time, and none says that a build failed.
    pub fn is_from_server(&self) -> bool {
        self.timed > 4 * self.untimed && !self.has_verdict
    }
}
