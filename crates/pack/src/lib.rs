//! Sources to one document within a budget.
//!
//! [`pack`] runs the stages `gather`, `transform` and `choose`, and [`render`] is the fourth.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod choose;
mod convert;
mod gather;
mod item;
mod notice;
mod options;
mod pipeline;
mod prepare;
pub mod report;
mod section;
mod seen;
mod sift;
mod split;
mod summaries;
pub mod survey;
mod transform;
mod tree;

pub use format::{Format, Reply};
pub use notice::{Event, Notice, Remedy};
pub use options::{JsonOptions, Options, Order, Screen};
pub use pipeline::{Pack, pack, render, render_to_vec};
pub use section::{BINARY, Size};
pub use sources::{WalkOptions, Wanted};
pub use split::split;
