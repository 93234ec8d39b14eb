//! What each section of a pack takes, as values. The caller lays them out.

use base::{Count, Result};

use crate::fit::costs;
use crate::item::Origin;
use crate::names;
use crate::pipeline::Pack;
use crate::section::{Body, Level, Section, Size};

pub struct Stats {
    pub rows: Vec<Row>,
    /// Of the whole pack, with its delimiters.
    pub tokens: u64,
}

pub struct Row {
    /// Fit for a line of its own.
    pub name: String,
    /// At `Level::Name` and for a repeat, `size` is of the text that is not there.
    pub level: Level,
    pub is_repeat: bool,
    /// Why it has no text, at `Level::Name`.
    pub reason: Option<String>,
    pub size: Size,
    /// The tokens that rewriting it has saved.
    pub saved: Option<i64>,
}

pub fn stats(pack: &Pack, counter: &mut dyn Count) -> Result<Stats> {
    let written: Vec<&Section> = pack.sections().collect();
    let costs = costs(&written, pack.format, counter)?;
    let tokens = match counter.adds_up() {
        true => costs.iter().map(|cost| cost.written).sum(),
        false => counter.count(&pack.format.join(written.iter().copied()))?,
    };
    // A last marker only counts the unnamed, and each of those gets a row in its place.
    let has_count = !pack.unnamed.is_empty()
        && pack.items.last().is_some_and(|last| {
            matches!(last.origin, Origin::Overview) && last.section.level == Level::Name
        });
    let named = &written[..written.len() - usize::from(has_count)];
    let all = || named.iter().copied().chain(pack.unnamed.iter().map(|item| &item.section));
    let mut rows = Vec::new();
    for (index, (section, name)) in all().zip(names::listed(all())).enumerate() {
        let is_repeat = matches!(section.body, Body::SameAs(_));
        let reason = if let Body::Skipped(why) = &section.body { Some(why.clone()) } else { None };
        let (level, size) = (section.level, section.absent);
        let mut row = Row { name, level, is_repeat, reason, size, saved: None };
        if let Body::Text(text) = &section.body {
            let tokens = costs[index].text;
            row.size = Size { bytes: Some(text.len() as u64), tokens: Some(tokens) };
            if let Some(original) = &section.original {
                row.saved = Some(counter.count(original)? as i64 - tokens as i64);
            }
        }
        rows.push(row);
    }
    Ok(Stats { rows, tokens })
}
