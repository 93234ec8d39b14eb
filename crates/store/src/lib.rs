//! Context by content id: the database, the server, its client, and what is built on them.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod client;
mod database;
mod location;
mod mount;
mod name;
mod remedy;
mod replay;
pub mod request;
mod rpc;
mod server;
mod service;
mod store;
pub mod stream;
mod time;

pub use location::Location;
pub use mount::Mount;
pub use name::{Name, PinName, Tag};
pub use remedy::Remedy;
pub use replay::{Job, Keys};
pub use server::{Server, default_socket};
pub use service::{Service, Stopper};
pub use store::Store;
pub use time::{Moment, Ttl};
