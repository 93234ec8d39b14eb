//! Carrying out a plan: all of it, or none.
//!
//! Every new text is written beside its place first. Then each is renamed into place, while the old
//! file keeps a second name until the last rename has worked.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

use base::output::created::PREFIX;
use base::system::disk;
use base::{At, Error, Result};
use nix::fcntl::{AtFlags, OFlag, openat, renameat};
use nix::sys::stat::Mode;
use nix::unistd::{UnlinkatFlags, linkat, unlinkat};

use crate::plan::{Change, Plan};
use crate::tree::Tree;

/// After an error the directory is as it was. The caller should hold back signals meanwhile.
pub fn write(plan: &Plan) -> Result<()> {
    Writer::new(Tree::open(&plan.root).at(&plan.root)?, &plan.id).write(&plan.changes)
}

/// Removes what the plan `id` left beside `paths` if it was cut short, and then those of the
/// `directories` that are empty.
pub fn tidy<'a>(
    tree: &mut Tree,
    id: &str,
    paths: impl Iterator<Item = &'a [u8]>,
    directories: &[Vec<u8>],
) {
    for (index, path) in paths.enumerate() {
        let (draft, kept) = names(id, index);
        [draft, kept].iter().for_each(|name| remove_beside(tree, path, name));
    }
    for directory in directories.iter().rev() {
        if let Ok((at, name)) = tree.enter(directory) {
            let _ = unlinkat(at, name, UnlinkatFlags::RemoveDir);
        }
    }
}

/// Of a change's draft, and of the file that it replaces.
fn names(id: &str, index: usize) -> (String, String) {
    (format!("{PREFIX}{id}-{index}.new"), format!("{PREFIX}{id}-{index}.old"))
}

fn remove_beside(tree: &mut Tree, path: &[u8], name: &str) {
    if let Ok((at, _)) = tree.enter(path) {
        let _ = unlinkat(at, name, UnlinkatFlags::NoRemoveDir);
    }
}

struct Writer<'a> {
    tree: Tree,
    id: &'a str,
    directories: Vec<Vec<u8>>,
    /// How many of the changes have a draft, and how many are in place.
    drafted: usize,
    placed: usize,
}

impl<'a> Writer<'a> {
    fn new(tree: Tree, id: &'a str) -> Self {
        Self { tree, id, directories: Vec::new(), drafted: 0, placed: 0 }
    }

    fn write(mut self, changes: &[Change]) -> Result<()> {
        let result = (changes.iter().try_for_each(|it| self.draft(it).at(place(it))))
            .and_then(|()| changes.iter().try_for_each(|it| self.put_in_place(it).at(place(it))));
        if let Err(error) = result {
            return Err(self.undo(changes, error));
        }
        for (index, change) in changes.iter().enumerate().filter(|(_, it)| !it.is_new()) {
            remove_beside(&mut self.tree, &change.path, &names(self.id, index).1);
        }
        Ok(())
    }

    fn draft(&mut self, change: &Change) -> io::Result<()> {
        let (Some(text), Some(mode)) = (&change.new, change.new_mode()) else {
            self.drafted += 1;
            return Ok(());
        };
        self.tree.make_way(&change.path, &mut self.directories)?;
        let (draft, _) = names(self.id, self.drafted);
        let flags = OFlag::O_WRONLY | OFlag::O_CREAT | OFlag::O_EXCL | OFlag::O_CLOEXEC;
        // A mode that came from a file has the file's type in it. Any other goes through the umask.
        let is_inherited = mode > 0o7777;
        let first_mode = Mode::from_bits_truncate(if is_inherited { 0o600 } else { mode as _ });
        let mut file =
            File::from(openat(self.tree.enter(&change.path)?.0, &*draft, flags, first_mode)?);
        self.drafted += 1;
        file.write_all(text)?;
        if let Some(old) = change.old.as_ref().map(|old| &old.metadata) {
            // Only root can keep another's ownership; anyone can keep a group that they are in.
            let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&file, None, Some(old.gid())));
        }
        if is_inherited {
            // A text that is not trusted does not get set-user-ID or set-group-ID.
            file.set_permissions(Permissions::from_mode(mode & 0o1777))?;
            // A crash must not leave an empty file where there was a good one.
            disk::sync_data(&file)?;
        }
        Ok(())
    }

    fn put_in_place(&mut self, change: &Change) -> io::Result<()> {
        let (draft, kept) = names(self.id, self.placed);
        let (at, name) = self.tree.enter(&change.path)?;
        if change.is_new() || change.is_deletion() {
            match change.is_new() {
                true => renameat(at, &*draft, at, name)?,
                false => renameat(at, name, at, &*kept)?,
            }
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
            let (draft, kept) = names(self.id, index);
            remove_beside(&mut self.tree, &change.path, &draft);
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
                (Ok(()), _) => remove_beside(&mut self.tree, &change.path, &kept),
                (Err(_), Some(_)) => error = error.advise(format!("the old {name} is now {kept}")),
                (Err(_), None) => {
                    error = error.advise(format!("{name} could not be removed again"))
                }
            }
        }
        tidy(&mut self.tree, self.id, std::iter::empty(), &self.directories);
        error
    }
}

fn place(change: &Change) -> &OsStr {
    OsStr::from_bytes(&change.path)
}
