//! The server: a thread for each client, so that none holds up another.

mod listener;
mod methods;
mod session;

pub use listener::{Server, default_socket};
