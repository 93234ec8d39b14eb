//! The second stage: from what was read to what may be written.

mod diff;
mod repeats;
mod rewrite;
mod tree;

use base::Count;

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
) -> Vec<Item> {
    let finish = |gathered: Gathered| match gathered {
        Gathered::One(mut item) => {
            rewrite::convert(preparer.converter, preparer.screen, &mut item, counter);
            item
        }
        Gathered::Diff { name, sides } => rewrite::compare(name, *sides, preparer, counter),
    };
    let mut items: Vec<Item> = gathered.into_iter().map(finish).collect();
    if options.tree {
        items.insert(0, tree::tree(&items));
    }
    repeats::make_names_unique(&mut items);
    items
}
