//! What is known while the sources are read.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{Error, Source};
use hashbrown::{HashMap, HashSet};
use operand::Operand;
use operand::stored::Fetcher;

use super::content::Loader;
use crate::item::{Gathered, Item};
use crate::notice::Notice;
use crate::walk::Walker;

/// What a pack depends on.
#[derive(Default)]
pub struct Inputs {
    pub files: Vec<PathBuf>,
    /// Those that were walked.
    pub dirs: Vec<PathBuf>,
}

pub(super) struct Gatherer<'a> {
    pub loader: Loader<'a>,
    pub walker: Walker,
    pub fetcher: Fetcher,
    pub inputs: Inputs,
    /// The directories at which a walk started.
    pub roots: Vec<PathBuf>,
    /// Of the sources that gave no item.
    pub notices: Vec<Notice>,
    pub taken: Taken,
    /// The ids of the stored entries that following references has taken.
    pub expanded: HashSet<OsString>,
}

/// What reading a source gave.
pub(super) enum Outcome {
    Read(Gathered),
    Failed(Item, Error),
}

/// The files that are in the pack, by the names that they have there.
#[derive(Default)]
pub(super) struct Taken(HashMap<PathBuf, Vec<PathBuf>>);

impl Taken {
    pub(super) fn has(&self, name: &[u8], path: &Path) -> bool {
        let is_same = |other: &PathBuf| {
            other == path
                || other.canonicalize().is_ok_and(|other| path.canonicalize().ok() == Some(other))
        };
        let others = self.0.get(Path::new(OsStr::from_bytes(name)));
        others.is_some_and(|others| others.iter().any(is_same))
    }

    pub(super) fn add(&mut self, name: &[u8], path: &Path) {
        self.0.entry(OsStr::from_bytes(name).into()).or_default().push(path.into());
    }
}

pub(super) fn path_of(operand: &Operand) -> Option<PathBuf> {
    match operand {
        Operand::Path(path) if Source::descriptor_of(path).is_none() => Some(path.into()),
        _ => None,
    }
}

pub(super) fn shown(path: &Path) -> Vec<u8> {
    path.strip_prefix(".").unwrap_or(path).as_os_str().as_bytes().to_vec()
}
