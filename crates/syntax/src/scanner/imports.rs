//! Reads the modules that a line imports.

use document::paths::{is_index, segments};
use document::{Family, Language};
use memchr::memmem;

use super::line::Line;
use crate::structure::Import;
use crate::words::leading_word;

/// Adds what a line of code imports, and says whether it starts a statement that only imports.
pub(super) fn read(line: &Line, language: Language, imports: &mut Vec<Import>) -> bool {
    let (indent, line) = (line.indent, line.text);
    let is_export = line.starts_with(b"pub ") || line.starts_with(b"export ");
    let line = line.strip_prefix(b"pub ").or(line.strip_prefix(b"pub(crate) ")).unwrap_or(line);
    let is_script_line = indent == 0
        && (language.family() == Family::Braces
            || matches!(language, Language::Lua | Language::Zig));
    // A line of Go's import block.
    let is_listed = language == Language::Go
        && indent == 1
        && matches!(line, [b'"', .., b'"'])
        && !line.contains(&b' ');
    if !is_script_line
        && !is_listed
        && !matches!(
            line.first_chunk(),
            Some(
                b"from"
                    | b"impo"
                    | b"use "
                    | b"mod "
                    | b"#inc"
                    | b"#imp"
                    | b"incl"
                    | b"requ"
                    | b"alia"
            )
        )
    {
        return false;
    }
    let (word, rest) = leading_word(line.strip_prefix(b"#").unwrap_or(line));
    let mut add = |path: &[u8], name: &[u8], is_file: bool| {
        let is_named = |part: &&[u8]| {
            !matches!(*part, b"crate" | b"super" | b"self" | b"static" | b"package")
                && !is_index(part)
        };
        let parts: Vec<_> = segments(path).chain(segments(name)).filter(is_named).collect();
        if !parts.is_empty() {
            let module = String::from_utf8_lossy(&parts.join(&b'/')).into();
            imports.push(Import { module, is_file });
        }
    };
    let list = |names| <[u8]>::split(names, |&b| b == b',').map(first_field);
    let by_word =
        matches!(word, b"import" | b"include" | b"require" | b"require_relative" | b"require_once");
    let by_phrase = || {
        let has = |phrase: &[u8]| memmem::find(line, phrase).is_some();
        is_script_line
            && (has(b" from ") || has(b"require(") || has(b"= require ") || has(b"@import("))
    };
    if let Some(path) = (by_word || is_listed || by_phrase()).then(|| quoted(line)).flatten() {
        let stem = path
            .iter()
            .rposition(|&b| b == b'.')
            .filter(|&dot| is_extension(&path[dot + 1..]) && language != Language::Lua);
        let is_file = path.starts_with(b".")
            || stem.is_some()
                && (line.ends_with(b"\"") || matches!(language, Language::Zig | Language::Dart))
            || word == b"require_relative";
        add(&path[..stem.unwrap_or(path.len())], b"", is_file);
        let is_required =
            matches!(word, b"const" | b"var" | b"local") && memmem::find(line, b" from ").is_none();
        return !is_export && (is_required || by_word && indent == 0);
    }
    match word {
        b"from" => {
            let Some(at) = memmem::find(rest, b" import ") else { return false };
            list(&rest[at + 8..]).for_each(|name| add(&rest[..at], name, false));
        }
        b"import" | b"use" | b"mod"
            if rest.starts_with(b" ")
                && (word == b"import" || matches!(line, [.., b';'] | [.., b':', b'{'])) =>
        {
            match memchr::memchr(b'{', rest) {
                Some(at) => list(&rest[at + 1..]).for_each(|name| add(&rest[..at], name, false)),
                None => add(
                    first_field(
                        rest.strip_prefix(b" static")
                            .or(rest.strip_prefix(b" qualified"))
                            .unwrap_or(rest),
                    ),
                    b"",
                    word == b"mod",
                ),
            }
        }
        b"using" => return language == Language::CSharp && line.ends_with(b";"),
        b"alias" | b"require" => return language == Language::Elixir,
        _ => return false,
    }
    !is_export && word != b"mod"
}

fn first_field(text: &[u8]) -> &[u8] {
    text.trim_ascii_start().split(|&b| b == b' ').next().unwrap_or(text)
}

fn quoted(line: &[u8]) -> Option<&[u8]> {
    line.split(|b| b"\"'<>".contains(b)).nth(1)
}

fn is_extension(text: &[u8]) -> bool {
    (1..=3).contains(&text.len()) && text.iter().all(u8::is_ascii_alphabetic) || text == b"dart"
}
