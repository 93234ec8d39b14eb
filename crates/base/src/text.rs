//! Showing bytes to people and to shells.

use std::ffi::OsStr;
use std::fmt::Write;
use std::os::unix::ffi::OsStrExt;

/// `bytes` on one line, with nothing that a terminal would act on.
pub fn escaped(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            if c.is_control() {
                shown.extend(c.escape_default());
            } else {
                shown.push(c);
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(shown, "\\x{byte:02x}");
        }
    }
    shown
}

/// The start of `bytes`, escaped: at most `most` bytes of it.
pub fn abridged(bytes: &[u8], most: usize) -> String {
    if bytes.len() <= most {
        return escaped(bytes);
    }
    let is_char_start = |&end: &usize| bytes[end] & 0xc0 != 0x80;
    let end = (most - 3..=most).rev().find(is_char_start).unwrap_or(most);
    escaped(&bytes[..end]) + "…"
}

/// As much of users' content as a message may show.
pub fn excerpt(bytes: &[u8]) -> String {
    abridged(bytes, 40)
}

/// A path or other name, for a message. It is cut where it can only be content, given by mistake.
pub fn name(name: impl AsRef<OsStr>) -> String {
    match name.as_ref().as_bytes() {
        [] => "''".into(),
        long if long.len() > 1024 => excerpt(long),
        bytes => escaped(bytes),
    }
}

/// Whether a shell takes `word` as it stands, inside quotes or out.
pub fn is_shell_safe(word: &[u8]) -> bool {
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-+=/.,:@%".contains(byte);
    // zsh expands a word that starts with `=`.
    word.first().is_some_and(|&first| first != b'=') && word.iter().all(plain)
}

/// `word` as one word of a POSIX shell.
pub fn shell_quoted(word: &[u8]) -> Vec<u8> {
    if is_shell_safe(word) { word.to_vec() } else { single_quoted(word) }
}

pub fn single_quoted(word: &[u8]) -> Vec<u8> {
    [b"'", &bstr::ByteSlice::replace(word, "'", r"'\''")[..], b"'"].concat()
}

/// Where `offset` lies in `text`, counting lines and characters from 1.
pub fn line_and_column(text: &[u8], offset: usize) -> (usize, usize) {
    let before = &text[..offset.min(text.len())];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    (memchr::memchr_iter(b'\n', before).count() + 1, count_chars(&before[line_start..]) + 1)
}

/// The characters in UTF-8 text. The counts of its parts add up, wherever it is cut.
pub fn count_chars(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count()
}

/// `1 row`, `2 rows`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Whether `bytes` start with the byte order mark of UTF-16.
pub fn is_utf16(bytes: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(bytes)
        .is_some_and(|(encoding, _)| encoding != encoding_rs::UTF_8)
}
