//! Unified diffs: their hunks, headers and names.

use std::fmt::Write;
use std::ops::Range;
use std::time::Duration;

use bstr::ByteSlice;
use similar::{ChangeTag, TextDiff};

/// The name of a side that does not exist.
pub const NO_FILE: &str = "/dev/null";

/// After this the search for the smallest difference stops, and a larger one is written.
pub const PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, Default)]
pub struct Hunk {
    /// The lines of each side, counted from 0.
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub added: usize,
    pub removed: usize,
    /// Its lines, each with its sign.
    pub body: Vec<u8>,
}

impl Hunk {
    /// The ranges in a line such as `@@ -1,5 +1,7 @@ heading`, and its heading.
    pub fn of_header(line: &[u8]) -> Option<(Self, &[u8])> {
        let (ranges, heading) = line.strip_prefix(b"@@ -")?.split_once_str(" @@")?;
        let (old, new) = ranges.to_str().ok()?.split_once(" +")?;
        let range = |range: &str| {
            let (first, count) = range.split_once(',').unwrap_or((range, "1"));
            let (first, count): (usize, usize) = (first.parse().ok()?, count.parse().ok()?);
            // An empty range names the line before it.
            let start = first.saturating_sub(usize::from(count > 0));
            Some(start..start.checked_add(count)?)
        };
        Some((Self { old: range(old)?, new: range(new)?, ..Self::default() }, heading.trim_ascii()))
    }

    /// Adds a line to the body. `sign` is a space, `-` or `+`.
    pub fn push(&mut self, sign: u8, line: &[u8]) {
        self.old.end += usize::from(sign != b'+');
        self.new.end += usize::from(sign != b'-');
        self.added += usize::from(sign == b'+');
        self.removed += usize::from(sign == b'-');
        self.body.push(sign);
        self.body.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            self.body.extend_from_slice(b"\n\\ No newline at end of file\n");
        }
    }

    /// Appends its header and its body. `heading`, which may be empty, names its function.
    pub fn write(&self, heading: &[u8], out: &mut Vec<u8>) {
        let [old, new] = [&self.old, &self.new].map(|range| match range.len() {
            0 => format!("{},0", range.start),
            1 => format!("{}", range.end),
            count => format!("{},{count}", range.start + 1),
        });
        let space = if heading.is_empty() { "" } else { " " };
        let header = format!("@@ -{old} +{new} @@{space}");
        [header.as_bytes(), heading, b"\n", &self.body].iter().for_each(|it| out.extend(*it));
    }
}

/// The changes from one text to another, with three lines of context.
///
/// The lines are those of `shown`. If `compared` has as many, it says which have changed, so that
/// a change to a redacted secret is still seen.
pub fn hunks(shown: [&[u8]; 2], compared: [&[u8]; 2]) -> Vec<Hunk> {
    // `similar` would end a line at a lone CR too, which git does not.
    let [shown, compared]: [[Vec<&[u8]>; 2]; 2] =
        [shown, compared].map(|both| both.map(|text| text.lines_with_terminator().collect()));
    let is_aligned = shown.iter().zip(&compared).all(|(ours, theirs)| ours.len() == theirs.len());
    let [old, new] = if is_aligned { &compared } else { &shown };
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(old, new);
    let (mut hunks, mut shift) = (Vec::new(), 0);
    for group in diff.grouped_ops(3) {
        let changes: Vec<_> = group.iter().flat_map(|op| diff.iter_changes(op)).collect();
        let start = changes.iter().find_map(|change| change.old_index()).unwrap_or(0);
        let moved = start.saturating_add_signed(shift);
        let mut hunk = Hunk { old: start..start, new: moved..moved, ..Hunk::default() };
        for change in changes {
            match change.tag() {
                ChangeTag::Equal => hunk.push(b' ', shown[0][hunk.old.end]),
                ChangeTag::Delete => hunk.push(b'-', shown[0][hunk.old.end]),
                ChangeTag::Insert => hunk.push(b'+', shown[1][hunk.new.end]),
            }
        }
        shift += hunk.added as isize - hunk.removed as isize;
        hunks.push(hunk);
    }
    hunks
}

/// As `diff -u` writes it, with no dates; nothing if there are no hunks.
pub fn unified([old_name, new_name]: [&str; 2], hunks: &[Hunk]) -> Vec<u8> {
    let mut diff = Vec::new();
    if !hunks.is_empty() {
        diff.extend(format!("--- {old_name}\n+++ {new_name}\n").bytes());
    }
    hunks.iter().for_each(|hunk| hunk.write(b"", &mut diff));
    diff
}

/// `prefix` and `path`, in the quotes of C if they hold a space, a quote, a backslash or what cannot
/// be shown.
pub fn quoted(prefix: &str, path: &[u8]) -> String {
    let mut name = String::from(prefix);
    for chunk in path.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '"' | '\\' => write!(name, "\\{c}"),
                _ if c.is_ascii_control() => write!(name, "\\{:03o}", c as u8),
                _ => name.write_char(c),
            };
        }
        chunk.invalid().iter().for_each(|byte| _ = write!(name, "\\{byte:03o}"));
    }
    if name.contains(['\\', ' ']) { format!("\"{name}\"") } else { name }
}

/// The name in what follows `--- ` or `+++ `: without the date after a tab, and without C's quotes.
pub fn unquoted(name: &[u8]) -> Vec<u8> {
    let name = name.split_once_str("\t").map_or(name, |(name, _)| name).trim_ascii();
    let Some(mut rest) = name.strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\"")) else {
        return name.to_vec();
    };
    let mut path = Vec::new();
    loop {
        let (byte, size) = match *rest {
            [] => return path,
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', letter, ..] => {
                (b"abtnvfr".find_byte(letter).map_or(letter, |at| 7 + at as u8), 2)
            }
            [byte, ..] => (byte, 1),
        };
        path.push(byte);
        rest = &rest[size..];
    }
}
