//! One line of code, its indentation and its brackets.

use memchr::memchr;

use crate::words::leading_word;

/// A longer line is data, whatever it starts with.
pub const LONGEST_DEFINITION: usize = 400;

/// The start of a line.
#[derive(Clone, Copy)]
pub struct Place {
    pub byte: usize,
    pub row: usize,
}

pub struct Line<'a> {
    pub place: Place,
    pub indent: usize,
    /// Trimmed.
    pub text: &'a [u8],
    /// The text below it.
    pub after: &'a [u8],
}

pub fn is_closer(line: &[u8]) -> bool {
    matches!(line, [b'}' | b')' | b']', ..])
        || matches!(leading_word(line), (b"end", [] | [b')' | b',' | b';' | b'.', ..]))
        || line.starts_with(b"end ") && !line.contains(&b'=')
}

/// How many lines and bytes of `after` it takes to close the brackets that `line` leaves open.
/// Both are 0 if it takes more than `most` lines.
pub fn closing(line: &[u8], after: &[u8], most: usize) -> (usize, usize) {
    let depth = |line: &[u8]| -> isize {
        let step = |b: &u8| isize::from(b"({".contains(b)) - isize::from(b")}".contains(b));
        line.iter().map(step).sum()
    };
    let (mut open, mut bytes) = (depth(line), 0);
    for rows in 0..most {
        let rest = &after[bytes..after.len().min(bytes + LONGEST_DEFINITION)];
        if open <= 0 {
            return (rows, bytes);
        }
        let Some(end) = memchr(b'\n', rest) else { break };
        let below = rest[..end].trim_ascii();
        // The brace of a body, as in `) {`, is not part of the signature's brackets.
        let opens_body = below.ends_with(b"{") && open + depth(below) == 1 && depth(below) <= 0;
        open = if opens_body { 0 } else { open + depth(below) };
        bytes += end + 1;
    }
    (0, 0)
}

pub fn indentation(line: &[u8]) -> usize {
    // Half of a source file's bytes can be indentation, so spaces are skipped eight at a time.
    let mut at = 0;
    while let Some(&eight) = line[at..].first_chunk() {
        let others = u64::from_le_bytes(eight) ^ u64::from_le_bytes([b' '; 8]);
        at += others.trailing_zeros() as usize / 8;
        if others != 0 {
            break;
        }
    }
    at + line[at..].iter().take_while(|&&b| b == b' ' || b == b'\t').count()
}
