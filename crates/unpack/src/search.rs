//! SEARCH/REPLACE blocks.

use bstr::ByteSlice;

use crate::file::Hunk;
use crate::lines::{Fault, Line, Lines};

const DIVIDER: &[u8] = b"=======";

/// Whether `text` is a run of one of `marks`, and then `word`. Models miscount the run.
fn is_marker(text: &[u8], marks: &[u8], word: &str) -> bool {
    let Some(mark) = text.first().filter(|it| marks.contains(it)) else { return false };
    let run = text.iter().take_while(|&byte| byte == mark).count();
    let rest = text[run..].trim_ascii().strip_prefix(word.as_bytes());
    (5..=9).contains(&run) && matches!(rest, Some(b"" | b">"))
}

pub fn is_start(text: &[u8]) -> bool {
    is_marker(text, b"<-", "SEARCH")
}

pub fn is_end(text: &[u8]) -> bool {
    is_marker(text, b">+", "REPLACE")
}

pub fn is_divider(text: &[u8]) -> bool {
    text == DIVIDER
}

/// Moves `lines`, which follow a block's first marker, past its last one, if it has one.
pub fn skip(lines: &mut Lines) -> bool {
    let mut ahead = lines.clone();
    let next = ahead.find(|line| is_start(line.text) || is_end(line.text));
    let is_closed = next.is_some_and(|line| is_end(line.text));
    if is_closed {
        *lines = ahead;
    }
    is_closed
}

/// Takes the block that `opening` starts from `lines`.
pub fn take(opening: Line, lines: &mut Lines) -> Result<Hunk, Fault> {
    let start = lines.clone();
    if !skip(lines) {
        return Err(opening.unclosed("the SEARCH block"));
    }
    let inside: Vec<Line> = start.take_while(|line| !is_end(line.text)).collect();
    let body: Vec<&[u8]> = inside.iter().map(|line| opening.inner(line)).collect();
    let at = match dividers(&body)[..] {
        [at] => at,
        [] => return Err(opening.fault("the SEARCH block has no line of =======")),
        _ => {
            let cause = "the SEARCH block has several lines of =======, so its two sides are \
                unclear; give this edit as a diff";
            return Err(opening.fault(cause));
        }
    };
    let lines = Hunk::between(&body[..at], &body[at + 1..]);
    Ok(Hunk { lines, line: opening.number, is_search: true, ..Hunk::default() })
}

/// The lines that may divide a block. Those of a merge conflict do not, and where that leaves
/// several, nor do those that underline a title of their own length.
fn dividers(body: &[&[u8]]) -> Vec<usize> {
    let (mut found, mut is_in_conflict) = (Vec::new(), false);
    for (at, line) in body.iter().enumerate() {
        if line.starts_with(b"<<<<<<< ") {
            is_in_conflict = true;
        } else if is_divider(line.trim_ascii_end()) && !std::mem::take(&mut is_in_conflict) {
            found.push(at);
        }
    }
    let is_underline = |&at: &usize| {
        let title = body[..at].last().map_or(&[][..], |line| line.trim_ascii_end());
        title.chars().count() == DIVIDER.len()
            && title.chars().all(|c| c.is_alphanumeric() || c == ' ')
            && title.chars().next().is_some_and(char::is_uppercase)
    };
    if found.len() > 1 && !found.iter().all(is_underline) {
        found.retain(|at| !is_underline(at));
    }
    found
}
