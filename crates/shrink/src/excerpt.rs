//! The best lines of a stream within a budget, with marks for the gaps between them.
//!
//! A long line is held in pieces, which are chosen one by one, so it takes neither all the budget
//! nor all the memory.

use std::ops::Range;

use base::Result;
use format::marks;

use crate::job::Job;

/// What is written under a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Note {
    None,
    Repeats(u64),
    /// How many lines of the input are of its kind.
    Alike(u64),
}

#[derive(Clone, Copy)]
pub struct Piece<T> {
    start: usize,
    pub length: usize,
    /// Its place among all pieces, held or not.
    pub serial: u64,
    pub line: u64,
    /// Where in its line it starts.
    pub offset: u64,
    pub note: Note,
    pub facts: T,
}

pub struct Excerpt<T> {
    text: String,
    pub pieces: Vec<Piece<T>>,
    /// How many lines the input has.
    pub lines: u64,
    serial: u64,
    offset: u64,
    longest_piece: usize,
    /// How many bytes survive `thin`: many times what the budget can show.
    spared: usize,
}

impl<T: Copy> Excerpt<T> {
    pub fn new(job: &Job) -> Self {
        Self {
            text: String::new(),
            pieces: Vec::new(),
            lines: 0,
            serial: 0,
            offset: 0,
            longest_piece: (job.room() / 6).clamp(24, 400),
            spared: (job.room() * 8).max(512 << 10),
        }
    }

    pub fn text(&self, piece: &Piece<T>) -> &str {
        &self.text[piece.start..piece.start + piece.length]
    }

    /// All that is held, from the start of `piece`.
    pub fn onwards(&self, piece: &Piece<T>) -> &[u8] {
        &self.text.as_bytes()[piece.start..]
    }

    /// Adds a line with its line feed, or the next part of one.
    pub fn push(&mut self, mut text: &str, line: u64, mut facts: impl FnMut(&str) -> T) {
        self.lines = line;
        while !text.is_empty() {
            let (piece, rest) = text.split_at(self.piece_length(text));
            self.pieces.push(Piece {
                start: self.text.len(),
                length: piece.len(),
                serial: self.serial,
                line,
                offset: self.offset,
                note: Note::None,
                facts: facts(piece),
            });
            self.text.push_str(piece);
            self.serial += 1;
            self.offset = if piece.ends_with('\n') { 0 } else { self.offset + piece.len() as u64 };
            text = rest;
        }
    }

    /// Adds the next line, or the next part of the last.
    pub fn push_next(&mut self, text: &str, facts: impl FnMut(&str) -> T) {
        self.push(text, self.lines + u64::from(self.offset == 0), facts);
    }

    fn piece_length(&self, text: &str) -> usize {
        // A short rest would cost less than the mark of its cut.
        if text.len() <= self.longest_piece * 5 / 4 {
            return text.len();
        }
        let most = text.floor_char_boundary(self.longest_piece);
        let space = memchr::memrchr(b' ', &text.as_bytes()[..most]);
        space.filter(|&at| at > most / 2).map_or(most, |at| at + 1)
    }

    /// Whether the piece at `index` comes straight after the one that is held before it.
    pub fn follows(&self, index: usize) -> bool {
        let expected = index.checked_sub(1).map_or(0, |before| self.pieces[before].serial + 1);
        self.pieces.get(index).map_or(self.serial, |piece| piece.serial) == expected
    }

    pub fn is_full(&self) -> bool {
        self.text.len() + self.pieces.len() * size_of::<Piece<T>>() > (8 << 20) + 4 * self.spared
    }

    /// Frees memory by forgetting the pieces with the lowest scores. The newest stay, since what
    /// comes next may raise theirs.
    pub fn thin(&mut self, scores: &[f32]) {
        let mean = self.text.len() / self.pieces.len().max(1) + 1;
        let count = (self.spared / (mean + 8)).min(self.pieces.len() / 4);
        let older = self.pieces.len() - count / 2;
        let mut order: Vec<u64> = (0..older).map(|at| sort_key(scores[at], at)).collect();
        let (_, &mut worst, _) = order.select_nth_unstable(count);

        let (mut text, mut at) = (String::new(), 0);
        self.pieces.retain_mut(|piece| {
            let stays = at >= older || sort_key(scores[at], at) <= worst;
            if stays {
                let start = std::mem::replace(&mut piece.start, text.len());
                text.push_str(&self.text[start..start + piece.length]);
            }
            at += 1;
            stays
        });
        self.text.clear();
        self.text.push_str(&text);
    }
}

/// Sorts the highest score first, and equal ones by index. No score is negative.
fn sort_key(score: f32, index: usize) -> u64 {
    u64::from(!score.to_bits()) << 32 | index as u64
}

/// About the bytes of a mark or a note.
const MARK: usize = 22;

#[derive(Clone, Copy)]
pub enum Numbering {
    /// The lines are the input's, so marks give their numbers.
    Input,
    /// The lines were made from the input, so marks count them.
    Counts,
}

/// Pieces that are kept together or not at all.
pub struct Unit {
    pub pieces: Range<usize>,
    /// Others that they cannot do without, such as the fences around code.
    pub needs: [Option<usize>; 2],
}

impl From<Range<usize>> for Unit {
    fn from(pieces: Range<usize>) -> Self {
        Self { pieces, needs: [None; 2] }
    }
}

