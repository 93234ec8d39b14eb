//! Finds what a question is about, and leaves out what an issue's form put around it.

use crate::stems::is_unspaced;

/// A first line that is longer than this is a title only up to here.
const LONGEST_TITLE: usize = 400;

/// Drops a terminal's colour codes, and sets names apart from the curly quotes or the Chinese
/// around them.
pub(crate) fn plain(text: &str) -> String {
    let (mut plain, mut chars, mut last) = (String::new(), text.chars().peekable(), ' ');
    while let Some(c) = chars.next() {
        if c == '\x1b' && chars.next_if_eq(&'[').is_some() {
            while chars.next_if(|c| matches!(c, ' '..='?')).is_some() {}
            chars.next_if(|c| matches!(c, '@'..='~'));
            continue;
        }
        let c = if c.is_ascii() || c.is_alphanumeric() || is_unspaced(c) { c } else { ' ' };
        if is_unspaced(c) != is_unspaced(last) && !last.is_whitespace() && !c.is_whitespace() {
            plain.push(' ');
        }
        plain.push(c);
        last = c;
    }
    plain
}

/// The line that says most, which is usually the first, and the rest of a trimmed question.
pub(crate) fn title_and_body(text: &str) -> (&str, String) {
    let title_end = |line: &str| {
        line.floor_char_boundary(line.find('\n').unwrap_or(line.len()).min(LONGEST_TITLE))
    };
    let (first, body) = text.split_at(title_end(text));
    // Python puts the error below its frames, which are indented.
    let is_error = |line: &&str| line.starts_with(char::is_alphabetic);
    let error = first.starts_with("Traceback (").then(|| body.lines().find(is_error)).flatten();
    (error.map_or(first, |line| &line[..title_end(line)]), without_form(body))
}

/// Drops the instructions in HTML comments, and the boxes that a reporter must tick.
fn without_form(body: &str) -> String {
    let last_close = body.rfind("-->").unwrap_or(0);
    let (mut kept, mut at) = (String::new(), 0);
    let (mut is_fenced, mut is_comment) = (false, false);
    for line in body.split_inclusive('\n') {
        is_fenced ^= !is_comment && line.trim_start().starts_with("```");
        is_comment |= !is_fenced && line.starts_with("<!--") && at < last_close;
        let is_box = ["- [x] I", "- [X] I", "- [ ] I"].iter().any(|start| {
            line.strip_prefix(start).is_some_and(|rest| rest.starts_with([' ', '\'']))
        });
        if !is_comment && !is_box {
            kept.push_str(line);
        } else if let Some((_, rest)) = line.split_once("-->") {
            kept.push_str(rest);
            is_comment = false;
        }
        at += line.len();
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_left_out_and_code_is_not() {
        let issue = "Slow\n<!-- Describe\nit -->a\n- [x] I searched\n```\n<!-- b -->\n```\n<!-- c";
        assert_eq!(title_and_body(issue), ("Slow", "\na\n```\n<!-- b -->\n```\n<!-- c".into()));
    }

    #[test]
    fn names_are_set_apart() {
        assert_eq!(plain("\x1b[1;31msrc\x1b[0m/a.rs “a_b”\u{a0}é"), "src/a.rs  a_b  é");
        assert_eq!(plain("调用a_b失败"), "调用 a_b 失败");
    }

    #[test]
    fn the_title_of_a_traceback_is_its_error() {
        let traceback = "Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 'id'\nbye";
        assert_eq!(title_and_body(traceback).0, "KeyError: 'id'");
    }
}
