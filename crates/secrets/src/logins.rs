//! Passwords that stand beside a user's name: in URLs, and on command lines.

use std::ops::Range;

use bstr::ByteSlice;

use crate::secret::{Secret, Words, is_base64, is_one_of, is_url_safe, run, window};
use crate::values;

const LONGEST_AUTHORITY: usize = 4096;
/// How far before a flag its program may stand.
const LONGEST_COMMAND: usize = 400;

/// The programs that take a password after a flag. A `+` says that it must be joined to the flag,
/// a `:` that it follows a user's name, and a `=` that it is a cookie.
const FLAGS: &[(&str, Words)] = &[
    (
        "-p+",
        Words::new(
            "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb \
             mariadb-dump 7z 7za rar unrar",
        ),
    ),
    (
        "-p",
        Words::new(
            "login sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport \
             cqlsh cypher-shell upload rabbitmqadmin unlock-keychain create-keychain",
        ),
    ),
    (
        "-P",
        Words::new(
            "sqlcmd bcp osql isql zip unzip mosquitto_pub mosquitto_sub ipmitool security ssh-keygen",
        ),
    ),
    ("-N", Words::new("ssh-keygen")),
    ("/p:", Words::new("xfreerdp")),
    ("/p ", Words::new("signtool")),
    ("-a", Words::new("redis-cli valkey-cli keydb-cli")),
    (
        "-w",
        Words::new(
            "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password",
        ),
    ),
    ("-k", Words::new("openssl push set-key-partition-list")),
    ("-b", Words::new("secret")),
    ("--body", Words::new("secret")),
    ("-b=", Words::new("curl")),
    ("-u:", Words::new("curl lftp")),
    ("-U:", Words::new("curl smbclient rpcclient")),
    ("--user:", Words::new("curl smbclient etcdctl")),
    ("--proxy-user:", Words::new("curl")),
    ("-a:", Words::new("http https xh")),
];

/// The password of `scheme://user:password@host`, or a token in the user's place.
pub fn url(text: &[u8], _start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let rest = window(text, end, LONGEST_AUTHORITY);
    let authority = &rest
        [..run(rest, |byte| byte > b' ' && !matches!(byte, b'/' | b'"' | b'\'' | b'`' | b'\\'))];
    // A generated password may have a slash that nobody escaped.
    let authority = match authority.split_once_str(":") {
        Some((user, head))
            if !authority.contains(&b'@') && !head.iter().all(u8::is_ascii_digit) =>
        {
            let more = &rest[user.len() + 1..];
            let password = &more[..run(window(more, 0, 128), |it| is_base64(it) || it == b'=')];
            let has_slash = more[password.len()..].starts_with(b"@") && values::is_random(password);
            if has_slash { window(rest, 0, user.len() + password.len() + 3) } else { authority }
        }
        _ => authority,
    };
    if let Some((login, host)) = authority.rsplit_once_str("@") {
        let (user, password) = login.split_once_str(":").unwrap_or((login, b""));
        if is_secret(user, password, host) {
            let start = end + user.len() + 1;
            found.push(Secret { kind: "a password in a URL", span: start..start + password.len() });
        } else if user.len() >= 20
            && (text[..end].ends_with(b"ps://") || text[..end].ends_with(b"tp://"))
            && user.iter().all(|&it| is_url_safe(it))
            && values::is_random(user)
        {
            found.push(Secret { kind: "a token", span: end..end + user.len() });
        }
    }
    end
}

fn is_secret(user: &[u8], password: &[u8], host: &[u8]) -> bool {
    // In `host:80?to=a@b` and `[::1]?a@b`, the colon comes before no password.
    let digits = run(password, |byte| byte.is_ascii_digit());
    let is_port = digits > 0 && password.get(digits).is_some_and(|byte| b"?#,;|)".contains(byte));
    let is_login = !is_port && user.find_byteset("[?#,(").is_none() && !host.is_empty();
    // CVS writes `:pserver:user@host`.
    let is_login = is_login && !password.starts_with(b"pserver:");
    is_login
        && password.len() >= 4
        && password != user
        && !(digits == password.len() && values::is_sequence(password))
        && !values::is_gap(password)
        && !is_stock(password, is_sample_host(host))
}

