//! Scanning items for a question.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::parallel;
use operand::Operand;
use rank::{Query, Scanner, Summary};

use crate::item::Item;
use crate::options::Wanted;

/// A summary of each of `items`.
pub fn summarise(top: &Top, items: &[&Item], query: &Query) -> Vec<Summary> {
    let threads = parallel::cores().min(items.len());
    let mut scanners: Vec<Scanner> = (0..threads).map(|_| Scanner::new(query)).collect();
    parallel::map(items, &mut scanners, |item, scanner| {
        scanner.read(&item.document(&top.path_to(item)))
    })
}

/// The project's top directory. Ranking sees only what lies below it, so that a project which is
/// kept in `/srv/tests` is not taken for a set of tests.
pub struct Top {
    /// Its real path, or if no directory was given, what the files' paths start with.
    path: PathBuf,
    /// Each directory that was given, and its path from the top.
    directories: Vec<(PathBuf, PathBuf)>,
}

impl Top {
    /// It is the nearest directory that holds all those given, so `src tests` keep their names.
    pub fn of<'a>(wanted: &[Wanted], items: impl Iterator<Item = &'a Item>) -> Self {
        let directory = |one: &Wanted| match one {
            Wanted::Operand { operand: Operand::Path(path), .. } if Path::new(path).is_dir() => {
                Some((PathBuf::from(path), Path::new(path).canonicalize().ok()?))
            }
            _ => None,
        };
        let mut directories: Vec<_> = wanted.iter().filter_map(directory).collect();
        let path = match directories[..] {
            [] => shared_start(items.filter_map(|item| item.origin.path()?.parent())),
            _ => shared_start(directories.iter().map(|(_, real)| &**real)),
        };
        let depth = path.iter().count();
        directories.iter_mut().for_each(|(_, real)| *real = real.iter().skip(depth).collect());
        Self { path, directories }
    }

    /// Those that were given, as they were spelled.
    pub fn directories(&self) -> impl Iterator<Item = &Path> {
        self.directories.iter().map(|(given, _)| &**given)
    }

    pub fn path_to(&self, item: &Item) -> String {
        let found = item.origin.path().and_then(|path| {
            let below = |(given, from_top): &(PathBuf, PathBuf)| {
                path.strip_prefix(given).ok().map(|rest| from_top.join(rest))
            };
            let from_top = |path: &Path| path.strip_prefix(&self.path).ok().map(Path::to_owned);
            (self.directories.iter().find_map(below))
                .or_else(|| from_top(path))
                .or_else(|| from_top(&path.canonicalize().ok()?))
        });
        let path = found.as_ref().map_or(&*item.section.name, |path| path.as_os_str().as_bytes());
        String::from_utf8_lossy(path).into()
    }
}

fn shared_start<'a>(mut paths: impl Iterator<Item = &'a Path>) -> PathBuf {
    let mut shared = paths.next().map(Path::to_owned).unwrap_or_default();
    for path in paths {
        while !path.starts_with(&shared) {
            if !shared.pop() {
                shared.clear();
            }
        }
    }
    shared
}
