//! Finding and redacting secrets.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod encoded;
mod files;
mod keys;
mod placeholder;
mod redact;
mod scan;
mod secret;
mod tokens;
mod urls;

use std::path::Path;

pub use self::redact::{Finding, Findings, MARK, Redacted, Redactor, TokenSearch};
use self::scan::Scope;

/// The kind of credential file that this is, as in "a .env file". Templates hold no values.
pub fn by_name(path: &Path) -> Option<&'static str> {
    files::known(path).map(|(kind, _)| kind)
}

/// `text` with `[REDACTED: kind]` in place of each secret, if it has any. The path tells a
/// credential file, all of whose values go.
///
/// Line N of the result stands for line N of `text`, and ends as that does. A secret of several
/// lines has its mark on the first, and leaves the others empty.
pub fn redact(path: Option<&Path>, text: &[u8]) -> Option<Redacted> {
    redact::replace(text, &Scope::of(path).secrets(text))
}

/// The first secret in `text`. It does not count the values of a credential file: see [`by_name`].
pub fn find(path: Option<&Path>, text: &[u8]) -> Option<Finding> {
    redact::first(text, &Scope { shape: None, ..Scope::of(path) }.secrets(text))
}

/// The first vendor's token or private key in `text`. This search needs no setting up.
pub fn find_token(text: &[u8]) -> Option<Finding> {
    let mut search = TokenSearch::default();
    search.feed(text);
    search.finish()
}
