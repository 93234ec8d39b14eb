//! A section on its way into a pack, with where it came from.

use std::path::{Path, PathBuf};

use super::notice::{Event, Notice};
use super::{Body, Section};

pub enum Origin {
    /// A file that was asked for by name.
    Named(PathBuf),
    /// A file of a directory or a list.
    Found(PathBuf),
    /// A descriptor, a variable, a command's output, a stored entry or a diff.
    Stream,
}

impl Origin {
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Named(path) | Self::Found(path) => Some(path),
            Self::Stream => None,
        }
    }
}

pub struct Item {
    pub section: Section,
    pub origin: Origin,
    /// The file itself, if the origin is a symbolic link to it.
    pub link_target: Option<PathBuf>,
    /// What has happened to it that the user should hear of.
    pub notices: Vec<Notice>,
}

impl Item {
    pub fn new(name: Vec<u8>, origin: Origin) -> Self {
        let section = Section::new(name, Body::text(Vec::new()));
        Self { section, origin, link_target: None, notices: Vec::new() }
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
        self.notices.clear();
    }

    pub fn skip(&mut self, reason: &str) {
        self.leave_out(reason);
        self.tell(Event::Skipped(reason.into()));
    }
}
