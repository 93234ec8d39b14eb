//! The allocator: the system's, with huge pages for large blocks and a plain error when it fails.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicU8, Ordering};

use base::HUGE_PAGE;
use base::output::created;
use base::system::platform;

use crate::cli::{program, status};

static TROUBLE: AtomicU8 = AtomicU8::new(status::TROUBLE);

/// Sets the exit status for when memory runs out.
pub fn fail_with(status: u8) {
    TROUBLE.store(status, Ordering::Relaxed);
}

pub struct Allocator;

impl Allocator {
    #[inline]
    fn checked(&self, block: *mut u8, size: usize) -> *mut u8 {
        if block.is_null() {
            self.give_up();
        }
        // Below this, rounding up to whole huge pages would waste too much.
        if size as u64 >= 2 * HUGE_PAGE {
            platform::prefer_huge_pages(block, size);
        }
        block
    }

    #[cold]
    fn give_up(&self) -> ! {
        for part in [program::name(), ": out of memory\n"] {
            let _ = std::io::stderr().write_all(part.as_bytes());
        }
        created::remove_all();
        // SAFETY: `_exit` ends the process at once, which is sound in any state.
        unsafe { nix::libc::_exit(TROUBLE.load(Ordering::Relaxed).into()) }
    }
}

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        self.checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
