//! Memory for many small files: slices of large blocks, each freed with its last slice.
//!
//! From the heap, each 4 KiB of them would cost a page fault, which takes longer than reading them.

use base::{BLOCK, HUGE_PAGE};
use bytes::{Buf, Bytes, BytesMut};

/// Above the size from which malloc always maps fresh pages. Those that stay untouched cost nothing.
const LARGE_BLOCK: usize = 34 << 20;

#[derive(Default)]
pub struct Blocks {
    free: BytesMut,
    /// A little is kept without huge pages.
    has_started: bool,
}

impl Blocks {
    /// The next `size` bytes. They stay free unless they are kept.
    pub fn room(&mut self, size: usize) -> &mut [u8] {
        if self.free.len() < size && !std::mem::replace(&mut self.has_started, true) {
            self.free = BytesMut::zeroed(size.max(BLOCK));
        } else if self.free.len() < size {
            self.free = BytesMut::zeroed(size + LARGE_BLOCK);
            let start = self.free.as_ptr().addr();
            self.free.advance(start.next_multiple_of(HUGE_PAGE as usize) - start);
        }
        &mut self.free[..size]
    }

    /// The first `size` bytes of the last `room`.
    pub fn keep(&mut self, size: usize) -> Bytes {
        self.free.split_to(size).freeze()
    }
}
