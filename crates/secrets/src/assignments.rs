//! Where the value stands that is given to a name such as `password`, in any language.

use std::ops::Range;

use bstr::ByteSlice;

use crate::bits::bits;
use crate::names::{self, Class, TOKEN, Tie, Value, class};
use crate::nearby;
use crate::secret::{
    Secret, is_alphanumeric_or, is_one_of, is_url_safe, line_before, list, run, window,
};
use crate::values::{self, is_random, words};

const LONGEST_NAME: usize = 80;
/// So much of a value is read to judge it.
const LONGEST_VALUE: usize = 8192;

/// Words in the name of a call that takes a setting's name and its value.
const SETTERS: &str = "put set setdefault setenv putenv add append insert define env getenv get \
    fetch header property param option config with string var default value of entry pair";

fn is_in_name(byte: u8) -> bool {
    is_alphanumeric_or!(b"_-.", byte)
}

/// Where the name that holds `start` ends. Most clues are turned away by what follows that, so it
/// is found with no loop to mispredict.
fn name_end(text: &[u8], start: usize) -> usize {
    let is_in_name_by_sums = |byte: u8| {
        let is_letter = (byte | 0x20).wrapping_sub(b'a') < 26;
        is_letter | (byte.wrapping_sub(b'-') < 13) & (byte != b'/') | (byte == b'_')
    };
    match text[start..].first_chunk().map(|it| bits(it, is_in_name_by_sums).trailing_ones()) {
        Some(length @ ..64) => start + length as usize,
        _ => start + run(window(text, start, LONGEST_NAME), is_in_name),
    }
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

/// Reads the name that holds a clue, and then its value.
pub fn read(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    if text[start..end].eq_ignore_ascii_case(b"fied ") {
        Place::new(text, start..end, Class::Password, found).identified_by();
        return end;
    }
    let to = name_end(text, start);
    if !may_have_value(&text[to..]) {
        return to.max(start + 1);
    }
    let from = start
        - text[..start].iter().rev().take(LONGEST_NAME).take_while(|&&it| is_in_name(it)).count();
    // The letter of `\n` and the digits of `%26` are no part of it.
    let escape = match text[..from].last() {
        Some(b'\\') => 1,
        Some(b'%') => 2,
        _ => 0,
    };
    let name = (from + escape).min(start)..to;
    if let Some(class) = class(&text[name.clone()], &text[..from], text.get(to).copied()) {
        // In a long line that is full of this clue, each reads only a little past the next few.
        let rest = window(text, end, LONGEST_VALUE);
        let is_long = window(rest, 0, 256).find_byte(b'\n').is_none();
        let later = is_long.then(|| rest.find_iter(&text[start..end]).nth(7)).flatten();
        let near = window(text, 0, to + later.map_or(LONGEST_VALUE, |at| at + 100));
        let count = found.len();
        Place::new(near, name, class, found).read();
        // A value that was judged by its start goes on to its end.
        if let Some(last) = found[count..].last_mut().filter(|it| it.span.end == near.len()) {
            last.span.end +=
                run(&text[near.len()..], |it| it > b' ' && !is_quote(it) && it != b'\\');
            return last.span.end;
        }
        class.of_nearby().inspect(|kind| nearby::after_name(near, to, kind, found));
    }
    to.max(start + 1)
}

/// Turns most names in code and prose away before they are taken apart.
fn may_have_value(after: &[u8]) -> bool {
    let has_string = || {
        let line = window(after, 0, 200);
        memchr::memchr3(b'"', b'\'', b'\n', line).is_some_and(|at| line[at] != b'\n')
    };
    // A word that code goes on after is a variable.
    let is_value = |rest: &[u8]| {
        let length = run(window(rest, 0, 64), |it| is_alphanumeric_or!(b"_-.!*^~@#$%+/:", it));
        length >= 6 && !matches!(rest[length..], [b'(' | b'<', ..] | [b' ', b'=', ..])
    };
    match after {
        [b'(', b')', ..] => false,
        [b'(', ..] => has_string(),
        [b' ', b'=', b' ', b'n', b'e', b'w', b' ', ..] => has_string(),
        [
            b' ',
            b'=' | b':' | b'?' | b'|' | b' ' | b'"' | b'\'' | b'`' | b'\\' | b'-' | b'<',
            ..,
        ] => true,
        [b' ', b'i', b's', b' ' | b':', ..] | [b' ', b'f', b'o', b'r', b' ', ..] => true,
        [b' ', b'1'..=b'9', b':', ..] | [b'*', b'*', b':' | b' ', ..] => true,
        [b' ', rest @ ..] => is_value(rest) || has_string(),
        [b',', b' ', b'"' | b'<', ..] | [b']', b' ', b'=', b'>', ..] => true,
        [b',', rest @ ..] => rest.starts_with(b"Param") || rest.starts_with(b" value:"),
        [b'{' | b'=' | b':' | b'"' | b'\'' | b'`' | b'\\' | b'>' | b'<' | b'%' | b'[', ..] => true,
        [next, ..] => matches!(next, b'\t' | b'\r' | b'\n'),
        [] => false,
    }
}

/// A name in a text.
struct Place<'a> {
    text: &'a [u8],
    name: Range<usize>,
    class: Class,
    found: &'a mut Vec<Secret>,
}

