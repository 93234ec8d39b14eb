//! What becomes of an item that holds a secret. `secrets` recognises them.

use std::path::Path;

use super::Preparer;
use crate::item::Item;
use crate::notice::Event;
use crate::options::Screen;
use crate::section::Body;

impl Preparer<'_> {
    /// A secret that is about to be dropped with its key is no reason to warn, skip or fail.
    pub fn apply_screen(&self, item: &mut Item, credentials: Option<&Path>) {
        // Before lines are chosen from it, which could part a value from its key.
        if let Some(converter) = self.converter.filter(|it| item.text().is_some_and(|text| !it.takes(item, text))) {
            redact_keys(item, converter.strip_keys);
        }
        let is_dropped = self.converter.zip(item.text()).is_some_and(|(converter, text)| {
            converter.strips()
                && converter.takes(item, text)
                && secrets::goes_with_keys(text, converter.strip_keys)
        });
        if !is_dropped || !item.lines.is_empty() || credentials.or(credential_file(item)).is_some()
        {
            self.screen.apply_beside(item, credentials);
        }
    }
}

impl Screen {
    /// Settles a file whose name is enough, so that it need not be read.
    pub fn by_name(self, item: &mut Item) {
        if matches!(self, Self::Skip | Self::Fail)
            && let Some(reason) = reason_in_name(item)
        {
            self.withhold(item, reason);
        }
    }

    /// Redacting keeps the numbers of the lines.
    pub fn apply(self, item: &mut Item) {
        self.apply_beside(item, None);
    }

    /// What is compared with a credential file is redacted as one: they share their values.
    fn apply_beside(self, item: &mut Item, credentials: Option<&Path>) {
        let path = credential_file(item).or(credentials).or(item.origin.path()).map(Path::to_owned);
        if self != Self::Off && item.text().is_some() {
            let is_redacted = self == Self::Redact && redact(item, path.as_deref());
            match reason_in_name(item) {
                // Nothing in it could be told to be the secret, so all of it may be.
                Some(reason) if !is_redacted => self.withhold(item, reason),
                _ if self == Self::Redact => {}
                _ => self.withhold_if_secret(item, path.as_deref()),
            }
        }
    }

    /// For text that was screened and then rewritten, which can join the pieces of a secret.
    pub fn apply_again(self, item: &mut Item) {
        match self {
            Self::Off => {}
            Self::Redact => _ = redact(item, None),
            Self::Skip | Self::Fail => self.withhold_if_secret(item, None),
        }
    }

    fn withhold_if_secret(self, item: &mut Item, path: Option<&Path>) {
        if let Some(finding) = item.text().and_then(|text| secrets::find(path, text)) {
            self.withhold(item, format!("holds a secret: {finding}"));
        }
    }

    fn withhold(self, item: &mut Item, reason: String) {
        if self == Self::Fail {
            item.leave_out(&reason);
            item.tell(Event::SecretRefused(reason));
        } else {
            item.skip(&reason);
        }
    }
}

/// Gives whether there was anything to redact.
fn redact(item: &mut Item, path: Option<&Path>) -> bool {
    let redacted = item.text().and_then(|text| secrets::redact(path, text));
    redacted.is_some_and(|redacted| replace(item, redacted))
}

fn replace(item: &mut Item, redacted: secrets::Redacted) -> bool {
    item.section.body = Body::text(redacted.text);
    item.tell(Event::Redacted(redacted.findings));
    true
}

/// For a source that is not JSON, from which keys cannot be dropped. Gives whether it was changed.
pub fn redact_keys(item: &mut Item, keys: &[String]) -> bool {
    match item.text().filter(|_| !keys.is_empty()).map(|text| secrets::redact_keys(text, keys)) {
        Some(Ok(Some(redacted))) => return replace(item, redacted),
        Some(Err(key)) => {
            item.skip(&format!("the values of \"{key}\" cannot be told from the rest"))
        }
        _ => {}
    }
    false
}

/// The item's path, if that is a credential file's. A link to one counts, whatever it is called.
pub fn credential_file(item: &Item) -> Option<&Path> {
    let mut paths = item.link_target.as_deref().into_iter().chain(item.origin.path());
    paths.find(|path| secrets::by_name(path).is_some())
}

fn reason_in_name(item: &Item) -> Option<String> {
    secrets::by_name(credential_file(item)?).map(|kind| format!("may hold secrets, as {kind}"))
}
