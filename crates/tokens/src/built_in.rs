//! Counting with a built-in encoding.
//!
//! An estimate gives a word a fraction of a token. So what is added up here is weight, of which a
//! token has [`UNIT`], and it is rounded once.

use base::{Count, Result, parallel};
use vocab::{UNIT, words};

use crate::encoding::{BYTES_PER_ESTIMATED_TOKEN, Encoding};

/// A core's share of the work at a time.
pub(crate) const PART: usize = 128 * 1024;
/// Each core starts with an empty cache, so another core is worth starting only for this much text.
const BYTES_PER_CORE: usize = 512 * 1024;

pub struct BuiltIn {
    pub(crate) encoding: Encoding,
    /// One for each core in use, or none if the encoding has no vocabulary.
    pub(crate) cores: Vec<vocab::Counter>,
}

impl BuiltIn {
    pub fn new(encoding: Encoding) -> Self {
        Self { encoding, cores: Vec::from_iter(encoding.vocabulary().map(vocab::Counter::new)) }
    }

    pub fn count(&mut self, text: &[u8]) -> u64 {
        self.weigh(text).div_ceil(UNIT)
    }

    pub(crate) fn weigh(&mut self, text: &[u8]) -> u64 {
        match self.cores.first_mut() {
            None => text.len() as u64 * (UNIT / BYTES_PER_ESTIMATED_TOKEN),
            Some(core) if text.len() < 2 * PART => core.weigh(text),
            Some(_) => self.weigh_each(&[text])[0],
        }
    }

    /// On all cores.
    pub fn count_each(&mut self, texts: &[&[u8]]) -> Vec<u64> {
        self.weigh_each(texts).into_iter().map(|weight| weight.div_ceil(UNIT)).collect()
    }

    fn weigh_each(&mut self, texts: &[&[u8]]) -> Vec<u64> {
        let size = texts.iter().map(|text| text.len()).sum::<usize>();
        if self.cores.is_empty() || size < 2 * PART {
            return texts.iter().map(|text| self.weigh(text)).collect();
        }
        let parts_of =
            |index: usize| words::parts(texts[index], PART).map(move |part| (index, part));
        let jobs: Vec<(usize, &[u8])> = (0..texts.len()).flat_map(parts_of).collect();
        let mut weights = vec![0; texts.len()];
        for (index, weight) in
            parallel::map(&jobs, self.cores_for(size), |job, core| (job.0, core.weigh(job.1)))
        {
            weights[index] += weight;
        }
        weights
    }

    /// The cores to use for `size` bytes, if the encoding has a vocabulary.
    pub(crate) fn cores_for(&mut self, size: usize) -> &mut [vocab::Counter] {
        let wanted = parallel::cores().min(size / BYTES_PER_CORE + 1);
        let vocabulary = self.cores[0].encoding();
        self.cores.resize_with(wanted.max(self.cores.len()), || vocab::Counter::new(vocabulary));
        &mut self.cores[..wanted]
    }

    /// The count of `before`, `text` and `after` together, where `text` alone has `count`. Since
    /// that was rounded up, an estimate for Claude may come out one too high.
    pub fn count_around(&mut self, before: &[u8], text: &[u8], count: u64, after: &[u8]) -> u64 {
        if self.encoding == Encoding::Estimate {
            return self.encoding.fewest_in((before.len() + text.len() + after.len()) as u64);
        }
        let (first, last) = (words::next_boundary(text, 1), words::last_boundary(text, 1));
        if first > last {
            return self.count(&[before, text, after].concat());
        }
        let (first, last) = (&text[..first], &text[last..]);
        let middle = count * UNIT - self.weigh(first) - self.weigh(last);
        let ends = self.weigh(&[before, first].concat()) + self.weigh(&[last, after].concat());
        (middle + ends).div_ceil(UNIT)
    }
}

impl Count for BuiltIn {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        Ok(BuiltIn::count(self, text))
    }

    fn adds_up(&self) -> bool {
        true
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        Ok(BuiltIn::count_each(self, texts))
    }

    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        count: u64,
        after: &[u8],
    ) -> Result<u64> {
        Ok(BuiltIn::count_around(self, before, text, count, after))
    }

    fn fewest_in(&self, size: u64) -> u64 {
        self.encoding.fewest_in(size)
    }

    fn allowance(&self, budget: u64) -> u64 {
        self.encoding.allowance(budget)
    }
}
