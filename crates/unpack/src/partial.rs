//! Telling a text that only stands for a file from the file.
//!
//! A real file may hold any of these signs, as this one does. So a sign counts only if the file
//! that would be replaced does not have it too.

use std::collections::HashSet;
use std::sync::LazyLock;

use base::text;
use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};

use crate::fence::Fence;
use crate::file::{File, Label, extension};
use crate::lines::Lines;

const FIRST_LINES: [(&str, &str); 5] = [
    ("[EXCERPT]", "an excerpt"),
    ("[OUTLINE]", "an outline"),
    ("[SHRUNK]", "shrunk"),
    ("[NUMBERED]", "numbered"),
    ("[TOON]", "TOON"),
];

fn regex(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is valid")
}

/// What stands where something was taken out, by us or by a model.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xm)
        \[REDACTED:\x20[^\]\n]{1,60}\]
        | \[(?: lines?\x20\d+(?:-\d+)? | \d+\x20(?:of\x20\d+\x20)?[a-z]+ | rest\x20of\x20line(?:\x20\d+)? )\x20cut[\]:]
        | \x20cut:\x20[^\]\n]{1,60}\]\r?$ | ^\[cut\]
        | ^\[continued\x20(?:from|in)\x20the\x20[a-z\x20]+\]
        | \[repeated\x20\d+\x20more\x20times?\] | \[1\x20of\x20\d+\x20like\x20it\]",
    )
});

/// A comment such as `// ... rest of the code unchanged`.
static ELISION: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?xi) ^ (?: //+ | \#+ | \{?/\*+ | <!-- | -- | ;+ )? [\x20(\[]*
        (?: (?:\.\.\.|\xe2\x80\xa6) .{0,40}\b(?:existing|unchanged|rest\x20of|remaining|omitted|same\x20as|previous|other)\b
          | (?:existing|rest\x20of|remaining|previous|other)\b.{0,60}(?:\.\.\.|\xe2\x80\xa6)\W*$
          | (?:the\x20)?rest\x20of\x20(?:the\x20|your\x20)?(?:file|code|class|function|implementation)\b.{0,30}\b(?:unchanged|same|here|omitted)\b
        )",
    )
});

/// Why `file` cannot take the place of `old`, in words that follow "it is".
pub fn reason(file: &File, old: Option<&[u8]>) -> Option<String> {
    let (new, known) = (&*file.text, old.unwrap_or_default());
    let first = first_line(new);
    let heads = |(line, _): &&(&str, &str)| first == line.as_bytes() && first != first_line(known);
    let plain = match (FIRST_LINES.iter().find(heads), file.label) {
        (Some((_, reason)), _) => *reason,
        (_, Some(Label::Part)) => "marked as only a part",
        (_, Some(Label::Toon)) => "TOON",
        (_, Some(Label::Patch)) => "a patch",
        _ if is_newly_numbered(new, known) => "numbered",
        _ if is_newly_fenced(&extension(&file.name), new, known) => "within a fence",
        // Without a file to compare with, the other signs are too weak to speak of.
        _ if old.is_none() => {
            return new_mark(new, known, MARK.find_iter(new).map(|it| it.start()));
        }
        _ => match conversion(&extension(&file.name), new, known) {
            Some(reason) => reason,
            None => {
                let elisions = Lines::new(new).filter(|line| ELISION.is_match(line.text));
                let marks = MARK.find_iter(new).map(|it| it.start());
                return new_mark(new, known, marks.chain(elisions.map(|line| line.start)));
            }
        },
    };
    Some(plain.into())
}

fn first_line(text: &[u8]) -> &[u8] {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    Lines::new(text).next_filled().map_or(&[], |line| line.text)
}

/// Describes the first line of `new` that holds one of `offsets` and is not a line of `old`.
fn new_mark(new: &[u8], old: &[u8], offsets: impl Iterator<Item = usize>) -> Option<String> {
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
            let what = if mark.starts_with(b"[REDACTED") { "redacted" } else { "cut short" };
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
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let rest = line[digits..].trim_ascii_start();
    ["|", "│", "→"].iter().find_map(|bar| rest.strip_prefix(bar.as_bytes())).filter(|_| digits > 0)
}

/// A reply with no prose is read as a pack, so a fence around a section's text is still there.
fn is_newly_fenced(extension: &str, new: &[u8], old: &[u8]) -> bool {
    let is_fenced = |text| {
        let mut lines = Lines::new(text);
        let fence = lines.next_filled().and_then(Fence::of);
        fence.is_some_and(|fence| fence.text(&mut lines).is_ok()) && lines.next_filled().is_none()
    };
    !["md", "markdown", "mdx"].contains(&extension) && is_fenced(new) && !is_fenced(old)
}

/// The form in which `new` shows a file like `old`, if that is not the file's own.
fn conversion(extension: &str, new: &[u8], old: &[u8]) -> Option<&'static str> {
    static TOON: LazyLock<Regex> = LazyLock::new(|| {
        regex(r#"^(?:(?:[\w.]+|"[^"]*")(?:\[\d[^\]]*\].*)?|\[\d[^\]]*\](?:\{.*\})?):"#)
    });
    let is_patch = |text: &[u8]| {
        ["diff --git ", "--- ", "@@ -"].iter().any(|it| first_line(text).starts_with_str(it))
            && text.lines().any(|line| line.starts_with(b"@@ "))
    };
    let (first, starts) = (first_line(new), |text, marks: &[u8]| {
        first_line(text).first().is_some_and(|it| marks.contains(it))
    });
    let is_json = extension.contains("json")
        || ["", "har", "ipynb", "tfstate", "webmanifest"].contains(&extension);
    match extension {
        _ if is_json && starts(old, b"{[") && TOON.is_match(first) => Some("TOON"),
        "ipynb" if starts(old, b"{") && !starts(new, b"{") => Some("shrunk"),
        "html" | "htm"
            if starts(old, b"<")
                && !first.is_empty()
                && !new.contains_str("</")
                && !starts(new, b"<{") =>
        {
            Some("shrunk")
        }
        "md" | "markdown" | "mdx" | "diff" | "patch" => None,
        _ => (is_patch(new) && !is_patch(old)).then_some("a patch"),
    }
}
