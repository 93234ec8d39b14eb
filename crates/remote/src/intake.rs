//! Gathering the content of entries, and importing it into the store.

use std::io::{self, BufRead, Cursor, Read};
use std::ops::Range;

use base::{BLOCK, Error, Held, Reader, Result};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::request::{Chunked, Imported, Request};

use crate::finder::{Finder, WINDOW};
use crate::layout::catalog::Record;
use crate::layout::head::Head;
use crate::layout::index::{self, Opener};
use crate::local::{BATCH, Local};
use crate::objects::Outcome;
use crate::remote::Remote;
use crate::upload::Pack;

impl Remote {
    /// Everything is gathered before the store is written, so a slow network holds up no other
    /// writer. The import then checks each entry against its hash, and is whole or nothing.
    pub(crate) fn take_in(
        &self,
        local: &mut Local,
        head: &Head,
        records: &[&Record],
    ) -> Outcome<()> {
        let (finder, frames) = (Finder::new(self, local.holder()?), local.holder()?);
        let (mut spots, mut entries) = (local.holder()?, Vec::new());
        let mut gatherer = Gatherer { remote: self, head, local, finder, frames };
        let pages: Vec<Digest> = records.iter().flat_map(|it| it.pages.iter().copied()).collect();
        let mut pages = gatherer.gather(&pages)?.into_iter();
        let (mut window, mut opener) = (Vec::new(), Opener::default());
        let mut flush = |gatherer: &mut Gatherer, window: &mut Vec<Digest>| -> Outcome<()> {
            let found = gatherer.gather(&std::mem::take(window))?;
            let ends = found.into_iter().flat_map(|spot| [spot.start, spot.end]);
            Ok(spots.push(&self.name, &ends.flat_map(u64::to_le_bytes).collect::<Vec<u8>>())?)
        };
        for record in records {
            window.extend(record.single_chunk());
            let mut count = u64::from(record.single_chunk().is_some());
            for spot in pages.by_ref().take(record.pages.len()) {
                let page = open(&gatherer.frames, spot, &mut opener)?;
                window.extend(index::hashes_in(page));
                count += page.len() as u64 / 32;
                if window.len() >= WINDOW {
                    flush(&mut gatherer, &mut window)?;
                }
            }
            let Record { hash, size, created, expires, tags, refs, .. } = (*record).clone();
            entries.push(Chunked { hash, size, created, expires, tags, refs, chunks: count });
        }
        flush(&mut gatherer, &mut window)?;

        let (size, frames) = (gatherer.frames.size(), Some(gatherer.frames));
        let stream = Stream { frames, spots, given: 0, part: Cursor::default() };
        let mut stream = Reader::of_sized(&self.name, stream, size);
        local.store.send::<Imported>(&Request::ImportChunks { entries }, &mut stream)?;
        Ok(())
    }
}

/// Where a frame lies among those that have been gathered.
type Spot = Range<u64>;

fn open<'a>(frames: &Held, spot: Spot, opener: &'a mut Opener) -> Result<&'a [u8]> {
    let mut frame = vec![0; (spot.end - spot.start) as usize];
    frames.read_at(&mut frame, spot.start)?;
    opener.open(&frame).ok_or_else(|| Error::new("a chunk was damaged while it waited on the disk"))
}

struct Gatherer<'a, 'l> {
    remote: &'a Remote,
    head: &'a Head,
    local: &'a mut Local<'l>,
    finder: Finder<'a>,
    frames: Held,
}

impl Gatherer<'_, '_> {
    /// Takes each chunk from the store if that has it undamaged, and else from the remote.
    fn gather(&mut self, hashes: &[Digest]) -> Outcome<Vec<Spot>> {
        let Self { remote, head, local, finder, frames } = self;
        let mut spots: HashMap<Digest, Spot> = HashMap::new();
        let mut unwritten: Vec<u8> = Vec::new();
        let mut keep = |hash: Digest, frame: &[u8]| {
            let start = frames.size() + unwritten.len() as u64;
            spots.insert(hash, start..start + frame.len() as u64);
            unwritten.extend_from_slice(frame);
            if unwritten.len() >= BLOCK {
                frames.push(&remote.name, &unwritten)?;
                unwritten.clear();
            }
            Ok(())
        };
        let (mut lacking, mut opener) = (HashSet::new(), Opener::default());
        let distinct: Vec<Digest> =
            hashes.iter().copied().filter(|&it| lacking.insert(it)).collect();
        for batch in distinct.chunks(BATCH) {
            let mut pack = Pack::default();
            local.get_chunks(batch, &mut pack)?;
            for (hash, frame) in pack.frames().filter(|&(hash, it)| opener.is_sound(hash, it)) {
                lacking.remove(&hash);
                keep(hash, frame)?;
            }
        }
        let mut wanted = Vec::new();
        finder.find(head, &mut lacking, u64::MAX, |hash, place| wanted.push((place, hash)))?;
        if !lacking.is_empty() {
            return Err(remote.lost_chunks());
        }
        remote.download(head, wanted, keep)?;
        frames.push(&remote.name, &unwritten)?;
        Ok(hashes.iter().map(|hash| spots[hash].clone()).collect())
    }
}

/// The frames at `spots`, each behind its length.
struct Stream {
    /// Dropped behind the last, which gives its room back before the store empties its log.
    frames: Option<Held>,
    spots: Held,
    /// How many bytes of `spots` are done with.
    given: u64,
    part: Cursor<Vec<u8>>,
}

impl Stream {
    /// Empty at the end.
    fn next_frame(&mut self) -> Result<Vec<u8>> {
        self.frames.take_if(|_| self.given == self.spots.size());
        let Some(frames) = &self.frames else { return Ok(Vec::new()) };
        let mut ends = [[0; 8]; 2];
        self.spots.read_at(ends.as_flattened_mut(), self.given)?;
        self.given += size_of_val(&ends) as u64;
        let [start, end] = ends.map(u64::from_le_bytes);
        let mut part = Vec::from(((end - start) as u32).to_le_bytes());
        part.resize(4 + (end - start) as usize, 0);
        frames.read_at(&mut part[4..], start).map(|()| part)
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.part.fill_buf()?.is_empty() {
            self.part = Cursor::new(self.next_frame().map_err(io::Error::other)?);
        }
        self.part.read(buffer)
    }
}
