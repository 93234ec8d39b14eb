//! The flags that several tools have.

use std::ffi::{OsStr, OsString};

use base::{MaxBytes, Output, Result};
use clap::ValueHint;
use operand::stored::Fetcher;

use super::message::watcher;
use super::units::parse_size;

/// `--max-bytes`.
#[derive(clap::Args, Clone, Copy, Debug)]
pub struct LimitFlag {
    /// Refuse input that must be held whole beyond this size (takes k, M, G)
    #[arg(long, value_name = "SIZE", default_value = "1G")]
    #[arg(value_parser = |text: &str| parse_size(text).map(MaxBytes))]
    pub max_bytes: MaxBytes,
}

/// `-o`.
#[derive(clap::Args, Clone, Debug)]
pub struct OutputFlag {
    /// Write to FILE: atomically, and leaving it untouched if the bytes are the same
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub output: Option<OsString>,
}

impl OutputFlag {
    pub fn open(&self) -> Result<Output> {
        Output::open(self.output.as_deref().unwrap_or(OsStr::new("-")), watcher())
    }

    /// Makes `bytes` the whole output.
    pub fn put(&self, bytes: &[u8]) -> Result<()> {
        let mut output = self.open()?;
        output.write(bytes)?;
        output.finish()
    }
}

/// `--store`.
#[derive(clap::Args, Clone, Debug)]
pub struct StoreFlag {
    /// The store: a database file, or unix:PATH for a server
    /// [default: $CTX_STORE, or $XDG_DATA_HOME/ctxpipe/store.db]
    #[arg(long, value_name = "STORE", value_hint = ValueHint::FilePath)]
    pub store: Option<OsString>,
}

impl StoreFlag {
    pub fn fetcher(&self, limit: MaxBytes) -> Fetcher {
        Fetcher { store: self.store.clone(), limit, watcher: watcher().clone() }
    }
}
