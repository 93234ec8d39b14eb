//! The files in a model's reply, and their way back into a directory.
//!
//! [`read`] finds the files, [`plan`] holds them against a directory and refuses what is unsafe,
//! and then [`apply`] writes the plan or [`patch`] prints it.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod apply;
mod element;
mod fence;
mod file;
mod lines;
mod partial;
mod patch;
mod path;
mod plan;
mod record;
mod reply;
mod title;
mod tree;

pub use apply::apply;
pub use fence::{Block, blocks};
pub use file::{File, Remedy};
pub use patch::patch;
pub use plan::{Change, Plan, plan};
pub use reply::{Reply, read};
