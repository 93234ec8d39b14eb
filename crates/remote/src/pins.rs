//! Which of a remote's pins a push may move.

use base::{Error, Kind, Result, text};
use hash::Digest;
use store::request::Moved;
use store::{Name, PinName};

use crate::fault::Remedy;
use crate::local::Pins;

/// How many pins one message names.
const MOST_NAMED: usize = 5;

pub struct Lease<'a> {
    /// What the user asked to push. None is every pin.
    pub names: &'a [Name],
    pub ours: &'a Pins,
    pub seen: &'a Pins,
    pub force: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The pins on which both sides agree afterwards.
    pub agreed: Pins,
    pub moved: Vec<Moved>,
    /// Those that only came along with an entry, and on which the remote is ahead.
    pub behind: Vec<PinName>,
}

impl Lease<'_> {
    fn is_asked_for(&self, pin: &PinName, hash: Digest) -> bool {
        self.names.is_empty()
            || self.names.iter().any(|name| match name {
                Name::Pin(name) => name == pin,
                Name::Digits(digits) => hash.to_string().starts_with(digits),
            })
    }

    /// Fails if any pin may not be moved, so that a push moves all or none.
    pub fn plan(&self, place: &std::ffi::OsStr, theirs: &Pins) -> Result<Plan> {
        let (mut plan, mut refused) = (Plan::default(), Vec::new());
        for (pin, &to) in self.ours {
            let seen = self.seen.get(pin).copied();
            if let Some(&from) = theirs.get(pin).filter(|&&from| from != to) {
                if seen == Some(to) && !self.is_asked_for(pin, to) {
                    plan.behind.push(pin.clone());
                    continue;
                }
                if seen != Some(from) && !self.force {
                    refused.push(format!("ctx:{} to {}", pin.as_str(), from.id()));
                }
                plan.moved.push(Moved { name: pin.as_str().into(), from, to });
            }
            plan.agreed.insert(pin.clone(), to);
        }
        if refused.is_empty() {
            return Ok(plan);
        }
        if refused.len() > MOST_NAMED {
            let more = refused.drain(MOST_NAMED..).count() as u64;
            refused.push(format!("and {}", text::counted(more, "other pin")));
        }
        let cause = format!("someone else has set {}, so nothing was pushed", refused.join(", "));
        Err(Error::at(place, cause).of_kind(Kind::No).suggest(Remedy::PullOrForce))
    }
}
