//! Making a file outlast a crash.
//!
//! On macOS both of the standard library's calls are `F_FULLFSYNC`, which SMB, NTFS and WebDAV
//! volumes refuse. `fsync` is the most that they offer.

use std::fs::File;
use std::io;

use nix::libc::{EINVAL, ENOTSUP, ENOTTY};

pub fn sync_data(file: &File) -> io::Result<()> {
    file.sync_data().or_else(|error| fsync_if_refused(file, error))
}

pub fn sync_all(file: &File) -> io::Result<()> {
    file.sync_all().or_else(|error| fsync_if_refused(file, error))
}

/// Any other error stands, since a second try can succeed though the data is lost.
fn fsync_if_refused(file: &File, error: io::Error) -> io::Result<()> {
    match error.raw_os_error() {
        Some(ENOTSUP | EINVAL | ENOTTY) => Ok(nix::unistd::fsync(file)?),
        _ => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use nix::libc::{EIO, ENOSPC};

    use super::*;

    #[test]
    fn a_refusal_is_tried_again_and_a_failure_is_not() {
        let file = tempfile::tempfile().unwrap();
        let after = |errno| fsync_if_refused(&file, io::Error::from_raw_os_error(errno));
        after(ENOTSUP).unwrap();
        for errno in [EIO, ENOSPC] {
            assert_eq!(after(errno).unwrap_err().raw_os_error(), Some(errno));
        }
    }
}
