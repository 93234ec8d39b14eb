//! Private keys as text: PEM and its kin, PuTTY's files, and JSON Web Keys.

use std::ops::Range;

use bstr::ByteSlice;

use crate::secret::{Kind, Secret, is_base64, is_url_safe, padded, run, window};
use crate::values;

pub const KIND: Kind = "a private key";

/// What may stand between a header and the key: the cipher, or OpenPGP's comments.
const LONGEST_PREAMBLE: usize = 1024;
/// What may stand between two lines of a key: quotes, escapes, indents, a log's prefix.
const LONGEST_GAP: usize = 200;
/// That of an RSA key of 8192 bits is a little over 6 kB.
const LONGEST_JWK: usize = 8192;

/// A block from its `BEGIN` line to its `END` line, if there is a key between them.
pub fn pem(content: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let lead = &content[start.saturating_sub(5)..start];
    let label = window(content, end, 60);
    let label = &label[..run(label, |byte| byte != b'-' && byte != b'\n')];
    if !(matches!(lead, b"-----" | b"---- ")
        && label.contains_str("PRIVATE")
        && label.contains_str("KEY"))
    {
        return end;
    }
    let dashes = |at| run(window(content, at, 5), |byte| byte == b'-');
    let body = end + label.len() + dashes(end + label.len());
    let Some(first) = first_line(content, body) else { return end };
    let mut last = end_of_key(content, first.end);
    let tail = window(content, last, LONGEST_GAP + 100);
    if let Some(footer) = tail.find("--END").or_else(|| tail.find("-- END"))
        && !tail[..footer].contains_str("BEGIN")
    {
        let label = footer + 2;
        let closing = tail[label..].find("--").filter(|&length| length < 60);
        last += label + closing.unwrap_or(0);
        last += dashes(last);
    }
    found.push(Secret { kind: KIND, span: start - lead.len()..last });
    last
}

/// The first line of a key whose header ends at `body`. Code that only names a header has none.
fn first_line(content: &[u8], body: usize) -> Option<Range<usize>> {
    let full = next_line(content, body, LONGEST_PREAMBLE, 40);
    // A short line counts if nothing else is on it, and it comes straight after the header.
    let short = || {
        let line = next_line(content, body, 100, 8)?;
        let is_alone = matches!(&content[line.end..], [] | [b'\r' | b'\n', ..] | [b'\\', b'n', ..]);
        let gap = content[body..line.start].trim_ascii();
        (is_alone && matches!(gap, b"" | b"\\")).then_some(line)
    };
    full.or_else(short).filter(|line| {
        // Examples cut a key off within its first line, which holds only its type and size.
        let is_cut = line.len() <= 65 && content[line.end..].starts_with(b"...");
        !is_cut && !values::is_made_up(window(&content[line.clone()], 0, 64))
    })
}

/// The next base64 of `shortest` bytes or more that starts within `reach`, before any footer.
fn next_line(content: &[u8], from: usize, reach: usize, shortest: usize) -> Option<Range<usize>> {
    let mut at = from;
    while at < content.len().min(from + reach) {
        let rest = &content[at..];
        if [&b"--END"[..], b"-- END", b"--BEGIN"].iter().any(|mark| rest.starts_with(mark)) {
            break;
        }
        let word = &rest[..run(rest, is_base64)];
        if word.len() >= shortest && values::has_both_cases(word) && !is_name(word) {
            return Some(at..padded(content, at + word.len()));
        }
        at += word.len().max(1);
    }
    None
}

/// Names and paths are letters, most of them small.
fn is_name(word: &[u8]) -> bool {
    word.iter().filter(|&&byte| byte.is_ascii_lowercase() || byte == b'/').count() * 4
        > word.len() * 3
}

/// Where a key ends, given the end of one of its lines.
pub fn end_of_key(content: &[u8], mut end: usize) -> usize {
    while !content[..end].ends_with(b"=")
        && let Some(line) = next_line(content, end, LONGEST_GAP, 32)
    {
        end = line.end;
    }
    // Lines too short to tell from words belong to it if nothing else is on them.
    while !content[..end].ends_with(b"=") {
        let rest = &content[end..];
        let gap = if rest.starts_with(br"\n") {
            2
        } else {
            run(rest, |it| b" \t\r\n\"'+\\".contains(&it))
        };
        let length = padded(rest, gap + run(&rest[gap..], is_base64)) - gap;
        let is_alone =
            matches!(rest.get(gap + length), None | Some(b'\r' | b'\n' | b'\\' | b'"' | b'\''));
        if length == 0 || !is_alone {
            break;
        }
        end += gap + length;
    }
    end
}

/// The lines that follow `Private-Lines:` in a PuTTY key.
pub fn putty(content: &[u8], _start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let Some(first) = next_line(content, end, 32, 32) else { return end };
    let last = end_of_key(content, first.end);
    found.push(Secret { kind: KIND, span: first.start..last });
    last
}

/// The private members of the JSON object that has this `"kty"` member (RFC 7518, section 6).
pub fn jwk(content: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    // Stopping at the next clue on each side keeps a text full of them linear.
    let clue = &content[start..end];
    let before = &content[start.saturating_sub(LONGEST_JWK)..start];
    let before = &before[before.rfind(clue).unwrap_or(0)..];
    let open = start - before.len() + memchr::memrchr2(b'{', b'}', before).unwrap_or(0);
    let after = window(content, end, LONGEST_JWK);
    let after = &after[..after.find(clue).unwrap_or(after.len())];
    let close = end + memchr::memchr(b'}', after).unwrap_or(after.len());
    for name in [r#""d""#, r#""p""#, r#""q""#, r#""dp""#, r#""dq""#, r#""qi""#, r#""k""#] {
        for at in content[open..close].find_iter(name).map(|at| open + at + name.len()) {
            let from = at + run(&content[at..close], |byte| b": \t\r\n\"".contains(&byte));
            let value = &content[from..from + run(&content[from..close], is_url_safe)];
            if value.len() >= 22 && !values::is_made_up(value) {
                found.push(Secret { kind: KIND, span: from..from + value.len() });
            }
        }
    }
    end
}
