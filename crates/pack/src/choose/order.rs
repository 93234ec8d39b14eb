//! The order of the sources, by a question, a failure, a name, a change or the project's own shape.

use base::Result;
use budget::bytes_in;
use rank::{Query, Ranked, Ranking, Summary};

use super::cutter::Cutter;
use super::failure::Failure;
use super::source::{Source, Standing};
use super::{change, report, symbol};
use crate::item::Item;
use crate::notice::{Event, Notice};
use crate::options::{QUESTION_BUDGET, Wanted};
use crate::summaries::{Top, summarise};

/// Scores the sources, and sorts them by their standing. Those that were named keep their order, and
/// of the others the best come first.
pub fn order(
    sources: &mut [Source],
    wanted: &[Wanted],
    cutter: &mut Cutter,
    notices: &mut Vec<Notice>,
) -> Result<()> {
    let options = cutter.options;
    let failure = Failure::read(sources, cutter)?;
    let has_changes = wanted.iter().any(|it| matches!(it, Wanted::Changes(_)));
    let reworded = match (&failure, options.query.as_deref()) {
        (Some(failure), asked) => Some(failure.question(asked.unwrap_or_default())),
        (None, asked) => asked.filter(|_| has_changes).map(change::subject_of_question),
    };
    let has_subject = reworded.as_ref().is_none_or(|it| !it.is_empty());
    let has_question = options.query.is_some() && has_subject || failure.is_some();
    let reworded = reworded.and_then(|question| Query::new(&question).ok());
    let query = reworded.as_ref().unwrap_or(cutter.query);
    // Any other source may quote the question, and would then set the scale for the files.
    let is_file = |it: &Source| it.item.origin.path().is_some() && it.has_text();
    let files: Vec<usize> = (0..sources.len()).filter(|&index| is_file(&sources[index])).collect();
    let scanned: Vec<&Item> = files.iter().map(|&index| &sources[index].item).collect();
    let top = Top::of(wanted, sources.iter().map(|it| &it.item));
    let summaries = summarise(&top, &scanned, query);
    let mut places = vec![usize::MAX; sources.len()];
    files.iter().zip(&summaries).for_each(|(&index, it)| sources[index].role = it.role());

    // The files that were not kept still tell how rare each word is, if it is the same question.
    let sketches = sources.iter().filter_map(|it| it.item.sketch.as_deref());
    let others: Vec<&Summary> = sketches.filter(|_| reworded.is_none()).collect();
    let ranked = || Ranking::beside(query, &summaries, &others).explained().collect();
    let relevant: Vec<Ranked> = if has_question { ranked() } else { Vec::new() };
    let has_found = files.iter().any(|&index| sources[index].standing == Standing::Spare);
    if relevant.is_empty() && options.query.is_some() && has_found && !has_changes {
        notices.push(Notice { name: Vec::new(), event: Event::NoMatch });
    }
    let mut best: Vec<usize> = relevant.iter().map(|ranked| files[ranked.file]).collect();
    for ranked in relevant {
        let source = &mut sources[files[ranked.file]];
        (source.score, source.spans) = (ranked.score, ranked.spans);
        source.standing = source.standing.min(Standing::Relevant);
    }
    let takes_all = options.rank || has_question || !has_changes && options.symbols.is_empty();
    // The rest need an order only if there may be room for them all, or nothing matches.
    let bytes: usize = files.iter().map(|&index| sources[index].text().len()).sum();
    if takes_all && (best.is_empty() || options.budget.is_none_or(|it| bytes < 8 * bytes_in(it))) {
        for (place, ranked) in rank::overview(&summaries).into_iter().enumerate() {
            places[files[ranked.file]] = files.len() + place;
        }
    }

    files.iter().zip(summaries).for_each(|(&index, it)| sources[index].summary = Some(it.into()));
    match (&failure, &options.query) {
        (Some(failure), _) => failure.weigh(sources, &best),
        (None, Some(question)) if !best.is_empty() && !query.is_plain() => {
            // Clones differ in their depth, and a pack of tracked files is the same in all.
            let directories = top.directories().filter(|_| !options.sources.walk.tracked);
            report::weigh(question, &report::history(query, directories), sources, &best);
        }
        _ => {}
    }
    best.sort_by(|&a, &b| sources[b].score.total_cmp(&sources[a].score));
    best.iter().enumerate().for_each(|(place, &index)| places[index] = place);

    if has_changes {
        let room = bytes_in(options.budget.unwrap_or(QUESTION_BUDGET));
        for (place, index) in change::lead(sources, room).into_iter().enumerate() {
            places[index] = places[index].min(place);
        }
    }
    failure.iter().for_each(|it| it.lead(sources, bytes_in(options.budget.unwrap_or(0))));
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
        // Among those that only a name points at, source comes before tests and docs.
        let place = place.min(usize::MAX / 2 + source.role as usize);
        source.place = if source.standing <= Standing::Changed { 0 } else { place };
    }
    // What is required keeps its place among the named.
    let is_urgent =
        |it: &Source| it.standing == Standing::Relevant && it.leads.iter().any(|it| it.is_urgent);
    sources.sort_by_cached_key(|it| (it.standing.max(Standing::Named), !is_urgent(it), it.place));
    Ok(())
}
