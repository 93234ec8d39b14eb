//! Where the store is.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::system::dirs;
use base::{Error, Held, Identity, MaxBytes, Result, Watcher};

use crate::client::Client;
use crate::database::{Database, SUFFIXES, beside};
use crate::store::{Remedy, Store};

#[derive(Clone, Debug)]
pub enum Location {
    File(PathBuf),
    Server(PathBuf),
}

impl Location {
    /// The one that is named, or else `$CTX_STORE`, or else the default.
    pub fn find(named: Option<OsString>) -> Result<Self> {
        let Some(named) = named.or(std::env::var_os("CTX_STORE").filter(|it| !it.is_empty()))
        else {
            let file = dirs::data().map(|dir| Self::File(dir.join("store.db")));
            return file.ok_or_else(|| Error::new("HOME is not set").suggest(Remedy::NameStore));
        };
        match named.as_bytes().strip_prefix(b"unix:") {
            Some(socket) => Ok(Self::Server(OsStr::from_bytes(socket).into())),
            None if named.is_empty() => Err(Error::new("the name of the store is empty")),
            None => Ok(Self::File(named.into())),
        }
    }

    /// Nothing is touched before the first request.
    pub fn open(&self, limit: MaxBytes, watcher: &Watcher) -> Box<dyn Store> {
        match self {
            Self::File(path) => Box::new(Database::at(path, limit, watcher)),
            Self::Server(socket) => Box::new(Client::new(socket)),
        }
    }

    /// A place for what a transfer gathers: beside a file, or else in memory up to `limit`.
    pub fn holder(&self, limit: MaxBytes) -> Result<Held> {
        match self {
            Self::File(path) => {
                Database::at(path, MaxBytes::UNLIMITED, &Watcher::default()).holder()
            }
            Self::Server(_) => Ok(Held::new(limit)),
        }
    }

    /// The database and the files beside it, some of which may not be there.
    pub fn files(&self) -> Vec<PathBuf> {
        let Self::File(store) = self else { return Vec::new() };
        store.canonicalize().iter().flat_map(|file| SUFFIXES.map(|it| beside(file, it))).collect()
    }

    /// Refuses a file of the store as input or output. Closing it would drop SQLite's locks, and
    /// replacing it would lose everything.
    pub fn check_is_apart(&self, operand: &OsStr, standard: &str) -> Result<()> {
        let identity = |path: &Path| Identity::of(&path.metadata().ok()?);
        let theirs = identity(Path::new(if operand == "-" { standard.as_ref() } else { operand }));
        match theirs.is_some() && self.files().iter().any(|file| identity(file) == theirs) {
            true => Err(Error::at(operand, "this file is part of the store itself")),
            false => Ok(()),
        }
    }
}
