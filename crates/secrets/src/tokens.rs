//! Vendors' tokens, which a prefix gives away.

use super::placeholder;
use super::secret::{Kind, Secret, is_base64, is_url_safe, run, window};

pub struct Form {
    kind: Kind,
    /// Separated by spaces. One that ends in `=` or `/` is a label, and is no part of the secret.
    pub prefixes: &'static str,
    alphabet: fn(u8) -> bool,
    length: Length,
}

/// Of what follows the prefix.
enum Length {
    Exactly(usize),
    AtLeast(usize),
}
use Length::{AtLeast, Exactly};

const fn form(
    kind: Kind,
    prefixes: &'static str,
    alphabet: fn(u8) -> bool,
    length: Length,
) -> Form {
    Form { kind, prefixes, alphabet, length }
}

const MODEL_KEY: Kind = "a model vendor's API key";
const AWS_SECRET: Kind = "an AWS secret key";
const GITLAB: &str = "glpat- gloas- gldt- glrt- glrtr- glcbt- glptt- glft- glimt- glagent- glwt- \
                      glsoat- glffct- GR1348941";

pub const FORMS: &[Form] = &[
    form("a GitHub token", "ghp_ gho_ ghu_ ghr_", is_plain, AtLeast(36)),
    form("a GitHub token", "ghs_", is_dotted, AtLeast(36)),
    form("a GitHub token", "github_pat_", is_url_safe, AtLeast(40)),
    form("a GitLab token", GITLAB, is_dotted, AtLeast(20)),
    form("a Slack token", "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs-", is_url_safe, AtLeast(10)),
    form("a Slack token", "xapp-1-", is_url_safe, AtLeast(20)),
    form("a Slack webhook", "slack.com/services/", is_base64, AtLeast(40)),
    form(MODEL_KEY, "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-", is_url_safe, AtLeast(24)),
    form(MODEL_KEY, "sk-", is_plain, AtLeast(32)),
    form(MODEL_KEY, "gsk_ xai- pplx-", is_plain, AtLeast(40)),
    form(MODEL_KEY, "r8_", is_plain, Exactly(37)),
    form(MODEL_KEY, "ABSK", is_padded, AtLeast(100)),
    form("a Stripe key", "sk_live_ rk_live_", is_plain, AtLeast(20)),
    form("a Stripe key", "whsec_", is_padded, AtLeast(32)),
    form("a Google API key", "AIza", is_url_safe, Exactly(35)),
    form("a Google API key", "AQ.", is_url_safe, AtLeast(40)),
    form("a Google OAuth secret", "GOCSPX-", is_url_safe, AtLeast(28)),
    form("a Google OAuth secret", "ya29.", is_dotted, AtLeast(50)),
    form("an Azure storage key", "AccountKey=", is_padded, Exactly(88)),
    form("an npm token", "npm_", is_plain, AtLeast(36)),
    form("a PyPI token", "pypi-AgE", is_url_safe, AtLeast(40)),
    form("a Hugging Face token", "hf_", is_plain, Exactly(34)),
    form("a SendGrid key", "SG.", is_dotted, Exactly(66)),
    form("a DigitalOcean token", "dop_v1_", is_plain, Exactly(64)),
    form("a private key", "AGE-SECRET-KEY-1", is_plain, Exactly(58)),
];

/// A token is judged by this much of it, which is more than any length above.
const JUDGED: usize = 128;

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
}

fn is_dotted(byte: u8) -> bool {
    is_url_safe(byte) || byte == b'.'
}

fn is_padded(byte: u8) -> bool {
    is_base64(byte) || byte == b'='
}

impl Form {
    pub fn read(&self, content: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
        if !starts_word(&content[..start]) {
            return end;
        }
        let head = self.body(window(content, end, JUDGED));
        let fits = match self.length {
            Exactly(length) => head.len() == length,
            AtLeast(length) => head.len() >= length,
        };
        // Slack's short tokens differ from names by the number that they start with.
        let is_name =
            content[start..].starts_with(b"xox") && run(head, |it| it.is_ascii_digit()) == 0;
        if !fits || is_name || placeholder::is_token(head) {
            return end;
        }
        let from = if matches!(content[end - 1], b'=' | b'/') { end } else { start };
        let to = end + self.body(&content[end..]).len();
        found.push(Secret { kind: self.kind, span: from..to });
        to
    }

    /// The start of `rest` that is in the alphabet, without a sentence's full stop.
    fn body<'a>(&self, rest: &'a [u8]) -> &'a [u8] {
        let body = &rest[..run(rest, self.alphabet)];
        &body[..body.iter().rposition(|&byte| byte != b'.').map_or(0, |last| last + 1)]
    }
}

/// In the middle of a word, such as a run of base64, a token's form is chance. An escape or a
/// terminal's colour code ends in a letter or a digit too, but is no word.
fn starts_word(before: &[u8]) -> bool {
    let is_hex = |digits: &[&u8]| digits.iter().all(|digit| digit.is_ascii_hexdigit());
    match before {
        [.., last] if !last.is_ascii_alphanumeric() => true,
        [] | [.., b'\\', b'n' | b'r' | b't' | b'f' | b'v' | b'b' | b'0'] => true,
        [.., b'%' | b'=', a, b] | [.., b'\\', b'x' | b'0', a, b] | [.., b'%', b'2', b'5', a, b] => {
            is_hex(&[a, b])
        }
        [.., b'\\', b'u', a, b, c, d] => is_hex(&[a, b, c, d]),
        [code @ .., b'm' | b'K'] => {
            let mut back = code.iter().rev().take(24);
            back.find(|&&byte| !byte.is_ascii_digit() && byte != b';') == Some(&b'[')
        }
        _ => false,
    }
}

/// An AWS access key, and its secret half, which has no prefix, if that follows closely.
pub fn aws_pair(content: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    const ID: Form = form("an AWS access key", "", is_plain, Exactly(16));
    if window(content, end, 16).iter().any(u8::is_ascii_lowercase) {
        return end;
    }
    let after = ID.read(content, start, end, found);
    if after > end {
        let mut starts = (after + 1..content.len().min(after + 120))
            .filter(|&at| !is_base64(content[at - 1]) || content[..at].ends_with(br"\n"));
        found.extend(starts.find_map(|at| aws_secret_at(content, at)));
    }
    after
}

/// The value of a setting such as `aws_secret_access_key` or `SecretAccessKey`.
pub fn aws_secret(content: &[u8], start: usize, end: usize, found: &mut Vec<Secret>) -> usize {
    if content[start.saturating_sub(6)..start].eq_ignore_ascii_case(b"secret") {
        let gap = run(window(content, end, 32), |byte| b" \t\"'\\=:>,]".contains(&byte));
        found.extend(aws_secret_at(content, end + gap));
    }
    end
}

fn aws_secret_at(content: &[u8], at: usize) -> Option<Secret> {
    let head = window(content, at, 41);
    let key = &head[..run(head, is_base64)];
    (key.len() == 40 && placeholder::has_both_cases(key) && !placeholder::is_token(key))
        .then_some(Secret { kind: AWS_SECRET, span: at..at + 40 })
}
