//! How large an answer may be.

use std::sync::atomic::{AtomicBool, Ordering};

use base::{Count, Error, Result};
use tokens::Counter;

/// Clients cap an answer by its size too, so by default this many bytes count as a token at least.
const BYTES_PER_TOKEN: u64 = 4;
/// 9,600 bytes. For a model that it does not know, Codex cuts the middle out of more than 10,000.
const SMALL: u64 = 2_400;
/// 32,000 bytes. Claude Code takes 25,000 of its tokens and 50,000 characters, Gemini CLI 40,000.
const LARGE: u64 = 8_000;
const CLIENTS_WITH_LARGE_CAPS: [&str; 2] = ["claude-code", "gemini-cli"];

#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub tokens: u64,
    caps_bytes: bool,
}

impl Room {
    pub fn of_tokens(tokens: u64) -> Self {
        Self { tokens, caps_bytes: false }
    }

    pub fn for_client(name: &str) -> Self {
        let is_large = CLIENTS_WITH_LARGE_CAPS.iter().any(|known| name.starts_with(known));
        Self { tokens: if is_large { LARGE } else { SMALL }, caps_bytes: true }
    }
}

/// Counts what a text takes of a [`Room`]. It fails once the request is cancelled, which stops any
/// work that counts.
pub struct Meter<'a> {
    pub counter: Counter,
    pub room: Room,
    pub is_cancelled: &'a AtomicBool,
}

impl Meter<'_> {
    pub fn check(&self) -> Result<()> {
        match self.is_cancelled.load(Ordering::Relaxed) {
            true => Err(Error::new("the request was cancelled")),
            false => Ok(()),
        }
    }

    fn by_size(&self, text: &[u8]) -> u64 {
        if self.room.caps_bytes { size_in_json(text).div_ceil(BYTES_PER_TOKEN) } else { 0 }
    }
}

/// Some clients measure an answer after they have escaped it.
fn size_in_json(text: &[u8]) -> u64 {
    let size = |byte: u8| match byte {
        b'\n' | b'\r' | b'\t' | b'"' | b'\\' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    let of_chunk = |chunk: std::str::Utf8Chunk| {
        chunk.valid().bytes().map(size).sum::<u64>() + 3 * chunk.invalid().len() as u64
    };
    text.utf8_chunks().map(of_chunk).sum()
}

impl Count for Meter<'_> {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.check()?;
        Ok(self.counter.count(text)?.max(self.by_size(text)))
    }

    fn adds_up(&self) -> bool {
        self.counter.adds_up()
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.check()?;
        let counts = self.counter.count_each(texts)?.into_iter().zip(texts);
        Ok(counts.map(|(count, text)| count.max(self.by_size(text))).collect())
    }

    fn fewest_in(&self, size: u64) -> u64 {
        let by_size = if self.room.caps_bytes { size.div_ceil(BYTES_PER_TOKEN) } else { 0 };
        self.counter.fewest_in(size).max(by_size)
    }
}
