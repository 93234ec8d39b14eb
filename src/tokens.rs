//! Counting tokens, offline.
//!
//! ```
//! use ctxpipe::tokens::{Counter, Encoding};
//!
//! let mut counter = Counter::new(Encoding::O200k);
//! assert_eq!(counter.count("Hello, world!"), 4);
//! ```

/// A way to count tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// The exact counts of GPT-4o and later.
    #[default]
    O200k,
    /// The exact counts of GPT-4 and GPT-3.5.
    Cl100k,
    /// An estimate for Claude models from 4.7 on. Budgets keep back 7% for its error.
    Claude,
    /// An estimate for Claude models 3 to 4.6. Budgets keep back 7% for its error.
    Claude3,
}

impl Encoding {
    pub(crate) fn counter(self) -> ::tokens::BuiltIn {
        ::tokens::BuiltIn::new(match self {
            Self::O200k => ::tokens::Encoding::O200k,
            Self::Cl100k => ::tokens::Encoding::Cl100k,
            Self::Claude => ::tokens::Encoding::Claude,
            Self::Claude3 => ::tokens::Encoding::Claude3,
        })
    }
}

/// Counts tokens. It remembers recent words, so keep one for many texts.
pub struct Counter(::tokens::BuiltIn);

impl Counter {
    /// A counter for `encoding`.
    pub fn new(encoding: Encoding) -> Self {
        Self(encoding.counter())
    }

    /// The tokens of `text`. Bytes that are not UTF-8 count as U+FFFD, and text that looks like a
    /// special token counts as text.
    pub fn count(&mut self, text: impl AsRef<[u8]>) -> u64 {
        self.0.count(text.as_ref())
    }
}

impl std::fmt::Debug for Counter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Counter").finish_non_exhaustive()
    }
}
