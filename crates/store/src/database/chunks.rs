//! Content as chunks: cut by FastCDC, compressed by zstd, and kept once each.

use std::ffi::OsStr;
use std::io::ErrorKind::{InvalidData, UnexpectedEof};
use std::io::Read;
use std::ops::Range;

use base::{At, Drain, Error, Event, Reader, Result, parallel};
use fastcdc::v2020::FastCDC;
use hash::{Digest, Hasher};
use rusqlite::{OptionalExtension, params};
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{CParameter, find_frame_compressed_size};

use super::fault::{Fault, Outcome};
use super::transaction::{Row, Transaction};

const SMALLEST: usize = 2 << 10;
const AVERAGE: usize = 8 << 10;
const LARGEST: usize = 64 << 10;
/// Room for what does not compress.
const LARGEST_FRAME: usize = LARGEST + 1024;
/// Higher levels gain little on chunks this small, and take half as long again.
const LEVEL: i32 = 1;
/// How much content is one job for a thread.
const BATCH: usize = 512 << 10;

/// The ids of a content's chunks in order, eight bytes each, little-endian.
#[derive(Debug, Default, PartialEq)]
pub struct Manifest(pub Vec<u8>);

impl Manifest {
    pub fn ids(&self) -> impl Iterator<Item = i64> {
        self.0.as_chunks::<8>().0.iter().map(|id| i64::from_le_bytes(*id))
    }
}

/// Content whose chunks are in the database.
pub struct Content {
    pub hash: Digest,
    pub size: u64,
    pub manifest: Manifest,
}

/// Whole chunks of the input.
#[derive(Default)]
struct Batch {
    bytes: Vec<u8>,
    chunks: Vec<Range<usize>>,
}

/// Reads batches. The cuts do not depend on how the input arrives.
struct Cutter<'a, 'r> {
    input: &'a mut Reader<'r>,
    /// What follows the last cut; `None` after the end.
    rest: Option<Vec<u8>>,
    /// The size of the next batch. The first is no larger than small content needs.
    room: usize,
}

impl Cutter<'_, '_> {
    fn next(&mut self) -> Result<Option<Batch>> {
        let Some(rest) = self.rest.take() else { return Ok(None) };
        let mut bytes = vec![0; std::mem::replace(&mut self.room, BATCH)];
        bytes[..rest.len()].copy_from_slice(&rest);
        let filled = rest.len() + self.input.fill(&mut bytes[rest.len()..])?;
        let cuts = FastCDC::new(&bytes[..filled], SMALLEST, AVERAGE, LARGEST);
        let mut chunks: Vec<Range<usize>> =
            cuts.map(|it| it.offset..it.offset + it.length).collect();
        if filled == bytes.len() {
            self.rest = chunks.pop().map(|unfinished| bytes[unfinished].to_vec());
        }
        Ok(Some(Batch { bytes, chunks }))
    }
}

/// A frame with a checksum, so that a chunk can be told to be damaged by itself.
fn compress(compressor: &mut Option<Compressor>, chunk: &[u8]) -> std::io::Result<Vec<u8>> {
    let compressor = match compressor {
        Some(compressor) => compressor,
        None => compressor.insert(Compressor::new(LEVEL)?),
    };
    compressor.set_parameter(CParameter::ChecksumFlag(true))?;
    compressor.compress(chunk)
}

/// Frames, one after another.
struct Frames {
    bytes: Vec<u8>,
    /// Of their content.
    size: usize,
}

/// A chunk's hash, and its frame if that is at hand.
type Prepared = (Digest, Option<Vec<u8>>);

/// The next frame of `input`, where each follows its length.
fn read_frame(input: &mut impl Read) -> std::io::Result<Vec<u8>> {
    let mut length = [0; 4];
    input.read_exact(&mut length)?;
    let length = u32::from_le_bytes(length) as usize;
    if length > LARGEST_FRAME {
        return Err(InvalidData.into());
    }
    let mut frame = vec![0; length];
    input.read_exact(&mut frame).map(|()| frame)
}

/// Whether these bytes are what `compress` could have made: one frame, with a checksum.
fn is_fit_to_keep(frame: &[u8]) -> bool {
    matches!(frame, [0x28, 0xb5, 0x2f, 0xfd, flags, ..] if flags & 4 != 0)
        && find_frame_compressed_size(frame) == Ok(frame.len())
}

