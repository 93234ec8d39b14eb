//! The first stage: reading every source into an item.

mod blocks;
mod changed;
mod command;
mod content;
mod files;
mod gatherer;
mod list;
mod sources;

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{Result, Watcher};
use operand::stored::Fetcher;

use self::content::Loader;
pub use self::gatherer::Inputs;
use self::gatherer::{Gatherer, Outcome};
use self::sources::root_of;
use crate::git;
use crate::item::Gathered;
use crate::notice::{Event, Notice, Remedy, Unmatched};
use crate::options::{Options, Wanted};
use crate::prepare::Preparer;
use crate::walk::{Walker, comma_list};

pub struct Found {
    /// In the order in which they were asked for.
    pub gathered: Vec<Gathered>,
    pub inputs: Inputs,
    /// Of patterns and ignore files.
    pub of_walks: Vec<Notice>,
    /// Of the sources that gave no item.
    pub of_sources: Vec<Notice>,
}

pub fn gather(
    wanted: &[Wanted],
    options: &Options,
    preparer: &Preparer,
    watcher: &Watcher,
) -> Result<Found> {
    operand::check_read_once(wanted.iter().flat_map(Wanted::operands))?;
    let store = options.store.clone();
    let mut gatherer = Gatherer {
        loader: Loader::new(options, preparer, watcher),
        walker: Walker::new(options.walk.clone())?,
        fetcher: Fetcher { store, limit: options.limit, watcher: watcher.clone() },
        inputs: Inputs::default(),
        roots: Vec::new(),
        notices: Vec::new(),
        taken: Default::default(),
        expanded: Default::default(),
    };
    let mut all = Vec::new();
    // Beside the changes of a checkout, directories only fill what is left, so they come last.
    let has_changes = wanted.iter().any(|one| matches!(one, Wanted::Changes(_)));
    let is_filling = |one: &Wanted| has_changes && root_of(one).is_some();
    let mut order: Vec<usize> = (0..wanted.len()).collect();
    order.sort_by_key(|&index| is_filling(&wanted[index]));
    for (turn, &index) in order.iter().enumerate() {
        let one = &wanted[index];
        if let Some(root) = root_of(one).filter(|_| has_changes) {
            if gatherer.is_unchanged() {
                continue;
            } else if options.budget.is_none() && !options.ranks() {
                let name = root.path.as_os_str().as_bytes().into();
                gatherer.notices.push(Notice { name, event: Event::OnlyChanges });
                continue;
            }
        }
        let outcomes = gatherer.read(wanted, index, turn + 1 == wanted.len())?;
        // Past the limit, going on would drop files for no fault of their own.
        gatherer.loader.check_held()?;
        for outcome in outcomes {
            let gathered = match outcome {
                Outcome::Read(gathered) => gathered,
                Outcome::Failed(mut item, error) if options.keep_going => {
                    item.skip(&watcher.worded(error).cause());
                    Gathered::One(item)
                }
                Outcome::Failed(_, error) if matches!(one, Wanted::List { .. }) => {
                    return Err(error.suggest(Remedy::KeepGoing));
                }
                Outcome::Failed(_, error) => return Err(error),
            };
            if let Gathered::One(item) = &gathered {
                gatherer.inputs.files.extend(item.origin.path().map(Path::to_owned));
            }
            all.push(gathered);
        }
    }

    if options.walk.tracked {
        // What is tracked changes with the index. Outside a checkout, the walk has failed already.
        gatherer.inputs.files.extend(gatherer.roots.iter().flat_map(|root| git::index(root)));
    }
    let has_list = has_changes || wanted.iter().any(|one| matches!(one, Wanted::List { .. }));
    let of_walks = review_walks(&gatherer, has_list, all.is_empty() && !has_changes);
    Ok(Found { gathered: all, inputs: gatherer.inputs, of_walks, of_sources: gatherer.notices })
}

fn review_walks(gatherer: &Gatherer, has_list: bool, is_empty: bool) -> Vec<Notice> {
    let Gatherer { walker, roots, loader, .. } = gatherer;
    let mut events: Vec<Event> = walker.faults().into_iter().map(Event::BadIgnoreRule).collect();
    events.extend(walker.unmatched_exclude_lists().map(|it| Event::UnmatchedExclude(it.into())));
    let explain = |pattern: &str| match comma_list(pattern) {
        _ if roots.is_empty() && !has_list => Unmatched::NothingToNarrow,
        Some(_) => Unmatched::CommaList,
        None => {
            walker.obstacle_to(pattern, roots).map_or(Unmatched::NoSuchPath, Unmatched::KeptOut)
        }
    };
    if loader.options.explain_patterns {
        let unmatched = walker.unmatched_includes();
        events.extend(unmatched.map(|it| Event::UnmatchedInclude(it.into(), explain(it))));
    }
    if is_empty && !matches!(events.last(), Some(Event::UnmatchedInclude(..))) {
        events.push(Event::Empty);
    }
    events.into_iter().map(|event| Notice { name: Vec::new(), event }).collect()
}
