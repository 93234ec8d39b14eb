//! The files of a project that is too large to hold, kept by their paths so that they can be read again.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use base::{Result, Watcher, parallel};
use document::Origin;

use super::file::read_file;
use super::scratch::Scratch;
use crate::content::{Content, Label, Loader, Reader};
use crate::ignore::locked;
use crate::notice::{Notice, Remedy};
use crate::walk::{Entry, Walker, threads};
use crate::wanted::Options;

/// The reason that a file has for its marker until the shelf is read.
pub const UNREAD: &str = "not read";

pub struct Shelved {
    /// Its index among all that was gathered.
    pub place: usize,
    pub name: Vec<u8>,
    pub path: PathBuf,
    pub entry: Entry,
    /// The directory that it was found in, unless it was listed.
    pub root: Option<Arc<Path>>,
}

pub struct Shelf {
    pub files: Vec<Shelved>,
    pub(super) walker: Walker,
    /// They last as long as their files may be read.
    pub(super) _clones: Vec<Scratch>,
}

/// How the files are to be read again.
pub struct Visit<'a, R> {
    pub options: &'a Options,
    pub reader: &'a R,
    pub watcher: &'a Watcher,
    /// No text outlives the visit, so none counts against the limit.
    pub is_passing: bool,
}

impl Shelf {
    /// Reads `files` on all cores, each with a state from `new_state`, and gives what `each` makes of
    /// their items. An output file or a saved pack gives nothing.
    pub fn read<R: Reader, S: Send, T: Send>(
        &self,
        files: &[&Shelved],
        visit: &Visit<R>,
        notices: &mut Vec<Notice>,
        new_state: impl Fn() -> S,
        each: impl Fn(R::Item, &mut S) -> T + Sync,
    ) -> Result<Vec<Option<T>>> {
        let mut loader = Loader::new(visit.options, visit.reader, visit.watcher);
        loader.is_passing = visit.is_passing;
        let mut states: Vec<S> = threads().iter().map(|()| new_state()).collect();
        let read = parallel::map(files, &mut states, |file, state| {
            let label = || Label::new(&*file.name, Origin::Found(file.path.clone()));
            let item = read_file(&loader, &self.walker, label(), file.entry, file.root.as_deref())
                .or_else(|error| {
                    let marker: Content = loader.excused(error.suggest(Remedy::KeepGoing))?;
                    Ok(Some(loader.item(label(), marker)))
                });
            item.map(|item| item.map(|item| each(item, state)))
        });
        loader.check_held()?;
        let mut told = std::mem::take(&mut *locked(&loader.notices));
        told.sort_by_cached_key(ToString::to_string);
        notices.extend(told);
        read.into_iter().collect()
    }
}
