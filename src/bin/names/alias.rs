//! Stands in for a symbolic link to `ctxpipe`, since neither Cargo nor a wheel can install one.
//!
//! It defines C's `main` and calls `execv` itself, so that the tool gets the signals and the
//! descriptors as they came.

use std::ffi::{CString, c_char, c_int};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const NAME: &str = env!("CARGO_BIN_NAME");
const C_NAME: &str = concat!(env!("CARGO_BIN_NAME"), "\0");

// The unwinder is linked in, since loading libgcc_s is a tenth of a quick run.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

unsafe extern "C" {
    fn execv(path: *const c_char, argv: *const *const c_char) -> c_int;
}

/// Without `/proc`, Linux still tells the path that it was asked to run.
#[cfg(target_os = "linux")]
fn path_at_start(error: io::Error) -> io::Result<PathBuf> {
    use std::ffi::{CStr, OsStr, c_ulong};

    const AT_EXECFN: c_ulong = 31;
    unsafe extern "C" {
        safe fn getauxval(kind: c_ulong) -> *const c_char;
    }
    let path = Some(getauxval(AT_EXECFN)).filter(|path| !path.is_null()).ok_or(error)?;
    // SAFETY: the kernel has put this C string on the stack, where it stays.
    Ok(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()).into())
}

#[cfg(not(target_os = "linux"))]
fn path_at_start(error: io::Error) -> io::Result<PathBuf> {
    Err(error)
}

// SAFETY: the binary is `no_main`, so no other symbol has this name.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(argc: c_int, argv: *mut *const c_char) -> c_int {
    let exec = |own: &Path| {
        let program = own.with_file_name("ctxpipe");
        if let (1.., Ok(path)) = (argc, CString::new(program.as_os_str().as_bytes())) {
            // SAFETY: `argv` is C's, which may be written to, has a first entry and ends in null.
            unsafe {
                *argv = C_NAME.as_ptr().cast();
                execv(path.as_ptr(), argv);
            }
        }
        let error = io::Error::last_os_error();
        format!("{}: {error}; install all the programs together", program.display())
    };
    // On macOS the path may be that of a link.
    let cause = match std::env::current_exe().or_else(path_at_start).and_then(std::fs::canonicalize)
    {
        Ok(own) => exec(&own),
        Err(error) => format!("cannot find its own file: {error}"),
    };
    let _ = writeln!(io::stderr(), "{NAME}: {cause}");
    2
}
