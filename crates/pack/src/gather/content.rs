//! Reading the bytes of one source, or as few as show that it is not wanted.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use base::{BLOCK, Result, Source, Watcher};
use bytes::Bytes;

use super::blocks::Blocks;
use crate::item::Item;
use crate::options::Options;
use crate::prepare::Preparer;
use crate::section::{BINARY, Body, OVER_BUDGET};

/// A large binary file is known by this much of its start.
const START: usize = 8192;
/// A file up to this size is read even if it cannot fit the budget, so that its marker gives the
/// better reason if it is binary or secret.
const ALWAYS_READ: u64 = 16 << 20;

pub(super) enum Content {
    Text(Body),
    /// With its size, if that is known.
    Binary(Option<u64>),
    /// Its size alone says that it cannot fit the budget.
    TooLarge(u64),
    /// It is a file that is being written.
    Output,
}

impl Content {
    /// Nothing, for an output file.
    pub(super) fn into_item(self, mut item: Item) -> Option<Item> {
        match self {
            Self::Text(body) => item.section.body = body,
            Self::Binary(size) => {
                item.section.absent.bytes = size;
                item.skip(BINARY);
            }
            Self::TooLarge(size) => {
                item.section.absent.bytes = Some(size);
                item.leave_out(OVER_BUDGET);
            }
            Self::Output => return None,
        }
        Some(item)
    }
}

/// Reads sources, on any thread, and holds them all to one limit.
pub(super) struct Loader<'a> {
    pub options: &'a Options,
    pub preparer: &'a Preparer<'a>,
    pub watcher: &'a Watcher,
    held: AtomicU64,
    /// Those that no thread is using.
    idle_blocks: Mutex<Vec<Blocks>>,
}

impl<'a> Loader<'a> {
    pub(super) fn new(options: &'a Options, preparer: &'a Preparer, watcher: &'a Watcher) -> Self {
        Self { options, preparer, watcher, held: 0.into(), idle_blocks: Mutex::default() }
    }

    /// `item` is what it is read for, unless all of it is needed whatever its size.
    pub(super) fn content(&self, input: Source, item: Option<&Item>) -> Result<Content> {
        let content = match input {
            _ if let Some(bytes) = input.bytes() => {
                self.text_or_binary(Bytes::copy_from_slice(bytes))
            }
            source if self.is_output(&source) => Content::Output,
            mut source => {
                self.check_held()?;
                match source.size_hint() {
                    Some(size) if size <= BLOCK as u64 => self.small_file(&mut source, size)?,
                    size => {
                        let start = source.take(START)?;
                        let large =
                            size.filter(|&size| size > ALWAYS_READ.min(self.options.limit.0));
                        match large.zip(item) {
                            _ if self.preparer.decoder.is_binary(&start) => Content::Binary(size),
                            Some((size, item)) if self.preparer.rules_out(item, &start, size) => {
                                Content::TooLarge(size)
                            }
                            _ => self.rest(&start, &mut source)?,
                        }
                    }
                }
            }
        };
        Ok(self.hold(content))
    }

    /// For bytes that the caller has at hand.
    pub(super) fn content_of(&self, bytes: Bytes) -> Content {
        self.hold(self.text_or_binary(bytes))
    }

    fn hold(&self, content: Content) -> Content {
        if let Content::Text(Body::Text(text)) = &content {
            self.held.fetch_add(text.len() as u64, Ordering::Relaxed);
        }
        content
    }

    /// `item` with its content, through the first steps. Nothing, for an output file.
    pub(super) fn prepared(&self, item: Item, content: Content) -> Option<Item> {
        let mut item = content.into_item(item)?;
        let size = item.section.text().len();
        self.preparer.prepare(&mut item);
        // Its block keeps a small file all the same.
        if item.text().is_none() && size > BLOCK {
            self.held.fetch_sub(size as u64, Ordering::Relaxed);
        }
        Some(item)
    }

    pub(super) fn check_held(&self) -> Result<()> {
        self.options.limit.check("the pack", self.held.load(Ordering::Relaxed))
    }

    fn is_output(&self, source: &Source) -> bool {
        source.identity().is_some_and(|identity| self.options.outputs.contains(&identity))
    }

    fn text_or_binary(&self, bytes: Bytes) -> Content {
        match self.preparer.decoder.is_binary(&bytes) {
            true => Content::Binary(Some(bytes.len() as u64)),
            false => Content::Text(Body::text(bytes)),
        }
    }

    fn rest(&self, start: &[u8], source: &mut Source) -> Result<Content> {
        Ok(self.text_or_binary(source.reader().whole_after(start, self.options.limit)?.into()))
    }

    fn small_file(&self, source: &mut Source, size: u64) -> Result<Content> {
        self.options.limit.check(source.name(), size)?;
        let idle = || self.idle_blocks.lock().unwrap_or_else(PoisonError::into_inner);
        let mut blocks = idle().pop().unwrap_or_default();
        // If one more byte is asked for and not given, that was the end.
        let room = blocks.room(size as usize + 1);
        let other = source.read(room).and_then(|count| match &room[..count] {
            start if self.preparer.decoder.is_binary(start) => {
                Ok(Some(Content::Binary(Some(size))))
            }
            start if count as u64 != size => self.rest(start, source).map(Some),
            _ => Ok(None),
        });
        let keep = || Content::Text(Body::text(blocks.keep(size as usize)));
        let content = other.map(|other| other.unwrap_or_else(keep));
        idle().push(blocks);
        content
    }
}
