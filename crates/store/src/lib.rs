//! Context by content id: the database, the server, its client, and what is built on them.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod client;
mod database;
mod location;
mod mount;
mod name;
mod replay;
pub mod request;
mod rpc;
mod server;
mod service;
mod store;
mod stream;
mod time;

pub use database::room;
pub use location::Location;
pub use mount::Mount;
pub use name::{Name, PinName, Tag};
pub use replay::{Job, Key};
pub use server::{Server, default_socket};
pub use service::{Service, Stopper};
pub use store::{Remedy, Store};
pub use time::{Moment, Ttl};
