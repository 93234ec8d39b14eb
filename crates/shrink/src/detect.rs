//! The kind of an input, from its name or else from the start of its content.

use std::path::Path;

use document::{Family, Language};
use serde::de::IgnoredAny;

use crate::{Kind, csv, log};

const LOOK: usize = 32 << 10;

pub fn kind(name: Option<&Path>, start: &str) -> Kind {
    let look = &start[..start.floor_char_boundary(LOOK)];
    let by_content = || by_content(look, start.len() > LOOK);
    match Language::of(&name.unwrap_or(Path::new("")).to_string_lossy(), look.as_bytes()) {
        Language::Log => Kind::Log,
        // Many programs give these names to JSON Lines.
        Language::Json if by_content() == Kind::Jsonl => Kind::Jsonl,
        Language::Json => Kind::Json,
        Language::JsonLines => Kind::Jsonl,
        Language::Csv => Kind::Csv,
        Language::Notebook => Kind::Notebook,
        Language::Html if !is_template(look) => Kind::Html,
        Language::Diff => Kind::Diff,
        Language::Text | Language::Unknown => by_content(),
        language if language.is_code() || language.family() == Family::Web => Kind::Code,
        _ => Kind::Text,
    }
}

/// The source of pages, whose tags are what its reader cares about.
fn is_template(start: &str) -> bool {
    let opens_a_block = |line: &str| {
        ["{% ", "{%-", "<% ", "<?php"].iter().any(|it| line.trim_start().starts_with(it))
    };
    start.lines().any(opens_a_block)
}

fn by_content(start: &str, is_partial: bool) -> Kind {
    let start = start.trim_ascii_start();
    if csv::is_workbook(start) {
        Kind::Csv
    } else if let Some(kind) = json_kind(start, is_partial) {
        kind
    } else if is_html(start) {
        Kind::Html
    } else if is_diff(start) {
        Kind::Diff
    } else if start.contains("\x1b[") || start.contains("Z 00O ") {
        Kind::Log
    } else if csv::is_table(start, is_partial) {
        Kind::Csv
    } else {
        by_lines(start)
    }
}

fn json_kind(start: &str, is_partial: bool) -> Option<Kind> {
    if !start.starts_with(['{', '[']) {
        return None;
    }
    // Python writes `NaN` in a notebook, which is not JSON.
    let has = |key| start.contains(key);
    let is_notebook =
        start.starts_with('{') && has("\"cell_type\"") && (has("\"nbformat\"") || has("\"cells\""));
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    match values.next()? {
        Ok(_) => {}
        // What is cut short is still named as JSON, so the warning says where it breaks.
        Err(error) if error.is_eof() && (is_partial || start.contains('"')) => {}
        Err(_) => return is_notebook.then_some(Kind::Notebook),
    }
    let (first, rest) = start.split_at_checked(values.byte_offset())?;
    if first.is_empty() || rest.trim_ascii().is_empty() {
        return Some(if is_notebook { Kind::Notebook } else { Kind::Json });
    }
    let is_cut_short =
        |line| serde_json::from_str::<IgnoredAny>(line).map_or_else(|it| it.is_eof(), |_| true);
    let mut lines = start.lines().filter(|line| !line.trim_ascii().is_empty());
    let is_lines = !first.contains('\n')
        && lines.all(|line| line.trim_ascii().starts_with(['{', '[']) && is_cut_short(line));
    is_lines.then_some(Kind::Jsonl)
}

fn is_html(start: &str) -> bool {
    if !start.starts_with('<') {
        return false;
    }
    let start = start[..start.floor_char_boundary(2048)].to_ascii_lowercase();
    let first = start[1..].split(|it: char| !it.is_ascii_alphanumeric()).next().unwrap_or("");
    // A README in Markdown often opens with a centred `<p>` or `<div>`.
    let is_markdown = start.contains("\n# ") || start.contains("\n## ") || start.contains("](");
    let is_fragment =
        "div p h1 h2 table ul ol section article main nav meta".split(' ').any(|it| it == first);
    ["<!doctype html", "<html", "<head>", "<body"].iter().any(|it| start.contains(it))
        || is_fragment && !is_markdown
}

/// A log that quotes a diff is still a log, so the diff must come first, or after a commit message.
fn is_diff(start: &str) -> bool {
    let has_hunk = start.contains("\n+++ ") && start.contains("\n@@ -");
    let opens = |words: &[&str]| words.iter().any(|it| start.starts_with(it));
    opens(&["diff --git ", "diff --cc "])
        || opens(&["--- ", "diff ", "Index: ", "Only in "]) && has_hunk
        || opens(&["commit ", "From "]) && start.contains("\ndiff --git ")
}

/// Logs are what is most often piped, and anything may start one. So an input is a log unless it
/// reads as source code or as prose.
fn by_lines(start: &str) -> Kind {
    const OPENERS: &str = "fn |pub |use |def |class |import |from |return|function |const |let |\
        func |#include|//|if |for |export ";
    let (mut all, mut code, mut prose, mut logged, mut marked_up) = (0, 0, 0, 0, 0);
    for line in start.lines().map(str::trim_ascii).filter(|line| !line.is_empty()).take(200) {
        all += 1;
        marked_up += usize::from(
            ["## ", "### ", "```", "- **", "**"].iter().any(|it| line.starts_with(it))
                && !line.starts_with("***"),
        );
        let words = || line.split_ascii_whitespace().take(40);
        let plain = words()
            .filter(|it| it.trim_end_matches([',', '.']).chars().all(char::is_alphabetic))
            .count();
        if log::looks_logged(line) {
            logged += 1;
        } else if line.ends_with([';', '{', '}'])
            || OPENERS.split('|').any(|it| line.starts_with(it))
        {
            code += 1;
        } else if plain >= 5 && plain * 4 >= words().count() * 3 {
            prose += 1;
        }
    }
    if marked_up * 12 > all && marked_up > logged {
        Kind::Text
    } else if code * 4 > all && code > 3 * logged && code > prose {
        Kind::Code
    } else if prose * 3 > all && prose > 3 * logged {
        Kind::Text
    } else {
        Kind::Log
    }
}
