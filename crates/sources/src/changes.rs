//! What has changed in a checkout, as `git diff` sees it.
//!
//! Line endings and filters stand between a file and what git would store of it. So git itself stages
//! the changed files, in a scratch index with scratch objects, and both sides are read from git.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};
use std::thread::JoinHandle;

use base::{At, Error, Result};
use bstr::ByteSlice;
use hashbrown::HashMap;
use tempfile::TempDir;

use crate::git::{Checkout, fields, line, path};

/// Git's modes for what is no regular file.
pub const LINK: u32 = 0o120000;
pub const SUBMODULE: u32 = 0o160000;

#[derive(Clone, Debug)]
pub struct Side {
    /// From the top of the checkout.
    pub path: PathBuf,
    pub mode: u32,
    /// Of its content.
    pub(crate) id: String,
}

/// At least one side is there.
pub struct Change {
    pub old: Option<Side>,
    pub new: Option<Side>,
}

impl Change {
    /// The new one, if there is one.
    pub fn path(&self) -> &Path {
        self.new.as_ref().or(self.old.as_ref()).map_or(Path::new(""), |side| &side.path)
    }
}

/// Two states of a checkout.
pub struct Comparison {
    git: Checkout,
    /// The same, without the scratch index.
    unstaged_git: Checkout,
    /// A commit or, before the first, the empty tree.
    old: OsString,
    /// `None` for the working tree.
    pub new: Option<OsString>,
    has_commits: bool,
    scratch: Option<TempDir>,
}

impl Comparison {
    /// `revisions` is `REV`, `A..B` or `A...B`.
    pub fn new(git: Checkout, revisions: &OsStr) -> Result<Self> {
        let fault = |place: &OsStr, cause: &str| {
            let is_shallow = git.path_of("shallow").is_ok_and(|file| file.exists());
            let error = Error::at(place, cause);
            let advice = "this clone is shallow, so fetch more: git fetch --unshallow origin \
                '+refs/heads/*:refs/remotes/origin/*', or fetch-depth: 0 in GitHub Actions";
            if is_shallow { error.advise(advice) } else { error }
        };
        let find = |revision: &[u8]| {
            let revision = OsStr::from_bytes(if revision.is_empty() { b"HEAD" } else { revision });
            let verify = "rev-parse --verify --quiet --end-of-options";
            let found = git.ask(git.command(verify).arg(revision), b"")?;
            let found = found.filter(|id| line(id).as_bytes().iter().all(u8::is_ascii_hexdigit));
            Ok::<_, Error>(found.map(|id| line(&id).to_owned()))
        };
        let commit = |revision: &[u8]| {
            find(revision)?
                .ok_or_else(|| fault(OsStr::from_bytes(revision), "git knows no such revision"))
        };
        let shared = |ours: &OsStr, theirs: &OsStr| {
            let base = git.ask(git.command("merge-base").args([ours, theirs]), b"")?;
            let base =
                base.ok_or_else(|| fault(revisions, "it shares no commit with the other side"));
            Ok::<_, Error>(line(&base?).to_owned())
        };
        let spelled = revisions.as_bytes();
        let range = spelled.split_once_str("..").filter(|_| !spelled.starts_with(b":/"));
        let (old, new, has_commits) = match range {
            Some((old, [b'.', new @ ..])) => {
                let new = commit(new)?;
                (shared(&commit(old)?, &new)?, Some(new), true)
            }
            Some((old, new)) => (commit(old)?, Some(commit(new)?), true),
            None => match find(b"HEAD")? {
                Some(head) if spelled == b"HEAD" => (head, None, false),
                Some(head) => (shared(&commit(spelled)?, &head)?, None, true),
                None => {
                    // Before the first commit, all is new.
                    let branch = git.run("symbolic-ref --short HEAD", &[])?;
                    if !matches!(spelled, b"HEAD" | b"@") && revisions != line(&branch) {
                        commit(spelled)?;
                        return Err(Error::at(revisions, "it shares no commit with HEAD"));
                    }
                    (line(&git.run("hash-object -t tree --stdin", &[])?).into(), None, false)
                }
            },
        };
        Ok(Self { unstaged_git: git.clone(), git, old, new, has_commits, scratch: None })
    }

