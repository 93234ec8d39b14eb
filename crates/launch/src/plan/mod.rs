//! The plan: which route each context takes, and the command line that results.

mod decide;
mod rewrite;
#[cfg(test)]
mod tests;
mod text;

pub use self::rewrite::Plan;
use crate::exec::{Exec, Usage};
use crate::options::{Options, Via};
use crate::pattern::Sightings;
use crate::slot::CommandLine;
use crate::template::{Piece, Word};

/// Room for a path that is not made yet.
const PATH_ROOM: u64 = 256;

/// What planning needs to know of a context.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facts {
    pub size: u64,
    /// Counted only where the profile has a cap on characters, and only until that is passed.
    pub chars: u64,
    /// The bytes that a JSON string adds. Counted only where the text goes in one.
    pub escapes: u64,
    pub starts_with_dash: bool,
    /// Looked for only as far as an argument could reach.
    pub has_nul: bool,
    /// More may follow: `size` is only what has been read so far.
    pub is_partial: bool,
}

impl Facts {
    /// For `size` bytes that start with `head`.
    pub fn new(head: &[u8], size: u64) -> Self {
        // This becomes vector code. `memchr` would first ask the processor what it has, which in a
        // virtual machine takes longer than the search.
        let has_nul = head.iter().fold(u8::MAX, |least, &byte| least.min(byte)) == 0;
        Self { size, starts_with_dash: head.starts_with(b"-"), has_nul, ..Self::default() }
    }
}

/// What would be lost if the command's stdin were replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stdin {
    Free,
    /// It is this process's, and has not been looked at, since that can take a moment.
    Unknown,
    /// Open, with no input so far.
    Silent,
    InUse,
}

/// All that a plan depends on.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub line: &'a CommandLine,
    pub exec: &'a Exec,
    /// By context number; `None` for one that does not exist.
    pub facts: &'a [Option<Facts>],
    /// By context number, too; empty until the contexts are read.
    pub sightings: &'a [Sightings],
    pub options: &'a Options,
    /// That of the options, unless the question is what another route would give.
    pub via: Via,
    pub stdin: Stdin,
    /// The command was probed, so a file flag that it has not shown is not there.
    pub probed: bool,
}

impl Request<'_> {
    fn is_partial(&self) -> bool {
        self.facts.iter().flatten().any(|facts| facts.is_partial)
    }

    pub fn usage(&self, words: &[Word]) -> Usage {
        self.exec.usage(words.iter().map(|word| self.size(word)))
    }

    /// The size of `pieces` once they are expanded.
    pub fn size(&self, pieces: &[Piece]) -> u64 {
        self.measure(pieces, <[u8]>::len, |facts| facts.size)
    }

    fn measure(&self, pieces: &[Piece], bytes: fn(&[u8]) -> usize, text: fn(Facts) -> u64) -> u64 {
        let one = |piece: &Piece| match piece {
            Piece::Literal(literal) => bytes(literal) as u64,
            Piece::Text(context) => text(self.facts_of(*context)),
            Piece::Path(_) => PATH_ROOM,
            Piece::Escaped(inner) => inner.text().map_or(PATH_ROOM, |context| {
                text(self.facts_of(context)).saturating_add(self.facts_of(context).escapes)
            }),
        };
        pieces.iter().map(one).fold(0, u64::saturating_add)
    }

    fn facts_of(&self, context: usize) -> Facts {
        self.facts[context].unwrap_or_default()
    }
}
