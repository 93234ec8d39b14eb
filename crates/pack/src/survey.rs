//! The files that match a question, without packing them.

use base::{Count, Result, Watcher};
use hashbrown::HashSet;
use rank::{Query, Ranking, Summary};

use crate::gather::gather;
use crate::item::{Gathered, Item, Origin};
use crate::notice::Notice;
use crate::options::{Options, Wanted};
use crate::pipeline::refuse_secrets;
use crate::prepare::Preparer;
use crate::summaries::{Top, summarise};

/// The sources that a pack would hold, each summarised for one question.
pub struct Survey<'q> {
    query: &'q Query,
    items: Vec<Item>,
    #[expect(clippy::vec_box, reason = "the sketches of a large project are not copied")]
    summaries: Vec<Box<Summary>>,
}

/// The sources that a pack would hold with their text.
pub struct Files {
    items: Vec<Item>,
    /// How many more would leave only a marker.
    pub skipped: usize,
}

/// Finds, decodes and screens the sources as [`crate::pack`] does. Adds to `notices` what the user
/// should hear of, even if it then fails.
pub fn files(
    wanted: &[Wanted],
    options: &Options,
    watcher: &Watcher,
    notices: &mut Vec<Notice>,
) -> Result<Files> {
    read(wanted, options, None, watcher, notices).map(|(files, _)| files)
}

/// With a `query`, the files of a large project may have a sketch in place of their text.
fn read(
    wanted: &[Wanted],
    options: &Options,
    query: Option<&Query>,
    watcher: &Watcher,
    notices: &mut Vec<Notice>,
) -> Result<(Files, Top)> {
    let found = gather(wanted, options, &Preparer::new(options, &ByteCount), query, watcher)?;
    let single = |gathered| if let Gathered::One(item) = gathered { Some(item) } else { None };
    let mut items: Vec<Item> = found.gathered.into_iter().filter_map(single).collect();
    let mut told = found.notices;
    told.extend(items.iter_mut().flat_map(|item| item.notices.drain(..)));
    refuse_secrets(told, notices)?;
    let top = Top::of(wanted, items.iter());
    let skipped = items.extract_if(.., |it| it.text().is_none() && it.sketch.is_none()).count();
    // A pack repeats a file that is named twice. A list has no use for that.
    let mut named = HashSet::new();
    items.retain(|item| match &item.origin {
        Origin::Named(path) => named.insert((item.section.name.clone(), path.clone())),
        _ => true,
    });
    Ok((Files { items, skipped }, top))
}

impl Files {
    /// The name and the text of each.
    pub fn texts(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.items.iter().map(|item| (&*item.section.name, item.section.text()))
    }
}

/// Scans the [`files`] for a question.
pub fn survey<'q>(
    wanted: &[Wanted],
    options: &Options,
    query: &'q Query,
    watcher: &Watcher,
    notices: &mut Vec<Notice>,
) -> Result<Survey<'q>> {
    let (Files { mut items, .. }, top) = read(wanted, options, Some(query), watcher, notices)?;
    let whole: Vec<&Item> = items.iter().filter(|item| item.sketch.is_none()).collect();
    let mut own = summarise(&top, &whole, query).into_iter().map(Box::new);
    let summaries = items.iter_mut().filter_map(|it| it.sketch.take().or_else(|| own.next()));
    let summaries = summaries.collect();
    Ok(Survey { query, items, summaries })
}

/// Reading asks a counter what cannot fit a budget. This one rules nothing out.
struct ByteCount;

impl Count for ByteCount {
    fn count(&mut self, text: &[u8]) -> Result<u64> {
        Ok(text.len() as u64)
    }

    fn adds_up(&self) -> bool {
        true
    }
}

impl Survey<'_> {
    /// The sources that match. Each is known by its index here.
    pub fn ranking(&self) -> Ranking<'_> {
        Ranking::new(self.query, &self.summaries)
    }

    pub fn summary(&self, index: usize) -> &Summary {
        &self.summaries[index]
    }

    /// The name that its section would have.
    pub fn name(&self, index: usize) -> &[u8] {
        &self.items[index].section.name
    }

    /// Each source's name for a line of its own, as a pack's list of sections gives it.
    pub fn listed_names(&self) -> Vec<String> {
        crate::section::listed(self.items.iter().map(|item| &item.section))
    }
}
