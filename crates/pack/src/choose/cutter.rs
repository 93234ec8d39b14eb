//! Giving one source the form that the options ask for, or one that fits a number of tokens.

use std::path::Path;

use base::{Count, Result};
use outline::NoOutline;
use rank::{Query, Scanner};
use shrink::{Kind, Warning};

use super::excerpt::{Kept, MARK_BYTES, Run};
use super::parts::{Part, parts};
use super::search::{self, Attempt};
use super::shrunk::{is_data, may_be_data, shrunk};
use super::source::{Source, Standing};
use crate::fit::costs;
use crate::item::{Origin, Rendition};
use crate::notice::{Event, Notice};
use crate::numbers;
use crate::options::Options;
use crate::section::{Body, Level, Section};
use crate::walk::Globs;

pub struct Cutter<'a> {
    pub options: &'a Options,
    pub counter: &'a mut dyn Count,
    pub query: &'a Query,
    /// Of the sources that are to be outlined.
    pub outlined: Globs,
    /// The directories that were given.
    pub roots: Vec<&'a Path>,
    /// Of the sources that `fullest` has seen.
    pub notices: Vec<Notice>,
}

impl Cutter<'_> {
    pub fn is_outlined(&self, source: &Source) -> bool {
        if self.outlined.is_empty() || matches!(source.item.origin, Origin::Overview) {
            return false;
        }
        let path = source.item.origin.path().unwrap_or(source.name());
        let root = self.roots.iter().find(|root| path.starts_with(root));
        let matches = |path| self.outlined.matches(root.unwrap_or(&Path::new(".")), path, false);
        (matches(path) || matches(source.name())) && source.standing != Standing::Required
    }

    /// The most that the options allow of a source that has text.
    pub fn fullest<'s>(&mut self, source: &'s Source) -> Result<&'s Rendition> {
        if let Some(known) = source.fullest.get() {
            return Ok(known);
        }
        let is_exempt =
            source.standing == Standing::Required || matches!(source.item.origin, Origin::Overview);
        let mut fullest = if is_exempt { whole(source) } else { self.uncut(source)? };
        if let Some(most) = self.options.max_file_tokens.filter(|_| !is_exempt)
            && !self.is_within(&fullest.text, most)?
        {
            fullest = self.cut(source, most)?.unwrap_or(Rendition::new(Level::Name, Vec::new()));
            self.tell(source, Event::OverFileLimit { most, level: fullest.level });
        }
        Ok(source.fullest.get_or_init(|| fullest))
    }

    fn uncut(&mut self, source: &Source) -> Result<Rendition> {
        if self.is_outlined(source) && !source.text().trim_ascii().is_empty() {
            match source.outline() {
                Ok(outline) => {
                    let outline = outline.write(&source.lines(), Level::Outline);
                    return Ok(outline.unwrap_or_else(|| whole(source)));
                }
                Err(why) => self.tell(source, Event::NoOutline(why)),
            }
        }
        if may_be_data(source, self.options) {
            let (rendition, report) = shrunk(source, None, None, self.options, self.counter)?;
            let is_data = *source.is_data.get_or_init(|| is_data(report.kind));
            if is_data && report.changed && self.saves(&rendition, source)? {
                for warning in report.warnings {
                    self.tell(source, Event::Shrinking(warning.to_string()));
                }
                return Ok(rendition);
            }
        }
        Ok(whole(source))
    }

    /// Whether shrinking pays for the line that announces it.
    fn saves(&mut self, shrunk: &Rendition, source: &Source) -> Result<bool> {
        const SURELY: usize = 1 << 20;
        Ok(source.text().len() >= SURELY
            || self.counter.count(&shrunk.text)? < self.counter.count(source.text())?)
    }

    pub fn is_within(&mut self, text: &[u8], most: u64) -> Result<bool> {
        Ok(!self.is_far_beyond(text, most)? && self.counter.count(text)? <= most)
    }

    /// Counts no more of a long text than it takes to tell.
    fn is_far_beyond(&mut self, text: &[u8], most: u64) -> Result<bool> {
        // A start can have a few more tokens than it has within the whole.
        let far = most.saturating_add(64);
        let mut length = 2 * search::bytes_in(far);
        while length < text.len() / 2 {
            if self.counter.count(&text[..length])? > far {
                return Ok(true);
            }
            length *= 2;
        }
        Ok(false)
    }

    /// The tokens of a section as it is written. Beyond `most` it may be any number beyond it.
    pub fn cost(&mut self, section: &Section, most: u64) -> Result<u64> {
        match self.is_far_beyond(section.text(), most)? {
            true => Ok(most + 1),
            false => Ok(costs(&[section], self.options.format, self.counter)?[0].written),
        }
    }

    /// A section of `source` that has at most `most` tokens as it is written, and its tokens.
    pub fn cut_section(&mut self, source: &Source, most: u64) -> Result<Option<(Section, u64)>> {
        let empty = source.section(&Rendition::new(Level::Excerpt, Vec::new()));
        let mut room = most.saturating_sub(self.cost(&empty, most)?);
        room = room.min(self.options.max_file_tokens.unwrap_or(u64::MAX));
        // JSON's escapes, and a delimiter with a tag, show only once it is written.
        for round in 0..8 {
            let Some(rendition) = self.cut(source, room)? else { break };
            let section = source.section(&rendition);
            let tokens = self.cost(&section, u64::MAX)?;
            if tokens <= most {
                return Ok(Some((section, tokens)));
            }
            let own = self.counter.count(&rendition.text)?;
            let scaled = (own as f64 * most as f64 / tokens as f64) as u64;
            room = scaled.saturating_sub(2 << round);
        }
        Ok(None)
    }

    /// The best of a source in at most `most` tokens. Nothing, if no part of it fits.
    pub fn cut(&mut self, source: &Source, most: u64) -> Result<Option<Rendition>> {
        if source.is_data.get() == Some(&true) {
            return self.shrink_to(source, None, most);
        }
        if source.is_verbatim()
            && let Some(excerpt) = self.excerpt(source, most)?
        {
            return Ok(Some(excerpt));
        }
        if self.is_outlined(source) && source.outline().is_ok() {
            return Ok(None);
        }
        // This can cut within a line.
        self.shrink_to(source, Some(Kind::Text), most)
    }

    fn shrink_to(
        &mut self,
        source: &Source,
        kind: Option<Kind>,
        most: u64,
    ) -> Result<Option<Rendition>> {
        let mut room =
            most.saturating_sub(self.counter.count(Level::Shrunk.first_line().as_ref())?);
        while room > 0 {
            let (rendition, report) = shrunk(source, kind, Some(room), self.options, self.counter)?;
            let tokens = self.counter.count(&rendition.text)?;
            if report.warnings.contains(&Warning::NothingFits) {
                break;
            } else if tokens <= most {
                return Ok(Some(rendition));
            }
            room = room.saturating_sub((tokens - most).max(room / 50));
        }
        Ok(None)
    }

    fn excerpt(&mut self, source: &Source, most: u64) -> Result<Option<Rendition>> {
        let lines = source.lines();
        let only_outline = source.outline_if(self.is_outlined(source));
        let (parts, is_steered) = match only_outline {
            Some(outline) => {
                (outline.runs().iter().map(|run| part_of(run.clone())).collect(), true)
            }
            None => self.parts_of(source),
        };
        // With nothing to steer by, the shape of the whole says more than its start.
        let outline = source.outline_if(!is_steered).filter(|outline| !outline.is_empty());
        let found = search::fullest(most, 2 * lines.bytes(0..lines.count()) + 64, |room| {
            let outline = outline.filter(|outline| outline.bytes(&lines) <= room);
            let (mut kept, mut misses) = (outline.cloned().unwrap_or_default(), 0);
            let mut level = Level::Outline;
            for part in &parts {
                let more = kept.with(&part.runs);
                if more.bytes(&lines) <= room {
                    let adds = more.runs() != kept.runs() && only_outline.is_none();
                    (kept, level) = (more, if adds { Level::Excerpt } else { level });
                    continue;
                }
                if kept.is_empty() {
                    // Not even the best part fits, so its first lines must do.
                    let Run { start, end } = part.runs[0];
                    let fits = |&end: &usize| lines.bytes(start..end) + 2 * MARK_BYTES <= room;
                    let end = (start..end).take_while(fits).last().unwrap_or(start);
                    kept = Kept::of(std::slice::from_ref(&(start..end)));
                    level = if only_outline.is_some() { level } else { Level::Excerpt };
                }
                misses += 1;
                if misses > MOST_MISSES {
                    break;
                }
            }
            let made = match kept.write(&lines, level) {
                _ if kept.is_empty() => None,
                excerpt => Some(excerpt.unwrap_or_else(|| whole(source))),
            };
            let tokens = made.as_ref().map_or(Ok(0), |made| self.counter.count(&made.text))?;
            Ok(Attempt { made, tokens, is_complete: misses == 0 })
        })?;
        Ok(found.flatten())
    }

    /// The best first, and whether a question or a change has ordered them.
    fn parts_of(&self, source: &Source) -> (Vec<Part>, bool) {
        let parts = |spans| parts(&source.lines(), spans, source.is_code());
        if !source.spans.is_empty() {
            return (parts(&source.spans), true);
        }
        let alone =
            [Scanner::new(self.query).scan(&source.path().to_string_lossy(), source.text())];
        match rank::rank(self.query, &alone).pop() {
            Some(ranked) => (parts(&ranked.spans), true),
            None => {
                let spans = rank::overview(&alone).pop().map(|it| it.spans).unwrap_or_default();
                let mut parts = parts(&spans);
                parts.sort_by_key(|part| part.runs[0].start);
                (parts, false)
            }
        }
    }

    fn tell(&mut self, source: &Source, event: Event) {
        let is_expected =
            matches!(event, Event::NoOutline(NoOutline::UnknownLanguage)) && !source.is_verbatim();
        if !is_expected {
            self.notices.push(Notice { name: source.item.section.name.clone(), event });
        }
    }
}

/// After so many parts that do not fit, the room that is left is not worth filling.
pub const MOST_MISSES: usize = 64;

fn part_of(run: Run) -> Part {
    Part { runs: vec![run], density: 0.0 }
}

fn whole(source: &Source) -> Rendition {
    let Section { body, level, .. } = &source.item.section;
    match body {
        Body::Text(text) if !source.is_numbered() => {
            Rendition { level: *level, text: text.clone() }
        }
        _ => Rendition::new(*level, numbers::all(source.text())),
    }
}
