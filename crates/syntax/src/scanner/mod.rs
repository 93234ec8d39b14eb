//! The line scanner. It finds a file's structure by indentation and the look of each line.

mod definition;
mod imports;
mod line;

use document::{Family, Language, without_bom};
use memchr::memmem;

pub use self::line::is_closer;
use self::line::{LONGEST_DEFINITION, Line, Place, closing, indentation};
use crate::masks::line_ends;
use crate::structure::{Block, Definition, Kind, Lines, Structure};
use crate::words::leading_word;

/// A longer block ends at its next blank line.
const LONG_LINES: usize = 24;
/// A block ends here even with no blank line.
const MOST_LINES: usize = 48;
const MOST_BYTES: usize = 4096;
/// A longer signature is given by its first line.
const LONGEST_SIGNATURE: usize = 12;

struct Scanner<'a> {
    language: Language,
    content: &'a [u8],
    found: Structure,
    /// The definitions around the current line, with their indentation.
    open: Vec<(usize, usize)>,
    /// A function or type has ended, so the next statement starts a block.
    has_closed: bool,
    /// Where the comments and attributes above the current line start.
    preamble: Option<Place>,
    /// The lines up to this byte are inside a string or a comment, or are an attribute's rest.
    string_end: usize,
    preamble_end: usize,
    /// Where the quotes of multi-line strings stand in the rest of the text, the last first.
    quotes: Vec<usize>,
}

pub fn scan(language: Language, content: &[u8]) -> Structure {
    let mut scanner = Scanner {
        language,
        content,
        found: Structure::default(),
        open: Vec::new(),
        has_closed: false,
        preamble: None,
        string_end: 0,
        preamble_end: 0,
        quotes: long_quotes(language, content),
    };
    scanner.found.blocks.push(Block { lines: 0..0, bytes: 0..0, owner: None });
    let (mut start, is_code) = (content.len() - without_bom(content).len(), language.is_code());
    let (mut rows, mut after_blank, mut is_fenced) = (0, false, false);
    let unended = content.last().is_some_and(|&b| b != b'\n').then_some(content.len());
    for end in line_ends(content).chain(unended) {
        let place = Place { byte: if rows == 0 { 0 } else { start }, row: rows };
        let indent = indentation(&content[start..end]);
        let (text, after) = (content[start + indent..end].trim_ascii_end(), &content[end..]);
        (start, rows) = (end, rows + 1);
        if text.is_empty() {
            after_blank = true;
            scanner.preamble = scanner.preamble.filter(|_| place.byte < scanner.preamble_end);
            continue;
        }
        let line = Line { place, indent, text, after };
        if is_code {
            scanner.read_code(&line);
        } else if text.starts_with(b"```") {
            is_fenced = !is_fenced;
        } else if let Some(name) = heading(&line, language).filter(|_| !is_fenced) {
            scanner.extend_open(place.row);
            scanner.open.clear();
            scanner.define(name, Kind::Heading, &line);
        }
        let last = &scanner.found.blocks[scanner.found.blocks.len() - 1];
        let most = if after_blank { LONG_LINES } else { MOST_LINES };
        if place.row - last.lines.start >= most || place.byte - last.bytes.start >= MOST_BYTES {
            scanner.cut(place);
        }
        after_blank = false;
    }
    if is_code {
        scanner.found.licence = licence(language, content);
    } else {
        scanner.extend_open(rows);
    }
    scanner.cut(Place { byte: content.len(), row: rows });
    scanner.found.blocks.pop();
    for it in &mut scanner.found.definitions {
        it.signature.end = it.signature.end.min(it.lines.end);
        it.body = it.signature.end..it.lines.end;
    }
    scanner.found
}

