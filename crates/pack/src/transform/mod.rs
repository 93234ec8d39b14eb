//! The second stage: from what was read to what may be written.

mod diff;
mod lines;
mod patch;
mod repeats;
mod required;
mod rewrite;
mod tree;

use base::{Count, Result};

pub use self::repeats::drop_repeats;
use crate::item::{Gathered, Item};
use crate::options::Options;
use crate::prepare::Preparer;

/// Each item gets a name of its own, and its text as it is to be written.
pub fn transform(
    gathered: Vec<Gathered>,
    options: &Options,
    preparer: &Preparer,
    counter: &mut dyn Count,
) -> Result<Vec<Item>> {
    let mut changed_lines = patch::ChangedLines::new();
    let finish = |gathered: Gathered| match gathered {
        Gathered::One(mut item) => {
            let mut converter = preparer.converter;
            if !item.lines.is_empty() {
                lines::keep(&mut item, options.line_numbers)?;
                // Some lines of JSON are not JSON, which only matters if a key is to be held back.
                converter = converter.filter(|converter| converter.strips());
            } else if item.is_changed {
                item.lines = changed_lines.remove(&item.section.name).unwrap_or_default();
            }
            rewrite::convert(converter, preparer.screen, &mut item, counter);
            Ok(item)
        }
        Gathered::Diff { name, sides } => Ok(rewrite::compare(name, *sides, preparer, counter)),
        Gathered::Changes(all) => Ok(patch::patch(all, preparer, counter, &mut changed_lines)),
    };
    let mut items = gathered.into_iter().map(finish).collect::<Result<Vec<Item>>>()?;
    if options.tree {
        items.insert(0, tree::tree(&items));
    }
    repeats::make_names_unique(&mut items);
    required::mark(&mut items, &options.require)?;
    Ok(items)
}
