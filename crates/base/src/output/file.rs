//! Where a tool's data goes: stdout, or a file that is replaced whole or not at all.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, IoSlice, IsTerminal};
use std::os::unix::fs::{FileExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::sys::stat::futimens;
use nix::sys::time::TimeSpec;

use super::created::{Draft, parent_of};
use crate::system::{disk, fd};
use crate::{At, BLOCK, Event, Result, Watcher};

/// Unbuffered output. Dropped without `finish`, it leaves the file as it was.
#[derive(Debug)]
pub struct Output {
    name: OsString,
    file: File,
    /// Told before each write, if this is a terminal.
    watcher: Watcher,
    replacing: Option<Replacing>,
}

#[derive(Debug)]
struct Replacing {
    draft: Draft,
    target: PathBuf,
}

impl Output {
    pub fn open(operand: &OsStr, watcher: &Watcher) -> Result<Self> {
        let (name, inherited) = match operand == "-" {
            true => (OsStr::new("stdout"), Some(1)),
            false => (operand, fd::named_by(operand)),
        };
        let (file, replacing) = match inherited {
            Some(inherited) => (fd::duplicate(inherited).at(name)?, None),
            None => open_path(Path::new(operand)).at(name)?,
        };
        let watcher = if file.is_terminal() { watcher.clone() } else { Watcher::default() };
        Ok(Self { name: name.to_owned(), watcher, file, replacing })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_parts(&mut [IoSlice::new(bytes)])
    }

    pub fn write_parts(&mut self, parts: &mut [IoSlice]) -> Result<()> {
        self.watcher.tell(Event::Interruption);
        fd::write_parts(&self.file, parts).at(&self.name)
    }

    /// Puts the new file in place, unless the old one has the same bytes.
    pub fn finish(self) -> Result<()> {
        let Some(Replacing { draft, target }) = self.replacing else { return Ok(()) };
        if has_same_bytes(&self.file, &target).unwrap_or(false) {
            return Ok(());
        }
        // Some file systems report a full disk only now, and a crash must not leave an empty file.
        disk::sync_data(&self.file)
            .and_then(|()| draft.keep_as(&self.file, &target))
            .at(&self.name)?;
        // The rename has touched the directory, which `make` may hold this file against.
        let _ = futimens(&self.file, &TimeSpec::UTIME_NOW, &TimeSpec::UTIME_NOW);
        Ok(())
    }
}

fn open_path(path: &Path) -> io::Result<(File, Option<Replacing>)> {
    let old: Option<Metadata> = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Ok((File::options().write(true).open(path)?, None)),
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = behind_links(path)?;
    let (draft, file) =
        Draft::new_in(&parent_of(&target), if old.is_some() { 0o600 } else { 0o666 })?;
    if let Some(old) = old {
        // Only root can keep another's ownership; anyone can keep a group that they are in.
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
        file.set_permissions(old.permissions())?;
    }
    Ok((file, Some(Replacing { draft, target })))
}

/// Follows symbolic links, even to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        match fs::read_link(&path) {
            Ok(next) => path = parent_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(Errno::ELOOP.into())
}

fn has_same_bytes(new: &File, old: &Path) -> io::Result<bool> {
    let (old, size) = (File::open(old)?, new.metadata()?.len());
    if old.metadata()?.len() != size {
        return Ok(false);
    }
    let (mut ours, mut theirs) = (vec![0; BLOCK], vec![0; BLOCK]);
    for offset in (0..size).step_by(BLOCK) {
        let count = (size - offset).min(BLOCK as u64) as usize;
        new.read_exact_at(&mut ours[..count], offset)?;
        old.read_exact_at(&mut theirs[..count], offset)?;
        if ours[..count] != theirs[..count] {
            return Ok(false);
        }
    }
    Ok(true)
}
