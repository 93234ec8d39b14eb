//! Filling a budget with sources that are in order of relevance.

use std::collections::BTreeMap;

use base::Result;
use hashbrown::HashMap;

use super::cutter::Cutter;
use super::planner::{Planner, is_candidate};
use super::search::{self, Attempt, bytes_in};
use super::source::{Source, Standing};
use super::{named, tree};
use crate::fit::{Fitted, no_room_for_required, no_room_for_summary, summary};
use crate::item::{Item, Origin};
use crate::names;
use crate::notice::{Event, Notice};
use crate::section::{Body, Level, OVER_BUDGET, Section, Size};

/// The percentage of the room that the tree gets, with something to steer by and without.
const TREE_BESIDE_EXCERPTS: usize = 2;
const TREE_IN_OVERVIEW: usize = 6;
/// With less room than this, one line counts what is left out.
const SMALLEST_ROOM_WITH_TREE: usize = 600;
const SMALLEST_TREE: usize = 150;

/// What is to be written.
struct Draft {
    /// By the index of the source.
    sections: BTreeMap<usize, Section>,
    /// The tree, or the line that counts what is left out.
    rest: Option<Section>,
}

struct Filler<'a, 'c> {
    sources: &'a [Source],
    cutter: &'a mut Cutter<'c>,
    names: Vec<String>,
    /// Each repeat, and the source that has its text.
    repeats: Vec<(usize, usize)>,
}

pub fn fill(sources: Vec<Source>, budget: u64, cutter: &mut Cutter) -> Result<Fitted> {
    let names = names::listed(sources.iter().map(|source| &source.item.section));
    let draft =
        Filler { sources: &sources, cutter, names, repeats: repeats(&sources) }.draft(budget)?;
    Ok(finish(sources, draft, budget, cutter.options.tree))
}

impl Filler<'_, '_> {
    fn draft(&mut self, budget: u64) -> Result<Draft> {
        let sources = self.sources;
        let (mut required, mut taken) = (BTreeMap::new(), 0);
        for (index, source) in sources.iter().enumerate() {
            if source.standing == Standing::Required {
                let section = match source.has_text() {
                    true => source.section(self.cutter.fullest(source)?),
                    false => source.item.section.clone(),
                };
                taken += self.cutter.cost(&section, u64::MAX)?;
                required.insert(index, section);
            }
        }
        let to_count = self.cutter.cost(&summary(sources.len()), budget)?;
        let bytes: usize = sources.iter().filter(|it| is_candidate(it)).map(weight).sum();
        let wanted_by_rest = (bytes / bytes_in(1)) as u64;

        // The named are first given all the room, in case nothing need be left out.
        let (mut room, mut step) = (budget.saturating_sub(taken), to_count);
        if wanted_by_rest > budget {
            room = room.saturating_sub(to_count);
        }
        loop {
            let mut first = required.clone();
            first.extend(named::sections(sources, room, wanted_by_rest, self.cutter)?);
            let bare = Draft { sections: first, rest: None };
            let left = budget.saturating_sub(self.tokens(&bare)?);
            if let Some(draft) = self.around(&bare.sections, budget, left, bytes)? {
                return Ok(draft);
            }
            if room == 0 {
                let first = required.values().next().filter(|_| taken > 0);
                return Err(first.map_or_else(
                    || no_room_for_summary(budget, to_count),
                    |first| no_room_for_required(first, required.len(), taken, budget),
                ));
            }
            (room, step) = (room.saturating_sub(step), step.saturating_mul(2));
        }
    }

    /// The fullest draft that has the sections `first`, which leave about `left` of the budget.
    /// The other sources have about `bytes`.
    fn around(
        &mut self,
        first: &BTreeMap<usize, Section>,
        budget: u64,
        left: u64,
        bytes: usize,
    ) -> Result<Option<Draft>> {
        let most = 4 * bytes + 64 * self.sources.len() + 4096;
        if bytes <= 4 * bytes_in(left) {
            let mut all = first.clone();
            for (index, source) in self.sources.iter().enumerate() {
                if is_candidate(source) {
                    let section = source.section(self.cutter.fullest(source)?);
                    all.extend((section.level != Level::Name).then_some((index, section)));
                }
            }
            let draft = self.completed(all, bytes_in(left), usize::MAX);
            if self.tokens(&draft)? <= budget {
                return Ok(Some(draft));
            }
        }
        let mut planner = Planner::new(self.sources, left, self.cutter);
        search::fullest(left, most, |room| {
            let mut sections = first.clone();
            let for_files = room - self.tree_room(room);
            let (chosen, is_complete) = planner.plan(for_files, self.cutter)?;
            sections.extend(chosen.iter().map(|(at, it)| (*at, self.sources[*at].section(it))));
            // Markers are short, but there may be any number of them.
            let made = self.completed(sections, room, room / 256);
            let tokens = match self.tokens(&made)? {
                tokens if tokens > budget => left + (tokens - budget),
                tokens => left.saturating_sub(budget - tokens),
            };
            Ok(Attempt { made, tokens, is_complete })
        })
    }

