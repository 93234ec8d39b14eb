//! Finding the TOON in what a model wrote.

use base::text;
use bstr::ByteSlice;

use crate::fault::Fault;

/// The line that `ctx-pack` puts above TOON.
pub const MARKER: &[u8] = b"[TOON]";

#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub text: &'a [u8],
    pub lines_before: usize,
}

impl<'a> Part<'a> {
    /// `text`, less a marker line at its start.
    pub fn unmarked(text: &'a [u8], lines_before: usize) -> Self {
        let mut offset = 0;
        for (number, line) in text.lines_with_terminator().enumerate() {
            offset += line.len();
            match line.trim_ascii() {
                b"" => {}
                MARKER => {
                    return Self { text: &text[offset..], lines_before: lines_before + number + 1 };
                }
                _ => break,
            }
        }
        Self { text, lines_before }
    }
}

struct Block<'a> {
    fence: &'a [u8],
    /// The offset of its opening fence.
    start: usize,
    /// The first word behind the opening fence.
    language: &'a [u8],
    /// While the block is open, this runs to the end of the text.
    content: Part<'a>,
}

impl Block<'_> {
    fn is_in(&self, languages: &[&str]) -> bool {
        languages.iter().any(|it| self.language.eq_ignore_ascii_case(it.as_bytes()))
    }
}

/// The tags of a block that may hold TOON or JSON. Much YAML or Python would decode, but wrongly.
const DATA: [&str; 9] = ["toon", "", "json", "jsonc", "json5", "text", "txt", "plain", "plaintext"];

/// The content of the one fenced block of data, or of the one among several that is tagged `toon`.
pub fn fenced(text: &[u8]) -> Result<Option<Part<'_>>, Fault> {
    let (mut blocks, mut open): (Vec<Block>, Option<Block>) = (Vec::new(), None);
    let mut offset = 0;
    for (number, line) in text.lines_with_terminator().enumerate() {
        let start = offset;
        offset += line.len();
        let line = line.trim_ascii();
        let Some(mark @ (b'`' | b'~')) = line.first() else { continue };
        let (fence, tag) = line.split_at(line.iter().take_while(|&byte| byte == mark).count());
        if let Some(block) = open.take_if(|block| tag.is_empty() && fence.starts_with(block.fence))
        {
            let Part { text: rest, lines_before } = block.content;
            let content = Part::unmarked(&rest[..rest.len() - (text.len() - start)], lines_before);
            blocks.push(Block { content, ..block });
        } else if open.is_none() && fence.len() >= 3 && !tag.contains(&b'`') {
            let language = tag.fields_with(char::is_whitespace).next().unwrap_or_default();
            let content = Part { text: &text[offset..], lines_before: number + 1 };
            open = Some(Block { fence, start, language, content });
        }
    }
    if let Some(block) = open {
        return Err(Fault::new(
            block.start,
            "the fenced block is not closed; the reply may be cut off",
        ));
    }
    if let Some(first) = blocks.first().filter(|_| !blocks.iter().any(|it| it.is_in(&DATA))) {
        let language = text::excerpt(first.language);
        let cause = format!("the fenced block is tagged \"{language}\", so it is not TOON or JSON");
        return Err(Fault::new(first.start, cause));
    }
    let has_toon = blocks.iter().any(|block| block.is_in(&["toon"]));
    blocks.retain(|block| block.is_in(if has_toon { &["toon"] } else { &DATA }));
    match &blocks[..] {
        [_, second, ..] => {
            Err(Fault::new(second.start, "a second fenced block, so it is not clear which to read"))
        }
        _ => Ok(blocks.pop().map(|block| block.content)),
    }
}

/// Refuses `key[0]:` and `key[1]:` in one object. The model meant them for items, and any reading as
/// TOON would keep only the last.
pub fn check_indexes(text: &[u8]) -> Result<(), Fault> {
    // For each open level: its indentation, and the key and number of its last header.
    let mut open: Vec<(usize, &[u8], u64)> = Vec::new();
    let mut offset = 0;
    for line in text.lines_with_terminator() {
        let content = line.trim_ascii_start();
        let content = content.strip_prefix(b"- ").unwrap_or(content);
        let (indent, start) = (line.len() - line.trim_ascii_start().len(), offset);
        offset += line.len();
        if content.is_empty() {
            continue;
        }
        open.truncate(open.partition_point(|level| level.0 <= indent));
        let Some((key, number)) = numbered(content) else { continue };
        let column = line.len() - content.len();
        if let Some((_, last, before)) = open.pop_if(|level| level.0 == column)
            && last == key
            && before.checked_add(1) == Some(number)
        {
            let key = text::excerpt(key);
            let cause = format!(
                "\"{key}[{before}]\" and \"{key}[{number}]\" number the items, but TOON has one \
                 header, with the length; ask for the reply again, with an example"
            );
            return Err(Fault::new(start + column, cause));
        }
        open.push((column, key, number));
    }
    Ok(())
}

/// The key and the number of a line that starts with `key[N]:` or `key[N]{`.
fn numbered(line: &[u8]) -> Option<(&[u8], u64)> {
    let (key, rest) = line.split_once_str("[")?;
    let (number, rest) = rest.split_once_str("]")?;
    let is_header = !key.is_empty() && !key.contains(&b':') && matches!(rest, [b':' | b'{', ..]);
    Some((key, number.to_str().ok()?.parse().ok().filter(|_| is_header)?))
}

/// How far a list item's fields stand in from its hyphen. Other depths need no width: they are
/// read off the columns.
pub fn indent_width(text: &[u8]) -> usize {
    let indent = |line: &[u8]| line.iter().take_while(|&&byte| byte == b' ').count();
    let mut lines =
        text.lines().filter(|line| !matches!(line.trim_ascii(), [] | [b'#', ..])).peekable();
    let Some(&first) = lines.peek() else { return 2 };
    let (mut divisor, mut has_one) = (0, false);
    for mut spaces in lines.map(|line| indent(line).saturating_sub(indent(first))) {
        has_one |= spaces == 1;
        while spaces != 0 {
            (divisor, spaces) = (spaces, divisor % spaces);
        }
    }
    match divisor {
        _ if has_one => 1,
        // A list with no header is written as in YAML.
        _ if first.trim_ascii().starts_with(b"- ") => 2,
        _ => divisor.max(2),
    }
}
