//! The parts that excerpts are made of: whole functions, with the lines that say where they stand.
//!
//! Nesting is read from indentation. That serves every language, and parsing each file that gives
//! an excerpt would take longer than all the rest of a pack.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use bstr::ByteSlice;
use budget::{MARK_BYTES, Run, fair_share};
use rank::Span;

use super::source::{Source, Standing};

type Lines = budget::Lines<bytes::Bytes>;

/// After so many parts that do not fit, the room that is left is not worth filling.
pub const MOST_MISSES: usize = 32;
/// A longer function may be given in pieces, each under its signature.
const LONGEST_WHOLE: usize = 80;
/// A longer signature is given by its first line.
const LONGEST_SIGNATURE: usize = 12;
/// A longer line is data, and no signature.
const LONGEST_LINE: usize = 400;

/// The words that open something other than a function, even with a parenthesis on the line.
const CONTAINERS: &str =
    "class struct impl trait interface enum module mod namespace object record extension";

pub struct Part {
    /// Its own lines come first, and then the signatures around it.
    pub runs: Vec<Run>,
    /// Its relevance for each byte, which is below 1, or else 1 and the score of an urgent lead.
    pub worth: f32,
}

fn per_byte(score: f32, bytes: usize) -> f32 {
    score / (bytes + MARK_BYTES + 10) as f32
}

