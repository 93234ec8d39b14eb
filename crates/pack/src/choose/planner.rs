//! The one planner: what each source gets of a budget.
//!
//! A plan adds up the tokens of its parts. That sum may be off, so the finished text is counted, and
//! the plan is made again with another room until it fits.

use std::collections::BTreeMap;

use base::{Error, Kind, Result};
use budget::{Attempt, Kept, Run, bytes_in, fair_share};
use document::Role;
use format::Mark;
use format::names::TREE;
use hashbrown::HashMap;

use super::cutter::Cutter;
use super::parts::{MOST_MISSES, Steps};
use super::source::{Source, Standing, outline_all};
use crate::options::Order;
use crate::section::{self, Body, OVER_BUDGET, Section};
use crate::tree::Tree;

/// The percentages of the room for outlines and for the tree, with something to steer by and without.
const BESIDE_EXCERPTS: (u64, u64) = (2, 2);
const IN_OVERVIEW: (u64, u64) = (40, 6);
/// With fewer tokens of room, one line counts what is left out.
const SMALLEST_ROOM_WITH_TREE: u64 = 150;
const SMALLEST_TREE: u64 = 38;
/// A smaller share of a named source says too little, so the later ones get nothing instead.
const SMALLEST_SHARE: u64 = 200;
/// Fewer tokens hold nothing of a file but a stub.
const SCRAP: u64 = 100;
/// In the given order, so many sources that are left out always get their markers.
const FEW_MARKERS: usize = 20;
/// A file is seldom more than this many times its outline.
const MOST_BYTES_PER_OUTLINED: usize = 16;

/// What is to be written.
pub struct Draft {
    /// For each source.
    pub sections: Vec<Option<Section>>,
    /// The tree, or the line that counts what is left out.
    pub rest: Option<Section>,
}

enum Form {
    Fullest,
    Lines(Kept, Mark),
    Cut(Section),
    Marker,
}

pub struct Planner<'a, 'c> {
    sources: &'a [Source],
    closing: &'a [Section],
    cutter: &'a mut Cutter<'c>,
    budget: u64,
    steps: Steps<'a>,
    /// The tokens of a cut's mark, and of the line that counts what is left out.
    per_mark: u64,
    per_count: u64,
    /// The last cut of each source, with the limit that it was made for.
    cuts: HashMap<usize, (u64, Option<(Section, u64)>)>,
    /// The plan: each chosen source with its tokens, their sum, and whether something had no room.
    forms: BTreeMap<usize, (Form, u64)>,
    tokens: u64,
    is_short: bool,
}

impl<'a, 'c> Planner<'a, 'c> {
    pub fn new(
        sources: &'a [Source],
        closing: &'a [Section],
        budget: u64,
        cutter: &'a mut Cutter<'c>,
    ) -> Result<Self> {
        let is_one_piece = |source: &Source| {
            !source.is_verbatim() || source.is_outlined || cutter.is_data_by_name(source)
        };
        Ok(Self {
            steps: Steps::new(sources, bytes_in(budget), is_one_piece),
            per_mark: cutter.counter.count(b"[lines 100-200 cut]\n")?,
            per_count: count_of(sources.len()).tokens(cutter.options.format, cutter.counter)?,
            budget: cutter.counter.allowance(budget),
            sources,
            closing,
            cutter,
            cuts: HashMap::new(),
            forms: BTreeMap::new(),
            tokens: 0,
            is_short: false,
        })
    }

    pub fn draft(mut self) -> Result<Draft> {
        let (sources, options, budget) = (self.sources, self.cutter.options, self.budget);
        let names = section::listed(sources.iter().map(|source| &source.item.section));
        let tree = Tree::new(&names);
        if let Some(draft) = self.everything(&tree)? {
            return Ok(draft);
        }
        let mut fixed = 0;
        for section in self.closing {
            fixed += section.tokens(options.format, self.cutter.counter)?;
        }
        let mut required = Vec::new();
        for index in self.with(Standing::Required) {
            let section = self.cutter.fullest(&sources[index])?;
            required.push((index, section.tokens(options.format, self.cutter.counter)?));
        }
        let taken = fixed + required.iter().map(|(_, tokens)| tokens).sum::<u64>();
        let free = budget.saturating_sub(taken);
        let found = budget::fullest(free, free as usize, bytes_in(free), |room| {
            self.forms = required.iter().map(|&(index, _)| (index, (Form::Fullest, 0))).collect();
            (self.tokens, self.is_short) = (0, false);
            let for_tree = match options.order {
                Order::Given => self.in_order(room as u64).map(|()| 0)?,
                Order::Relevance => self.by_relevance(room as u64, free)?,
            };
            let made = self.written(&tree, for_tree)?;
            let tokens = match self.cutter.counter.count(&self.joined(&made))? {
                tokens if tokens > budget => free + (tokens - budget),
                tokens => free.saturating_sub(budget - tokens),
            };
            Ok(Attempt { made, tokens, is_complete: !self.is_short })
        })?;
        found.ok_or_else(|| {
            let required = required.iter().map(|&(index, _)| &sources[index].item.section);
            no_room(required.chain(self.closing).collect(), taken, self.per_count, budget)
        })
    }

