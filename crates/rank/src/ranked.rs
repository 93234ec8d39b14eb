//! What every order of files is made of.

use std::borrow::Borrow;
use std::fmt;
use std::ops::{Range, RangeInclusive};

use crate::scan::Summary;
use document::Role;

/// One file in an order.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranked {
    /// Its index among the summaries that were given.
    pub file: usize,
    /// Its share of the relevance. The scores of an order add up to 1.
    pub score: f32,
    /// The most telling come first.
    pub reasons: Vec<Reason>,
    /// The whole file, in order, cut at its functions or sections.
    pub spans: Vec<Span>,
}

/// Whole lines of a file: a function with its comments, a section, or part of a long one.
#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    /// Counted from 1.
    pub lines: RangeInclusive<usize>,
    /// The same lines in the content that was scanned, with their line ends.
    pub bytes: Range<usize>,
    /// Its part of the file's score, so it can be compared with the spans of other files.
    pub score: f32,
}

/// Why a file stands where it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The question gives its path or module.
    Named,
    /// A stack frame, an error or a diff in the question points at this line.
    Line(usize),
    /// It defines these names from the question.
    Defines(Vec<String>),
    /// Its path has these words from the question.
    Path(Vec<String>),
    /// Its text has these words from the question, the rarest first.
    Words(Vec<String>),
    /// It has a run of words from the question, such as a message or a line of code.
    Quoted,
    /// It uses this file.
    Uses(String),
    /// This file uses it.
    UsedBy(String),
    /// This file tests it.
    TestedBy(String),
    /// This many source files use it.
    Central(usize),
    /// The question asks for this kind of file.
    AskedFor(Role),
    /// Its kind decides its place.
    Role(Role),
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named => write!(f, "named in the question"),
            Self::Line(line) => write!(f, "the question points at line {line}"),
            Self::Defines(names) => write!(f, "defines {}", names.join(", ")),
            Self::Path(words) => write!(f, "path matches {}", words.join(", ")),
            Self::Words(words) => write!(f, "text matches {}", words.join(", ")),
            Self::Quoted => write!(f, "has a phrase from the question"),
            Self::Uses(path) => write!(f, "uses {path}"),
            Self::UsedBy(path) => write!(f, "used by {path}"),
            Self::TestedBy(path) => write!(f, "tested by {path}"),
            Self::Central(1) => write!(f, "used by 1 source file"),
            Self::Central(files) => write!(f, "used by {files} source files"),
            Self::AskedFor(role) => write!(f, "the question asks for {role} files"),
            Self::Role(role) => write!(f, "{role} file"),
        }
    }
}

const MOST_BEST_SPANS: usize = 5;

impl Ranked {
    /// The few spans to read first, best first. None has under a fifth of the best one's score.
    pub fn best_spans(&self) -> Vec<&Span> {
        let mut best: Vec<_> = self.spans.iter().collect();
        best.sort_by(|a, b| b.score.total_cmp(&a.score));
        let least = best.first().map_or(0.0, |span| span.score / 5.0);
        best.into_iter().take(MOST_BEST_SPANS).take_while(|span| span.score >= least).collect()
    }

    /// Divides `score` among the file's chunks by their `shares`, which add up to 1.
    pub(crate) fn new(
        file: usize,
        summary: &Summary,
        score: f32,
        reasons: Vec<Reason>,
        shares: &[f32],
    ) -> Self {
        let spans = summary.chunks.iter().zip(shares).map(|(chunk, share)| Span {
            lines: chunk.lines.start + 1..=chunk.lines.end,
            bytes: chunk.bytes.clone(),
            score: score * share,
        });
        Self { file, score, reasons, spans: spans.collect() }
    }
}

/// The summaries in path order, and the index that each had. Working in this order makes a result
/// independent of the order in which threads finished.
pub(crate) fn in_path_order(summaries: &[impl Borrow<Summary>]) -> (Vec<&Summary>, Vec<usize>) {
    let mut indexes: Vec<_> = (0..summaries.len()).collect();
    indexes.sort_by_key(|&index| &summaries[index].borrow().path);
    (indexes.iter().map(|&index| summaries[index].borrow()).collect(), indexes)
}

/// Scales positive numbers so that they add up to 1.
pub(crate) fn shares(values: impl Iterator<Item = f32>) -> Vec<f32> {
    let mut values: Vec<_> = values.collect();
    let total = values.iter().map(|&value| f64::from(value)).sum::<f64>() as f32;
    values.iter_mut().for_each(|value| *value /= total);
    values
}

/// Turns log-odds into probabilities.
pub(crate) fn softmax(odds: impl Iterator<Item = f32> + Clone) -> Vec<f32> {
    let most = odds.clone().fold(f32::MIN, f32::max);
    shares(odds.map(|value| (value - most).max(-60.0).exp()))
}
