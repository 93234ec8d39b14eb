//! Outlines: which lines of a file they keep, and why a file may have none.

use std::fmt;

use document::{Language, without_bom};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::scanner::is_closer;
use crate::structure::{Definition, Kind, Lines, Structure};

/// Larger content is refused: a syntax tree takes many times the memory of its source.
pub const MAX_BYTES: usize = 2 << 20;

/// Why a file has no outline.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoOutline {
    UnknownLanguage,
    /// Over [`MAX_BYTES`].
    TooLarge,
    /// Holds a NUL byte, as binary files and UTF-16 do.
    NotText,
    /// Most of it is in very long lines.
    Minified,
    /// Most of it does not parse.
    Syntax,
    TooDeep,
    /// Parsing took more steps than a file of its size is allowed.
    TooSlow,
}

impl fmt::Display for NoOutline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownLanguage => f.write_str("there are no outlines for its language"),
            Self::TooLarge => write!(f, "it is larger than {} MiB", MAX_BYTES >> 20),
            Self::NotText => f.write_str("it holds a NUL byte"),
            Self::Minified => f.write_str("it is minified"),
            Self::Syntax => f.write_str("it does not parse"),
            Self::TooDeep => f.write_str("it nests too deeply"),
            Self::TooSlow => f.write_str("it takes too long to parse"),
        }
    }
}

impl std::error::Error for NoOutline {}

/// Nobody writes code in lines this long.
const LONG_LINE: usize = 1000;

/// A file's lines, without a byte order mark or the CR of a CRLF.
pub struct Text {
    /// Every line ends with `\n`, the last one too.
    pub bytes: Vec<u8>,
    /// Where each line starts, and then the length.
    starts: Vec<usize>,
}

impl Text {
    pub fn new(content: &[u8]) -> Result<Self, NoOutline> {
        if content.len() > MAX_BYTES {
            return Err(NoOutline::TooLarge);
        }
        if content.contains(&0) {
            return Err(NoOutline::NotText);
        }
        let mut text = Self { bytes: Vec::with_capacity(content.len() + 1), starts: vec![0] };
        for line in without_bom(content).split_inclusive(|&b| b == b'\n') {
            let line = line.strip_suffix(b"\n").unwrap_or(line);
            text.bytes.extend_from_slice(line.strip_suffix(b"\r").unwrap_or(line));
            text.bytes.push(b'\n');
            text.starts.push(text.bytes.len());
        }
        Ok(text)
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The offset of a line's first byte.
    pub fn start(&self, row: usize) -> usize {
        self.starts[row.min(self.line_count())]
    }

    /// A line with its `\n`, or nothing past the end.
    pub fn line(&self, row: usize) -> &[u8] {
        &self.bytes[self.start(row)..self.start(row + 1)]
    }

    pub fn trimmed(&self, row: usize) -> &[u8] {
        self.line(row).trim_ascii()
    }

    pub fn indent(&self, row: usize) -> usize {
        self.line(row).len() - self.line(row).trim_ascii_start().len()
    }

    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.line_count()).map(|row| self.line(row))
    }

    pub fn has_words(&self, row: usize) -> bool {
        self.line(row).iter().any(|b| b.is_ascii_alphanumeric() || !b.is_ascii())
    }

    pub fn is_minified(&self) -> bool {
        let long: usize = self.lines().map(<[u8]>::len).filter(|&len| len > LONG_LINE).sum();
        long > self.bytes.len() / 2
    }
}

/// A longer decorator is a table of data, and only its first line is shown.
const LONG_ATTRIBUTE: usize = 12;
/// A gap this short, with no word in it, costs fewer tokens than the mark of a cut.
const SHORT_GAP: usize = 3;

/// The lines chosen for an outline, and the comments and attributes that wait for a declaration.
pub struct Kept<'a> {
    text: &'a Text,
    rows: Vec<bool>,
    lead: Lead,
    /// The first line of the latest declaration, and that of its lead.
    latest: (usize, usize),
}

/// The latest unbroken run of comments and attributes.
#[derive(Default)]
struct Lead {
    lines: Lines,
    summary: Option<usize>,
    attributes: Vec<Lines>,
}

