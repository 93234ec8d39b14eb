//! Telling the sentences around unfenced data from the data.
//!
//! Any line with a colon is valid TOON, so a line is prose only by signs that data seldom has: no
//! encoder leaves a key with a space unquoted, and few keys are sentences. In doubt it is data.

use base::text;
use bstr::ByteSlice;

use super::header;
use super::reply::Part;
use crate::options::{Expected, Finding, note};

/// A line that is neither blank nor a comment.
#[derive(Clone, Copy)]
struct Line<'a> {
    /// Without the space around it.
    text: &'a [u8],
    indent: usize,
    /// Where it starts in the part, with its indentation, and how many lines are before that.
    offset: usize,
    index: usize,
    follows_blank: bool,
}

fn lines(text: &[u8]) -> impl Iterator<Item = Line<'_>> {
    let (mut end, mut is_blank) = (0, false);
    text.lines_with_terminator().enumerate().filter_map(move |(index, line)| {
        let (text, offset) = (line.trim_ascii(), end);
        let follows_blank = std::mem::replace(&mut is_blank, text.is_empty());
        end += line.len();
        let indent = line.len() - line.trim_ascii_start().len();
        (!matches!(text, [] | [b'#', ..])).then_some(Line {
            text,
            indent,
            offset,
            index,
            follows_blank,
        })
    })
}

/// `part` less the prose before and after its data, and that prose. `None` if all of it is prose.
/// A line that starts with one of `keys` is data.
pub fn trimmed<'a>(part: Part<'a>, keys: &[String]) -> (Option<Part<'a>>, Option<Finding>) {
    let is_wanted = |line: &Line| keys.iter().any(|key| line.key() == Some(key.as_bytes()));
    let mut prose = None;
    let mut leave_out =
        |line: Line| note(&mut prose, line.text, part.lines_before + line.index + 1);
    let mut rest = lines(part.text).peekable();
    let Some(&first) = rest.peek() else { return (Some(part), None) };
    let mut data = None;
    while let Some(line) = rest.next() {
        if line.indent > first.indent || is_wanted(&line) || !line.leads_in(rest.peek()) {
            data = Some(line);
            break;
        }
        leave_out(line);
    }
    let Some(data) = data else {
        // Without a colon there is no key to mistake it for, and the decoder has the answer.
        let has_key = lines(part.text).any(|line| line.key().is_some());
        return if has_key { (None, prose) } else { (Some(part), None) };
    };
    let mut start = data.offset;
    if let Some(json) = data.json_after_sentence().filter(|_| !is_wanted(&data)) {
        leave_out(Line { text: data.text[..json].trim_ascii(), ..data });
        start += data.indent + json;
    }
    // Closing prose is set off by a blank line, unless it follows the last bracket of JSON.
    let is_json =
        header::is_json(part.text[start..].lines().next().unwrap_or_default().trim_ascii());
    let mut end = None;
    for line in rest {
        if line.indent > first.indent || is_wanted(&line) || !line.signs_off() {
            end = None;
        } else if line.follows_blank || is_json {
            end.get_or_insert(line.offset);
        }
    }
    if let Some(end) = end {
        lines(part.text).skip_while(|line| line.offset < end).for_each(leave_out);
    }
    let end = end.unwrap_or(part.text.len());
    (Some(Part::unmarked(&part.text[start..end], part.lines_before + data.index)), prose)
}

/// The line and the cause, if the reply is empty, a refusal, an error message or other prose.
/// Each of those would decode, as a string or as a field.
pub fn without_data(part: Part, expected: Expected) -> Option<(usize, String)> {
    let Some(first) = lines(part.text).next() else {
        return Some((part.lines_before + 1, "found nothing; the reply is empty".into()));
    };
    let is_data = |line: Line| {
        let is_wanted = expected.keys.iter().any(|key| line.key() == Some(key.as_bytes()));
        is_wanted || line.is_root() || line.has_header() || line.json_after_sentence().is_some()
    };
    let is_quoted_or_item =
        |line: Line| matches!(line.text, [b'"', ..] | [b'-'] | [b'-', b' ', ..]);
    let is_prose = |line: Line| match line.key() {
        _ if is_quoted_or_item(line) => false,
        // An expected root has its own, more exact, refusal.
        Some(key) if is_error(key) => expected.keys.is_empty() && !expected.array,
        Some(key) => is_sentence(key) && !line.text.ends_with(b":"),
        None => !is_literal(line.text),
    };
    let declines = is_refusal(first.key().unwrap_or(first.text)) && !is_quoted_or_item(first);
    let has_none = !lines(part.text).any(is_data) && (declines || lines(part.text).all(is_prose));
    let cause = || format!("found only prose, starting with \"{}\"", text::excerpt(first.text));
    has_none.then(|| (part.lines_before + first.index + 1, cause()))
}

fn is_literal(text: &[u8]) -> bool {
    let is_number =
        |it: &str| it.ends_with(|c: char| c.is_ascii_digit()) && it.parse::<f64>().is_ok();
    matches!(text, b"true" | b"false" | b"null") || text.to_str().is_ok_and(is_number)
}

