//! TOON to JSON, as it is read.

mod expect;
mod header;
mod keys;
mod layout;
mod lines;
mod paths;
mod prose;
mod reply;
mod stream;
mod structure;
mod tokens;

pub use layout::Layout;
pub use reply::MARKER;
pub use stream::decode;
