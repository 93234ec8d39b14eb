//! An output buffer for many small writes.

use base::{Drain, Error, Result};

use crate::lanes::{PADDING, WIDTH, block};

/// Small enough to stay in the processor's cache. From this size on malloc maps fresh pages, so a
/// small output does not pay for clearing all of it.
const FULL: usize = 128 * 1024;

/// Writes cannot fail: the first error is kept for `flush`, and what follows it is dropped.
pub struct Sink<'a> {
    buffer: Box<[u8; FULL + PADDING]>,
    filled: usize,
    drain: &'a mut Drain<'a>,
    failure: Option<Error>,
}

impl<'a> Sink<'a> {
    pub fn new(drain: &'a mut Drain<'a>) -> Self {
        let buffer = vec![0; FULL + PADDING].try_into().expect("the sizes are the same");
        Self { buffer, filled: 0, drain, failure: None }
    }

    /// Writes the first `length` of at most 64 `bytes`. Moving a fixed number and counting fewer
    /// is much faster than a copy of just the right length.
    #[inline(always)]
    pub fn prefix<const N: usize>(&mut self, bytes: &[u8; N], length: usize) {
        if self.filled > FULL {
            self.empty();
            self.filled = 0;
        }
        self.buffer[self.filled..self.filled + N].copy_from_slice(bytes);
        self.filled += length;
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
        const START: [u8; WIDTH] = *b"\n                               ";
        self.prefix(&START, WIDTH.min(spaces + 1));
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
