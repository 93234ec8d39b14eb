//! The files of a directory that git tracks.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use base::{Error, Result, parallel};

use super::listed::ListFilter;
use super::walker::{Entry, Found, MOST_THREADS, Walker};
use crate::git;

impl Walker {
    /// As `walk`. No setting of this machine has a say, so the files are the same everywhere.
    pub(super) fn walk_tracked<T: Send>(
        &self,
        root: &Path,
        visit: &(impl Fn(&Path, Entry) -> Result<T> + Sync),
    ) -> Vec<Found<T>> {
        let mut paths: Vec<PathBuf> = match git::tracked(root) {
            Ok(paths) => paths,
            Err(error) => return vec![(root.into(), Err(error))],
        };
        let mut filter = ListFilter::new(self);
        paths.retain(|path| filter.takes_below(root, path, false));
        let threads = &mut vec![(); parallel::cores().min(MOST_THREADS)];
        let visited = parallel::map(&paths, threads, |path, ()| {
            let entry = match path.symlink_metadata() {
                Ok(dir) if dir.is_dir() => Entry::Other("a submodule"),
                Ok(file) => match self.entry(path, file.file_type()) {
                    Entry::Dir => Entry::Other("a symbolic link to a directory"),
                    entry => entry,
                },
                Err(it) if matches!(it.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    Entry::Other("not in the working tree")
                }
                Err(error) => return Err(Error::system(path, error)),
            };
            visit(path, entry)
        });
        [(root.into(), visit(root, Entry::Dir))]
            .into_iter()
            .chain(paths.into_iter().zip(visited))
            .collect()
    }
}
