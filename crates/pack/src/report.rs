//! Where a pack's tokens are: as rows for the caller to lay out, as a tree, or as a warning.

use base::{Count, Error, Kind, Result};
use budget::Attempt;
use format::Mark;
use format::names::TREE;

use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::pipeline::{Pack, render_to_vec};
use crate::section::{self, Body, Section, Size};
use crate::tree::Tree;

/// Hardly any model takes more tokens.
const HUGE: u64 = 1_000_000;

pub struct Stats {
    pub rows: Vec<Row>,
    /// Of the whole pack, with its delimiters.
    pub tokens: u64,
}

pub struct Row {
    /// Fit for a line of its own.
    pub name: String,
    /// `whole`, `shrunk`, `excerpt`, `outline`, `repeat` or `skipped`.
    pub level: &'static str,
    /// Why it is skipped.
    pub reason: Option<String>,
    /// For a repeat or a skipped source, of the text that is not there.
    pub size: Size,
    /// The tokens that rewriting it has saved.
    pub saved: Option<i64>,
}

pub fn stats(pack: &Pack, counter: &mut dyn Count) -> Result<Stats> {
    let written: Vec<&Section> = pack.sections().collect();
    let counts = section::count_texts(&written, counter)?;
    let each = written.iter().zip(&counts);
    let tokens = match counter.adds_up() {
        true => each.clone().map(|(it, &own)| it.tokens_with(own, pack.format, counter)).sum(),
        false => counter.count(&render_to_vec(pack)),
    }?;
    // One marker only counts the unnamed, and each of those gets a row in its place.
    let is_count = |it: &Item| matches!(it.origin, Origin::Overview) && it.section.is_skipped();
    let count = pack.items.iter().rposition(is_count).filter(|_| !pack.unnamed.is_empty());
    let mut all: Vec<(&Section, u64)> = each.map(|(it, &own)| (*it, own)).collect();
    count.map(|index| all.remove(index));
    all.extend(pack.unnamed.iter().map(|section| (section, 0)));

    let mut rows = Vec::new();
    for (&(section, own), name) in all.iter().zip(section::listed(all.iter().map(|it| it.0))) {
        let mut row =
            Row { name, level: "repeat", reason: None, size: section.absent, saved: None };
        match &section.body {
            Body::SameAs(_) => {}
            Body::Skipped(why) => (row.level, row.reason) = ("skipped", Some(why.clone())),
            Body::Text(text) => {
                let is_cut = |it: &Mark| matches!(it, Mark::Shrunk | Mark::Excerpt | Mark::Outline);
                row.level = section.mark.filter(is_cut).map_or("whole", Mark::name);
                row.size = Size { bytes: Some(text.len() as u64), tokens: Some(own) };
                if let Some(original) = &section.original {
                    row.saved = Some(counter.count(original)? as i64 - own as i64);
                }
            }
        }
        rows.push(row);
    }
    Ok(Stats { rows, tokens })
}

/// The tree of a pack with the tokens of each part, in place of the pack. Under a budget the files
/// go first, and then the deepest directories.
pub fn token_tree(
    mut pack: Pack,
    budget: Option<u64>,
    counter: &mut dyn Count,
    notices: &mut Vec<Notice>,
) -> Result<Pack> {
    let sections: Vec<&Section> = pack.items.iter().map(|item| &item.section).collect();
    let counts = section::count_texts(&sections, counter)?.into_iter().zip(&sections);
    let counts: Vec<_> = counts.map(|(own, it)| (!it.is_skipped()).then_some(own)).collect();
    let names = section::listed(sections);
    let (tree, most) = (Tree::new(&names), budget.map_or(u64::MAX, |it| counter.allowance(it)));
    let all = tree.depth();
    let found = budget::fullest(most, all, all, |depth| {
        let depth = Some(depth).filter(|&depth| depth < all);
        let section = Section::new(TREE, Body::text(tree.with_tokens(&counts, depth)));
        let text = section::join(pack.format, [&section].into_iter().chain(&pack.closing));
        Ok(Attempt { made: (section, depth), tokens: counter.count(&text)?, is_complete: false })
    })?;
    let too_small = || Error::new("the budget is too small even for the total of the tree");
    let (section, depth) = found.ok_or_else(|| too_small().of_kind(Kind::No))?;
    let folded = budget.zip(depth).map(|(budget, depth)| Event::TreeFolded { budget, depth });
    notices.extend(folded.map(|event| Notice { name: TREE.into(), event }));
    pack.items = vec![Item::of(section, Origin::Overview)];
    Ok(pack)
}

/// Names the largest parts of a pack of over a million tokens. That is judged from samples, since
/// counting all of it would take longer than making it.
pub fn if_huge(pack: &Pack, counter: &mut dyn Count) -> Result<Option<Notice>> {
    let sizes: Vec<_> = pack.sections().map(|it| Some(it.text().len() as u64)).collect();
    let bytes: u64 = sizes.iter().flatten().sum();
    if bytes <= HUGE {
        return Ok(None);
    }
    let blocks = pack.sections().flat_map(|section| section.text().chunks(512));
    let sample = blocks.step_by((bytes >> 16) as usize).collect::<Vec<_>>().concat();
    let rate = counter.count(&sample)? as f64 / sample.len() as f64;
    let in_tokens = |bytes: u64| (bytes as f64 * rate) as u64;
    let names = section::listed(pack.sections());
    let parts = Tree::new(&names).largest(&sizes).into_iter().take(3);
    let parts = parts.map(|(name, bytes)| (name, in_tokens(bytes))).collect();
    let event = Event::Huge { tokens: in_tokens(bytes), parts };
    Ok((in_tokens(bytes) > HUGE).then(|| Notice { name: Vec::new(), event }))
}
