//! The signs of a text that only stands for a file: an excerpt, a conversion, or an edit.
//!
//! A real file may hold any of these signs, as this one does. So a sign counts only if the file
//! that would be replaced does not have it too.

use std::collections::HashSet;
use std::sync::LazyLock;

use base::text;
use bstr::ByteSlice;
use document::{Language, without_bom};
use format::Mark;
use format::marks::split_number;
use regex::bytes::Regex;

use crate::fence::Fence;
use crate::file::{Label, Whole};
use crate::lines::{Lines, regex};
use crate::{diff, search};

/// What a pack puts where it has taken something out.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xm)
        \[REDACTED:\x20[^\]\n]{1,60}\]
        | \[(?: lines?\x20\d+(?:-\d+)? | \d+\x20(?:of\x20\d+\x20|unseen\x20)?[a-z]+ | the\x20rest | rest\x20of\x20line(?:\x20\d+)? )\x20(?:cut|seen)[\]:]
        | \x20cut:\x20[^\]\n]{1,60}\]\r?$ | ^\[cut\]
        | ^\[continued\x20(?:from|in)\x20the\x20[a-z\x20]+\]
        | \[repeated\x20\d+\x20more\x20times?\] | \[1\x20of\x20\d+\x20like\x20it\] | (?u:\x{fffd})",
    )
});

/// The mark of a pack, or the marker of an edit, in `line`.
pub fn in_line(line: &[u8]) -> Option<&[u8]> {
    let text = line.trim_ascii();
    let is_sign = is_marker(text) || Mark::of_line(text).is_some();
    is_sign.then_some(text).or_else(|| {
        Some(MARK.find(Some(line).filter(|it| it.contains(&b'[') || !it.is_ascii())?)?.as_bytes())
    })
}

fn is_marker(text: &[u8]) -> bool {
    static MARKER: LazyLock<Regex> =
        LazyLock::new(|| regex(r"^(?:<{7} |>{7} |(?:<{4,}|>{4,}) ?[A-Z]{3,}$)"));
    search::is_start(text)
        || search::is_end(text)
        || [diff::BEGIN_PATCH, diff::END_PATCH].contains(&text)
        || matches!(text, [b'<', b'<', ..] | [b'>', b'>', ..]) && MARKER.is_match(text)
}

/// What no file may get, not even a new one: a secret's mark, or an edit's marker. The words follow
/// "it is".
pub fn intrusion(new: &[u8], old: &[u8], language: Language) -> Option<String> {
    // A manual may show an edit.
    let shows_edits = old.is_empty() && language == Language::Markdown;
    let markers =
        Lines::new(new).filter(|it| !shows_edits && is_marker(it.text)).map(|it| it.start);
    new_line(new, old, "redacted", new.find_iter(secrets::MARK))
        .or_else(|| new_line(new, old, "partly an edit", markers))
}

/// Why `whole` cannot take the place of `old`, in words that follow "it is".
pub fn reason(whole: &Whole, old: Option<&[u8]>, language: Language) -> Option<String> {
    let (new, known) = (&*whole.text, old.unwrap_or_default());
    let mark = Mark::of_line(first_line(new)).filter(|_| first_line(new) != first_line(known));
    let plain = match (mark, whole.label) {
        (Some(Mark::Excerpt), _) => "an excerpt",
        (Some(Mark::Outline), _) => "an outline",
        (Some(Mark::Toon), _) | (_, Some(Label::Toon)) => "TOON",
        (Some(mark), _) => mark.name(),
        (_, Some(Label::Part)) => "marked as only a part",
        _ if is_newly_numbered(new, known) => "numbered",
        _ if language != Language::Markdown && is_fenced(new) && !is_fenced(known) => {
            "within a fence"
        }
        _ => match old.and_then(|old| conversion(language, new, old)) {
            Some(reason) => reason,
            None => {
                return new_line(new, known, "cut short", MARK.find_iter(new).map(|it| it.start()));
            }
        },
    };
    Some(plain.into())
}

