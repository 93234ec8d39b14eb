//! The best lines of an input, within a budget.

mod choose;
mod held;

pub use choose::{Numbering, Unit, by_score};
pub use held::{Excerpt, Note, Piece};
