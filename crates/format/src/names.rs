//! Names in delimiters. What could end a delimiter, or be taken for part of one, is written `%XX`.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// The sections that a pack adds of its own. They stand for no file.
pub const TREE: &str = "(tree)";
pub const DIFF: &str = "(diff)";
pub const COMMITS: &str = "(commits)";
pub const REPLY: &str = "(reply)";
pub const QUESTION: &str = "(question)";
/// Ends the first line of a tree that was asked for in place of the files.
pub const TREE_TOTAL: &str = " tokens in all";

/// What follows the name of a section that has no text of its own.
pub const SKIPPED: &str = " SKIPPED: ";
pub const SAME_AS: &str = " SAME AS: ";

fn byte_at_percent(text: &[u8]) -> Option<u8> {
    let mut byte = [0];
    hex::decode_to_slice(text.strip_prefix(b"%")?.get(..2)?, &mut byte).ok().map(|()| byte[0])
}

fn breaks_a_line(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}')
}

pub fn escape(name: &[u8]) -> String {
    let is_usual = |byte: &u8| byte.is_ascii_graphic() && !b"%<>".contains(byte);
    let mut at = name.iter().take_while(|byte| is_usual(byte)).count();
    let mut escaped = String::from_utf8_lossy(&name[..at]).into_owned();
    while at < name.len() {
        let (c, size) = bstr::decode_utf8(&name[at..]);
        let rest = &name[at..];
        let is_special = |c: &char| match c {
            '%' => byte_at_percent(rest).is_some(),
            '<' => rest.starts_with(b"<!"),
            '>' => name[..at].ends_with(b"--") || name[..at].ends_with(b"--!"),
            ' ' => {
                at == 0
                    || rest.len() == 1
                    || [SKIPPED, SAME_AS]
                        .iter()
                        .any(|mark| rest.starts_with(mark.trim_end().as_bytes()))
            }
            _ => breaks_a_line(*c),
        };
        match c.filter(|c| !is_special(c)) {
            Some(c) => escaped.push(c),
            None => rest[..size].iter().for_each(|byte| _ = write!(escaped, "%{byte:02X}")),
        }
        at += size;
    }
    escaped
}

pub fn unescape(mut escaped: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    while let Some(&first) = escaped.first() {
        let (byte, size) = byte_at_percent(escaped).map_or((first, 1), |byte| (byte, 3));
        name.push(byte);
        escaped = &escaped[size..];
    }
    name
}

/// `&` comes first when escaping, and last on the way back.
const ENTITIES: [(&str, &str); 4] =
    [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];

pub fn to_attribute(escaped: &str) -> String {
    ENTITIES.iter().fold(escaped.to_owned(), |text, (plain, entity)| text.replace(plain, entity))
}

pub fn from_attribute(attribute: &str) -> String {
    ENTITIES.iter().rfold(attribute.to_owned(), |text, (plain, entity)| text.replace(entity, plain))
}

/// Each section's name for a line of its own: as it is if it can be, else escaped. An escaped name
/// that reads like another name gets a number.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a [u8]>) -> Vec<String> {
    let names: Vec<&[u8]> = names.into_iter().collect();
    let plain = |name: &'a [u8]| str::from_utf8(name).ok().filter(|it| !it.contains(breaks_a_line));
    let mut taken: Option<HashSet<String>> = None;
    let mut spellings: HashMap<&[u8], String> = HashMap::new();
    let mut spell = |name: &[u8]| {
        let all_plain = || names.iter().filter_map(|name| plain(name)).map(String::from).collect();
        let (taken, escaped) = (taken.get_or_insert_with(all_plain), escape(name));
        let (mut spelling, mut number) = (escaped.clone(), 1);
        while !taken.insert(spelling.clone()) {
            number += 1;
            spelling = format!("{escaped} ({number})");
        }
        spelling
    };
    let listed = names.iter().map(|&name| match plain(name) {
        Some(plain) => plain.into(),
        None => spellings.entry(name).or_insert_with(|| spell(name)).clone(),
    });
    listed.collect()
}