/// Whether a key is the label of an agent's own error message, such as `API Error`.
fn is_error(key: &[u8]) -> bool {
    key.first().is_some_and(u8::is_ascii_uppercase)
        && [&b"Error"[..], b"ERROR", b" error"].iter().any(|end| key.ends_with(end))
}

/// Whether the writer says that they will not or cannot answer.
fn is_refusal(text: &[u8]) -> bool {
    const PHRASES: [&str; 9] = [
        "I cannot",
        "I can't",
        "I won't",
        "I will not",
        "I couldn't",
        "I could not",
        "I don't have",
        "I'm unable",
        "I'm not able",
    ];
    let text = text.to_str_lossy().replace('’', "'").replace("I am", "I'm");
    text == "Sorry" || PHRASES.iter().any(|phrase| text.contains(phrase))
}

impl<'a> Line<'a> {
    /// Whether it starts with a key and an array's header, as `r[2]:` and `r{a,b}:` do.
    fn has_header(&self) -> bool {
        self.key().is_some_and(|key| matches!(key, [.., b']' | b'}'])) && self.has_syntax()
    }

    fn key(&self) -> Option<&'a [u8]> {
        self.text.find_byte(b':').map(|colon| &self.text[..colon])
    }

    /// Whether it starts as only data does, or has a header's brackets right behind a word.
    fn has_syntax(&self) -> bool {
        let is_header = |pair: &[u8]| pair[0] != b' ' && b"[{".contains(&pair[1]);
        matches!(self.text, [b'"' | b'[' | b'{' | b'}' | b']', ..] | [b'-'] | [b'-', b' ', ..])
            || self.key().unwrap_or(self.text).windows(2).any(is_header)
    }

    /// Whether it can only be the first line of a document.
    fn is_root(&self) -> bool {
        matches!(self.text, [b'[' | b'{', ..])
    }

    fn is_table(&self) -> bool {
        self.text.ends_with(b"}:")
    }

    /// Whether it is opening prose. Only prose is before it.
    fn leads_in(&self, next: Option<&Line>) -> bool {
        let Some(key) = self.key() else { return !self.has_syntax() && is_remark(self.text) };
        let value = &self.text[key.len() + 1..];
        // Markdown's bold may close behind the colon.
        let is_label = value.iter().all(|&byte| byte == b'*');
        let has_words = key.contains(&b' ') || key.starts_with(b"*");
        match next {
            _ if self.has_syntax() => false,
            _ if is_label && is_sentence(key) => true,
            None => false,
            // What a label holds stands further in, or is a list.
            Some(next) if next.indent > self.indent || next.text.starts_with(b"-") => {
                is_label && has_words && next.text.starts_with(b"{") && !next.is_table()
            }
            Some(next) if is_label => {
                let is_title =
                    next.follows_blank && key.first().is_some_and(u8::is_ascii_uppercase);
                has_words || next.is_root() || is_title && next.is_table()
            }
            // The colon of a time or a URL has no space behind it.
            Some(next) => {
                (next.is_root() || next.is_table())
                    && (is_sentence(key) || has_words && !value.starts_with(b" "))
            }
        }
    }

    /// Whether it is closing prose. Only prose is after it.
    fn signs_off(&self) -> bool {
        !self.has_syntax()
            && match self.key() {
                Some(key) => {
                    self.text.last().is_some_and(|it| b".!?:".contains(it)) && is_sentence(key)
                }
                None => is_remark(self.text) && !self.text.contains(&b'"') && !is_row(self.text),
            }
    }

    /// The offset of the JSON in `Here it is: {"a":1}`.
    fn json_after_sentence(&self) -> Option<usize> {
        let key = self.key().filter(|key| !self.has_syntax() && is_sentence(key))?;
        let value = self.text[key.len() + 1..].trim_ascii_start();
        let is_json = value != b"[]" && header::is_json(value);
        is_json.then_some(self.text.len() - value.len())
    }
}

/// Whether a comma has no space behind it, as between cells.
fn is_row(text: &[u8]) -> bool {
    text.windows(2).any(|pair| pair[0] == b',' && pair[1] != b' ')
        || text.find_byteset(b"|\t").is_some()
}

/// Whether a line with no colon is prose, and not a field or a row that is broken.
fn is_remark(text: &[u8]) -> bool {
    let is_closed = text.last().is_some_and(|last| b".!?*".contains(last) || !last.is_ascii());
    text == b"---" || !text[0].is_ascii_digit() && is_closed || is_sentence(text)
}

/// Whether it has a capital and a word that addresses the reader, as "Date of birth" has not.
fn is_sentence(text: &[u8]) -> bool {
    const OPENERS: [&str; 13] = [
        "Here",
        "Below",
        "Sure",
        "Certainly",
        "Okay",
        "Sorry",
        "I",
        "The",
        "This",
        "These",
        "There",
        "Let",
        "Based",
    ];
    const WORDS: [&str; 5] = ["here", "below", "following", "follows", "you"];
    let Ok(text) = text.to_str() else { return false };
    let mut words =
        text.split([' ', '*', ',', '.', '!', '\'', '’']).filter(|word| !word.is_empty());
    let (Some(first), others) = (words.next(), words.clone().take(2).count()) else { return false };
    others == 2
        && first.starts_with(char::is_uppercase)
        && (OPENERS.contains(&first) || words.any(|word| WORDS.contains(&word)))
}
