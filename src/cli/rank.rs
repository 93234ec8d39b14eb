//! `ctx-rank`.

use base::{Error, Result};

use super::Tool;

/// Not written yet
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-rank", version)]
pub struct Rank {}

impl Tool for Rank {
    fn run(self) -> Result<u8> {
        Err(Error::new("not written yet"))
    }
}
