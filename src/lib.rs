//! The code behind the ctxpipe command-line tools.
//!
//! The tools are the product. Nothing in this library is a stable interface.

#[doc(hidden)]
pub mod cli;
mod exec;
mod handoff;
mod hash;
mod io;
mod operand;
mod pack;
mod shrink;
mod store;
mod tokens;
mod toon;

/// For the targets in `fuzz/`.
#[cfg(fuzzing)]
pub mod fuzzing {
    pub use crate::io::{MaxBytes, Reader};
    pub use crate::toon::*;
}
