//! All that only the owner of a process may do.

pub mod detach;
pub mod exec;
pub mod memory;
pub mod signals;

use std::fs::File;
use std::os::fd::IntoRawFd;

use base::system::fd::is_inherited;
use base::{At, Result};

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
    let open = |path: &str| File::options().read(true).write(true).open(path);
    replace_stdin(&open("/dev/tty").or_else(|_| open("/dev/null")).at("/dev/null")?)
}
