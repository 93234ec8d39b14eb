//! Finding the one place of each hunk in a file. Nothing here is fuzzy: lines are equal, or equal
//! but for white space.

use std::cell::Cell;
use std::fmt::Write;

use base::text;
use bstr::ByteSlice;
use document::without_bom;
use format::marks::split_number;
use hashbrown::HashMap;

use crate::file::Hunk;
use crate::lines::{indentation, is_blank};
use crate::original::split_end;

/// How many lines may be compared for one file, so that a reply cannot keep us busy.
const MOST_STEPS: usize = 200_000_000;
/// How many lines of the file a message shows for one hunk.
const MOST_SHOWN: usize = 30;

/// A hunk with the file's indentation, and the index of its first line in the file.
pub struct Placed {
    pub at: usize,
    pub hunk: Hunk,
}

pub enum Miss {
    Nowhere,
    /// It would change the file, but has no line to be placed by.
    NoContext,
    /// The first few places.
    Several(Vec<usize>),
    TooSlow,
}

/// The ways to read a hunk: as it is, and without the numbers of `--line-numbers`.
pub fn readings(hunk: &Hunk) -> Vec<Hunk> {
    let mut plain = hunk.clone();
    for (_, line) in &mut plain.lines {
        line.pop_if(|last| *last == b'\r');
        line.drain(..line.len() - without_bom(line).len());
    }
    let filled = || plain.old().filter(|line| !is_blank(line));
    let first_number = filled().next().and_then(split_number);
    let Some((number, _)) = first_number.filter(|_| filled().all(|it| split_number(it).is_some()))
    else {
        return vec![plain];
    };
    let bare = |line| split_number(line).map_or(line, |(_, rest)| rest);
    let (old, new): (Vec<&[u8]>, Vec<&[u8]>) =
        (plain.old().map(bare).collect(), plain.new_side().map(bare).collect());
    let start = number.checked_sub(1 + plain.old().take_while(|it| is_blank(it)).count());
    let unnumbered = Hunk { lines: Hunk::between(&old, &new), start, ..plain.clone() };
    vec![plain, unnumbered]
}

/// A file's lines, and where those stand that some hunk looks for. It is made in one pass.
pub struct Index<'a> {
    /// With their ends.
    pub lines: Vec<&'a [u8]>,
    places: HashMap<&'a [u8], Vec<usize>>,
    steps: Cell<usize>,
}

impl<'a> Index<'a> {
    pub fn new<'h: 'a>(text: &'a [u8], hunks: impl Iterator<Item = &'h Hunk>) -> Self {
        let wanted = hunks
            .flat_map(|it| it.old().chain(it.scopes.iter().map(|it| &**it)))
            .map(<[u8]>::trim_ascii)
            .filter(|it| !it.is_empty());
        let mut places: HashMap<&[u8], Vec<usize>> = wanted.map(|it| (it, Vec::new())).collect();
        let lines: Vec<&[u8]> = text.lines_with_terminator().collect();
        for (at, line) in lines.iter().enumerate() {
            if let Some(places) = places.get_mut(line.trim_ascii()) {
                places.push(at);
            }
        }
        Self { lines, places, steps: Cell::new(0) }
    }

