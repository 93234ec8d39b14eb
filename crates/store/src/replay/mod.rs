//! The result cache: a command's stdout, kept under all that the command is known to depend on.

mod inputs;
mod job;
mod mentions;
mod project;

pub use job::{Job, Key};
