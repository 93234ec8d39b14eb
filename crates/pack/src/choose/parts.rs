//! The parts that excerpts are made of, and the order in which a budget takes them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use budget::{Kept, MARK_BYTES, Run, fair_share};
use rank::Span;

use super::source::{Source, Standing};

/// After so many parts that do not fit, the room that is left is not worth filling.
pub const MOST_MISSES: usize = 32;
/// A file with a smaller share of the relevance barely matches.
const LEAST_FOR_FILE: f32 = 0.001;
/// A part stays out if a whole budget of such parts would hold a smaller share of the relevance.
const LEAST_FOR_BUDGET: f32 = 0.004;
/// From this share on, a file keeps its imports, unless they have more than so many bytes.
const LIKELY_EDITED: f32 = 0.004;
const LONGEST_IMPORTS: usize = 2000;

pub struct Part {
    /// Its own lines come first, and then the signatures around it.
    pub runs: Vec<Run>,
    /// Its relevance for each byte, which is below 1, or else 1 and the score of an urgent lead.
    pub worth: f32,
}

fn per_byte(score: f32, bytes: usize) -> f32 {
    score / (bytes + MARK_BYTES + 10) as f32
}

/// Some spans that are taken together, such as those of a short function.
pub struct Unit {
    pub spans: Range<usize>,
    /// Their lines without a licence or imports. There may be none.
    pub runs: Vec<Run>,
    pub score: f32,
    /// How much of their text those lines are, from 0 to 1.
    kept: f32,
}

pub fn units(source: &Source, spans: &[Span]) -> Vec<Unit> {
    let (lines, structure) = (source.lines(), source.structure());
    let mut joined: Vec<(Run, Range<usize>)> = Vec::new();
    for (at, span) in spans.iter().enumerate() {
        let run = structure.part(span.lines.start() - 1..*span.lines.end()).swap_remove(0);
        match joined.last_mut() {
            Some((last, own)) if run.start < last.end => {
                (last.end, own.end) = (last.end.max(run.end), at + 1);
            }
            _ => joined.push((run, at..at + 1)),
        }
    }
    // An edit often has to add an import, so the files that are likely to be edited keep a short list.
    let imports: usize = structure.import_lines.iter().map(|run| lines.bytes(run.clone())).sum();
    let has_imports = source.score >= LIKELY_EDITED && imports <= LONGEST_IMPORTS;
    let boilerplate = Kept::of(if has_imports { &[] } else { &structure.import_lines });
    let boilerplate = boilerplate.with(structure.licence.as_slice());
    let unit = |(run, own): (Run, Range<usize>)| {
        let is_written = |run: &Run| !lines.text(run.clone()).trim_ascii().is_empty();
        let runs: Vec<Run> = boilerplate.missing(run.clone()).filter(is_written).collect();
        let bytes: usize = runs.iter().map(|run| lines.bytes(run.clone())).sum();
        let score = spans[own.clone()].iter().map(|span| span.score).sum();
        Unit { spans: own, runs, score, kept: bytes as f32 / lines.bytes(run).max(1) as f32 }
    };
    joined.into_iter().map(unit).collect()
}

/// The leads of a source, and its `spans` as whole functions. The best come first.
pub fn parts(source: &Source, spans: &[Span]) -> Vec<Part> {
    let (lines, structure) = (source.lines(), source.structure());
    let part = |mut runs: Vec<Run>, score: f32, is_urgent: bool| {
        let (start, bytes) =
            (runs.first()?.start, runs.iter().map(|it| lines.bytes(it.clone())).sum());
        let around = structure.around(start).filter(|it| it.signature.start < start);
        runs.extend(around.map(|it| it.signature.clone()));
        Some(Part { runs, worth: if is_urgent { 1.0 + score } else { per_byte(score, bytes) } })
    };
    // What a licence and imports leave of a file's top does not get their score.
    let of_unit = |unit: Unit| part(unit.runs, unit.score * unit.kept, false);
    let of_leads =
        source.leads.iter().map(|it| part(vec![it.lines.clone()], it.score, it.is_urgent));
    let mut parts: Vec<Part> =
        of_leads.chain(units(source, spans).into_iter().map(of_unit)).flatten().collect();
    parts.sort_by(|a, b| b.worth.total_cmp(&a.worth));
    parts
}

