//! `ctx-mcp`.

mod clients;
mod guards;
mod protocol;
mod session;
mod tools;
