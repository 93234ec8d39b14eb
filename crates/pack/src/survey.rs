//! The files that match a question, without packing them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use ::rank::{Query, Ranking, Scanner, Summary};
use base::{Count, Result, Watcher, parallel};
use hashbrown::HashSet;
use operand::Operand;

use crate::gather::gather;
use crate::item::{Gathered, Item, Origin};
use crate::names;
use crate::notice::Notice;
use crate::options::{Options, Wanted};
use crate::pipeline::refuse_secrets;
use crate::prepare::Preparer;

/// The sources that a pack would hold, each summarised for one question.
pub struct Survey<'q> {
    query: &'q Query,
    items: Vec<Item>,
    summaries: Vec<Summary>,
}

/// Finds, decodes and screens the sources as [`crate::pack`] does, and scans those that have text.
/// Adds to `notices` what the user should hear of, even if it then fails.
pub fn survey<'q>(
    wanted: &[Wanted],
    options: &Options,
    query: &'q Query,
    watcher: &Watcher,
    notices: &mut Vec<Notice>,
) -> Result<Survey<'q>> {
    let found = gather(wanted, options, &Preparer::new(options, &ByteCount), watcher)?;
    let single = |gathered| if let Gathered::One(item) = gathered { Some(item) } else { None };
    let mut items: Vec<Item> = found.gathered.into_iter().filter_map(single).collect();
    refuse_secrets(&mut items, notices)?;
    notices.extend(found.of_walks);
    notices.extend(items.iter_mut().flat_map(|item| item.notices.drain(..)));
    notices.extend(found.of_sources);
    // A pack repeats a file that is named twice. A list has no use for that.
    let mut named = HashSet::new();
    items.retain(|item| match &item.origin {
        _ if item.text().is_none() => false,
        Origin::Named(path) => named.insert((item.section.name.clone(), path.clone())),
        _ => true,
    });

    let top = Top::of(wanted, &items);
    let threads = parallel::cores().min(items.len());
    let mut scanners: Vec<Scanner> = (0..threads).map(|_| Scanner::new(query)).collect();
    let summaries = parallel::map(&items, &mut scanners, |item, scanner| {
        scanner.scan(&top.path_to(item), item.section.text())
    });
    Ok(Survey { query, items, summaries })
}

/// Reading asks a counter what cannot fit a budget. This one rules nothing out.
struct ByteCount;

impl Count for ByteCount {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        Ok(text.len() as u64)
    }

    fn adds_up(&self) -> bool {
        true
    }
}

impl Survey<'_> {
    /// The sources that match. Each is known by its index here.
    pub fn ranking(&self) -> Ranking<'_> {
        Ranking::new(self.query, &self.summaries)
    }

    pub fn summary(&self, index: usize) -> &Summary {
        &self.summaries[index]
    }

    /// The name that its section would have.
    pub fn name(&self, index: usize) -> &[u8] {
        &self.items[index].section.name
    }

    /// Each source's name for a line of its own, as a pack's list of sections gives it.
    pub fn listed_names(&self) -> Vec<String> {
        names::listed(self.items.iter().map(|item| &item.section))
    }
}

/// The project's top directory. Ranking sees only what lies below it, so that a project which is
/// kept in `/srv/tests` is not taken for a set of tests.
struct Top {
    /// Its real path, or if no directory was given, what the files' paths start with.
    path: PathBuf,
    /// Each directory that was given, and its path from the top.
    directories: Vec<(PathBuf, PathBuf)>,
}

impl Top {
    /// It is the nearest directory that holds all those given, so `src tests` keep their names.
    fn of(wanted: &[Wanted], items: &[Item]) -> Self {
        let directory = |one: &Wanted| match one {
            Wanted::Operand { operand: Operand::Path(path), .. } if Path::new(path).is_dir() => {
                Some((PathBuf::from(path), Path::new(path).canonicalize().ok()?))
            }
            _ => None,
        };
        let mut directories: Vec<_> = wanted.iter().filter_map(directory).collect();
        let path = match directories[..] {
            [] => shared_start(items.iter().filter_map(|item| item.origin.path()?.parent())),
            _ => shared_start(directories.iter().map(|(_, real)| &**real)),
        };
        let depth = path.iter().count();
        directories.iter_mut().for_each(|(_, real)| *real = real.iter().skip(depth).collect());
        Self { path, directories }
    }

    fn path_to(&self, item: &Item) -> String {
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
