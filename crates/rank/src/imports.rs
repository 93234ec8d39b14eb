//! Reads the modules that a line imports.

use memchr::memmem;

use crate::paths::{is_index, segments};
use crate::syntax::Syntax;
use crate::words::{hash, leading_word};

#[derive(Debug)]
pub(crate) struct Import {
    /// The hashes of the parts of the module's path. The last may be a name inside the module.
    pub segments: Box<[u64]>,
    /// It is written as a file, so it cannot be a module of the standard library.
    pub is_file: bool,
}

/// Adds what a trimmed line of code imports.
pub(crate) fn read(line: &[u8], indent: usize, syntax: Syntax, imports: &mut Vec<Import>) {
    let line = line.strip_prefix(b"pub ").or(line.strip_prefix(b"pub(crate) ")).unwrap_or(line);
    let is_script_line = syntax == Syntax::Braces && indent == 0;
    // A line of Go's import block.
    let is_listed = indent == 1 && matches!(line, [b'"', .., b'"']) && !line.contains(&b' ');
    if !is_script_line
        && !is_listed
        && !matches!(
            line.first_chunk(),
            Some(b"from" | b"impo" | b"use " | b"mod " | b"#inc" | b"#imp" | b"incl" | b"requ")
        )
    {
        return;
    }
    let (word, rest) = leading_word(line.strip_prefix(b"#").unwrap_or(line));
    let mut add = |path: &[u8], name: &[u8], is_file: bool| {
        let is_named = |part: &&[u8]| {
            !matches!(*part, b"crate" | b"super" | b"self" | b"static") && !is_index(part)
        };
        let segments: Box<[u64]> =
            segments(path).chain(segments(name)).filter(is_named).map(hash).collect();
        if !segments.is_empty() {
            imports.push(Import { segments, is_file });
        }
    };
    let list = |names| <[u8]>::split(names, |&b| b == b',').map(first_field);
    let by_word =
        matches!(word, b"import" | b"include" | b"require" | b"require_relative" | b"require_once");
    let by_phrase = || {
        let has = |phrase: &[u8]| memmem::find(line, phrase).is_some();
        is_script_line && (has(b" from ") || has(b"require("))
    };
    if let Some(path) = (by_word || is_listed || by_phrase()).then(|| quoted(line)).flatten() {
        let stem =
            path.iter().rposition(|&b| b == b'.').filter(|&dot| is_extension(&path[dot + 1..]));
        let is_file = path.starts_with(b".")
            || stem.is_some() && line.ends_with(b"\"")
            || word == b"require_relative";
        return add(&path[..stem.unwrap_or(path.len())], b"", is_file);
    }
    match word {
        b"from" => {
            if let Some(at) = memmem::find(rest, b" import ") {
                list(&rest[at + 8..]).for_each(|name| add(&rest[..at], name, false));
            }
        }
        b"import" | b"use" | b"mod"
            if rest.starts_with(b" ") && (word == b"import" || line.ends_with(b";")) =>
        {
            match memchr::memchr(b'{', rest) {
                Some(at) => list(&rest[at + 1..]).for_each(|name| add(&rest[..at], name, false)),
                None => add(
                    first_field(rest.strip_prefix(b" static").unwrap_or(rest)),
                    b"",
                    word == b"mod",
                ),
            }
        }
        _ => {}
    }
}

fn first_field(text: &[u8]) -> &[u8] {
    text.trim_ascii_start().split(|&b| b == b' ').next().unwrap_or(text)
}

fn quoted(line: &[u8]) -> Option<&[u8]> {
    line.split(|b| b"\"'<>".contains(b)).nth(1)
}

fn is_extension(text: &[u8]) -> bool {
    (1..=3).contains(&text.len()) && text.iter().all(u8::is_ascii_alphabetic)
}
