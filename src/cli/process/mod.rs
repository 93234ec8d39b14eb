//! All that only the owner of a process may do.

pub mod detach;
pub mod exec;
pub mod memory;
pub mod signals;

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::path::{Path, PathBuf};

use base::system::fd::is_inherited;
use base::{At, Result};
use nix::sys::termios::tcgetsid;
use nix::unistd::{getsid, ttyname};

const TERMINAL: &str = "/dev/tty";

// The unwinder is linked in, since loading libgcc_s is a tenth of a quick run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Fills the numbers of closed standard descriptors, so that no file of ours lands on them.
/// To us and to a command that we start they still count as closed.
pub fn reserve_standard_descriptors() {
    for fd in 0..3 {
        if !is_inherited(fd) {
            // The lowest free number is `fd`. Opened the wrong way round, every use of it fails.
            let plug = File::options().read(fd != 0).write(fd == 0).open("/dev/null");
            let _ = plug.map(IntoRawFd::into_raw_fd);
        }
    }
}

pub fn replace_stdin(file: &File) -> Result<()> {
    nix::unistd::dup2_stdin(file).at("stdin")
}

/// After the context has used stdin up: the terminal, for an interactive command, if there is one.
pub fn replace_stdin_with_terminal() -> Result<()> {
    let open = |path: &Path| File::options().read(true).write(true).open(path);
    let own_name = terminal_name(io::stderr()).or_else(|| terminal_name(io::stdout()));
    let terminal = own_name.into_iter().chain([TERMINAL.into()]).find_map(|it| open(&it).ok());
    replace_stdin(&terminal.map_or_else(|| open("/dev/null".as_ref()), Ok).at("/dev/null")?)
}

/// The name of our controlling terminal, if `stream` is on it. macOS cannot poll `/dev/tty`.
fn terminal_name(stream: impl AsFd) -> Option<PathBuf> {
    let is_ours = tcgetsid(&stream).ok()? == getsid(None).ok()?;
    ttyname(stream).ok().filter(|name| is_ours && name != TERMINAL)
}
