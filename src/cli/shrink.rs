//! `ctx-shrink`.

use base::{Error, Result};

use super::Tool;

/// Not written yet
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-shrink", version)]
pub struct Shrink {}

impl Tool for Shrink {
    fn run(self) -> Result<u8> {
        Err(Error::new("not written yet"))
    }
}
