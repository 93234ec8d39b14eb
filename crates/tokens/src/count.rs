//! Counting.

use std::hash::BuildHasher;

use base::{Count, MaxBytes, Result, Source, parallel};
use hashbrown::DefaultHashBuilder;

use crate::encoding::{BYTES_PER_ESTIMATED_TOKEN, Encoding, LONGEST_TOKEN};
use crate::words;

/// A core's share of the work at a time.
const PART: usize = 128 * 1024;
/// How much of a stream is counted at once.
const BATCH: usize = 16 << 20;

/// The counts of recent words. Most text has few, and a hit skips both the pattern and the merges.
#[derive(Default)]
struct Memo {
    /// Each slot has a word, and in its last two bytes the word's length and count.
    slots: Vec<u8>,
    hasher: DefaultHashBuilder,
}

const SLOT: usize = 32;
const SLOTS: usize = 1 << 17;

impl Memo {
    fn count(&mut self, encoding: Encoding, text: &[u8]) -> u64 {
        let Some(tokenizer) = encoding.tokenizer() else { return 0 };
        let count = |word: &[u8]| tokenizer.count(&*String::from_utf8_lossy(word)) as u64;
        if self.slots.is_empty() {
            self.slots = vec![0; SLOT * SLOTS];
        }
        let (slots, _) = self.slots.as_chunks_mut::<SLOT>();
        let recall = |word: &[u8]| {
            if word.len() > SLOT - 2 {
                return count(word);
            }
            let slot = &mut slots[self.hasher.hash_one(word) as usize % SLOTS];
            if usize::from(slot[SLOT - 2]) != word.len() || slot[..word.len()] != *word {
                slot[..word.len()].copy_from_slice(word);
                (slot[SLOT - 2], slot[SLOT - 1]) = (word.len() as u8, count(word) as u8);
            }
            u64::from(slot[SLOT - 1])
        };
        words::parts(text, 1).map(recall).sum()
    }
}

pub struct Counter {
    pub(crate) encoding: Encoding,
    /// One for each core in use.
    memos: Vec<Memo>,
}

impl Counter {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, memos: vec![Memo::default()] }
    }

    pub fn count(&mut self, text: &[u8]) -> u64 {
        match self.encoding {
            Encoding::Estimate => (text.len() as u64).div_ceil(BYTES_PER_ESTIMATED_TOKEN),
            encoding if text.len() < 2 * PART => self.memos[0].count(encoding, text),
            _ => self.count_each(&[text])[0],
        }
    }

    /// On all cores.
    pub fn count_each(&mut self, texts: &[&[u8]]) -> Vec<u64> {
        let (encoding, size) = (self.encoding, texts.iter().map(|text| text.len()).sum::<usize>());
        if encoding == Encoding::Estimate || size < 2 * PART {
            return texts.iter().map(|text| self.count(text)).collect();
        }
        self.memos.resize_with(parallel::cores(), Memo::default);
        let parts_of =
            |index: usize| words::parts(texts[index], PART).map(move |part| (index, part));
        let jobs: Vec<(usize, &[u8])> = (0..texts.len()).flat_map(parts_of).collect();
        let mut counts = vec![0; texts.len()];
        for (index, count) in
            parallel::map(&jobs, &mut self.memos, |job, memo| (job.0, memo.count(encoding, job.1)))
        {
            counts[index] += count;
        }
        counts
    }

    /// The count of `before`, `text` and `after` together, where `text` alone has `count`.
    pub fn count_around(&mut self, before: &[u8], text: &[u8], count: u64, after: &[u8]) -> u64 {
        let (first, last) = (words::next_boundary(text, 1), words::last_boundary(text, 1));
        if self.encoding == Encoding::Estimate {
            ((before.len() + text.len() + after.len()) as u64).div_ceil(BYTES_PER_ESTIMATED_TOKEN)
        } else if first > last {
            self.count(&[before, text, after].concat())
        } else {
            let (first, last) = (&text[..first], &text[last..]);
            let middle = count - self.count(first) - self.count(last);
            self.count(&[before, first].concat()) + middle + self.count(&[last, after].concat())
        }
    }

    /// Of `start` and the rest of `source`. Only a single word is ever held to `limit`.
    pub fn count_source(
        &mut self,
        start: &[u8],
        source: &mut Source,
        limit: MaxBytes,
    ) -> Result<u64> {
        source.expect_bulk();
        let batch = source.size_hint().map_or(BATCH, |size| BATCH.min(size as usize + PART));
        let mut buffer = vec![0; start.len() + batch];
        buffer[..start.len()].copy_from_slice(start);
        let (mut total, mut kept) = (0, start.len());
        loop {
            let filled = kept + source.fill(&mut buffer[kept..])?;
            if filled < buffer.len() {
                return Ok(total + self.count(&buffer[..filled]));
            }
            let done = match self.encoding {
                Encoding::Estimate => filled - filled % BYTES_PER_ESTIMATED_TOKEN as usize,
                _ => words::last_boundary(&buffer, kept),
            };
            total += self.count(&buffer[..done]);
            buffer.copy_within(done.., 0);
            kept = filled - done;
            limit.check(source.name(), kept as u64)?;
            buffer.resize(buffer.len().max(kept + batch / 2), 0);
        }
    }
}

impl Count for Counter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        Ok(Counter::count(self, text))
    }

    fn adds_up(&self) -> bool {
        true
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        Ok(Counter::count_each(self, texts))
    }

    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        count: u64,
        after: &[u8],
    ) -> Result<u64> {
        Ok(Counter::count_around(self, before, text, count, after))
    }

    fn fewest_in(&self, size: u64) -> u64 {
        match self.encoding {
            Encoding::Estimate => size.div_ceil(BYTES_PER_ESTIMATED_TOKEN),
            _ => size.div_ceil(LONGEST_TOKEN),
        }
    }
}
