//! What the files of directories get of a room that is given in bytes.

use std::collections::BTreeMap;

use base::Result;
use hashbrown::HashMap;
use rank::Role;

use super::cutter::Cutter;
use super::excerpt::{Kept, Run};
use super::order::is_written_to_be_read;
use super::search::{MOST_MISSES, bytes_in, fair_share};
use super::shrunk::may_be_data;
use super::source::{Source, Standing, outline_all};
use super::steps::{Steps, delimiter_bytes};
use crate::item::Rendition;
use crate::section::Level;

/// The percentage of the room that is kept for outlines, with something to steer by and without.
const OUTLINES_BESIDE_EXCERPTS: usize = 8;
const OUTLINES_IN_OVERVIEW: usize = 40;
/// A file is seldom more than this many times its outline.
const MOST_BYTES_PER_OUTLINED: usize = 16;
/// A room of fewer bytes holds nothing of a file but its imports or a stub.
const SCRAP: usize = 400;
/// So many files are parsed at a time.
const BATCH: usize = 4;

enum Form {
    Lines(Kept, Level),
    Piece(Rendition),
    Fullest,
}

#[derive(Default)]
struct Plan {
    /// By the index of the source, with their sizes.
    forms: BTreeMap<usize, (Form, usize)>,
    bytes: usize,
    /// Something had no room.
    is_short: bool,
}

impl Plan {
    /// Gives whether the plan then stays within `room`, and is left as it was if not.
    fn put(&mut self, index: usize, form: Form, bytes: usize, room: usize) -> bool {
        let total = self.bytes + bytes - self.forms.get(&index).map_or(0, |(_, bytes)| *bytes);
        if total <= room {
            self.forms.insert(index, (form, bytes));
            self.bytes = total;
        }
        total <= room
    }
}

pub struct Planner<'a> {
    sources: &'a [Source],
    steps: Steps<'a>,
    shares: Shares,
    /// The sources that have been cut, by their index and their share.
    pieces: HashMap<(usize, u64), Option<Rendition>>,
}

/// The most tokens that a source gets at first, if it comes as one piece.
#[derive(Clone, Copy)]
struct Shares {
    budget: u64,
    /// What each could have if all had the same limit.
    fair: u64,
}

impl Shares {
    fn of(self, source: &Source) -> u64 {
        let part = match source.standing {
            Standing::Relevant => f64::from(source.score).clamp(0.05, 0.33),
            _ if source.role == Role::Readme => 0.2,
            _ => 0.1,
        };
        ((self.budget as f64 * part) as u64).max(self.fair).max(1000.min(self.budget / 2))
    }
}

impl<'a> Planner<'a> {
    /// `budget` is about what the files of directories have together.
    pub fn new(sources: &'a [Source], budget: u64, cutter: &Cutter) -> Self {
        let sizes = sources.iter().filter(|it| is_candidate(it)).map(|it| it.text().len() as u64);
        let fair = fair_share(sizes.collect(), bytes_in(budget) as u64) / bytes_in(1) as u64;
        let shares = Shares { budget, fair: fair.min(budget / 10 * 9) };
        let steps = Steps::new(sources, |source| {
            let is_one_piece = !source.is_verbatim()
                || cutter.is_outlined(source)
                || is_data_by_name(source, cutter);
            is_one_piece.then(|| source.text().len().min(bytes_in(shares.of(source))))
        });
        Self { sources, steps, shares, pieces: HashMap::new() }
    }

