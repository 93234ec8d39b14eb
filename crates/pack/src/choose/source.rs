//! An item, with what is known of it. Whatever takes work is found only when it is asked for.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use base::parallel;
use outline::{Language, NoOutline, Outliner};
use rank::{Role, Span};
use shrink::Kind;

use super::excerpt::{Kept, Lines, line_starts};
use crate::item::{Item, Origin, Rendition};
use crate::numbers;
use crate::section::{Body, Level, Section};

/// Whose claim on the budget comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Required,
    /// Any source but the files of a directory or a list.
    Named,
    Changed,
    /// It matches the question, or is tied to a changed file.
    Relevant,
    /// It gets the room that is left.
    Spare,
    /// It is at most named.
    Unwanted,
}

pub struct Source {
    pub item: Item,
    pub standing: Standing,
    /// Its share of the relevance.
    pub score: f32,
    /// Empty until it is ranked.
    pub spans: Vec<Span>,
    pub role: Role,
    /// The most that the options allow of it, once that is known.
    pub fullest: OnceLock<Rendition>,
    /// What it was read as, if `fullest` has tried to shrink it.
    pub kind: OnceLock<Kind>,
    is_numbered: bool,
    starts: OnceLock<Vec<usize>>,
    outline: OnceLock<Result<Kept, NoOutline>>,
}

impl Source {
    pub fn new(item: Item, line_numbers: bool) -> Self {
        let standing = match item.origin {
            _ if item.is_required => Standing::Required,
            Origin::Found(_) | Origin::Named(_) if item.is_changed => Standing::Changed,
            Origin::Found(_) => Standing::Spare,
            _ => Standing::Named,
        };
        Self {
            is_numbered: line_numbers && item.takes_numbers(),
            item,
            standing,
            score: 0.0,
            spans: Vec::new(),
            role: Role::Source,
            fullest: OnceLock::new(),
            kind: OnceLock::new(),
            starts: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &[u8] {
        self.item.section.text()
    }

    pub fn has_text(&self) -> bool {
        self.item.text().is_some()
    }

    /// Whether its lines are the source's own, so that a mark can give their numbers.
    pub fn is_verbatim(&self) -> bool {
        self.item.section.level == Level::Whole && !self.item.section.is_toon
    }

    /// Whether shrinking has found it to be a log, a table or the like.
    pub fn is_data(&self) -> bool {
        self.kind.get().is_some_and(|kind| !matches!(kind, Kind::Code | Kind::Text))
    }

    pub fn is_diff(&self) -> bool {
        self.kind.get() == Some(&Kind::Diff) || self.text().starts_with(b"diff --git ")
    }

    pub fn name(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.item.section.name))
    }

    /// What tells its kind and its language.
    pub fn path(&self) -> &Path {
        self.item.origin.path().filter(|path| path.extension().is_some()).unwrap_or(self.name())
    }

    pub fn lines(&self) -> Lines<'_> {
        let starts = self.starts.get_or_init(|| line_starts(self.text()));
        Lines::new(self.text(), starts, self.is_numbered)
    }

    pub fn language(&self) -> Option<Language> {
        Language::of(self.path(), self.text()).filter(|_| self.is_verbatim())
    }

    /// Whether indentation shows its functions.
    pub fn is_code(&self) -> bool {
        match self.language() {
            Some(language) => language != Language::Markdown,
            None => matches!(self.role, Role::Source | Role::Test | Role::Example),
        }
    }

    /// It is empty if the source declares nothing.
    pub fn outline(&self) -> Result<&Kept, NoOutline> {
        self.outline_by(&mut None)
    }

    pub fn outline_if(&self, is_wanted: bool) -> Option<&Kept> {
        is_wanted.then(|| self.outline().ok()).flatten()
    }

    fn outline_by(&self, outliner: &mut Option<Outliner>) -> Result<&Kept, NoOutline> {
        let outline = self.outline.get_or_init(|| {
            let language = self.language().ok_or(NoOutline::UnknownLanguage)?;
            Ok(Kept::of(&outliner.get_or_insert_default().outline_as(language, self.text())?.lines))
        });
        outline.as_ref().map_err(|why| *why)
    }

    /// All of it, with its line numbers if they are asked for.
    pub fn whole(&self) -> Rendition {
        let Section { body, level, .. } = &self.item.section;
        match body {
            Body::Text(text) if !self.is_numbered => {
                Rendition { level: *level, text: text.clone() }
            }
            _ => Rendition::new(*level, numbers::all(self.text())),
        }
    }

    /// Its section, with `rendition` for its text.
    pub fn section(&self, rendition: &Rendition) -> Section {
        let own = &self.item.section;
        let is_own = rendition.level == own.level;
        Section {
            level: rendition.level,
            is_toon: own.is_toon && is_own,
            original: own.original.clone().filter(|_| is_own),
            ..Section::new(own.name.clone(), Body::Text(rendition.text.clone()))
        }
    }
}

/// Finds the outlines on all cores, so that they are at hand when they are asked for.
pub fn outline_all<'a>(sources: impl Iterator<Item = &'a Source>) {
    let unknown: Vec<&Source> = sources.filter(|it| it.outline.get().is_none()).collect();
    let threads = if unknown.len() > 1 { parallel::cores() } else { 1 };
    let mut outliners: Vec<Option<Outliner>> = (0..threads).map(|_| None).collect();
    parallel::map(&unknown, &mut outliners, |source, outliner| _ = source.outline_by(outliner));
}
