//! Listening on a socket and admitting clients, until the server is stopped.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::net::Shutdown;
use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread::{self, Scope};
use std::time::Duration;

use base::output::created::{Created, parent_of};
use base::system::{dirs, fd};
use base::{At, Error, MaxBytes, Result, Watcher};
use nix::poll::PollFlags;

use super::methods::{Backend, Methods};
use super::session;
use crate::database::Database;
use crate::location::Location;
use crate::rpc::{self, Failure};
use crate::service::Service;
use crate::store::Remedy;

/// How often to check for a stop, and to try again when descriptors have run out.
const PAUSE_MS: u16 = 100;

pub struct Server {
    backend: Backend,
    limit: MaxBytes,
    watcher: Watcher,
}

impl Server {
    pub fn in_memory(limit: MaxBytes, watcher: &Watcher) -> Self {
        let backend = Backend::Memory(Box::new(Mutex::new(Database::in_memory(limit, watcher))));
        Self { backend, limit, watcher: watcher.clone() }
    }

    pub fn of(location: Location, limit: MaxBytes, watcher: &Watcher) -> Result<Self> {
        let Location::File(path) = &location else {
            return Err(
                Error::new("the store is a server already").suggest(Remedy::ServeFileOrMemory)
            );
        };
        location.open(limit, watcher).check()?;
        Ok(Self { backend: Backend::File(path.clone()), limit, watcher: watcher.clone() })
    }

    /// Serves until it is stopped. Clients can connect as soon as this returns.
    pub fn start(self, socket: &Path) -> Result<Service> {
        let (created, listener) = listen(socket)?;
        let (is_stopping, (ended, outcome)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
        let flag = Arc::clone(&is_stopping);
        let serve = move || ended.send(self.serve(created, listener, &flag));
        thread::Builder::new().spawn(serve).at(socket)?;
        Ok(Service::new(move || is_stopping.store(true, Ordering::Relaxed), outcome))
    }

    fn serve(
        &self,
        created: Created,
        listener: UnixListener,
        is_stopping: &AtomicBool,
    ) -> Result<()> {
        thread::scope(|scope| {
            let (mut clients, mut result): (Vec<Weak<UnixStream>>, Result<()>) =
                (Vec::new(), Ok(()));
            while result.is_ok() && !is_stopping.load(Ordering::Relaxed) {
                clients.retain(|client| client.strong_count() > 0);
                result =
                    self.admit(&listener, scope).map(|new| clients.extend(new)).at(created.path());
            }
            drop((created, listener));
            // Each thread finishes the request that it is at, and closes the database.
            for client in clients.iter().filter_map(Weak::upgrade) {
                let _ = client.shutdown(Shutdown::Both);
            }
            result
        })
    }

    fn admit<'scope>(
        &'scope self,
        listener: &UnixListener,
        scope: &'scope Scope<'scope, '_>,
    ) -> std::io::Result<Option<Weak<UnixStream>>> {
        if !fd::is_ready(listener, PollFlags::POLLIN, PAUSE_MS)? {
            return Ok(None);
        }
        let Ok((mut client, _)) = listener.accept() else {
            thread::sleep(Duration::from_millis(PAUSE_MS.into()));
            return Ok(None);
        };
        if !rpc::is_own_user(&client) {
            let refusal = Failure::new(rpc::TROUBLE, "the server admits only its own user");
            let _ = client.write_all((session::response(None, Err(refusal)) + "\n").as_bytes());
            return Ok(None);
        }
        let client = Arc::new(client);
        let handle = Arc::downgrade(&client);
        // A client that no thread can be had for, or that leaves early, is simply let go.
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            let methods = Methods::new(&self.backend, self.limit, &self.watcher);
            session::serve(&client, methods, self.limit, &self.watcher)
        });
        Ok(Some(handle))
    }
}

pub fn default_socket() -> Result<PathBuf> {
    let socket = dirs::runtime().or_else(dirs::data).map(|dir| dir.join("store.sock"));
    socket.ok_or_else(|| Error::new("HOME is not set").suggest(Remedy::NameSocket))
}

/// A socket of mode 0600 at `path`, in place of a stale one.
fn listen(path: &Path) -> Result<(Created, UnixListener)> {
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
