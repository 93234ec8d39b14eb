//! Removing old versions from the verified cache. It does what it can, and never fails a run.

use std::ffi::OsStr;
use std::fs::{self, DirEntry, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use base::output::created;

use crate::layout::{LAST, SOURCE_DIGITS, VERSION_DIGITS, lock_own};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// A source's last copy stands in when the source is unreadable, so it is kept for longer.
const KEEP_LAST: Duration = DAY.saturating_mul(30);
const BETWEEN_SWEEPS: Duration = Duration::from_secs(60 * 60);
/// Its time is that of the last sweep.
const STAMP: &str = ".pruned";

/// Prunes one source's directory, which the caller has locked.
pub fn versions(dir: &Path) {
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
pub fn now_and_then(root: &Path) {
    let stamp = root.join(STAMP);
    if is_within(&stamp, BETWEEN_SWEEPS) {
        return;
    }
    let mut options = File::options();
    options.append(true).create(true).mode(0o600).custom_flags(nix::libc::O_NOFOLLOW);
    if options.open(stamp).and_then(|stamp| stamp.set_modified(SystemTime::now())).is_err() {
        return;
    }
    for entry in entries(root).filter(|entry| is_hex(&entry.file_name(), SOURCE_DIGITS)) {
        let dir = entry.path();
        let Ok(_lock) = lock_own(&dir) else { continue };
        versions(&dir);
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