/// A name that is reserved for examples, or that means nothing outside one machine or network.
fn is_sample_host(host: &[u8]) -> bool {
    let name = &host[..run(host, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))];
    let mut labels = name.split_str(".");
    !name.contains(&b'.')
        || name == b"127.0.0.1"
        || labels.any(|label| matches!(label, b"example" | b"test" | b"invalid" | b"host"))
}

/// Words such as `my_password`. On a sample host, one short word or `password2024` too.
fn is_stock(password: &[u8], is_sample: bool) -> bool {
    let mut letters = Vec::new();
    for (index, part) in password.split_str("%").enumerate() {
        let unescaped = part.iter().skip(if index == 0 { 0 } else { 2 });
        letters.extend(unescaped.filter(|byte| !byte.is_ascii_digit()));
    }
    let is_short = password.len() <= 10 && password.iter().all(u8::is_ascii_lowercase);
    match is_sample {
        true => is_short || values::is_stock(&letters),
        false => letters.len() == password.len() && values::is_stock(password),
    }
}

/// Go's `user:password@tcp(host)`, and Oracle's `user/password@host`.
pub fn database(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let is_in_login = |byte: u8| byte > b' ' && !b"\"'`".contains(&byte);
    let (login, separator) = match text[start] {
        b'@' => (
            start - text[..start].iter().rev().take(128).take_while(|&&it| is_in_login(it)).count()
                ..start,
            b':',
        ),
        _ => {
            let from = end + if text[end..].starts_with(b"-") { 3 } else { 0 };
            let word = window(text, from, 128);
            let Some(length) = word[..run(word, is_in_login)].rfind_byte(b'@') else { return end };
            (from..from + length, b'/')
        }
    };
    if let Some(user) = text[login.clone()].rfind_byte(separator) {
        add(text, login.start + user + 1..login.end, found);
    }
    end
}

/// The argument of a flag such as `-p`, if its program takes a password there.
pub fn flag(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    after_flag(text, &text[start + usize::from(text[start] != b'-')..end], end, found);
    end
}

/// `-u` at the end of several flags, as in `curl -su`.
pub fn curl(text: &[u8], _start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let line = window(text, end, LONGEST_COMMAND).lines().next().unwrap_or_default();
    for at in line.find_iter("u ") {
        if let Some([b'-', b'A'..=b'Z' | b'a'..=b'z', ..]) = line[..at].rsplit_str(" ").next() {
            after_flag(text, b"-u", end + at + 1, found);
        }
    }
    end - 1
}

/// The last word of `htpasswd -b …`, `net use`, `::add-mask::` and RabbitMQ's commands for users.
pub fn last_word(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    if text[end - 1] == b':' {
        add(text, word(text, end), found);
        return end;
    }
    let rest = window(text, end, LONGEST_COMMAND);
    let command = rest[..run(rest, |byte| !b"\n|>;&".contains(&byte))].trim_ascii_end();
    let has_b = |flags: &[u8]| flags[..run(flags, |it| it != b' ')].contains(&b'b');
    let takes_one = match text[start] {
        b'h' => command.split_str(" -").any(has_b),
        b'n' | b'N' => command.contains_str(" /user:"),
        _ => text[..start].ends_with(b"ctl "),
    };
    if takes_one && let Some(last) = command.rfind_byte(b' ') {
        add(text, word(text, end + last + 1), found);
    }
    end
}

