//! The headings of a Markdown file. What only looks like one, in front matter, a fenced block or
//! an HTML comment, is passed over.

use crate::found::{Definition, Lines, Outline};
use crate::kept::Kept;
use crate::language::Language;
use crate::text::{self, Text};

struct Heading {
    level: usize,
    lines: Lines,
    name: String,
}

pub fn outline(text: &Text) -> Outline {
    let headings = headings(text);
    let mut kept = Kept::new(text);
    let mut open: Vec<&Heading> = Vec::new();
    let mut sections = Vec::new();
    for (index, heading) in headings.iter().enumerate() {
        let end = headings.get(index + 1).map_or(text.line_count(), |next| next.lines.start);
        kept.keep(heading.lines.clone());
        open.retain(|outer| outer.level < heading.level);
        sections.push(Definition {
            name: heading.name.clone(),
            lines: heading.lines.start..end,
            body: heading.lines.end..end,
            inside: open.iter().map(|outer| outer.lines.clone()).collect(),
        });
        open.push(heading);
    }
    kept.finish(Language::Markdown, sections)
}

fn headings(text: &Text) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut fence: Option<&[u8]> = None;
    let mut in_comment = false;
    // Where the current block starts, and whether it is a paragraph, which can be underlined.
    let mut block: Option<(usize, bool)> = None;
    for row in front_matter_end(text)..text.line_count() {
        let line = text.trimmed(row);
        let is_code = text.line(row).starts_with(b"    ") || text.line(row).starts_with(b"\t");
        let mark = leading_run(line);
        let rest = &line[mark.len()..];
        let before = block.take();
        if let Some(opening) = fence {
            fence = fence.filter(|_| !(rest.is_empty() && mark.starts_with(opening)));
        } else if in_comment || !is_code && line.starts_with(b"<!--") {
            in_comment = !line.windows(3).any(|end| end == b"-->");
        } else if let Some(opening) = opening_fence(line).filter(|_| !is_code) {
            fence = Some(opening);
        } else if line.is_empty() {
        } else if is_code {
            block = before;
        } else if line[0] == b'#' && mark.len() <= 6 && matches!(rest, [] | [b' ' | b'\t', ..]) {
            let name = text::name(rest);
            let name = name.trim_end_matches('#').strip_suffix(' ').unwrap_or(&name).to_owned();
            headings.push(Heading { level: mark.len(), lines: row..row + 1, name });
        } else if rest.is_empty() && matches!(line[0], b'=' | b'-') {
            if let Some((start, true)) = before {
                let name = text::name(&text.bytes[text.start(start)..text.start(row)]);
                let level = if line[0] == b'=' { 1 } else { 2 };
                headings.push(Heading { level, lines: start..row + 1, name });
            }
        } else if matches!(line[0], b'>' | b'|' | b'<') || list_item(line).is_some() {
            block = Some((row, false));
        } else {
            block = before.or(Some((row, true)));
        }
    }
    headings
}

/// The line after a block of YAML or TOML at the top, or 0.
fn front_matter_end(text: &Text) -> usize {
    let mark = text.trimmed(0);
    if !matches!(mark, b"---" | b"+++") || text.trimmed(1).is_empty() {
        return 0;
    }
    let closes = |line: &[u8]| line == mark || line == b"...";
    (1..text.line_count())
        .find(|&row| closes(text.line(row).trim_ascii_end()))
        .map_or(0, |row| row + 1)
}

/// The first byte of a line, as often as it repeats.
fn leading_run(line: &[u8]) -> &[u8] {
    &line[..line.iter().take_while(|&&b| b == line[0]).count()]
}

fn opening_fence(line: &[u8]) -> Option<&[u8]> {
    let line = list_item(line).unwrap_or(line);
    let mark = leading_run(line);
    let is_inline_code = line[mark.len()..].contains(&b'`');
    (mark.starts_with(b"~~~") || mark.starts_with(b"```") && !is_inline_code).then_some(mark)
}

/// What follows a list's marker.
fn list_item(line: &[u8]) -> Option<&[u8]> {
    let digits = line.iter().take_while(|b| b.is_ascii_digit()).count();
    match (digits, &line[digits..]) {
        (0, [b'-' | b'*' | b'+', b' ', rest @ ..]) | (1.., [b'.' | b')', b' ', rest @ ..]) => {
            Some(rest.trim_ascii_start())
        }
        _ => None,
    }
}
