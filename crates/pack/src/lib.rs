//! Sources to one document within a budget.
//!
//! [`pack`] runs the stages `gather`, `transform` and `choose`, and [`render`] is the fourth.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod choose;
mod convert;
pub mod depfile;
mod gather;
mod git;
mod item;
mod notice;
mod options;
mod pipeline;
mod prepare;
pub mod report;
mod section;
mod split;
mod summaries;
pub mod survey;
mod transform;
mod tree;
mod walk;

pub use format::{Format, Reply};
pub use gather::Inputs;
pub use notice::{Event, Notice, Remedy, Unmatched};
pub use options::{JsonOptions, Options, Order, Screen, Wanted};
pub use pipeline::{Pack, pack, render, render_to_vec};
pub use secrets;
pub use section::{BINARY, Size};
pub use split::split;
pub use walk::{ListFilter, Obstacle, WalkOptions, Walker, comma_list};
