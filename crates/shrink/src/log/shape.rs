//! What the form of a line says, whatever its words.

const ROUTINE_STARTS: [&str; 25] = [
    "✓",
    "✔",
    "√",
    "ok ",
    "ok\t",
    "PASS",
    "--- PASS",
    "=== RUN",
    "[       OK ]",
    "[ RUN ",
    "Download",
    "Compiling ",
    "Installing ",
    "Fetching ",
    "Collecting ",
    "Unpacking ",
    "Setting up ",
    "Get:",
    "Selecting ",
    "Preparing ",
    "Requirement already",
    "Progress",
    "remote: ",
    "Using ",
    "Checking ",
];
const ROUTINE_ENDS: [&str; 5] = [" ok", " OK", " PASSED", " passed", " SKIPPED"];

/// Without the level that Maven, sbt and others put before every line: `[info] `.
pub fn untagged(text: &str) -> &str {
    let tag = text
        .strip_prefix('[')
        .map_or(0, |rest| rest.bytes().take_while(u8::is_ascii_alphabetic).count());
    if tag >= 4 { text[tag + 1..].strip_prefix("] ").unwrap_or(text) } else { text }
}

/// As test runners head the report of one failure.
pub fn heads_failure(line: &str) -> bool {
    let is_ruled = line.starts_with("___") && line.contains(' ')
        || line.starts_with("---- ") && line.ends_with(" stdout ----");
    is_ruled
        || is_numbered(line)
        || line.ends_with("<<< FAILURE!")
        || line.ends_with("<<< ERROR!")
        || ["● ", "[-] ", "not ok "].iter().any(|it| line.starts_with(it))
}

/// As compilers and linters start a message: `src/a.c:12:`, or `12:5 ` under a file's name.
pub fn names_a_place(line: &str) -> bool {
    let word = line.as_bytes().split(|it| *it == b' ').next().unwrap_or(b"");
    let Some(colon) = memchr::memchr(b':', word) else { return false };
    let (file, rest) = (&word[..colon], line[colon + 1..].trim_ascii_start().as_bytes());
    let digits = rest.iter().take_while(|it| it.is_ascii_digit()).count();
    let extension = memchr::memrchr(b'.', file).and_then(|dot| file.get(dot + 1));
    digits > 0
        && rest.get(digits).is_none_or(|it| *it == b':')
        && extension.is_some_and(u8::is_ascii_alphabetic)
}

/// As many test runners head a failure: `1) adds numbers`.
fn is_numbered(line: &str) -> bool {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    digits > 0 && line[digits..].starts_with(") ")
}

pub fn continues(text: &str) -> bool {
    match text.as_bytes() {
        [b' ' | b'\t' | b'+' | b'-' | b'>' | b'|' | b'@' | b'/' | b'^' | b'}', ..] => true,
        [b'E', b' ', ..] | [b'#', b'0'..=b'9', ..] => true,
        // The margin of a compiler's quotation: `12 | let x`.
        [b'0'..=b'9', ..] => {
            text.trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(" |")
        }
        _ => {
            ["Caused by", "note:", "help:", "Reason:", "at "].iter().any(|it| text.starts_with(it))
        }
    }
}

pub fn is_routine(line: &str) -> bool {
    ROUTINE_STARTS.iter().any(|it| line.starts_with(it))
        || ROUTINE_ENDS.iter().any(|it| line.ends_with(it))
        || line.ends_with(')') && line.contains(".. ok ")
}

pub fn has_passed(line: &str) -> bool {
    line.starts_with(['✓', '✔', '√'])
        || line.starts_with("[+] ")
        || line.ends_with(".. ok")
        || line.ends_with("%]") && line.contains(" PASSED ")
}

/// Whether `00:00:00` is near the start.
pub fn has_time(line: &str) -> bool {
    let start = &line.as_bytes()[..line.len().min(80)];
    memchr::memchr_iter(b':', start).any(|at| {
        matches!(
            start[at.saturating_sub(1)..],
            [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9', b':', b'0'..=b'6', b'0'..=b'9', ..]
        )
    })
}
