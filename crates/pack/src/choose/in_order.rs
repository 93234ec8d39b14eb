//! A pack whose sources keep their order: each gets the form that the options ask for.

use base::Result;

use super::cutter::Cutter;
use super::search::fair_share;
use super::source::{Source, Standing, outline_all};
use crate::item::{Item, Origin, Rendition};
use crate::section::Level;

/// The reason in the marker of a source of which no part is within the limit on each.
const OVER_FILE_LIMIT: &str = "over the limit for one file";

/// The items with their fullest forms. Under a budget, shrinking adds a shorter one to the large.
pub fn items(sources: Vec<Source>, cutter: &mut Cutter) -> Result<Vec<Item>> {
    outline_all(sources.iter().filter(|source| cutter.is_outlined(source)));
    let mut sections = Vec::new();
    for source in &sources {
        let fullest = source.has_text().then(|| cutter.fullest(source)).transpose()?;
        sections.push(fullest.map_or_else(|| source.item.section.clone(), |it| source.section(it)));
    }
    let budget = cutter.options.budget.filter(|_| cutter.options.shrink);
    let mut was_cut = vec![false; sources.len()];
    if let Some(budget) = budget {
        let costs = sections.iter().map(|section| cutter.cost(section, budget));
        let costs = costs.collect::<Result<Vec<u64>>>()?;
        let is_fixed = |it: &Source| it.standing == Standing::Required || !it.has_text();
        let (fixed, others): (Vec<_>, Vec<_>) =
            sources.iter().zip(&costs).partition(|(source, _)| is_fixed(source));
        let room = budget.saturating_sub(fixed.iter().map(|it| *it.1).sum());
        // Where the parts may not add up, shares that took all the room would cost a whole source.
        let room = if cutter.counter.adds_up() { room } else { room - room / 32 };
        let share = fair_share(others.iter().map(|it| *it.1).collect(), room);
        // Where there are many sources, a share must still say something. Only the first get one.
        let (share, mut spare) = (share.max(budget / 8), budget);
        let mut large: Vec<usize> = (0..sources.len()).filter(|&at| costs[at] > share).collect();
        large.sort_by_key(|&index| sources[index].standing);
        for index in large.into_iter().filter(|&index| !is_fixed(&sources[index])) {
            let Some(left) = spare.checked_sub(share) else { break };
            if let Some((section, _)) = cutter.cut_section(&sources[index], share)? {
                (sections[index], was_cut[index], spare) = (section, true, left);
            }
        }
    }
    let finish = |((source, section), was_cut): ((Source, _), bool)| {
        let mut item = source.item;
        let is_emptied = source.fullest.get().is_some_and(|it: &Rendition| it.level == Level::Name);
        match is_emptied {
            true => item.leave_out(OVER_FILE_LIMIT),
            false => item.section = section,
        }
        if let Some(budget) = budget {
            // A share is of no use to a source that a directory crowds out.
            item.priority = usize::from(matches!(item.origin, Origin::Found(_)));
            if was_cut {
                item.tell(crate::notice::Event::Shortened { budget, level: item.section.level });
            }
        }
        item
    };
    Ok(sources.into_iter().zip(sections).zip(was_cut).map(finish).collect())
}
