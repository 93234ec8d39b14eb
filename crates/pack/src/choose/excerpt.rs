//! Some lines of a text, exactly as they are, with a mark for each cut.

use std::ops::Range;

use crate::item::Rendition;
use crate::marks;
use crate::numbers;
use crate::section::Level;

/// A run of lines, counted from 0, without its end.
pub type Run = Range<usize>;

/// About the size of a mark.
pub const MARK_BYTES: usize = 20;

/// A text, and where its lines start.
pub struct Lines<'a> {
    text: &'a [u8],
    /// One more than there are lines: the last is the text's end.
    starts: &'a [usize],
    is_numbered: bool,
}

pub fn line_starts(text: &[u8]) -> Vec<usize> {
    let mut starts = vec![0];
    starts.extend(memchr::memchr_iter(b'\n', text).map(|at| at + 1));
    starts.extend(text.last().filter(|&&last| last != b'\n').map(|_| text.len()));
    starts
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8], starts: &'a [usize], is_numbered: bool) -> Self {
        Self { text, starts, is_numbered }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn text(&self, run: Run) -> &'a [u8] {
        &self.text[self.starts[run.start]..self.starts[run.end]]
    }

    /// About how many bytes these lines take when they are written.
    pub fn bytes(&self, run: Run) -> usize {
        let numbers = if self.is_numbered { 4 * run.len() } else { 0 };
        self.text(run).len() + numbers
    }
}

/// The lines that are kept: runs in order, with a gap between each and the next.
#[derive(Clone, Default)]
pub struct Kept(Vec<Run>);

impl Kept {
    pub fn of(runs: &[Run]) -> Self {
        Self::default().with(runs)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn runs(&self) -> &[Run] {
        &self.0
    }

    pub fn with(&self, runs: &[Run]) -> Self {
        let mut all: Vec<Run> =
            self.0.iter().chain(runs).filter(|run| !run.is_empty()).cloned().collect();
        all.sort_by_key(|run| run.start);
        all.dedup_by(|next, last| {
            let touches = next.start <= last.end;
            if touches {
                last.end = last.end.max(next.end);
            }
            touches
        });
        Self(all)
    }

    /// About the size of what `write` gives.
    pub fn bytes(&self, lines: &Lines) -> usize {
        self.0.iter().map(|run| lines.bytes(run.clone()) + MARK_BYTES).sum::<usize>() + MARK_BYTES
    }

    /// `level` is `Excerpt` or `Outline`. Nothing, if no line would be cut.
    pub fn write(&self, lines: &Lines, level: Level) -> Option<Rendition> {
        let (mut out, mut next, mut has_cut) = (level.first_line().as_bytes().to_vec(), 0, false);
        for run in self.0.iter().chain([&(lines.count()..lines.count())]) {
            let gap = next..run.start;
            // Lines that take less room than their mark stay, but an outline shows no body.
            let stays = lines.bytes(gap.clone()) <= MARK_BYTES
                && (level == Level::Excerpt || lines.text(gap.clone()).trim_ascii().is_empty());
            if !stays {
                out.extend_from_slice(marks::cut(&gap).as_bytes());
                has_cut = true;
            }
            for line in if stays { gap.start } else { run.start }..run.end {
                match lines.is_numbered {
                    true => numbers::line(line + 1, lines.text(line..line + 1), &mut out),
                    false => out.extend_from_slice(lines.text(line..line + 1)),
                }
            }
            next = run.end;
        }
        has_cut.then(|| Rendition::new(level, out))
    }
}
