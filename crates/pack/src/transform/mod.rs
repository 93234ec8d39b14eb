//! The second stage: from what was read to what may be written.

mod patch;
mod rewrite;

use std::path::Path;

use base::{Count, Error, Kind, Result, text};
use budget::{Kept, Run};
use format::{Mark, names};
use hashbrown::{HashMap, HashSet};
use sources::Globs;
use syntax::Structure;

use crate::item::{Gathered, Item};
use crate::notice::{Event, Remedy};
use crate::options::Options;
use crate::prepare::Preparer;
use crate::seen::Seen;

/// Each item gets a name of its own, and its text as it is to be written.
pub fn transform(
    gathered: Vec<Gathered>,
    closing: &[Item],
    options: &Options,
    preparer: &Preparer,
    counter: &mut dyn Count,
) -> Result<Vec<Item>> {
    let mut changed_lines = patch::ChangedLines::new();
    let seen = Seen::new(&options.seen)?;
    let finish = |gathered: Gathered| match gathered {
        Gathered::One(mut item) => {
            refuse_unreadable(&mut item, options)?;
            let mut converter = preparer.converter;
            item.seen = seen.lines_of(&item.section.name, item.section.text());
            if !item.lines.is_empty() || !item.symbols.is_empty() {
                keep_lines(&mut item, options.line_numbers)?;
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
    let has_tree = options.tree || options.ranks() && options.budget.is_some();
    let own = closing.iter().map(|item| &*item.section.name);
    make_names_unique(&mut items, own.chain(has_tree.then_some(names::TREE.as_bytes())));
    mark_required(&mut items, &options.require)?;
    Ok(items)
}

/// A text that cannot be decoded is only skipped if it was not asked for by name.
fn refuse_unreadable(item: &mut Item, options: &Options) -> Result<()> {
    let is_named =
        !matches!(item.origin, document::Origin::Found(_)) && !options.sources.keep_going;
    match item.notices.pop_if(|it| is_named && matches!(it.event, Event::Unreadable(_))) {
        Some(crate::Notice { event: Event::Unreadable(error), .. }) => Err(error),
        _ => Ok(()),
    }
}

/// Keeps only `item.lines` and `item.symbols`. A range may run past the end, but not start there.
fn keep_lines(item: &mut Item, line_numbers: bool) -> Result<()> {
    let (wanted, lines) = (std::mem::take(&mut item.lines), item.by_lines(line_numbers));
    if item.text().is_none() {
        return Ok(());
    }
    if let Some(past) = wanted.iter().find(|range| *range.start() > lines.count()) {
        let has = text::counted(lines.count() as u64, "line");
        let cause = format!("there is no line {}, as it has {has}", past.start());
        return Err(Error::at(item.section.place(), cause));
    }
    let mut runs: Vec<Run> =
        wanted.iter().map(|it| it.start() - 1..lines.count().min(*it.end())).collect();
    let parse = || Structure::of(item.language(), item.section.text());
    let structure = (!item.symbols.is_empty()).then(parse).unwrap_or_default();
    for symbol in &item.symbols {
        let found = structure.find(symbol);
        if found.is_empty() {
            let error = Error::at(item.section.place(), format!("it does not define {symbol}"));
            return Err(error.suggest(Remedy::Outline));
        }
        for definition in found {
            runs.push(definition.lines.clone());
            runs.extend(structure.ancestry(definition).map(|outer| outer.signature.clone()));
        }
    }
    if let Some(text) = lines.write(&Kept::of(&runs), Mark::Excerpt) {
        item.section = item.section.marked(Mark::Excerpt, text);
    }
    Ok(())
}

/// Gives a name that is taken a number, as in `notes.md (2)`, so that each section can be asked for.
fn make_names_unique<'a>(items: &mut [Item], reserved: impl Iterator<Item = &'a [u8]>) {
    let mut last_number: HashMap<Vec<u8>, u64> = reserved.map(|name| (name.into(), 1)).collect();
    let names: HashSet<&[u8]> = items.iter().map(|item| &*item.section.name).collect();
    if names.len() == items.len() && !last_number.keys().any(|name| names.contains(&name[..])) {
        return;
    }
    let mut taken: HashSet<Vec<u8>> = names.into_iter().map(Vec::from).collect();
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

/// A pattern that matches no section is refused: what it stands for would be missing.
fn mark_required(items: &mut [Item], patterns: &[String]) -> Result<()> {
    let globs = Globs::new(patterns)?;
    for item in items.iter_mut().filter(|_| !patterns.is_empty()) {
        item.is_required = globs.matches(Path::new("."), item.section.place().as_ref(), false);
    }
    let refusal = |it| Error::at(it, "it is required, but matches no section").of_kind(Kind::No);
    globs.unmatched().next().map(refusal).map_or(Ok(()), Err)
}
