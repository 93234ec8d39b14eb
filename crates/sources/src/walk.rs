//! The files of a directory or a list.

use std::collections::VecDeque;
use std::fs::FileType;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use base::{At, Error, Result, parallel};
use hashbrown::HashSet;

use crate::git::{self, Checkout};
use crate::glob::Globs;
use crate::ignore::{Ignores, OWN_FILE, Policy, Scope, Verdict, is_never_packed};
use crate::notice::Unmatched;

/// The reason why a link that is not followed is skipped.
pub const SYMBOLIC_LINK: &str = "a symbolic link";

/// More would gain little, and each holds a huge page that is partly empty.
const MOST_THREADS: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct WalkOptions {
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub hidden: bool,
    pub no_ignore: bool,
    /// Take what symbolic links point to.
    pub follow: bool,
    /// Take only what git tracks.
    pub tracked: bool,
}

pub struct Walker {
    pub options: WalkOptions,
    pub include: Globs,
    exclude: Globs,
    /// All the rules, for directories.
    pub ignores: Ignores,
    /// Only our own, for the paths that the user or another program has chosen.
    pub own: Ignores,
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

/// A path and what is there, or why that cannot be told.
pub type Listed = (PathBuf, Result<Entry>);

/// A directory that is yet to be read.
struct Waiting {
    path: PathBuf,
    /// Of the directory above it. For the start of the walk, its own.
    scope: Scope,
    is_link: bool,
}

/// One state for each thread that [`parallel::map`] is to use.
pub fn threads() -> Vec<()> {
    vec![(); parallel::cores().min(MOST_THREADS)]
}

impl Walker {
    pub fn new(options: WalkOptions) -> Result<Self> {
        let own = (!options.no_ignore).then_some(OWN_FILE);
        let all = !options.no_ignore && !options.tracked;
        Self::with(Policy { own, git: all, others: all, hidden: !options.hidden }, options)
    }

    fn with(policy: Policy, options: WalkOptions) -> Result<Self> {
        Ok(Self {
            include: Globs::new(&options.include)?,
            exclude: Globs::new(&options.exclude)?,
            ignores: Ignores::new(policy),
            own: Ignores::new(Policy { own: policy.own, ..Policy::default() }),
            options,
        })
    }

    /// What a path of this type stands for. A link to a directory that is to be followed is `Dir`.
    pub fn entry(&self, path: &Path, kind: FileType) -> Entry {
        match kind {
            _ if kind.is_file() => Entry::File,
            _ if kind.is_dir() => Entry::Dir,
            _ if !kind.is_symlink() => Entry::Other("not a regular file"),
            _ if !self.options.follow => Entry::Other(SYMBOLIC_LINK),
            _ => match path.metadata() {
                Ok(target) if target.is_file() => Entry::LinkToFile,
                Ok(target) => self.entry(path, target.file_type()),
                Err(_) => Entry::Other("a broken symbolic link"),
            },
        }
    }

    /// Whether the patterns let `path` in. One with a slash may start at `root`.
    fn admits(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        !self.exclude.matches(root, path, is_dir)
            && (is_dir || self.include.is_empty() || self.include.matches(root, path, is_dir))
    }

    /// For a path of a list. The program that made the list has had its say on git's rules.
    pub fn takes(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        !path.ancestors().any(is_never_packed)
            && !self.own.holds_back(path, is_dir)
            && self.admits(root, path, is_dir)
    }

