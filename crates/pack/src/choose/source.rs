//! An item, with what is known of it. Whatever takes work is found once, when it is first asked for.

use std::path::Path;
use std::sync::OnceLock;

use base::parallel;
use budget::{Kept, Lines, Run};
use bytes::Bytes;
use document::{Language, Role};
use format::{Mark, marks};
use rank::{Span, Summary};
use shrink::Kind;
use syntax::{NoOutline, Structure};

use crate::item::{Item, Origin};
use crate::options::Options;
use crate::section::{OVER_BUDGET, Section};

/// Whose claim on the budget comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Required,
    /// Any source but the files of a directory or a list.
    Named,
    Changed,
    /// A question, a failure, a name or a change points at it.
    Relevant,
    /// It gets the room that is left.
    Spare,
    /// It is at most named.
    Unwanted,
}

/// Some lines that a failure, a name or a change points at.
#[derive(Clone, Debug)]
pub struct Lead {
    /// The planner adds the signatures around them.
    pub lines: Run,
    /// As with a question's spans, the scores of one signal add up to about 1.
    pub score: f32,
    /// Such leads go in before all other lines, by their scores. The others go by score per byte.
    pub is_urgent: bool,
}

/// A large project has very many, so what only some of them need is boxed.
pub struct Source {
    pub item: Item,
    pub standing: Standing,
    /// Among the sources of its standing, the lowest comes first.
    pub place: usize,
    pub role: Role,
    pub language: Language,
    /// What ranking has found, if it is a file.
    pub summary: Option<Box<Summary>>,
    /// Its share of the question's relevance, and how that is spread over all its lines.
    pub score: f32,
    pub spans: Vec<Span>,
    pub leads: Vec<Lead>,
    pub is_outlined: bool,
    /// The index of the earlier source that has its text.
    pub repeats: Option<usize>,
    /// The most that the options allow of it, once that is known.
    pub fullest: OnceLock<Box<Section>>,
    /// What it was read as, if it has been shrunk.
    pub kind: OnceLock<Kind>,
    is_numbered: bool,
    lines: OnceLock<Box<Lines<Bytes>>>,
    structure: OnceLock<Box<Structure>>,
    outline: OnceLock<Result<Kept, NoOutline>>,
}

impl Source {
    pub fn new(item: Item, options: &Options) -> Self {
        let standing = match item.origin {
            _ if item.is_required => Standing::Required,
            Origin::Found(_) | Origin::Named(_) if item.is_changed => Standing::Changed,
            Origin::Found(_) => Standing::Spare,
            _ => Standing::Named,
        };
        Self {
            is_numbered: options.line_numbers && item.takes_numbers(),
            language: item.text().map_or(Language::Unknown, |_| item.language()),
            summary: None,
            item,
            standing,
            place: 0,
            role: Role::Source,
            score: 0.0,
            spans: Vec::new(),
            leads: Vec::new(),
            is_outlined: false,
            repeats: None,
            fullest: OnceLock::new(),
            kind: OnceLock::new(),
            lines: OnceLock::new(),
            structure: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &[u8] {
        self.item.section.text()
    }

    pub fn has_text(&self) -> bool {
        self.item.text().is_some()
    }

    /// Whether no option may shorten it.
    pub fn is_exempt(&self) -> bool {
        self.standing == Standing::Required || matches!(self.item.origin, Origin::Overview)
    }

    /// Whether its lines are the source's own, so that a mark can give their numbers.
    pub fn is_verbatim(&self) -> bool {
        self.item.section.mark.is_none()
    }

    /// Whether shrinking has found it to be a log, a table or the like.
    pub fn is_data(&self) -> bool {
        self.kind.get().is_some_and(|kind| !matches!(kind, Kind::Code | Kind::Text))
    }

    pub fn is_diff(&self) -> bool {
        self.kind.get() == Some(&Kind::Diff)
            || self.item.section.name == format::names::DIFF.as_bytes()
    }

    /// Whether a part of it is worth having, although nothing points at it.
    pub fn is_worth_reading(&self) -> bool {
        self.role < Role::Data
    }

    pub fn name(&self) -> &Path {
        Path::new(self.item.section.place())
    }

    pub fn lines(&self) -> &Lines<Bytes> {
        self.lines.get_or_init(|| self.item.by_lines(self.is_numbered).into())
    }

    /// As the line scanner finds it.
    pub fn structure(&self) -> &Structure {
        let scan =
            || &**self.structure.get_or_init(|| Structure::scan(self.language, self.text()).into());
        self.summary.as_deref().map_or_else(scan, Summary::structure)
    }

    /// It is empty if the source declares nothing.
    pub fn outline(&self) -> Result<&Kept, NoOutline> {
        let outline = self.outline.get_or_init(|| {
            let language = if self.is_verbatim() { self.language } else { Language::Unknown };
            Ok(Kept::of(&Structure::parse(language, self.text())?.outline))
        });
        outline.as_ref().map_err(|why| *why)
    }

    /// All of it that the reader has not seen.
    pub fn whole(&self) -> Section {
        match self.item.seen.is_empty() || self.is_exempt() || !self.is_verbatim() {
            true => self.uncut(),
            false => self.excerpt(&Kept::of(&[self.all_lines()]), Mark::Excerpt),
        }
    }

    /// What names it if it is left out.
    pub fn marker(&self) -> Section {
        let own = &self.item.section;
        if own.is_skipped() { own.clone() } else { own.skipped(OVER_BUDGET) }
    }

    /// Whether earlier packs held all of it.
    pub fn is_seen(&self) -> bool {
        !self.item.seen.is_empty() && self.item.seen.missing(self.all_lines()).next().is_none()
    }

    pub fn all_lines(&self) -> Run {
        0..self.lines().count()
    }

    /// `mark` is `Excerpt` or `Outline`.
    pub fn excerpt(&self, kept: &Kept, mark: Mark) -> Section {
        let text = self.lines().write(&self.lines().bridge(kept, mark), mark);
        text.map_or_else(|| self.uncut(), |text| self.item.section.marked(mark, text))
    }

    /// Every line, under a mark if they are numbered or are not exactly the file's.
    fn uncut(&self) -> Section {
        let own = &self.item.section;
        let mark = self.is_numbered.then_some(Mark::Numbered).or(self.item.differs);
        let Some(mark) = mark.filter(|_| self.is_verbatim() && !own.text().is_empty()) else {
            return own.clone();
        };
        let numbered = self.is_numbered.then(|| marks::numbered(own.text()));
        let text = numbered.as_deref().unwrap_or(own.text());
        own.marked(mark, [mark.first_line().as_bytes(), text].concat())
    }
}

/// Finds the outlines on all cores, so that they are at hand when they are asked for.
pub fn outline_all<'a>(sources: impl Iterator<Item = &'a Source>) {
    let unknown: Vec<&Source> = sources.filter(|it| it.outline.get().is_none()).collect();
    let threads = if unknown.len() > 1 { parallel::cores() } else { 1 };
    parallel::map(&unknown, &mut vec![(); threads], |source, ()| _ = source.outline());
}
