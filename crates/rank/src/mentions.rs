//! Finds the files and modules that a question names, as a traceback, a diff or a link does.

use crate::stems::hash;
use document::paths::{is_index, segments};
use syntax::words::{is_word, leading_word};

/// Something like `src/a.rs:12` or `pkg.module.Class`. It may turn out to name no file.
#[derive(Debug)]
pub(crate) struct Mention {
    pub segments: Vec<u64>,
    /// What follows the last dot, which is a file's extension or a module's member.
    pub extension: String,
    pub line: Option<usize>,
    /// The hash of the function that a stack frame names.
    pub function: Option<u64>,
    pub in_title: bool,
}

/// Adds the mentions in a line. `below` is the next line, where a diff gives its line number.
pub(crate) fn read(line: &str, below: &str, in_title: bool, mentions: &mut Vec<Mention>) {
    let bytes = line.as_bytes();
    let in_path = |at: usize| match bytes[at] {
        b':' => bytes.get(at + 1) == Some(&b':') || at > 0 && bytes[at - 1] == b':',
        byte => is_word(byte) || b"./\\-".contains(&byte),
    };
    let mut start = 0;
    while start < bytes.len() {
        let end = (start..bytes.len()).find(|&at| !in_path(at)).unwrap_or(bytes.len());
        if end > start && line[start..end].trim_end_matches('.').contains(['.', '/', '\\', ':']) {
            let (path, rest) = (line[start..end].trim_end_matches('.'), &line[end..]);
            let extension = path
                .rsplit_once('.')
                .map(|(_, last)| last)
                .filter(|last| last.bytes().all(is_word));
            let mut parts: Vec<_> = segments(path.as_bytes()).collect();
            if extension.is_some() && parts.len() > 2 && is_index(parts[parts.len() - 2]) {
                parts.remove(parts.len() - 2);
            }
            let hunk = || number(below.strip_prefix("@@ -").filter(|_| line.starts_with("+++ "))?);
            let (line_number, function) =
                place(rest).map_or((hunk(), None), |(n, function)| (Some(n), function));
            mentions.push(Mention {
                segments: parts.into_iter().map(hash).collect(),
                extension: extension.unwrap_or_default().to_owned(),
                line: line_number,
                function: function.or_else(|| line_number.and(called_before(&bytes[..start]))),
                in_title,
            });
        }
        start = end + 1;
    }
}

fn number(text: &str) -> Option<usize> {
    text[..text.bytes().take_while(u8::is_ascii_digit).count()].parse().ok()
}

/// The line number after a path, and the function after that.
pub fn place(rest: &str) -> Option<(usize, Option<u64>)> {
    let leads = ["\", line ", ", line ", " line ", " on line ", ":line ", ":", "#L", "("];
    let digits = leads.iter().find_map(|lead| rest.strip_prefix(lead));
    let Some((line, digits)) = digits.and_then(|digits| Some((number(digits)?, digits))) else {
        // A notebook's traceback gives the function alone.
        return Some((0, Some(hash(leading_word(rest.strip_prefix(" in ")?.as_bytes()).0))));
    };
    let after = digits.trim_start_matches(|c: char| c.is_ascii_digit() || ",: ".contains(c));
    let name = after.strip_prefix("in ").and_then(|name| name.split(['(', ' ']).next());
    Some((line, name.and_then(|name| segments(name.as_bytes()).last()).map(hash)))
}

/// The function in `at Type.function (` before a path.
fn called_before(before: &[u8]) -> Option<u64> {
    let name = syntax::words::trailing_word(before.strip_suffix(b"(")?.trim_ascii_end()).1;
    (!name.is_empty()).then(|| hash(name))
}
