//! A store's entries in a bucket or a directory. `docs/remote-format.md` has the layout, and says
//! why pushes and collections may run at the same time.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod collect;
mod download;
mod finder;
mod intake;
mod layout;
mod local;
mod objects;
mod overlap;
mod pins;
mod pull;
mod push;
mod remote;
mod results;
mod screen;
mod survey;
mod tidy;
mod upload;

pub use collect::Collect;
pub use local::{Local, Transfer};
pub use objects::{Patience, Remedy, Settings};
pub use push::Push;
pub use remote::{Address, Remote};
