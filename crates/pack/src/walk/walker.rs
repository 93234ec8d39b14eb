//! Which files a walk takes, and the walk itself as far as the links.

use std::fs::FileType;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError, mpsc};

use base::output::created;
use base::{Error, Result, parallel};
use hash::cache::DEFAULT_ROOT;
use ignore::{WalkBuilder, WalkState};

use super::globs::{Globs, comma_list};

/// More would gain little, and each holds a huge page that is partly empty.
pub const MOST_THREADS: usize = 6;
pub const OWN_IGNORE_FILE: &str = ".ctxignore";
pub const IGNORE_FILES: [&str; 4] = [".gitignore", ".ignore", OWN_IGNORE_FILE, ".git/info/exclude"];

#[derive(Clone, Debug, Default)]
pub struct WalkOptions {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub hidden: bool,
    pub no_ignore: bool,
    /// Take what symbolic links point to.
    pub follow: bool,
    /// Take what git tracks, in place of what is found.
    pub tracked: bool,
}

pub struct Walker {
    pub(super) include: Globs,
    pub(super) exclude: Globs,
    pub(super) options: WalkOptions,
    /// The bad lines of ignore files.
    faults: Mutex<Vec<String>>,
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Dir,
    File,
    LinkToFile,
    /// It is not to be read, for this reason.
    Other(&'static str),
}

/// What was made of a path, or why it cannot be read.
pub type Found<T> = (PathBuf, Result<T>);

impl Walker {
    pub fn new(options: WalkOptions) -> Result<Self> {
        Ok(Self {
            include: Globs::new(&options.include, |_| true)?,
            exclude: Globs::new(&options.exclude, |pattern| comma_list(pattern).is_some())?,
            options,
            faults: Mutex::default(),
        })
    }

    /// What is wrong in the ignore files that have been read.
    pub fn faults(&self) -> Vec<String> {
        let mut faults = self.faults.lock().unwrap_or_else(PoisonError::into_inner).clone();
        faults.sort();
        faults.dedup();
        faults
    }

    /// What a path of this type stands for. A link to a directory that is to be followed is `Dir`.
    pub fn entry(&self, path: &Path, kind: FileType) -> Entry {
        match kind {
            _ if kind.is_file() => Entry::File,
            _ if kind.is_dir() => Entry::Dir,
            _ if !kind.is_symlink() => Entry::Other("not a regular file"),
            _ if !self.options.follow => Entry::Other("a symbolic link"),
            _ => match path.metadata() {
                Ok(target) if target.is_file() => Entry::LinkToFile,
                Ok(target) => self.entry(path, target.file_type()),
                Err(_) => Entry::Other("a broken symbolic link"),
            },
        }
    }

    pub(super) fn builder(&self, root: &Path) -> WalkBuilder {
        let mut builder = WalkBuilder::new(root);
        builder.standard_filters(!self.options.no_ignore).hidden(!self.options.hidden);
        if !self.options.no_ignore {
            builder.add_custom_ignore_filename(OWN_IGNORE_FILE);
            // Inside a checkout, a .gitignore above it does not count. Outside, any does.
            let is_checkout = |dir: &Path| dir.join(".git").exists();
            builder.require_git(
                root.canonicalize().is_ok_and(|root| root.ancestors().any(is_checkout)),
            );
        }
        builder
    }

    /// Gives what was visited, in any order, and the links to directories that are to be followed.
    pub(super) fn walk_with<T: Send>(
        &self,
        mut builder: WalkBuilder,
        root: &Path,
        is_ignored: impl Fn(&Path, bool) -> bool + Sync,
        visit: &(impl Fn(&Path, Entry) -> Result<T> + Sync),
    ) -> (Vec<Found<T>>, Vec<PathBuf>) {
        let (found, links) = (mpsc::channel::<Found<T>>(), mpsc::channel::<PathBuf>());
        builder.threads(parallel::cores().min(MOST_THREADS)).build_parallel().run(|| {
            Box::new(|next| {
                let next = match next {
                    Ok(next) => next,
                    Err(error) => {
                        self.unreadable(root, error)
                            .into_iter()
                            .for_each(|it| _ = found.0.send(it));
                        return WalkState::Continue;
                    }
                };
                let (path, is_start) = (next.path(), next.depth() == 0);
                let entry = match next.file_type() {
                    Some(kind) if !is_start => self.entry(path, kind),
                    _ => Entry::Dir,
                };
                let is_dir = entry == Entry::Dir;
                if !is_start
                    && (is_never_packed(path)
                        || is_ignored(path, is_dir)
                        || !self.admits(root, path, is_dir))
                {
                    return WalkState::Skip;
                }
                next.error().into_iter().for_each(|error| self.note_fault(error));
                if is_dir && !is_start && next.path_is_symlink() {
                    let _ = links.0.send(next.into_path());
                } else {
                    let visited = visit(path, entry);
                    let _ = found.0.send((next.into_path(), visited));
                }
                WalkState::Continue
            })
        });
        (found.1.try_iter().collect(), links.1.try_iter().collect())
    }

    /// Whether the globs let `path` in.
    pub(super) fn admits(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        !self.exclude.matches(root, path, is_dir)
            && (is_dir || self.include.is_empty() || self.include.matches(root, path, is_dir))
    }

    pub(super) fn note_fault(&self, error: &ignore::Error) {
        self.faults.lock().unwrap_or_else(PoisonError::into_inner).push(error.to_string());
    }

    fn unreadable<T>(&self, path: &Path, error: ignore::Error) -> Option<Found<T>> {
        match error {
            ignore::Error::WithDepth { err, .. } => self.unreadable(path, *err),
            ignore::Error::WithPath { path, err } => self.unreadable(&path, *err),
            ignore::Error::Io(error) => Some((path.to_owned(), Err(Error::system(path, error)))),
            other => {
                self.note_fault(&other);
                None
            }
        }
    }
}

/// Git's own directory, the cache, and the drafts of output files.
pub fn is_never_packed(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name == ".git"
        || path.ends_with(DEFAULT_ROOT)
        || name.as_bytes().starts_with(created::PREFIX.as_bytes())
}
