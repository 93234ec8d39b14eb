//! The input, in batches of whole lines.

use std::ffi::OsStr;

use base::{MaxBytes, Reader, Result};

use crate::lanes::PADDING;

/// Small enough to stay in the processor's cache while it is decoded.
const READ: usize = 120 * 1024;

/// Lines that each end in a newline. At least `PADDING` bytes follow them.
#[derive(Clone, Copy)]
pub struct Batch<'a> {
    pub padded: &'a [u8],
    pub size: usize,
    pub lines_before: usize,
}

pub struct Lines<'a, 'r> {
    input: &'a mut Reader<'r>,
    /// The longest line.
    limit: MaxBytes,
    buffer: Vec<u8>,
    /// The buffer holds lines that are done, up to `start`; whole lines, up to `whole`; and then the
    /// start of one more, up to `filled`.
    start: usize,
    whole: usize,
    filled: usize,
    lines_before: usize,
    has_ended: bool,
}

impl<'a, 'r> Lines<'a, 'r> {
    pub fn new(input: &'a mut Reader<'r>, lines_before: usize, limit: MaxBytes) -> Self {
        let buffer = vec![0; READ + PADDING];
        Self { input, limit, buffer, start: 0, whole: 0, filled: 0, lines_before, has_ended: false }
    }

    pub fn name(&self) -> &OsStr {
        self.input.name()
    }

    /// The number of the first line that is not done.
    pub fn number(&self) -> usize {
        self.lines_before + 1
    }

    /// The same batch comes again until `advance`.
    pub fn next(&mut self) -> Result<Option<Batch<'_>>> {
        if self.start == self.whole {
            self.read_more()?;
        }
        let (size, lines_before) = (self.whole - self.start, self.lines_before);
        Ok((size > 0).then(|| Batch { padded: &self.buffer[self.start..], size, lines_before }))
    }

    /// Is done with the batch, which had `count` lines.
    pub fn advance(&mut self, count: usize) {
        (self.start, self.lines_before) = (self.whole, self.lines_before + count);
    }

    fn read_more(&mut self) -> Result<()> {
        self.buffer.copy_within(self.whole..self.filled, 0);
        (self.start, self.whole, self.filled) = (0, 0, self.filled - self.whole);
        while self.whole == 0 && !self.has_ended {
            self.limit.check(self.input.name(), self.filled as u64)?;
            let wanted = self.filled + READ / 2 + PADDING;
            if self.buffer.len() < wanted {
                if self.buffer.capacity() < wanted {
                    self.buffer.reserve_exact(READ.max(self.filled / 4));
                }
                self.buffer.resize(wanted, 0);
            }
            let end = (self.buffer.len() - PADDING).min(self.filled + READ);
            let room = &mut self.buffer[self.filled..end];
            let mut count = self.input.read(room)?;
            self.has_ended = count == 0;
            if self.has_ended && self.filled > 0 {
                (room[0], count) = (b'\n', 1);
            }
            self.whole =
                memchr::memrchr(b'\n', &room[..count]).map_or(0, |last| self.filled + last + 1);
            self.filled += count;
        }
        Ok(())
    }

    /// Passes over empty lines, and shows the first other one without the space around it.
    pub fn skip_to_content(&mut self) -> Result<Option<&[u8]>> {
        while let Some(Batch { padded, size, .. }) = self.next()? {
            let length = memchr::memchr(b'\n', &padded[..size]).map_or(size, |newline| newline + 1);
            let line = padded[..length].strip_suffix(b"\n").unwrap_or_default();
            if line.strip_suffix(b"\r").unwrap_or(line).iter().any(|&byte| byte != b' ') {
                return Ok(Some(self.buffer[self.start..][..length].trim_ascii()));
            }
            (self.start, self.lines_before) = (self.start + length, self.lines_before + 1);
        }
        Ok(None)
    }

    /// All that is not done, and the number of lines before it.
    pub fn into_rest(mut self) -> Result<(Vec<u8>, usize)> {
        if self.has_ended {
            self.buffer.truncate(self.filled - 1); // less the newline that was added
            self.buffer.drain(..self.start);
            return Ok((self.buffer, self.lines_before));
        }
        Ok((
            self.input.whole_after(&self.buffer[self.start..self.filled], self.limit)?,
            self.lines_before,
        ))
    }
}
