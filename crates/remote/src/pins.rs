//! Which pins a push or a pull may move. Neither replaces a change that the other side has not seen.

use std::ffi::OsStr;

use base::{Error, Kind, Result, text};
use hash::Digest;
use store::request::Moved;
use store::{Name, PinName};

use crate::local::Pins;
use crate::objects::Remedy;

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Push,
    Pull,
}

pub struct Lease<'a> {
    pub direction: Direction,
    /// What the user named. With no names, every pin counts as named.
    pub names: &'a [Name],
    /// The pins that are sent or fetched.
    pub carried: &'a Pins,
    /// Where the remote's pins stood at this store's last push or pull.
    pub seen: &'a Pins,
    pub force: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The pins on which both sides agree afterwards.
    pub agreed: Pins,
    pub moved: Vec<Moved>,
    /// Pins that only came along with an entry, and that are newer on the receiving side.
    pub behind: Vec<PinName>,
}

/// The first few of `pins`, and how many more there are.
pub fn some_of(mut pins: Vec<String>) -> String {
    const MOST_NAMED: usize = 8;
    if pins.len() > MOST_NAMED {
        let more = pins.drain(MOST_NAMED..).count() as u64;
        pins.push(format!("and {}", text::counted(more, "other pin")));
    }
    pins.join(", ")
}

impl Lease<'_> {
    fn is_named(&self, pin: &PinName, hash: Digest) -> bool {
        self.names.is_empty()
            || self.names.iter().any(|name| match name {
                Name::Pin(name) => name == pin,
                Name::Digits(digits) => hash.to_string().starts_with(digits),
            })
    }

    /// `present` are the receiving side's pins. Fails if any may not be moved, so that all or none are.
    pub fn plan(&self, place: &OsStr, present: &Pins) -> Result<Plan> {
        let (mut plan, mut refused) = (Plan::default(), Vec::new());
        for (pin, &to) in self.carried {
            let seen = self.seen.get(pin).copied();
            if let Some(&from) = present.get(pin).filter(|&&from| from != to) {
                if seen == Some(to) && !self.is_named(pin, to) {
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
        let pins = some_of(refused);
        let error = match self.direction {
            Direction::Push => {
                Error::at(place, format_args!("someone else has set {pins}, so nothing was pushed"))
                    .suggest(Remedy::PullOrForce)
            }
            Direction::Pull => Error::at(
                place,
                format_args!("you have set {pins} and not pushed that, so nothing was pulled"),
            )
            .suggest(Remedy::PushOrForce),
        };
        Err(error.of_kind(Kind::No))
    }
}