impl<'a> Place<'a> {
    fn new(text: &'a [u8], name: Range<usize>, class: Class, found: &'a mut Vec<Secret>) -> Self {
        Self { text: &text[..text.len().min(name.end + LONGEST_VALUE)], name, class, found }
    }

    fn past(&self, at: usize, bytes: &[u8]) -> usize {
        at + run(window(self.text, at, 200), |byte| bytes.contains(&byte))
    }

    fn name(&self) -> &'a [u8] {
        &self.text[self.name.clone()]
    }

    fn is_in_capitals(&self) -> bool {
        values::is_in_capitals(self.name())
    }

    /// Finds what ties the name to a value.
    fn read(&mut self) {
        let (text, end) = (self.text, self.name.end);
        let quote = self.past(end, b"\\");
        let is_quoted = text.get(quote).is_some_and(|&it| is_quote(it));
        let closed = if is_quoted { self.past(quote + 1, b"])") } else { end };
        let at = self.past(closed, b" \t");
        if self.pair(closed) {
            return;
        }
        let is_flag = self.name().starts_with(b"-");
        match &text[at..] {
            [b'(', ..] if at == end => self.call(at + 1),
            [b'=', b'=', ..] | [b'!', b'=', ..] => {
                _ = self.quoted(self.past(at + 1, b"= "), Tie::Loose)
            }
            [b':', b':', ..] => {}
            // A test's result.
            [b':', ..] if self.name() == b"PASS" => {}
            // A URL's user, or a part of an ARN.
            [b':', next, ..]
                if at == end
                    && *next != b' '
                    && matches!(text[..self.name.start], [.., b':'] | [.., b'/', b'/']) => {}
            [b'=', b'>', ..]
            | [b':' | b'?', b'=', ..]
            | [b'<', b'-', ..]
            | [b'|', b'|', ..]
            | [b'?', b'?', ..]
            | [b'o', b'r', b' ', ..] => {
                self.value(at + 2, Tie::Assigned);
            }
            [b'%', b'2', b'2', b'%', b'3', b'A', b'%', b'2', b'2', ..] => {
                let length = run(&text[at + 9..], is_url_safe);
                self.judge(at + 9..at + 9 + length, Tie::Assigned, true);
            }
            [b'%', b'3', b'D' | b'd' | b'A', ..] => self.value(at + 3, Tie::Assigned),
            [b':', b'-', next, ..] if *next != b' ' => self.value(at + 2, Tie::Literal),
            [b'=', next, ..] if at == end && *next != b' ' => {
                let is_setting = self.is_in_capitals()
                    || is_flag
                    || self.name.start > 0 && text[self.name.start - 1] == b';';
                self.value(at + 1, if is_setting { Tie::Literal } else { Tie::Assigned });
            }
            [b'=', ..] => self.value(at + 1, Tie::Assigned),
            // Markdown's bold, and a row of its tables.
            [b':', b'*', b'*', b' ', ..] | [b'*', b'*', b':', ..] => self.value(at + 3, Tie::Loose),
            [b'|', b' ', ..] => self.value(at + 1, Tie::Loose),
            // A list of arguments in YAML.
            [b'\r' | b'\n', ..] if is_flag => self.value(at, Tie::Loose),
            // A property in C#.
            [b'{', ..] if let Some(close) = window(text, at, 40).find("; } = ") => {
                self.value(at + close + 5, Tie::Assigned)
            }
            [b':', ..] => self.value(self.past_type(at + 1).unwrap_or(at + 1), Tie::Assigned),
            [b'[', ..] => {
                self.past_type(at).into_iter().for_each(|at| self.value(at, Tie::Assigned))
            }
            [b'>', ..] if at == closed => self.element(at + 1),
            [b',', ..] if is_quoted => {
                // In `define("DB_PASSWORD", "x")` the name is no item of a list.
                let before = text[..self.name.start].trim_end_with(|it| "\"'\\ ".contains(it));
                if is_flag && text[self.past(at + 1, b" ")..].starts_with(b"default=") {
                    return self.field(at, ")");
                }
                let is_first = matches!(before, [.., last, b'('] if last.is_ascii_alphanumeric());
                let tie =
                    if is_first && self.is_in_capitals() { Tie::Assigned } else { Tie::Loose };
                let callee = line_before(text, before.len(), 32)
                    .rsplit(|&it| it == b'.')
                    .next()
                    .unwrap_or_default();
                if !is_first || words(callee).any(|it| is_one_of(it, list!(SETTERS))) {
                    self.quoted(self.past(at + 1, b" \t\r\n"), tie);
                }
            }
            // A field of a form.
            [b'\r' | b'\n', ..] if text[..self.name.start].ends_with(b"; name=\"") => {
                self.bare(self.past(at, b"\r\n"), Tie::Assigned)
            }
            [b'}' | b'\r' | b'\n', ..] if is_quoted => self.earlier_value(),
            [b'{', ..] if is_quoted => self.field(at, "\n}"),
            [b'i', b's', b' ' | b':', ..] if !is_quoted => {
                self.value(at + 3, Tie::Loose);
                self.after_phrase(at);
            }
            _ if at > closed => match self.past_type(at) {
                Some(at) => self.value(at, Tie::Assigned),
                None if is_flag || self.is_in_capitals() && text.get(at) == Some(&b'\'') => {
                    self.value(at, Tie::Literal)
                }
                None if self.name() == b"requirepass"
                    || text[..self.name.start].ends_with(b"ENV ") =>
                {
                    self.value(at, Tie::Literal)
                }
                None if self.name().eq_ignore_ascii_case(b"pass")
                    || text[..self.name.start].ends_with(b"$") => {}
                None if let Some(inside) = self.past_attributes(at) => {
                    self.field(at, ">");
                    self.element(inside);
                }
                None if is_quoted && text[..self.name.start].ends_with(b"type=\"") => {
                    self.field(at, ">")
                }
                None if is_quoted && text[..self.name.start].ends_with(b"name=\"") => {
                    let tag = window(text, at, 200);
                    self.field(at, if tag.contains_str("/>") { "/>" } else { "</" });
                    tag.find_byte(b'>').inspect(|close| self.element(at + close + 1));
                }
                None => {
                    self.value(at, Tie::Loose);
                    self.after_phrase(at);
                }
            },
            _ => {}
        }
    }

    /// SQL's `IDENTIFIED BY '…'` and `IDENTIFIED WITH plugin BY '…'`.
    fn identified_by(&mut self) {
        let (text, Range { start, end }) = (self.text, self.name.clone());
        if !text[start.saturating_sub(6)..start].eq_ignore_ascii_case(b"identi") {
            return;
        }
        let clause = window(text, end, 64).to_ascii_lowercase();
        let by = clause.find("by ").filter(|&at| at == 0 || clause.starts_with(b"with "));
        // Prose has these words too.
        let is_sql = self.is_in_capitals()
            || words(&text[start.saturating_sub(120)..start])
                .any(|word| is_one_of(word, list!("create alter grant connect")));
        if let Some(at) = by.map(|at| self.past(end + at + 2, b" ")).filter(|_| is_sql)
            && text.get(at) != Some(&b'`')
        {
            self.quoted(at, Tie::Literal);
        }
    }

    /// A few words between the name and its value: `PASSWORD FOR 'me' = '…'`, `Unseal Key 1: …`
    /// or `the password for root is: …`.
    fn after_phrase(&mut self, at: usize) {
        let line = window(self.text, at, 160).lines().next().unwrap_or_default().trim_ascii_end();
        let Some(last) = line.rfind_byte(b' ') else { return };
        let phrase = line[..last].trim_ascii_end();
        let is_about_it = match self.class {
            Class::Password => {
                words(phrase).next().is_some_and(|it| is_one_of(it, list!("for is of was has")))
            }
            _ => phrase.len() <= 3 && phrase.first().is_some_and(u8::is_ascii_digit),
        };
        let is_other = words(phrase).last().is_some_and(names::is_of_an_id);
        if is_about_it && !is_other && phrase.find_byteset(":=") == Some(phrase.len() - 1) {
            let tie = if self.class == Class::Password { Tie::Loose } else { Tie::Assigned };
            self.value(at + last + 1, tie);
        }
    }

    /// Past the `=` of `name: Type = "…"`, `name Type = "…"` or `name[] = "…"`.
    fn past_type(&self, at: usize) -> Option<usize> {
        let length = run(window(self.text, at, 40), |it| is_alphanumeric_or!(b"_-. &[]<>|?'", it));
        (self.text[at..at + length].ends_with(b" ") && self.text[at + length..].starts_with(b"= "))
            .then_some(at + length + 1)
    }

    /// Past the `>` of `<name a="b">`.
    fn past_attributes(&self, at: usize) -> Option<usize> {
        let before = line_before(self.text, self.name.start, 16);
        before
            .trim_end_with(|it| it == ':' || it.is_alphanumeric())
            .ends_with(b"<")
            .then_some(())?;
        Some(at + window(self.text, at, 200).find_byte(b'>')? + 1)
    }

    /// The value in `{"value": "…", "name": "password"}`.
    fn earlier_value(&mut self) {
        let from = self.name.start.saturating_sub(400);
        let before = &self.text[from..self.name.start];
        if before.trim_end_with(|it| "\": ".contains(it)).ends_with(b"name")
            && let Some(at) = before.rfind("\"value\":").filter(|&at| !before[at..].contains(&b'{'))
        {
            self.quoted(self.past(from + at + 8, b" "), Tie::Assigned);
        }
    }

    /// The name is itself a value, and the next field is `value`: in HAR, Kubernetes and XML.
    fn pair(&mut self, from: usize) -> bool {
        let mut at = from;
        if !matches!(
            self.text.get(self.past(at, b" ")),
            Some(b',' | b'\r' | b'\n' | b'<' | b'v' | b'c' | b'a')
        ) {
            return false;
        }
        for _ in 0..3 {
            at = self.past(at, b" \t\r\n,\"'\\</>:");
            let word =
                &self.text[at..at + run(window(self.text, at, 20), |it| it.is_ascii_alphabetic())];
            at += word.len();
            if is_one_of(word, list!("value parametervalue content string")) {
                let before = line_before(self.text, self.name.start, 32)
                    .trim_end_with(|it| !it.is_alphabetic());
                if !words(before).last().is_some_and(|it| is_one_of(it, list!("name key"))) {
                    return false;
                }
                let at = self.past(at, b"\\\"' ");
                match self.text.get(at) {
                    Some(b':' | b'=') => self.value(at + 1, Tie::Assigned),
                    Some(b'>') => self.element(at + 1),
                    _ => return false,
                }
                return true;
            } else if !is_one_of(word, list!("name key n android")) {
                break;
            }
        }
        false
    }

    /// The `default` or `value` among the fields of a declaration, which end at `close`: in
    /// Terraform, templates of clouds, XML and calls.
    fn field(&mut self, open: usize, close: &str) {
        let block = window(self.text, open, 400);
        let block = &block[..block.find(close).or(block.find_byte(b'}')).unwrap_or(block.len())];
        for word in words(block).filter(|it| is_one_of(it, list!("default value"))) {
            let at =
                self.past(open + word.as_ptr().addr() - block.as_ptr().addr() + word.len(), b"\" ");
            match self.text.get(at) {
                Some(b'=' | b':') => {
                    let at = self.past(at + 1, b" ");
                    if self.quoted(at, Tie::Assigned).is_none() {
                        self.bare(at, Tie::Loose);
                    }
                }
                Some(b'>') => self.element(at + 1),
                _ => {}
            }
        }
    }

    /// What YAML has indented below the name: the value alone, or a declaration.
    fn nested(&mut self, at: usize) {
        let indent = |at| run(line_before(self.text, at, 200), |it| it == b' ');
        let (outer, mut end) = (indent(self.name.start), at);
        if indent(at) > outer && self.text[self.name.end] == b':' {
            let word = run(window(self.text, at, 200), |it| it > b' ' && it != b':');
            if matches!(self.text.get(at + word), None | Some(b'\r' | b'\n')) {
                return self.bare(at, Tie::Loose);
            }
            while end < self.text.len().min(at + 400) && indent(end) == indent(at) {
                if self.text[end..].starts_with(b"Default:")
                    || self.text[end..].starts_with(b"value:")
                {
                    return self.field(end, "\n");
                }
                end = self.past(end + 1 + run(&self.text[end + 1..], |it| it != b'\n'), b" \r\n");
            }
        }
    }

    /// The text of an XML element.
    fn element(&mut self, at: usize) {
        let at = self.past(at, b" \t\r\n");
        let (at, close) = match self.text[at..].starts_with(b"<![CDATA[") {
            true => (at + 9, "]]>"),
            false => (at, "</"),
        };
        let length = run(&self.text[at..], |it| it > b' ' && it != close.as_bytes()[0]);
        if self.text[self.past(at + length, b" \t\r\n")..].starts_with(close.as_bytes()) {
            self.judge(at..at + length, Tie::Assigned, true);
        }
    }

    /// `setPassword("…")`, or an argument of `login("me", "…")`.
    fn call(&mut self, at: usize) {
        if self.class != Class::Login {
            let is_setter = words(self.name()).any(|word| is_one_of(word, list!("set with")))
                || self.name().starts_with(b".");
            self.quoted(at, if is_setter { Tie::Assigned } else { Tie::Loose });
            return;
        }
        let arguments = window(self.text, at, 200);
        let arguments =
            &arguments[..memchr::memchr2(b')', b'\n', arguments).unwrap_or(arguments.len())];
        // The first is a user or a host, unless it has the look of a token.
        if run(arguments, |it| !b",:/".contains(&it)) > 24 {
            self.class = TOKEN;
            self.quoted(at, Tie::Loose);
        }
        self.class = Class::Password;
        for comma in arguments.find_iter(",") {
            let next = self.past(at + comma + 1, b" ");
            self.quoted(
                next + if self.text[next..].starts_with(b"Some(") { 5 } else { 0 },
                Tie::Loose,
            );
        }
    }

    fn value(&mut self, at: usize, mut tie: Tie) {
        let text = self.text;
        let mut at = self.past(at, b" \t");
        at += if text[at..].starts_with(b"new ") { 4 } else { 0 };
        if let [b'<', b'<', b'-' | b'~' | b'A'..=b'Z', rest @ ..] = &text[at..] {
            let tag = at + 3 + run(rest, |it| it.is_ascii_uppercase());
            return self.bare(self.past(tag, b" \t\r\n"), Tie::Loose);
        }
        let opener = self.past(at, b"|>-+([\\");
        if matches!(text.get(self.past(opener, b" ")), Some(b'\r' | b'\n')) {
            // The value is on the next line: a block of YAML, a list, or a long string.
            let next = self.past(opener, b" \t\r\n");
            let is_block = matches!(text[at], b'|' | b'>');
            let is_item = text[next..].starts_with(b"- ");
            if self.class == Class::Cookies && text[at] == b'[' {
                return self.cookie_list(at);
            } else if !is_block && !is_item && !text.get(next).is_some_and(|&it| is_quote(it)) {
                return self.nested(next);
            }
            tie = if is_block { tie } else { Tie::Loose };
            at = next + 2 * usize::from(is_item);
        }
        match (self.class, text.get(at)) {
            (Class::Cookies, Some(b'[')) => return self.cookie_list(at),
            (Class::Password | Class::Secret | Class::Key(_), Some(b'{'))
                if text[at - 1] == b' ' =>
            {
                return self.field(at, "}");
            }
            // YAML's anchor.
            (_, Some(b'&')) if text[..at].ends_with(b": ") => {
                at = self.past(at + run(&text[at..], |it| it > b' '), b" ")
            }
            _ if text[at..].starts_with(b"Field(default=") => return self.field(at, ")"),
            (Class::Authorization, Some(b'(' | b'[')) => {
                self.class = Class::Login;
                return self.call(at + 1);
            }
            _ => {}
        }
        if text[at..].starts_with(b"ConvertTo-SecureString ") {
            at = self.past(at + 22, b" ");
        } else if tie == Tie::Literal
            && text[at..].starts_with(b"{")
            && let Some(close) = window(text, at, 128).find("};")
        {
            // ODBC's quotes.
            return self.judge(at + 1..at + close, Tie::Loose, false);
        }
        // As in `Secret("…")`, `[]byte("…")` and `["…", "…"]`.
        let wrapper = at + run(window(text, at, 40), |it| is_alphanumeric_or!(b"_-.[]:", it));
        if text.get(wrapper) == Some(&b'(') || text[at..wrapper].ends_with(b"[") {
            let mut next = wrapper + usize::from(text.get(wrapper) == Some(&b'('));
            let count = self.found.len();
            for _ in 0..16 {
                let Some(end) = self.quoted(next, Tie::Loose) else { break };
                next = self.past(end, b"\\\"', \t\r\n") - 1;
            }
            if self.found.len() > count {
                return;
            }
        }
        if self.quoted(at, tie).is_none() {
            self.bare(at, tie);
        }
    }

    /// Judges the string that starts at `at`, if one does. Gives where its text ends.
    fn quoted(&mut self, at: usize, tie: Tie) -> Option<usize> {
        let text = self.text;
        let prefix = at + run(window(text, at, 2), |it| b"bruBRLNf@".contains(&it));
        let open = self.past(prefix, b"\\");
        let quote = *text.get(open).filter(|&&it| is_quote(it))?;
        let start = open + if text[open..].starts_with(&[quote; 3]) { 3 } else { 1 };
        let mut end = start;
        // Within JSON a string's quotes are escaped, and elsewhere an escaped quote is in it.
        while let Some(&byte) =
            text.get(end).filter(|&&it| it != quote && it != b'\n' && it != b'\r')
        {
            match (byte, text.get(end + 1)) {
                (b'\\', Some(&next)) if open > prefix && next == quote => break,
                (b'\\', Some(&next)) if next == quote || next == b'\\' => end += 2,
                _ => end += 1,
            }
        }
        // A string before a colon is the next name.
        if text.get(end + 1) != Some(&b':') || !values::is_wordy(&text[start..end]) {
            let length = text[start..end].strip_suffix(br"\n").map_or(end - start, <[u8]>::len);
            let count = self.found.len();
            self.judge(start..start + length, tie, true);
            if self.found.len() > count {
                self.continued(end);
            }
        }
        Some(end)
    }

    /// The strings that are joined to a secret's, which ends at the quote at `end`.
    fn continued(&mut self, mut end: usize) {
        while let Some(&quote) = self.text.get(end).filter(|&&it| is_quote(it)) {
            let open = self.past(end + 1, b" \t\r\n+.\\");
            let length = run(window(self.text, open + 1, 256), |it| it > b' ' && it != quote);
            let span = open + 1..open + 1 + length;
            let is_string = [open, span.end].iter().all(|&at| self.text.get(at) == Some(&quote));
            let is_name = self.text.get(span.end + 1) == Some(&b':');
            if !is_string || is_name || !is_random(&self.text[span.clone()]) {
                return;
            }
            end = span.end;
            self.found.push(Secret { kind: self.found[self.found.len() - 1].kind, span });
        }
    }

    fn bare(&mut self, at: usize, tie: Tie) {
        let rest = &self.text[at..];
        let first = rest.get(run(rest, is_in_name));
        let is_header = match self.class {
            Class::Authorization => first == Some(&b' ') && rest[0].is_ascii_alphabetic(),
            Class::Cookies => first == Some(&b'='),
            _ => false,
        };
        if is_header && tie > Tie::Loose {
            let has_strings = rest.starts_with(b"Digest ")
                || rest.starts_with(b"OAuth ")
                || rest.starts_with(b"Token token=");
            let length =
                run(rest, |it| it >= b' ' && (has_strings || !is_quote(it) && it != b'\\'));
            return self.judge(at..at + length, tie, false);
        }
        let word = &rest[..run(rest, |it| it > b' ' && !is_quote(it) && it != b'\\')];
        let short = &word[..word.find_byteset(";&,()[]{}<>|").unwrap_or(word.len())];
        let short = &short[..short.find("%26").unwrap_or(short.len())];
        // A setting that has a line to itself may have any character in its value.
        let is_first = || {
            words(line_before(self.text, self.name.start, 40))
                .all(|it| is_one_of(it, list!("export env set")))
        };
        let is_last = matches!(rest.get(word.len()), None | Some(b'\r' | b'\n'));
        let is_code = |word: &[u8]| {
            word.last().is_some_and(|it| b",;([{".contains(it))
                || short.len() < 12 && word.last().is_some_and(|it| b")]>}".contains(it))
        };
        let value = match word.get(short.len()) {
            None => short,
            Some(_)
                if is_last
                    && !is_code(word)
                    && !word[short.len()..].contains(&b'=')
                    && !values::is_wordy(word)
                    && word.find_byteset(".").is_none()
                    && is_first() =>
            {
                word
            }
            Some(b'(' | b'[' | b'{') => return,
            Some(b'<') if word.get(short.len() + 1) != Some(&b'/') => return,
            Some(_) => short,
        };
        let value = value.trim_end_with(|it| it == '.' || it == ':');
        let is_statement = self.text[at - 1] == b' '
            && [&b";"[..], b" as "].iter().any(|it| rest[value.len()..].starts_with(it));
        if tie != Tie::Literal && values::is_number_in_code(value, is_statement) {
            return;
        }
        // A mark in the place of a number would break JSON.
        if self.text[self.name.end] != b'"'
            || !value.to_str().is_ok_and(|it| it.parse::<f64>().is_ok())
        {
            self.judge(at..at + value.len(), tie, false);
        }
    }

    /// The values of a HAR file's `"cookies": [{"name": …, "value": …}]`.
    fn cookie_list(&mut self, open: usize) {
        let list = &self.text[open..];
        let list = &list[..memchr::memchr2(b']', b'[', &list[1..]).unwrap_or(list.len() - 1) + 1];
        for at in list.find_iter("\"value\"") {
            let start = self.past(open + at + 7, b": \"");
            self.cookie(start..start + run(&self.text[start..], |it| it > b' ' && it != b'"'));
        }
    }

    fn cookie(&mut self, span: Range<usize>) {
        if span.len() >= 16 && is_random(&self.text[span.clone()]) {
            self.found.push(Secret { kind: "a cookie", span });
        }
    }

    fn judge(&mut self, mut span: Range<usize>, tie: Tie, is_quoted: bool) {
        let mut value = &self.text[span.clone()];
        if self.class == Class::Cookies && value.contains(&b'=') {
            for pair in value.split_str(";") {
                let (name, value) = pair.split_once_str("=").unwrap_or((b"", pair));
                let start = span.start + pair.len() - value.len();
                if !is_one_of(name.trim_ascii(), list!("path domain expires")) {
                    self.cookie(start..start + run(value, |it| it > b' '));
                }
                span.start += pair.len() + 1;
            }
            return;
        }
        if let Some((scheme, rest)) = value.split_once_str(" ")
            && (self.class == Class::Authorization
                || is_one_of(scheme, list!("bearer basic token")))
            && scheme.iter().all(|&it| is_url_safe(it))
            && !is_one_of(scheme, list!("user account"))
        {
            if is_random(scheme) && scheme.len() >= 20 {
                value = scheme;
            } else {
                // Of several parameters, the signature is the secret.
                let signature = ["ignature=", "&sig=", "response=", "token="]
                    .iter()
                    .find_map(|it| Some(rest.find(it)? + it.len()));
                let rest = rest[signature.unwrap_or(0)..].trim_start_with(|it| "\\\"".contains(it));
                span.start = span.end - rest.len();
                value = &rest[..run(rest, |it| it > b' ' && !b",;&\"\\)]}<".contains(&it))];
            }
            span.end = span.start + value.len();
        }
        if value.len() < 6 || self.text[..self.name.start].ends_with(b".svg?") {
            return;
        }
        let is_after_space = self.text[span.start - 1] == b' ';
        let value = Value { text: value, tie, is_quoted, is_after_space };
        self.found.extend(self.class.judge(self.name(), value).map(|kind| Secret { kind, span }));
    }
}
