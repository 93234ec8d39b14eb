//! Lines held so that the best of them can be chosen. A long line is held in pieces, which are
//! chosen one by one, so it takes neither all the budget nor all the memory.

mod choose;

pub use choose::{Numbering, Unit, by_score};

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

        let (mut text, mut at) = (String::with_capacity(self.text.capacity()), 0);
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
