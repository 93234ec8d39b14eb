//! `serve` and `mount`, which go on until a signal stops them.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use base::{At, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use store::{Mount, Server, Service};

use crate::cli::flags::OutputFlag;
use crate::cli::process::signals::Stop;
use crate::cli::progress;

pub fn serve(server: Server, socket: Option<PathBuf>, output: OutputFlag) -> Result<()> {
    let socket = socket.map_or_else(store::default_socket, Ok)?;
    let address = std::path::absolute(&socket).at(&socket)?;
    // Each client takes several descriptors.
    if let Ok((_, most)) = getrlimit(Resource::RLIMIT_NOFILE) {
        let _ = setrlimit(Resource::RLIMIT_NOFILE, most, most);
    }
    let service = stopped_by_signal(|| server.start(&socket))?;
    output.put(&[b"unix:", address.as_os_str().as_bytes(), b"\n"].concat())?;
    service.wait()
}

pub fn mount(mount: Mount) -> Result<()> {
    stopped_by_signal(|| mount.start())?.wait()
}

fn stopped_by_signal(start: impl FnOnce() -> Result<Service>) -> Result<Service> {
    progress::stop();
    // First, so that the service's threads hold the signals back too.
    let signals = Stop::hold()?;
    let service = start()?;
    let stopper = service.stopper();
    signals.on_signal(move || stopper.stop())?;
    Ok(service)
}
