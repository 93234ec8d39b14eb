//! The plan: which route each context takes, and the command line that results.

mod decide;
mod request;
mod rewrite;
#[cfg(test)]
mod tests;
mod text;

pub use request::{Facts, MARGIN, Request, Via};
pub use rewrite::Plan;
