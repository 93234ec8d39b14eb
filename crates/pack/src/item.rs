//! A section on its way into a pack, with where it came from.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::git::Change;
use crate::notice::{Event, Notice};
use crate::section::{Body, Level, Section};
use crate::text::Text;

pub enum Origin {
    /// A file that was asked for by name.
    Named(PathBuf),
    /// A file of a directory or a list.
    Found(PathBuf),
    /// A descriptor, a variable, a command's output, a stored entry or a diff.
    Stream,
    /// What the pack says of itself: the tree, or the count of what is left out.
    Overview,
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Named(path) | Self::Found(path) => Some(path),
            Self::Stream | Self::Overview => None,
        }
    }
}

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

/// A file that has changed in a checkout, with its old and its new content as they were read.
pub struct Changed {
    pub change: Change,
    pub sides: [Item; 2],
}

/// A text that can stand for an item where there is no room for a better one.
#[derive(Clone)]
pub struct Rendition {
    pub level: Level,
    pub text: Text,
}

impl Rendition {
    pub fn new(level: Level, text: Vec<u8>) -> Self {
        Self { level, text: Text::new(text) }
    }
}

pub struct Item {
    /// Its best rendition. After `fit`, the one that is written.
    pub section: Section,
    /// Its other renditions, the best first. The last resort, its name alone, need not be listed.
    pub shorter: Vec<Rendition>,
    /// The lowest number has the first claim on the budget.
    pub priority: usize,
    /// It goes in whole before all else, or there is no pack.
    pub is_required: bool,
    /// Under a budget it comes after the named sources, and draws in the files that it is tied to.
    pub is_changed: bool,
    /// Counted from 1: those that have changed, or else the only ones that are asked for.
    pub lines: Vec<RangeInclusive<usize>>,
    /// The only definitions that are asked for, such as `Option.get_help`.
    pub symbols: Vec<String>,
    /// It is all that a command printed, and its last line says how that ended.
    pub is_log: bool,
    pub origin: Origin,
    /// The file itself, if the origin is a symbolic link to it.
    pub link_target: Option<PathBuf>,
    /// What has happened to it that the user should hear of.
    pub notices: Vec<Notice>,
}

impl Item {
    pub fn new(name: Vec<u8>, origin: Origin) -> Self {
        Self::of(Section::new(name, Body::text(Vec::new())), origin)
    }

    pub fn of(section: Section, origin: Origin) -> Self {
        let (shorter, notices) = (Vec::new(), Vec::new());
        Self {
            section,
            shorter,
            priority: 0,
            is_required: false,
            is_changed: false,
            lines: Vec::new(),
            symbols: Vec::new(),
            is_log: false,
            origin,
            link_target: None,
            notices,
        }
    }

    /// Whether it is a file with its own lines, whose numbers would therefore be of use.
    pub fn takes_numbers(&self) -> bool {
        let is_file = self.origin.path().is_some() || self.section.name == b"stdin";
        is_file && self.section.level == Level::Whole && !self.section.is_toon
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
        let size = self.text().map(|text| text.len() as u64).filter(|&size| size > 0);
        let mut marker =
            Section::new(std::mem::take(&mut self.section.name), Body::Skipped(reason.into()));
        marker.absent.bytes = self.section.absent.bytes.or(size);
        self.section = marker;
        self.shorter.clear();
        self.notices.clear();
    }

    pub fn skip(&mut self, reason: &str) {
        self.leave_out(reason);
        self.tell(Event::Skipped(reason.into()));
    }
}
