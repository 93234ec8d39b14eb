//! Every program but the launcher in one file, which goes by the name that it is called by. The
//! packages hold this, so that the vocabularies and grammars are in them once.

use std::ffi::{CStr, c_char, c_int};

use base::Error;

use super::{argfit, decode, encode, fifo, hash, mcp, pack, rank, shrink, store};
use super::{message, program, status, tokens, tool, unpack};

type Main = unsafe fn(c_int, *const *const c_char) -> c_int;

const PROGRAMS: [(&str, Main); 13] = [
    ("argfit", tool::start::<argfit::Argfit>),
    ("ctx-fifo", tool::start::<fifo::Fifo>),
    ("ctx-hash", tool::start::<hash::Hash>),
    ("ctx-mcp", tool::start::<mcp::Mcp>),
    ("ctx-pack", tool::start::<pack::Pack>),
    ("ctx-rank", tool::start::<rank::Rank>),
    ("ctx-shrink", tool::start::<shrink::Shrink>),
    ("ctx-store", tool::start::<store::Store>),
    ("ctx-store-remote", start_with_remotes),
    ("ctx-tokens", tool::start::<tokens::Tokens>),
    ("ctx-unpack", tool::start::<unpack::Unpack>),
    ("toon-dec", tool::start::<decode::Decode>),
    ("toon-enc", tool::start::<encode::Encode>),
];

/// # Safety
/// `argv` must point to `argc` C strings.
pub unsafe fn start(argc: c_int, argv: *const *const c_char) -> c_int {
    // SAFETY: the caller's promise.
    let path = if argc > 0 { unsafe { CStr::from_ptr(*argv) }.to_bytes() } else { b"" };
    let called = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
    if let Some((_, main)) = PROGRAMS.iter().find(|(name, _)| name.as_bytes() == called) {
        // SAFETY: the caller's promise.
        return unsafe { main(argc, argv) };
    }
    program::set("ctxpipe", |_| None);
    let names: Vec<&str> = PROGRAMS.iter().map(|(name, _)| *name).collect();
    let error = Error::new("this file holds many programs, and goes by the name it is called by");
    message::error(error.advise(format!("call it as one of {}", names.join(", "))));
    status::TROUBLE.into()
}

/// # Safety
/// `argv` must point to `argc` C strings.
unsafe fn start_with_remotes(argc: c_int, argv: *const *const c_char) -> c_int {
    // A static glibc has these two ways to find a host built in. For any other that nsswitch.conf
    // names it would load the machine's library, which crashes if it is of another version.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        unsafe extern "C" {
            fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
        }
        // SAFETY: both are C strings, and there is no other thread yet.
        unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    }
    // SAFETY: the caller's promise.
    unsafe { tool::start::<store::WithRemotes>(argc, argv) }
}
