//! Taking a socket's path.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use base::output::created::{Created, parent_of};
use base::system::dirs;
use base::{At, Error, Result};

use crate::remedy::Remedy;

pub fn default_socket() -> Result<PathBuf> {
    let socket = dirs::runtime().or_else(dirs::data).map(|dir| dir.join("store.sock"));
    socket.ok_or_else(|| Error::new("HOME is not set").suggest(Remedy::NameSocket))
}

/// A socket of mode 0600 at `path`, in place of a stale one.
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
    let bound = Created::new(path, |path| UnixListener::bind(path)).at(path)?;
    // The umask belongs to the whole process, so the mode is set afterwards. Another user who
    // connects before that is turned away like any other.
    fs::set_permissions(path, fs::Permissions::from_mode(0o600)).at(path)?;
    Ok(bound)
}
