//! What becomes of an item that holds a secret. `secrets` recognises them.

use std::path::Path;

use crate::item::{Item, Origin};
use crate::notice::Event;
use crate::options::Screen;
use crate::secrets;
use crate::section::Body;

impl Screen {
    /// Settles a file whose name is enough, so that it need not be read.
    pub fn by_name(self, item: &mut Item) {
        if self.withholds(item)
            && let Some(reason) = reason_in_name(item)
        {
            self.act(item, reason);
        }
    }

    pub fn apply(self, item: &mut Item) {
        self.apply_with(item, None, false);
    }

    /// For a text of which lines will be given by their numbers.
    pub fn apply_keeping_lines(self, item: &mut Item) {
        self.apply_with(item, None, true);
    }

    /// What is compared with a credential file is redacted as one: they share their values.
    pub fn apply_beside(self, item: &mut Item, credentials: Option<&Path>) {
        self.apply_with(item, credentials, false);
    }

    fn apply_with(self, item: &mut Item, credentials: Option<&Path>, keeps_lines: bool) {
        let Some(text) = item.text().filter(|_| self != Self::Off) else { return };
        if self == Self::Redact {
            let path = credential_file(item).or(credentials).or(item.origin.path());
            if let Some(redacted) = secrets::redact_with(path, text, keeps_lines) {
                item.section.body = Body::text(redacted.text);
                item.tell(Event::Redacted(redacted.count));
            } else if let Some(reason) = reason_in_name(item) {
                // Its secrets, if it has any, could not be told from the rest.
                item.skip(&reason);
            }
        } else if let Some(reason) = reason_in_name(item).or_else(|| reason_in_text(item)) {
            self.act(item, reason);
        }
    }

    /// For text that was screened and then rewritten: undoing JSON's escapes can bare a secret.
    pub fn apply_again(self, item: &mut Item) {
        let was_told = item.notices.iter().any(|it| matches!(it.event, Event::SecretSent(_)));
        if self == Self::Redact {
            if let Some(redacted) = secrets::redact(None, item.section.text()) {
                item.section.body = Body::text(redacted.text);
                item.tell(Event::Redacted(redacted.count));
            }
        } else if !was_told {
            self.apply(item);
        }
    }

    fn withholds(self, item: &Item) -> bool {
        self == Self::Fail || self == Self::Skip && matches!(item.origin, Origin::Found(_))
    }

    fn act(self, item: &mut Item, reason: String) {
        if self == Self::Fail {
            item.leave_out(&reason);
            item.tell(Event::SecretRefused(reason));
        } else if self.withholds(item) {
            item.skip(&reason);
        } else {
            item.tell(Event::SecretSent(reason));
        }
    }
}

/// The item's path, if that is a credential file's. A link to one counts, whatever it is called.
pub fn credential_file(item: &Item) -> Option<&Path> {
    let mut paths = item.link_target.as_deref().into_iter().chain(item.origin.path());
    paths.find(|path| secrets::by_name(path).is_some())
}

fn reason_in_name(item: &Item) -> Option<String> {
    secrets::by_name(credential_file(item)?).map(|kind| format!("may hold secrets, as {kind}"))
}

fn reason_in_text(item: &Item) -> Option<String> {
    let (kind, line) = secrets::with_line(item.origin.path(), item.text()?)?;
    Some(format!("holds a secret: {kind}, in line {line}"))
}
