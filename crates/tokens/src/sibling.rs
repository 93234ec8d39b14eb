//! Counting by `ctx-tokens`, so that `toon-enc`, which seldom counts, need not link a vocabulary.
//!
//! The one request is `count ENCODING TEXT…`, where the encoding is a name or a path. Its answer is
//! one part, with each text's count in eight bytes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::sibling::{self, Sibling};
use base::{Count, Result, Watcher};

use crate::counter::{Choice, Counter};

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
        self.choice.built_in().is_some()
    }
}

/// The other end.
pub fn serve(watcher: &Watcher) -> Result<()> {
    let mut counter: Option<Counter> = None;
    sibling::serve(PROGRAM, watcher, |request, answer| {
        let [b"count", name, texts @ ..] = request else { return Err(sibling::unknown_request()) };
        // A caller keeps to one encoding.
        let counter =
            counter.get_or_insert_with(|| Counter::new(Choice::named(OsStr::from_bytes(name))));
        let counts = counter.count_each(texts)?;
        answer(&counts.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<u8>>())
    })
}
