//! JSON, checked and indexed.
//!
//! The index is a tape with eight bytes for each value, in document order. A scalar is a span of
//! the input. Keys are not on the tape: an object names its shape, the list of its keys.

mod arriving;
mod document;
mod faults;
mod node;
mod parse;
mod scalars;
mod shapes;
#[cfg(test)]
mod tests;
mod write;

pub use document::Document;
pub use node::{Kind, Node};
pub use shapes::Key;
