//! The code behind the ctxpipe command-line tools.
//!
//! The tools are the product. Nothing in this library is a stable interface.

#[doc(hidden)]
pub mod cli;
mod error;
pub mod launch;
pub mod pack;
pub mod tokens;
pub mod toon;

pub use error::{Error, ErrorKind};
