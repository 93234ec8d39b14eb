//! Cutting text to a number of tokens, with any way to count them.

use base::{Count, MaxBytes, Result, Source};

use crate::encoding::LONGEST_TOKEN;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Head,
    Tail,
}

impl End {
    /// At most `size` bytes from this end of `text`, never cut inside a character.
    pub(crate) fn take(self, text: &[u8], size: u64) -> &[u8] {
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

    /// The longest of `sizes` from this end of `text` that `fits`, or one near it. The sizes rise
    /// from 0. A cut must be counted again, since the start of a word can have more tokens than
    /// the word.
    pub(crate) fn back_off<E>(
        self,
        text: &[u8],
        sizes: &[u64],
        mut fits: impl FnMut(&[u8]) -> Result<bool, E>,
    ) -> Result<usize, E> {
        let (mut kept, mut step) = (sizes.len() - 1, 1);
        while kept > 0 && !fits(self.take(text, sizes[kept]))? {
            (kept, step) = (kept.saturating_sub(step), step + 1 + step / 4);
        }
        Ok(self.take(text, sizes[kept]).len())
    }
}

/// How many bytes to look at first for `budget` tokens. Looking only at a window keeps the time
/// linear when one huge word is cut up.
pub(crate) fn first_window(budget: u64) -> u64 {
    budget.saturating_mul(6).saturating_add(2 * LONGEST_TOKEN)
}

/// A counter that also knows where its tokens lie.
pub trait Cut: Count {
    /// How many bytes from `end` of `text` have at most `budget` tokens. `None` if that depends on
    /// more text, unless `is_complete` says that there is none.
    fn fit(
        &mut self,
        end: End,
        text: &[u8],
        budget: u64,
        is_complete: bool,
    ) -> Result<Option<usize>>;

    /// The count of `start` and the rest of `source`. `limit` is for what must be held at once.
    fn count_source(&mut self, start: &[u8], source: &mut Source, limit: MaxBytes) -> Result<u64>;
}

/// The two ends of a text.
pub struct Ends {
    pub head: Vec<u8>,
    /// How many bytes lie between them.
    pub left_out: u64,
    pub tail: Vec<u8>,
}

/// Takes the ends of a source. Each number of tokens is a budget, of which an estimate keeps back
/// its margin.
pub struct Cutter<'a> {
    pub counter: &'a mut dyn Cut,
    pub limit: MaxBytes,
}

impl Cutter<'_> {
    /// The start of `source` within `budget` tokens. It reads little more than that.
    pub fn head(&mut self, source: &mut Source, budget: u64) -> Result<Vec<u8>> {
        let (mut pending, size) = self.read_head(source, budget)?;
        pending.text.truncate(size);
        Ok(pending.text)
    }

    /// The end of `source` within `budget` tokens.
    pub fn tail(&mut self, source: &mut Source, budget: u64) -> Result<Vec<u8>> {
        Ok(self.read_tail(Pending::default(), source, budget)?.1)
    }

    /// The head, and the tail of what follows it.
    pub fn ends(&mut self, source: &mut Source, head: u64, tail: u64) -> Result<Ends> {
        let (mut pending, size) = self.read_head(source, head)?;
        let head: Vec<u8> = pending.text.drain(..size).collect();
        let (left_out, tail) = self.read_tail(pending, source, tail)?;
        Ok(Ends { head, left_out, tail })
    }

    /// What has been read, and how much of it is the head.
    fn read_head(&mut self, source: &mut Source, budget: u64) -> Result<(Pending, usize)> {
        let (budget, mut pending) = (self.counter.allowance(budget), Pending::default());
        loop {
            pending.read_more(source, budget, self.limit)?;
            if let Some(size) =
                self.counter.fit(End::Head, &pending.text, budget, pending.is_complete)?
            {
                return Ok((pending, size));
            }
        }
    }

    /// How many bytes come before the tail, and the tail.
    fn read_tail(
        &mut self,
        Pending { mut text, is_complete }: Pending,
        source: &mut Source,
        budget: u64,
    ) -> Result<(u64, Vec<u8>)> {
        let (budget, name) = (self.counter.allowance(budget), source.name().to_owned());
        let mut enough = budget.saturating_add(2).saturating_mul(2 * LONGEST_TOKEN);
        let mut dropped = 0;
        let add = |block: &[u8]| {
            text.extend_from_slice(block);
            if text.len() as u64 / 2 > enough {
                // White space may have no tokens, so the tail may start any number of bytes back.
                let kept = End::Tail.take(&text, enough);
                match self.counter.fit(End::Tail, kept, budget, false)? {
                    Some(size) if size <= kept.len() / 2 => {
                        dropped += text.drain(..text.len() - kept.len()).len();
                    }
                    _ => enough *= 2,
                }
            }
            self.limit.check(&name, text.len() as u64)
        };
        if !is_complete {
            source.for_each_block(add)?;
        }
        let start = text.len() - self.counter.fit(End::Tail, &text, budget, true)?.unwrap_or(0);
        Ok(((dropped + start) as u64, text.split_off(start)))
    }
}

/// Text that has been read and not yet cut.
#[derive(Default)]
pub(crate) struct Pending {
    pub text: Vec<u8>,
    pub is_complete: bool,
}

impl Pending {
    /// Reads at least once, and on until there may be more than `budget` tokens.
    pub fn read_more(&mut self, source: &mut Source, budget: u64, limit: MaxBytes) -> Result<()> {
        // Each try at a cut looks at all that is here, so large text grows by a share of itself.
        let least =
            budget.max(self.text.len() as u64 + self.text.len() as u64 / (1 << 16) * (1 << 14));
        let mut block = vec![0; 1 << 16];
        loop {
            limit.check(source.name(), self.text.len() as u64)?;
            let count = source.read(&mut block)?;
            self.text.extend_from_slice(&block[..count]);
            self.is_complete = count == 0;
            if self.is_complete || self.text.len() as u64 > least {
                return Ok(());
            }
        }
    }
}
