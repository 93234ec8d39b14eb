//! What is kept out: by ignore files, as hidden, or as installed. In a checkout, what git tracks is
//! kept out by `.ctxignore` alone.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use base::output::created;
use base::{Error, MaxBytes, Source, Watcher};
use bstr::ByteSlice;
use hashbrown::HashMap;

use crate::git::{self, Checkout, Tracked};
use crate::glob::{Rule, absolute};

pub const OWN_FILE: &str = ".ctxignore";

/// The names of directories of installed dependencies and of caches.
pub const INSTALLED: &str = "node_modules bower_components jspm_packages site-packages __pycache__ \
    __pypackages__ elm-stuff DerivedData .venv .tox .nox .eggs .mypy_cache .pytest_cache \
    .ruff_cache .cache .parcel-cache .next .nuxt .turbo .pnpm-store .gradle .terraform .dart_tool";

/// What such a directory has in it, with the name that it must then have, if any.
const SIGNS: [(&str, &str); 8] = [
    ("", "pyvenv.cfg"),
    ("", "conda-meta"),
    ("", "CACHEDIR.TAG"),
    ("vendor", "modules.txt"),
    ("vendor", "autoload.php"),
    ("bundle", "ruby"),
    ("Pods", "Manifest.lock"),
    ("build", "CMakeCache.txt"),
];

/// Which rules count.
#[derive(Clone, Copy, Default)]
pub struct Policy {
    /// The name of the ignore files that overrule all else.
    pub own: Option<&'static str>,
    /// `.gitignore` and git's excludes.
    pub git: bool,
    /// `.ignore`, and the rule on what is installed.
    pub others: bool,
    pub hidden: bool,
}

/// Reads each ignore file when it is first needed.
#[derive(Default)]
pub struct Ignores {
    policy: Policy,
    /// The real path of the working directory.
    pub here: PathBuf,
    scopes: Mutex<HashMap<PathBuf, Scope>>,
    /// What has had a say: ignore files, and git's index.
    pub files: Mutex<BTreeSet<PathBuf>>,
    /// What could not be read or understood.
    pub faults: Mutex<BTreeSet<String>>,
}

/// The rules that hold in one directory.
#[derive(Clone)]
pub struct Scope {
    /// Absolute, with a slash at its end.
    dir: Vec<u8>,
    /// Of our own ignore files, of `.ignore` and of `.gitignore`.
    layers: [Option<Arc<Layer>>; 3],
    repository: Arc<Repository>,
    /// Only tracked files are taken from here down.
    pub is_shut: bool,
    pub is_installed: bool,
    is_held_back: bool,
}

/// An ignore file, and those above it.
struct Layer {
    rules: Vec<Rule>,
    /// The length of its directory's path.
    start: usize,
    above: Option<Arc<Layer>>,
}

