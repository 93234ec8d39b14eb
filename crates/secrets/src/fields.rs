//! The values of keys that the user names, whatever they look like.

use std::ops::Range;

use bstr::ByteSlice;

use crate::files::after_quotes;
use crate::redact::MARK;
use crate::secret::{Secret, is_url_safe, line_before, run, window};

/// The values of `key` in JSON, YAML, XML, settings and code. Nothing, if it also stands where its
/// values cannot be told: as a table's column, or as a heading.
pub fn values(text: &[u8], key: &str) -> Option<Vec<Secret>> {
    let (mut found, mut done) = (Vec::new(), 0);
    let header = text.find_byte(b'\n').unwrap_or(0);
    for start in text.find_iter(key).filter(|_| !key.is_empty()) {
        let (before, end) = (&text[..start], start + key.len());
        let is_part = before.last().is_some_and(|&it| is_url_safe(it) && it != b'-')
            && !before.ends_with(br"\n");
        if start < done || is_part || text.get(end).is_some_and(|&it| is_url_safe(it)) {
            continue;
        }
        let quoted = end + run(&text[end..], |byte| b"\\\"'".contains(&byte));
        let at = quoted + run(&text[quoted..], |byte| byte == b' ' || byte == b'\t');
        let lead = line_before(text, start, 200);
        let is_first = lead.iter().all(|byte| b" \t-\"'\xef\xbb\xbf".contains(byte));
        let is_cell = |edge: Option<&u8>| edge.is_some_and(|it| b",;\t|".contains(it));
        let span = match &text[at..] {
            _ if before.ends_with(b"<") => {
                let open = end + text[end..].find_byte(b'>')? + 1;
                if text[..open].ends_with(b"/>") {
                    end..open - 2
                } else {
                    open..open + text[open..].find(format!("</{key}"))?
                }
            }
            [b'=', b'=', ..] | [b':', b':', ..] => continue,
            [b'=', b'>', ..] | [b':', b'=', ..] => value(text, at + 2, None),
            [b':' | b'=', ..] => value(text, at + 1, is_first.then_some(lead)),
            [b']', rest @ ..]
                if quoted > end && window(rest, 0, 8).trim_ascii_start().starts_with(b"=") =>
            {
                value(text, at + 2 + run(rest, |byte| byte != b'='), None)
            }
            [b']' | b'.', ..]
                if lead.trim_ascii_start().starts_with(b"[") && !lead.contains(&b']') =>
            {
                return None;
            }
            [b'\r' | b'\n', ..]
                if quoted > end && window(text, at, 64).trim_ascii_start().starts_with(b":") =>
            {
                return None;
            }
            _ if start < header
                && (is_cell(text.get(quoted))
                    || is_cell(text.get(at))
                    || is_cell(lead.trim_end_with(|it| "\" ".contains(it)).last())) =>
            {
                return None;
            }
            _ => continue,
        };
        done = span.end;
        let is_hidden = text[span.clone()].starts_with(MARK.as_bytes())
            && text[span.clone()].trim_ascii_end().ends_with(b"value]");
        found.extend((!span.is_empty() && !is_hidden).then_some(Secret { kind: "a value", span }));
    }
    Some(found)
}

/// The key of the JSON string that holds `span`.
pub fn key_of(json: &[u8], span: &Range<usize>) -> Option<String> {
    let (before, _) = line_before(json, span.start, 400).rsplit_once_str("\"")?;
    let member = before.trim_ascii_end().strip_suffix(b":")?.trim_ascii_end();
    let open = member[..member.len().checked_sub(1)?].rfind_byte(b'"')?;
    let is_whole = !member[..open].ends_with(b"\\") && !json[span.clone()].contains(&b'"');
    serde_json::from_slice(&member[open..]).ok().filter(|_| is_whole)
}

/// The value that starts at `at`. If its key starts a line, after `lead`, the lines that are
/// indented further or that are items of a list belong to it.
fn value(text: &[u8], at: usize, lead: Option<&[u8]>) -> Range<usize> {
    let blank = |at: usize| at + run(&text[at..], |byte| byte.is_ascii_whitespace());
    let line_end = |at: usize| at + run(&text[at..], |byte| byte != b'\n' && byte != b'\r');
    let start = blank(at);
    let mut end = match after_quotes(text, start).or_else(|| after_brackets(text, start)) {
        // The end of a string may be followed by more of the value, as in `'it''s'`.
        Some(end) if matches!(text.get(end), None | Some(b',' | b'}' | b']' | b';' | b')')) => {
            return start..end;
        }
        Some(end) => line_end(end),
        // A number in JSON.
        None if text[..at - 1].ends_with(b"\"")
            && text.get(start).is_some_and(u8::is_ascii_digit) =>
        {
            return start..start + run(&text[start..], |byte| !b",}]\r\n".contains(&byte));
        }
        None if lead.is_some() => line_end(at),
        None => line_end(start),
    };
    let indent = lead.map(|lead| lead.iter().filter(|byte| b" \t-".contains(byte)).count());
    while blank(end) < text.len() {
        let next = blank(end);
        let depth = next - end - text[end..next].rfind_byte(b'\n').map_or(0, |at| at + 1);
        let is_inside =
            |indent| depth > indent || depth == indent && text[next..].starts_with(b"- ");
        if !text[..end].ends_with(b"\\") && !indent.is_some_and(is_inside) {
            break;
        }
        end = line_end(next);
    }
    start.min(end)..end
}

fn after_brackets(text: &[u8], mut at: usize) -> Option<usize> {
    text.get(at).filter(|byte| b"[{(".contains(byte))?;
    let mut depth = 0;
    while let Some(byte) = text.get(at) {
        depth += isize::from(b"[{(".contains(byte)) - isize::from(b"]})".contains(byte));
        at = after_quotes(text, at).unwrap_or(at + 1);
        if depth == 0 {
            break;
        }
    }
    Some(at)
}