/// Each piece as a unit, the best first.
pub fn by_score(scores: &[f32]) -> Vec<Unit> {
    let mut keys: Vec<u64> = scores.iter().enumerate().map(|(at, &it)| sort_key(it, at)).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| key as u32 as usize).map(|at| (at..at + 1).into()).collect()
}

impl<T: Copy> Excerpt<T> {
    /// Writes everything, if nothing was forgotten and it fits. Says whether it did.
    pub fn write_if_it_fits(&self, job: &mut Job) -> Result<bool> {
        if self.pieces.len() as u64 != self.serial || !job.fits(&self.text)? {
            return Ok(false);
        }
        let text = self.render(&vec![true; self.pieces.len()], Numbering::Input);
        let fits = text.len() == self.text.len() || job.fits(&text)?;
        if fits {
            job.write(&text)?;
        }
        Ok(fits)
    }

    /// Writes as many of `units` as fit, preferring the first.
    pub fn write_best(&self, job: &mut Job, units: &[Unit], numbering: Numbering) -> Result<()> {
        let most = self.text.len() + 2 * MARK * (self.pieces.len() + 1);
        let text = job.fullest(job.room(), most, |bytes| {
            self.render(&self.choose(units, bytes), numbering)
        })?;
        job.write_cut(text.filter(|(text, _)| *text != self.render(&[], numbering)), self.lines)
    }

    fn choose(&self, units: &[Unit], bytes: usize) -> Vec<bool> {
        let count = self.pieces.len();
        let mut kept = vec![false; count];
        let (mut used, mut is_nearly_full) = (MARK, false);
        for Unit { pieces, needs } in units {
            let joins_before =
                self.follows(pieces.start) && (pieces.start == 0 || kept[pieces.start - 1]);
            let joins_after = self.follows(pieces.end) && (pieces.end == count || kept[pieces.end]);
            let joins = usize::from(joins_before) + usize::from(joins_after);
            // The last bytes go to lines that continue what is kept, not to stray short ones.
            if is_nearly_full && joins == 0 {
                continue;
            }
            let all = pieces.clone().chain(needs.iter().flatten().copied());
            let cost: usize = all.clone().filter(|&at| !kept[at]).map(|at| self.cost(at)).sum();
            let then = (used + cost + MARK).saturating_sub(joins * MARK);
            if cost > 0 && then <= bytes {
                used = then;
                all.for_each(|at| kept[at] = true);
            } else if cost > 0 && pieces.len() == 1 {
                is_nearly_full = true;
            }
        }
        self.close_small_gaps(&mut kept);
        kept
    }

    fn cost(&self, index: usize) -> usize {
        let piece = &self.pieces[index];
        piece.length + if piece.note == Note::None { 0 } else { MARK }
    }

    /// Keeps what is shorter than the mark of its cut would be.
    fn close_small_gaps(&self, kept: &mut [bool]) {
        let mut start = 0;
        for run in kept.chunk_by_mut(|a, b| a == b) {
            let gap = start..start + run.len();
            start = gap.end;
            if !run[0]
                && gap.len() < MARK
                && gap.clone().map(|at| self.cost(at)).sum::<usize>() < MARK - 6
                && (gap.start..=gap.end).all(|at| self.follows(at))
            {
                run.fill(true);
            }
        }
    }

    fn render(&self, kept: &[bool], numbering: Numbering) -> String {
        let mut out = String::new();
        let mut last: Option<&Piece<T>> = None;
        for (piece, _) in self.pieces.iter().zip(kept).filter(|(_, kept)| **kept) {
            if piece.serial != last.map_or(0, |last| last.serial + 1) {
                self.mark_gap(&mut out, last, Some(piece), numbering);
            }
            out += self.text(piece);
            match piece.note {
                Note::None => {}
                Note::Repeats(count) => out += &(marks::repeats(count) + "\n"),
                Note::Alike(count) => out += &format!("[1 of {count} like it]\n"),
            }
            last = Some(piece);
        }
        if self.serial != last.map_or(0, |last| last.serial + 1) {
            self.mark_gap(&mut out, last, None, numbering);
        }
        out
    }

    fn mark_gap(
        &self,
        out: &mut String,
        before: Option<&Piece<T>>,
        after: Option<&Piece<T>>,
        numbering: Numbering,
    ) {
        let mut first = 1;
        let mut is_marked = false;
        if let Some(before) = before {
            first =
                before.line + 1 + if let Note::Repeats(count) = before.note { count } else { 0 };
            if !self.text(before).ends_with('\n') {
                let end = before.offset + before.length as u64;
                if let Some(after) = after.filter(|it| it.line == before.line && it.offset > end) {
                    return *out += &marks::count(after.offset - end, "byte");
                }
                *out += &match numbering {
                    Numbering::Input => format!("[rest of line {} cut]\n", before.line),
                    Numbering::Counts => "[rest of line cut]\n".to_owned(),
                };
                is_marked = true;
            }
        }
        let last = after.map_or(self.lines, |after| after.line - 1);
        let offset = after.map_or(0, |after| after.offset);
        if first <= last || !is_marked && offset == 0 {
            *out += &match numbering {
                Numbering::Input => marks::lines(first.min(self.lines), last),
                Numbering::Counts => marks::count(last.saturating_sub(first) + 1, "line"),
            };
            out.push('\n');
        }
        if offset > 0 {
            *out += &marks::count(offset, "byte");
        }
    }
}
