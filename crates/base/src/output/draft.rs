//! A file that is written out of sight, and then takes another's place in one step.

use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use super::created::{Created, PREFIX, parent_of};
use crate::system::platform;

/// Dropped, it leaves nothing. Where it can have no name, not even `kill -9` leaves anything.
#[derive(Debug)]
pub struct Draft(Option<Created>);

impl Draft {
    /// The file is open for reading and writing.
    pub fn new_in(dir: &Path, mode: u32) -> io::Result<(Self, File)> {
        if let Some(file) = platform::unlinked_file_in(dir, mode) {
            return Ok((Self(None), file));
        }
        let open = |path: &Path| {
            File::options().read(true).write(true).create_new(true).mode(mode).open(path)
        };
        Created::unique(dir, PREFIX, open).map(|(named, file)| (Self(Some(named)), file))
    }

    /// Puts `file`, which came with this draft, at `path`.
    pub fn keep_as(self, file: &File, path: &Path) -> io::Result<()> {
        let named = match self.0 {
            Some(named) => named,
            // A link cannot replace a file; only a rename can.
            None => Created::unique(&parent_of(path), PREFIX, |it| platform::link(file, it))?.0,
        };
        named.keep_as(path)
    }
}
