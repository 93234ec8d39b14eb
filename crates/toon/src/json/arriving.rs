//! A text that one thread reads in while another parses what is there so far.

use std::marker::PhantomData;
use std::slice;
use std::sync::mpsc::Sender;

use base::{BLOCK, Reader, Result};

use crate::fault::check_utf8;
use crate::lanes::PADDING;

/// The start of a text.
#[derive(Clone, Copy)]
pub struct Arrived<'a> {
    pub text: &'a [u8],
    /// Known once all of it is there. `text` then has its padding.
    pub size: Option<usize>,
}

/// What `read_into` has put in the buffer.
pub struct Filled {
    pub size: usize,
    /// This many bytes are known to be UTF-8.
    pub checked: usize,
    /// If not, the buffer was too small.
    pub is_whole: bool,
}

/// Fills `buffer`, less room for padding, and tells `parser` of each block.
pub fn read_into<'a>(
    buffer: &'a mut [u8],
    input: &mut Reader,
    parser: Sender<Arrived<'a>>,
) -> Result<Filled> {
    let mut buffer = Growing::new(buffer);
    let (mut size, mut checked) = (0, 0);
    loop {
        let room = buffer.rest();
        let wanted = BLOCK.min(room.len() - PADDING);
        if wanted == 0 {
            return Ok(Filled { size, checked, is_whole: false });
        }
        let count = input.fill(&mut room[..wanted])?;
        size += count;
        let is_whole = count < wanted;
        if is_whole {
            room[count..][..PADDING].fill(0); // a read may use all of its buffer as scratch space
        }
        let text = buffer.share(if is_whole { count + PADDING } else { count });
        // A parser that has found a fault no longer listens.
        let _ = parser.send(Arrived { text, size: is_whole.then_some(size) });
        // A character that the block cuts in two is checked with the next block.
        checked +=
            check_utf8(&text[checked..size]).map_or_else(|it| it.offset(), |()| size - checked);
        if is_whole {
            return Ok(Filled { size, checked, is_whole });
        }
    }
}

/// A buffer whose start is shared, and never written again, while its rest is still being written.
struct Growing<'a> {
    start: *mut u8,
    length: usize,
    shared: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> Growing<'a> {
    fn new(buffer: &'a mut [u8]) -> Self {
        Self { start: buffer.as_mut_ptr(), length: buffer.len(), shared: 0, borrow: PhantomData }
    }

    fn rest(&mut self) -> &mut [u8] {
        // SAFETY: this lies in the borrowed buffer, behind all that `share` has given out.
        unsafe { slice::from_raw_parts_mut(self.start.add(self.shared), self.length - self.shared) }
    }

    /// Moves `count` bytes from the rest to the shared start, and gives all of that.
    fn share(&mut self, count: usize) -> &'a [u8] {
        self.shared += count.min(self.length - self.shared);
        // SAFETY: this lies in the buffer, which is borrowed for `'a`. No slice from `rest` is alive,
        // since `self` is borrowed here, and `shared` only grows, so no later one overlaps this.
        unsafe { slice::from_raw_parts(self.start, self.shared) }
    }
}
