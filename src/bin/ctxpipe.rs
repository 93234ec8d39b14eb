#![no_main]

use std::ffi::{c_char, c_int};

ctxpipe::main!(by start);

/// # Safety
/// `argv` must point to `argc` C strings.
unsafe fn start(argc: c_int, argv: *const *const c_char) -> c_int {
    // A static glibc has these two ways to find a host built in. For any other that nsswitch.conf
    // names it would load the machine's library, which crashes if it is of another version.
    #[cfg(all(target_os = "linux", target_env = "gnu", target_feature = "crt-static"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both are C strings, and there is no other thread yet.
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    }
    // SAFETY: the caller's promise.
    unsafe { ctxpipe::cli::all_in_one::start(argc, argv) }
}
