//! `[NAME=]SOURCE` operands, and sources that are not files.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use super::{Error, Result};

/// Whether something is at `path`. An existing path wins over every other reading of an operand.
pub fn exists(path: &OsStr) -> bool {
    std::fs::symlink_metadata(path).is_ok()
}

/// Splits off a `NAME=` that `is_name` accepts.
pub fn split(operand: &OsStr, is_name: impl Fn(&[u8]) -> bool) -> (Option<&OsStr>, &OsStr) {
    let bytes = operand.as_bytes();
    match memchr::memchr(b'=', bytes) {
        Some(equals) if equals > 0 && is_name(&bytes[..equals]) && !exists(operand) => {
            (Some(OsStr::from_bytes(&bytes[..equals])), OsStr::from_bytes(&bytes[equals + 1..]))
        }
        _ => (None, operand),
    }
}

/// What follows `scheme`, unless the operand is an existing path.
pub fn behind<'a>(scheme: &str, operand: &'a OsStr) -> Option<&'a OsStr> {
    let rest = operand.as_bytes().strip_prefix(scheme.as_bytes())?;
    (!exists(operand)).then_some(OsStr::from_bytes(rest))
}

/// The value of the environment variable that `env:NAME` names.
pub fn variable(name: &OsStr) -> Result<Vec<u8>> {
    let value: Option<OsString> = std::env::var_os(name);
    value.map(OsString::into_vec).ok_or_else(|| Error::at(name, "no such environment variable"))
}