fn after_flag(text: &[u8], flag: &[u8], end: usize, found: &mut Vec<Secret>) {
    // In a list of arguments, the flag's own quote comes first.
    let listed = if matches!(text[end..], [b'"' | b'\'', b',', ..]) { 2 } else { 0 };
    let gap = listed + run(window(text, end + listed, 8), |byte| byte == b' ' || byte == b'=');
    let is_joined = gap == 0 && (flag.len() == 2 || flag[0] == b'/');
    let argument = word(text, end + gap);
    let is_flag =
        text[end + gap..].starts_with(b"-") && !values::has_both_cases(&text[argument.clone()]);
    if argument.len() >= 6 && (gap > 0 || is_joined) && !is_flag {
        for (form, programs) in FLAGS {
            let span = match form.as_bytes().strip_prefix(flag) {
                Some(b"") => argument.clone(),
                Some(b"+") if is_joined => argument.clone(),
                Some(b":") if let Some(user) = text[argument.clone()].find_byteset(":%,") => {
                    // Stripe and others take a key for the user, and no password.
                    let (user, password) = (
                        argument.start..argument.start + user,
                        argument.start + user + 1..argument.end,
                    );
                    if password.is_empty() && values::is_random(&text[user.clone()]) {
                        user
                    } else {
                        password
                    }
                }
                Some(b"=")
                    if let Some((_, cookie)) = text[argument.clone()].split_once_str("=")
                        && values::is_random(cookie) =>
                {
                    argument.end - cookie.len()..argument.end
                }
                _ => continue,
            };
            // `docker run mysql -p 3306:3306` publishes a port.
            let is_port =
                text[span.clone()].iter().all(|it| it.is_ascii_digit() || b".:".contains(it));
            let mut words = command_before(text, end).split(|&it| !is_url_safe(it));
            if !is_port && words.any(|word| word.len() > 1 && is_one_of(word, programs)) {
                add(text, span, found);
            }
        }
    }
}

/// What `echo` pipes to a program that reads a password.
pub fn piped(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let pipe = start - command_before(text, start).len();
    // `set -x` prints each command of a pipeline on a line of its own.
    if text[..pipe].ends_with(b"|") || pipe > 0 && text[pipe..start].contains_str("+ ") {
        let source = command_before(text, pipe - 1);
        if let Some(echo) = source.rfind("echo ").or(source.rfind("printf ")) {
            let last = source.trim_ascii_end().rfind_byte(b' ').unwrap_or(echo) + 1;
            let mut span = word(text, pipe - 1 - source.len() + last);
            if text[start] == b'c' {
                span.start += text[span.clone()].find_byte(b':').map_or(0, |user| user + 1);
            }
            // Many programs take `--stdin`, and few of them for a password.
            let is_any_input =
                text[..start].ends_with(b"-") && !text[pipe..start].contains_str("pass");
            if !is_any_input || values::is_random(&text[span.clone()]) {
                add(text, span, found);
            }
        }
    }
    end
}

/// The part of a simple command that stands before `at`, with the lines that it continues.
pub fn command_before(text: &[u8], at: usize) -> &[u8] {
    let before = &text[at.saturating_sub(LONGEST_COMMAND)..at];
    let is_end = |&at: &usize| match before[at] {
        b'\n' => !before[..at].ends_with(b"\\") && !before[..at].ends_with(b"\\\r"),
        b'&' => before[..at].ends_with(b"&"),
        byte => byte == b'|' || byte == b';',
    };
    &before[(0..before.len()).rfind(is_end).map_or(0, |end| end + 1)..]
}

/// The shell's word at `at`, without its quotes.
fn word(text: &[u8], at: usize) -> Range<usize> {
    let rest = window(text, at, 256);
    let escapes = run(rest, |byte| byte == b'\\');
    match rest[escapes..] {
        [quote @ (b'"' | b'\''), ref inside @ ..] => {
            let start = at + escapes + 1;
            start..start + run(inside, |byte| byte >= b' ' && byte != quote && byte != b'\\')
        }
        _ => at..at + run(rest, |byte| byte > b' ' && !b"\"'`;|\\<)".contains(&byte)),
    }
}

fn add(text: &[u8], span: Range<usize>, found: &mut Vec<Secret>) {
    let value = &text[span.clone()];
    let is_variable = value.contains(&b'_') && values::is_in_capitals(value);
    if values::is_random(value)
        || values::is_word(value) && !is_variable && value.find_byteset("/{[").is_none()
    {
        found.push(Secret { kind: "a password", span });
    }
}
