//! The server: a thread for each client, so that none holds up another.

mod listener;
mod methods;
mod session;
mod socket;

pub use listener::Server;
pub use socket::default_socket;
