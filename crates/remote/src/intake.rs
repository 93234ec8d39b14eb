//! Gathering the content of entries, and importing it into the store.

use std::io::{self, Cursor, Read};
use std::ops::Range;

use base::{Error, Held, Reader, Result};
use hash::Digest;
use hashbrown::{HashMap, HashSet};
use store::request::{Imported, Request};
use store::stream::{Encoder, Line};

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
        let (mut spots, mut counts) = (local.holder()?, Vec::new());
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
            counts.push(count);
        }
        flush(&mut gatherer, &mut window)?;

        let frames = gatherer.frames;
        let mut encoder = Encoder::default();
        let text = Cursor::new(encoder.header().into_bytes());
        let entries = Some(records.iter().copied().zip(counts));
        let stream =
            Stream { entries, chunks: 0..0, frames: &frames, spots: &spots, opener, encoder, text };
        let mut stream = Reader::of_sized(&self.name, stream, frames.size());
        local.store.send::<Imported>(&Request::Import { move_pins: false }, &mut stream)?;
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
        let mut keep = |hash: Digest, frame: &[u8]| {
            spots.insert(hash, frames.size()..frames.size() + frame.len() as u64);
            Ok(frames.push(&remote.name, frame)?)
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
        Ok(hashes.iter().map(|hash| spots[hash].clone()).collect())
    }
}

/// The gathered entries as an export stream.
struct Stream<'a, E> {
    /// Each with the number of its chunks. `None` after the stream's last line.
    entries: Option<E>,
    /// Which of `spots` are still to come for the current entry.
    chunks: Range<u64>,
    frames: &'a Held,
    spots: &'a Held,
    opener: Opener,
    encoder: Encoder,
    text: Cursor<Vec<u8>>,
}

impl<'a, E: Iterator<Item = (&'a Record, u64)>> Stream<'a, E> {
    fn next_lines(&mut self) -> Result<String> {
        if let Some(number) = self.chunks.next() {
            let mut ends = [[0; 8]; 2];
            self.spots.read_at(ends.as_flattened_mut(), number * 16)?;
            let [start, end] = ends.map(u64::from_le_bytes);
            return Ok(self
                .encoder
                .data(open(self.frames, start..end, &mut self.opener)?)
                .collect());
        }
        let Some(entries) = &mut self.entries else { return Ok(String::new()) };
        let Some((record, count)) = entries.next() else {
            self.entries = None;
            return Ok(self.encoder.end());
        };
        self.chunks.end += count;
        let Record { hash, size, created, expires, tags, refs, .. } = record.clone();
        let pins = Vec::new();
        Ok(self.encoder.line(&Line::Entry { hash, size, created, expires, tags, refs, pins }))
    }
}

impl<'a, E: Iterator<Item = (&'a Record, u64)>> Read for Stream<'a, E> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.text.position() == self.text.get_ref().len() as u64 {
            self.text = Cursor::new(self.next_lines().map_err(io::Error::other)?.into_bytes());
        }
        self.text.read(buffer)
    }
}