    /// The draft that has all of each wanted source, if that fits.
    fn everything(&mut self, tree: &Tree) -> Result<Option<Draft>> {
        let (sources, options) = (self.sources, self.cutter.options);
        let wanted = || sources.iter().enumerate().filter(|it| it.1.standing != Standing::Unwanted);
        let bytes: usize =
            wanted().map(|(_, it)| it.text().len() + it.item.section.name.len()).sum();
        if bytes > 8 * bytes_in(self.budget) || !options.symbols.is_empty() {
            return Ok(None);
        }
        // A budget alone changes no text that it has room for.
        let is_asked =
            options.reshapes() || options.rank || options.query.is_some() || self.steps.is_steered;
        for is_exact in [true, false].into_iter().skip(is_asked.into()) {
            let mut sections = vec![None; sources.len()];
            for (index, source) in wanted() {
                sections[index] = Some(if is_exact {
                    source.whole()
                } else {
                    self.cutter.fullest(source)?.clone()
                });
            }
            let draft = self.with_rest(sections, tree, self.tree_room(self.budget));
            if budget::count_up_to(&self.joined(&draft), self.budget, self.cutter.counter)?
                .is_some()
            {
                self.cutter.notices.retain(|_| !is_exact);
                return Ok(Some(draft));
            }
        }
        Ok(None)
    }

    /// Each source whole, if it still fits. Markers name the others, unless there would be many that
    /// take over a quarter of the room.
    fn in_order(&mut self, room: u64) -> Result<()> {
        let is_open = |index: &usize| !self.forms.contains_key(index);
        let open: Vec<usize> = (0..self.sources.len()).filter(is_open).collect();
        if self.add_markers(&open, room)? {
            self.add_whole(&open, room)?;
            let markers = || self.forms.values().filter(|(form, _)| matches!(form, Form::Marker));
            if markers().count() <= FEW_MARKERS || markers().map(|it| it.1).sum::<u64>() <= room / 4
            {
                self.is_short = false;
                return Ok(());
            }
        }
        open.iter().for_each(|index| _ = self.forms.remove(index));
        self.tokens = self.per_count;
        self.add_whole(&open, room)?;
        self.add_markers(&open, room)?;
        self.is_short = false;
        Ok(())
    }

    fn add_whole(&mut self, indexes: &[usize], room: u64) -> Result<()> {
        for &index in
            indexes.iter().filter(|&&index| !self.sources[index].item.section.is_skipped())
        {
            self.put_fullest(index, room)?;
        }
        Ok(())
    }

