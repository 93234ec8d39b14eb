//! Cutting text to a number of tokens. Every cut is counted again, since the start of a word can
//! have more tokens than the word.

use base::{Error, MaxBytes, Result, Source};
use bstr::ByteSlice;
use vocab::{UNIT, words};

use crate::Counter;
use crate::encoding::{BYTES_PER_ESTIMATED_TOKEN, LONGEST_TOKEN};

/// The remedy when a piece has no room for one character.
pub struct LargerPieces;

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Head,
    Tail,
}

impl End {
    /// At most `size` bytes from this end of `text`, never cut inside a character.
    fn take(self, text: &[u8], size: u64) -> &[u8] {
        let size = size.min(text.len() as u64) as usize;
        let is_whole = |at: &usize| text.get(*at).is_none_or(|byte| byte & 0xc0 != 0x80);
        match self {
            Self::Head => &text[..(size.saturating_sub(3)..=size).rfind(is_whole).unwrap_or(size)],
            Self::Tail if size == text.len() => text,
            Self::Tail => {
                let start = text.len() - size;
                &text[(start..=start + 3).find(is_whole).unwrap_or(start)..]
            }
        }
    }
}

impl Counter {
    /// How many bytes from `end` of `text` have at most `most` tokens. `None` if that depends on
    /// more text, unless `is_all` says that there is none.
    fn fit(&mut self, end: End, text: &[u8], most: u64, is_all: bool) -> Option<usize> {
        if self.cores.is_empty() {
            let size = most.saturating_mul(BYTES_PER_ESTIMATED_TOKEN);
            return (is_all || text.len() as u64 > size).then(|| end.take(text, size).len());
        }
        // Only a window is looked at, so that cutting up one huge word takes linear time.
        let mut reach = most.saturating_mul(6).saturating_add(2 * LONGEST_TOKEN);
        loop {
            let (window, is_short) = (end.take(text, reach), text.len() as u64 <= reach);
            let mut words: Vec<&[u8]> = words::parts(window, 1).collect();
            if end == End::Tail {
                words.reverse();
            }
            if is_short && !is_all {
                words.pop(); // it may go on
            }
            let (mut size, mut left) = (0, most.saturating_mul(UNIT));
            for word in words {
                match left.checked_sub(self.weigh(word)) {
                    Some(rest) => (size, left) = (size + word.len(), rest),
                    None => return Some(size + self.fit_in_word(end, word, left)),
                }
            }
            if is_short {
                return is_all.then_some(size);
            }
            reach = reach.saturating_mul(2);
        }
    }

    /// Cuts between two of the word's own tokens where it can. `most` is a weight.
    fn fit_in_word(&mut self, end: End, word: &[u8], most: u64) -> usize {
        let mut tokens = self.cores[0].tokens(word);
        if end == End::Tail {
            tokens.reverse();
        }
        let (mut sizes, mut weight): (Vec<u64>, u64) = (vec![0], 0);
        for token in tokens {
            weight += token.weight;
            if weight > most {
                break;
            }
            sizes.push(sizes[sizes.len() - 1] + token.length as u64);
        }
        let (mut kept, mut step) = (sizes.len() - 1, 1);
        while self.weigh(end.take(word, sizes[kept])) > most {
            (kept, step) = (kept.saturating_sub(step), step + 1 + step / 4);
        }
        end.take(word, sizes[kept]).len()
    }

    /// The start of `source` within `most` tokens. It reads little more than that.
    pub fn head(&mut self, source: &mut Source, most: u64, limit: MaxBytes) -> Result<Vec<u8>> {
        let (most, mut pending) = (self.encoding.allowance(most), Pending::default());
        loop {
            pending.read_more(source, most, limit)?;
            if let Some(size) = self.fit(End::Head, &pending.text, most, pending.is_all) {
                pending.text.truncate(size);
                return Ok(pending.text);
            }
        }
    }

