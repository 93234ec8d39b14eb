//! The lines of a log that are held, and what is known of each.

use super::signs::{Level, Signs};
use super::template::{Key, Seen, Templates};
use super::words::Line;
use crate::excerpt::{Excerpt, Note, Piece};
use crate::job::Job;
use crate::query::{Query, Words};
use crate::screen::Rows;
use crate::terminal::Origin;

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

    /// `keys` are those of [`Self::keys`].
    pub fn add(&mut self, rows: &Rows, keys: &[Key], query: &mut Query) {
        let (first, mut new) = (self.excerpt.pieces.len(), Vec::with_capacity(keys.len()));
        for ((text, origin), key) in rows.iter().zip(keys) {
            let start = self.excerpt.pieces.len();
            self.add_row(text, origin, query);
            for piece in &self.excerpt.pieces[start..] {
                let key = if piece.length == text.len() { *key } else { Key::of(self.line(piece)) };
                new.push((key.at(piece.facts.signs.level), 1 + origin.repeats));
            }
        }
        // Templates are looked up in a loop of their own, where the waits for memory overlap.
        let known: Vec<_> = new.iter().map(|(key, _)| self.templates.find(key)).collect();
        for ((at, (key, times)), known) in (first..).zip(new).zip(known) {
            let piece = &self.excerpt.pieces[at];
            let (signs, length) = (piece.facts.signs, piece.length);
            let seen = match known.or_else(|| self.templates.find(&key)) {
                Some(template) => self.templates.see_again(template, times),
                None => self.templates.see_new(key, self.excerpt.text(piece), &signs, times),
            };
            let facts = &mut self.excerpt.pieces[at].facts;
            (facts.seen, facts.position) = (seen, self.position);
            let is_routine = signs.is_routine || seen.before > 2 && signs.level < Level::Trouble;
            self.position += length.min(160) as u64 / if is_routine { 4 } else { 1 };
        }
    }

    /// One for each row. They need nothing from the log, so another thread can make them.
    pub fn keys(rows: &Rows) -> Vec<Key> {
        let mut onwards = rows.text().as_bytes();
        let key = |(text, _): (&str, _)| {
            let line = Line { onwards, length: text.len() };
            onwards = &onwards[text.len()..];
            Key::of(line)
        };
        rows.iter().map(key).collect()
    }

    fn add_row(&mut self, text: &str, origin: &Origin, query: &mut Query) {
        self.step = self.step.saturating_add(u32::from(origin.starts_step));
        let first = self.excerpt.pieces.len();
        self.excerpt.push(text, origin.line, |text| {
            let (signs, words) = (Signs::of(text, origin.is_red), query.see(text));
            self.has_verdict |= signs.is_verdict;
            Facts { signs, seen: Seen::default(), words, step: self.step, position: 0 }
        });
        let pieces = &mut self.excerpt.pieces[first..];
        if let Some(Facts { signs, .. }) = pieces.first().map(|piece| piece.facts) {
            self.timed += u64::from(signs.has_time) * (1 + origin.repeats);
            self.untimed += u64::from(!signs.has_time && !signs.continues && !signs.is_blank);
        }
        if let (Some(last), 1..) = (pieces.last_mut(), origin.repeats) {
            last.note = Note::Repeats(origin.repeats);
        }
    }

    pub fn line(&self, piece: &Piece<Facts>) -> Line<'_> {
        Line { onwards: self.excerpt.onwards(piece), length: piece.length }
    }

    /// Nearly every line has a time, and none says that a build failed.
    pub fn is_from_server(&self) -> bool {
        self.timed > 4 * self.untimed && !self.has_verdict
    }
}