    fn tree_room(&self, room: usize) -> usize {
        let is_steered = self.sources.iter().any(|it| it.standing == Standing::Relevant);
        let percent = if is_steered { TREE_BESIDE_EXCERPTS } else { TREE_IN_OVERVIEW };
        if room < SMALLEST_ROOM_WITH_TREE { 0 } else { SMALLEST_TREE.max(room / 100 * percent) }
    }

    /// `sections` with up to `lines` markers of repeats and of skipped sources, and with what tells
    /// of the rest.
    fn completed(
        &self,
        mut sections: BTreeMap<usize, Section>,
        room: usize,
        mut lines: usize,
    ) -> Draft {
        let (tree_room, is_asked_for) = (self.tree_room(room), self.cutter.options.tree);
        let mut has_room = || lines.checked_sub(1).map(|fewer| lines = fewer).is_some();
        for (index, source) in self.sources.iter().enumerate() {
            let is_named = matches!(source.standing, Standing::Named | Standing::Changed);
            if is_named && source.item.section.level == Level::Name && has_room() {
                sections.insert(index, source.item.section.clone());
            }
        }
        for &(index, first) in &self.repeats {
            if sections.get(&first).is_some_and(|it| it.level == Level::Whole) && has_room() {
                sections.insert(index, self.sources[index].item.section.clone());
            }
        }
        let is_shown = |index: &usize| is_asked_for || !sections.contains_key(index);
        let names: Vec<&str> =
            (0..self.sources.len()).filter(is_shown).map(|index| &*self.names[index]).collect();
        let rest = match self.sources.len() - sections.len() {
            _ if tree_room > 0 && !names.is_empty() => {
                Some(Section::new(self.tree_name(), Body::text(tree::folded(&names, tree_room))))
            }
            0 => None,
            left_out => Some(summary(left_out)),
        };
        Draft { sections, rest }
    }

    fn tree_name(&self) -> String {
        let mut names =
            (1..).map(|n| if n == 1 { "(tree)".into() } else { format!("(tree) ({n})") });
        names.find(|name| !self.names.contains(name)).unwrap_or_default()
    }

    fn tokens(&mut self, draft: &Draft) -> Result<u64> {
        let options = self.cutter.options;
        let (before, after): (Vec<_>, Vec<_>) =
            draft.rest.iter().partition(|rest| goes_first(rest, options.tree));
        let all = before.into_iter().chain(draft.sections.values()).chain(after);
        self.cutter.counter.count(&options.format.join(all))
    }
}

/// About the bytes that a source would take.
fn weight(source: &Source) -> usize {
    source.text().len() + super::steps::delimiter_bytes(source)
}

fn goes_first(rest: &Section, is_tree_asked_for: bool) -> bool {
    is_tree_asked_for && rest.level != Level::Name
}

fn repeats(sources: &[Source]) -> Vec<(usize, usize)> {
    let sections = || sources.iter().map(|source| &source.item.section).enumerate();
    let mut index_of: Option<HashMap<&[u8], usize>> = None;
    let repeat = sections().filter_map(|(index, section)| {
        let Body::SameAs(first) = &section.body else { return None };
        let all = || sections().map(|(index, section)| (&*section.name, index)).collect();
        Some((index, *index_of.get_or_insert_with(all).get(&first[..])?))
    });
    repeat.collect()
}

fn finish(sources: Vec<Source>, mut draft: Draft, budget: u64, is_tree_asked_for: bool) -> Fitted {
    let (mut fitted, mut cut, mut left_out) = (Fitted::default(), 0, 0);
    for (index, Source { mut item, standing, fullest, .. }) in sources.into_iter().enumerate() {
        let (is_named, fullest) = (standing <= Standing::Changed, fullest.into_inner());
        let name = || item.section.name.clone();
        match draft.sections.remove(&index) {
            Some(section) => {
                if fullest.is_some_and(|fullest| *fullest.text != *section.text()) {
                    let event = Event::Shortened { budget, level: section.level };
                    fitted.notices.extend(is_named.then(|| Notice { name: name(), event }));
                    cut += usize::from(!is_named);
                }
                item.section = section;
                fitted.items.push(item);
            }
            None => {
                if item.section.level != Level::Name || item.section.is_too_large() {
                    let event = Event::NoRoom { budget };
                    fitted.notices.extend(is_named.then(|| Notice { name: name(), event }));
                    left_out += usize::from(!is_named && standing != Standing::Unwanted);
                    let bytes = item.text().map(|text| text.len() as u64);
                    let absent = Size { bytes: bytes.or(item.section.absent.bytes), tokens: None };
                    let marker = Section::new(name(), Body::Skipped(OVER_BUDGET.into()));
                    item.section = Section { absent, ..marker };
                }
                fitted.unnamed.push(item);
            }
        }
    }
    if cut + left_out > 0 {
        let event = Event::Chosen { budget, cut, left_out };
        fitted.notices.push(Notice { name: Vec::new(), event });
    }
    if let Some(rest) = draft.rest {
        let at = if goes_first(&rest, is_tree_asked_for) { 0 } else { fitted.items.len() };
        fitted.items.insert(at, Item::of(rest, Origin::Overview));
    }
    fitted
}
