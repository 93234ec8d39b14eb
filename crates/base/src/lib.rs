//! What every part of ctxpipe shares: errors, text, input, atomic output, and what differs by system.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod count;
mod error;
pub mod input;
pub mod output;
pub mod parallel;
pub mod sibling;
pub mod system;
pub mod text;
mod watcher;

pub use count::Count;
pub use error::{At, Error, Kind, Result};
pub use input::{Held, Identity, MaxBytes, RaiseLimit, Reader, Source};
pub use output::Output;
pub use watcher::{Event, Watch, Watcher};

/// Where output goes.
pub type Drain<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

/// How much one read or write moves: large enough to hide the call, small enough to stay in cache.
pub const BLOCK: usize = 256 * 1024;

/// The size of a huge page where small ones have 4 KiB.
pub const HUGE_PAGE: u64 = 2 << 20;
