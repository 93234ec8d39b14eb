//! Operands that may be left out for stdin.

use std::ffi::{OsStr, OsString};

use base::{Error, Result, Source};

use super::message::watcher;

/// The operands, or stdin if there are none.
pub fn or_stdin(operands: &[OsString]) -> Vec<&OsStr> {
    match operands {
        [] => vec![OsStr::new("-")],
        _ => operands.iter().map(OsString::as_os_str).collect(),
    }
}

/// Of the only operand. Among several, a shell's `*` may well name the output of an earlier run.
pub fn only_file(operands: &[&OsStr]) -> Option<std::fs::Metadata> {
    let [only] = operands else { return None };
    std::fs::metadata(if *only == "-" { "/dev/stdin".as_ref() } else { *only }).ok()
}

pub fn open_or_stdin(operand: Option<&OsStr>) -> Result<Source> {
    Source::open(operand.unwrap_or(OsStr::new("-")), watcher())
}

pub fn advise_packing(error: Error) -> Error {
    match error.is(std::io::ErrorKind::IsADirectory) {
        true => error.advise("ctx-pack makes one text of a directory"),
        false => error,
    }
}
