//! The third stage: which sources matter most, and how much of each goes in.

mod best_lines;
mod cutter;
mod excerpt;
mod fill;
mod in_order;
mod named;
mod order;
mod parts;
mod planner;
mod search;
mod shrunk;
mod source;
mod steps;
#[cfg(test)]
mod tests;
mod tree;

use std::path::Path;

use base::{Count, Error, Kind, Result};
use hashbrown::HashSet;
use operand::Operand;
use rank::Query;

use self::cutter::Cutter;
use self::source::Source;
use crate::fit::{Fitted, fit};
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::options::{Options, Wanted};
use crate::section::{Body, Level};
use crate::transform::drop_repeats;
use crate::walk::Globs;

/// What the options say that can be found wrong before any source is read.
pub struct Criteria {
    query: Query,
    outlined: Globs,
}

impl Criteria {
    pub fn new(options: &Options) -> Result<Self> {
        let query = options.query.as_deref().map(Query::new).transpose();
        let query = query.map_err(|error| Error::new(error.to_string()).of_kind(Kind::TooLarge))?;
        Ok(Self {
            query: query.unwrap_or_default(),
            outlined: Globs::new(&options.outline, |_| true)?,
        })
    }
}

/// The items in the order in which they are written, each with its section.
pub fn choose(
    mut items: Vec<Item>,
    wanted: &[Wanted],
    options: &Options,
    Criteria { query, outlined }: Criteria,
    counter: &mut dyn Count,
) -> Result<Fitted> {
    refuse_absent(&items)?;
    let budget = options.budget.map(|budget| counter.allowance(budget));
    let is_ranked = options.ranks()
        || budget.is_some() && wanted.iter().any(|it| matches!(it, Wanted::Changes(_)));
    if options.dedup && !is_ranked {
        drop_repeats(&mut items.iter_mut().collect::<Vec<_>>());
    }
    if !is_ranked && !options.cuts() && !options.line_numbers {
        return within(budget, items, options, counter);
    }
    let roots = wanted.iter().filter_map(|one| match one {
        Wanted::Operand { operand: Operand::Path(path), .. } => Some(Path::new(path)),
        _ => None,
    });
    let roots = roots.filter(|root| !outlined.is_empty() && root.is_dir()).collect();
    let mut cutter =
        Cutter { options, counter, query: &query, outlined, roots, notices: Vec::new() };
    let mut notices = Vec::new();
    let sources = match is_ranked {
        true => {
            // `fill` makes its own tree, which is folded to fit.
            items.retain(|item| budget.is_none() || !matches!(item.origin, Origin::Overview));
            order::order(items, wanted, options, &query, &mut notices)
        }
        false => items.into_iter().map(|item| Source::new(item, options.line_numbers)).collect(),
    };
    // This also notes the patterns that have a match.
    sources.iter().for_each(|source| _ = cutter.is_outlined(source));
    let unmatched = cutter.outlined.unmatched().map(|it| Event::UnmatchedOutline(it.into()));
    notices.extend(unmatched.map(|event| Notice { name: Vec::new(), event }));

    let mut fitted = match budget {
        Some(budget) if is_ranked => fill::fill(sources, budget, &mut cutter)?,
        _ => within(budget, in_order::items(sources, &mut cutter)?, options, cutter.counter)?,
    };
    // What was found of a source no longer matters if it is left out.
    let written: HashSet<&[u8]> = fitted.items.iter().map(|item| &*item.section.name).collect();
    notices.extend(cutter.notices.into_iter().filter(|notice| written.contains(&*notice.name)));
    drop(written);
    let with_text = fitted.items.iter_mut().filter(|item| item.section.level != Level::Name);
    notices.extend(with_text.flat_map(|item| item.notices.drain(..)));
    fitted.notices.splice(..0, notices);
    Ok(fitted)
}

fn within(
    budget: Option<u64>,
    items: Vec<Item>,
    options: &Options,
    counter: &mut dyn Count,
) -> Result<Fitted> {
    match budget {
        Some(budget) => fit(items, budget, options.format, options.keep_originals, counter),
        None => Ok(Fitted { items, ..Fitted::default() }),
    }
}

/// Fails if a required source has left only a marker.
fn refuse_absent(items: &[Item]) -> Result<()> {
    for Item { section, .. } in items.iter().filter(|item| item.is_required) {
        if let Body::Skipped(reason) = &section.body {
            let cause = format!("it is required, but cannot go in: {reason}");
            return Err(Error::at(section.place(), cause).of_kind(Kind::No));
        }
    }
    Ok(())
}
