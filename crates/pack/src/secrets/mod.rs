//! Recognising credentials, so that they are not sent to anyone.

mod encoded;
mod files;
mod keys;
mod placeholder;
mod scan;
mod secret;
mod tokens;
mod urls;

use std::path::Path;

use base::text;

use self::secret::Secret;

pub struct Redacted {
    pub text: Vec<u8>,
    pub count: usize,
}

/// The kind of credential file that this is, as in "a .env file". Templates hold no values.
pub fn by_name(path: &Path) -> Option<&'static str> {
    files::known(path).map(|(kind, _)| kind)
}

/// The kind of the first secret in `content`, as in "a private key", and the number of its line.
pub fn with_line(path: Option<&Path>, content: &[u8]) -> Option<(&'static str, usize)> {
    let Secret { kind, span } =
        find(path, content).into_iter().min_by_key(|secret| secret.span.start)?;
    Some((kind, text::line_and_column(content, span.start).0))
}

/// `content` with a mark in place of each secret, if it has any.
pub fn redact(path: Option<&Path>, content: &[u8]) -> Option<Redacted> {
    redact_with(path, content, false)
}

/// With `keeps_lines`, a mark is followed by the line ends that it hides, so that later lines keep
/// their numbers.
pub fn redact_with(path: Option<&Path>, content: &[u8], keeps_lines: bool) -> Option<Redacted> {
    let mut secrets = find(path, content);
    if let Some((_, shape)) = path.and_then(files::known) {
        secrets.extend(shape.values(content));
    }
    if secrets.is_empty() {
        return None;
    }
    secrets.sort_by_key(|secret| secret.span.start);
    let (mut text, mut count, mut done) = (Vec::with_capacity(content.len()), 0, 0);
    for Secret { kind, span } in secrets {
        // Secrets that overlap share the first one's mark.
        if span.start >= done {
            let noun = kind.strip_prefix("a ").or(kind.strip_prefix("an ")).unwrap_or(kind);
            text.extend_from_slice(&content[done..span.start]);
            text.extend_from_slice(format!("[REDACTED: {noun}]").as_bytes());
            count += 1;
        }
        let hidden = &content[done.clamp(span.start, span.end)..span.end];
        text.extend(hidden.iter().filter(|&&byte| keeps_lines && byte == b'\n'));
        done = done.max(span.end);
    }
    text.extend_from_slice(&content[done..]);
    Some(Redacted { text, count })
}

fn find(path: Option<&Path>, content: &[u8]) -> Vec<Secret> {
    let mut secrets = scan::secrets(content);
    secrets.extend(encoded::secrets(content));
    if path.is_some_and(files::may_hold_logins) {
        secrets.extend(files::logins(content));
    }
    secrets
}
