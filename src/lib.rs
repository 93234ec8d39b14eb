//! Gets context of any size to a language-model command line.
//!
//! This is the library under the ctxpipe programs. Each module is behind the feature of its name,
//! so with `default-features = false` you build only what you ask for.
//!
//! | Module | Does |
//! |---|---|
//! | `toon` | JSON to TOON and back |
//! | `tokens` | counts tokens |
//! | `pack` | merges files and texts into one document, within a budget |
//! | `rank` | orders files by their relevance to a question |
//! | `shrink` | writes a log, a table or a document in fewer tokens |
//! | `launch` | gives a [`std::process::Command`] that has the context in it |
//! | `unpack` | applies the edits and files in a model's reply |
//!
//! Nothing here prints, exits, leaks memory or sets a signal handler. What is documented keeps
//! working in later releases. The crates named `ctxpipe-…` are internal.

#[cfg(feature = "launcher")]
#[doc(hidden)]
pub mod cli;
mod error;
#[cfg(feature = "launch")]
pub mod launch;
#[cfg(feature = "pack")]
pub mod pack;
#[cfg(feature = "rank")]
pub mod rank;
#[cfg(feature = "shrink")]
pub mod shrink;
#[cfg(feature = "tokens")]
pub mod tokens;
#[cfg(feature = "toon")]
pub mod toon;
#[cfg(feature = "unpack")]
pub mod unpack;

pub use error::{Error, ErrorKind, Warning};
