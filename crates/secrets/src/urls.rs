//! A password in a URL.

use bstr::ByteSlice;

use super::placeholder;
use super::secret::{Secret, run, window};

const LONGEST_AUTHORITY: usize = 4096;

/// The password of `scheme://user:password@host`, given where the slashes end.
pub fn password(content: &[u8], _start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    let rest = window(content, end, LONGEST_AUTHORITY);
    let authority = &rest[..run(rest, |byte| byte > b' ' && !b"/\"'`\\".contains(&byte))];
    if let Some((login, host)) = authority.rsplit_once_str("@")
        && let Some((user, password)) = login.split_once_str(":")
        && is_secret(user, password, host)
    {
        let start = end + user.len() + 1;
        found.push(Secret { kind: "a password in a URL", span: start..start + password.len() });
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
        && !placeholder::is_password(password)
        && !(is_sample_host(host) && is_simple(password))
}

/// A name that is reserved for examples, or that means nothing outside one machine or network.
fn is_sample_host(host: &[u8]) -> bool {
    let name = &host[..run(host, |byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))];
    let mut labels = name.split_str(".");
    !name.contains(&b'.')
        || name == b"127.0.0.1"
        || labels.any(|label| matches!(label, b"example" | b"test" | b"invalid" | b"host"))
}

/// One short word, or words such as `password123`.
fn is_simple(password: &[u8]) -> bool {
    let mut letters = Vec::new();
    for (index, part) in password.split_str("%").enumerate() {
        let unescaped = part.iter().skip(if index == 0 { 0 } else { 2 });
        letters.extend(unescaped.filter(|byte| !byte.is_ascii_digit()));
    }
    (password.len() <= 10 && password.iter().all(u8::is_ascii_lowercase))
        || placeholder::is_stock_words(&letters)
}