    /// Counts a step of work.
    fn line(&self, at: usize) -> &'a [u8] {
        self.steps.set(self.steps.get() + 1);
        split_end(self.lines[at]).0
    }

    /// For each line of `old` that is not blank, its offset and its places.
    fn places_of<'s>(&'s self, old: &'s [&[u8]]) -> impl Iterator<Item = (usize, &'s [usize])> {
        let places = |(offset, line): (usize, &&[u8])| {
            Some((offset, &**self.places.get(line.trim_ascii())?))
        };
        old.iter().enumerate().filter_map(places)
    }

    pub fn place(&self, hunk: &Hunk) -> Result<Placed, Miss> {
        let old: Vec<&[u8]> = hunk.old().collect();
        let Some((offset, rarest)) = self.places_of(&old).min_by_key(|(_, it)| it.len()) else {
            let is_all = old.len() <= self.lines.len() && self.lines.iter().all(|it| is_blank(it));
            let at = self.lines.len().checked_sub(old.len()).filter(|_| hunk.is_at_end || is_all);
            let at = at.filter(|&at| self.lines[at..].iter().all(|it| is_blank(it)));
            return at.map(|at| Placed { at, hunk: hunk.clone() }).ok_or(Miss::NoContext);
        };
        if self.steps.get() > MOST_STEPS {
            return Err(Miss::TooSlow);
        }
        let matches = |at: usize, key: fn(&[u8]) -> &[u8]| {
            (old.iter().enumerate()).all(|(offset, line)| {
                self.steps.get() <= 2 * MOST_STEPS && key(self.line(at + offset)) == key(line)
            })
        };
        let starts = rarest.iter().filter_map(|at| at.checked_sub(offset));
        let starts = starts.filter(|at| at + old.len() <= self.lines.len());
        let loose: Vec<usize> = starts.filter(|&at| matches(at, <[u8]>::trim_ascii)).collect();
        let closest = [(|it| it) as fn(&[u8]) -> &[u8], <[u8]>::trim_ascii_end]
            .into_iter()
            .map(|key| loose.iter().copied().filter(|&at| matches(at, key)).collect::<Vec<usize>>())
            .find(|found| !found.is_empty());
        let found = closest.unwrap_or_else(|| {
            loose.iter().copied().filter(|&at| self.shift(hunk, at).is_some()).collect()
        });
        let scopes = hunk.scopes.iter().filter(|_| hunk.follows_scopes);
        let floor = scopes.filter_map(|scope| self.places.get(&**scope)?.first()).max();
        let found =
            found.into_iter().filter(|at| floor.is_none_or(|&it| at + old.len() > it)).collect();
        let found = self.narrow(hunk, found, old.len());
        match found[..] {
            _ if self.steps.get() > 2 * MOST_STEPS => Err(Miss::TooSlow),
            [] => Err(Miss::Nowhere),
            [at] => Ok(Placed { at, hunk: self.shifted(hunk, at) }),
            _ => Err(Miss::Several(found.into_iter().take(5).collect())),
        }
    }

    /// Breaks a tie by what the hunk says of its place: its line, the file's end, or a definition.
    fn narrow(&self, hunk: &Hunk, found: Vec<usize>, length: usize) -> Vec<usize> {
        let is_last = |at: usize| self.lines[at + length..].iter().all(|it| is_blank(it));
        let is_within = |at: usize| hunk.scopes.iter().all(|scope| self.encloses(scope, at, hunk));
        let clues: [&dyn Fn(usize) -> bool; 3] =
            [&|at| Some(at) == hunk.start, &|at| hunk.is_at_end && is_last(at), &|at| {
                !hunk.scopes.is_empty() && is_within(at)
            }];
        clues.iter().fold(found, |found, holds| {
            let fewer: Vec<usize> =
                found.iter().copied().filter(|&at| found.len() > 1 && holds(at)).collect();
            if fewer.is_empty() { found } else { fewer }
        })
    }

    /// Whether the hunk's first change, placed at `at`, is indented below a line like `scope`.
    fn encloses(&self, scope: &[u8], at: usize, hunk: &Hunk) -> bool {
        let first_change = at + hunk.lines.iter().take_while(|(sign, _)| *sign == b' ').count();
        let mut depth = usize::MAX;
        for line in (0..self.lines.len().min(first_change + 1)).rev().map(|at| self.line(at)) {
            let rest = line.trim_ascii().strip_prefix(scope);
            if is_blank(line)
                || line.trim_ascii_start().starts_with(b")")
                || line.trim_ascii() == b"{"
                || indentation(line).len() >= depth && depth > 0
            {
                continue;
            } else if depth == 0 || self.steps.get() > 2 * MOST_STEPS {
                break;
            } else if rest.is_some_and(|it| {
                it.first().is_none_or(|it| !it.is_ascii_alphanumeric() && *it != b'_')
            }) {
                return true;
            }
            depth = indentation(line).len();
        }
        false
    }

    /// What to take off the start of each line of the hunk, and what to put there, if one such
    /// shift makes all its old lines the file's.
    fn shift<'h>(&self, hunk: &'h Hunk, at: usize) -> Option<(&'h [u8], &'a [u8])> {
        let pairs = hunk.old().zip(at..).filter(|(ours, _)| !is_blank(ours));
        let mut pairs = pairs.map(|(ours, at)| (indentation(ours), indentation(self.line(at))));
        let (ours, its) = pairs.clone().next()?;
        let drop = &ours[..ours.len().saturating_sub(its.len())];
        let add = &its[..its.len().saturating_sub(ours.len())];
        let is_even = hunk.signed(b'+').all(|line| is_blank(line) || line.starts_with(drop))
            && pairs.all(|(ours, its)| {
                ours.strip_prefix(drop).is_some_and(|it| its.strip_prefix(add) == Some(it))
            });
        is_even.then_some((drop, add))
    }

    fn shifted(&self, hunk: &Hunk, at: usize) -> Hunk {
        let (drop, add) = self.shift(hunk, at).unwrap_or_default();
        let mut shifted = Hunk { is_shifted: drop != add, ..hunk.clone() };
        for (_, line) in shifted.lines.iter_mut().filter(|(_, line)| !is_blank(line)) {
            line.splice(..drop.len(), add.iter().copied());
        }
        shifted
    }

    /// Where most of the hunk's lines agree with the file, or else the line most like one of them.
    pub fn nearest(&self, hunk: &Hunk) -> Option<usize> {
        let old: Vec<&[u8]> = hunk.old().collect();
        let mut votes: HashMap<usize, usize> = HashMap::new();
        for (offset, places) in self.places_of(&old).filter(|(_, it)| it.len() <= 100) {
            for at in places {
                let weight = 100 * old[offset].trim_ascii().len() / places.len();
                *votes.entry(at.saturating_sub(offset)).or_default() += weight;
            }
        }
        let best = votes.into_iter().max_by_key(|&(at, votes)| (votes, usize::MAX - at));
        best.map(|(at, _)| at).or_else(|| {
            let (offset, longest) =
                old.iter().enumerate().max_by_key(|(_, it)| it.trim_ascii().len())?;
            let ours: hashbrown::HashSet<&[u8]> = crate::loss::words(longest).collect();
            let shared = |line| {
                crate::loss::words(line)
                    .filter(|it| ours.contains(it))
                    .map(<[u8]>::len)
                    .sum::<usize>()
            };
            let scores = self
                .lines
                .iter()
                .enumerate()
                .map(|(at, line)| (100 * shared(line) / (line.len() + longest.len()), at));
            let (_, at) =
                scores.rev().max_by_key(|(score, _)| *score).filter(|(score, _)| *score > 0)?;
            Some(at.saturating_sub(offset))
        })
    }

    /// `length` lines from `at` and two on each side, with their numbers, for a message.
    pub fn excerpt(&self, at: usize, length: usize) -> String {
        let lines = (1..).zip(&self.lines).take(at + length + 2).skip(at.saturating_sub(2));
        lines.take(MOST_SHOWN).fold(String::new(), |mut shown, (number, line)| {
            let parts =
                split_end(line).0.splitn_str(40, "\t").map(|part| text::abridged(part, 300));
            let _ = writeln!(shown, "{number}|{}", parts.collect::<Vec<String>>().join("\t"));
            shown
        })
    }
}
