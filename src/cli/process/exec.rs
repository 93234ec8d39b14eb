//! Becoming another program.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::fs::File;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{At, Result};
use launch::exec::{Exec, Program, SHELL};
use launch::relay::Feeder;
use launch::temporary::Temporary;
use nix::errno::Errno;
use nix::fcntl::{F_SETFD, FdFlag, fcntl};
use nix::sys::signal::Signal;
use nix::unistd::execve;

use super::detach::detach;
use super::signals;

/// Finds `command`, to be started in place of this process, whose program is called `tool`.
pub fn prepare(command: Option<&OsStr>, tool: &str) -> Result<Exec> {
    let program = command.map(Program::find).transpose()?;
    let mut environment = inherited_environment();
    if let Some(program) = &program {
        pass_on_underscore(&mut environment, tool, &program.path);
    }
    Ok(Exec::new(program, environment))
}

/// Has `file` stay open for good, here and in the program that this process becomes.
pub fn keep_open(file: File) -> Result<()> {
    fcntl(&file, F_SETFD(FdFlag::empty())).at("descriptor")?;
    let _ = file.into_raw_fd();
    Ok(())
}

/// Runs `feeder` in a process of its own, since no thread outlives `execve`.
///
/// # Safety
/// There must be only one thread.
pub unsafe fn feed_in_background(feeder: Feeder) -> Result<()> {
    let keep: Vec<_> = feeder.descriptors().chain([nix::libc::STDERR_FILENO]).collect();
    let feed = || {
        signals::ignore(Signal::SIGPIPE);
        feeder.run()
    };
    // SAFETY: the caller's promise, and a feeder uses only the descriptors that it lists.
    unsafe { detach(&keep, feed) }
}

/// Has a process of its own remove `temporary` once the command has ended.
///
/// # Safety
/// There must be only one thread.
pub unsafe fn remove_in_background(temporary: Temporary) -> Result<()> {
    let keep: Vec<_> = temporary.descriptors().collect();
    let mut temporary = Some(temporary);
    let remove = || {
        temporary.take().into_iter().for_each(Temporary::remove_when_unused);
        Ok(())
    };
    // SAFETY: the caller's promise, and it uses only the descriptors that it lists.
    unsafe { detach(&keep, remove) }?;
    temporary.into_iter().for_each(Temporary::disown);
    Ok(())
}

/// Becomes the command. Returns only if the kernel refuses.
pub fn replace_process(exec: &Exec, arguments: &[impl AsRef<CStr>]) -> Errno {
    let Some(program) = &exec.program else { return Errno::ENOENT };
    let Err(errno) = execve(&program.path, arguments, &exec.environment);
    if errno != Errno::ENOEXEC || !program.is_bare_script {
        return errno;
    }
    let rest = arguments.iter().skip(1).map(AsRef::as_ref);
    let arguments: Vec<&CStr> = [SHELL, &program.path].into_iter().chain(rest).collect();
    let Err(errno) = execve(SHELL, &arguments, &exec.environment);
    errno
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
fn pass_on_underscore(environment: &mut [CString], tool: &str, program: &CStr) {
    for entry in environment {
        let Some(path) = entry.as_bytes().strip_prefix(b"_=") else { continue };
        if Path::new(OsStr::from_bytes(path)).ends_with(tool) {
            *entry = CString::new([b"_=", program.to_bytes()].concat()).unwrap_or_default();
        }
    }
}
