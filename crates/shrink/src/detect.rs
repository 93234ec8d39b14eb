//! The kind of an input, from its name or else from the start of its content.

use std::path::Path;

use serde::de::IgnoredAny;

use crate::{Kind, csv, log};

const LOOK: usize = 32 << 10;

const CODE: &str = "rs py pyi js jsx mjs cjs ts tsx mts cts go java kt kts scala c h cc cpp cxx hh \
    hpp cs rb php swift m mm lua pl pm sh bash zsh zig dart ex exs erl hs ml clj jl r sql css scss vue svelte";
const PROSE: &str = "md markdown mdx rst adoc tex org toml yaml yml ini cfg xml svg lock";

pub fn kind(name: Option<&Path>, start: &str) -> Kind {
    let by_content = || by_content(&start[..start.floor_char_boundary(LOOK)], start.len() > LOOK);
    match name.and_then(by_name) {
        // Many programs give these names to JSON Lines.
        Some(Kind::Json) if by_content() == Kind::Jsonl => Kind::Jsonl,
        Some(Kind::Html) if is_template(&start[..start.floor_char_boundary(LOOK)]) => Kind::Code,
        Some(kind) => kind,
        None => by_content(),
    }
}

/// The source of pages, whose tags are what its reader cares about.
fn is_template(start: &str) -> bool {
    let opens_a_block = |line: &str| {
        ["{% ", "{%-", "<% ", "<?php"].iter().any(|it| line.trim_start().starts_with(it))
    };
    start.lines().any(opens_a_block)
}

fn by_name(name: &Path) -> Option<Kind> {
    let extension = name.extension()?.to_str()?.to_ascii_lowercase();
    let is_among = |list: &str| list.split(' ').any(|it| it == extension);
    Some(match extension.as_str() {
        "log" => Kind::Log,
        "json" | "geojson" | "har" => Kind::Json,
        "jsonl" | "ndjson" => Kind::Jsonl,
        "csv" | "tsv" => Kind::Csv,
        "ipynb" => Kind::Notebook,
        "html" | "htm" | "xhtml" => Kind::Html,
        "diff" | "patch" => Kind::Diff,
        _ if is_among(CODE) => Kind::Code,
        _ if is_among(PROSE) => Kind::Text,
        // A rotated log: `app.log.1`.
        _ if extension.bytes().all(|it| it.is_ascii_digit() || it == b'-') => {
            return Path::new(name.file_stem()?)
                .extension()
                .filter(|it| *it == "log")
                .map(|_| Kind::Log);
        }
        _ => return None,
    })
}

fn by_content(start: &str, is_partial: bool) -> Kind {
    let start = start.trim_ascii_start();
    if let Some(kind) = json_kind(start, is_partial) {
        kind
    } else if is_html(start) {
        Kind::Html
    } else if is_diff(start) {
        Kind::Diff
    } else if start.contains("\x1b[") {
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
    let mut values = serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>();
    match values.next()? {
        Ok(_) => {}
        // What is cut short is still named as JSON, so the warning says where it breaks.
        Err(error) if error.is_eof() && (is_partial || start.contains('"')) => {}
        Err(_) => return None,
    }
    let (first, rest) = start.split_at_checked(values.byte_offset())?;
    if first.is_empty() || rest.trim_ascii().is_empty() {
        let has = |key| start.contains(key);
        let is_notebook = start.starts_with('{')
            && has("\"cell_type\"")
            && (has("\"nbformat\"") || has("\"cells\""));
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
    const OPENERS: [&str; 17] = [
        "fn ",
        "pub ",
        "use ",
        "def ",
        "class ",
        "import ",
        "from ",
        "return",
        "function ",
        "const ",
        "let ",
        "func ",
        "#include",
        "//",
        "if ",
        "for ",
        "export ",
    ];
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
        } else if line.ends_with([';', '{', '}']) || OPENERS.iter().any(|it| line.starts_with(it)) {
            code += 1;
        } else if plain >= 5 && plain * 4 >= words().count() * 3 {
            prose += 1;
        }
    }
    if start.starts_with("#!") {
        Kind::Code
    } else if marked_up * 12 > all && marked_up > logged {
        Kind::Text
    } else if code * 4 > all && code > 3 * logged && code > prose {
        Kind::Code
    } else if prose * 3 > all && prose > 3 * logged {
        Kind::Text
    } else {
        Kind::Log
    }
}
