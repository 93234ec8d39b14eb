//! `ctx-unpack`.

use base::{Error, Result};

use super::Tool;

/// Not written yet
#[derive(clap::Parser, Debug)]
#[command(name = "ctx-unpack", version)]
pub struct Unpack {}

impl Tool for Unpack {
    fn run(self) -> Result<u8> {
        Err(Error::new("not written yet"))
    }
}