impl<'a> Kept<'a> {
    pub fn new(text: &'a Text) -> Self {
        Self { text, rows: vec![false; text.line_count()], lead: Lead::default(), latest: (0, 0) }
    }

    pub fn has(&self, row: usize) -> bool {
        self.rows.get(row) == Some(&true)
    }

    pub fn keep(&mut self, lines: Lines) {
        let end = lines.end.min(self.rows.len());
        self.rows[lines.start.min(end)..end].fill(true);
    }

    /// Keeps a declaration's lines with what leads up to them, and returns where that starts.
    pub fn declaration(&mut self, lines: Lines) -> usize {
        let lead = self.take_lead(lines.start);
        if self.latest.0 != lines.start {
            self.latest = (lines.start, lead.lines.start);
        }
        self.keep(lines);
        lead.attributes.into_iter().for_each(|lines| self.keep(lines));
        if let Some(row) = lead.summary {
            self.keep(row..row + 1);
        }
        self.latest.1
    }

    /// Keeps the first line that says something, and returns the line after it.
    pub fn summary(&mut self, comment: Lines) -> Option<usize> {
        let row = self.first_words(comment)?;
        self.keep(row..row + 1);
        Some(row + 1)
    }

    pub fn comment(&mut self, lines: Lines) {
        self.extend_lead(&lines);
        self.lead.summary = self.lead.summary.or_else(|| self.first_words(lines));
    }

    pub fn attribute(&mut self, lines: Lines) {
        self.extend_lead(&lines);
        let is_long = lines.len() > LONG_ATTRIBUTE;
        self.lead.attributes.push(if is_long { lines.start..lines.start + 1 } else { lines });
    }

    fn extend_lead(&mut self, lines: &Lines) {
        self.lead = self.take_lead(lines.start);
        self.lead.lines.end = lines.end;
    }

    /// The lead if it reaches `row`, or else an empty one there. A blank line ends a comment, but
    /// an attribute still applies after one.
    fn take_lead(&mut self, row: usize) -> Lead {
        let lead = std::mem::take(&mut self.lead);
        let mut gap = lead.lines.end..row;
        let reaches = gap.is_empty()
            || !lead.attributes.is_empty() && gap.all(|row| self.text.trimmed(row).is_empty());
        if reaches && lead.lines.start <= row {
            lead
        } else {
            Lead { lines: row..row, ..Lead::default() }
        }
    }

    fn first_words(&self, mut comment: Lines) -> Option<usize> {
        comment.find(|&row| {
            let line = self.text.trimmed(row);
            let only_opens = matches!(line, b"/// <summary>" | b"=begin" | b"r\"\"\"" | b"r'''");
            self.text.has_words(row) && !only_opens
        })
    }

    /// Gives `structure` its outline.
    pub fn finish(mut self, mut structure: Structure) -> Structure {
        let mut lines: Vec<Lines> = Vec::new();
        for row in (0..self.rows.len()).filter(|&row| self.rows[row]) {
            match lines.last_mut() {
                Some(last)
                    if row - last.end <= SHORT_GAP
                        && !(last.end..row).any(|row| self.text.has_words(row)) =>
                {
                    last.end = row + 1;
                }
                _ => lines.push(row..row + 1),
            }
        }
        lines.iter().for_each(|lines| self.keep(lines.clone()));
        // A body may share its first or last line with something that is shown.
        for Definition { lines, body, signature, .. } in &mut structure.definitions {
            lines.end = lines.end.min(self.rows.len());
            signature.end = signature.end.min(lines.end);
            let end = body.end.min(lines.end).max(signature.end);
            let start = (body.start..end).find(|&row| !self.rows[row]).unwrap_or(end);
            *body = start..(start..end).find(|&row| self.rows[row]).unwrap_or(end);
        }
        Structure { outline: lines, ..structure }
    }
}

