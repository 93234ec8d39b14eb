//! A store's entries in a bucket or a directory. `docs/remote-format.md` has the layout, and says
//! why pushes and collections may run at the same time.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod address;
mod collect;
mod download;
mod fault;
mod finder;
mod intake;
mod layout;
mod list;
mod local;
mod objects;
mod overlap;
mod pins;
mod pull;
mod push;
mod remote;
mod results;
mod survey;
mod tidy;
mod upload;

pub use address::Address;
pub use collect::Collect;
pub use fault::Remedy;
pub use local::{Local, Transfer};
pub use objects::{Patience, Settings};
pub use push::Push;
pub use remote::Remote;
