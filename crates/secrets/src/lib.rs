//! Finding and redacting secrets.
//!
//! This crate is internal. Only what the `ctxpipe` crate exports is promised.

mod assignments;
mod bits;
mod columns;
mod encoded;
mod fields;
mod files;
mod keys;
mod logins;
mod names;
mod nearby;
mod plain;
mod redact;
mod repeats;
mod scan;
mod secret;
mod values;
mod vendors;

use std::path::Path;

pub use self::bits::bits;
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
/// lines has its mark on the first, and leaves the others empty, but for their quotes.
pub fn redact(path: Option<&Path>, text: &[u8]) -> Option<Redacted> {
    redact::replace(text, &Scope::of(path).secrets(text))
}

/// As [`redact`], for the values of these keys and nothing else. The error is a key that stands
/// where its values cannot be told from the rest, such as a column of a table.
pub fn redact_keys<'a>(text: &[u8], keys: &'a [String]) -> Result<Option<Redacted>, &'a str> {
    let (plain, mut found) = (plain::Plain::of(text), Vec::new());
    for key in keys {
        found.extend(fields::values(text, key).ok_or(key.as_str())?);
        if let Some(plain) = &plain {
            let mut values = fields::values(&plain.text, key).ok_or(key.as_str())?;
            values.iter_mut().for_each(|it| it.span = plain.original(&it.span));
            found.extend(values);
        }
    }
    Ok(redact::replace(text, &scan::in_order(found)))
}

/// Whether JSON has no secret but in the strings of these keys, so that dropping them leaves none.
pub fn goes_with_keys(json: &[u8], keys: &[String]) -> bool {
    let is_dropped = |key: String| keys.contains(&key);
    Scope::of(None)
        .secrets(json)
        .iter()
        .all(|it| fields::key_of(json, &it.span).is_some_and(is_dropped))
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
