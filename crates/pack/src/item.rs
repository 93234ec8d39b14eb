//! A section on its way into a pack, with where it came from.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use budget::{Kept, Lines};
use bytes::Bytes;
pub use document::Origin;
use document::{Document, Language};
use format::Mark;
use sources::Change;

use crate::notice::{Event, Notice};
use crate::section::{Body, Section};

/// What reading a source gives.
#[expect(clippy::large_enum_variant, reason = "nearly every source is the large variant")]
pub enum Gathered {
    /// It has been through `Preparer::prepare`.
    One(Item),
    /// The old and the new side, as they were read.
    Diff {
        name: Vec<u8>,
        sides: Box<[Item; 2]>,
    },
    Changes(Vec<Changed>),
}

impl Gathered {
    pub fn item(&self) -> Option<&Item> {
        if let Self::One(item) = self { Some(item) } else { None }
    }
}

/// A file that has changed in a checkout, with its old and its new content as they were read.
pub struct Changed {
    pub change: Change,
    pub sides: [Item; 2],
}

pub struct Item {
    /// All of its text. After `choose`, what is written.
    pub section: Section,
    /// The mark that its text needs even when whole, if that is not exactly the file's.
    pub differs: Option<Mark>,
    /// The lines that an earlier pack held.
    pub seen: Kept,
    /// It goes in whole before all else, or there is no pack.
    pub is_required: bool,
    /// Under a budget it comes after the named sources, and draws in the files that it is tied to.
    pub is_changed: bool,
    /// How often it has changed together with the files that have changed now.
    pub changed_together: f32,
    /// Counted from 1: those that have changed, or else the only ones that are asked for.
    pub lines: Vec<RangeInclusive<usize>>,
    /// The only definitions that are asked for, such as `Option.get_help`.
    pub symbols: Vec<String>,
    /// It is all that a command printed, and its last line says how that ended.
    pub is_log: bool,
    pub origin: Origin,
    /// The file itself, if the origin is a symbolic link to it.
    pub link_target: Option<PathBuf>,
    /// All that is kept of a file of a large project, if it is not among the best.
    pub sketch: Option<Box<rank::Summary>>,
    /// What has happened to it that the user should hear of.
    pub notices: Vec<Notice>,
}

impl Item {
    pub fn new(name: Vec<u8>, origin: Origin) -> Self {
        Self::of(Section::new(name, Body::text(Vec::new())), origin)
    }

    pub fn of(section: Section, origin: Origin) -> Self {
        Self {
            section,
            differs: None,
            seen: Kept::default(),
            is_required: false,
            is_changed: false,
            changed_together: 0.0,
            lines: Vec::new(),
            symbols: Vec::new(),
            is_log: false,
            origin,
            link_target: None,
            sketch: None,
            notices: Vec::new(),
        }
    }

    /// Whether it is a file with its own lines, whose numbers would therefore be of use.
    pub fn takes_numbers(&self) -> bool {
        let is_file = self.origin.path().is_some() || self.section.name == b"stdin";
        is_file && self.section.mark.is_none()
    }

    /// What tells its kind and its language: its file, or else the name that it was given.
    pub fn path(&self) -> &Path {
        let name = Path::new(self.section.place());
        self.origin.path().filter(|path| path.extension().is_some()).unwrap_or(name)
    }

    pub fn language(&self) -> Language {
        Language::of(&self.path().to_string_lossy(), self.section.text())
    }

    /// Whether it is the log of a command that failed.
    pub fn has_failed(&self) -> bool {
        self.is_log && !self.section.text().ends_with(b"[exit status 0]\n")
    }

    /// Whether it is that, or a text that may be a saved log.
    pub fn may_report_failure(&self) -> bool {
        match self.is_log {
            true => self.has_failed(),
            false => matches!(self.language(), Language::Log | Language::Text | Language::Unknown),
        }
    }

    /// `path` starts at the project's top.
    pub fn document(&self, path: &str) -> Document {
        Document::new(path, self.bytes(), self.origin.clone())
    }

    fn bytes(&self) -> Bytes {
        if let Body::Text(text) = &self.section.body { text.bytes.clone() } else { Bytes::new() }
    }

    pub fn by_lines(&self, is_numbered: bool) -> Lines<Bytes> {
        let mut lines = Lines::new(self.bytes());
        (lines.is_numbered, lines.seen) = (is_numbered, self.seen.clone());
        lines
    }

    /// Unless it is skipped.
    pub fn text(&self) -> Option<&[u8]> {
        matches!(self.section.body, Body::Text(_)).then(|| self.section.text())
    }

    pub fn tell(&mut self, event: Event) {
        self.notices.push(Notice { name: self.section.name.clone(), event });
    }

    /// Leaves only a marker. What was to be said of the text no longer matters.
    pub fn leave_out(&mut self, reason: &str) {
        self.section = self.section.skipped(reason);
        self.notices.clear();
    }

    pub fn redact(&mut self, redacted: secrets::Redacted) {
        self.section.body = Body::text(redacted.text);
        self.tell(Event::Redacted(redacted.findings));
    }

    pub fn skip(&mut self, reason: &str) {
        self.leave_out(reason);
        self.tell(Event::Skipped(reason.into()));
    }
}