/// `None` if one of them is no chunk.
fn open_frames(frames: Vec<Vec<u8>>, checker: &mut Checker) -> Option<(Batch, Vec<Prepared>)> {
    let (mut batch, mut prepared) = (Batch::default(), Vec::new());
    batch.bytes.reserve(2 * AVERAGE * frames.len());
    for frame in frames {
        let chunk = checker.content(&frame).filter(|chunk| chunk.len() <= LARGEST)?;
        batch.chunks.push(batch.bytes.len()..batch.bytes.len() + chunk.len());
        batch.bytes.extend_from_slice(chunk);
        prepared.push((Digest::of(chunk), is_fit_to_keep(&frame).then_some(frame)));
    }
    Some((batch, prepared))
}

/// Content on its way into the database.
#[derive(Default)]
struct Builder {
    hasher: Hasher,
    size: u64,
    manifest: Manifest,
    checker: Checker,
    compressor: Option<Compressor<'static>>,
}

impl Builder {
    /// Keeps the chunks that are new, and mends those that are damaged.
    fn add(&mut self, store: &Transaction, batch: Batch, prepared: Vec<Prepared>) -> Outcome<()> {
        for (range, (hash, frame)) in batch.chunks.into_iter().zip(prepared) {
            let chunk = &batch.bytes[range];
            self.hasher.update(chunk);
            self.size += chunk.len() as u64;
            let id = match store.look_up(hash, chunk, frame.as_deref(), &mut self.checker)? {
                Found::Sound(id) => id,
                Found::Nothing { in_place_of } => {
                    let frame = frame.map_or_else(|| compress(&mut self.compressor, chunk), Ok);
                    store.put_chunk(in_place_of, hash, chunk.len(), &frame.at(store.place)?)?
                }
            };
            self.manifest.0.extend(id.to_le_bytes());
        }
        Ok(())
    }

    fn finish(self) -> Content {
        Content { hash: self.hasher.finish(), size: self.size, manifest: self.manifest }
    }
}

