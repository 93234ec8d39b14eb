//! The order of the sources, by a question, a change or the project's own shape.

use rank::{Query, Ranked, Role, Summary};

use super::search::bytes_in;
use super::source::{Source, Standing};
use crate::item::Item;
use crate::notice::{Event, Notice};
use crate::options::{Options, Wanted};
use crate::summaries::summarise;
use crate::transform::drop_repeats;

/// The sources by their standing. Those that were named keep their order, and of the others the
/// best come first.
pub fn order(
    items: Vec<Item>,
    wanted: &[Wanted],
    options: &Options,
    query: &Query,
    notices: &mut Vec<Notice>,
) -> Vec<Source> {
    // Any other source may quote the question, and would then set the scale for the files.
    let is_file = |item: &Item| item.origin.path().is_some() && item.text().is_some();
    let files: Vec<usize> = (0..items.len()).filter(|&index| is_file(&items[index])).collect();
    let scanned: Vec<&Item> = files.iter().map(|&index| &items[index]).collect();
    let summaries = summarise(wanted, &scanned, query);
    let mut sources: Vec<Source> =
        items.into_iter().map(|item| Source::new(item, options.line_numbers)).collect();
    let mut places = vec![usize::MAX; sources.len()];
    files.iter().zip(&summaries).for_each(|(&index, it)| sources[index].role = it.role());

    let changed: Vec<usize> =
        (0..files.len()).filter(|&file| sources[files[file]].item.is_changed).collect();
    let relevant = relevant(&summaries, &changed, options, query);
    let has_found = files.iter().any(|&index| sources[index].standing == Standing::Spare);
    if relevant.is_empty() && options.query.is_some() && has_found {
        notices.push(Notice { name: Vec::new(), event: Event::NoMatch });
    }
    let mut bytes = 0;
    for (place, ranked) in relevant.into_iter().enumerate() {
        let source = &mut sources[files[ranked.file]];
        (source.score, source.spans) = (ranked.score, ranked.spans);
        source.standing = source.standing.min(Standing::Relevant);
        places[files[ranked.file]] = place;
        bytes += source.text().len();
    }
    // The rest need an order only if there may be room for them.
    if options.ranks() && options.budget.is_none_or(|budget| bytes < 64 * bytes_in(budget)) {
        for (place, ranked) in rank::overview(&summaries).into_iter().enumerate() {
            let own = &mut places[files[ranked.file]];
            *own = (*own).min(files.len() + place);
        }
    }

    for (source, place) in sources.iter_mut().zip(places) {
        if source.standing == Standing::Spare && !options.ranks() {
            source.standing = Standing::Unwanted;
        }
        source.item.priority = if source.standing <= Standing::Changed { 0 } else { place };
    }
    // What is required keeps its place among the named.
    sources.sort_by_cached_key(|it| (it.standing.max(Standing::Named), it.item.priority));
    if options.dedup {
        drop_repeats(&mut sources.iter_mut().map(|source| &mut source.item).collect::<Vec<_>>());
        sources.iter_mut().filter(|it| it.item.is_required).for_each(|source| {
            source.standing = Standing::Required;
        });
    }
    sources
}

fn relevant(
    summaries: &[Summary],
    changed: &[usize],
    options: &Options,
    query: &Query,
) -> Vec<Ranked> {
    match options.query {
        Some(_) => rank::rank(query, summaries),
        None if changed.is_empty() => Vec::new(),
        None => rank::related(summaries, changed),
    }
}

/// Whether a file is worth having in part, although nothing points at it.
pub fn is_written_to_be_read(role: Role) -> bool {
    role < Role::Data
}
