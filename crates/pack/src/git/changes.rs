//! The files that differ between a commit and the working tree.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use base::{At, Error, MaxBytes, Result};
use bstr::ByteSlice;
use hashbrown::HashMap;

use super::program::{ask, cannot_start, command, fields, line, path, run};

/// Git's modes for what is no regular file.
pub const LINK: u32 = 0o120000;
pub const SUBMODULE: u32 = 0o160000;

pub struct Checkout {
    /// Absolute, with no symbolic link in it.
    pub top: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Side {
    /// From the top of the checkout.
    pub path: PathBuf,
    pub mode: u32,
}

/// At least one side is there.
pub struct Change {
    /// With the id of its content.
    pub old: Option<(Side, String)>,
    pub new: Option<Side>,
}

impl Change {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.new.iter().chain(self.old.iter().map(|(side, _)| side)).map(|side| &*side.path)
    }
}

impl Checkout {
    pub fn around(dir: &Path) -> Result<Self> {
        let top = run(dir, &["rev-parse", "--show-toplevel"])?;
        Ok(Self { top: Path::new(line(&top)).canonicalize().at(dir)? })
    }

    /// The last commit that `revision` and `HEAD` share.
    pub fn merge_base(&self, revision: &OsStr) -> Result<OsString> {
        // In two steps, as a suffix would become part of a revision such as `:/text`.
        let verify = ["rev-parse", "--verify", "--quiet", "--end-of-options"].map(OsStr::new);
        let Some(commit) = ask(&self.top, &[&verify[..], &[revision]].concat())? else {
            return Err(Error::at(revision, "git knows no such revision"));
        };
        match ask(&self.top, &["merge-base".as_ref(), line(&commit), "HEAD".as_ref()])? {
            Some(base) => Ok(line(&base).into()),
            None => Err(Error::at(revision, "it shares no commit with HEAD")
                .advise("in a shallow clone, run git fetch --unshallow")),
        }
    }

    /// In the order of their paths' bytes. Files that git neither tracks nor ignores count as new.
    pub fn changes_since(&self, commit: &OsStr) -> Result<Vec<Change>> {
        let diff = "diff --raw -z --no-abbrev --no-color -M --ignore-submodules=dirty";
        let arguments: Vec<&OsStr> =
            diff.split(' ').map(OsStr::new).chain([commit, "--".as_ref()]).collect();
        let mut changes = parse(&run(&self.top, &arguments)?)
            .ok_or_else(|| Error::at(&self.top, "git's list of changes cannot be read"))?;
        let deleted = changes.iter().enumerate().filter(|(_, change)| change.new.is_none());
        let deleted: HashMap<PathBuf, usize> =
            deleted.filter_map(|(at, it)| Some((it.paths().next()?.into(), at))).collect();
        let untracked = run(&self.top, &["ls-files", "-z", "--others", "--exclude-standard"])?;
        for name in fields(&untracked).map(path) {
            let mode = match self.top.join(name).symlink_metadata() {
                Ok(link) if link.is_symlink() => LINK,
                Ok(dir) if dir.is_dir() => SUBMODULE,
                Ok(file) if file.permissions().mode() & 0o100 != 0 => 0o100755,
                _ => 0o100644,
            };
            let new = Some(Side { path: name.components().collect(), mode });
            match deleted.get(name) {
                Some(&at) => changes[at].new = new, // it has only left the index
                None => changes.push(Change { old: None, new }),
            }
        }
        changes.sort_by_cached_key(|change| change.paths().next().map(OsString::from));
        Ok(changes)
    }

    /// The content with this id as it would be checked out, which may have other line endings.
    pub fn checked_out(&self, side: &Side, id: &str) -> Result<Vec<u8>> {
        let mut path = OsString::from("--path=");
        path.push(&side.path);
        run(&self.top, &["cat-file".as_ref(), "--filters".as_ref(), &*path, id.as_ref()])
    }

    pub fn blobs(&self) -> Result<Blobs> {
        let mut git = command(&self.top);
        git.args(["cat-file", "--batch"]).stderr(Stdio::null());
        let git = git.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut git = git.map_err(|error| cannot_start(&self.top, error))?;
        let answers = BufReader::new(git.stdout.take().expect("stdout is piped"));
        Ok(Blobs { git, answers })
    }
}

/// Each record is `:MODE MODE ID ID STATUS`, a path, and for a rename or a copy a second path.
fn parse(raw: &[u8]) -> Option<Vec<Change>> {
    let (mut fields, mut changes) = (fields(raw), Vec::new());
    while let Some(record) = fields.next() {
        let words: Vec<&str> = record.strip_prefix(b":")?.to_str().ok()?.split(' ').collect();
        let [old_mode, new_mode, id, _, status] = words[..] else { return None };
        let old_path = fields.next()?;
        let new_path = if status.starts_with(['R', 'C']) { fields.next()? } else { old_path };
        let side = |name: &[u8], mode: &str| {
            let mode = u32::from_str_radix(mode, 8).ok().filter(|&mode| mode != 0)?;
            Some(Side { path: path(name).into(), mode })
        };
        let (old, new) = (side(old_path, old_mode), side(new_path, new_mode));
        if old.is_some() || new.is_some() {
            changes.push(Change { old: old.map(|side| (side, id.into())), new });
        }
    }
    Some(changes)
}

/// Contents by their ids, from one git process.
pub struct Blobs {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// `name` is for messages.
    pub fn read(&mut self, name: &Path, id: &str, limit: MaxBytes) -> Result<Vec<u8>> {
        let requests = self.git.stdin.as_mut().expect("stdin is piped");
        requests.write_all(format!("{id}\n").as_bytes()).at(name)?;
        let mut header = String::new();
        self.answers.read_line(&mut header).at(name)?;
        let size = header.trim_end().split(' ').nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| Error::at(name, "git does not have its old content"))?;
        limit.check(name, size)?;
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content).at(name)?;
        content.pop(); // the newline that ends an answer
        Ok(content)
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}
