//! Giving one source the form that the options ask for, or one that fits a number of tokens.

use std::path::Path;

use base::{Count, Result};
use bstr::ByteSlice;
use rank::Query;
use shrink::{Kind, Warning};

use super::best_lines::best_lines;
use super::search;
use super::shrunk::{may_be_data, shrunk};
use super::source::{Source, Standing};
use crate::fit::costs;
use crate::item::{Origin, Rendition};
use crate::notice::{Event, Notice};
use crate::options::Options;
use crate::section::{Level, Section};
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
        let mut fullest = if is_exempt { source.whole() } else { self.uncut(source)? };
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
                    return Ok(outline.unwrap_or_else(|| source.whole()));
                }
                Err(_) if !source.is_verbatim() => {}
                Err(why) => self.tell(source, Event::NoOutline(why)),
            }
        }
        if may_be_data(source, self.options) {
            let (rendition, report) = shrunk(source, None, None, self.options, self.counter)?;
            source.kind.get_or_init(|| report.kind);
            if source.is_data() && report.changed && self.saves(&rendition, source)? {
                for warning in report.warnings {
                    self.tell(source, Event::Shrinking(warning.to_string()));
                }
                return Ok(rendition);
            }
        }
        Ok(source.whole())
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
        if source.is_diff() {
            // It goes by whole files, so it may find nothing that fits.
            let diff = self.shrink_to(source, Some(Kind::Diff), most)?;
            if diff.as_ref().is_some_and(|diff| diff.text.contains_str("\n@@ ")) {
                return Ok(diff);
            }
        } else if source.is_data() {
            return self.shrink_to(source, None, most);
        }
        let is_outlined = self.is_outlined(source);
        if source.is_verbatim()
            && let Some(excerpt) = best_lines(source, is_outlined, self.query, most, self.counter)?
        {
            return Ok(Some(excerpt));
        }
        if is_outlined && source.outline().is_ok() {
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

    fn tell(&mut self, source: &Source, event: Event) {
        self.notices.push(Notice { name: source.item.section.name.clone(), event });
    }
}
