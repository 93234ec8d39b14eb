//! A store in an SQLite database. Each request is one transaction, unless `steps` divides it.

mod chunks;
mod collect;
mod commands;
mod connection;
mod entries;
mod fault;
mod inspect;
mod known;
mod lifetimes;
pub mod room;
mod runner;
mod schema;
mod sharing;
mod steps;
mod transaction;
mod transfer;
mod uses;
mod waiting;

pub use connection::{SUFFIXES, beside};
pub use runner::Database;
