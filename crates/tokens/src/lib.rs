//! Counting and cutting text by tokens, with a built-in encoding or a `tokenizer.json`.
//!
//! Bytes that are not UTF-8 count as U+FFFD, which is what a client would send for them.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod built_in;
mod counter;
mod cut;
mod encoding;
mod file;
mod fit;
pub mod sibling;
mod split;
mod stream;

pub use built_in::BuiltIn;
pub use counter::{Choice, Counter};
pub use cut::{Cut, Cutter, End, Ends};
pub use encoding::Encoding;
pub use split::{LargerPieces, Piece, Splitter};
