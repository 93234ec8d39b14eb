//! Counting in a program other than `ctx-tokens`.

use base::{Count, Result};

use crate::built_in::BuiltIn;
use crate::choice::Choice;
use crate::sibling::SiblingCounter;

/// It costs nothing until it counts. A `tokenizer.json` goes to `ctx-tokens`, so that the program
/// need not link its library.
pub struct Counter(Box<dyn Count + Send>);

impl Counter {
    pub fn new(choice: impl Into<Choice>) -> Self {
        Self(match choice.into() {
            Choice::BuiltIn(encoding) => Box::new(BuiltIn::new(encoding)),
            file => Box::new(SiblingCounter::new(file)),
        })
    }
}

impl Count for Counter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.0.count(text)
    }

    fn adds_up(&self) -> bool {
        self.0.adds_up()
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.0.count_each(texts)
    }

    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        count: u64,
        after: &[u8],
    ) -> Result<u64> {
        self.0.count_around(before, text, count, after)
    }

    fn fewest_in(&self, size: u64) -> u64 {
        self.0.fewest_in(size)
    }

    fn allowance(&self, budget: u64) -> u64 {
        self.0.allowance(budget)
    }
}
