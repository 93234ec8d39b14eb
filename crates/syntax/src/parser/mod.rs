//! The structure of a file by its grammar, with a bound on the work.

mod grammar;
mod node;
mod walk;

use std::cell::Cell;
use std::collections::HashSet;
use std::ops::ControlFlow;

use document::Language;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use self::walk::Walk;
use crate::outline::{self, NoOutline, Text};
use crate::structure::{Kind, Structure};

pub fn has_grammar(language: Language) -> bool {
    grammar::of(language).is_some()
}

pub fn parse(language: Language, text: &Text, scanned: Structure) -> Result<Structure, NoOutline> {
    let grammar = grammar::of(language).ok_or(NoOutline::UnknownLanguage)?;
    let tree = tree(&grammar.parser, &masked(language, text)?)?;
    let is_settings = scanned.functions().next().is_none();
    let mut walk = Walk::run(language, &tree, grammar.roles(), text, is_settings)?;
    let mut structure = Structure { has_errors: tree.root_node().has_error(), ..scanned };
    let is_empty = || !(0..text.line_count()).any(|row| walk.kept.has(row));
    if walk.unparsed > text.bytes.len() / 2 || structure.has_errors && is_empty() {
        return match structure.definitions.is_empty() {
            true => Err(NoOutline::Syntax),
            false => Ok(outline::of_scanned(language, text, structure)),
        };
    }
    add_missed(&mut walk, &structure, tree.root_node(), text);
    structure.define(walk.definitions);
    Ok(walk.kept.finish(structure))
}

/// A grammar is older than some of the code that it reads, and knows no macros. The scanner's
/// definitions make up for those that it has missed.
fn add_missed(
    Walk { definitions, kept, .. }: &mut Walk,
    scanned: &Structure,
    root: Node,
    text: &Text,
) {
    let mut functions = vec![None; text.line_count()];
    for (index, it) in definitions.iter().enumerate().filter(|(_, it)| it.kind == Kind::Function) {
        functions
            .iter_mut()
            .take(it.lines.end)
            .skip(it.signature.start)
            .for_each(|it| *it = Some(index));
    }
    for it in &scanned.definitions {
        let row = it.signature.start;
        let is_local = scanned.ancestry(it).skip(1).any(|outer| outer.kind == Kind::Function);
        if it.kind == Kind::Value || is_local || kept.has(row) {
            continue;
        }
        if let Some(outer) = functions[row].map(|index| &definitions[index]) {
            // After an error, a function may seem to go on over those below it.
            if !root.has_error() || text.indent(row) > text.indent(outer.signature.start) {
                continue;
            }
        }
        let start = text.start(row) + text.indent(row);
        let node = root.descendant_for_byte_range(start, start + 1).map_or("", |it| it.kind());
        if ["string", "comment", "heredoc", "nowdoc", "text"].iter().any(|it| node.contains(it)) {
            continue;
        }
        if let Some(outer) = functions[row].map(|index| &mut definitions[index]) {
            outer.lines.end = outer.lines.end.min(it.lines.start).max(outer.body.start);
        }
        kept.keep(it.signature.clone());
        definitions.push(it.clone());
    }
}

/// The lexer gets its input in pieces of this size, so that reading the same text again and again
/// shows in the count of reads. The parser's steps do not include that work.
const PIECE: usize = 128;

/// The bound on the work counts steps and bytes, not time, so any machine gives the same result.
fn tree(language: &tree_sitter::Language, source: &[u8]) -> Result<Tree, NoOutline> {
    let mut parser = Parser::new();
    parser.set_language(language).map_err(|_| NoOutline::UnknownLanguage)?;

    // The parser reports once in 100 steps, so this allows 5 steps for each byte.
    let mut reports_left = 500 + source.len() / 20;
    let reads_left = Cell::new(10_000 + source.len() / 4);
    let mut read = |offset: usize, _| {
        reads_left.set(reads_left.get().saturating_sub(1));
        let rest = source.get(offset..).filter(|_| reads_left.get() > 0).unwrap_or_default();
        &rest[..rest.len().min(PIECE)]
    };
    let mut progress = |_: &ParseState| {
        reports_left = reports_left.saturating_sub(1);
        if reports_left == 0 || reads_left.get() == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.filter(|_| reads_left.get() > 0).ok_or(NoOutline::TooSlow)
}

/// The copy that the parser reads: every byte in its place, but with what misleads the grammars
/// masked. Input that would crash a grammar's scanner is refused.
fn masked(language: Language, text: &Text) -> Result<Vec<u8>, NoOutline> {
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
            // The grammar lacks C++'s modules.
            [Some(word @ b"export"), Some(_), ..] if !text.trimmed(row).ends_with(b";") => {
                source[text.start(row) + text.indent(row)..][..word.len()].fill(b' ');
                continue;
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
