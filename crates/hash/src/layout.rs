//! How the verified cache lies on the disk, and pruning it, which never fails a run.
//!
//! ```text
//! ROOT/SOURCE/                  a hash of the source's absolute path; locked while in use
//! ROOT/SOURCE/last              a link to the version that was handed out last
//! ROOT/SOURCE/VERSION/NAME      the copy; VERSION starts its digest
//! ROOT/SOURCE/VERSION/NAME.sha256    its check list; its time is when it was last handed out
//! ```

use std::ffi::OsStr;
use std::fs::{self, DirEntry, File};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use base::output::created;
use nix::libc;

pub const SOURCE_DIGITS: usize = 16;
pub const VERSION_DIGITS: usize = 32;
pub const LAST: &str = "last";

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A source's last copy stands in when the source is unreadable, so it is kept for longer.
const KEEP_LAST: Duration = DAY.saturating_mul(30);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(60 * 60);
/// Its time is that of the last sweep.
const STAMP: &str = ".pruned";

/// Opens and locks a directory that no other user can have prepared.
pub fn lock_own(dir: &Path) -> io::Result<File> {
    let file =
        File::options().read(true).custom_flags(libc::O_DIRECTORY | libc::O_NOFOLLOW).open(dir)?;
    if file.metadata()?.uid() != nix::unistd::geteuid().as_raw() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "belongs to another user"));
    }
    file.lock()?;
    match file.metadata()?.nlink() {
        0 => Err(ErrorKind::NotFound.into()),
        _ => Ok(file),
    }
}

/// Prunes one source's directory, which the caller has locked.
pub fn prune_source(dir: &Path) {
    let last = fs::read_link(dir.join(LAST)).unwrap_or_default();
    for entry in entries(dir) {
        let (name, path) = (entry.file_name(), entry.path());
        let keep_for = if name == last { KEEP_LAST } else { DAY };
        if is_draft(&name) {
            let _ = fs::remove_file(path); // of a run that was killed
        } else if is_hex(&name, VERSION_DIGITS)
            && !entries(&path).any(|file| is_within(&file.path(), keep_for))
        {
            let _ = fs::remove_dir_all(path);
        }
    }
}

/// Prunes every source, unless that was done lately.
pub fn prune_all(root: &Path) {
    let stamp = root.join(STAMP);
    if is_within(&stamp, BETWEEN_SWEEPS) {
        return;
    }
    let mut options = File::options();
    options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW);
    if options.open(stamp).and_then(|stamp| stamp.set_modified(SystemTime::now())).is_err() {
        return;
    }
    for entry in entries(root).filter(|entry| is_hex(&entry.file_name(), SOURCE_DIGITS)) {
        let dir = entry.path();
        let Ok(_lock) = lock_own(&dir) else { continue };
        prune_source(&dir);
        let link = dir.join(LAST);
        if link.is_symlink() && !link.exists() {
            let _ = fs::remove_file(link).and_then(|()| fs::remove_dir(&dir));
        }
    }
}

/// Whether `root` holds nothing but what a cache holds.
pub fn is_all_ours(root: &Path) -> bool {
    entries(root).map(|entry| entry.file_name()).all(|name| {
        is_hex(&name, SOURCE_DIGITS) || is_draft(&name) || name == STAMP || name == ".gitignore"
    })
}

fn entries(dir: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(dir).into_iter().flatten().flatten()
}

fn is_hex(name: &OsStr, digits: usize) -> bool {
    name.len() == digits && name.as_bytes().iter().all(u8::is_ascii_hexdigit)
}

fn is_draft(name: &OsStr) -> bool {
    name.as_bytes().starts_with(created::PREFIX.as_bytes())
}

/// Whether `path` was changed within `span`, or in what this clock calls the future.
fn is_within(path: &Path, span: Duration) -> bool {
    let modified = fs::symlink_metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| !time.elapsed().is_ok_and(|age| age > span))
}
