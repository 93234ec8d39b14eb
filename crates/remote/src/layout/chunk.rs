//! Chunks as zstd frames, and pages: the chunks that list an entry's other chunks.

use hash::Digest;
use zstd::bulk::Decompressor;

/// As in the store.
pub const LARGEST: usize = 64 << 10;
/// Room for what does not compress.
pub const LARGEST_FRAME: u32 = LARGEST as u32 + 1024;

/// Whether `hash` is the last of its page, which has `length` bytes with it. The hash itself decides,
/// once in 512 times, so that an edit changes only the pages around it.
pub fn ends_page(hash: Digest, length: usize) -> bool {
    length == LARGEST || (hash.0[0] == 0 && hash.0[1] < 128)
}

pub fn hashes_in(bytes: &[u8]) -> impl Iterator<Item = Digest> {
    bytes.as_chunks().0.iter().copied().map(Digest)
}

#[derive(Default)]
pub struct Opener {
    decompressor: Decompressor<'static>,
    content: Vec<u8>,
}

impl Opener {
    pub fn open(&mut self, frame: &[u8]) -> Option<&[u8]> {
        self.content.clear();
        self.content.reserve_exact(LARGEST);
        let size = self.decompressor.decompress_to_buffer(frame, &mut self.content).ok()?;
        (size > 0 && frame.len() <= LARGEST_FRAME as usize).then_some(&self.content)
    }

    pub fn is_sound(&mut self, hash: Digest, frame: &[u8]) -> bool {
        self.open(frame).is_some_and(|content| Digest::of(content) == hash)
    }
}