    /// What each chosen source gets, in order, and whether more room would add nothing.
    pub fn plan(
        &mut self,
        room: usize,
        cutter: &mut Cutter,
    ) -> Result<(Vec<(usize, Rendition)>, bool)> {
        let is_steered = self.sources.iter().any(|it| it.standing == Standing::Relevant);
        let percent = if is_steered { OUTLINES_BESIDE_EXCERPTS } else { OUTLINES_IN_OVERVIEW };
        let (mut plan, for_outlines) = (Plan::default(), room / 100 * percent);
        let next = self.take_steps(&mut plan, 0, room - for_outlines, 0, cutter)?;
        self.add_outlines(&mut plan, room, cutter)?;
        plan.is_short = false;
        self.take_steps(&mut plan, next, room, MOST_MISSES, cutter)?;
        self.complete_pieces(&mut plan, room, cutter)?;

        let mut chosen = Vec::new();
        for (index, (form, _)) in plan.forms {
            let source = &self.sources[index];
            let rendition = match form {
                Form::Lines(kept, level) => kept.write(&source.lines(), level),
                Form::Piece(piece) => Some(piece),
                Form::Fullest => None,
            };
            let rendition = match (rendition, cutter.options.max_file_tokens) {
                (Some(own), Some(most)) if !cutter.is_within(&own.text, most)? => None,
                (rendition, _) => rendition,
            };
            let rendition = rendition.map_or_else(|| cutter.fullest(source).cloned(), Ok)?;
            chosen.extend((rendition.level != Level::Name).then_some((index, rendition)));
        }
        Ok((chosen, !plan.is_short))
    }

    /// Goes on from step `next` until more than `misses` have had no room, and gives the last tried.
    fn take_steps(
        &mut self,
        plan: &mut Plan,
        mut next: usize,
        room: usize,
        mut misses: usize,
        cutter: &mut Cutter,
    ) -> Result<usize> {
        while let Some(step) = self.steps.get(next) {
            let index = step.source;
            let has_room = match &step.runs {
                // What the better ones have left is too little to start on another file.
                _ if plan.is_short
                    && !plan.forms.contains_key(&index)
                    && room - plan.bytes < SCRAP =>
                {
                    false
                }
                Some(runs) => add_lines(plan, index, &self.sources[index], runs, room, cutter)?,
                None => self.add_piece(plan, index, room, cutter)?,
            };
            if !has_room {
                plan.is_short = true;
                let Some(fewer) = misses.checked_sub(1) else { break };
                misses = fewer;
            }
            next += 1;
        }
        Ok(next)
    }

    fn add_piece(
        &mut self,
        plan: &mut Plan,
        index: usize,
        room: usize,
        cutter: &mut Cutter,
    ) -> Result<bool> {
        let source = &self.sources[index];
        let (share, delimiters) = (self.shares.of(source), delimiter_bytes(source));
        let bytes = cutter.fullest(source)?.text.len();
        if bytes <= bytes_in(share) || bytes + delimiters <= room / 16 {
            return Ok(plan.put(index, Form::Fullest, bytes + delimiters, room));
        }
        let is_worth_cutting = source.standing == Standing::Relevant
            || is_written_to_be_read(source.role)
            || source.is_data() && source.role == Role::Data;
        // Cutting takes time, so there are only a few sizes, and each is made once.
        let sizes = if source.standing == Standing::Relevant { 4 } else { 1 };
        let fits = |&share: &u64| plan.bytes + bytes_in(share) / 4 * 3 <= room;
        let mut shares = (0..sizes).map(|halvings| share >> halvings).take_while(|&it| it >= 100);
        let Some(share) = shares.find(fits).filter(|_| is_worth_cutting) else {
            // Such files come last, so they take no better one's room.
            return Ok(
                !is_worth_cutting && plan.put(index, Form::Fullest, bytes + delimiters, room)
            );
        };
        if !self.pieces.contains_key(&(index, share)) {
            let most = share.min(cutter.options.max_file_tokens.unwrap_or(u64::MAX));
            self.pieces.insert((index, share), cutter.cut(source, most)?);
        }
        Ok(self.pieces[&(index, share)].clone().is_none_or(|piece| {
            let bytes = piece.text.len() + delimiters;
            plan.put(index, Form::Piece(piece), bytes, room)
        }))
    }

