//! The files of a directory, by the rules of ripgrep.

use std::fs::FileType;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use crate::hash::cache::DEFAULT_ROOT;
use crate::io::{Error, Result, cleanup, message, parallel};

/// More would gain little, and each holds a huge page that is partly empty.
pub const MOST_THREADS: usize = 6;
const OWN_IGNORE_FILE: &str = ".ctxignore";
pub const IGNORE_FILES: [&str; 4] = [".gitignore", ".ignore", OWN_IGNORE_FILE, ".git/info/exclude"];

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Directories")]
pub struct WalkFlags {
    /// Take only files that match, as a line of .gitignore would; may be repeated
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Leave out what matches; may be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Take hidden files too, but not .git
    #[arg(long)]
    hidden: bool,

    /// Disregard .gitignore, .ignore and .ctxignore
    #[arg(long)]
    no_ignore: bool,
}

pub struct Walker {
    include: Gitignore,
    exclude: Gitignore,
    hidden: bool,
    no_ignore: bool,
}

/// What was made of a path, or why it cannot be read.
pub type Found<T> = (PathBuf, Result<T>);

fn matcher(globs: &[String]) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for glob in globs {
        builder.add_line(None, glob).map_err(|error| Error::new(error.to_string()))?;
    }
    builder.build().map_err(|error| Error::new(error.to_string()))
}

impl Walker {
    pub fn new(flags: &WalkFlags) -> Result<Self> {
        let WalkFlags { hidden, no_ignore, .. } = *flags;
        Ok(Self {
            include: matcher(&flags.include)?,
            exclude: matcher(&flags.exclude)?,
            hidden,
            no_ignore,
        })
    }

    /// Whether the globs let `path` in. They may be written from `root` or from here.
    pub fn admits(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        let matches = |globs: &Gitignore| {
            let spellings =
                [root, Path::new("/")].map(|start| path.strip_prefix(start).unwrap_or(path));
            spellings.iter().any(|path| {
                !path.has_root() && globs.matched_path_or_any_parents(path, is_dir).is_ignore()
            })
        };
        (self.exclude.is_empty() || !matches(&self.exclude))
            && (is_dir || self.include.is_empty() || matches(&self.include))
    }

    /// Everything below `root`, directories included, in the order of the paths' bytes. Each is
    /// given to `visit` by the thread that finds it.
    pub fn walk<T: Send>(
        &self,
        root: &Path,
        visit: impl Fn(&Path, FileType) -> Result<T> + Sync,
    ) -> Vec<Found<T>> {
        let mut builder = WalkBuilder::new(root);
        builder.threads(parallel::cores().min(MOST_THREADS));
        builder.standard_filters(!self.no_ignore).hidden(!self.hidden);
        if !self.no_ignore {
            builder.add_custom_ignore_filename(OWN_IGNORE_FILE);
            // Inside a checkout, a .gitignore above it does not count. Outside, any does.
            let is_checkout = |dir: &Path| dir.join(".git").exists();
            builder.require_git(
                root.canonicalize().is_ok_and(|root| root.ancestors().any(is_checkout)),
            );
        }
        let (sender, receiver) = mpsc::channel::<Found<T>>();
        builder.build_parallel().run(|| {
            Box::new(|entry| {
                let found = match entry {
                    Ok(entry) if entry.depth() > 0 && !self.takes(root, &entry) => {
                        return WalkState::Skip;
                    }
                    Ok(entry) => {
                        entry.error().into_iter().for_each(message::warn); // a bad line in an ignore file
                        let visited = entry.file_type().map(|kind| visit(entry.path(), kind));
                        visited.map(|visited| (entry.into_path(), visited))
                    }
                    Err(error) => unreadable(root, error),
                };
                found.into_iter().for_each(|found| _ = sender.send(found));
                WalkState::Continue
            })
        });
        let mut found: Vec<Found<T>> = receiver.try_iter().collect();
        found.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        found
    }

    fn takes(&self, root: &Path, entry: &DirEntry) -> bool {
        let (path, name) = (entry.path(), entry.file_name());
        let is_ours =
            path.ends_with(DEFAULT_ROOT) || name.as_bytes().starts_with(cleanup::PREFIX.as_bytes());
        !is_ours
            && name != ".git"
            && self.admits(root, path, entry.file_type().is_some_and(|kind| kind.is_dir()))
    }
}

fn unreadable<T>(path: &Path, error: ignore::Error) -> Option<Found<T>> {
    match error {
        ignore::Error::WithDepth { err, .. } => unreadable(path, *err),
        ignore::Error::WithPath { path, err } => unreadable(&path, *err),
        ignore::Error::Io(error) => Some((path.to_owned(), Err(Error::system(path, error)))),
        other => {
            message::warn(other);
            None
        }
    }
}
