//! The old bytes of the files that replies have changed, kept so that a reply can be taken back.
//!
//! Each reply has a directory, named by its time. It holds `record`, and the old text of each change
//! under that change's number. `record` is written last, and before any file is touched.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use base::system::{dirs, disk};
use base::{At, Error, Kind, MaxBytes, Result};
use hash::Digest;
use serde::{Deserialize, Serialize};

use crate::apply;
use crate::plan::{Change, Plan};
use crate::target::Old;
use crate::tree::Tree;

/// The oldest replies are forgotten beyond these. The newest is kept whatever its size.
const MOST_REPLIES: usize = 100;
const MOST_BYTES: u64 = 256 << 20;
const RECORD: &str = "record";
const ELSEWHERE: &str = "set XDG_STATE_HOME to a directory with room for them";

pub struct History(PathBuf);

#[derive(Serialize, Deserialize)]
struct Record {
    root: Vec<u8>,
    /// How the names of the writer's drafts start.
    drafts: String,
    /// Those that the reply made, the outermost first.
    directories: Vec<Vec<u8>>,
    files: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: Vec<u8>,
    /// `None` where there was no file before, or none after.
    old_mode: Option<u32>,
    new_sum: Option<String>,
}

impl History {
    /// The user's own. Where that cannot be written, as in a container with no home directory, it
    /// is a private directory among the temporary files.
    pub fn of_user() -> Result<Self> {
        let user = nix::unistd::geteuid().as_raw();
        let is_usable = |dir: &PathBuf| {
            dirs::create_private(dir).is_ok()
                && dir.symlink_metadata().is_ok_and(|it| it.is_dir() && it.uid() == user)
                && nix::unistd::access(dir, nix::unistd::AccessFlags::W_OK).is_ok()
        };
        let spare = std::env::temp_dir().join(format!("ctxpipe-undo-{user}"));
        let dir = dirs::state()
            .map(|state| state.join("undo"))
            .into_iter()
            .chain([spare])
            .find(is_usable);
        dir.map(Self).ok_or_else(|| {
            Error::new("there is no place to keep the old files in").advise(ELSEWHERE)
        })
    }

    /// Carries out `plan`, and keeps what it replaces. After an error the directory is as it was.
    /// The caller should hold back signals meanwhile.
    pub fn apply(&self, plan: &Plan) -> Result<()> {
        let (root, kept) = (&plan.root, self.0.join(&plan.id));
        let is_missing = |it: &&Path| !it.as_os_str().is_empty() && it.symlink_metadata().is_err();
        let missing: Vec<&Path> = root.ancestors().take_while(is_missing).collect();
        let mut result = fs::create_dir_all(root).at(root);
        if !plan.changes.is_empty() {
            let keep =
                |()| write_record(&kept, plan).at(&self.0).map_err(|it| it.advise(ELSEWHERE));
            result = result.and_then(keep).and_then(|()| apply::write(plan));
        }
        if result.is_err() {
            let _ = fs::remove_dir_all(&kept);
            missing.iter().for_each(|made| _ = fs::remove_dir(made));
        }
        result.map(|()| self.prune())
    }

    /// Forgets the replies that are past the limits.
    fn prune(&self) {
        let size = |dir: &Path| -> u64 {
            let files = fs::read_dir(dir).into_iter().flatten().flatten();
            files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
        };
        let mut bytes = 0;
        for (age, dir) in self.replies().iter().enumerate() {
            bytes += size(dir);
            if age > 0 && (age >= MOST_REPLIES || bytes > MOST_BYTES) {
                let _ = fs::remove_dir_all(dir);
            }
        }
    }

    /// The newest first.
    fn replies(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut replies: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        replies.sort_by(|one, other| other.cmp(one));
        replies
    }

    /// Takes back the last reply that wrote below `dir`, and gives what that changed. A file that
    /// the reply had not reached when it was cut short is left as it is.
    pub fn undo(&self, dir: &Path) -> Result<Plan> {
        let here = dir.canonicalize().at(dir)?;
        let last = self.replies().into_iter().find_map(|kept| {
            let record: Record = serde_json::from_slice(&fs::read(kept.join(RECORD)).ok()?).ok()?;
            let root = Path::new(OsStr::from_bytes(&record.root));
            let is_below = |it: &Entry| root.join(OsStr::from_bytes(&it.path)).starts_with(&here);
            record.files.iter().any(is_below).then_some((kept, record))
        });
        let (kept, record) = last.ok_or_else(|| {
            Error::at(dir, "no reply that was written here is kept").of_kind(Kind::No)
        })?;
        let root = Path::new(OsStr::from_bytes(&record.root));
        let (mut tree, mut plan) = (Tree::open(root).at(root)?, Plan::new(root));
        for (number, Entry { path, old_mode, new_sum }) in record.files.iter().enumerate() {
            let place = root.join(OsStr::from_bytes(path));
            let now = Old::read(&mut tree, path, place.as_os_str(), MaxBytes::UNLIMITED)?;
            let before = kept.join(number.to_string());
            let before = old_mode.map(|_| fs::read(&before).at(&before)).transpose()?;
            let is_as_written = now.as_ref().map(|it| Digest::of(&it.text).to_string()) == *new_sum;
            if is_as_written {
                plan.changes.push(Change {
                    path: path.clone(),
                    old: now,
                    new: before,
                    mode: *old_mode,
                });
            } else if now.map(|it| it.text) != before {
                let error = Error::at(&place, "it has changed since the reply was written");
                return Err(error.advise("nothing is taken back"));
            }
        }
        apply::write(&plan)?;
        let paths = record.files.iter().map(|entry| &*entry.path);
        apply::tidy(&mut tree, &record.drafts, paths, &record.directories);
        fs::remove_dir_all(&kept).at(&kept).map(|()| plan)
    }
}

fn write_record(dir: &Path, plan: &Plan) -> std::io::Result<()> {
    let write = |name: &str, bytes: &[u8]| {
        let mut file =
            File::options().write(true).create_new(true).mode(0o600).open(dir.join(name))?;
        file.write_all(bytes).and_then(|()| disk::sync_data(&file))
    };
    dirs::create_private(dir)?;
    let root = plan.root.canonicalize()?;
    let (mut files, mut directories) = (Vec::new(), std::collections::BTreeSet::new());
    for (number, change) in plan.changes.iter().enumerate() {
        change.old.iter().try_for_each(|old| write(&number.to_string(), &old.text))?;
        let is_missing =
            |it: &&[u8]| change.old.is_none() && !root.join(OsStr::from_bytes(it)).exists();
        directories
            .extend(crate::path::directories(&change.path).filter(is_missing).map(<[u8]>::to_vec));
        let new_sum = change.new.as_ref().map(|new| Digest::of(new).to_string());
        files.push(Entry { path: change.path.clone(), old_mode: change.old_mode(), new_sum });
    }
    let (root, directories) = (root.as_os_str().as_bytes().to_vec(), Vec::from_iter(directories));
    write(
        RECORD,
        &serde_json::to_vec(&Record { root, drafts: plan.id.clone(), directories, files })?,
    )
}
