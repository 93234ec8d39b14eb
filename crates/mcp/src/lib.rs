//! A server for the Model Context Protocol, through which an agent asks for ranked context.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod job;
mod pins;
mod room;
mod roots;
mod server;
mod settings;
mod tools;
mod wire;

pub use roots::Roots;
pub use server::serve;
pub use settings::Settings;
