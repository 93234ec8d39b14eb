//! Cutting a whole text into pieces.

use base::{Error, MaxBytes, Result, Source};
use bstr::ByteSlice;

use crate::cut::{Cut, End, Pending};

/// The remedy when a piece has no room for one character.
pub struct LargerPieces;

pub struct Piece<'a> {
    pub text: &'a str,
    pub tokens: u64,
    /// The lines of its first and last byte, counted from 1.
    pub first_line: u64,
    pub last_line: u64,
}

/// Cuts a source into pieces as it reads. Where it cuts does not depend on how the reads fall.
pub struct Splitter<'a> {
    pub counter: &'a mut dyn Cut,
    /// The budget of a piece, its overlap included.
    pub most: u64,
    /// How many tokens a piece may repeat from the end of the one before.
    pub overlap: u64,
    pub limit: MaxBytes,
}

impl Splitter<'_> {
    /// Hands `each` every piece, and `None` before a read that may wait.
    pub fn run(
        mut self,
        source: &mut Source,
        mut each: impl FnMut(Option<Piece>) -> Result<()>,
    ) -> Result<()> {
        self.most = self.counter.allowance(self.most);
        self.overlap = self.counter.allowance(self.overlap);
        let lines_in = |text: &[u8]| text.iter().filter(|&&byte| byte == b'\n').count() as u64;
        // Where the next piece starts, and how many of its bytes the last one had too.
        let (mut offset, mut line, mut repeated) = (0, 1, 0);
        let mut pending = Pending::default();
        while !pending.is_complete {
            each(None)?;
            pending.read_more(source, self.most, self.limit)?;
            let mut rest = &pending.text[..];
            while rest.len() > repeated
                && let Some(size) =
                    self.counter.fit(End::Head, rest, self.most, pending.is_complete)?
            {
                let refuse = |at: usize, cause: &str| {
                    Error::at(source.name(), format_args!("at byte {}: {cause}", offset + at))
                };
                let (size, overlap) = match self.best_cut(rest, repeated, size)? {
                    Some((size, tokens)) => {
                        let text = rest[..size].to_str().map_err(|error| {
                            refuse(error.valid_up_to(), "invalid UTF-8, which JSON cannot hold")
                        })?;
                        let last_line = line + lines_in(&rest[..size - 1]);
                        each(Some(Piece { text, tokens, first_line: line, last_line }))?;
                        (size, self.overlap_of(&rest[..size])?)
                    }
                    // The overlap leaves no room for anything new, so this piece goes without.
                    None if repeated > 0 => (repeated, 0),
                    None => {
                        let cause = "one character has more tokens than a piece may";
                        return Err(refuse(0, cause).suggest(LargerPieces));
                    }
                };
                let (done, next) = rest.split_at(size - overlap);
                (rest, repeated) = (next, overlap);
                (offset, line) = (offset + done.len(), line + lines_in(done));
            }
            pending.text.drain(..pending.text.len() - rest.len());
        }
        each(None)
    }

    /// The size and count of the next piece, given that `size` bytes fit. It is longer than
    /// `repeated`, and is all of `text`, or else goes up to
    /// the last paragraph's end, or else a line's.
    fn best_cut(
        &mut self,
        text: &[u8],
        repeated: usize,
        size: usize,
    ) -> Result<Option<(usize, u64)>> {
        let behind = |ending: &str| text[..size].rfind(ending).map(|at| at + ending.len());
        let cuts = [
            (size == text.len()).then_some(size),
            behind("\n\n").max(behind("\n\r\n")),
            behind("\n"),
            Some(size),
            // A character that shares its first token with the next may still fit alone.
            Some(repeated + bstr::decode_utf8(&text[repeated..]).1),
        ];
        for cut in cuts.into_iter().flatten().filter(|&cut| cut > repeated) {
            let tokens = self.counter.count(&text[..cut])?;
            if tokens <= self.most {
                return Ok(Some((cut, tokens)));
            }
        }
        Ok(None)
    }

    /// How many bytes at the end of `piece` the next one repeats. They are whole lines, unless
    /// that would lose more than half of them.
    fn overlap_of(&mut self, piece: &[u8]) -> Result<usize> {
        if self.overlap == 0 {
            return Ok(0);
        }
        let size = self.counter.fit(End::Tail, piece, self.overlap, true)?.unwrap_or(0);
        let start = piece.len() - size;
        let starts_line = |at: &usize| *at > 0 && piece[at - 1] == b'\n';
        match (start..=start + size / 2).find(starts_line).filter(|_| start > 0) {
            Some(at) if self.counter.count(&piece[at..])? <= self.overlap => Ok(piece.len() - at),
            _ => Ok(size),
        }
    }
}