    /// For those of `indexes` that have nothing yet, until one has no room. Gives whether all had.
    fn add_markers(&mut self, indexes: &[usize], room: u64) -> Result<bool> {
        for &index in indexes {
            if !self.forms.contains_key(&index) {
                let tokens = self.cutter.cost(&self.sources[index].marker(), room)?;
                if !self.put(index, Form::Marker, tokens, room) {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The named sources, the best lines of the others, outlines, and then more lines. Gives the
    /// tokens that it has left for the tree.
    fn by_relevance(&mut self, room: u64, free: u64) -> Result<u64> {
        let for_count = if self.sources.len() > self.forms.len() + 1 { self.per_count } else { 0 };
        self.share_among_named(room.min(free).saturating_sub(for_count))?;
        let left = room.saturating_sub(self.tokens);
        let for_tree = self.tree_room(left);
        let room = room.saturating_sub(for_count + for_tree);
        // Markers are short, but there may be any number of them.
        let is_marker = |&index: &usize| self.sources[index].item.section.is_skipped();
        let named = self.with(Standing::Named).into_iter().chain(self.with(Standing::Changed));
        let markers: Vec<usize> = named.filter(is_marker).collect();
        self.add_markers(&markers, room.min(self.tokens + (left / 4).max(SCRAP)))?;

        let next = self.take_steps(0, room.saturating_sub(left * self.percentages().0 / 100), 0)?;
        for index in (0..self.sources.len()).filter(|&at| self.sources[at].repeats.is_some()) {
            self.put_fullest(index, room)?;
        }
        self.add_outlines(room)?;
        self.is_short = false;
        self.take_steps(next, room, MOST_MISSES)?;
        // What is left goes to the files that were held to a share, and to repeats.
        for (index, source) in self.sources.iter().enumerate() {
            let is_cut = matches!(self.forms.get(&index), Some((Form::Cut(_), _)));
            if is_cut && source.standing > Standing::Named || source.repeats.is_some() {
                self.put_fullest(index, room)?;
            }
        }
        Ok(for_tree)
    }

    fn percentages(&self) -> (u64, u64) {
        if self.steps.is_steered { BESIDE_EXCERPTS } else { IN_OVERVIEW }
    }

    fn tree_room(&self, room: u64) -> u64 {
        let share = SMALLEST_TREE.max(room / 100 * self.percentages().1);
        if room < SMALLEST_ROOM_WITH_TREE || self.cutter.options.order == Order::Given {
            0
        } else {
            share
        }
    }

    /// The small ones go in whole, and the large ones are cut to equal shares.
    fn share_among_named(&mut self, room: u64) -> Result<()> {
        let (sources, mut claims) = (self.sources, Vec::new());
        for index in self.with(Standing::Named).into_iter().filter(|&at| sources[at].has_text()) {
            let fullest = self.cutter.fullest(&sources[index])?;
            claims.push((index, self.cutter.cost(fullest, room)?.unwrap_or(room + 1)));
        }
        // A log or a table that must be cut leaves room for the code that it is about, and so does a diff.
        let for_others = |thirds: u64| match claims.iter().map(|it| it.1).sum::<u64>() > room {
            true => (self.steps.bytes as u64 / bytes_in(1) as u64).min(room / 3 * thirds),
            false => 0,
        };
        let is_data = |index: usize| sources[index].is_data() && !sources[index].is_diff();
        let data = claims.iter().filter(|claim| is_data(claim.0)).map(|claim| claim.1);
        let for_data = fair_share(data.collect(), room - for_others(2)).max(SMALLEST_SHARE);
        let is_commits = |index: usize| sources[index].name() == format::names::COMMITS;
        let most = |index: usize| match is_data(index) {
            true => for_data,
            false if sources[index].is_diff() => room - for_others(1),
            false if is_commits(index) && self.steps.bytes > 0 => (room / 8).max(SMALLEST_SHARE),
            false => u64::MAX,
        };
        let asked = claims.iter().map(|&(index, tokens)| tokens.min(most(index)));
        let share = fair_share(asked.collect(), room).max(SMALLEST_SHARE);
        let mut limits: Vec<_> =
            claims.iter().map(|&(at, all)| (at, all, share.min(most(at)))).collect();
        // Those that go in as they are come first, so that a cut one cannot take their room.
        limits.sort_by_key(|&(_, tokens, limit)| tokens > limit);
        for (index, tokens, limit) in limits {
            if tokens > limit || !self.put(index, Form::Fullest, Some(tokens), room) {
                self.put_cut(index, limit.min(room - self.tokens), room)?;
            }
        }
        Ok(())
    }

    /// Goes on from step `next` until more than `misses` have had no room, and gives the last tried.
    fn take_steps(&mut self, mut next: usize, room: u64, mut misses: usize) -> Result<usize> {
        while let Some((index, runs)) = self.steps.get(next) {
            let is_new = !self.forms.contains_key(&index);
            let has_room = match runs {
                // What the better ones have left is too little to start on another file.
                _ if is_new && self.is_short && room.saturating_sub(self.tokens) < SCRAP => false,
                Some(runs) => self.add_lines(index, &runs, Mark::Excerpt, room)?,
                None => self.add_piece(index, room)?,
            };
            if !has_room {
                self.is_short = true;
                let Some(fewer) = misses.checked_sub(1) else { break };
                misses = fewer;
            }
            next += 1;
        }
        Ok(next)
    }

    fn add_lines(&mut self, index: usize, runs: &[Run], mark: Mark, room: u64) -> Result<bool> {
        let (source, options) = (&self.sources[index], self.cutter.options);
        let (lines, none) = (source.lines(), Kept::default());
        let (old, tokens) = match self.forms.get(&index) {
            Some((Form::Lines(kept, _), tokens)) => (kept, *tokens),
            Some(_) => return Ok(true),
            None => {
                let empty = source.item.section.marked(mark, mark.first_line().into());
                (&none, empty.tokens(options.format, self.cutter.counter)? + self.per_mark)
            }
        };
        let (asked, kept) = (Kept::of(runs), old.with(runs));
        let new = asked.runs().iter().flat_map(|run| old.missing(run.clone()));
        let new: Vec<Run> = new.flat_map(|run| lines.seen.missing(run)).collect();
        if new.is_empty() {
            return Ok(true);
        }
        let marks = |kept: &Kept| self.per_mark * kept.runs().len() as u64;
        let numbers =
            if lines.is_numbered { new.iter().map(|it| 2 * it.len() as u64).sum() } else { 0 };
        let text = new.iter().map(|run| lines.text(run.clone())).collect::<Vec<_>>().concat();
        let added = budget::count_up_to(&text, room, self.cutter.counter)?;
        let tokens =
            added.map(|it| (tokens + it + numbers + marks(&kept)).saturating_sub(marks(old)));
        // A cut that saves little is not worth its marks.
        let bytes: usize = kept.runs().iter().map(|run| lines.bytes(run.clone()) + 20).sum();
        if source.text().len() <= bytes + bytes / 8 + 120 && self.put_fullest(index, room)? {
            return Ok(true);
        }
        if let Some(most) = options.max_file_tokens.filter(|&most| tokens > Some(most / 2)) {
            let text = source.excerpt(&kept, mark);
            if budget::count_up_to(text.text(), most, self.cutter.counter)?.is_none() {
                return self.put_fullest(index, room);
            }
        }
        Ok(self.put(index, Form::Lines(kept, mark), tokens, room))
    }

    /// A source that is not taken part by part is at first held to a share.
    fn add_piece(&mut self, index: usize, room: u64) -> Result<bool> {
        let source = &self.sources[index];
        let part = match source.standing {
            _ if source.is_seen() => return Ok(true),
            Standing::Changed => return self.put_fullest(index, room),
            Standing::Relevant => f64::from(source.score).clamp(0.05, 0.33),
            _ if source.role == Role::Readme => 0.2,
            _ => 0.1,
        };
        let fair = (self.steps.fair_bytes / bytes_in(1) as u64).min(self.budget / 10 * 9);
        let share = ((self.budget as f64 * part) as u64).max(fair).max(1000.min(self.budget / 2));
        let is_relevant = source.standing == Standing::Relevant;
        let is_small = self.cutter.fullest(source)?.text().len() <= bytes_in(share);
        let is_table = source.is_data() && source.role == Role::Data;
        if is_small || !(is_relevant || is_table || source.is_worth_reading()) {
            return self.put_fullest(index, room);
        }
        // Cutting takes time, so there are only a few sizes.
        let shares = (0..if is_relevant { 4 } else { 1 }).map(|halvings| share >> halvings);
        let mut shares = shares.take_while(|&share| share >= SCRAP);
        match shares.find(|share| self.tokens + share / 4 * 3 <= room) {
            Some(share) => self.put_cut(index, share.min(room - self.tokens), room),
            None => Ok(false),
        }
    }

    /// For the best of the sources that have nothing yet.
    fn add_outlines(&mut self, room: u64) -> Result<()> {
        let spare = bytes_in(room.saturating_sub(self.tokens));
        // One file does not take the room of many.
        let largest = (spare / 3).max(spare.min(2000));
        let mut to_parse = spare * MOST_BYTES_PER_OUTLINED;
        let wanted: Vec<(usize, &Source)> = (self.sources.iter().enumerate())
            .filter(|(index, source)| {
                self.steps.deserves_outline(source)
                    && !self.forms.contains_key(index)
                    && (1..=largest * MOST_BYTES_PER_OUTLINED).contains(&source.text().len())
                    && syntax::has_outlines(source.language)
            })
            .take_while(|it| {
                to_parse.checked_sub(it.1.text().len()).map(|left| to_parse = left).is_some()
            })
            .collect();
        let mut misses = 0;
        for batch in wanted.chunks(4) {
            outline_all(batch.iter().map(|(_, source)| *source));
            for &(index, source) in batch {
                let runs = source.outline().map_or(&[][..], Kept::runs);
                let bytes: usize =
                    runs.iter().map(|run| source.lines().bytes(run.clone()) + 20).sum();
                misses += u8::from(
                    bytes <= largest && !self.add_lines(index, runs, Mark::Outline, room)?,
                );
            }
            if misses > 1 {
                break;
            }
        }
        Ok(())
    }

    /// A repeat is of use only beside all of the text that it names.
    fn put_fullest(&mut self, index: usize, room: u64) -> Result<bool> {
        let source = &self.sources[index];
        let is_whole = |index| matches!(self.forms.get(&index), Some((Form::Fullest, _)));
        if is_whole(index) || source.repeats.is_some_and(|first| !is_whole(first)) {
            return Ok(true);
        }
        let own = self.forms.get(&index).map_or(0, |(_, tokens)| *tokens);
        let fullest = self.cutter.fullest(source)?;
        let tokens = self.cutter.cost(fullest, (room + own).saturating_sub(self.tokens))?;
        self.is_short |= tokens.is_none();
        Ok(self.put(index, Form::Fullest, tokens, room))
    }

    /// A cut is made again only if the last one is too large for `limit`, or far too small.
    fn put_cut(&mut self, index: usize, limit: u64, room: u64) -> Result<bool> {
        let serves = |(old, cut): &(u64, Option<(Section, u64)>)| {
            limit <= old + old / 10 && cut.as_ref().is_none_or(|(_, tokens)| *tokens <= limit)
        };
        if !self.cuts.get(&index).is_some_and(serves) {
            let cut = self.cutter.cut(&self.sources[index], limit)?;
            let tokens = cut.as_ref().map(|cut| self.cutter.cost(cut, limit)).transpose()?;
            self.cuts.insert(index, (limit, cut.zip(tokens.flatten())));
        }
        let cut = self.cuts[&index].1.clone();
        Ok(cut.is_none_or(|(cut, tokens)| self.put(index, Form::Cut(cut), Some(tokens), room)))
    }

    /// Gives whether the plan then stays within `room`, and leaves it as it was if not.
    fn put(&mut self, index: usize, form: Form, tokens: Option<u64>, room: u64) -> bool {
        let others = self.tokens - self.forms.get(&index).map_or(0, |(_, tokens)| *tokens);
        let Some(tokens) = tokens.filter(|tokens| others + tokens <= room) else { return false };
        self.forms.insert(index, (form, tokens));
        self.tokens = others + tokens;
        true
    }

    fn with(&self, standing: Standing) -> Vec<usize> {
        (0..self.sources.len()).filter(|&index| self.sources[index].standing == standing).collect()
    }

    fn written(&mut self, tree: &Tree, for_tree: u64) -> Result<Draft> {
        let mut sections = vec![None; self.sources.len()];
        for (&index, (form, _)) in &self.forms {
            let source = &self.sources[index];
            sections[index] = Some(match form {
                Form::Fullest => self.cutter.fullest(source)?.clone(),
                Form::Lines(kept, mark) => source.excerpt(kept, *mark),
                Form::Cut(section) => section.clone(),
                Form::Marker => source.marker(),
            });
        }
        Ok(self.with_rest(sections, tree, for_tree))
    }

    /// `sections` with a tree of about `for_tree` tokens, or with none a line, for what they lack.
    fn with_rest(&self, sections: Vec<Option<Section>>, tree: &Tree, for_tree: u64) -> Draft {
        let is_shown = |&index: &usize| self.cutter.options.tree || sections[index].is_none();
        let shown: Vec<usize> = (0..sections.len()).filter(is_shown).collect();
        let rest = match sections.iter().filter(|section| section.is_none()).count() {
            _ if for_tree > 0 && !shown.is_empty() => {
                Some(Section::new(TREE, Body::text(tree.folded(&shown, bytes_in(for_tree)))))
            }
            0 => None,
            left_out => Some(count_of(left_out)),
        };
        Draft { sections, rest }
    }

    fn joined(&self, draft: &Draft) -> Vec<u8> {
        let options = self.cutter.options;
        let (first, last): (Vec<_>, Vec<_>) =
            draft.rest.iter().partition(|rest| options.tree && !rest.is_skipped());
        let all = first.into_iter().chain(draft.sections.iter().flatten()).chain(last);
        section::join(options.format, all.chain(self.closing))
    }
}

/// The line that counts what is left out. With fewer digits it has no more tokens.
fn count_of(count: usize) -> Section {
    Section::new(format!("{count} more"), Body::Skipped(OVER_BUDGET.into()))
}

/// The `required` sections have `tokens` together.
fn no_room(required: Vec<&Section>, tokens: u64, per_count: u64, budget: u64) -> Error {
    let Some(first) = required.first() else {
        let what = format!("even to say what is left out, which takes {per_count}");
        return Error::new(format!("a budget of {budget} is too small {what}")).of_kind(Kind::No);
    };
    let what = match required.len() - 1 {
        0 => format!("it is required, and takes {tokens} tokens"),
        more => format!("it and {more} more are required, and take {tokens} tokens"),
    };
    let why = match tokens > budget {
        true => format!("which is over the budget of {budget}"),
        false => format!("so the budget of {budget} has no room to say what is left out"),
    };
    Error::at(first.place(), format!("{what}, {why}")).of_kind(Kind::No)
}