    /// Everything below `root`, directories included, in the order of the paths' bytes.
    ///
    /// Each link is followed once, under its nearest name. Refusing loops alone is not enough: a
    /// dozen directories that link to each other have billions of paths without one.
    pub fn walk(&self, root: &Path) -> Vec<Listed> {
        let start = match self.start(root) {
            Ok(start) => start,
            Err(error) => return vec![(root.into(), Err(error))],
        };
        let (scope, threads) = (start.scope.clone(), &mut threads());
        let (mut found, mut level, mut links) = (Vec::new(), vec![start], VecDeque::new());
        let mut followed: HashSet<(u64, u64)> = HashSet::new();
        loop {
            let mut new_links = Vec::new();
            while !level.is_empty() {
                let read = parallel::map(&level, threads, |dir, ()| self.read(root, dir));
                level.clear();
                for (entries, dirs) in read {
                    found.extend(entries);
                    for dir in dirs {
                        if dir.is_link { new_links.push(dir) } else { level.push(dir) }
                    }
                }
            }
            new_links.sort_by(|a, b| a.path.cmp(&b.path));
            links.extend(new_links);
            let Some(link) = links.pop_front() else { break };
            let identity = link.path.symlink_metadata().map(|link| (link.dev(), link.ino()));
            let refusal = match identity {
                _ if loops(&link.path) => "a symbolic link that loops",
                Ok(identity) if followed.insert(identity) => {
                    level.push(link);
                    continue;
                }
                _ => "a symbolic link that was followed already",
            };
            found.push((link.path, Ok(Entry::Other(refusal))));
        }
        if self.options.tracked {
            found.extend(self.missing(root, &scope, &found));
        }
        found.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        found
    }

    fn start(&self, root: &Path) -> Result<Waiting> {
        let mut scope = self.ignores.scope_of(&root.canonicalize().at(root)?);
        if self.options.tracked {
            Checkout::around(root)?.run("rev-parse", &[])?;
            scope.is_shut = true;
        }
        Ok(Waiting { path: root.into(), scope, is_link: false })
    }

    /// One directory: itself and its files, and the directories in it.
    fn read(&self, root: &Path, dir: &Waiting) -> (Vec<Listed>, Vec<Waiting>) {
        let named = |entry: std::fs::DirEntry| Ok((entry.file_name(), entry.file_type()?));
        let entries = dir.path.read_dir().and_then(|all| all.map(|it| named(it?)).collect());
        let entries: Vec<_> = match entries {
            Ok(entries) => entries,
            Err(error) => {
                return (
                    vec![(dir.path.clone(), Err(Error::system(&dir.path, error)))],
                    Vec::new(),
                );
            }
        };
        let mut scope = dir.scope.clone();
        if let Some(name) = dir.path.file_name().filter(|_| dir.path != root) {
            let has = |file: &str| entries.iter().any(|(name, _)| name == file);
            scope = self.ignores.enter(&scope, name.as_bytes(), has);
            scope.is_shut |= scope.is_installed && !scope.is_asked_for();
        }
        let (mut found, mut dirs) = (vec![(dir.path.clone(), Ok(Entry::Dir))], Vec::new());
        for (name, kind) in entries {
            let (path, name) = (dir.path.join(&name), name.as_bytes());
            let mut entry = self.entry(&path, kind);
            let (is_dir, is_link) = (entry == Entry::Dir, kind.is_symlink());
            let verdict = self.ignores.verdict(&scope, name, is_dir);
            if verdict == Verdict::IfTracked {
                match self.ignores.tracked(&scope, name) {
                    Some((all, path)) if all.has(&path) => {
                        if is_dir && self.options.tracked {
                            let link = "a symbolic link to a directory";
                            entry = Entry::Other(if is_link { link } else { "a submodule" });
                        }
                    }
                    Some((all, path)) if kind.is_dir() && all.has_below(&path) => {}
                    _ => continue,
                }
            }
            // Behind a link, the rules of the place that it leads to hold too.
            let is_followed = self.options.follow && !matches!(entry, Entry::Other(_));
            if verdict == Verdict::HeldBack
                || is_followed && self.own.holds_back_target(&path, is_dir)
                || !self.admits(root, &path, entry == Entry::Dir)
            {
                continue;
            }
            match entry {
                Entry::Dir => {
                    let mut scope = scope.clone();
                    scope.is_shut = verdict == Verdict::IfTracked;
                    dirs.push(Waiting { path, scope, is_link });
                }
                _ => found.push((path, Ok(entry))),
            }
        }
        (found, dirs)
    }

