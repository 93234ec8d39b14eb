//! Text that a program acts on: how a profile describes it, and finding it in a context.

mod files;
mod search;
mod syntax;
mod tree;

pub use search::{Sightings, trim_start};
pub use syntax::Pattern;
