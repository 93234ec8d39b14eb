//! `ctx-mcp`.

use base::{Error, Result};

use super::Tool;

/// Not written yet
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-mcp", version)]
pub struct Mcp {}

impl Tool for Mcp {
    fn run(self) -> Result<u8> {
        Err(Error::new("not written yet"))
    }
}
