//! Carrying out a plan: all of it, or none.
//!
//! Every new text is written beside its place first. Then each is renamed into place, while the old
//! file keeps a second name until the last rename has worked.

use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use base::output::created::PREFIX;
use base::system::disk;
use base::{At, Error, Result};
use nix::fcntl::{AtFlags, OFlag, openat, renameat};
use nix::sys::stat::Mode;
use nix::unistd::{UnlinkatFlags, linkat, unlinkat};

use crate::plan::{Change, Plan};
use crate::tree::Tree;

/// After an error the directory is as it was. The caller should hold back signals meanwhile.
pub fn apply(plan: &Plan) -> Result<()> {
    let root = &plan.root;
    let is_missing = |it: &&Path| !it.as_os_str().is_empty() && it.symlink_metadata().is_err();
    let missing: Vec<&Path> = root.ancestors().take_while(is_missing).collect();
    let result = (fs::create_dir_all(root).and_then(|()| Tree::open(root)).at(root))
        .and_then(|tree| Writer::new(tree).write(&plan.changes));
    if result.is_err() {
        missing.iter().for_each(|made| _ = fs::remove_dir(made));
    }
    result
}

struct Writer {
    tree: Tree,
    /// How the names of this run's own files start.
    prefix: String,
    directories: Vec<Vec<u8>>,
    /// How many of the changes have a draft, and how many are in place.
    drafted: usize,
    placed: usize,
}

impl Writer {
    fn new(tree: Tree) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let prefix = format!("{PREFIX}{:x}-{now:x}", std::process::id());
        Self { tree, prefix, directories: Vec::new(), drafted: 0, placed: 0 }
    }

    /// Of a change's draft, and of the file that it replaces.
    fn names(&self, index: usize) -> (String, String) {
        (format!("{}-{index}.new", self.prefix), format!("{}-{index}.old", self.prefix))
    }

    fn write(mut self, changes: &[Change]) -> Result<()> {
        let result = (changes.iter().try_for_each(|it| self.draft(it).at(place(it))))
            .and_then(|()| changes.iter().try_for_each(|it| self.put_in_place(it).at(place(it))));
        if let Err(error) = result {
            return Err(self.undo(changes, error));
        }
        for (index, change) in changes.iter().enumerate().filter(|(_, it)| !it.is_new()) {
            self.remove_beside(change, &self.names(index).1);
        }
        Ok(())
    }

    fn draft(&mut self, change: &Change) -> io::Result<()> {
        self.tree.make_way(&change.path, &mut self.directories)?;
        let (draft, _) = self.names(self.drafted);
        let flags = OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_EXCL | OFlag::O_CLOEXEC;
        let mode = Mode::from_bits_truncate(if change.is_new() { 0o666 } else { 0o600 });
        let mut file = File::from(openat(self.tree.enter(&change.path)?.0, &*draft, flags, mode)?);
        self.drafted += 1;
        file.write_all(&change.new)?;
        let Some(old) = change.old.as_ref().map(|old| &old.metadata) else { return Ok(()) };
        // Only root can keep another's ownership; anyone can keep a group that they are in.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
        // A text that is not trusted does not get set-user-ID or set-group-ID.
        file.set_permissions(Permissions::from_mode(old.mode() & 0o1777))?;
        // A crash must not leave an empty file where there was a good one.
        disk::sync_data(&file)
    }

    fn put_in_place(&mut self, change: &Change) -> io::Result<()> {
        let (draft, kept) = self.names(self.placed);
        let (at, name) = self.tree.enter(&change.path)?;
        if change.is_new() {
            renameat(at, &*draft, at, name)?;
            self.placed += 1;
            return Ok(());
        }
        // With a link the name is never missing. Some file systems have none.
        linkat(at, name, at, kept.as_bytes(), AtFlags::empty())
            .or_else(|_| renameat(at, name, at, &*kept))?;
        self.placed += 1;
        Ok(renameat(at, &*draft, at, name)?)
    }

    fn undo(&mut self, changes: &[Change], mut error: Error) -> Error {
        for (index, change) in changes[..self.drafted].iter().enumerate().rev() {
            let (draft, kept) = self.names(index);
            self.remove_beside(change, &draft);
            if index >= self.placed {
                continue;
            }
            let restored = self.tree.enter(&change.path).and_then(|(at, name)| match change.old {
                Some(_) => Ok(renameat(at, &*kept, at, name)?),
                None => Ok(unlinkat(at, name, UnlinkatFlags::NoRemoveDir)?),
            });
            let name = base::text::name(place(change));
            match (restored, &change.old) {
                // A rename between two links to one file leaves both.
                (Ok(()), _) => self.remove_beside(change, &kept),
                (Err(_), Some(_)) => error = error.advise(format!("the old {name} is now {kept}")),
                (Err(_), None) => {
                    error = error.advise(format!("{name} could not be removed again"))
                }
            }
        }
        for directory in self.directories.iter().rev() {
            if let Ok((at, name)) = self.tree.enter(directory) {
                let _ = unlinkat(at, name, UnlinkatFlags::RemoveDir);
            }
        }
        error
    }

    fn remove_beside(&mut self, change: &Change, name: &str) {
        if let Ok((at, _)) = self.tree.enter(&change.path) {
            let _ = unlinkat(at, name, UnlinkatFlags::NoRemoveDir);
        }
    }
}

fn place<'a>(change: &'a Change) -> &'a OsStr {
    OsStr::from_bytes(&change.path)
}