/// The headings of a Markdown file.
pub fn of_markdown(text: &Text, mut structure: Structure) -> Structure {
    let source = String::from_utf8_lossy(&text.bytes);
    let feeds: Vec<_> = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
    // With these options the parser would take any two rules for front matter, not only the first.
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let start = match Parser::new_ext(&source, options).into_offset_iter().next() {
        Some((Event::Start(Tag::MetadataBlock(_)), bytes)) => bytes.end,
        _ => 0,
    };
    let row = |byte: usize| feeds.partition_point(|&feed| feed < start + byte);
    let (mut kept, mut name) = (Kept::new(text), String::new());
    let (mut sections, mut open) = (Vec::<Definition>::new(), Vec::new());
    for (event, bytes) in Parser::new(&source[start..]).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => name.clear(),
            Event::Text(words) | Event::Code(words) => name.push_str(&words),
            Event::SoftBreak => name.push(' '),
            Event::End(TagEnd::Heading(level)) => {
                let own = row(bytes.start)..row(bytes.end - 1) + 1;
                while let Some((index, _)) = open.pop_if(|(_, outer)| *outer >= level) {
                    let section: &mut Definition = &mut sections[index];
                    section.lines.end = own.start.max(section.signature.end);
                }
                sections.last_mut().into_iter().for_each(|last| last.body.end = own.start);
                open.push((sections.len(), level));
                kept.keep(own.clone());
                let lines = own.start..text.line_count();
                sections.push(Definition::new(name.as_bytes(), Kind::Heading, lines, own));
            }
            _ => {}
        }
    }
    structure.define(sections);
    kept.finish(structure)
}

/// With no grammar, an outline has the first line of all that stands directly in the file or in a
/// type. So it has even those definitions whose form the scanner does not know.
pub fn of_scanned(language: Language, text: &Text, structure: Structure) -> Structure {
    let mut kept = Kept::new(text);
    let mut is_hidden = vec![false; text.line_count() + 1];
    let bodies = structure.functions().map(|it| &it.body);
    for lines in structure.import_lines.iter().chain(&structure.licence).chain(bodies) {
        is_hidden.iter_mut().take(lines.end).skip(lines.start).for_each(|it| *it = true);
    }
    // The indentation of what stands directly in each definition.
    let mut levels = vec![None; structure.definitions.len()];
    // As in Lua's `return {`, the keys of a settings file stand one step in.
    let (is_settings, mut step) = (structure.functions().next().is_none(), None);
    let mut in_string = false;
    for row in (0..text.line_count()).filter(|&row| !is_hidden[row]) {
        let (line, indent, was_in_string) = (text.trimmed(row), text.indent(row), in_string);
        in_string ^= memchr::memmem::find_iter(line, b"\"\"\"").count() % 2 == 1;
        let holder = structure.indexes_around(row).next();
        let inner = holder.map(|index| &structure.definitions[index]);
        if let Some(it) = inner.filter(|it| it.signature.contains(&row)) {
            kept.declaration(it.signature.clone());
        } else if in_string && line.starts_with(b"@") {
            // Elixir's comments are strings, which say nothing on their first line.
            kept.extend_lead(&(row..row + 1));
        } else if was_in_string || language.is_comment(line) {
            kept.comment(row..row + 1);
        } else if inner.is_some_and(|it| row < it.signature.start) {
            match line {
                [b'@' | b'#', ..] => kept.attribute(row..row + 1),
                _ => kept.comment(row..row + 1),
            }
        } else if is_closer(line) {
            let closes_type =
                inner.is_some_and(|it| it.kind == Kind::Type && it.lines.end == row + 1);
            if closes_type || is_settings && indent == 0 {
                kept.keep(row..row + 1);
            }
        } else if !line.is_empty() && !line.starts_with(b"#") {
            let is_first = |level: &mut Option<usize>| indent <= *level.get_or_insert(indent);
            let is_member = match holder.filter(|_| inner.is_some_and(|it| it.kind == Kind::Type)) {
                Some(index) => is_first(&mut levels[index]),
                None => indent == 0 || is_settings && is_first(&mut step),
            };
            if is_member {
                kept.declaration(row..row + 1);
            }
        }
    }
    structure.functions().for_each(|it| kept.keep(it.signature.clone()));
    kept.finish(structure)
}
