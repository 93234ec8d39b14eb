//! The words that say how a text differs from its source, and where something was cut.

use std::io::Write;

use bstr::ByteSlice;

/// The first line of a text that is not its source, byte for byte. Such a text never replaces a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Shrunk,
    Excerpt,
    Outline,
    Numbered,
    Toon,
    /// JSON that was minified, lost some keys, or was JSON Lines.
    Rewritten,
    /// Text made from a document, a database or a compressed file.
    Converted,
    /// Bytes that could not be decoded have become U+FFFD.
    Inexact,
}

const FIRST_LINES: [(Mark, &str, &str); 8] = [
    (Mark::Shrunk, "shrunk", "[SHRUNK]\n"),
    (Mark::Excerpt, "excerpt", "[EXCERPT]\n"),
    (Mark::Outline, "outline", "[OUTLINE]\n"),
    (Mark::Numbered, "numbered", "[NUMBERED]\n"),
    (Mark::Toon, "toon", "[TOON]\n"),
    (Mark::Rewritten, "rewritten", "[REWRITTEN]\n"),
    (Mark::Converted, "converted", "[CONVERTED]\n"),
    (Mark::Inexact, "inexact", "[INEXACT]\n"),
];

impl Mark {
    /// As the `level` field of JSON has it.
    pub fn name(self) -> &'static str {
        FIRST_LINES[self as usize].1
    }

    /// With its line end.
    pub fn first_line(self) -> &'static str {
        FIRST_LINES[self as usize].2
    }

    pub fn of_line(line: &[u8]) -> Option<Self> {
        let is_it = |its: &str| its.trim_end().as_bytes() == line.trim_ascii();
        FIRST_LINES.iter().find(|(.., its)| is_it(its)).map(|(mark, ..)| *mark)
    }
}

/// `[lines 4-90 cut]`, counting from 1.
pub fn lines(first: u64, last: u64) -> String {
    if last > first { format!("[lines {first}-{last} cut]") } else { format!("[line {first} cut]") }
}

/// `[87 rows cut]`
pub fn count(count: u64, noun: &str) -> String {
    format!("[{} cut]", base::text::counted(count, noun))
}

/// `[repeated 3 more times]`
pub fn repeats(count: u64) -> String {
    format!("[repeated {}]", base::text::counted(count, "more time"))
}

/// The marks between the kept members of a list. The first also gives the list's true length.
pub struct Gaps {
    noun: &'static str,
    total: u64,
    next: u64,
    has_told_total: bool,
}

impl Gaps {
    pub fn new(noun: &'static str, total: u64) -> Self {
        Self { noun, total, next: 0, has_told_total: false }
    }

    /// Indexes come in rising order.
    pub fn before(&mut self, index: u64) -> Option<String> {
        let cut = index.saturating_sub(std::mem::replace(&mut self.next, index + 1));
        (cut > 0).then(|| match std::mem::replace(&mut self.has_told_total, true) {
            false if cut < self.total => format!("[{cut} of {} {}s cut]", self.total, self.noun),
            _ => count(cut, self.noun),
        })
    }

    pub fn at_end(&mut self) -> Option<String> {
        self.before(self.total)
    }
}

/// Appends `number`, a bar and `line`.
pub fn number(number: usize, line: &[u8], out: &mut Vec<u8>) {
    let _ = write!(out, "{number}|");
    out.extend_from_slice(line);
}

/// Each line of `text` with its number, counted from 1.
pub fn numbered(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len() + text.len() / 8);
    (1..).zip(text.lines_with_terminator()).for_each(|(at, line)| number(at, line, &mut out));
    out
}

/// The number and the rest of a line such as `12|text`, also with the bars that agents' tools draw.
pub fn split_number(line: &[u8]) -> Option<(usize, &[u8])> {
    let line = line.trim_ascii_start();
    let (digits, rest) = line.split_at(line.iter().take_while(|it| it.is_ascii_digit()).count());
    let rest = rest.trim_ascii_start();
    let rest = ["|", "│", "→"].iter().find_map(|bar| rest.strip_prefix(bar.as_bytes()))?;
    Some((digits.to_str().ok()?.parse().ok()?, rest))
}
