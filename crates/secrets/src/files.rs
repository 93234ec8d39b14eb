//! Files that programs keep credentials in, and where the values stand in them.

use std::ops::Range;
use std::path::Path;

use bstr::ByteSlice;

use crate::secret::{Kind, Secret, is_one_of, is_url_safe, line_before, list, run, window};
use crate::values;

#[derive(Clone, Copy)]
pub enum Shape {
    /// Lines of `name=value` or `name: value`, perhaps under `[headings]`.
    Settings,
    Json,
    Netrc,
    Unknown,
}

const ENV: Kind = "a .env file";
const CREDENTIALS: Kind = "a credential file";

/// The ends of paths, separated by spaces.
const KNOWN: &[(Kind, Shape, &str)] = &[
    (ENV, Shape::Settings, ".envrc .flaskenv .dev.vars"),
    (CREDENTIALS, Shape::Netrc, ".netrc _netrc .authinfo"),
    (
        CREDENTIALS,
        Shape::Settings,
        ".aws/credentials .cargo/credentials .cargo/credentials.toml .gem/credentials .pypirc \
         .my.cnf .s3cfg .boto .streamlit/secrets.toml rclone.conf gh/hosts.yml .kube/config",
    ),
    (
        CREDENTIALS,
        Shape::Json,
        ".docker/config.json .dockercfg application_default_credentials.json .credentials.json \
         credentials.tfrc.json .codex/auth.json .gemini/oauth_creds.json .composer/auth.json",
    ),
    (
        CREDENTIALS,
        Shape::Unknown,
        "master.key credentials/production.key credentials/staging.key credentials/test.key \
         credentials/development.key .git-credentials .pgpass pgpass.conf .htpasswd \
         .vault-token .vault_pass huggingface/token",
    ),
];

pub fn known(path: &Path) -> Option<(Kind, Shape)> {
    let whole = &path.file_name()?.as_encoded_bytes().to_ascii_lowercase();
    let ends = |ends: &[&str]| ends.iter().find_map(|end| whole.strip_suffix(end.as_bytes()));
    if ends(&[".example", ".sample", ".template", ".dist"]).is_some() {
        return None;
    }
    let name = ends(&["~", ".bak", ".backup", ".old", ".orig", ".local"]).unwrap_or(whole);
    if name.ends_with(b".env") || name.starts_with(b".env.") {
        return Some((ENV, Shape::Settings));
    }
    if name.ends_with(b".tfstate") || whole.ends_with(b".backup") && name.contains_str(".tfstate.")
    {
        return Some((CREDENTIALS, Shape::Json));
    }
    // Asked of every file in a tree, so nearly all are turned away by one search.
    let ending = str::from_utf8(&name[name.len().saturating_sub(6)..]).ok()?;
    let mut likely = KNOWN.iter().filter(|(_, _, paths)| paths.contains(ending));
    let is_this = |known: &str| match known.split_once('/') {
        Some((dir, file)) => file.as_bytes() == name && is_in(path, dir),
        None => known.as_bytes() == name,
    };
    likely
        .find(|(_, _, paths)| paths.split(' ').any(is_this))
        .map(|&(kind, shape, _)| (kind, shape))
}

/// The path may be relative to `dir` itself, as when packing `.` there.
fn is_in(path: &Path, dir: &str) -> bool {
    std::path::absolute(path).is_ok_and(|path| path.parent().is_some_and(|it| it.ends_with(dir)))
}

/// Whether this is a file of settings that only sometimes holds a login.
pub fn may_hold_logins(path: &Path) -> bool {
    let names = [".npmrc", ".yarnrc.yml", "gradle.properties", ".terraformrc", "kubeconfig"];
    path.file_name().is_some_and(|name| names.iter().any(|it| name == *it))
}

/// The passwords and tokens in such a file.
pub fn logins(content: &[u8]) -> impl Iterator<Item = Secret> {
    lines(content).filter_map(|line| {
        let text = &content[line.clone()];
        // npm puts a URL before the name, so there the colon is not the separator.
        let separator = text.find_byte(b'=').filter(|&at| !text[..at].contains_str(": "));
        let separator = separator.or_else(|| text.find(": "))?;
        let name = text[..separator].trim_ascii().to_ascii_lowercase();
        let ends = ["token", "password", "secret", "_auth", "authident"];
        let from = separator + 1 + run(&text[separator + 1..], |byte| b" \t\"'".contains(&byte));
        let value = text[from..].strip_suffix(b"\"").or(text[from..].strip_suffix(b"'"));
        let value = value.unwrap_or(&text[from..]);
        let is_secret = ends.iter().any(|end| name.ends_with_str(end))
            && !matches!(value, b"true" | b"false")
            && !values::is_placeholder(value)
            && !values::is_made_up(value);
        let start = line.start + from;
        is_secret
            .then_some(Secret { kind: "a password or token", span: start..start + value.len() })
    })
}

