//! What git knows of a working tree.

mod changes;
mod program;

pub use changes::{Blobs, Change, Checkout, LINK, SUBMODULE, Side};
pub use program::{index, tracked};
