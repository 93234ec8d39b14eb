//! Counting and cutting text by tokens, with the counts of OpenAI's tiktoken.
//!
//! Bytes that are not UTF-8 count as U+FFFD, which is what a client would send for them.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod count;
mod cut;
mod encoding;
pub mod sibling;

pub use count::Counter;
pub use cut::{LargerPieces, Splitter};
pub use encoding::Encoding;
