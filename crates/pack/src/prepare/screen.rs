//! What becomes of an item that holds a secret. `secrets` recognises them.

use std::path::Path;

use crate::item::Item;
use crate::notice::Event;
use crate::options::Screen;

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
    pub fn apply_beside(self, item: &mut Item, credentials: Option<&Path>) {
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
    redacted.map(|redacted| item.redact(redacted)).is_some()
}

/// The item's path, if that is a credential file's. A link to one counts, whatever it is called.
pub fn credential_file(item: &Item) -> Option<&Path> {
    let mut paths = item.link_target.as_deref().into_iter().chain(item.origin.path());
    paths.find(|path| secrets::by_name(path).is_some())
}

fn reason_in_name(item: &Item) -> Option<String> {
    secrets::by_name(credential_file(item)?).map(|kind| format!("may hold secrets, as {kind}"))
}
