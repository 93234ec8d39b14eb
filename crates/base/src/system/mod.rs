//! Descriptors, the user's directories, and the calls that differ between systems.

pub mod dirs;
pub mod disk;
pub mod fd;
pub mod platform;
pub mod stdin;
