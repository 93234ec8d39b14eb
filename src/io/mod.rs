//! The rules that every tool shares: input, output, limits, messages and exit statuses.

pub mod arena;
pub mod cleanup;
pub mod detach;
pub mod dirs;
pub mod draft;
pub mod error;
pub mod fd;
pub mod held;
pub mod limit;
pub mod memory;
pub mod message;
pub mod output;
pub mod parallel;
pub mod platform;
pub mod progress;
pub mod reader;
pub mod source;
pub mod stdin;
pub mod text;

pub use error::{At, Error, Result, status};
pub use held::{Held, Holder};
pub use limit::MaxBytes;
pub use output::Output;
pub use reader::Reader;
pub use source::{Identity, Source};

/// Where output goes.
pub type Drain<'a> = dyn FnMut(&[u8]) -> Result<()> + 'a;

/// How much one read or write moves: large enough to hide the call, small enough to stay in cache.
pub const BLOCK: usize = 256 * 1024;

/// The size of a huge page where small ones have 4 KiB.
pub const HUGE_PAGE: u64 = 2 << 20;