/// The index of a source, and some of its lines or else all of it as one piece.
type Step = (usize, Option<Vec<Run>>);

/// What the files of directories can add to a pack, the best first. The list is made as far as it is
/// read, as most files never come near the budget.
pub struct Steps<'a> {
    sources: &'a [Source],
    /// Whether anything points at any of them.
    pub is_steered: bool,
    /// About the size of them all, and what each could have if all had the same limit.
    pub bytes: usize,
    pub fair_bytes: u64,
    /// The lowest worth that is taken.
    least: f32,
    made: Vec<Step>,
    /// By the bits of their worth, which are in the same order. `true` stands for all the parts of a
    /// source, which are not known yet.
    waiting: BinaryHeap<(u32, Reverse<usize>, Reverse<usize>, bool)>,
    parts: Vec<Option<Vec<Run>>>,
    /// The sources that go in as one piece when no part is waiting.
    last: std::vec::IntoIter<usize>,
}

impl<'a> Steps<'a> {
    /// `room` is about the size of the budget in bytes.
    pub fn new(sources: &'a [Source], room: usize, is_one_piece: impl Fn(&Source) -> bool) -> Self {
        let is_open = |it: &Source| (Standing::Changed..=Standing::Spare).contains(&it.standing);
        let open = || sources.iter().enumerate().filter(|(_, it)| is_open(it) && it.has_text());
        let wait = |(index, source): (usize, &Source)| {
            let delimiters = 2 * source.item.section.name.len() + 40;
            let spans =
                source.spans.iter().map(|it| per_byte(it.score, it.bytes.len() + delimiters));
            let is_divided = !is_one_piece(source) && source.spans.len() + source.leads.len() > 0;
            let worth = match is_divided {
                true if !source.leads.is_empty() => f32::MAX,
                true => spans.fold(0.0, f32::max),
                false => {
                    let score = source.score + source.leads.iter().map(|it| it.score).sum::<f32>();
                    let share = (room as f32 * score.clamp(0.05, 0.33)) as usize;
                    per_byte(score, source.text().len().min(share.max(4000)) + delimiters)
                }
            };
            (worth.to_bits(), Reverse(index), Reverse(0), is_divided)
        };
        let is_pointed_at = |it: &Source| it.score >= LEAST_FOR_FILE || !it.leads.is_empty();
        let waiting: BinaryHeap<_> = open().filter(|it| is_pointed_at(it.1)).map(wait).collect();
        // With something to steer by, the budget is a ceiling, and other files do not fill it up.
        let last_standing = if waiting.is_empty() { Standing::Spare } else { Standing::Changed };
        let last = open().filter(|it| it.1.standing <= last_standing).map(|it| it.0);
        let sizes: Vec<u64> = open().map(|(_, source)| source.text().len() as u64).collect();
        Self {
            sources,
            is_steered: !waiting.is_empty(),
            bytes: sizes.iter().sum::<u64>() as usize,
            fair_bytes: fair_share(sizes, room as u64),
            least: LEAST_FOR_BUDGET / room as f32,
            made: Vec::new(),
            waiting,
            parts: vec![None],
            last: last.collect::<Vec<_>>().into_iter(),
        }
    }

    pub fn get(&mut self, at: usize) -> Option<Step> {
        while self.made.len() <= at {
            match self.waiting.pop().filter(|it| it.0 >= self.least.to_bits()) {
                Some((_, Reverse(index), _, true)) => {
                    let source = &self.sources[index];
                    for Part { runs, worth } in parts(source, &source.spans) {
                        let place = Reverse(self.parts.len());
                        self.waiting.push((worth.to_bits(), Reverse(index), place, false));
                        self.parts.push(Some(runs));
                    }
                }
                Some((_, index, part, _)) => self.made.push((index.0, self.parts[part.0].take())),
                None => self.made.push((self.last.next()?, None)),
            }
        }
        self.made.get(at).cloned()
    }

    pub fn deserves_outline(&self, source: &Source) -> bool {
        let is_near = source.score >= LEAST_FOR_FILE;
        matches!(source.standing, Standing::Relevant | Standing::Spare)
            && (is_near || !self.is_steered)
            && source.is_worth_reading()
    }
}
