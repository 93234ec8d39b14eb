//! What is known of a program: the routes by which it takes large text, and what it does to text.

mod catalog;
mod format;
mod route;

pub use format::{Argument, Profile};
pub use route::{Position, Route, Way};