impl Transaction<'_> {
    /// Cuts `input` into chunks, and keeps them.
    pub fn write_chunks(&self, input: &mut Reader) -> Outcome<Content> {
        let room = input.size_hint().map_or(BATCH, |size| size.min(BATCH as u64 - 1) as usize + 1);
        let mut cutter = Cutter { input, rest: Some(Vec::new()), room };
        let mut builder = Builder::default();
        parallel::in_order(
            || Ok::<_, Fault>(cutter.next()?),
            |batch: Batch, compressor: &mut Option<Compressor>| {
                // Small content is often known already, and is compressed only if it is not.
                let is_large = batch.chunks.last().is_some_and(|last| last.end > BATCH / 2);
                let prepare = |range: &Range<usize>| {
                    let chunk = &batch.bytes[range.clone()];
                    (
                        Digest::of(chunk),
                        is_large.then(|| compress(compressor, chunk).ok()).flatten(),
                    )
                };
                let prepared: Vec<Prepared> = batch.chunks.iter().map(prepare).collect();
                (batch, prepared)
            },
            |(batch, prepared)| builder.add(self, batch, prepared),
        )?;
        Ok(builder.finish())
    }

    /// Keeps the next `count` frames of `input`, which is called `name`. They are opened and hashed,
    /// but not cut and compressed again.
    pub fn write_frames(
        &self,
        name: &OsStr,
        input: &mut impl Read,
        count: u64,
    ) -> Outcome<Content> {
        let damaged = || Fault::from(Error::at(name, "a chunk is damaged or cut off"));
        let (mut left, mut builder) = (0..count, Builder::default());
        parallel::in_order(
            || {
                let frames = left.by_ref().take(BATCH / AVERAGE).map(|_| read_frame(input));
                match frames.collect::<Result<Vec<_>, _>>() {
                    Err(error) if matches!(error.kind(), InvalidData | UnexpectedEof) => {
                        Err(damaged())
                    }
                    frames => Ok(Some(frames.at(name)?).filter(|frames| !frames.is_empty())),
                }
            },
            open_frames,
            |opened| {
                let (batch, prepared) = opened.ok_or_else(damaged)?;
                builder.add(self, batch, prepared)
            },
        )?;
        Ok(builder.finish())
    }

    /// No entry is built on a chunk that has not just been compared with its bytes.
    fn look_up(
        &self,
        hash: Digest,
        chunk: &[u8],
        frame: Option<&[u8]>,
        checker: &mut Checker,
    ) -> Outcome<Found> {
        let mut query = self.sql.prepare_cached(
            "SELECT chunk, size, data FROM chunk_ids LEFT JOIN chunks ON id = chunk WHERE hash = ?",
        )?;
        let found = query.query_row([hash.0], |row| {
            let (id, size) = (row.get::<_, i64>(0)?, row.get::<_, usize>(1).ok());
            let stored = row.get_ref(2)?.as_blob().unwrap_or_default();
            let content = if frame == Some(stored) { Some(chunk) } else { checker.content(stored) };
            Ok(match content {
                Some(same) if same == chunk && size == Some(chunk.len()) => Found::Sound(id),
                // The index is damaged: it points to a sound chunk of other content.
                Some(other) if other != chunk => Found::Nothing { in_place_of: None },
                // Mending it where it is heals every entry that shares it.
                _ => Found::Nothing { in_place_of: Some(id) },
            })
        });
        match found.optional().map_err(Fault::from) {
            Ok(Some(found)) => Ok(found),
            Ok(None) | Err(Fault::Damage) => Ok(Found::Nothing { in_place_of: None }),
            Err(fault) => Err(fault),
        }
    }

    fn put_chunk(&self, id: Option<i64>, hash: Digest, size: usize, frame: &[u8]) -> Outcome<i64> {
        let mut insert = self.sql.prepare_cached("REPLACE INTO chunks VALUES (?, ?, ?)")?;
        insert.execute(params![id, size, frame])?;
        let id = self.sql.last_insert_rowid();
        self.sql
            .prepare_cached("REPLACE INTO chunk_ids VALUES (?, ?)")?
            .execute(params![hash.0, id])?;
        Ok(id)
    }

    pub fn manifest(&self, entry: &Row) -> Outcome<Manifest> {
        let mut query = self.sql.prepare_cached("SELECT chunks FROM manifests WHERE id = ?")?;
        let chunks = query.query_row([entry.manifest], |row| row.get(0)).optional()?;
        chunks.map(Manifest).ok_or(Fault::Damage)
    }

    /// Hands over an entry's content. The last part waits until the whole has its hash, so damaged
    /// content never arrives complete, and small content not at all.
    pub fn read_chunks(&self, entry: &Row, output: &mut Drain) -> Outcome<()> {
        let manifest = self.manifest(entry)?;
        let mut query = self.sql.prepare_cached("SELECT size, data FROM chunks WHERE id = ?")?;
        let (mut ids, mut hasher, mut size) = (manifest.ids(), Hasher::default(), 0);
        let mut held_back: Vec<u8> = Vec::new();
        parallel::in_order(
            || {
                let bytes = Vec::with_capacity(entry.size.min(BATCH as u64) as usize);
                let mut frames = Frames { bytes, size: 0 };
                while let Some(id) = (frames.size < BATCH).then(|| ids.next()).flatten() {
                    let mut rows = query.query([id])?;
                    let row = rows.next()?.ok_or(Fault::Damage)?;
                    frames.size += row.get::<_, usize>(0)?.clamp(1, LARGEST);
                    frames.bytes.extend(row.get_ref(1)?.as_blob().map_err(|_| Fault::Damage)?);
                }
                Ok((frames.size > 0).then_some(frames))
            },
            |frames: Frames, decompressor: &mut Decompressor| {
                let mut bytes = Vec::with_capacity(frames.size);
                decompressor.decompress_to_buffer(&frames.bytes, &mut bytes).map(|_| bytes)
            },
            |bytes| {
                let bytes = bytes.map_err(|_| Fault::Damage)?;
                hasher.update(&bytes);
                size += bytes.len() as u64;
                self.watcher.tell(Event::Progress(bytes.len()));
                match std::mem::replace(&mut held_back, bytes) {
                    earlier if earlier.is_empty() => Ok::<(), Fault>(()),
                    earlier => Ok(output(&earlier)?),
                }
            },
        )?;
        match (hasher.finish(), size) == (entry.hash, entry.size) {
            true => Ok(output(&held_back)?),
            false => Err(Fault::Damage),
        }
    }
}

enum Found {
    Sound(i64),
    Nothing { in_place_of: Option<i64> },
}

/// Reads single chunks.
#[derive(Default)]
pub struct Checker {
    decompressor: Option<Decompressor<'static>>,
    content: Vec<u8>,
}

impl Checker {
    /// `None` if the frame is damaged.
    pub fn content(&mut self, frame: &[u8]) -> Option<&[u8]> {
        self.content.clear();
        self.content.reserve(LARGEST);
        let decompressor = self.decompressor.get_or_insert_default();
        let size = decompressor.decompress_to_buffer(frame, &mut self.content).ok()?;
        (size > 0).then_some(&self.content)
    }
}