impl Scanner<'_> {
    fn read_code(&mut self, line: &Line) {
        let Line { place, indent, text, .. } = *line;
        if place.byte < self.preamble_end {
            return;
        }
        if place.byte < self.string_end {
            self.pass_strings(line);
            return self.extend_open(place.row + 1);
        }
        if let Some(end) = self.preamble_ending(line) {
            (self.preamble_end, self.preamble) = (end, self.preamble.or(Some(place)));
            if text[0] == b'#' {
                self.read_directive(line);
            }
            return;
        }
        self.pass_strings(line);
        let mut is_closing = false;
        if self.open.last().is_some_and(|&(_, opened)| indent <= opened) {
            match self.relation(line) {
                Relation::Aside => return self.preamble = None,
                Relation::Starts => self.close_from(indent),
                relation => {
                    self.close_from(indent + 1);
                    is_closing = relation == Relation::Closes;
                }
            }
        }
        self.extend_open(place.row + 1);
        let is_short = text.len() <= LONGEST_DEFINITION;
        match is_short.then(|| definition::read(line, self.language)).flatten() {
            Some((name, kind)) => self.define(&name, kind, line),
            None if is_closing => self.close_from(indent),
            None if self.has_closed && !is_closer(text) => self.cut(self.preamble.unwrap_or(place)),
            None => {}
        }
        if is_short {
            self.read_import(line);
        }
        self.preamble = None;
    }

    /// Where it ends, if the line starts a comment, a decorator or an attribute.
    fn preamble_ending(&mut self, line: &Line) -> Option<usize> {
        let (text, end) = (line.text, self.content.len() - line.after.len());
        let block = |close: &[u8]| match memmem::find(&text[2..], close) {
            Some(_) => end,
            None => memmem::find(line.after, close).map_or(self.content.len(), |at| end + at + 1),
        };
        match (text, self.language) {
            ([b'/', b'*', ..], language) if language.is_comment(b"/*") => Some(block(b"*/")),
            ([b'{', b'-', ..], Language::Haskell) => Some(block(b"-}")),
            ([b'-', b'-', b'[', b'[', ..], Language::Lua) => Some(block(b"]]")),
            ([b'#', ..] | [b'/', b'/', ..] | [b'*'] | [b'*', b' ' | b'/', ..], _) => Some(end),
            ([b'-' | b'%' | b';', ..], language) => language.is_comment(text).then_some(end),
            ([b'[', .., b']'], Language::CSharp) => Some(end),
            ([b'@', ..], Language::Ruby) => None,
            ([b'@', ..], _) if definition::read(line, self.language).is_none() => {
                self.pass_strings(line);
                Some(self.string_end.max(end + closing(text, line.after, 100).1))
            }
            ([b't', ..], _) if text.starts_with(b"template") && text.ends_with(b">") => Some(end),
            _ => None,
        }
    }

    /// `#define` and `#include`, which close nothing.
    fn read_directive(&mut self, line: &Line) {
        let name = leading_word(line.text.strip_prefix(b"#define ").unwrap_or_default()).0;
        if !name.is_empty() {
            let lines = line.place.row..line.place.row + 1;
            let parent = self.open.last().map(|&(index, _)| index);
            let definition = Definition::new(name, Kind::Value, lines.clone(), lines);
            self.found.definitions.push(Definition { parent, ..definition });
            self.preamble = None;
        } else if self.read_import(line) {
            self.preamble = None;
        }
    }

    fn read_import(&mut self, line: &Line) -> bool {
        if !imports::read(line, self.language, &mut self.found.imports) {
            return false;
        }
        let in_function =
            self.open.iter().any(|&(it, _)| self.found.definitions[it].kind == Kind::Function);
        let (row, runs) = (line.place.row, &mut self.found.import_lines);
        let end = || row + 1 + closing(line.text, line.after, 200).0;
        match runs.last_mut() {
            _ if in_function => {}
            Some(last) if last.end > row => {}
            Some(last) if last.end == row => last.end = end(),
            _ => runs.push(row..end()),
        }
        true
    }

    /// Notes the end of a string that starts on this line and may go on below it.
    fn pass_strings(&mut self, line: &Line) {
        let (content, end) = (self.content, self.content.len() - line.after.len());
        while let Some(at) = self.quotes.pop_if(|at| *at < end) {
            if at < self.string_end.max(line.place.byte) {
                continue;
            }
            let before =
                &content[line.place.byte.max(self.string_end).max(at.saturating_sub(200))..at];
            let is_odd = |quote| before.iter().filter(|&&b| b == quote).count() % 2 == 1;
            let is_quoted =
                is_odd(b'"') || is_odd(b'\'') || matches!(before, [.., b'#', b' '] | [.., b'\\']);
            // A backtick may stand in a pattern or a comment too.
            let is_in_pattern = content[at] == b'`' && before.contains(&b'/');
            if !is_quoted && !is_in_pattern {
                let closes = |&&it: &&usize| {
                    content[it] == content[at]
                        && (content[it - 1] != b'\\'
                            || content[it - 2] == b'\\'
                            || self.language == Language::Go)
                };
                self.string_end = self.quotes.iter().rev().find(closes).map_or(end, |it| it + 1);
            }
        }
    }

    /// What a line that is not indented under a definition has to do with it.
    fn relation(&self, line: &Line) -> Relation {
        let (word, tail) = leading_word(line.text);
        let goes_on = matches!(line.text, [.., b'{' | b'(' | b'[' | b',' | b':' | b'=' | b'>']);
        let is_clause = |&(index, _): &(usize, usize)| {
            let open = &self.found.definitions[index];
            let name = line.text.strip_prefix(open.name.as_bytes());
            name.is_some_and(|rest| rest.starts_with(b" "))
        };
        match word {
            b"" if line.text[0] == b'}' && !goes_on => Relation::Closes,
            b"" if b"{})]:,>|=.-".contains(&line.text[0]) => Relation::Continues,
            b"end" if is_closer(line.text) => Relation::Closes,
            b"where" | b"rescue" | b"ensure" => Relation::Continues,
            b"else" | b"after" if self.language == Language::Elixir => Relation::Continues,
            _ if self.language == Language::Haskell && self.open.iter().any(is_clause) => {
                Relation::Continues
            }
            // A label, such as `public:`.
            _ if tail == b":" && !matches!(word, b"try" | b"else" | b"except" | b"finally") => {
                Relation::Aside
            }
            _ => Relation::Starts,
        }
    }

    fn close_from(&mut self, indent: usize) {
        while let Some((index, _)) = self.open.pop_if(|(_, opened)| *opened >= indent) {
            self.has_closed |= self.found.definitions[index].kind != Kind::Value;
        }
    }

    fn extend_open(&mut self, end: usize) {
        self.open.iter().for_each(|&(index, _)| self.found.definitions[index].lines.end = end);
    }

    fn define(&mut self, name: &[u8], kind: Kind, line: &Line) {
        let (row, from) = (line.place.row, self.preamble.unwrap_or(line.place));
        // Haskell gives a function's type and each of its clauses a line that starts with its name.
        if self.open.last().is_some_and(|&(_, opened)| opened == line.indent) {
            return;
        }
        // The parenthesis of a call, as in `it('adds', () => {`, holds the body too.
        let is_whole = kind == Kind::Value || line.text.ends_with(b"{") || name.contains(&b' ');
        let goes_on = |it: &&[u8]| {
            matches!(it.trim_ascii_start(), [b':', b':', ..] | [b'-' | b'=', b'>', ..])
        };
        let more = if self.language == Language::Haskell {
            line.after.split(|&b| b == b'\n').take(LONGEST_SIGNATURE).take_while(goes_on).count()
        } else if is_whole {
            0
        } else {
            closing(line.text, line.after, LONGEST_SIGNATURE).0
        };
        let definition = Definition::new(name, kind, from.row..row + 1, row..row + 1 + more);
        let parent = self.open.last().map(|&(index, _)| index);
        self.open.push((self.found.definitions.len(), line.indent));
        self.found.definitions.push(Definition { parent, ..definition });
        if kind != Kind::Value || self.has_closed {
            self.cut(from);
        }
    }

    fn cut(&mut self, Place { byte, row }: Place) {
        let Structure { definitions, blocks, .. } = &mut self.found;
        let owner =
            self.open.iter().map(|it| it.0).rfind(|&it| definitions[it].kind != Kind::Value);
        self.has_closed = false;
        match blocks.last_mut() {
            Some(last) if last.bytes.start < byte => {
                (last.lines.end, last.bytes.end) = (row, byte);
                blocks.push(Block { lines: row..row, bytes: byte..byte, owner });
            }
            last => last.into_iter().for_each(|last| last.owner = owner),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Starts,
    Continues,
    Closes,
    Aside,
}

fn long_quotes(language: Language, content: &[u8]) -> Vec<usize> {
    use Language::*;
    let marks: &[&str] = match language {
        Python | Cython | Dart | Groovy | Elixir => &["\"\"\"", "'''"],
        Kotlin | Swift | Scala | Java | Julia => &["\"\"\""],
        Go | JavaScript | TypeScript | Tsx => &["`"],
        _ => &[],
    };
    let mut quotes: Vec<_> = marks.iter().flat_map(|it| memmem::find_iter(content, it)).collect();
    quotes.sort_by_key(|&at| std::cmp::Reverse(at));
    quotes
}

fn heading<'a>(line: &Line<'a>, language: Language) -> Option<&'a [u8]> {
    if line.indent > 0 || line.text.len() > LONGEST_DEFINITION {
        return None;
    }
    let is_underlined =
        matches!(line.after, [a, b, c, ..] if a == b && b == c && b"=-~^".contains(a));
    match (line.text, language.family() == Family::Prose) {
        ([b'#', ..] | [b'=', b'=', b' ', ..], true) => {
            Some(&line.text[line.text.iter().take_while(|b| b"#= ".contains(b)).count()..])
        }
        (_, true) => is_underlined.then_some(line.text),
        // A table of TOML or INI, or a key at the top of YAML.
        ([b'[', name @ .., b']'], _) => Some(name),
        ([b'A'..=b'Z' | b'a'..=b'z', .., b':'], _) => line.text.strip_suffix(b":"),
        _ => None,
    }
}

