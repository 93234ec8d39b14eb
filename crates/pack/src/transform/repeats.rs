//! Names and texts that occur more than once.

use hashbrown::{HashMap, HashSet};

use crate::item::Item;
use crate::section::Body;

/// Gives a name that is taken a number, as in `notes.md (2)`, so that each section can be asked for.
pub fn make_names_unique(items: &mut [Item]) {
    let names: HashSet<&[u8]> = items.iter().map(|item| &*item.section.name).collect();
    if names.len() == items.len() {
        return;
    }
    let mut taken: HashSet<Vec<u8>> = names.into_iter().map(Vec::from).collect();
    let mut last_number: HashMap<Vec<u8>, u64> = HashMap::new();
    for Item { section, .. } in items {
        let (name, number) =
            (section.name.clone(), last_number.entry(section.name.clone()).or_insert(0));
        *number += 1;
        while *number > 1 {
            section.name = [&name, format!(" ({number})").as_bytes()].concat();
            if taken.insert(section.name.clone()) {
                break;
            }
            *number += 1;
        }
    }
}

/// Has each repeated text name the first section with it.
pub fn drop_repeats(items: &mut [&mut Item]) {
    let mut first_with: HashMap<&[u8], usize> = HashMap::new();
    let repeats: Vec<(usize, usize)> = (items.iter().map(|item| &item.section).enumerate())
        .filter(|(_, section)| !section.text().is_empty())
        .map(|(index, section)| (index, *first_with.entry(section.text()).or_insert(index)))
        .filter(|(index, first)| index != first)
        .collect();
    drop(first_with);
    for (index, first) in repeats {
        items[index].section.absent.bytes = Some(items[index].section.text().len() as u64);
        items[index].section.body = Body::SameAs(items[first].section.name.clone());
        items[index].section.original = None;
        items[index].shorter.clear();
        items[first].is_required |= items[index].is_required;
    }
}
