//! Asking git about a checkout, in ways that leave its index and its files as they are.

use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base::{At, Error, Result, text};
use bstr::ByteSlice;

/// A hook inherits these, and they hold only in the directory in which it was started.
const INHERITED: [&str; 7] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_PREFIX",
];

#[derive(Clone)]
pub struct Checkout {
    /// Absolute, with no symbolic link in it.
    pub top: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Checkout {
    /// The one whose top is `dir`. It has `.git`, or else `GIT_WORK_TREE` names it.
    pub fn at(dir: &Path, has_git: bool) -> Option<Self> {
        let real = |variable| Path::new(&std::env::var_os(variable)?).canonicalize().ok();
        let variables = match real("GIT_WORK_TREE").filter(|top| top == dir) {
            Some(top) if let Some(git) = real("GIT_DIR") => {
                vec![("GIT_DIR", git.into()), ("GIT_WORK_TREE", top.into())]
            }
            _ if has_git => Vec::new(),
            _ => return None,
        };
        Some(Self { top: dir.into(), variables })
    }

    pub fn around(dir: &Path) -> Result<Self> {
        let real = dir.canonicalize().at(dir)?;
        let found = real.ancestors().find_map(|dir| Self::at(dir, dir.join(".git").exists()));
        found.ok_or_else(|| Error::at(dir, NO_CHECKOUT))
    }

    /// `words` are separated by spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut git = Command::new("git");
        INHERITED.iter().for_each(|name| _ = git.env_remove(name));
        git.arg("-C").arg(&self.top).args(["-c", "core.fsmonitor=false"]).args(words.split(' '));
        git.env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C").envs(self.variables.clone());
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }

    /// What git prints. Nothing if it fails without a word, which is how it says that there is none.
    pub fn ask(&self, git: &mut Command, input: &[u8]) -> Result<Option<Vec<u8>>> {
        let mut child = git.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::at(&self.top, "git is needed, and is not on the PATH"),
            _ => Error::system("git", error),
        })?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            // If git stops reading, its status tells why.
            stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
            child.wait_with_output().at("git")
        })?;
        let mut said = output.stderr.lines().filter(|line| !line.starts_with(b"warning:"));
        match (output.status.code(), said.next()) {
            (Some(0), _) => Ok(Some(output.stdout)),
            (Some(1), None) => Ok(None),
            (_, Some(said)) if said.contains_str("not a git repository") => {
                Err(Error::at(&self.top, NO_CHECKOUT))
            }
            (_, said) => {
                let said = text::abridged(said.unwrap_or_default(), 300);
                Err(Error::at(&self.top, format_args!("git failed: {said}")))
            }
        }
    }

    pub fn run(&self, words: &str, arguments: &[&OsStr]) -> Result<Vec<u8>> {
        self.feed(self.command(words).args(arguments), b"")
    }

    pub fn feed(&self, git: &mut Command, input: &[u8]) -> Result<Vec<u8>> {
        self.ask(git, input)?.ok_or_else(|| Error::at(&self.top, "git failed"))
    }

    /// Where git keeps `name`, such as `index`.
    pub fn path_of(&self, name: &str) -> Result<PathBuf> {
        Ok(match self.top.join(".git") {
            own if own.is_dir() && self.variables.is_empty() => own.join(name),
            _ => self.top.join(line(&self.run("rev-parse --git-path", &[name.as_ref()])?)),
        })
    }

    pub fn tracked(&self) -> Result<Tracked> {
        let (listing, mut start) = (self.run("ls-files -z -t", &[])?, 0);
        let name = |end: usize| std::mem::replace(&mut start, end + 1) + 2..end;
        let mut names: Vec<Range<usize>> = listing.find_iter(b"\0").map(name).collect();
        // A file in conflict is listed once for each side.
        names.dedup_by_key(|name| &listing[name.clone()]);
        Ok(Tracked { listing, names })
    }
}

pub const NO_CHECKOUT: &str = "not inside a git checkout";

/// The paths in the index, from the top of the checkout.
#[derive(Default)]
pub struct Tracked {
    /// Each path has a letter and a space before it.
    listing: Vec<u8>,
    /// In the order of their bytes.
    names: Vec<Range<usize>>,
}

impl Tracked {
    /// Those that start with `prefix`, each with whether a sparse checkout leaves it out.
    pub fn starting(&self, prefix: &[u8]) -> impl Iterator<Item = (&[u8], bool)> {
        let first = self.names.partition_point(|name| &self.listing[name.clone()] < prefix);
        (self.names[first..].iter())
            .map(|name| (&self.listing[name.clone()], self.listing[name.start - 2] == b'S'))
            .take_while(move |(name, _)| name.starts_with(prefix))
    }

    pub fn has(&self, path: &[u8]) -> bool {
        self.starting(path).next().is_some_and(|(name, _)| name == path)
    }

    pub fn has_below(&self, dir: &[u8]) -> bool {
        self.starting(&[dir, b"/"].concat()).next().is_some()
    }
}

/// The fields of an output for which `-z` was given.
pub fn fields(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|field| !field.is_empty())
}

pub fn path(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes))
}

pub fn line(output: &[u8]) -> &OsStr {
    OsStr::from_bytes(output.strip_suffix(b"\n").unwrap_or(output))
}
