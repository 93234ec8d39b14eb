//! Whether a word in a text names a file, as agents read `@name`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use aho_corasick::AhoCorasick;

use super::tree;

/// Linux takes no longer path.
pub const LONGEST_PATH: usize = 4096;

/// The name that `text` starts with, less its quotes and escapes, and how many bytes it takes.
pub fn name_at(text: &[u8]) -> (Vec<u8>, usize) {
    let text = &text[..text.len().min(LONGEST_PATH)];
    if let [b'"', rest @ ..] = text
        && let Some(end) = memchr::memchr2(b'"', b'\n', rest).filter(|&end| rest[end] == b'"')
    {
        return (rest[..end].to_vec(), end + 2);
    }
    let (mut name, mut rest) = (Vec::new(), text);
    loop {
        let (byte, length) = match rest {
            [b'\\', escaped, ..] if *escaped != b'\n' => (*escaped, 2),
            [] | [b'.'] | [b'.', b' ' | b'\t' | b'\r' | b'\n', ..] => break,
            [byte, ..] if b" \t\r\n,;!?()[]{}\"'`".contains(byte) => break,
            [byte, ..] => (*byte, 1),
        };
        name.push(byte);
        rest = &rest[length..];
    }
    (name, text.len() - rest.len())
}

/// `main.rs:12` and `main.rs#L12` mean lines of `main.rs`.
fn without_lines(name: &[u8]) -> &[u8] {
    let is_lines = |rest: &[u8]| {
        rest.last().is_some_and(u8::is_ascii_digit)
            && rest.iter().all(|byte| byte.is_ascii_digit() || b":#L-".contains(byte))
    };
    let end = (1..name.len()).find(|&at| b":#".contains(&name[at]) && is_lines(&name[at..]));
    &name[..end.unwrap_or(name.len())]
}

pub fn exists(name: &[u8]) -> bool {
    let is_there = |name: &[u8]| {
        let path = Path::new(OsStr::from_bytes(name));
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => home.join(rest).is_file(),
            // `@/` is common in imports, and no agent attaches the root.
            _ if path.is_absolute() && path.parent().is_none() => false,
            _ => path.exists(),
        }
    };
    is_there(name) || without_lines(name) != name && is_there(without_lines(name))
}

/// One of `names` that `**/*NAME*` finds a file for, in any case, and that file.
pub fn part_of_a_name<'a>(names: &[&'a [u8]]) -> Option<(&'a [u8], String)> {
    let is_relative = |name: &&[u8]| !name.is_empty() && !name.starts_with(b"/");
    let names: Vec<&[u8]> = names.iter().copied().filter(is_relative).collect();
    names.first()?;
    let parts = names.iter().map(|name| without_lines(name));
    let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(parts).ok()?;
    tree::files_below(&std::env::current_dir().ok()?).find_map(|file| {
        let path = file.as_os_str().as_bytes();
        let folder = path.len() - file.file_name()?.len();
        let found = finder.find_overlapping_iter(path).find(|found| found.end() >= folder)?;
        Some((names[found.pattern()], base::text::abridged(path, 80)))
    })
}
