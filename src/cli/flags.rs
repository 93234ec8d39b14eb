//! The flags that several tools have.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};

use base::{Error, Identity, MaxBytes, Output, Result, Source, text};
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

    /// For a filter of `source`. A slip must not cost a good file: that of the source itself, or
    /// one that would be emptied because the command before has failed.
    pub fn open_for(&self, source: &Source) -> Result<Output> {
        self.check_spares(source.metadata())?;
        if let Some((path, _)) = self.old_file().filter(|_| source.is_empty_pipe()) {
            let error =
                Error::at(source.name(), "it is empty, as if the command before had failed");
            return Err(error.advise(format_args!("{} is left as it was", text::name(path))));
        }
        self.open()
    }

    /// Fails if the output would replace `input`, of which it keeps only a part.
    pub fn check_spares(&self, input: Option<&Metadata>) -> Result<()> {
        match self.old_file().filter(|(_, old)| input.and_then(Identity::of) == Some(*old)) {
            Some((path, _)) => {
                Err(Error::at(path, "it is both the source and the output, and would be lost")
                    .advise("write to another file"))
            }
            None => Ok(()),
        }
    }

    /// The file that would be replaced, if it holds anything.
    fn old_file(&self) -> Option<(&OsStr, Identity)> {
        let path = self.output.as_deref().filter(|it| Source::descriptor_of(it).is_none())?;
        Some((path, Identity::of(&fs::metadata(path).ok().filter(|it| it.len() > 0)?)?))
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
