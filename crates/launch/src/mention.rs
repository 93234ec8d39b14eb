//! Whether a word in a text names a file, as agents read `@name`.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use bstr::ByteSlice;

/// Linux takes no longer path.
pub const LONGEST_PATH: usize = 4096;
/// Agents attach less of a file than this.
const LARGEST_ATTACHED: u64 = 1 << 20;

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

/// The path that `name` stands for, if it exists.
pub fn path_of(here: &Path, name: &[u8]) -> Option<PathBuf> {
    [name, without_lines(name)].into_iter().find_map(|name| {
        let path = Path::new(OsStr::from_bytes(name));
        match (path.strip_prefix("~"), std::env::home_dir()) {
            (Ok(rest), Some(home)) => Some(home.join(rest)).filter(|it| it.is_file()),
            // `@/` is common in imports, and no agent attaches the root.
            _ if path.is_absolute() && path.parent().is_none() => None,
            _ => Some(here.join(path)).filter(|it| !name.is_empty() && it.exists()),
        }
    })
}

/// Each name that some agent reads at the start of `text`. Claude Code takes all up to white space,
/// less any punctuation at the end and all from a `#`.
pub fn spellings(text: &[u8]) -> [Vec<u8>; 2] {
    let word = text[..text.len().min(LONGEST_PATH)].fields_with(char::is_whitespace).next();
    let word = word.filter(|word| text.starts_with(word)).unwrap_or_default();
    let word = word.trim_end_with(|last| !last.is_ascii_alphanumeric() && last != '_');
    [name_at(text).0, word.split_once_str("#").map_or(word, |(path, _)| path).into()]
}

/// Why the file that `name` stands for is not for a model to see, if that is so.
pub fn why_private(here: &Path, name: &[u8]) -> Option<&'static str> {
    let real = path_of(here, name)?.canonicalize().ok()?;
    let here = here.canonicalize().ok()?;
    // A project may itself lie in a hidden directory.
    let shared = here.ancestors().find_map(|dir| real.strip_prefix(dir).ok())?;
    if shared.iter().any(|part| part.as_bytes().starts_with(b".")) {
        return Some("which is hidden");
    }
    // Of a directory only the names are attached, and many a decorator is called like one.
    let mut head = Vec::new();
    real.is_file()
        .then(|| File::open(&real).ok())??
        .take(LARGEST_ATTACHED)
        .read_to_end(&mut head)
        .ok()?;
    if secrets::by_name(&real).is_some() || secrets::find_token(&head).is_some() {
        return Some("which holds credentials");
    }
    sources::is_ignored(&real).then_some("which is ignored")
}

/// One of `names` that `**/*NAME*` finds a file for, in any case, and that file.
pub fn part_of_a_name<'a>(here: &Path, names: &[&'a [u8]]) -> Option<(&'a [u8], String)> {
    let is_relative = |name: &&[u8]| !name.is_empty() && !name.starts_with(b"/");
    let names: Vec<&[u8]> = names.iter().copied().filter(is_relative).collect();
    names.first()?;
    let parts = names.iter().map(|name| without_lines(name));
    let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(parts).ok()?;
    sources::files_below(&here.canonicalize().ok()?, ".geminiignore").ok()?.find_map(|file| {
        let path = file.as_os_str().as_bytes();
        let folder = path.len() - file.file_name()?.len();
        let found = finder.find_overlapping_iter(path).find(|found| found.end() >= folder)?;
        Some((names[found.pattern()], base::text::abridged(path, 80)))
    })
}
