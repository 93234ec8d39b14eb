//! The files of a directory or a list. They are read on all cores, and may be skipped.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use base::{At, Result, Source, parallel};
use operand::Operand;

use super::gatherer::{Gatherer, Outcome, path_of, shown};
use super::list;
use crate::item::{Gathered, Item, Origin};
use crate::walk::{Entry, ListFilter, MOST_THREADS};

impl Gatherer<'_> {
    /// `is_last` says that no later source could repeat its files.
    pub(super) fn read_dir(
        &mut self,
        root: &Path,
        name: Option<&OsStr>,
        is_last: bool,
    ) -> Vec<Outcome> {
        let name_of = |path: &Path| match name {
            Some(name) => shown(&Path::new(name).join(path.strip_prefix(root).unwrap_or(path))),
            None => shown(path),
        };
        // Nothing for a directory, and no item for a repeat or an output file.
        let read = |path: &Path, entry: Entry| match (entry, name_of(path)) {
            (Entry::Dir, _) => Ok(None),
            (_, name) if self.taken.has(&name, path) => Ok(Some(None)),
            (_, name) => self.read_entry(name, path, entry).map(Some),
        };
        let mut outcomes = Vec::new();
        for (path, item) in self.walker.walk(root, read) {
            let Some(item) = item.transpose() else {
                self.inputs.dirs.push(path);
                continue;
            };
            let name = name_of(&path);
            if item.is_err() && self.taken.has(&name, &path) {
                continue;
            }
            if !is_last {
                self.taken.add(&name, &path);
            }
            outcomes.extend(outcome(name, path, item));
        }
        self.roots.push(root.into());
        outcomes
    }

    pub(super) fn read_list(&mut self, operand: &Operand, separator: u8) -> Result<Vec<Outcome>> {
        self.inputs.files.extend(path_of(operand));
        let threads = &mut vec![(); parallel::cores().min(MOST_THREADS)];
        let paths =
            list::paths(operand, separator, self.loader.options.limit, self.loader.watcher)?;
        let entries = parallel::map(&paths, threads, |path, ()| {
            path.symlink_metadata().map(|it| self.walker.entry(path, it.file_type())).at(path)
        });
        let mut filter = ListFilter::new(&self.walker);
        let listed: Vec<(PathBuf, Result<Entry>)> = (paths.into_iter().zip(entries))
            .filter(|(path, entry)| filter.takes(path, matches!(entry, Ok(Entry::Dir))))
            .collect();
        self.inputs.files.extend(filter.ignore_files());

        let (mut outcomes, mut files) = (Vec::new(), Vec::new());
        for (path, entry) in listed {
            let name = shown(&path);
            if !matches!(entry, Ok(Entry::Dir)) && self.taken.has(&name, &path) {
                continue;
            }
            if let Ok(entry @ (Entry::File | Entry::LinkToFile | Entry::Other(_))) = entry {
                self.taken.add(&name, &path);
                files.push((path, entry));
                continue;
            }
            outcomes.extend(self.read_files(std::mem::take(&mut files), threads));
            match entry {
                Ok(_) => outcomes.extend(self.read_dir(&path, None, false)),
                Err(error) => {
                    self.taken.add(&name, &path);
                    outcomes.extend(outcome(name, path, Err(error)));
                }
            }
        }
        outcomes.extend(self.read_files(files, threads));
        Ok(outcomes)
    }

    fn read_files(&self, files: Vec<(PathBuf, Entry)>, threads: &mut [()]) -> Vec<Outcome> {
        let outcomes = parallel::map(&files, threads, |(path, entry), ()| {
            outcome(shown(path), path.clone(), self.read_entry(shown(path), path, *entry))
        });
        outcomes.into_iter().flatten().collect()
    }

    /// Nothing, for an output file.
    fn read_entry(&self, name: Vec<u8>, path: &Path, entry: Entry) -> Result<Option<Item>> {
        self.read_into(Item::new(name, Origin::Found(path.into())), path, entry)
    }

    pub(super) fn read_into(
        &self,
        mut item: Item,
        path: &Path,
        entry: Entry,
    ) -> Result<Option<Item>> {
        match entry {
            Entry::Other(reason) => {
                item.skip(reason);
                return Ok(Some(item));
            }
            Entry::LinkToFile => item.link_target = path.canonicalize().ok(),
            Entry::File | Entry::Dir => {}
        }
        self.loader.preparer.screen.by_name(&mut item);
        if item.text().is_none() {
            item.section.absent.bytes = path.metadata().ok().map(|file| file.len());
            return Ok(Some(item));
        }
        let content = self.loader.content(Source::open(path, self.loader.watcher)?, Some(&item))?;
        Ok(self.loader.prepared(item, content))
    }
}

fn outcome(name: Vec<u8>, path: PathBuf, item: Result<Option<Item>>) -> Option<Outcome> {
    Some(match item.transpose()? {
        Ok(item) => Outcome::Read(Gathered::One(item)),
        Err(error) => Outcome::Failed(Item::new(name, Origin::Found(path)), error),
    })
}
