//! The directories that may be read, and the paths that clients give.

use std::path::{Component, Path, PathBuf};

use base::{At, Error, Result};

#[derive(Debug)]
pub struct Roots {
    /// The real path of the working directory.
    here: PathBuf,
    /// With no links in them.
    real: Vec<PathBuf>,
    /// As the user spelled them, made absolute.
    given: Vec<PathBuf>,
}

impl Roots {
    pub fn new(directories: &[PathBuf]) -> Result<Self> {
        let here = Path::new(".").canonicalize().at("the working directory")?;
        let real = |root: &PathBuf| {
            root.read_dir().at(root)?;
            root.canonicalize().at(root)
        };
        let real = directories.iter().map(real).collect::<Result<_>>()?;
        let given = directories.iter().map(|root| tidied(&here.join(root))).collect();
        Ok(Self { here, real, given })
    }

    /// Each root, as answers name it.
    pub(crate) fn all(&self) -> Vec<PathBuf> {
        self.real.iter().map(|root| self.shown(root)).collect()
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
