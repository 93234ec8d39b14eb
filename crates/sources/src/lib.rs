//! Walks, git and commands: from operands to bytes.
//!
//! It uses no regular expressions, as loading their tables would slow each start of the launcher.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod changes;
pub mod command;
mod content;
pub mod depfile;
mod gather;
mod git;
mod glob;
mod history;
mod ignore;
mod notice;
mod walk;
mod wanted;

pub use changes::{Change, LINK, Side};
pub use content::{Content, IGNORE_FILES, Label, Reader};
pub use depfile::Inputs;
pub use gather::{Found, Gathered, Shelf, Shelved, Visit, gather};
pub use git::Checkout;
pub use glob::Globs;
pub use history::weigh_by_commits;
pub use ignore::{OWN_FILE, is_held_back, is_ignored, is_in_ctxignore, is_private};
pub use notice::{Notice, Remedy, Unmatched};
pub use walk::{SYMBOLIC_LINK, WalkOptions, files_below, files_of};
pub use wanted::{Options, Wanted, is_url, listed, split_lines, split_revision, without_login};
