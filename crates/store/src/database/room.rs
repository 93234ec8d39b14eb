//! The room on a store's disk.
//!
//! A write goes to the log first and to the file afterwards, so even one that frees space needs
//! some. A reserve beside the store holds enough for that.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use base::{At, Error};
use hash::Digest;
use nix::errno::Errno;

use super::connection::{RESERVE, beside, checkpoint};
use super::fault::Outcome;
use super::transaction::Transaction;
use super::waiting::Patience;

/// SQLite's index of the log, and a step that moves the largest chunk and all that points to it.
pub const RESERVED: u64 = 512 << 10;
/// More than SQLite's cache and the log's usual length together.
const PLENTY: u64 = 16 << 20;
/// What a commit adds to the log once the cache has been written out.
const LAST_PAGES: u64 = 16 << 10;

pub fn is_full(error: &Error) -> bool {
    error.is(ErrorKind::StorageFull) || error.is(ErrorKind::QuotaExceeded)
}

/// The bytes that this user may still write beside `file`. A disk that does not say has no end.
pub fn free(file: &Path) -> u64 {
    match nix::sys::statvfs::statvfs(file) {
        Ok(disk) if disk.blocks() > 0 => {
            let is_root = nix::unistd::geteuid().is_root();
            let blocks = if is_root { disk.blocks_free() } else { disk.blocks_available() };
            u64::try_from(u128::from(blocks) * disk.fragment_size() as u128).unwrap_or(u64::MAX)
        }
        _ => u64::MAX,
    }
}

/// Makes the reserve whole, or as large as the disk lets it be.
pub fn reserve(file: &Path) -> std::io::Result<()> {
    fill(&beside(file, RESERVE), RESERVED, 0o600)
}

/// Makes the file at `path` take at least `size` bytes of its disk.
pub fn fill(path: &Path, size: u64, mode: u32) -> std::io::Result<()> {
    let held = path.metadata().map_or(0, |reserve| reserve.len());
    if held >= size {
        return Ok(());
    }
    // Zeros would take no room on a disk that compresses.
    let noise = (held..size).step_by(32).flat_map(|at| Digest::of(&at.to_le_bytes()).0);
    let mut reserve = File::options().append(true).create(true).mode(mode).open(path)?;
    reserve.write_all(&noise.collect::<Vec<u8>>())
}

/// Whether a store or a remote of this size keeps a reserve. For a small one on a roomy disk, the
/// reserve would be a large part of all that it could give back.
pub fn needs_reserve(size: u64, free: u64) -> bool {
    size >= 8 << 20 || free < 256 << 20
}

/// Gives the reserve's room to the disk, and says whether there was any.
pub fn release(file: &Path) -> bool {
    std::fs::remove_file(beside(file, RESERVE)).is_ok()
}

impl Transaction<'_> {
    /// Nothing is added to a store that could not shrink afterwards.
    pub fn require_reserve(&self) -> Outcome<()> {
        let Some(file) = self.file else { return Ok(()) };
        if !needs_reserve(self.stored_bytes()?, free(file)) {
            return Ok(());
        }
        match reserve(file).at(self.place) {
            Err(error) if is_full(&error) => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// By how much `file` grows when the log, with this transaction, is moved into it.
    pub fn growth(&self, file: &Path) -> Outcome<u64> {
        let size = self.number("PRAGMA page_count")? * self.number("PRAGMA page_size")?;
        Ok(size.saturating_sub(file.metadata().at(self.place)?.len()))
    }

    /// Moves earlier commits from the log into `file`, if a write of `size` bytes may fill the disk.
    /// Afterwards the file could not grow for them, so the log could never be emptied.
    pub fn settle_log(&self, file: &Path, size: u64) -> Outcome<()> {
        if free(file) < size.saturating_mul(2).saturating_add(PLENTY) && self.growth(file)? > 0 {
            checkpoint(self.sql, Patience::None);
        }
        Ok(())
    }

    /// Refuses a write that fits in the log but not in the file too: the log could never be
    /// emptied, and would keep the disk full. `spilled` bytes are freed after the commit.
    ///
    /// Says whether the log's room should be given back at once.
    pub fn check_room(&self, file: &Path, spilled: u64) -> Outcome<bool> {
        self.require_reserve()?;
        let growth = self.growth(file)?;
        if free(file) >= growth + PLENTY {
            return Ok(growth > PLENTY);
        }
        self.sql.cache_flush()?;
        match growth == 0 || free(file).saturating_add(spilled) >= growth + LAST_PAGES {
            true => Ok(true),
            false => Err(Error::system(self.place, Errno::ENOSPC)
                .advise("while it is written, new content needs twice the room that it keeps")
                .into()),
        }
    }
}
