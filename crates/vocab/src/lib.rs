//! Token counts from built-in vocabularies. This crate is internal to ctxpipe.
//!
//! The counts for o200k and cl100k are exactly those of OpenAI's tiktoken, with special tokens
//! taken as ordinary text. Those for Claude are estimates. The tables are read where they lie in
//! the executable, so nothing is loaded. Bytes that are not UTF-8 count as U+FFFD, which is what a
//! client would send for them.
//!
//! ```
//! use ctxpipe_vocab::{Counter, Encoding};
//!
//! assert_eq!(Counter::new(Encoding::O200k).count(b"Hello, world!"), 4);
//! ```

mod counter;
mod estimate;
mod groups;
mod layout;
mod memo;
mod merge;
mod pattern;
mod spans;
mod tables;
pub mod words;

pub use counter::{Counter, Token};
pub use estimate::UNIT;
#[doc(hidden)]
pub use estimate::features_of;
#[doc(hidden)]
pub use groups::FEATURES;
pub use layout::LONGEST_TOKEN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// GPT-4o and later.
    O200k,
    /// GPT-4 and GPT-3.5.
    Cl100k,
    /// An estimate for Claude models from 4.7 on.
    Claude,
    /// An estimate for Claude models 3 to 4.6.
    Claude3,
}

impl Encoding {
    pub fn is_exact(self) -> bool {
        matches!(self, Self::O200k | Self::Cl100k)
    }

    /// The highest count to allow when the model's own count must stay within `budget`.
    pub fn allowance(self, budget: u64) -> u64 {
        if self.is_exact() { budget } else { estimate::allowance(budget) }
    }
}
