//! What a budget needs to know of a tokenizer.

use crate::error::Result;

/// Counts tokens.
pub trait Count {
    fn count(&mut self, text: &[u8]) -> Result<u64>;

    /// Whether a text never has more tokens than its parts have together, when each part ends a line
    /// and starts with a mark such as `<` or `#`. If it may have, a sum is only a guess, and a budget
    /// must count the finished text.
    fn adds_up(&self) -> bool;

    /// The count of each of `texts`. A counter may spread these over the cores.
    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        texts.iter().map(|text| self.count(text)).collect()
    }

    /// The count of `before`, `text` and `after` together. `text` alone has `_count`, which lets a
    /// counter look only at the two joins.
    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        _count: u64,
        after: &[u8],
    ) -> Result<u64> {
        self.count(&[before, text, after].concat())
    }

    /// No text of `size` bytes has fewer tokens, so one that is far too large need not be read.
    fn fewest_in(&self, _size: u64) -> u64 {
        0
    }

    /// The highest count to allow when the model's own count must stay within `budget`. A counter
    /// that estimates keeps a margin. Apply it once, to the budget that the user gave.
    fn allowance(&self, budget: u64) -> u64 {
        budget
    }
}
