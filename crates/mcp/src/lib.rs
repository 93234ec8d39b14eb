//! A server for the Model Context Protocol, through which an agent asks for ranked context.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod arguments;
mod job;
mod pins;
mod roots;
mod server;
mod tools;
mod wire;

pub use job::Settings;
pub use roots::Roots;
pub use server::serve;
