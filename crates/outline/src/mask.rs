//! The copy of a file that the parser reads: every byte in its place, but with what misleads the
//! grammars masked. Input that would crash a grammar's scanner is refused here.

use std::collections::HashSet;

use crate::language::Language;
use crate::refusal::NoOutline;
use crate::text::Text;

pub fn for_parser(language: Language, text: &Text) -> Result<Vec<u8>, NoOutline> {
    // The scanners classify characters with the C library, which depends on the locale. Outside
    // strings and comments, what is not ASCII is nearly always part of a name, in any encoding.
    let mut source: Vec<u8> =
        text.bytes.iter().map(|&b| if b.is_ascii() { b } else { b'x' }).collect();
    match language {
        Language::C | Language::Cpp => hide_macros(text, &mut source),
        Language::Python if indent_widths(text) > 200 => return Err(NoOutline::TooDeep),
        Language::Ruby | Language::Shell if heredocs_overflow(&source) => {
            return Err(NoOutline::TooDeep);
        }
        _ => {}
    }
    Ok(source)
}

/// Python's scanner saves its open indents in 1 KiB, and can write past the end of it.
fn indent_widths(text: &Text) -> usize {
    let width = |line: &[u8]| -> usize {
        let indent = line.iter().take_while(|b| matches!(b, b' ' | b'\t'));
        indent.map(|&b| if b == b'\t' { 8 } else { 1 }).sum()
    };
    text.lines().map(width).collect::<HashSet<_>>().len()
}

/// The Ruby and shell scanners save the words of open here-documents in 1 KiB too. Ruby's shares
/// that space with open strings, and keeps the length of a word in one byte.
fn heredocs_overflow(source: &[u8]) -> bool {
    let mut open: Vec<&[u8]> = Vec::new();
    let mut interpolations = 0_usize;
    for line in source.split(|&b| b == b'\n') {
        if let Some(index) = open.iter().position(|&word| word == line.trim_ascii()) {
            open.remove(index);
        }
        for at in 0..line.len() {
            match &line[at..] {
                [b'#', b'{', ..] => interpolations += 1,
                [b'}', ..] => interpolations = interpolations.saturating_sub(1),
                [b'<', b'<', rest @ ..] if !line[..at].ends_with(b"<") => {
                    open.extend(heredoc_word(rest));
                }
                _ => continue,
            }
            let saved: usize = open.iter().map(|word| word.len() + 4).sum();
            if saved + 5 * interpolations > 800 || open.last().is_some_and(|word| word.len() > 250)
            {
                return true;
            }
        }
    }
    false
}

/// The word that ends a here-document, from what follows its `<<`.
fn heredoc_word(rest: &[u8]) -> Option<&[u8]> {
    let word = match rest.strip_prefix(b"~").or(rest.strip_prefix(b"-")).unwrap_or(rest) {
        [quote @ (b'\'' | b'"' | b'`'), rest @ ..] => rest.split(|b| b == quote).next(),
        rest => rest.split(|&b| !b.is_ascii_alphanumeric() && b != b'_').next(),
    };
    word.filter(|word| !word.is_empty())
}

/// With no preprocessor, `class API Name {` reads as a function, and a `BEGIN_NAMESPACE` alone on
/// its line as the type of what follows.
fn hide_macros(text: &Text, source: &mut [u8]) {
    for (row, line) in text.lines().enumerate() {
        let mut words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        let hidden = match [words.next(), words.next(), words.next(), words.next()] {
            [Some(b"class" | b"struct"), Some(word), Some(name), next]
                if name[0].is_ascii_alphabetic()
                    && name != b"final"
                    && !name.ends_with(b";")
                    && matches!(next, None | Some(b"{" | b":" | b"final")) =>
            {
                word
            }
            [Some(word), None, ..] if word.contains(&b'_') && stands_alone(text, row) => word,
            _ => continue,
        };
        if hidden.iter().all(|&b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
            && let Some(column) = line.windows(hidden.len()).position(|word| word == hidden)
        {
            source[text.start(row) + column..][..hidden.len()].fill(b' ');
        }
    }
}

/// Whether a line is neither the end of a list or expression, nor a function's return type.
fn stands_alone(text: &Text, row: usize) -> bool {
    const STARTS: [&str; 7] = ["#", "/", "namespace", "template", "class", "struct", "public"];
    let before = row.checked_sub(1).and_then(|row| text.trimmed(row).last());
    let after = text.trimmed(row + 1);
    !before.is_some_and(|b| b",\\(=|&+".contains(b))
        && (after.is_empty() || STARTS.iter().any(|word| after.starts_with(word.as_bytes())))
}