    /// The tracked files below `root` that the walk has not found.
    fn missing(&self, root: &Path, scope: &Scope, found: &[Listed]) -> Vec<Listed> {
        let Some((tracked, prefix)) = self.ignores.tracked(scope, b"") else { return Vec::new() };
        let found: HashSet<&Path> = found.iter().map(|(path, _)| &**path).collect();
        (tracked.starting(&prefix))
            .filter(|(_, is_sparse)| !is_sparse)
            .map(|(name, _)| root.join(git::path(&name[prefix.len()..])))
            .filter(|path| !found.contains(&**path) && self.takes(root, path, false))
            .map(|path| (path, Ok(Entry::Other("not in the working tree"))))
            .collect()
    }

    /// Why `pattern` matched nothing. It walks `roots` again with fewer filters, until it does.
    pub fn explain(&self, pattern: &str, roots: &[PathBuf]) -> Unmatched {
        let WalkOptions { hidden, no_ignore, .. } = self.options;
        let is_found = |hidden: bool, no_ignore: bool| {
            let (include, exclude) = (vec![pattern.into()], Vec::new());
            let options = WalkOptions { include, exclude, hidden, no_ignore, ..self.options };
            Self::new(options).is_ok_and(|walker| {
                let mut all = roots.iter().flat_map(|root| walker.walk(root));
                all.any(|(_, entry)| entry.is_ok_and(|entry| entry != Entry::Dir))
            })
        };
        if !self.exclude.is_empty() && is_found(hidden, no_ignore) {
            Unmatched::Excluded
        } else if !hidden && is_found(true, no_ignore) {
            Unmatched::Hidden
        } else if no_ignore || !is_found(true, true) {
            Unmatched::NoSuchPath
        } else if hidden || is_found(false, true) {
            Unmatched::Ignored
        } else {
            Unmatched::HiddenAndIgnored
        }
    }
}

/// Whether `link` leads to a directory on the way to it, or above one.
fn loops(link: &Path) -> bool {
    let Ok(target) = link.canonicalize() else { return false };
    let mut way = link.ancestors().skip(1).filter_map(|dir| dir.canonicalize().ok());
    way.any(|dir| dir.starts_with(&target))
}

/// The files and links below `dir` that are tracked, or else neither ignored by git nor installed, in
/// the order of their bytes. Hidden ones count, and so do those that `.ctxignore` matches.
pub fn files_of(dir: &Path) -> Result<Vec<PathBuf>> {
    let policy = Policy { git: true, others: true, ..Policy::default() };
    let file =
        |(path, entry): Listed| entry.map(|it| (it != Entry::Dir).then_some(path)).transpose();
    Walker::with(policy, WalkOptions::default())?.walk(dir).into_iter().filter_map(file).collect()
}

/// What an agent's search sees below `dir`, as it is found, by paths from there: all but
/// `node_modules`, what `own_file` matches and, in a checkout, what git ignores.
pub fn files_below(dir: &Path, own_file: &'static str) -> Result<impl Iterator<Item = PathBuf>> {
    let git = Checkout::around(dir).is_ok();
    let policy = Policy { own: Some(own_file), git, ..Policy::default() };
    let options = WalkOptions { exclude: vec!["node_modules".into()], ..WalkOptions::default() };
    let (walker, root) = (Walker::with(policy, options)?, dir.to_owned());
    let mut waiting = vec![walker.start(dir)?];
    let next = move || {
        let (found, dirs) = walker.read(&root, &waiting.pop()?);
        waiting.extend(dirs);
        let files = found.into_iter().filter(|(_, it)| !matches!(it, Ok(Entry::Dir) | Err(_)));
        let below = files.filter_map(|(path, _)| Some(path.strip_prefix(&root).ok()?.into()));
        Some(below.collect::<Vec<PathBuf>>())
    };
    Ok(std::iter::from_fn(next).flatten())
}
