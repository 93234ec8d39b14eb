//! Running git, in ways that change nothing.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base::{Error, Result, text};
use bstr::ByteSlice;

pub fn command(dir: &Path) -> Command {
    let mut git = Command::new("git");
    git.arg("-C").arg(dir).args(["-c", "core.fsmonitor=false"]);
    git.env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C").stdin(Stdio::null());
    git
}

pub fn cannot_start(dir: &Path, error: std::io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::at(dir, "git is needed here, and is not on the PATH"),
        _ => Error::system("git", error),
    }
}

/// What git prints. Nothing if it fails without a word, which is how it says that there is none.
pub fn ask(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Option<Vec<u8>>> {
    let output = command(dir).args(arguments).output().map_err(|it| cannot_start(dir, it))?;
    let said = output.stderr.lines().next().unwrap_or_default();
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1) if said.is_empty() => Ok(None),
        _ if said.contains_str("not a git repository") => {
            Err(Error::at(dir, "not inside a git checkout"))
        }
        _ => Err(Error::at(dir, format_args!("git failed: {}", text::abridged(said, 300)))),
    }
}

pub fn run(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<u8>> {
    ask(dir, arguments)?.ok_or_else(|| Error::at(dir, "git failed"))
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

/// The files that git tracks below `dir`, in the order of their bytes.
pub fn tracked(dir: &Path) -> Result<Vec<PathBuf>> {
    let listed = run(dir, &["ls-files", "-z"])?;
    let mut paths: Vec<PathBuf> = fields(&listed).map(|name| dir.join(path(name))).collect();
    paths.dedup(); // a file in conflict is listed once for each side
    Ok(paths)
}

/// The file that says what is tracked below `dir`.
pub fn index(dir: &Path) -> Result<PathBuf> {
    Ok(dir.join(line(&run(dir, &["rev-parse", "--git-path", "index"])?)))
}