    /// The end of `source` within `most` tokens.
    pub fn tail(&mut self, source: &mut Source, most: u64, limit: MaxBytes) -> Result<Vec<u8>> {
        let most = self.encoding.allowance(most);
        let enough = most.saturating_add(2).saturating_mul(2 * LONGEST_TOKEN);
        let (name, mut text) = (source.name().to_owned(), Vec::new());
        source.for_each_block(|block| {
            text.extend_from_slice(block);
            if text.len() as u64 / 2 > enough {
                text.drain(..text.len() - End::Tail.take(&text, enough).len());
            }
            limit.check(&name, text.len() as u64)
        })?;
        let size = self.fit(End::Tail, &text, most, true).unwrap_or(0);
        Ok(text.split_off(text.len() - size))
    }
}

/// Text that has been read and not yet cut.
#[derive(Default)]
struct Pending {
    text: Vec<u8>,
    is_all: bool,
}

impl Pending {
    /// Reads at least once, and on until there may be more than `most` tokens.
    fn read_more(&mut self, source: &mut Source, most: u64, limit: MaxBytes) -> Result<()> {
        // Each try at a cut looks at all that is here, so large text grows by a share of itself.
        let least =
            most.max(self.text.len() as u64 + self.text.len() as u64 / (1 << 16) * (1 << 14));
        let mut block = vec![0; 1 << 16];
        loop {
            limit.check(source.name(), self.text.len() as u64)?;
            let count = source.read(&mut block)?;
            self.text.extend_from_slice(&block[..count]);
            self.is_all = count == 0;
            if self.is_all || self.text.len() as u64 > least {
                return Ok(());
            }
        }
    }
}

/// Cuts a source into pieces as it reads. Where it cuts does not depend on how the reads fall.
pub struct Splitter<'a> {
    pub counter: &'a mut Counter,
    pub most: u64,
    pub limit: MaxBytes,
}

impl Splitter<'_> {
    /// Hands `each` every piece and its count, and `None` before a read that may wait.
    pub fn run(
        &mut self,
        source: &mut Source,
        mut each: impl FnMut(Option<(&str, u64)>) -> Result<()>,
    ) -> Result<()> {
        let (mut pending, mut offset) = (Pending::default(), 0);
        self.most = self.counter.encoding.allowance(self.most);
        while !pending.is_all {
            each(None)?;
            pending.read_more(source, self.most, self.limit)?;
            let mut rest = &pending.text[..];
            while !rest.is_empty()
                && let Some(size) = self.counter.fit(End::Head, rest, self.most, pending.is_all)
            {
                let refuse = |at: usize, cause: &str| {
                    Error::at(source.name(), format_args!("at byte {}: {cause}", offset + at))
                };
                let size = if size < rest.len() { self.better_cut(rest, size) } else { size };
                if size == 0 {
                    return Err(refuse(0, "one character has more tokens than a piece may")
                        .suggest(LargerPieces));
                }
                let text = rest[..size].to_str().map_err(|error| {
                    refuse(error.valid_up_to(), "invalid UTF-8, which JSON cannot hold")
                })?;
                each(Some((text, self.counter.count(text.as_bytes()))))?;
                (rest, offset) = (&rest[size..], offset + size);
            }
            pending.text.drain(..pending.text.len() - rest.len());
        }
        each(None)
    }

    /// At the last paragraph's end within `size` bytes, or else a line's.
    fn better_cut(&mut self, text: &[u8], size: usize) -> usize {
        let behind = |ending: &str| text[..size].rfind(ending).map(|at| at + ending.len());
        // A character that shares its first token with the next may still fit alone.
        let one_character = bstr::decode_utf8(text).1;
        let cuts =
            [behind("\n\n").max(behind("\n\r\n")), behind("\n"), Some(size), Some(one_character)];
        cuts.into_iter()
            .flatten()
            .find(|&cut| cut > 0 && self.counter.count(&text[..cut]) <= self.most)
            .unwrap_or(0)
    }
}
