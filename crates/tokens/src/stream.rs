//! Counting a stream on all cores. Each takes its turn to read a block into a buffer of its own,
//! and counts it there, so the memory is small and the text is still in that core's cache.

use std::sync::Mutex;

use base::{MaxBytes, Result, Source, parallel};
use vocab::{UNIT, words};

use crate::built_in::{BuiltIn, PART};

pub fn count(
    counter: &mut BuiltIn,
    start: &[u8],
    source: &mut Source,
    limit: MaxBytes,
) -> Result<u64> {
    if counter.cores.is_empty() {
        let mut size = start.len() as u64;
        source.for_each_block(|block| {
            size += block.len() as u64;
            Ok(())
        })?;
        return Ok(counter.encoding.fewest_in(size));
    }
    source.expect_bulk();
    let size = source.size_hint();
    let mut blocks = Blocks { source, limit, unfinished: start.to_vec(), is_done: false };
    // Most input is one block, and starts no thread. A file that is known to be large need not wait.
    let is_large = size.is_some_and(|size| size > PART as u64);
    let first = if is_large { 0 } else { counter.weigh(blocks.next(&mut Vec::new())?) };
    if blocks.is_done {
        return Ok(first.div_ceil(UNIT));
    }
    let cores = counter.cores_for(size.map_or(usize::MAX, |size| size as usize));
    let blocks = Mutex::new(blocks);
    let weigh_blocks = |_: &(), core: &mut vocab::Counter| {
        let (mut buffer, mut weight): (Vec<u8>, u64) = (Vec::new(), 0);
        loop {
            let block = blocks.lock().expect("reading does not panic").next(&mut buffer)?;
            if block.is_empty() {
                return Ok(weight);
            }
            weight += core.weigh(block);
        }
    };
    let weights = parallel::map(&vec![(); cores.len()], cores, weigh_blocks);
    Ok((first + weights.into_iter().sum::<Result<u64>>()?).div_ceil(UNIT))
}

/// A source as blocks of whole words.
struct Blocks<'a> {
    source: &'a mut Source,
    /// It applies to one word, since no more is ever held whole.
    limit: MaxBytes,
    /// The word at the end of what has been read, which may go on.
    unfinished: Vec<u8>,
    is_done: bool,
}

impl Blocks<'_> {
    /// Empty at the end, and after an error.
    fn next<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]> {
        if std::mem::replace(&mut self.is_done, true) {
            return Ok(&[]);
        }
        let mut kept = self.unfinished.len();
        if buffer.len() < kept + PART / 2 {
            // Untouched pages of a zeroed allocation cost nothing.
            *buffer = vec![0; kept + PART];
        }
        buffer[..kept].copy_from_slice(&self.unfinished);
        loop {
            let filled = kept + self.source.fill(&mut buffer[kept..])?;
            if filled < buffer.len() {
                return Ok(&buffer[..filled]);
            }
            let end = words::last_boundary(buffer, kept);
            self.limit.check(self.source.name(), (filled - end) as u64)?;
            if end > 0 {
                buffer[end..].clone_into(&mut self.unfinished);
                self.is_done = false;
                return Ok(&buffer[..end]);
            }
            kept = filled;
            buffer.resize(kept + PART, 0);
        }
    }
}
