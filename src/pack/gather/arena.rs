//! Memory for many small things that are kept until the process ends.
//!
//! From the heap, each 4 KiB of them would cost a page fault, which takes longer than reading them.

use base::{BLOCK, HUGE_PAGE};

/// Above the size from which malloc always maps fresh pages. Those that stay untouched cost nothing.
const LARGE_BLOCK: usize = 34 << 20;

#[derive(Default)]
pub struct Arena {
    free: &'static mut [u8],
    /// A little is kept without huge pages.
    has_started: bool,
}

impl Arena {
    /// The next `size` bytes. They stay free unless they are kept.
    pub fn room(&mut self, size: usize) -> &mut [u8] {
        if self.free.len() < size && !std::mem::replace(&mut self.has_started, true) {
            self.free = vec![0; size.max(BLOCK)].leak();
        } else if self.free.len() < size {
            let block = vec![0; size + LARGE_BLOCK].leak();
            let start = block.as_ptr().addr();
            self.free = &mut block[start.next_multiple_of(HUGE_PAGE as usize) - start..];
        }
        &mut self.free[..size]
    }

    /// The first `size` bytes of the last `room`.
    pub fn keep(&mut self, size: usize) -> &'static [u8] {
        let (kept, free) = std::mem::take(&mut self.free).split_at_mut(size);
        self.free = free;
        kept
    }
}
