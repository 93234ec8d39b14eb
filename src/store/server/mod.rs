//! The server: a thread for each client, so that none holds up another.

mod methods;
mod session;
mod socket;

use std::io::Write;
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, Scope};
use std::time::Duration;

use base::system::{dirs, fd};
use base::{At, Error, MaxBytes, Result};
use methods::{Backend, Methods};
use nix::poll::PollFlags;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use super::Location;
use super::database::Database;
use super::rpc::{self, Failure};
use crate::cli::process::signals::Stop;
use crate::cli::progress;

/// How long a stop, or a shortage of descriptors, is left unattended.
const PAUSE_MS: u16 = 100;

pub struct Server {
    backend: Backend,
    limit: MaxBytes,
}

pub fn default_socket() -> Result<PathBuf> {
    let socket = dirs::runtime().or_else(dirs::data).map(|dir| dir.join("store.sock"));
    socket.ok_or_else(|| Error::new("HOME is not set").advise("try --socket PATH"))
}

impl Server {
    pub fn in_memory(limit: MaxBytes) -> Self {
        Self { backend: Backend::Memory(Box::new(Mutex::new(Database::in_memory(limit)))), limit }
    }

    pub fn of(location: Location, limit: MaxBytes) -> Result<Self> {
        let Location::File(path) = location else {
            return Err(Error::new("the store is a server already")
                .advise("name a file with --store, or use --memory"));
        };
        Location::File(path.clone()).open(limit).check()?;
        Ok(Self { backend: Backend::File(path), limit })
    }

    /// Serves until a signal asks for a stop. `ready` is called once clients can connect.
    pub fn run(&self, socket: &Path, ready: impl FnOnce() -> Result<()>) -> Result<()> {
        static IS_STOPPING: AtomicBool = AtomicBool::new(false);
        progress::stop();
        if let Ok((_, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
            let _ = setrlimit(Resource::RLIMIT_NOFILE, most, most);
        }
        let stop = Stop::hold()?;
        let (created, listener) = socket::listen(socket)?;
        stop.on_signal(|| IS_STOPPING.store(true, Ordering::Relaxed))?;
        ready()?;
        thread::scope(|scope| {
            let (mut clients, mut result): (Vec<Weak<UnixStream>>, Result<()>) =
                (Vec::new(), Ok(()));
            while result.is_ok() && !IS_STOPPING.load(Ordering::Relaxed) {
                clients.retain(|client| client.strong_count() > 0);
                result = self.admit(&listener, scope).map(|new| clients.extend(new)).at(socket);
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
        if fd::events(listener, PollFlags::POLLIN, PAUSE_MS)?.is_empty() {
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
            session::serve(&client, Methods::new(&self.backend, self.limit), self.limit)
        });
        Ok(Some(handle))
    }
}
