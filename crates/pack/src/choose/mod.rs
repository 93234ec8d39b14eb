//! The third stage: which sources matter most, and how much of each goes in.

mod change;
mod cutter;
mod failure;
mod order;
mod parts;
mod planner;
mod report;
mod source;
mod symbol;
#[cfg(test)]
mod tests;

use std::path::Path;

use base::{Count, Error, Kind, Result};
use format::names::TREE;
use hashbrown::{HashMap, HashSet};
use operand::Operand;
use rank::Query;
use sources::Globs;

pub use self::change::subject_of_question;
use self::cutter::Cutter;
use self::planner::{Draft, Planner};
use self::source::{Source, Standing, outline_all};
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::options::{Options, Order, Wanted};
use crate::section::{self, Body, Section};
use crate::tree::Tree;

/// What the options say that can be found wrong before any source is read.
pub struct Criteria {
    pub query: Query,
    outlined: Globs,
}

impl Criteria {
    pub fn new(options: &Options) -> Result<Self> {
        let query = options.query.as_deref().map(Query::new).transpose();
        let query = query.map_err(|error| Error::new(error.to_string()).of_kind(Kind::TooLarge))?;
        Ok(Self { query: query.unwrap_or_default(), outlined: Globs::new(&options.outline)? })
    }
}

#[derive(Default)]
pub struct Chosen {
    /// In the order in which they are written, each with its final section.
    pub items: Vec<Item>,
    /// The markers that had no room.
    pub unnamed: Vec<Section>,
    pub notices: Vec<Notice>,
}

/// The budget also pays for the `closing` sections.
pub fn choose(
    mut items: Vec<Item>,
    closing: &[Section],
    wanted: &[Wanted],
    options: &Options,
    Criteria { query, outlined }: Criteria,
    counter: &mut dyn Count,
) -> Result<Chosen> {
    for Item { section, .. } in items.iter().filter(|item| item.is_required) {
        if let Body::Skipped(reason) = &section.body {
            let cause = format!("it is required, but cannot go in: {reason}");
            return Err(Error::at(section.place(), cause).of_kind(Kind::No));
        }
    }
    // The planner makes its own tree, which is folded to fit.
    if options.tree && !(options.ranks() && options.budget.is_some()) {
        let tree = Tree::new(&section::listed(items.iter().map(|it| &it.section))).whole();
        items.insert(0, Item::of(Section::new(TREE, Body::text(tree)), Origin::Overview));
    }
    let mut notices = Vec::new();
    let mut sources: Vec<Source> = items.into_iter().map(|it| Source::new(it, options)).collect();
    let mut cutter = Cutter::new(options, &query, counter);
    if options.ranks() {
        order::order(&mut sources, wanted, &mut cutter, &mut notices)?;
    }
    if options.dedup {
        mark_repeats(&mut sources);
    }
    let roots = wanted.iter().filter_map(|one| match one {
        Wanted::Operand { operand: Operand::Path(path), .. } => Some(Path::new(path)),
        _ => None,
    });
    let roots: Vec<_> = roots.filter(|root| !outlined.is_empty() && root.is_dir()).collect();
    for source in sources.iter_mut().filter(|_| !outlined.is_empty()) {
        let path = source.item.origin.path().unwrap_or(source.name());
        let root = roots.iter().find(|root| path.starts_with(root));
        let matches = |path| outlined.matches(root.unwrap_or(&Path::new(".")), path, false);
        source.is_outlined = (matches(path) || matches(source.name())) && !source.is_exempt();
    }
    let unmatched = outlined.unmatched().map(|it| Event::UnmatchedOutline(it.into()));
    notices.extend(unmatched.map(|event| Notice { name: Vec::new(), event }));

    // With no budget, a name still gives only its own lines.
    let draft = match options.budget.or((!options.symbols.is_empty()).then_some(1 << 40)) {
        Some(budget) => Planner::new(&sources, closing, budget, &mut cutter)?.draft()?,
        None => {
            outline_all(sources.iter().filter(|source| source.is_outlined));
            let fullest = sources.iter().map(|source| cutter.fullest(source).cloned().map(Some));
            Draft { sections: fullest.collect::<Result<_>>()?, rest: None }
        }
    };
    let mut chosen = finish(sources, draft, &mut cutter)?;
    // What was found of a source no longer matters if it is left out.
    let absent: HashSet<&[u8]> = chosen.unnamed.iter().map(|section| &*section.name).collect();
    let matters =
        |it: &Notice| matches!(it.event, Event::SecretRefused(_)) || !absent.contains(&*it.name);
    notices.extend(cutter.notices.into_iter().filter(matters));
    drop(absent);
    chosen.notices.splice(..0, notices);
    Ok(chosen)
}

/// Has each repeated text name the first section with it.
fn mark_repeats(sources: &mut [Source]) {
    let mut first_with: HashMap<&[u8], usize> = HashMap::new();
    let repeats: Vec<(usize, usize)> = (sources.iter().enumerate())
        .filter(|(_, source)| !source.text().is_empty())
        .map(|(index, source)| (index, *first_with.entry(source.text()).or_insert(index)))
        .filter(|(index, first)| index != first)
        .collect();
    drop(first_with);
    for (index, first) in repeats {
        let body = Body::SameAs(sources[first].item.section.name.clone());
        let repeat = &mut sources[index];
        repeat.item.section = Section { body, ..repeat.item.section.skipped("") };
        repeat.repeats = Some(first);
        if repeat.standing == Standing::Required {
            sources[first].standing = Standing::Required;
        }
    }
}

/// Gives each item its section, and says what the budget has done to it.
fn finish(sources: Vec<Source>, draft: Draft, cutter: &mut Cutter) -> Result<Chosen> {
    let (mut chosen, mut cut, mut left_out) = (Chosen::default(), 0, 0);
    let (budget, is_given) = (cutter.options.budget, cutter.options.order == Order::Given);
    for (source, own) in sources.into_iter().zip(draft.sections) {
        let is_written = own.is_some();
        let mut section = own.unwrap_or_else(|| source.marker());
        let Source { mut item, standing, fullest, .. } = source;
        let is_absent = section.is_too_large();
        let is_cut = fullest.get().is_some_and(|it| it.text().len() != section.text().len());
        match budget.filter(|_| (is_absent || is_cut) && standing != Standing::Unwanted) {
            Some(budget) if is_given || standing <= Standing::Changed => {
                let event =
                    if is_absent { Event::NoRoom { budget } } else { Event::Shortened { budget } };
                chosen.notices.push(Notice { name: section.name.clone(), event });
            }
            Some(_) => *(if is_absent { &mut left_out } else { &mut cut }) += 1,
            None => {}
        }
        if is_absent && is_given && cutter.options.keep_originals {
            section.absent.tokens = item.text().map(|it| cutter.counter.count(it)).transpose()?;
        }
        if is_written {
            item.section = section;
            chosen.items.push(item);
        } else {
            chosen.unnamed.push(section);
        }
    }
    if let Some(budget) = budget.filter(|_| cut + left_out > 0) {
        let event = Event::Chosen { budget, cut, left_out };
        chosen.notices.push(Notice { name: Vec::new(), event });
    }
    if let Some(rest) = draft.rest {
        let at = if cutter.options.tree && !rest.is_skipped() { 0 } else { chosen.items.len() };
        chosen.items.insert(at, Item::of(rest, Origin::Overview));
    }
    Ok(chosen)
}
