//! What CI services add to a log for their own viewers.

use std::borrow::Cow;

/// `gh run view --log` writes each escape as `^[`.
pub fn with_escapes(text: &str) -> Cow<'_, str> {
    let (mut out, mut done) = (String::new(), 0);
    for at in memchr::memmem::find_iter(text.as_bytes(), "^[") {
        let is_sequence = match &text.as_bytes()[at + 2..] {
            [b'(', b'B', ..] => true,
            // A regular expression such as `^[[:alpha:]]` or `^[[a]` is left alone.
            [b'[', rest @ ..] => {
                let numbers = rest.iter().take_while(|it| b"0123456789;?".contains(it)).count();
                matches!(rest[numbers..], [b'm' | b'K' | b'A'..=b'J' | b'h' | b'l', ..])
                    && (numbers > 0 || b"mK".contains(&rest[0]) && rest.get(1) != Some(&b']'))
            }
            _ => false,
        };
        if is_sequence {
            out.extend([&text[done..at], "\x1b"]);
            done = at + 2;
        }
    }
    if done == 0 { text.into() } else { (out + &text[done..]).into() }
}

/// The length of the time and the stream that GitLab's runners put before a line, and whether the
/// line continues the one above.
pub fn gitlab_prefix(line: &[u8]) -> Option<(usize, bool)> {
    const FORM: &[u8] = b"0000-00-00T00:00:00.000000Z ";
    match line.get(FORM.len()..)? {
        [a, b, b'O' | b'E', rest @ ..]
            if a.is_ascii_hexdigit() && b.is_ascii_hexdigit() && has_form(line, FORM) =>
        {
            match rest.first() {
                Some(mark @ (b' ' | b'+')) => Some((FORM.len() + 4, *mark == b'+')),
                None | Some(b'\r' | b'\n') => Some((FORM.len() + 3, false)),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether `text` starts as `form` does, in which `0` stands for any digit.
fn has_form(text: &[u8], form: &[u8]) -> bool {
    let matches =
        |(byte, form): (&u8, &u8)| if *form == b'0' { byte.is_ascii_digit() } else { byte == form };
    text.len() >= form.len() && text.iter().zip(form).rev().all(matches)
}

/// Seven digits of a second tell these from the times that a server's log needs to keep.
pub fn stamp_length(text: &str) -> Option<usize> {
    const FORM: &[u8] = b"0000-00-00T00:00:00.0000000Z";
    // Each part of a downloaded log starts with a byte order mark.
    let bare = text.strip_prefix('\u{feff}').unwrap_or(text).as_bytes();
    let rest = bare.get(FORM.len()..).filter(|_| has_form(bare, FORM))?;
    Some(text.len() - rest.len() + usize::from(rest.starts_with(b" ")))
}

pub fn names_and_stamp(text: &str) -> Option<(usize, usize)> {
    let names = memchr::memchr_iter(b'\t', text.as_bytes()).nth(1)? + 1;
    Some((names, stamp_length(&text[names..])?))
}
