//! Getting context to a command: placeholders, routes, profiles, descriptors and FIFOs.
//!
//! A `Planner` reads the contexts, and makes a `Request` of what is known of them and the command.
//! A pure function turns that into a `Plan`, and a `Delivery` carries the plan out.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

pub mod account;
mod context;
pub mod deliver;
pub mod exec;
pub mod fifo;
mod guard;
pub mod json;
mod mention;
pub mod options;
pub mod pattern;
pub mod plan;
pub mod planner;
mod probe;
pub mod profile;
pub mod refusal;
pub mod relay;
mod shell;
mod slot;
pub mod spawn;
pub mod template;
pub mod temporary;
mod wrapper;