fn licence(language: Language, content: &[u8]) -> Option<Lines> {
    let start = without_bom(&content[..content.len().min(8192)]);
    let lines = start.split_inclusive(|&b| b == b'\n').map(<[u8]>::trim_ascii).enumerate();
    let is_before = |line: &[u8]| line.is_empty() || line.starts_with(b"#!") || line == b"<?php";
    let (mut found, mut words, mut close) = (None::<Lines>, Vec::new(), None::<&[u8]>);
    for (row, line) in lines.skip_while(|(_, line)| is_before(line)) {
        if close.is_none() && (!language.is_comment(line) || line.starts_with(b"//!")) {
            break;
        }
        found = Some(found.map_or(row, |it| it.start)..row + 1);
        words.extend(line.iter().map(u8::to_ascii_lowercase));
        close = close.or(match line {
            [b'/', b'*', ..] => Some(b"*/"),
            [b'{', b'-', ..] => Some(b"-}"),
            _ => None,
        });
        if close.is_some_and(|close| memmem::find(line, close).is_some()) {
            break;
        }
    }
    let signs =
        ["copyright", "licensed ", "spdx-license", "license, ", "@license", "public license"];
    found.filter(|_| signs.iter().any(|sign| memmem::find(&words, sign.as_bytes()).is_some()))
}
