//! Reading a list of paths.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use base::{Error, MaxBytes, Result, Source, Watcher};
use operand::Operand;

use crate::notice::Remedy;

pub fn paths(
    list: &Operand,
    separator: u8,
    limit: MaxBytes,
    watcher: &Watcher,
) -> Result<Vec<PathBuf>> {
    let text = Source::open(list.spelling(), watcher)?.reader().text().whole(limit)?;
    if separator != 0 && text.contains(&0) {
        return Err(
            Error::at(list.spelling(), "the list has NUL bytes").suggest(Remedy::NulSeparated)
        );
    }
    let path = |line: &[u8]| {
        let line = line.strip_suffix(b"\r").filter(|_| separator != 0).unwrap_or(line);
        // A listed `-` is a file's name.
        let typed = Path::new(OsStr::from_bytes(if line == b"-" { b"./-" } else { line }));
        let exists = || typed.symlink_metadata().is_ok();
        match unquoted(line) {
            Some(name) if separator != 0 && !exists() => Some(OsString::from_vec(name).into()),
            _ if line.trim_ascii().is_empty() && !exists() => None,
            _ if separator != 0 && line.trim_ascii() != line && !exists() => {
                Some(OsStr::from_bytes(line.trim_ascii()).into())
            }
            _ => Some(typed.to_owned()),
        }
    };
    Ok(text.split(|&byte| byte == separator).filter_map(path).collect())
}

/// A name as git writes an unusual one: in double quotes, with the escapes of C.
fn unquoted(line: &[u8]) -> Option<Vec<u8>> {
    let mut rest = line.strip_prefix(b"\"")?.strip_suffix(b"\"")?;
    let mut name = Vec::new();
    loop {
        let (byte, size) = match *rest {
            [] => return Some(name),
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high - b'0') << 6 | (middle - b'0') << 3 | (low - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                (b"\x07\x08\t\n\x0b\x0c\r\"\\"[memchr::memchr(letter, b"abtnvfr\"\\")?], 2)
            }
            [b'\\' | b'"', ..] => return None,
            [byte, ..] => (byte, 1),
        };
        name.push(byte);
        rest = &rest[size..];
    }
}