    /// Turns to the scratch index, and gives the files that differ from it, each with whether it is
    /// untracked. Nothing, between two commits.
    pub fn unstaged(&mut self) -> Result<Vec<(PathBuf, bool)>> {
        if self.new.is_some() {
            return Ok(Vec::new());
        }
        let scratch = self.scratch.insert(TempDir::new().at(std::env::temp_dir())?).path();
        let (index, copy) = (self.git.path_of("index")?, scratch.join("index"));
        if let Ok(time) = index.metadata().and_then(|index| index.modified()) {
            // By its time, git tells which files may have changed just as it was written.
            std::fs::copy(&index, &copy)
                .and_then(|_| File::open(&copy)?.set_modified(time))
                .at(&index)?;
        }
        let objects = self.git.path_of("objects")?;
        let alternates = scratch.join("info/alternates");
        std::fs::create_dir(scratch.join("info"))
            .and_then(|()| std::fs::write(&alternates, objects.as_os_str().as_bytes()))
            .at(scratch)?;
        let variables = [("GIT_INDEX_FILE", copy.into()), ("GIT_OBJECT_DIRECTORY", scratch.into())];
        self.git.variables.extend(variables);

        self.update_index("-q --unmerged --refresh", &[])?;
        let changed = self.git.run("diff-files -z --name-only --ignore-submodules=dirty", &[])?;
        let untracked = self.git.run("ls-files -z --others --exclude-standard", &[])?;
        let all =
            fields(&changed).map(|it| (it, false)).chain(fields(&untracked).map(|it| (it, true)));
        let mut all: Vec<_> =
            all.map(|(name, is_new)| (path(name).components().collect(), is_new)).collect();
        all.dedup();
        Ok(all)
    }

    /// Takes `gone` out of the scratch index, and puts `present` in it.
    pub fn stage(&self, gone: &[PathBuf], present: &[PathBuf]) -> Result<()> {
        for (how, paths) in [("--force-remove", gone), ("--add --remove --replace", present)] {
            if !paths.is_empty() {
                self.update_index(&format!("{how} -z --stdin"), paths)?;
            }
        }
        Ok(())
    }

    fn update_index(&self, how: &str, paths: &[PathBuf]) -> Result<()> {
        let settings = "-c core.hooksPath=/dev/null -c core.splitIndex=false -c core.safecrlf=false \
            -c core.looseCompression=0 -c core.fsync=none";
        let input: Vec<&[u8]> =
            paths.iter().flat_map(|it| [it.as_os_str().as_bytes(), b"\0"]).collect();
        let mut update = self.git.command(&format!("{settings} update-index {how}"));
        self.git.ask(&mut update, &input.concat()).map(drop)
    }

