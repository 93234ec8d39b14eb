//! Sources to one document within a budget, and back.
//!
//! [`pack`] runs the stages `gather`, `transform`, `choose` and `fit`, and [`render`] is the fifth.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod choose;
mod convert;
pub mod depfile;
mod fit;
mod format;
mod gather;
mod git;
mod item;
mod marks;
pub mod names;
mod notice;
mod numbers;
mod options;
mod pipeline;
mod prepare;
mod render;
pub mod report;
mod section;
mod split;
mod summaries;
pub mod survey;
mod text;
mod token_tree;
mod transform;
pub mod unpack;
mod walk;

pub use ::secrets;
pub use format::{Format, NO_FINAL_NEWLINE, Record};
pub use gather::Inputs;
pub use notice::{Event, Notice, Remedy, Unmatched};
pub use options::{JsonOptions, Options, Screen, Wanted};
pub use pipeline::{Pack, pack};
pub use render::{render, render_to_vec};
pub use section::{BINARY, Level, Size};
pub use split::split;
pub use token_tree::token_tree;
pub use walk::{ListFilter, Obstacle, WalkOptions, Walker, comma_list};
