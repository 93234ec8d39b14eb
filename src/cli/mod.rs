//! A file for each tool, with its flags and the glue to the library, and all that owns the
//! process: messages, progress, signals and exit statuses.

// Some of what the tools share is of no use to the launcher alone.
#![cfg_attr(not(feature = "programs"), allow(dead_code))]

#[cfg(feature = "programs")]
pub mod all_in_one;
pub mod argfit;
#[cfg(feature = "programs")]
mod convert;
#[cfg(feature = "programs")]
pub mod decode;
#[cfg(feature = "programs")]
pub mod encode;
#[cfg(feature = "programs")]
mod encoding;
pub mod fifo;
pub(crate) mod flags;
mod generate;
pub mod hash;
mod inputs;
pub mod launch;
#[cfg(feature = "programs")]
pub mod mcp;
pub(crate) mod message;
#[cfg(feature = "programs")]
pub mod pack;
pub(crate) mod process;
pub(crate) mod program;
pub(crate) mod progress;
#[cfg(feature = "programs")]
pub mod rank;
mod routing;
pub(crate) mod settings;
#[cfg(feature = "programs")]
pub mod shrink;
pub(crate) mod status;
#[cfg(feature = "programs")]
pub mod store;
#[cfg(feature = "programs")]
pub mod tokens;
mod tool;
pub(crate) mod units;
#[cfg(feature = "programs")]
pub mod unpack;

pub use process::memory::Allocator;
pub use tool::{Tool, start};

/// Every tool's definition, for the man pages and completions.
#[cfg(feature = "programs")]
pub fn commands() -> Vec<clap::Command> {
    use tool::command;
    vec![
        command::<argfit::Argfit>(),
        command::<fifo::Fifo>(),
        command::<hash::Hash>(),
        command::<launch::Launch>(),
        command::<tokens::Tokens>(),
        command::<pack::Pack>(),
        command::<rank::Rank>(),
        command::<shrink::Shrink>(),
        command::<unpack::Unpack>(),
        command::<mcp::Mcp>(),
        command::<store::Store>(),
        command::<decode::Decode>(),
        command::<encode::Encode>(),
    ]
}
