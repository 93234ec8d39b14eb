//! Counting by the `ctx-tokens` program. It alone links the library for a `tokenizer.json`, and a
//! tool that seldom counts need not link the vocabularies either.
//!
//! The one request is `count ENCODING TEXT…`, where the encoding is a name or a path. Its answer is
//! one part, with each text's count in eight bytes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::sibling::{self, Sibling};
use base::{Count, Result, Watcher};

use crate::choice::Choice;
use crate::cut::Cut;

const PROGRAM: &str = "ctx-tokens";

pub struct SiblingCounter {
    sibling: Option<Sibling>,
    choice: Choice,
}

impl SiblingCounter {
    /// The program is started by the first count.
    pub fn new(choice: Choice) -> Self {
        Self { sibling: None, choice }
    }
}

impl Count for SiblingCounter {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        Ok(self.count_each(&[text])?[0])
    }

    fn count_each(&mut self, texts: &[&[u8]]) -> Result<Vec<u64>> {
        let sibling = match &mut self.sibling {
            Some(sibling) => sibling,
            none => none.insert(Sibling::start(PROGRAM, "counting tokens")?),
        };
        let mut counts: Vec<u64> = Vec::new();
        let request = [&[&b"count"[..], self.choice.name().as_bytes()], texts].concat();
        sibling.ask(&request, &mut |part| {
            counts.extend(part.as_chunks().0.iter().copied().map(u64::from_le_bytes));
            Ok(())
        })?;
        if counts.len() == texts.len() { Ok(counts) } else { Err(sibling::unknown_request()) }
    }

    fn adds_up(&self) -> bool {
        matches!(self.choice, Choice::BuiltIn(_))
    }

    fn fewest_in(&self, size: u64) -> u64 {
        if let Choice::BuiltIn(encoding) = self.choice { encoding.fewest_in(size) } else { 0 }
    }

    fn allowance(&self, budget: u64) -> u64 {
        if let Choice::BuiltIn(it) = self.choice { it.allowance(budget) } else { budget }
    }
}

/// The other end.
pub fn serve(watcher: &Watcher) -> Result<()> {
    let mut last: Option<(Choice, Box<dyn Cut>)> = None;
    sibling::serve(PROGRAM, watcher, |request, answer| {
        let [b"count", name, texts @ ..] = request else { return Err(sibling::unknown_request()) };
        let choice = Choice::named(OsStr::from_bytes(name));
        let (_, counter) = match &mut last {
            Some(last) if last.0 == choice => last,
            other => other.insert((choice.clone(), choice.open()?)),
        };
        let counts = counter.count_each(texts)?;
        answer(&counts.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
    })
}
