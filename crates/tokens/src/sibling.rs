//! Counting by the `ctx-tokens` program, for a tool that seldom counts. Linking the vocabularies in
//! would slow every run of it.
//!
//! The one request is `count ENCODING TEXT`, and its answer is the count in eight bytes.

use base::sibling::{self, Sibling};
use base::{Count, Result, Watcher};

use crate::{Counter, Encoding};

const PROGRAM: &str = "ctx-tokens";

pub struct SiblingCounter {
    sibling: Sibling,
    encoding: Encoding,
}

impl SiblingCounter {
    pub fn start(encoding: Encoding) -> Result<Self> {
        Ok(Self { sibling: Sibling::start(PROGRAM, "counting tokens")?, encoding })
    }
}

impl Count for SiblingCounter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        let mut count: Option<u64> = None;
        self.sibling.ask(&[b"count", self.encoding.name().as_bytes(), text], &mut |part| {
            count = part.try_into().ok().map(u64::from_le_bytes);
            Ok(())
        })?;
        count.ok_or_else(sibling::unknown_request)
    }

    /// It is not asked, and `false` is always safe.
    fn adds_up(&self) -> bool {
        false
    }

    fn allowance(&self, budget: u64) -> u64 {
        self.encoding.allowance(budget)
    }
}

/// The other end.
pub fn serve(watcher: &Watcher) -> Result<()> {
    let mut last: Option<Counter> = None;
    sibling::serve(PROGRAM, watcher, |request, answer| {
        let [b"count", name, text] = request else { return Err(sibling::unknown_request()) };
        let encoding = Encoding::ALL.into_iter().find(|it| it.name().as_bytes() == *name);
        let encoding = encoding.ok_or_else(sibling::unknown_request)?;
        last.take_if(|counter| counter.encoding != encoding);
        answer(&last.get_or_insert_with(|| Counter::new(encoding)).count(text).to_le_bytes())
    })
}
