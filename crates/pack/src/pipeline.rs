//! The stages, in order, and the finished pack.

use std::io::IoSlice;

use base::{Count, Error, Kind, Result, Watcher};
use format::{Format, Written, names};
use hashbrown::HashSet;
use sources::Inputs;

use crate::choose::{Criteria, choose};
use crate::gather::gather;
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice, Remedy};
use crate::options::{Options, Wanted};
use crate::prepare::Preparer;
use crate::section::{self, BINARY, Body, Section};
use crate::transform::transform;

/// A pack that is ready to be rendered.
pub struct Pack {
    pub(crate) items: Vec<Item>,
    /// The form of the reply and the question, which come last.
    pub(crate) closing: Vec<Section>,
    /// The markers that had no room. A tree or a line among `items` counts them.
    pub(crate) unnamed: Vec<Section>,
    pub(crate) format: Format,
    pub inputs: Inputs,
}

impl Pack {
    pub(crate) fn sections(&self) -> impl Iterator<Item = &Section> {
        self.items.iter().map(|item| &item.section).chain(&self.closing)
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
    let is_default_budget = options.budget.is_none() && options.budget_or_default().is_some();
    let options = &Options { budget: options.budget_or_default(), ..options.clone() };
    let criteria = Criteria::new(options)?;
    let preparer = Preparer::new(options, counter);
    let mut closing = closing(options);
    closing.iter_mut().for_each(|item| options.screen.apply(item));
    let sifts_by = (options.ranks() && options.budget.is_some()).then_some(&criteria.query);
    let found = gather(wanted, options, &preparer, sifts_by, watcher)?;
    let mut items = transform(found.gathered, &closing, options, &preparer, counter)?;
    let mut told = found.notices;
    told.extend(items.iter_mut().chain(&mut closing).flat_map(|item| item.notices.drain(..)));
    refuse_secrets(told, notices)?;

    let closing: Vec<Section> = closing.into_iter().map(|item| item.section).collect();
    let mut chosen = choose(items, &closing, wanted, options, criteria, counter)?;
    if is_default_budget && chosen.notices.iter().any(|notice| notice.event.is_of_budget()) {
        let count = chosen.notices.pop_if(|notice| matches!(notice.event, Event::Chosen { .. }));
        let event = Event::DefaultBudget(count.map(Box::new));
        chosen.notices.push(Notice { name: Vec::new(), event });
    }
    if options.ranks() {
        abridge(notices, &chosen.unnamed);
    }
    refuse_secrets(chosen.notices, notices)?;
    let (format, inputs) = (options.format, found.inputs);
    Ok(Pack { items: chosen.items, closing, unnamed: chosen.unnamed, format, inputs })
}

/// What was redacted in a file no longer matters if it is `absent`, and one line will do for the
/// images and links of a project.
fn abridge(notices: &mut Vec<Notice>, absent: &[Section]) {
    const FEW: usize = 3;
    let told: HashSet<&[u8]> = notices.iter().map(|notice| &*notice.name).collect();
    let names = absent.iter().map(|section| &*section.name);
    let absent: HashSet<&[u8]> = names.filter(|name| told.contains(name)).collect();
    drop(told);
    let is_no_text = |it: &Notice| {
        matches!(&it.event, Event::Skipped(why) if why == BINARY || why == sources::SYMBOLIC_LINK)
            && absent.contains(&*it.name)
    };
    let count = notices.iter().filter(|it| is_no_text(it)).count();
    notices.retain(|it| match it.event {
        Event::Redacted(_) | Event::BadlyEncoded(_) => !absent.contains(&*it.name),
        _ => count <= FEW || !is_no_text(it),
    });
    notices.extend((count > FEW).then(|| Notice { name: Vec::new(), event: Event::NoText(count) }));
}

fn closing(options: &Options) -> Vec<Item> {
    let reply = options.reply.map(|reply| (names::REPLY, reply.instructions()));
    let question = options.query.as_deref().filter(|_| options.ask).map(|it| (names::QUESTION, it));
    let item = |(name, text): (&str, &str)| {
        let text = format!("{}\n", text.trim_end());
        Item::of(Section::new(name, Body::text(text)), Origin::Stream)
    };
    reply.into_iter().chain(question).map(item).collect()
}

/// Moves `told` to `notices`, unless a source was refused for a secret. The error then names the last
/// such source, and `notices` the others.
pub(crate) fn refuse_secrets(mut told: Vec<Notice>, notices: &mut Vec<Notice>) -> Result<()> {
    let is_refusal = |notice: &mut Notice| matches!(notice.event, Event::SecretRefused(_));
    let mut refusals: Vec<Notice> = told.extract_if(.., is_refusal).collect();
    let Some(last) = refusals.pop() else {
        notices.extend(told);
        return Ok(());
    };
    notices.extend(refusals);
    let error = Error::new(last.to_string()).of_kind(Kind::No);
    Err(error.advise("nothing is written").suggest(Remedy::Redact))
}

/// Hands the pack to `write` a batch at a time, with no copy of its texts. Gives the number of bytes.
pub fn render(pack: &Pack, mut write: impl FnMut(&mut [IoSlice]) -> Result<()>) -> Result<u64> {
    // JSON Lines are written from a copy, so only some are made at a time.
    let at_once = if pack.format == Format::Json { 8 } else { 256 };
    let sections: Vec<&Section> = pack.sections().collect();
    let mut bytes = 0;
    for some in sections.chunks(at_once) {
        let written: Vec<Written> = some.iter().map(|it| it.written(pack.format)).collect();
        let mut parts: Vec<IoSlice> =
            written.iter().flat_map(Written::parts).map(IoSlice::new).collect();
        bytes += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        write(&mut parts)?;
    }
    Ok(bytes)
}

pub fn render_to_vec(pack: &Pack) -> Vec<u8> {
    section::join(pack.format, pack.sections())
}
