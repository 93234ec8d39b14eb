//! The order of the sources, by a question, a change or the project's own shape.

use base::Result;
use budget::bytes_in;
use rank::Query;

use super::source::{Source, Standing};
use super::{change, symbol};
use crate::item::Item;
use crate::notice::{Event, Notice};
use crate::options::{Options, Wanted};
use crate::summaries::summarise;

/// Scores the sources, and sorts them by their standing. Those that were named keep their order, and
/// of the others the best come first.
pub fn order(
    sources: &mut [Source],
    wanted: &[Wanted],
    options: &Options,
    query: &Query,
    notices: &mut Vec<Notice>,
) -> Result<()> {
    // Any other source may quote the question, and would then set the scale for the files.
    let is_file = |it: &Source| it.item.origin.path().is_some() && it.has_text();
    let files: Vec<usize> = (0..sources.len()).filter(|&index| is_file(&sources[index])).collect();
    let scanned: Vec<&Item> = files.iter().map(|&index| &sources[index].item).collect();
    let summaries = summarise(wanted, &scanned, query);
    let mut places = vec![usize::MAX; sources.len()];
    files.iter().zip(&summaries).for_each(|(&index, it)| sources[index].role = it.role());

    let relevant = if options.query.is_some() { rank::rank(query, &summaries) } else { Vec::new() };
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
    let has_changes = wanted.iter().any(|it| matches!(it, Wanted::Changes(_)));
    let takes_all =
        options.rank || options.query.is_some() || !has_changes && options.symbols.is_empty();
    // The rest need an order only if there may be room for them.
    if takes_all && options.budget.is_none_or(|budget| bytes < 64 * bytes_in(budget)) {
        for (place, ranked) in rank::overview(&summaries).into_iter().enumerate() {
            let own = &mut places[files[ranked.file]];
            *own = (*own).min(files.len() + place);
        }
    }

    files.iter().zip(summaries).for_each(|(&index, it)| sources[index].summary = Some(it));

    if has_changes {
        let room = bytes_in(options.budget.unwrap_or(32_000));
        for (place, index) in change::lead(sources, room).into_iter().enumerate() {
            places[index] = places[index].min(place);
        }
    }
    options.symbols.iter().try_for_each(|name| symbol::lead_to(name, sources))?;

    for (source, place) in sources.iter_mut().zip(places) {
        // A name is looked for in named code as it is in a directory.
        let is_searched =
            !options.symbols.is_empty() && source.summary.is_some() && source.language.is_code();
        if source.standing == Standing::Named && is_searched && source.is_verbatim() {
            source.standing = Standing::Spare;
        }
        if !source.leads.is_empty() {
            source.standing = source.standing.min(Standing::Relevant);
        }
        if source.standing == Standing::Spare && !takes_all {
            source.standing = Standing::Unwanted;
        }
        source.place = if source.standing <= Standing::Changed { 0 } else { place };
    }
    // What is required keeps its place among the named.
    let is_urgent =
        |it: &Source| it.standing == Standing::Relevant && it.leads.iter().any(|it| it.is_urgent);
    sources.sort_by_cached_key(|it| (it.standing.max(Standing::Named), !is_urgent(it), it.place));
    Ok(())
}