fn first_line(text: &[u8]) -> &[u8] {
    Lines::new(without_bom(text)).next_filled().map_or(&[], |line| line.text)
}

/// Describes the first line of `new` that holds one of `offsets` and is not a line of `old`.
fn new_line(
    new: &[u8],
    old: &[u8],
    what: &str,
    offsets: impl Iterator<Item = usize>,
) -> Option<String> {
    let (mut known, mut checked) = (None::<HashSet<&[u8]>>, 0..0);
    for offset in offsets {
        if checked.contains(&offset) {
            continue;
        }
        let start = new[..offset].rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        checked = start..new[offset..].find_byte(b'\n').map_or(new.len(), |end| offset + end);
        let known = known.get_or_insert_with(|| Lines::new(old).map(|line| line.text).collect());
        if !known.contains(new[checked.clone()].trim_ascii()) {
            let (line, mark) =
                (text::line_and_column(new, offset).0, new[offset..checked.end].trim_ascii());
            return Some(format!("{what} (its line {line} has \"{}\")", text::excerpt(mark)));
        }
    }
    None
}

fn is_newly_numbered(new: &[u8], old: &[u8]) -> bool {
    // A table whose first column counts its rows keeps its header.
    let header = first_line(new);
    let is_table =
        header.contains(&b'|') && after_number(header).is_none() && header == first_line(old);
    !is_table && columns_of_numbers(new) > columns_of_numbers(old)
}

/// How many times most of the lines start like `12|`.
fn columns_of_numbers(text: &[u8]) -> usize {
    let columns = |line| std::iter::successors(after_number(line), |it| after_number(it)).count();
    let filled = Lines::new(text).filter(|line| !line.text.is_empty());
    let mut counts: Vec<usize> = filled.map(|line| columns(line.text)).collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied().unwrap_or(0)
}

fn after_number(line: &[u8]) -> Option<&[u8]> {
    split_number(line).map(|(_, rest)| rest)
}

/// A reply with no prose is read as a pack, so a fence around a section's text is still there.
fn is_fenced(text: &[u8]) -> bool {
    let mut lines = Lines::new(text);
    let fence = lines.next_filled().and_then(Fence::of);
    fence.is_some_and(|fence| fence.text(&mut lines).is_ok()) && lines.next_filled().is_none()
}

/// The form in which `new` shows a file like `old`, if that is not the file's own.
fn conversion(language: Language, new: &[u8], old: &[u8]) -> Option<&'static str> {
    static TOON: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"^(?:(?:[\w.]+|"[^"]*")(?:\[\d[^\]]*\].*)?|\[\d[^\]]*\](?:\{.*\})?):"#)
    });
    let is_patch = |text: &[u8]| {
        let has_signs = || {
            text.lines().any(|it| it.starts_with(b"+"))
                && text.lines().all(|it| matches!(it, [] | [b'+' | b'-' | b' ', ..]))
        };
        text.lines().any(|it| format::patch::Hunk::of_header(it).is_some()) || has_signs()
    };
    let (first, starts) = (first_line(new), |text, marks: &[u8]| {
        first_line(text).first().is_some_and(|it| marks.contains(it))
    });
    let is_json = language.is_json() || matches!(language, Language::JsonLines | Language::Unknown);
    match language {
        _ if is_json && starts(old, b"{[") && TOON.is_match(first) => Some("TOON"),
        _ if old.starts_with(b"{\\rtf") && !first.starts_with(b"{\\rtf") => Some("converted"),
        Language::Notebook if starts(old, b"{") && !starts(new, b"{") => Some("shrunk"),
        Language::Html
            if starts(old, b"<")
                && !first.is_empty()
                && !new.contains_str("</")
                && !starts(new, b"<{") =>
        {
            Some("shrunk")
        }
        Language::Markdown | Language::Diff => None,
        _ => (is_patch(new) && !is_patch(old)).then_some("a patch"),
    }
}