/// What git knows, asked for when it is needed. Outside a checkout, that is only its settings.
#[derive(Default)]
struct Repository {
    checkout: Option<Checkout>,
    /// The length of the path of its top.
    start: usize,
    tracked: OnceLock<Tracked>,
    /// Whether case is ignored, and the excludes.
    settings: OnceLock<(bool, Vec<Rule>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Taken,
    IfTracked,
    HeldBack,
}

pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Ignores {
    pub fn new(policy: Policy) -> Self {
        Self { policy, here: Path::new(".").canonicalize().unwrap_or_default(), ..Self::default() }
    }

    /// `dir` is absolute.
    pub fn scope_of(&self, dir: &Path) -> Scope {
        let mut scopes = locked(&self.scopes);
        let new: Vec<&Path> = dir.ancestors().take_while(|it| !scopes.contains_key(*it)).collect();
        let known = dir.ancestors().nth(new.len()).map(|known| scopes[known].clone());
        let mut scope = known.unwrap_or_else(|| Scope {
            dir: Vec::new(),
            layers: Default::default(),
            repository: Arc::default(),
            is_shut: false,
            is_installed: false,
            is_held_back: false,
        });
        for dir in new.into_iter().rev() {
            let name = dir.file_name().unwrap_or_default().as_bytes();
            // The rules above do not hide the place where one stands.
            scope.is_held_back |= scope.own_verdict(name, true) && !self.here.starts_with(dir);
            scope = self.enter(&scope, name, |file| dir.join(file).exists());
            scopes.insert(dir.into(), scope.clone());
        }
        scope
    }

    /// The scope of the directory `name` in `above`. `has` tells what is in it.
    pub fn enter(&self, above: &Scope, name: &[u8], has: impl Fn(&str) -> bool) -> Scope {
        let mut scope = Scope { dir: [&above.dir, name, b"/"].concat(), ..above.clone() };
        let (dir, start) = (git::path(&scope.dir), scope.dir.len());
        let shows = |(named, sign): &(&str, &str)| {
            (named.is_empty() || named.as_bytes() == name) && has(sign)
        };
        scope.is_installed = self.policy.others
            && (INSTALLED.split(' ').any(|it| it.as_bytes() == name)
                || name.ends_with(b".egg-info")
                || SIGNS.iter().any(shows));
        if let Some(checkout) = Checkout::at(dir, has(".git")) {
            let checkout = Some(checkout);
            scope.repository = Arc::new(Repository { checkout, start, ..Default::default() });
            scope.layers[2] = None;
        }
        // An environment or a cache ignores itself, which must not hold if it is named.
        let of_git = (self.policy.git && !scope.is_installed).then_some(".gitignore");
        let files = [self.policy.own, self.policy.others.then_some(".ignore"), of_git];
        for (layer, file) in scope.layers.iter_mut().zip(files) {
            if let Some(name) = file.filter(|name| has(name)) {
                let folds = file == of_git && self.settings(&scope.repository).0;
                let rules = self.read(&dir.join(name), file == of_git, folds);
                *layer = Some(Arc::new(Layer { rules, start, above: layer.take() }));
            }
        }
        scope
    }

    fn read(&self, file: &Path, is_gits: bool, folds_case: bool) -> Vec<Rule> {
        if !file.is_file() {
            return Vec::new();
        }
        locked(&self.files).insert(file.into());
        let text = Source::open(file, &Watcher::default())
            .and_then(|mut source| source.reader().text().whole(MaxBytes(100 << 20)));
        let mut text = text.unwrap_or_else(|error| {
            let is_own = self.policy.own.is_some_and(|own| file.ends_with(own));
            self.note(if is_own { error.advise("all beside it is held back") } else { error });
            if is_own { b"*".into() } else { Vec::new() }
        });
        // To git a lone CR is part of a name, but it would void all of a file that holds things back.
        if !is_gits && !text.contains(&b'\n') {
            text = text.replace("\r", "\n");
        }
        if folds_case {
            text.make_ascii_lowercase();
        }
        let rule = |(index, line)| {
            let fault = |cause| self.note(Error::at(file, format!("line {}: {cause}", index + 1)));
            Rule::parse(line, !is_gits).map_err(fault).ok()?
        };
        text.lines().enumerate().filter_map(rule).collect()
    }

    fn note(&self, fault: Error) {
        locked(&self.faults).insert(fault.to_string());
    }

    fn settings<'a>(&self, repository: &'a Repository) -> &'a (bool, Vec<Rule>) {
        repository.settings.get_or_init(|| {
            let outside = Checkout { top: "/".into(), variables: Vec::new() };
            let git = repository.checkout.as_ref().unwrap_or(&outside);
            let ask = r"config -z --type=path --get-regexp ^core\.(excludesfile|ignorecase)$";
            let settings = git.run(ask, &[]).unwrap_or_default();
            let value = |key: &str| {
                git::fields(&settings).filter_map(|it| it.strip_prefix(key.as_bytes())).last()
            };
            let folds = value("core.ignorecase\n") == Some(b"true");
            let global = value("core.excludesfile\n").map(|file| git.top.join(git::path(file)));
            let global = global
                .or(base::system::dirs::config().map(|it| it.with_file_name("git").join("ignore")));
            let local = repository.checkout.as_ref().and_then(|it| it.path_of("info/exclude").ok());
            let files = global.into_iter().chain(local);
            (folds, files.flat_map(|file| self.read(&file, true, folds)).collect())
        })
    }

    /// Of the entry `name` in the directory of `scope`.
    pub fn verdict(&self, scope: &Scope, name: &[u8], is_dir: bool) -> Verdict {
        let mut path = [&scope.dir, name].concat();
        let own = Layer::verdict(&scope.layers[0], &path, is_dir);
        if own == Some(true) || is_never_packed(git::path(&path)) {
            return Verdict::HeldBack;
        }
        let said = own.or_else(|| Layer::verdict(&scope.layers[1], &path, is_dir));
        let mut is_ignored_by_git = || {
            let (folds, excludes) = self.settings(&scope.repository);
            if *folds {
                path.make_ascii_lowercase();
            }
            let excluded =
                || Rule::verdict(excludes, &path[scope.repository.start.max(1)..], is_dir);
            Layer::verdict(&scope.layers[2], &path, is_dir).or_else(excluded) == Some(true)
        };
        let is_out = scope.is_shut
            || said.unwrap_or_else(|| {
                self.policy.hidden && name.starts_with(b".")
                    || self.policy.git && is_ignored_by_git()
            });
        if is_out { Verdict::IfTracked } else { Verdict::Taken }
    }

    /// What git tracks, and the path of the entry `name` as git has it. Nothing outside a checkout.
    pub fn tracked<'a>(&self, scope: &'a Scope, name: &[u8]) -> Option<(&'a Tracked, Vec<u8>)> {
        let Repository { checkout, start, tracked, .. } = &*scope.repository;
        let checkout = checkout.as_ref()?;
        let tracked = tracked.get_or_init(|| {
            let index = checkout.path_of("index").ok().filter(|index| index.exists());
            let Some(index) = index else { return Tracked::default() };
            locked(&self.files).insert(index);
            let advice = "so files that are hidden or ignored stay out even if they are tracked";
            checkout.tracked().map_err(|error| self.note(error.advise(advice))).unwrap_or_default()
        });
        Some((tracked, [&scope.dir[*start..], name].concat()))
    }

    /// Whether a walk of `root` would keep out `path` unless it is tracked. Both are absolute.
    pub fn keeps_out(&self, root: &Path, path: &Path, is_dir: bool) -> bool {
        path.ancestors().take_while(|part| !root.starts_with(part)).any(|part| {
            let (Some(dir), Some(name)) = (part.parent(), part.file_name()) else { return false };
            let is_dir = is_dir || part != path;
            self.verdict(&self.scope_of(dir), name.as_bytes(), is_dir) != Verdict::Taken
                || is_dir && self.scope_of(part).is_installed
        })
    }

    /// Whether our own ignore files match `path` or a directory above it, by its spelling alone.
    pub fn holds_back(&self, path: &Path, is_dir: bool) -> bool {
        let whole = absolute(&self.here, path);
        let (Some(dir), Some(name)) = (whole.parent(), whole.file_name()) else { return false };
        let scope = self.scope_of(dir);
        !self.here.starts_with(&whole)
            && (scope.is_held_back || scope.own_verdict(name.as_bytes(), is_dir))
    }

    /// The same, also for the place that its symbolic links lead to.
    pub fn holds_back_target(&self, path: &Path, is_dir: bool) -> bool {
        self.holds_back(path, is_dir)
            || path.canonicalize().is_ok_and(|real| self.holds_back(&real, is_dir))
    }
}

