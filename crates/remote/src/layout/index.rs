//! Chunks and where they are. A chunk is a zstd frame in a pack, and an index lists the chunks of
//! some packs. A page is a chunk that lists the other chunks of an entry.

use hash::Digest;
use zstd::bulk::Decompressor;

use super::key::Id;

/// A hash, and the length of its frame.
const ROW: usize = 32 + 4;

/// Where a chunk's frame is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub pack: Id,
    pub offset: u64,
    pub length: u32,
}

impl Place {
    pub fn end(self) -> u64 {
        self.offset + u64::from(self.length)
    }
}

/// The chunks of one pack, whose frames lie there end to end in this order.
#[derive(Clone, Debug)]
pub struct Table {
    pub pack: Id,
    pub chunks: Vec<(Digest, u32)>,
}

impl Table {
    pub fn places(&self) -> impl Iterator<Item = (Digest, Place)> {
        self.chunks.iter().scan(0, |offset, &(hash, length)| {
            let place = Place { pack: self.pack, offset: *offset, length };
            *offset = place.end();
            Some((hash, place))
        })
    }

    pub fn size(&self) -> u64 {
        self.chunks.iter().map(|&(_, length)| u64::from(length)).sum()
    }
}

pub fn encode(tables: &[Table]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for table in tables {
        bytes.extend(table.pack.0.to_be_bytes());
        bytes.extend((table.chunks.len() as u32).to_le_bytes());
        for (hash, length) in &table.chunks {
            bytes.extend(hash.0);
            bytes.extend(length.to_le_bytes());
        }
    }
    bytes
}

pub fn decode(mut bytes: &[u8]) -> Option<Vec<Table>> {
    let row = |row: &[u8; ROW]| {
        let length = u32::from_le_bytes(*row.last_chunk()?);
        (1..=LARGEST_FRAME).contains(&length).then_some((Digest(*row.first_chunk()?), length))
    };
    let mut tables = Vec::new();
    while !bytes.is_empty() {
        let (pack, rest) = bytes.split_first_chunk()?;
        let (count, rest) = rest.split_first_chunk()?;
        let size = (u32::from_le_bytes(*count) as usize).checked_mul(ROW)?;
        let (rows, rest) = rest.split_at_checked(size)?;
        let chunks = rows.as_chunks().0.iter().map(row).collect::<Option<_>>()?;
        tables.push(Table { pack: Id(u128::from_be_bytes(*pack)), chunks });
        bytes = rest;
    }
    Some(tables)
}

/// The largest chunk, as in the store.
const LARGEST: usize = 64 << 10;
/// Room for what does not compress.
const LARGEST_FRAME: u32 = LARGEST as u32 + 1024;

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
