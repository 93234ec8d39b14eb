//! The stages, in order.

use base::{Count, Error, Kind, Result, Watcher};

use crate::choose::{Criteria, choose};
use crate::format::Format;
use crate::gather::{Inputs, gather};
use crate::item::Item;
use crate::notice::{Event, Notice, Remedy};
use crate::options::{Options, Wanted};
use crate::prepare::Preparer;
use crate::section::Section;
use crate::transform::transform;

/// A pack that is ready to be rendered.
pub struct Pack {
    pub(crate) items: Vec<Item>,
    /// Those that had no room even for a marker. A tree or a line among `items` counts them.
    pub(crate) unnamed: Vec<Item>,
    pub(crate) format: Format,
    pub inputs: Inputs,
}

impl Pack {
    pub(crate) fn sections(&self) -> impl Iterator<Item = &Section> {
        self.items.iter().map(|item| &item.section)
    }
}

/// Adds to `notices` what the user should hear of, even if it then fails. `watcher` hears of the
/// reading as it goes on.
pub fn pack(
    wanted: &[Wanted],
    options: &Options,
    counter: &mut dyn Count,
    watcher: &Watcher,
    notices: &mut Vec<Notice>,
) -> Result<Pack> {
    let criteria = Criteria::new(options)?;
    let preparer = Preparer::new(options, counter);
    let found = gather(wanted, options, &preparer, watcher)?;
    let mut items = transform(found.gathered, options, &preparer, counter)?;
    refuse_secrets(&mut items, notices)?;
    notices.extend(found.of_walks);
    notices.extend(items.iter_mut().flat_map(|item| item.notices.drain(..)));
    notices.extend(found.of_sources);

    let mut fitted = choose(items, wanted, options, criteria, counter)?;
    // They name the budget that was given, not what an estimate's margin leaves of it.
    for budget in fitted.notices.iter_mut().filter_map(|notice| notice.event.budget()) {
        *budget = options.budget.unwrap_or(*budget);
    }
    notices.extend(fitted.notices);
    let (format, inputs) = (options.format, found.inputs);
    Ok(Pack { items: fitted.items, unnamed: fitted.unnamed, format, inputs })
}

/// Fails if a source was refused for a secret. The error names the last, and `notices` the others.
pub(crate) fn refuse_secrets(items: &mut [Item], notices: &mut Vec<Notice>) -> Result<()> {
    let is_refusal = |notice: &mut Notice| matches!(notice.event, Event::SecretRefused(_));
    let mut refusals: Vec<Notice> =
        items.iter_mut().flat_map(|item| item.notices.extract_if(.., is_refusal)).collect();
    let Some(last) = refusals.pop() else { return Ok(()) };
    notices.extend(refusals);
    let error = Error::new(last.to_string()).of_kind(Kind::No);
    Err(error.advise("nothing is written").suggest(Remedy::Redact))
}
