//! What a kernel lets into `execve`, and the sum for one command line.

mod limits;
mod program;

use std::ffi::{CStr, CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use base::{Error, Result};
use nix::errno::Errno;

pub use limits::{Limits, Usage};
pub use program::Program;

/// A command that is ready to start but for its arguments.
#[derive(Debug)]
pub struct Exec {
    pub limits: Limits,
    /// `None` where `argfit` is asked about no command in particular.
    pub program: Option<Program>,
    pub environment: Vec<CString>,
}

impl Exec {
    /// Finds `command` as a shell would, with this process's environment and limits.
    pub fn prepare(command: Option<&OsStr>) -> Result<Self> {
        let program = command.map(Program::find).transpose()?;
        let mut environment = inherited_environment();
        if let Some(program) = &program {
            pass_on_underscore(&mut environment, &program.path);
        }
        Ok(Self { limits: Limits::current(), program, environment })
    }

    /// The sum for arguments of these lengths, the command's name first.
    pub fn usage(&self, arguments: impl IntoIterator<Item = u64>) -> Usage {
        let environment = self.environment.iter().map(|entry| entry.count_bytes() as u64);
        let (path, script) = (self.program.as_ref())
            .map_or((0, 0), |program| (program.path.count_bytes() as u64 + 1, program.script_cost));
        self.limits.usage(path, script, arguments, environment)
    }

    /// Becomes the command. Returns only if the kernel refuses.
    pub fn replace_process(&self, arguments: &[impl AsRef<CStr>]) -> Errno {
        let Some(program) = &self.program else { return Errno::ENOENT };
        let Err(errno) = nix::unistd::execve(&program.path, arguments, &self.environment);
        if errno != Errno::ENOEXEC || !program.is_bare_script {
            return errno;
        }
        let rest = arguments.iter().skip(1).map(AsRef::as_ref);
        let arguments: Vec<&CStr> =
            [program::SHELL, &program.path].into_iter().chain(rest).collect();
        let Err(errno) = nix::unistd::execve(program::SHELL, &arguments, &self.environment);
        errno
    }

    /// The message and status for a refusal of `replace_process`.
    pub fn refusal(&self, errno: Errno) -> Error {
        match &self.program {
            Some(program) => program.refusal(errno),
            None => Error::system("command", errno),
        }
    }
}

/// The raw entries: `std::env` hides those without `=`, which the kernel still counts.
fn inherited_environment() -> Vec<CString> {
    unsafe extern "C" {
        static environ: *const *const c_char;
    }
    let mut entries = Vec::new();
    // SAFETY: `environ` is null or a null-ended array of C strings, and we never change it.
    unsafe {
        let mut next = environ;
        while !next.is_null() && !(*next).is_null() {
            entries.push(CStr::from_ptr(*next).to_owned());
            next = next.add(1);
        }
    }
    entries
}

/// Shells put the path of the program that they start in `_`. Where it names this tool, name the
/// command instead: then `argfit`, `ctx-launch` and the shell all pass the same environment.
fn pass_on_underscore(environment: &mut [CString], program: &CStr) {
    for entry in environment {
        let Some(path) = entry.as_bytes().strip_prefix(b"_=") else { continue };
        if std::path::Path::new(OsStr::from_bytes(path)).ends_with(crate::cli::program::name()) {
            *entry = CString::new([b"_=", program.to_bytes()].concat()).unwrap_or_default();
        }
    }
}
