//! Counting in a program other than `ctx-tokens`.

use base::{Count, MaxBytes, Result, Source};

use crate::built_in::BuiltIn;
use crate::choice::Choice;
use crate::sibling::SiblingCounter;
use crate::{file, stream};

/// It costs nothing until it counts. A `tokenizer.json` goes to `ctx-tokens`, so that the program
/// need not link its library.
pub enum Counter {
    BuiltIn(BuiltIn),
    File(SiblingCounter),
}

impl Counter {
    pub fn new(choice: impl Into<Choice>) -> Self {
        match choice.into() {
            Choice::BuiltIn(encoding) => Self::BuiltIn(BuiltIn::new(encoding)),
            file => Self::File(SiblingCounter::new(file)),
        }
    }

    /// The count of `start` and the rest of `source`. `limit` is for what must be held at once.
    pub fn count_source(
        &mut self,
        start: &[u8],
        source: &mut Source,
        limit: MaxBytes,
    ) -> Result<u64> {
        match self {
            Self::BuiltIn(counter) => stream::count(counter, start, source, limit),
            Self::File(counter) => counter.count(&file::read_text(start, source, limit)?),
        }
    }

    fn get(&self) -> &dyn Count {
        match self {
            Self::BuiltIn(counter) => counter,
            Self::File(counter) => counter,
        }
    }

    fn get_mut(&mut self) -> &mut dyn Count {
        match self {
            Self::BuiltIn(counter) => counter,
            Self::File(counter) => counter,
        }
    }
}

impl Count for Counter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        self.get_mut().count(text)
    }

    fn adds_up(&self) -> bool {
        self.get().adds_up()
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        self.get_mut().count_each(texts)
    }

    fn count_around(
        &mut self,
        before: &[u8],
        text: &[u8],
        count: u64,
        after: &[u8],
    ) -> Result<u64> {
        self.get_mut().count_around(before, text, count, after)
    }

    fn fewest_in(&self, size: u64) -> u64 {
        self.get().fewest_in(size)
    }

    fn allowance(&self, budget: u64) -> u64 {
        self.get().allowance(budget)
    }
}
