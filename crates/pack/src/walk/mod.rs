//! The files of a directory, by the rules of ripgrep.

mod globs;
mod links;
mod listed;
mod tracked;
mod unmatched;
mod walker;

pub use globs::{Globs, comma_list};
pub use listed::ListFilter;
pub use unmatched::Obstacle;
pub use walker::{Entry, IGNORE_FILES, MOST_THREADS, WalkOptions, Walker};
