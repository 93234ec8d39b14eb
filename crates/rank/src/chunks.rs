//! Cuts a file into chunks at its definitions or headings, by indentation and the look of a line.

use std::ops::Range;

use crate::definition::{Kind, definition};
use crate::imports::{self, Import};
use crate::sieve::line_ends;
use crate::syntax::Syntax;
use crate::words::leading_word;

/// A longer chunk ends at its next blank line.
const LONG_LINES: usize = 24;
/// A chunk ends here even with no blank line.
const MOST_LINES: usize = 48;
const MOST_BYTES: usize = 4096;
/// A longer line is data, whatever it starts with.
const LONGEST_DEFINITION: usize = 400;

/// Whole lines of a file. Each chunk ends where the next starts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cut {
    pub byte: usize,
    /// Counted from 0.
    pub line: usize,
    /// The innermost definition that holds the chunk.
    pub owner: Option<u32>,
}

/// A definition or a heading.
pub(crate) struct Heading<'a> {
    pub name: &'a [u8],
    pub kind: Kind,
    pub parent: Option<u32>,
    pub chunk: u32,
}

#[derive(Default)]
pub(crate) struct Layout<'a> {
    /// The start of each chunk, and then the end of the file.
    pub cuts: Vec<Cut>,
    pub headings: Vec<Heading<'a>>,
    pub imports: Vec<Import>,
    /// The definitions around the current line, with their indentation.
    open: Vec<(u32, usize)>,
}

impl<'a> Layout<'a> {
    pub fn of(content: &'a [u8], syntax: Syntax) -> Self {
        let mut layout =
            Self { cuts: vec![Cut { byte: 0, line: 0, owner: None }], ..Self::default() };
        let mut start = if content.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let (mut lines, mut after_blank, mut fenced) = (0, false, false);
        // Where the comments and attributes above the current line start.
        let mut preamble = None;
        let unended = content.last().is_some_and(|&b| b != b'\n').then_some(content.len());
        for end in line_ends(content).chain(unended) {
            let here = Cut { byte: if lines == 0 { 0 } else { start }, line: lines, owner: None };
            let indent = indentation(&content[start..end]);
            let (line, after) = (content[start + indent..end].trim_ascii_end(), &content[end..]);
            (start, lines) = (end, lines + 1);
            if line.is_empty() {
                (after_blank, preamble) = (true, None);
                continue;
            }
            if syntax.is_code() {
                if line.len() <= LONGEST_DEFINITION {
                    layout.read_code(line, indent, after, syntax, preamble.unwrap_or(here));
                }
                preamble = is_preamble(line).then(|| preamble.unwrap_or(here));
            } else if line.starts_with(b"```") {
                fenced = !fenced;
            } else if indent == 0 && !fenced && is_heading(line, after, syntax) {
                layout.open.clear();
                layout.define(line, Kind::Type, 0, here);
            }
            let last = layout.cuts[layout.cuts.len() - 1];
            let most = if after_blank { LONG_LINES } else { MOST_LINES };
            if here.line - last.line >= most || here.byte - last.byte >= MOST_BYTES {
                layout.cut(here);
            }
            after_blank = false;
        }
        layout.cut(Cut { byte: content.len(), line: lines, owner: None });
        layout
    }

    pub fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        self.cuts.windows(2).map(|two| two[0].byte..two[1].byte)
    }

    fn read_code(
        &mut self,
        line: &'a [u8],
        indent: usize,
        after: &[u8],
        syntax: Syntax,
        from: Cut,
    ) {
        let depth = self.open.len();
        if self.open.last().is_some_and(|&(_, opened)| indent <= opened) && !continues(line) {
            self.open.retain(|&(_, opened)| opened < indent);
        }
        match definition(line, indent, after, syntax) {
            Some((name, kind)) if kind != Kind::Value => {
                return self.define(name, kind, indent, from);
            }
            found => {
                if self.open.len() < depth {
                    self.cut(from);
                }
                if let Some((name, kind)) = found {
                    self.headings.push(Heading {
                        name,
                        kind,
                        parent: None,
                        chunk: self.cuts.len() as u32 - 1,
                    });
                }
            }
        }
        imports::read(line, indent, syntax, &mut self.imports);
    }

    fn define(&mut self, name: &'a [u8], kind: Kind, indent: usize, from: Cut) {
        let parent = self.open.last().map(|&(heading, _)| heading);
        self.open.push((self.headings.len() as u32, indent));
        self.cut(from);
        self.headings.push(Heading { name, kind, parent, chunk: self.cuts.len() as u32 - 1 });
    }

    fn cut(&mut self, at: Cut) {
        let owner = self.open.last().map(|&(heading, _)| heading);
        match self.cuts.last_mut() {
            Some(last) if last.byte >= at.byte => last.owner = owner,
            _ => self.cuts.push(Cut { owner, ..at }),
        }
    }
}

fn indentation(line: &[u8]) -> usize {
    // Half of a source file's bytes can be indentation, so spaces are skipped eight at a time.
    let mut at = 0;
    while let Some(&eight) = line[at..].first_chunk() {
        let spaces = (u64::from_le_bytes(eight) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros()
            as usize
            / 8;
        at += spaces;
        if spaces < 8 {
            break;
        }
    }
    at + line[at..].iter().take_while(|&&b| b == b' ' || b == b'\t').count()
}

/// A comment, decorator or attribute, which belongs to the definition below it.
fn is_preamble(line: &[u8]) -> bool {
    matches!(line, [b'#' | b'@', ..] | [b'/', b'/' | b'*', ..] | [b'*'] | [b'*', b' ' | b'/', ..])
        || line.starts_with(b"template")
}

/// Whether a line that is not indented under a definition may still be part of it.
fn continues(line: &[u8]) -> bool {
    let (word, tail) = leading_word(line);
    match word {
        b"" => !line.starts_with(b"#define "),
        b"end" | b"where" | b"rescue" | b"ensure" => true,
        // A label, such as `public:`.
        _ => tail == b":",
    }
}

fn is_heading(line: &[u8], after: &[u8], syntax: Syntax) -> bool {
    let underlined = || matches!(after, [a, b, c, ..] if a == b && b == c && b"=-~^".contains(a));
    line.len() <= LONGEST_DEFINITION
        && match syntax {
            Syntax::Prose => line.starts_with(b"#") || line.starts_with(b"== ") || underlined(),
            // A table of TOML or INI, or a key at the top of YAML.
            _ => matches!(line, [b'[', .., b']'] | [b'A'..=b'Z' | b'a'..=b'z', .., b':']),
        }
}
