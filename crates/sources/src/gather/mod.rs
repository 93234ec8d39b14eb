//! Reading every source, in order.

mod changed;
mod elsewhere;
mod file;
mod gatherer;
mod scratch;
mod shelf;

use base::{Result, Watcher};

use self::changed::History;
use self::gatherer::Gatherer;
pub use self::gatherer::{Found, Gathered};
pub use self::shelf::{Shelf, Shelved, Visit};
use crate::content::Reader;
use crate::notice::Notice;
use crate::wanted::{Options, Wanted};

pub fn gather<R: Reader>(
    wanted: &[Wanted],
    options: &Options,
    reader: &R,
    watcher: &Watcher,
) -> Result<Found<R::Item>> {
    operand::check_read_once(wanted.iter().flat_map(Wanted::operands))?;
    let mut all = Gatherer::new(options, reader, watcher)?;
    // Beside the changes of a checkout, directories only fill what is left, so they come last.
    let has_changes = wanted.iter().any(|one| matches!(one, Wanted::Changes(_)));
    let mut order: Vec<&Wanted> = wanted.iter().collect();
    order.sort_by_cached_key(|one| has_changes && one.directory().is_some());
    let mut history = None;
    for (turn, one) in order.into_iter().enumerate() {
        match one.directory() {
            _ if all.holds_back(one) => {}
            Some(_) if all.has_told(|it| matches!(it, Notice::Unchanged(_))) => {}
            Some((root, _)) if has_changes && !options.fills => {
                all.loader.tell(Notice::OnlyChanges(root.into()));
            }
            Some((root, name)) => all.read_dir(root, name, turn + 1 == wanted.len())?,
            None if let Wanted::Changes(since) = one => {
                history = all.read_changes(since, wanted)?
            }
            None => all.read(one)?,
        }
        // Past the limit, going on would drop files for no fault of their own.
        all.loader.check_held()?;
    }
    let has_list = wanted.iter().any(|one| matches!(one, Wanted::List { .. }));
    let changed_together = history.map(History::wait).unwrap_or_default();
    Ok(Found { changed_together, ..all.finish(has_list, has_changes)? })
}
