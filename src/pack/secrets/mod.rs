//! Recognising files that should not be sent to anyone.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::io::text;

/// Each starts with fixed text, so the search runs at the speed of a search for those.
const FORMS: &[(&str, &str)] = &[
    (
        "a private key",
        r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----|PuTTY-User-Key-File-\d",
    ),
    ("an AWS access key", r"(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}"),
    ("a GitLab token", r"glpat-[\w-]{20}"),
    ("a Slack token", r"xox[abeprs]-\d[\w-]{9}"),
    ("a model vendor's API key", r"sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{24}|[A-Za-z0-9]{40})"),
    ("a Stripe key", r"[sr]k_live_[A-Za-z0-9]{20}"),
    ("a Google API key", r"AIza[\w-]{35}\b"),
    ("an npm token", r"npm_[A-Za-z0-9]{36}"),
    ("a PyPI token", r"pypi-AgE[\w-]{40}"),
    ("a Hugging Face token", r"hf_[A-Za-z]{34}\b"),
];

static ANY_FORM: LazyLock<Regex> = LazyLock::new(|| {
    let groups: Vec<String> = FORMS.iter().map(|(_, pattern)| format!("({pattern})")).collect();
    RegexBuilder::new(&groups.join("|")).unicode(false).build().expect("the patterns are valid")
});

/// The kind of credential file that this is, as in "a .env file". Templates hold no values.
pub fn by_name(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.as_bytes();
    let is_template = [".example", ".sample", ".template", ".dist"]
        .iter()
        .any(|it| name.ends_with(it.as_bytes()));
    ((name.ends_with(b".env") || name.starts_with(b".env.")) && !is_template)
        .then_some("a .env file")
}

/// The kind of the first secret in `content`, as in "a private key".
pub fn by_content(_path: Option<&Path>, content: &[u8]) -> Option<&'static str> {
    find(content).next().map(|(kind, _)| kind)
}

/// As `by_content`, with the number of the secret's line.
pub fn with_line(_path: Option<&Path>, content: &[u8]) -> Option<(&'static str, usize)> {
    find(content).next().map(|(kind, span)| (kind, text::line_and_column(content, span.start).0))
}

pub struct Redacted {
    pub text: Vec<u8>,
    pub count: usize,
}

/// `content` without its secrets, if it has any.
pub fn redact(path: Option<&Path>, content: &[u8]) -> Option<Redacted> {
    let kind = path.and_then(by_name).or_else(|| by_content(path, content))?;
    Some(Redacted { text: format!("[REDACTED: {kind}]\n").into(), count: 1 })
}

fn find(content: &[u8]) -> impl Iterator<Item = (&'static str, std::ops::Range<usize>)> {
    // In the middle of a word, such as a run of base64, a token's form is chance.
    let starts_word = move |at: usize| {
        let before = &content[..at];
        !before.last().is_some_and(u8::is_ascii_alphanumeric)
            || before.ends_with(br"\n")
            || content[at] == b'-'
    };
    ANY_FORM.find_iter(content).filter(move |found| starts_word(found.start())).filter_map(
        |found| {
            let groups = ANY_FORM.captures_at(content, found.start())?;
            let (kind, _) = FORMS[groups.iter().skip(1).position(|group| group.is_some())?];
            Some((kind, found.range()))
        },
    )
}
