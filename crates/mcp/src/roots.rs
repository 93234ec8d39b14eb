//! The directories that may be read, and the paths that clients give.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{PoisonError, RwLock};

use base::{At, Error, Result, text};

/// Where the server is, if it has left the directory that it started in. Names, patterns and git all
/// go by the working directory, so each request holds this while it works.
static HERE: RwLock<Option<PathBuf>> = RwLock::new(None);

/// Changes the working directory, which is for the owner of the process to do.
pub type MoveTo = fn(&Path) -> Result<()>;

#[derive(Clone, Debug, Default)]
pub struct Roots {
    /// The real path of the directory that the server started in.
    start: PathBuf,
    /// That of the one in which requests are worked on.
    here: PathBuf,
    /// With no links in them.
    real: Vec<PathBuf>,
    /// As they were spelled, made absolute.
    given: Vec<PathBuf>,
}

impl Roots {
    /// Those that the user has named, which may be any directories.
    pub fn new(directories: &[PathBuf]) -> Result<Self> {
        let here = Path::new(".").canonicalize().at("the working directory")?;
        let real = |root: &PathBuf| {
            root.read_dir().at(root)?;
            root.canonicalize().at(root)
        };
        let real = directories.iter().map(real).collect::<Result<_>>()?;
        let given = directories.iter().map(|root| tidied(&here.join(root))).collect();
        Ok(Self { start: here.clone(), here, real, given })
    }

    /// Those of a client's `uris` that can be projects, or else the starting directory if that can.
    pub(crate) fn announced(&self, uris: &[String]) -> Self {
        let project =
            |given: PathBuf| Some((given.canonicalize().ok().filter(|it| is_project(it))?, given));
        let mut all = Vec::from_iter(uris.iter().filter_map(|uri| project(path_of(uri)?)));
        all.extend(all.is_empty().then(|| project(self.start.clone())).flatten());
        let (real, given): (Vec<_>, _) = all.into_iter().unzip();
        let here = real.first().unwrap_or(&self.start).clone();
        Self { start: self.start.clone(), here, real, given }
    }

    pub(crate) fn has_moved(&self) -> bool {
        self.here != self.start
    }

    /// Runs `work` in the directory that goes with these roots.
    pub(crate) fn enter<T>(&self, move_to: MoveTo, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let wanted = self.has_moved().then_some(&self.here);
        loop {
            let here = HERE.read().unwrap_or_else(PoisonError::into_inner);
            if here.as_ref() == wanted {
                // By its path each time: a worktree may have been removed and made again.
                return move_to(&self.here).and_then(|()| work());
            }
            drop(here);
            *HERE.write().unwrap_or_else(PoisonError::into_inner) = wanted.cloned();
        }
    }

    /// Runs `work` in the starting directory, while nothing else is worked on. A walk that closed
    /// a file of the store would drop the locks of the database that this process has open.
    pub(crate) fn enter_alone<T>(
        &self,
        move_to: MoveTo,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let _alone = HERE.write().unwrap_or_else(PoisonError::into_inner);
        move_to(&self.start).and_then(|()| work())
    }

    /// The line that ends an answer. It is an error if there is no root.
    pub(crate) fn footer(&self) -> Result<String> {
        let names = Vec::from_iter(self.real.iter().map(text::name));
        match names.len() {
            0 => Err(Error::at(
                &self.start,
                "the server was started here, and serves neither a home directory nor /",
            )
            .advise("the user must name the project, as in ctx-mcp ~/src/app")),
            count => {
                Ok(format!("\n[root{}: {}]", if count > 1 { "s" } else { "" }, names.join(", ")))
            }
        }
    }

    /// Each root, as answers name it.
    pub(crate) fn all(&self) -> impl Iterator<Item = PathBuf> {
        self.real.iter().map(|root| self.shown(root))
    }

    /// It starts with `.` or `/`, so nothing takes it for stdin.
    fn shown(&self, real: &Path) -> PathBuf {
        match real.strip_prefix(&self.here) {
            Ok(below) => Path::new(".").components().chain(below.components()).collect(),
            Err(_) => real.to_owned(),
        }
    }

    /// The directory or regular file that a client means by `name`, with no link left in its path.
    /// A relative name starts at the working directory, or else at the first root that has it.
    pub(crate) fn find(&self, name: &str) -> Result<PathBuf> {
        let is_inside = |path: &Path| self.real.iter().any(|root| path.starts_with(root));
        let mut refusal = Error::at(name, "outside the roots of this server");
        for start in [&self.here].into_iter().chain(&self.real) {
            let path = tidied(&start.join(name));
            // A path that is outside by its spelling is not even looked up.
            if !is_inside(&path) && !self.given.iter().any(|root| path.starts_with(root)) {
                continue;
            }
            match path.canonicalize() {
                Ok(real) if is_inside(&real) => return self.admit(name, &path, &real),
                Ok(_) => {
                    return Err(Error::at(name, "a link leads outside the roots of this server"));
                }
                Err(error) => refusal = Error::system(name, error),
            }
        }
        Err(refusal)
    }

    /// What git ignores may be named, as a build's log is. What the user keeps from models may not.
    fn admit(&self, name: &str, spelled: &Path, real: &Path) -> Result<PathBuf> {
        let kind = real.metadata().at(name)?.file_type();
        if !kind.is_file() && !kind.is_dir() {
            return Err(Error::at(name, "not a regular file or a directory"));
        }
        let is_root = self.real.iter().any(|root| root == real);
        if is_root || [spelled, real].iter().all(|it| !sources::is_held_back(&self.shown(it))) {
            return Ok(self.shown(real));
        }
        Err(Error::at(name, "held back, as .ctxignore matches it or it is in .git or the cache"))
    }
}

/// Whether `real` is a directory that is nobody's home, and holds none.
fn is_project(real: &Path) -> bool {
    let own = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    let homes = ["/home", "/Users", "/var/home"].map(Path::new);
    let mut kept = homes.into_iter().chain([Path::new("/root")]).chain(own.as_deref());
    real.is_dir()
        && !kept.any(|it| it.starts_with(real))
        && real.parent().is_some_and(|it| !homes.contains(&it))
}

/// The path of a `file:` URI on this machine. Some clients send the path itself.
fn path_of(uri: &str) -> Option<PathBuf> {
    let path = ["file://localhost", "file://", "file:"].iter().find_map(|it| uri.strip_prefix(it));
    let path = path.map_or(uri.into(), |path| format::names::unescape(path.as_bytes()));
    Some(PathBuf::from(OsString::from_vec(path))).filter(|path| path.is_absolute())
}

/// An absolute `path` without `..`, by its spelling alone.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = tidy.pop(),
            _ => tidy.push(part),
        }
    }
    tidy
}
