//! Taking a socket's path.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use base::output::created::{Created, parent_of};
use base::system::dirs;
use base::{At, Error, Result};
use nix::sys::stat::{Mode, umask};

/// A socket of mode 0600 at `path`, in place of a stale one. There must be only one thread.
pub fn listen(path: &Path) -> Result<(Created, UnixListener)> {
    let dir = parent_of(path);
    dirs::create_private(&dir).at(&dir)?;
    // Of two servers that start together, the second must not take the first's socket for stale.
    let _turn = File::open(&dir).and_then(|dir| dir.lock().map(|()| dir));
    match fs::symlink_metadata(path) {
        Ok(there) if !there.file_type().is_socket() => {
            return Err(Error::at(path, "exists, and is not a socket"));
        }
        Ok(_) => match UnixStream::connect(path) {
            Ok(_) => return Err(Error::at(path, "a server is listening here already")),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
                fs::remove_file(path).at(path)?;
            }
            Err(error) => return Err(error).at(path),
        },
        Err(_) => {}
    }
    let before = umask(Mode::from_bits_truncate(0o177));
    let bound = Created::new(path, |path| UnixListener::bind(path));
    umask(before);
    bound.at(path)
}
