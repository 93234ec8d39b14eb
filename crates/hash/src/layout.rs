//! How the verified cache lies on the disk.
//!
//! ```text
//! ROOT/SOURCE/                  a hash of the source's absolute path; locked while in use
//! ROOT/SOURCE/last              a link to the version that was handed out last
//! ROOT/SOURCE/VERSION/NAME      the copy; VERSION starts its digest
//! ROOT/SOURCE/VERSION/NAME.sha256    its check list; its time is when it was last handed out
//! ```

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use nix::libc;

pub const SOURCE_DIGITS: usize = 16;
pub const VERSION_DIGITS: usize = 32;
pub const LAST: &str = "last";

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
