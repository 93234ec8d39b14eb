//! Some lines of a text, exactly as they are, with a mark for each cut.

use std::ops::Range;

use format::{Mark, marks};

/// A run of lines, counted from 0, without its end.
pub type Run = Range<usize>;

/// About the size of a mark.
pub const MARK_BYTES: usize = 20;

/// A text by its lines, and how they are to be written.
pub struct Lines<T> {
    text: T,
    /// One more than there are lines: the last is the text's end.
    starts: Vec<usize>,
    pub is_numbered: bool,
    /// The reader already has these, so they are never written.
    pub seen: Kept,
}

impl<T: AsRef<[u8]>> Lines<T> {
    pub fn new(text: T) -> Self {
        let (bytes, mut starts) = (text.as_ref(), vec![0]);
        starts.extend(memchr::memchr_iter(b'\n', bytes).map(|at| at + 1));
        starts.extend(bytes.last().filter(|&&last| last != b'\n').map(|_| bytes.len()));
        Self { text, starts, is_numbered: false, seen: Kept::default() }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn text(&self, run: Run) -> &[u8] {
        &self.text.as_ref()[self.starts[run.start]..self.starts[run.end]]
    }

    pub fn line(&self, index: usize) -> &[u8] {
        self.text(index..index + 1)
    }

    /// The line that holds this byte of the text.
    pub fn line_at(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start <= byte) - 1
    }

    /// About how many bytes these lines take when they are written.
    pub fn bytes(&self, run: Run) -> usize {
        self.text(run.clone()).len() + if self.is_numbered { 4 * run.len() } else { 0 }
    }

    /// `kept` with the gaps that take less room than their marks. An outline gains only blank lines.
    pub fn bridge(&self, kept: &Kept, mark: Mark) -> Kept {
        let is_small = |gap: &Run| {
            self.bytes(gap.clone()) <= MARK_BYTES
                && (mark != Mark::Outline || self.text(gap.clone()).trim_ascii().is_empty())
        };
        kept.with(&kept.missing(0..self.count()).filter(is_small).collect::<Vec<_>>())
    }

    /// `kept` under the first line of `mark`. Nothing, if no line would be cut.
    pub fn write(&self, kept: &Kept, mark: Mark) -> Option<Vec<u8>> {
        let (mut out, mut next, mut has_cut) = (mark.first_line().as_bytes().to_vec(), 0, false);
        let shown = kept.0.iter().flat_map(|run| self.seen.missing(run.clone()));
        for run in shown.chain(std::iter::once(self.count()..self.count())) {
            let unseen = self.seen.missing(next..run.start);
            for cut in unseen.chain(std::iter::once(run.start..run.start)) {
                for (gap, word) in [(next..cut.start, "seen"), (cut.clone(), "cut")] {
                    if !gap.is_empty() {
                        let mark = marks::lines(gap.start as u64 + 1, gap.end as u64);
                        out.extend(mark.replace("cut", word).bytes().chain([b'\n']));
                        has_cut = true;
                    }
                }
                next = cut.end;
            }
            match self.is_numbered {
                true => run.clone().for_each(|at| marks::number(at + 1, self.line(at), &mut out)),
                false => out.extend_from_slice(self.text(run.clone())),
            }
            next = run.end;
        }
        has_cut.then_some(out)
    }
}

/// A set of lines: runs in order, with a gap between each and the next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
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

    /// The parts of `run` that are not in the set.
    pub fn missing(&self, run: Run) -> impl Iterator<Item = Run> + '_ {
        let Run { mut start, end } = run;
        let own = self.0[self.0.partition_point(|own| own.end <= start)..].iter().cloned();
        let own = own.take_while(move |own| own.start < end).chain(std::iter::once(end..end));
        own.map(move |own| std::mem::replace(&mut start, own.end)..own.start)
            .filter(|gap| !gap.is_empty())
    }
}