/// The leads of a source and its `spans`, which cover it in order. The best come first.
pub fn parts(source: &Source, spans: &[Span]) -> Vec<Part> {
    let lines = source.lines();
    let nesting = source.is_code().then(|| Nesting::of(lines));
    let mut joined: Vec<(Run, f32, bool)> = Vec::new();
    for span in spans {
        let run = span.lines.start() - 1..*span.lines.end();
        let is_inside = |nesting: &Nesting| nesting.is_in_short_function(lines, run.clone());
        match joined.last_mut() {
            Some((last, score, _)) if nesting.as_ref().is_some_and(is_inside) => {
                (last.end, *score) = (run.end, *score + span.score);
            }
            _ => joined.push((run, span.score, false)),
        }
    }
    joined.extend(source.leads.iter().map(|it| (it.lines.clone(), it.score, it.is_urgent)));
    let part = |(run, score, is_urgent): (Run, f32, bool)| {
        let around = nesting.iter().flat_map(|nesting| nesting.around(lines, run.clone()));
        let signatures = around.filter(|block| block.kind != Kind::Other).map(Block::signature);
        Part {
            runs: [run.clone()].into_iter().chain(signatures).collect(),
            worth: if is_urgent { 1.0 + score } else { per_byte(score, lines.bytes(run)) },
        }
    };
    let mut parts: Vec<Part> = joined.into_iter().map(part).collect();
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
        let waiting: BinaryHeap<_> =
            open().filter(|it| it.1.standing < Standing::Spare).map(wait).collect();
        let last = open().filter(|it| it.1.standing != Standing::Relevant).map(|it| it.0);
        let sizes: Vec<u64> = open().map(|(_, source)| source.text().len() as u64).collect();
        Self {
            sources,
            is_steered: !waiting.is_empty(),
            bytes: sizes.iter().sum::<u64>() as usize,
            fair_bytes: fair_share(sizes, room as u64),
            made: Vec::new(),
            waiting,
            parts: vec![None],
            last: last.collect::<Vec<_>>().into_iter(),
        }
    }

    pub fn get(&mut self, at: usize) -> Option<Step> {
        while self.made.len() <= at {
            match self.waiting.pop() {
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
        matches!(source.standing, Standing::Relevant | Standing::Spare) && source.is_worth_reading()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Container,
    Other,
}

/// A line, and those that are indented under it.
struct Block {
    lines: Run,
    signature_end: usize,
    kind: Kind,
}

impl Block {
    fn signature(self) -> Run {
        self.lines.start..self.signature_end
    }
}

struct Nesting {
    /// For each line, the one that it is indented under.
    parents: Vec<Option<usize>>,
    /// For each line, the end of its block.
    ends: Vec<usize>,
}

impl Nesting {
    fn of(lines: &Lines) -> Self {
        let (mut parents, mut open) = (Vec::new(), Vec::<(usize, usize)>::new());
        let mut ends: Vec<usize> = (1..=lines.count()).collect();
        for number in 0..lines.count() {
            let line = lines.text(number..number + 1);
            let (text, indent) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
            let depth = open.partition_point(|&(_, opened)| opened < indent);
            // Comments, directives and labels may stand at the margin, and close nothing.
            if text.is_empty() || is_aside(text) {
                parents.push(open[..depth].last().map(|&(line, _)| line));
                continue;
            }
            let goes_on = open.get(depth).is_some_and(|it| it.1 == indent) && continues(text);
            open.truncate(depth + usize::from(goes_on));
            parents.push(open.last().map(|&(line, _)| line));
            if !goes_on {
                open.push((number, indent));
            }
        }
        for number in (0..lines.count()).rev() {
            if let Some(parent) = parents[number].filter(|_| !is_blank(lines, number)) {
                ends[parent] = ends[parent].max(ends[number]);
            }
        }
        Self { parents, ends }
    }

    /// The blocks that `run` starts in, the innermost first.
    fn around(&self, lines: &Lines, mut run: Run) -> impl Iterator<Item = Block> {
        let parent = run.find(|&line| !is_blank(lines, line)).and_then(|line| self.parents[line]);
        std::iter::successors(parent, |&line| self.parents[line]).take(32).map(|start| {
            let (text, end) = (|line: usize| lines.text(line..line + 1), self.ends[start]);
            let mut unclosed = 0;
            let is_last = |&line: &usize| {
                let count = |byte| memchr::memchr_iter(byte, text(line)).count() as isize;
                unclosed += count(b'(') - count(b')');
                unclosed <= 0
            };
            let last = (start..end).take(LONGEST_SIGNATURE).find(is_last).unwrap_or(start);
            Block { lines: start..end, signature_end: last + 1, kind: kind_of(text(start)) }
        })
    }

    fn is_in_short_function(&self, lines: &Lines, run: Run) -> bool {
        self.around(lines, run)
            .any(|block| block.kind == Kind::Function && block.lines.len() <= LONGEST_WHOLE)
    }
}

fn is_blank(lines: &Lines, line: usize) -> bool {
    lines.text(line..line + 1).trim_ascii_start().is_empty()
}

fn is_aside(line: &[u8]) -> bool {
    let is_label = line.strip_suffix(b":").is_some_and(|word| {
        word.iter().all(is_in_word) && !matches!(word, b"else" | b"try" | b"finally" | b"except")
    });
    line.starts_with(b"#") || line.starts_with(b"//") || is_label
}

/// Whether a line belongs to the one above it that has the same indentation.
fn continues(line: &[u8]) -> bool {
    matches!(line, [b'{' | b'}' | b')' | b']', ..])
        || matches!(words(line).next(), Some(b"end" | b"where" | b"rescue" | b"ensure"))
}

fn kind_of(line: &[u8]) -> Kind {
    let is_among = |list: &str, word: &[u8]| list.split(' ').any(|it| it.as_bytes() == word);
    let (first, head) = (words(line).next(), line.split_once_str("(").map(|(head, _)| head));
    let branches = "if elif else for foreach while switch match with try except catch case return";
    if line.len() > LONGEST_LINE || first.is_none_or(|word| is_among(branches, word)) {
        Kind::Other
    } else if words(head.unwrap_or(line)).take(4).any(|word| is_among(CONTAINERS, word))
        // In C, a function may return a struct.
        && !(head.is_some() && words(line).take(2).any(|word| is_among("struct enum", word)))
    {
        Kind::Container
    } else if head.is_some() || first == Some(b"def") {
        Kind::Function
    } else {
        Kind::Other
    }
}

fn is_in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(|byte| !is_in_word(byte)).filter(|word| !word.is_empty())
}
