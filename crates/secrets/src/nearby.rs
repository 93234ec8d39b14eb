//! Literals that a generator has clearly made, near a word for a secret. Languages and programs have
//! too many ways to tie the two together to know each, so here the value must speak for itself.

use std::ops::Range;

use bstr::ByteSlice;

use crate::logins::command_before;
use crate::names::{is_of_an_id, is_unlike_id};
use crate::secret::{Kind, Secret, is_alphanumeric_or, is_one_of, list, run, window};
use crate::values::{is_random, is_wordy, last_word, words};

const SHORTEST: usize = 14;
/// How far after a name its value may end.
const REACH: usize = 200;

fn is_generated(value: &[u8]) -> bool {
    value.len() >= SHORTEST
        && is_unlike_id(value)
        && is_random(value)
        && !words(value).any(|word| word.len() >= 9 && is_wordy(word))
}

/// Those on the rest of the line after a name, which ends at `from`, unless they are given to another
/// name: `token = given or "…"`, `[password] => …`, `SecretKeySpec("…")`.
pub fn after_name(text: &[u8], from: usize, kind: Kind, found: &mut Vec<Secret>) {
    let line = window(text, from, REACH);
    let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
    let is_in_value = |byte: u8| is_alphanumeric_or!(b"_-+/!*^~", byte);
    let mut at = 0;
    while at + SHORTEST <= line.len() {
        // In `${1:-value}` the dash is no part of it.
        at += usize::from(line[at] == b'-');
        let end = at + run(&line[at..], is_in_value);
        let padded = end + run(window(line, end, 2), |it| it == b'=');
        if end - at >= SHORTEST
            && is_literal(&line[..at], text.get(from + padded).copied())
            && is_generated(&line[at..end])
        {
            found.push(Secret { kind, span: from + at..from + padded });
        }
        at = end + 1;
    }
}

/// Of a value with `before` between it and the name.
fn is_literal(before: &[u8], after: Option<u8>) -> bool {
    let (word, joint) = match last_word(before) {
        Some((front, word)) => (word, &before[front.len() + word.len()..]),
        None => (&b""[..], before),
    };
    let is_of_value = word.is_empty() || is_one_of(word, list!("default value provided str btoa"));
    let is_assigned = joint.find_byteset("=:").is_some();
    let is_enclosed = match (before.last(), after) {
        (Some(open @ (b'"' | b'\'' | b'`')), Some(close)) => *open == close,
        (Some(b'(' | b'[' | b'{' | b'-'), Some(b')' | b']' | b'}')) => true,
        _ => false,
    };
    let is_last = before.ends_with(b" ") && matches!(after, None | Some(b'\r' | b'\n'));
    // After `?`, a colon only separates two choices.
    let is_anothers = is_assigned && !is_of_value && !before.contains_str(" ? ");
    let is_id = !joint.contains(&b',') && (is_of_an_id(word) || word == b"ENC");
    !is_anothers && !is_id && (is_enclosed || is_of_value && is_last)
}

/// This long run, if it is a word of a command that deals with credentials, as in
/// `az keyvault secret set --value …`.
pub fn in_command(text: &[u8], run: Range<usize>) -> Option<Secret> {
    const SUBJECTS: &str =
        "login secret secrets password token credential credentials keychain basic alias";
    let value = text[run.clone()].trim_end_with(|it| it == '=');
    let quote = usize::from(matches!(text[..run.start].last(), Some(b'"' | b'\'')));
    let before = &text[..run.start - quote];
    // Most such words of a log are paths, times and dotted names.
    let is_candidate = before.ends_with(b" ")
        && text.get(run.end).is_none_or(|it| b" \r\n\"'".contains(it))
        && memchr::memchr3(b'=', b'.', b':', value).is_none()
        && is_unlike_id(value);
    if !is_candidate {
        return None;
    }
    let command = command_before(text, before.len()).trim_ascii_start();
    let is_command =
        ["+ ", "++ ", "$ ", "RUN "].iter().any(|it| command.starts_with(it.as_bytes()))
            || command.contains_str(" --")
            || command.ends_with(b" login ") && command.split_str(" ").count() == 3;
    let is_secret = is_command
        && words(command).any(|it| is_one_of(it, list!(SUBJECTS)))
        && !is_of_an_id(last_word(command)?.1)
        && is_generated(value);
    is_secret.then_some(Secret { kind: "a credential", span: run })
}
