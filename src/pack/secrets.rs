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

/// Why a file looks secret by its name. Templates, which hold no values, do not.
pub fn by_name(path: &Path) -> Option<String> {
    let name = path.file_name()?.as_bytes();
    let is_template = [".example", ".sample", ".template", ".dist"]
        .iter()
        .any(|it| name.ends_with(it.as_bytes()));
    ((name.ends_with(b".env") || name.starts_with(b".env.")) && !is_template)
        .then(|| "may hold secrets, as a .env file".into())
}

/// Why `content` looks secret. The secret itself is never shown.
pub fn by_content(content: &[u8]) -> Option<String> {
    // In the middle of a word, such as a run of base64, a token's form is chance.
    let starts_word = |at: usize| {
        let before = &content[..at];
        !before.last().is_some_and(u8::is_ascii_alphanumeric)
            || before.ends_with(br"\n")
            || content[at] == b'-'
    };
    let start =
        ANY_FORM.find_iter(content).map(|found| found.start()).find(|&at| starts_word(at))?;
    let groups = ANY_FORM.captures_at(content, start)?;
    let (what, _) = FORMS[groups.iter().skip(1).position(|group| group.is_some())?];
    Some(format!("holds a secret: {what}, in line {}", text::line_and_column(content, start).0))
}