    /// Each of git's records is `:MODE MODE ID ID STATUS`, a path, and for a rename a second path.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let raw = match &self.new {
            Some(new) => self.git.run("diff-tree -r -z -M", &[&self.old, new, "--".as_ref()])?,
            None => self.git.run("diff-index --cached -z -M", &[&self.old, "--".as_ref()])?,
        };
        let (mut fields, mut changes) = (fields(&raw), Vec::new());
        let mut parse = |record: &[u8], fields: &mut dyn Iterator<Item = &[u8]>| {
            let words: Vec<&str> = record.strip_prefix(b":")?.to_str().ok()?.split(' ').collect();
            let [old_mode, new_mode, old_id, new_id, status] = words[..] else { return None };
            let old_path = fields.next()?;
            let new_path = if status.starts_with(['R', 'C']) { fields.next()? } else { old_path };
            let side = |name: &[u8], mode: &str, id: &str| {
                let mode = u32::from_str_radix(mode, 8).ok().filter(|&mode| mode != 0)?;
                Some(Side { path: path(name).into(), mode, id: id.into() })
            };
            let (mut old, new) =
                (side(old_path, old_mode, old_id), side(new_path, new_mode, new_id));
            if status == "T" {
                // A patch cannot turn a file into a link: it deletes the one and makes the other.
                changes.push(Change { old: old.take(), new: None });
            }
            changes.push(Change { old, new });
            Some(())
        };
        while let Some(record) = fields.next() {
            parse(record, &mut fields)
                .ok_or_else(|| Error::at(&self.git.top, "git's list of changes cannot be read"))?;
        }
        Ok(changes)
    }

    /// The messages of the commits that lead to the new side and touch `paths`, the oldest first.
    pub fn messages<'a>(&self, paths: impl Iterator<Item = &'a Path>) -> Result<Vec<u8>> {
        if !self.has_commits {
            return Ok(Vec::new());
        }
        let new = self.new.as_deref().unwrap_or("HEAD".as_ref());
        let mut input = [b"^", self.old.as_bytes(), b"\n", new.as_bytes(), b"\n--\n"].concat();
        for path in paths.map(|it| it.as_os_str().as_bytes()).filter(|it| !it.contains(&b'\n')) {
            input.extend([b":(literal)", path, b"\n"].concat());
        }
        let list = "rev-list --stdin --no-merges --full-history --reverse --encoding=UTF-8";
        let mut list = self.git.command(list);
        list.env_remove("GIT_LITERAL_PATHSPECS").arg("--format=%x00%h %B");
        let listed = self.git.feed(&mut list, &input)?;
        // Each record ends with the line by which git starts the next.
        let records = listed.split_str("\0").skip(1).map(|record| {
            let record = record.trim_ascii_end();
            let is_header = |line: &[u8]| line.starts_with(b"commit ") && line.len() >= 47;
            let next = record.rsplit_once_str("\n").filter(|(_, last)| is_header(last));
            [b"commit ", next.map_or(record, |(own, _)| own).trim_ascii_end(), b"\n"].concat()
        });
        Ok(bstr::join("\n", records))
    }

    /// Starts to find out what has changed together with `paths` in the commits before the old side.
    pub fn history(&self, paths: Vec<PathBuf>) -> Option<JoinHandle<HashMap<PathBuf, f32>>> {
        let (git, old) = (self.unstaged_git.clone(), self.old.clone());
        let find = move || crate::history::changed_together(&git, &old, &paths).unwrap_or_default();
        std::thread::Builder::new().spawn(find).ok()
    }

    pub fn blobs(&self) -> Result<Blobs> {
        let mut git =
            self.git.command("cat-file --batch").stderr(Stdio::null()).spawn().at("git")?;
        let answers = BufReader::new(git.stdout.take().expect("stdout is piped"));
        Ok(Blobs { git, answers })
    }
}

/// Contents by their ids, from one git process.
pub struct Blobs {
    git: Child,
    answers: BufReader<ChildStdout>,
}

impl Blobs {
    /// The content or, if it has over `most` bytes, only its size.
    pub fn read(&mut self, side: &Side, most: u64) -> Result<Result<Vec<u8>, u64>> {
        let (name, mut header) = (&side.path, String::new());
        let requests = self.git.stdin.as_mut().expect("stdin is piped");
        requests.write_all(format!("{}\n", side.id).as_bytes()).at(name)?;
        self.answers.read_line(&mut header).at(name)?;
        let size = header.trim_end().split(' ').nth(2).and_then(|size| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| Error::at(name, "git does not have its content"))?;
        // A newline ends each answer.
        if size > most {
            std::io::copy(&mut (&mut self.answers).take(size + 1), &mut std::io::sink())
                .at(name)?;
            return Ok(Err(size));
        }
        let mut content = vec![0; size as usize + 1];
        self.answers.read_exact(&mut content).at(name)?;
        content.pop();
        Ok(Ok(content))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let _ = self.git.kill();
        let _ = self.git.wait();
    }
}
