//! The files and edits in a model's reply, and their way back into a directory.
//!
//! [`read`] finds them, [`plan`] holds them against a directory and refuses what is unsafe, and then
//! [`patch`] prints the plan, or a [`History`] writes it and can take it back.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod apply;
mod definitions;
mod diff;
mod element;
mod fence;
mod file;
mod history;
mod left_out;
mod lines;
mod loss;
mod original;
mod patch;
mod path;
mod place;
mod plan;
mod prose;
mod reply;
mod search;
mod section;
mod signs;
mod splice;
mod target;
mod thoughts;
mod title;
mod tree;

pub use fence::{Block, blocks};
pub use file::{File, Remedy};
pub use history::History;
pub use left_out::at_lines;
pub use patch::{patch, recounted};
pub use plan::{Change, Plan, plan};
pub use reply::{Reply, read};
pub use target::{Options, Refusal, Since};