impl Scope {
    fn own_verdict(&self, name: &[u8], is_dir: bool) -> bool {
        Layer::verdict(&self.layers[0], &[&self.dir, name].concat(), is_dir) == Some(true)
    }

    /// Whether a line such as `!node_modules` in one of our own files asks for this directory.
    pub fn is_asked_for(&self) -> bool {
        let dir = &self.dir[..self.dir.len() - 1];
        Layer::verdict(&self.layers[0], dir, true) == Some(false)
    }
}

impl Layer {
    /// The nearest file that has a rule for `path` decides.
    fn verdict(nearest: &Option<Arc<Self>>, path: &[u8], is_dir: bool) -> Option<bool> {
        std::iter::successors(nearest.as_deref(), |layer| layer.above.as_deref())
            .find_map(|layer| Rule::verdict(&layer.rules, path.get(layer.start..)?, is_dir))
    }
}

/// Git's own directory, the cache, and the drafts of output files.
pub fn is_never_packed(path: &Path) -> bool {
    let name = path.file_name().map_or(&[][..], OsStr::as_bytes);
    name == b".git"
        || name.starts_with(created::PREFIX.as_bytes())
        || path.ends_with(hash::cache::DEFAULT_ROOT)
}

/// Whether `.ctxignore` matches `path`, or what it links to.
pub fn is_in_ctxignore(path: &Path) -> bool {
    let ignores = Ignores::new(Policy { own: Some(OWN_FILE), ..Policy::default() });
    ignores.holds_back_target(path, path.is_dir())
}

/// The same, or whether it is in `.git` or the cache.
pub fn is_held_back(path: &Path) -> bool {
    path.ancestors().any(is_never_packed) || is_in_ctxignore(path)
}

/// Whether `path` is held back, or is untracked and either ignored or installed. Being hidden is no
/// reason here.
pub fn is_ignored(path: &Path) -> bool {
    is_kept_out(path, false)
}

/// Whether a pack of the working directory would leave `path` out.
pub fn is_private(path: &Path) -> bool {
    is_kept_out(path, true)
}

fn is_kept_out(path: &Path, hidden: bool) -> bool {
    let policy = Policy { own: Some(OWN_FILE), git: true, others: true, hidden };
    let (ignores, is_dir) = (Ignores::new(policy), path.is_dir());
    let is_out = |real: PathBuf| {
        let (dir, name) = (real.parent()?, real.file_name()?);
        let scope = ignores.scope_of(dir);
        let is_tracked = |(all, path): (&Tracked, Vec<u8>)| all.has(&path) || all.has_below(&path);
        let is_out = ignores.keeps_out(&ignores.here, &real, is_dir);
        Some(is_out && !ignores.tracked(&scope, name.as_bytes()).is_some_and(is_tracked))
    };
    is_held_back(path) || path.canonicalize().ok().and_then(is_out) == Some(true)
}
