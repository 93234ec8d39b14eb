//! Giving one source the form that the options ask for, or one that fits a number of tokens.

use std::mem::discriminant;

use base::{Count, Reader, Result};
use bstr::ByteSlice;
use budget::{Attempt, Kept, MARK_BYTES, Run, bytes_in};
use document::{Language, Role};
use format::{Mark, marks};
use rank::{Query, Scanner};
use shrink::{Kind, Report, Secrets, Warning};

use super::parts::{MOST_MISSES, Part, parts};
use super::source::Source;
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::options::{Options, Screen};
use crate::section::Section;

/// The log of a failure is not cut to fewer tokens.
const SHORT_LOG: u64 = 250;
const LONGEST_LOG_LINE: usize = 400;

pub struct Cutter<'a> {
    pub options: &'a Options,
    pub counter: &'a mut dyn Count,
    pub query: &'a Query,
    /// Of the sources that it has seen.
    pub notices: Vec<Notice>,
}

impl<'a> Cutter<'a> {
    pub fn new(options: &'a Options, query: &'a Query, counter: &'a mut dyn Count) -> Self {
        Self { options, counter, query, notices: Vec::new() }
    }

    /// The most that the options allow of a source.
    pub fn fullest<'s>(&mut self, source: &'s Source) -> Result<&'s Section> {
        if let Some(known) = source.fullest.get() {
            return Ok(known);
        }
        if source.is_exempt() || !source.has_text() {
            return Ok(source.fullest.get_or_init(|| source.whole().into()));
        }
        let mut fullest = self.uncut(source)?;
        if let Some(most) = self.options.max_file_tokens
            && budget::count_up_to(fullest.text(), most, self.counter)?.is_none()
        {
            let cut = self.cut(source, u64::MAX)?;
            self.tell(source, Event::OverFileLimit { most, is_cut: cut.is_some() });
            fullest = cut.unwrap_or_else(|| fullest.skipped("over the limit for one file"));
        }
        Ok(source.fullest.get_or_init(|| fullest.into()))
    }

    fn uncut(&mut self, source: &Source) -> Result<Section> {
        if source.is_outlined && !source.text().trim_ascii().is_empty() {
            match source.outline() {
                Ok(outline) => return Ok(source.excerpt(outline, Mark::Outline)),
                Err(_) if !source.is_verbatim() => {}
                Err(why) => self.tell(source, Event::NoOutline(why)),
            }
        }
        if self.may_be_data(source) {
            let (shrunk, report) =
                self.shrunk(source, source.item.has_failed().then_some(Kind::Log), None)?;
            source.kind.get_or_init(|| report.kind);
            let shrunk = if source.is_data() && report.changed {
                self.screened(source, shrunk)
            } else {
                shrunk
            };
            // Shrinking must pay for the line that announces it.
            if source.is_data()
                && report.changed
                && (source.text().len() >= 1 << 20
                    || self.counter.count(shrunk.text())? < self.counter.count(source.text())?)
            {
                for warning in report.warnings {
                    self.tell(source, Event::Shrinking(warning.to_string()));
                }
                return Ok(shrunk);
            }
        }
        Ok(source.whole())
    }

    /// Whether shrinking is to be tried. Unless that is asked for outright, the files are there to
    /// be worked on, so settings and templates keep their lines, as code does.
    fn may_be_data(&self, source: &Source) -> bool {
        let is_template = || {
            source.language == Language::Html
                && ["{{", "{%", "<%"].iter().any(|mark| source.text().contains_str(mark))
        };
        let is_implied = || {
            self.options.ranks()
                && (!matches!(source.item.origin, Origin::Found(_)) || has_ending_of_data(source))
                && source.role != Role::Config
                && !is_template()
        };
        (self.options.shrink || is_implied())
            && source.is_verbatim()
            && !syntax::has_outlines(source.language)
    }

    /// It is too soon to look at the content of each source, so this goes by the ending.
    pub fn is_data_by_name(&self, source: &Source) -> bool {
        has_ending_of_data(source) && self.may_be_data(source)
    }

    /// The tokens of a section as it is written, if they are at most `most`.
    pub fn cost(&mut self, section: &Section, most: u64) -> Result<Option<u64>> {
        let own = budget::count_up_to(section.text(), most, self.counter)?;
        let all = own.map(|own| section.tokens_with(own, self.options.format, self.counter));
        Ok(all.transpose()?.filter(|&tokens| tokens <= most))
    }

    /// The best of a source in `most` tokens as it is written, and within the limit on each text.
    pub fn cut(&mut self, source: &Source, most: u64) -> Result<Option<Section>> {
        if source.is_diff() && source.text().contains_str("\n@@ ") {
            // No hunk may fit. The changed files of a checkout then follow, and show its lines.
            let diff = self.shrink_to(source, Some(Kind::Diff), most)?;
            let has_files = source.item.section.name == format::names::DIFF.as_bytes();
            if has_files || diff.as_ref().is_some_and(|diff| diff.text().contains_str("\n@@ ")) {
                return Ok(diff);
            }
        } else if source.is_data() && !source.is_diff() {
            return self.shrink_to(source, source.kind.get().copied(), most);
        }
        let excerpt = match source.item.section.mark {
            None => self.best_lines(source, most)?,
            Some(Mark::Excerpt) => self.start_of_excerpt(source, most)?,
            Some(_) => None,
        };
        if excerpt.is_some() || source.is_outlined && source.outline().is_ok() {
            return Ok(excerpt);
        }
        // This can cut within a line.
        self.shrink_to(source, Some(Kind::Text), most)
    }

    /// A log as only those of its `lines` that are `wanted`, the most telling first, within a part of the
    /// budget. Nothing, if it is to stay as it is.
    pub fn shorten_log(
        &mut self,
        source: &Source,
        lines: &[&str],
        wanted: &[usize],
    ) -> Result<Option<Section>> {
        let Some(budget) = self.options.budget.filter(|_| !source.is_exempt()) else {
            return Ok(None);
        };
        let fullest = self.fullest(source)?;
        if self.cost(fullest, SHORT_LOG)?.is_some() {
            return Ok(None);
        }
        self.search(source, (budget / 8).max(SHORT_LOG), |_, mut room| {
            let shown = |at: usize| &lines[at][..lines[at].floor_char_boundary(LONGEST_LOG_LINE)];
            let fits = |&at: &usize| {
                room.checked_sub(shown(at).len() + 4).map(|left| room = left).is_some()
            };
            let mut kept: Vec<usize> = wanted.iter().copied().take_while(fits).collect();
            let is_complete = kept.len() == wanted.len();
            kept.sort_unstable();
            let (mut text, mut next) = (Mark::Shrunk.first_line().to_owned(), 0);
            for at in kept.into_iter().chain([lines.len()]) {
                if lines[next..at].iter().any(|line| !line.trim().is_empty()) {
                    text += &(marks::count((at - next) as u64, "line") + "\n");
                }
                if at < lines.len() {
                    let rest = (lines[at].len() - shown(at).len()) as u64;
                    let mark = if rest > 0 { marks::count(rest, "byte") } else { String::new() };
                    text.extend([shown(at), &mark, "\n"]);
                }
                next = at + 1;
            }
            Ok((Some(source.item.section.marked(Mark::Shrunk, text.into())), is_complete))
        })
    }

    /// The fullest section that `make` gives for a room in bytes, with whether more would add nothing.
    fn search(
        &mut self,
        source: &Source,
        most: u64,
        mut make: impl FnMut(&mut Self, usize) -> Result<(Option<Section>, bool)>,
    ) -> Result<Option<Section>> {
        let limit = self.options.max_file_tokens.unwrap_or(u64::MAX);
        let (tokens, all) = (most.min(limit), 8 * source.text().len() + 64);
        let empty = source.item.section.marked(Mark::Excerpt, Vec::new());
        let delimiters = empty.tokens(self.options.format, self.counter)?;
        let guess = bytes_in(most.saturating_sub(delimiters).min(limit));
        let found = budget::fullest(tokens, guess, all, |room| {
            let (made, is_complete) = make(self, room)?;
            let Some(section) = &made else { return Ok(Attempt { made, tokens: 0, is_complete }) };
            let own = self.counter.count(section.text())?;
            let written = section.tokens_with(own, self.options.format, self.counter)?;
            // The limit that is nearer decides.
            let tokens =
                written.saturating_sub(most - tokens).max(own.saturating_sub(limit - tokens));
            Ok(Attempt { made, tokens, is_complete })
        })?;
        Ok(found.flatten())
    }

    fn shrink_to(
        &mut self,
        source: &Source,
        kind: Option<Kind>,
        most: u64,
    ) -> Result<Option<Section>> {
        self.search(source, most, |own, room| {
            // Shrinking fills its own budget, so the first text that fits will do.
            let tokens = (room / bytes_in(1)).saturating_sub(Mark::Shrunk.first_line().len() / 2);
            let (shrunk, report) = own.shrunk(source, kind, Some(tokens as u64))?;
            let has_fitted = tokens > 0 && !report.warnings.contains(&Warning::NothingFits);
            Ok((has_fitted.then_some(shrunk), true))
        })
    }

    /// `budget` is for the text below the first line. `None` for `kind` has it detected.
    fn shrunk(
        &mut self,
        source: &Source,
        kind: Option<Kind>,
        budget: Option<u64>,
    ) -> Result<(Section, Report)> {
        let (name, query) = (Some(source.item.path()), self.options.query.as_deref());
        let how = shrink::Options { kind, name, budget, query };
        let mut text = Mark::Shrunk.first_line().as_bytes().to_vec();
        let mut keep = |bytes: &[u8]| {
            text.extend_from_slice(bytes);
            Ok(())
        };
        // Under a budget a secret must go before it is cut in two. Without one, `screened` sees it.
        let is_kept = budget.is_none() || self.options.screen == Screen::Off;
        let secrets = if is_kept { Secrets::Keep } else { Secrets::Redact };
        let own = source.text().to_str_lossy();
        let reader = Reader::of_bytes(source.item.section.place(), own.as_bytes());
        let input = shrink::Source { secrets, ..reader.into() };
        let report = shrink::shrink(&how, input, &mut keep, self.counter)?;
        Ok((source.item.section.marked(Mark::Shrunk, text), report))
    }

    /// Shrinking can join a secret that colours or escapes had split.
    fn screened(&mut self, source: &Source, shrunk: Section) -> Section {
        let mut item = Item::of(shrunk, Origin::Stream);
        self.options.screen.apply_again(&mut item);
        item.notices.into_iter().for_each(|notice| self.tell(source, notice.event));
        item.section
    }

    /// An excerpt, or the start of the outline if that is asked for. Nothing, if no line fits.
    fn best_lines(&mut self, source: &Source, most: u64) -> Result<Option<Section>> {
        let only_outline = source.is_outlined.then(|| source.outline().ok()).flatten();
        let part = |run: &Run| Part { runs: vec![run.clone()], worth: 0.0 };
        let (parts, is_steered) = match only_outline {
            Some(outline) => (outline.runs().iter().map(part).collect(), true),
            None => self.parts_alone(source),
        };
        // With nothing to steer by, the shape of the whole says more than its start.
        let (lines, outline) = (source.lines(), (!is_steered).then(|| source.outline().ok()));
        let bytes = |kept: &Kept| {
            let runs = kept.runs().iter().flat_map(|run| lines.seen.missing(run.clone()));
            runs.map(|run| lines.bytes(run) + MARK_BYTES).sum::<usize>() + MARK_BYTES
        };
        self.search(source, most, |_, room| {
            let start =
                outline.flatten().filter(|it| bytes(it) <= room).cloned().unwrap_or_default();
            let (mut kept, mut misses) = (start.clone(), 0);
            for part in &parts {
                let more = kept.with(&part.runs);
                if bytes(&more) <= room {
                    kept = more;
                    continue;
                } else if kept.is_empty() {
                    // Not even the best part fits, so its first lines must do.
                    let Run { start, end } = part.runs[0];
                    let fits = |&end: &usize| lines.bytes(start..end) + 2 * MARK_BYTES <= room;
                    let first_lines = start..(start..end).take_while(fits).last().unwrap_or(start);
                    kept = Kept::of(&[first_lines]);
                }
                misses += 1;
                if misses > MOST_MISSES {
                    break;
                }
            }
            let is_outline = only_outline.is_some() || kept == start;
            let mark = if is_outline { Mark::Outline } else { Mark::Excerpt };
            Ok(((!kept.is_empty()).then(|| source.excerpt(&kept, mark)), misses == 0))
        })
    }

    /// For lines that were asked for. Their marks count the file's lines, so the last gives no numbers.
    fn start_of_excerpt(&mut self, source: &Source, most: u64) -> Result<Option<Section>> {
        let lines = source.lines();
        self.search(source, most, |_, room| {
            let end = lines.line_at(room.min(source.text().len() - 1));
            let text = [lines.text(0..end), b"[the rest cut]\n"].concat();
            Ok(((end > 2).then(|| source.item.section.marked(Mark::Excerpt, text)), false))
        })
    }

    /// All the parts of a source, the best first, and whether anything but their place has ordered them.
    fn parts_alone(&self, source: &Source) -> (Vec<Part>, bool) {
        if !source.spans.is_empty() {
            return (parts(source, &source.spans), true);
        }
        let document = source.item.document(&source.item.path().to_string_lossy());
        let alone = [Scanner::new(self.query).read(&document)];
        if let Some(matched) = rank::rank(self.query, &alone).pop() {
            return (parts(source, &matched.spans), true);
        }
        let mut spans = rank::overview(&alone).pop().map_or(Vec::new(), |it| it.spans);
        spans.iter_mut().for_each(|span| span.score = 0.0);
        (parts(source, &spans), !source.leads.is_empty())
    }

    /// A source may be cut several times, and only the last notice of each kind holds.
    fn tell(&mut self, source: &Source, event: Event) {
        let name = source.item.section.name.clone();
        let is_outdated =
            |it: &Notice| it.name == name && discriminant(&it.event) == discriminant(&event);
        if !matches!(event, Event::Shrinking(_)) {
            self.notices.retain(|notice| !is_outdated(notice));
        }
        self.notices.push(Notice { name, event });
    }
}

fn has_ending_of_data(source: &Source) -> bool {
    use Language::*;
    matches!(source.language, Log | Csv | Json | JsonLines | Notebook | Html | Diff)
}
