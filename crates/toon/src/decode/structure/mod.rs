//! The structure of a document: which scope each line belongs to, and what it is there (§5, §8–§12).

mod arrays;
mod decoder;
mod feed;
mod fields;
mod loose;
mod objects;
mod scopes;
mod unusual;

pub use decoder::{Decoder, Rules};
