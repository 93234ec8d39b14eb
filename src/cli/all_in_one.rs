//! The heavy tools as one program, which does the job of the name that it is called by. The
//! vocabularies, grammars and SQLite are then linked and installed once.

use std::ffi::{CStr, c_char, c_int};

use base::Error;

use super::{mcp, message, pack, program, rank, shrink, status, store, tokens, tool, unpack};

type Main = unsafe fn(c_int, *const *const c_char) -> c_int;

const TOOLS: [(&CStr, Main); 7] = [
    (c"ctx-mcp", tool::start::<mcp::Mcp>),
    (c"ctx-pack", tool::start::<pack::Pack>),
    (c"ctx-rank", tool::start::<rank::Rank>),
    (c"ctx-shrink", tool::start::<shrink::Shrink>),
    (c"ctx-store", tool::start::<store::Store>),
    (c"ctx-tokens", tool::start::<tokens::Tokens>),
    (c"ctx-unpack", tool::start::<unpack::Unpack>),
];

/// # Safety
/// `argv` must point to `argc` C strings.
pub unsafe fn start(argc: c_int, argv: *const *const c_char) -> c_int {
    base::sibling::provide(operand::stored::PROGRAM, store::sibling::answerer);
    // SAFETY: the caller's promise.
    let path = if argc > 0 { unsafe { CStr::from_ptr(*argv) }.to_bytes() } else { b"" };
    let called = path.rsplit(|&byte| byte == b'/').next().unwrap_or(path);
    if called == convert::worker::NAME.as_bytes() {
        // SAFETY: the caller's promise.
        return unsafe { tool::start::<super::convert::Worker>(argc, argv) };
    }
    convert::worker::enable();
    if let Some((_name, main)) = TOOLS.iter().find(|(name, _)| name.to_bytes() == called) {
        // `ps` and `pgrep` would otherwise know every tool as ctxpipe.
        #[cfg(target_os = "linux")]
        let _ = nix::sys::prctl::set_name(_name);
        // SAFETY: the caller's promise.
        return unsafe { main(argc, argv) };
    }
    program::set("ctxpipe", |_| None);
    let names = TOOLS.map(|(name, _)| name.to_string_lossy()).join(", ");
    let error = Error::new("this file holds several tools, and runs the one that it is called as");
    message::error(error.advise(format!("call it as one of {names}")));
    status::TROUBLE.into()
}
