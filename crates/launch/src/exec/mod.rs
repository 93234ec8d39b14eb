//! What a kernel lets into `execve`, and the sum for one command line.

mod limits;
mod program;

use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::Error;
use nix::errno::Errno;

pub use limits::{Limits, Usage};
pub use program::{Program, SHELL};

/// A command that is ready to start but for its arguments.
#[derive(Clone, Debug)]
pub struct Exec {
    pub limits: Limits,
    /// `None` where the sum is for no command in particular.
    pub program: Option<Program>,
    pub environment: Vec<CString>,
}

impl Exec {
    /// Under this process's limits, which the command inherits.
    pub fn new(program: Option<Program>, environment: Vec<CString>) -> Self {
        Self { limits: Limits::current(), program, environment }
    }

    pub fn set_variable(&mut self, name: &str, path: &Path) {
        let start = format!("{name}=").into_bytes();
        self.environment.retain(|entry| !entry.as_bytes().starts_with(&start));
        self.environment.extend(CString::new([&start, path.as_os_str().as_bytes()].concat()));
    }

    /// The sum for arguments of these lengths, the command's name first.
    pub fn usage(&self, arguments: impl IntoIterator<Item = u64>) -> Usage {
        let environment = self.environment.iter().map(|entry| entry.count_bytes() as u64);
        let (path, script) = (self.program.as_ref())
            .map_or((0, 0), |program| (program.path.count_bytes() as u64 + 1, program.script_cost));
        self.limits.usage(path, script, arguments, environment)
    }

    /// The error for a command that the kernel would not start.
    pub fn refusal(&self, errno: Errno) -> Error {
        match &self.program {
            Some(program) => program.refusal(errno),
            None => Error::system("command", errno),
        }
    }
}