/// The values of a Kubernetes secret, given its `kind`, which may stand before or after them.
pub fn kubernetes(text: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    const REACH: usize = 16 << 10;
    if !text[..start].ends_with(b"kin") || text.get(end).is_some_and(u8::is_ascii_alphabetic) {
        return end;
    }
    let edges = ["\n---", "kind:", "\"kind\"", "apiVersion"];
    let before = &text[start.saturating_sub(REACH)..start - 3];
    let before = edges.iter().rev().fold(before, |it, edge| &it[it.rfind(edge).unwrap_or(0)..]);
    let after = window(text, end, REACH);
    let after =
        edges[..3].iter().rev().fold(after, |it, edge| &it[..it.find(edge).unwrap_or(it.len())]);
    let from = start - 3 - before.len();
    let (object, mut block) = (&text[from..end + after.len()], None);
    for line in lines(object).filter(|line| !line.is_empty()) {
        let (entry, indent) = (&object[line.clone()], line_before(object, line.start, 200).len());
        block = block.filter(|&outer| indent > outer);
        let Some((name, value)) = entry.split_once_str(":") else { continue };
        let bare = value.trim_with(|it| " \"',".contains(it));
        if block.is_none() {
            block = is_one_of(name.trim_with(|it| it == '"'), list!("data stringdata"))
                .then_some(indent);
        } else if bare.len() >= 8
            && !bare.contains(&b' ')
            && value.starts_with(b" ")
            && !values::is_placeholder(bare)
        {
            let start = from + line.end - value.trim_start_with(|it| " \"'".contains(it)).len();
            found.push(Secret {
                kind: "a value of a Kubernetes secret",
                span: start..start + bare.len(),
            });
        }
    }
    end
}

impl Shape {
    /// All of `content` but the names and the punctuation that this shape is known to have.
    pub fn values(self, content: &[u8]) -> impl Iterator<Item = Secret> {
        let (kind, spans) = match self {
            Self::Settings => ("a value", settings(content)),
            Self::Netrc => ("a value", netrc(content)),
            Self::Json
                if serde_json::from_slice::<&serde_json::value::RawValue>(content).is_ok() =>
            {
                ("a value", json(content))
            }
            _ => (CREDENTIALS, vec![trimmed(content, 0..content.len())]),
        };
        spans.into_iter().filter(|span| !span.is_empty()).map(move |span| Secret { kind, span })
    }
}

fn trimmed(content: &[u8], span: Range<usize>) -> Range<usize> {
    let text = &content[span.clone()];
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).trim_ascii_start();
    let start = span.end - text.len();
    start..start + text.trim_ascii_end().len()
}

/// Each line, without the white space around it.
fn lines(content: &[u8]) -> impl Iterator<Item = Range<usize>> {
    content.lines_with_terminator().scan(0, |end, line| {
        *end += line.len();
        Some(trimmed(content, *end - line.len()..*end))
    })
}

/// Values, and also comments and lines of any other form, where old passwords tend to stay.
fn settings(content: &[u8]) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for line in lines(content) {
        if let Some(last) = spans.last_mut()
            && (line.start < last.end || content[..last.end].ends_with(b"\\"))
        {
            last.end = last.end.max(line.end);
            continue;
        }
        let text = &content[line.clone()];
        if let [b'[', heading @ .., b']'] = text
            && heading.iter().all(|&byte| is_url_safe(byte) || b". ".contains(&byte))
        {
            continue;
        }
        let start = line.start + value_start(text);
        let closed = if text.starts_with(b"#") { None } else { after_quotes(content, start) };
        spans.push(start..closed.map_or(line.end, |end| end.max(line.end)));
    }
    spans
}

/// Where the value starts in a line, or the text does if the line sets nothing.
fn value_start(line: &[u8]) -> usize {
    let spaces = |at: usize| at + run(&line[at..], |byte| byte == b' ' || byte == b'\t');
    let text = spaces(run(line, |byte| b"#;-:".contains(&byte)));
    let name = if line[text..].starts_with(b"export ") { spaces(text + 7) } else { text };
    let end = name + run(&line[name..], |byte| is_url_safe(byte) || byte == b'.');
    match &line[spaces(end)..] {
        // Base64 with its padding looks like a name with no value.
        [b'='] | [b'=', b'='] if line[name..end].iter().any(u8::is_ascii_lowercase) => text,
        [b'=', ..] | [b':'] | [b':', b' ', ..] if end > name => spaces(spaces(end) + 1),
        _ => text,
    }
}

/// Where a value that opens a quote at `start` closes it, which may be on a later line or never.
pub fn after_quotes(content: &[u8], start: usize) -> Option<usize> {
    let rest = &content[start..];
    let quotes = [r#"""""#, "'''", "\"", "'", "`"].map(str::as_bytes);
    let quote = quotes.into_iter().find(|quote| rest.starts_with(quote))?;
    let mut at = quote.len();
    while at < rest.len() && !rest[at..].starts_with(quote) {
        at += if rest[at] == b'\\' && quote[0] == b'"' { 2 } else { 1 };
    }
    Some(content.len().min(start + at + quote.len()))
}

/// Every word but the keywords and the machines' names.
fn netrc(content: &[u8]) -> Vec<Range<usize>> {
    let (mut spans, mut at, mut keyword) = (Vec::new(), 0, &b""[..]);
    loop {
        let start = at + run(&content[at..], |byte| byte.is_ascii_whitespace());
        let from = after_quotes(content, start).unwrap_or(start);
        at = from + run(&content[from..], |byte| !byte.is_ascii_whitespace());
        match (std::mem::take(&mut keyword), &content[start..at]) {
            (_, b"") => return spans,
            (b"machine" | b"port", _) | (b"", b"default") => {}
            (b"", word @ (b"machine" | b"port" | b"login" | b"password" | b"account")) => {
                keyword = word;
            }
            _ => spans.push(start..at),
        }
    }
}

/// The insides of the strings that are not names, in valid JSON.
fn json(content: &[u8]) -> Vec<Range<usize>> {
    let (mut spans, mut at) = (Vec::new(), 0);
    while let Some(start) = content[at..].find_byte(b'"').map(|found| at + found) {
        at = after_quotes(content, start).unwrap_or(content.len());
        if !content[at..].trim_ascii_start().starts_with(b":") {
            spans.push(start + 1..at - 1);
        }
    }
    spans
}