    /// For the best of the sources that have nothing yet.
    fn add_outlines(&self, plan: &mut Plan, room: usize, cutter: &mut Cutter) -> Result<()> {
        let spare = room - plan.bytes;
        // One file does not take the room of many.
        let largest = (spare / 3).max(spare.min(2000));
        let is_wanted = |&(index, source): &(usize, &Source)| {
            is_candidate(source)
                && !plan.forms.contains_key(&index)
                && is_written_to_be_read(source.role)
                && (1..=largest * MOST_BYTES_PER_OUTLINED).contains(&source.text().len())
                && source.language().is_some()
        };
        let mut to_parse = spare * MOST_BYTES_PER_OUTLINED;
        let is_affordable = |(_, source): &(usize, &Source)| {
            to_parse.checked_sub(source.text().len()).map(|left| to_parse = left).is_some()
        };
        let all = self.sources.iter().enumerate();
        let wanted: Vec<_> = all.filter(is_wanted).take_while(is_affordable).collect();
        let mut misses = 0;
        for batch in wanted.chunks(BATCH) {
            outline_all(batch.iter().map(|(_, source)| *source));
            for &(index, source) in batch {
                let Some(outline) = source.outline().ok().filter(|it| !it.is_empty()) else {
                    continue;
                };
                let (own, fullest) = (outline.bytes(&source.lines()), cutter.fullest(source)?);
                let (form, bytes) = match is_nearly_all(own, fullest) {
                    true => (Form::Fullest, fullest.text.len()),
                    false => (Form::Lines(outline.clone(), Level::Outline), own),
                };
                if bytes <= largest && !plan.put(index, form, bytes + delimiter_bytes(source), room)
                {
                    misses += 1;
                }
            }
            if misses > 1 {
                break;
            }
        }
        Ok(())
    }

    /// Gives the room that is left to the sources that were held to a share.
    fn complete_pieces(&self, plan: &mut Plan, room: usize, cutter: &mut Cutter) -> Result<()> {
        let is_piece = |(&index, (form, _)): (&usize, &(Form, usize))| {
            matches!(form, Form::Piece(_)).then_some(index)
        };
        for index in plan.forms.iter().filter_map(is_piece).collect::<Vec<usize>>() {
            let source = &self.sources[index];
            let bytes = cutter.fullest(source)?.text.len() + delimiter_bytes(source);
            plan.is_short |= !plan.put(index, Form::Fullest, bytes, room);
        }
        Ok(())
    }
}

fn add_lines(
    plan: &mut Plan,
    index: usize,
    source: &Source,
    runs: &[Run],
    room: usize,
    cutter: &mut Cutter,
) -> Result<bool> {
    let kept = match plan.forms.get(&index) {
        Some((Form::Lines(kept, _), _)) => kept.with(runs),
        Some(_) => return Ok(true),
        None => Kept::of(runs),
    };
    let (bytes, delimiters) = (kept.bytes(&source.lines()), delimiter_bytes(source));
    let fullest = cutter.fullest(source)?;
    let all = fullest.text.len();
    Ok(is_nearly_all(bytes, fullest) && plan.put(index, Form::Fullest, all + delimiters, room)
        || bytes < all
            && plan.put(index, Form::Lines(kept, Level::Excerpt), bytes + delimiters, room))
}

/// Whether cutting would save too little to be worth its marks.
fn is_nearly_all(bytes: usize, fullest: &Rendition) -> bool {
    fullest.text.len() <= bytes + bytes / 8 + 100
}

pub fn is_candidate(source: &Source) -> bool {
    matches!(source.standing, Standing::Relevant | Standing::Spare) && source.has_text()
}

/// It is too soon to look at the content of each, so this goes by the ending alone.
fn is_data_by_name(source: &Source, cutter: &Cutter) -> bool {
    super::shrunk::has_ending_of_data(source) && may_be_data(source, cutter.options)
}
