//! An output buffer for many small writes.

use std::ops::Range;

use base::{Drain, Error, Result};

use crate::lanes::{PADDING, WIDTH, block, window};

/// Small enough to stay in the processor's cache. From this size on malloc maps fresh pages, so a
/// small output does not pay for clearing all of it.
const FULL: usize = 128 * 1024;

/// Room for the longest write that is checked only once.
const SLACK: usize = 2 * PADDING;

/// Two bytes, and how many of them to write.
pub type Mark<'a> = (&'a [u8; 2], usize);
pub const NO_MARK: Mark = (b"  ", 0);

pub const NEWLINE: [u8; WIDTH] = *b"\n                               ";

/// Writes cannot fail: the first error is kept for `flush`, and what follows it is dropped.
pub struct Sink<'a> {
    buffer: Box<[u8; FULL + SLACK]>,
    filled: usize,
    drain: &'a mut Drain<'a>,
    failure: Option<Error>,
}

impl<'a> Sink<'a> {
    pub fn new(drain: &'a mut Drain<'a>) -> Self {
        let buffer = vec![0; FULL + SLACK].try_into().expect("the sizes are the same");
        Self { buffer, filled: 0, drain, failure: None }
    }

    /// Writes the first `length` of at most 64 `bytes`. Moving a fixed number and counting fewer
    /// is much faster than a copy of just the right length.
    #[inline(always)]
    pub fn prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        self.compose(|room| {
            room[..N].copy_from_slice(bytes);
            length
        });
    }

    /// One write of several parts: `fill` puts them in the room, and says how many bytes count.
    #[inline(always)]
    pub fn compose(&mut self, fill: impl FnOnce(&mut [u8; SLACK]) -> usize) {
        if self.filled > FULL {
            self.empty();
            self.filled = 0;
        }
        let filled = self.filled;
        let room = self.buffer[filled..].first_chunk_mut().expect("there is slack");
        self.filled = filled + fill(room);
    }

    #[inline(always)]
    pub fn fixed<const N: usize>(&mut self, bytes: &[u8; N]) {
        self.prefix(bytes, N);
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.fixed(&[byte]);
    }

    /// Writes `padded[start..end]`.
    #[inline(always)]
    pub fn copy(&mut self, padded: &[u8], start: usize, end: usize) {
        let length = end - start;
        if length <= WIDTH {
            self.prefix(block(padded, start), length);
        } else if let (..=PADDING, Some(two)) = (length, padded[start..].first_chunk::<PADDING>()) {
            self.prefix(two, length);
        } else {
            self.put(&padded[start..end]);
        }
    }

    /// Writes `padded[span]` between two marks. Up to `N` bytes, that is one write and not three.
    #[inline(always)]
    pub fn between<const N: usize>(
        &mut self,
        before: Mark,
        padded: &[u8],
        span: Range<usize>,
        after: Mark,
    ) {
        let (length, filled) = (span.end - span.start, self.filled);
        if length <= N && filled <= FULL && span.start < padded.len().saturating_sub(N - 1) {
            let bytes = window::<N>(padded, span.start);
            let room = &mut self.buffer[filled..filled + SLACK];
            room[..2].copy_from_slice(before.0);
            room[before.1..][..N].copy_from_slice(bytes);
            room[before.1 + length..][..2].copy_from_slice(after.0);
            self.filled = filled + before.1 + length + after.1;
        } else {
            self.prefix(before.0, before.1);
            self.put(&padded[span]);
            self.prefix(after.0, after.1);
        }
    }

    pub fn put(&mut self, mut bytes: &[u8]) {
        while self.filled + bytes.len() > FULL {
            let (now, later) = bytes.split_at(FULL.saturating_sub(self.filled));
            self.buffer[self.filled..][..now.len()].copy_from_slice(now);
            self.filled += now.len();
            self.empty();
            bytes = later;
        }
        self.buffer[self.filled..][..bytes.len()].copy_from_slice(bytes);
        self.filled += bytes.len();
    }

    #[inline(always)]
    pub fn count(&mut self, count: usize) {
        match count {
            0..10 => self.byte(b'0' + count as u8),
            _ => self.put(itoa::Buffer::new().format(count).as_bytes()),
        }
    }

    /// A newline, and then `spaces`.
    #[inline(always)]
    pub fn newline(&mut self, spaces: usize) {
        self.prefix(&NEWLINE, WIDTH.min(spaces + 1));
        if spaces >= WIDTH {
            self.spaces(spaces + 1 - WIDTH);
        }
    }

    pub fn spaces(&mut self, count: usize) {
        for done in (0..count).step_by(WIDTH) {
            self.prefix(&[b' '; WIDTH], WIDTH.min(count - done));
        }
    }

    #[cold]
    fn empty(&mut self) {
        let filled = std::mem::take(&mut self.filled);
        if self.failure.is_none() && filled > 0 {
            self.failure = (self.drain)(&self.buffer[..filled]).err();
        }
    }

    pub fn flush(&mut self) -> Result<()> {
        self.empty();
        self.failure.take().map_or(Ok(()), Err)
    }
}
