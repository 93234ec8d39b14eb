//! TOON to JSON, as it is read.

mod expect;
mod findings;
mod header;
mod keys;
mod layout;
mod lines;
mod options;
mod prose;
mod reply;
mod stream;
mod structure;
mod tokens;

pub use expect::Expected;
pub use findings::{Decoded, Finding};
pub use layout::Layout;
pub use options::DecodeOptions;
pub use reply::MARKER;
pub use stream::decode;
