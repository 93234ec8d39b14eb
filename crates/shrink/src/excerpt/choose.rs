//! Filling a budget with the best pieces, and marking the gaps between them.

use std::ops::Range;

use base::Result;

use super::{Excerpt, Note, Piece, sort_key};
use crate::job::Job;
use format::marks;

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
