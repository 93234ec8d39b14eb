//! The fourth stage: keeping a pack within a number of tokens.

mod cost;
mod offers;
mod plan;
#[cfg(test)]
mod tests;

use base::{Count, Error, Kind, Result};

pub use self::cost::costs;
use self::offers::Offer;
pub use self::offers::summary;
use self::plan::{Choice, Claim, plan};
use crate::format::Format;
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::section::Section;

#[derive(Default)]
pub struct Fitted {
    /// In the order in which they came, each with the section that is to be written.
    pub items: Vec<Item>,
    /// Those whose markers did not fit either. The last of `items` counts them.
    pub unnamed: Vec<Item>,
    pub notices: Vec<Notice>,
}

/// Takes, by priority, the best rendition of each item that still fits.
pub fn fit(
    items: Vec<Item>,
    budget: u64,
    format: Format,
    counter: &mut dyn Count,
) -> Result<Fitted> {
    let own: Vec<&Section> = items.iter().map(|item| &item.section).collect();
    let best = costs(&own, format, counter)?;
    if best.iter().map(|cost| cost.written).sum::<u64>() <= budget
        && !own.iter().any(|section| section.is_too_large())
        && (counter.adds_up() || counter.count(&format.join(own))? <= budget)
    {
        return Ok(Fitted { items, ..Fitted::default() });
    }
    let offers: Vec<Offer> =
        items.iter().zip(&best).map(|(item, cost)| Offer::of(item, cost.text)).collect();
    let claims = offers::claims(&items, &best, &offers, format, counter)?;
    let summary = costs(&[&summary(items.len())], format, counter)?[0].written;
    let choices = settle(&claims, summary, budget, |choices| {
        let document =
            (!counter.adds_up()).then(|| offers::document(&items, &offers, choices, format));
        document.map(|document| counter.count(&document)).transpose()
    })?;
    let Some(choices) = choices else {
        let required: Vec<_> = items.iter().zip(&best).filter(|(it, _)| it.is_required).collect();
        let tokens = required.iter().map(|(_, cost)| cost.written).sum();
        return Err(match required.first() {
            Some((first, _)) => {
                no_room_for_required(&first.section, required.len(), tokens, budget)
            }
            None => no_room_for_summary(budget, summary),
        });
    };
    Ok(apply(items, offers, &claims, choices, budget))
}

/// Plans with less and less room until the finished text is within `budget`. `recount` gives that
/// text's tokens, unless the sum of its parts can be trusted.
fn settle(
    claims: &[Claim],
    summary: u64,
    budget: u64,
    mut recount: impl FnMut(&[Choice]) -> Result<Option<u64>>,
) -> Result<Option<Vec<Choice>>> {
    let (mut room, mut step) = (budget, 1_u64);
    while let Some(plan) = plan(claims, summary, room) {
        let Some(tokens) = recount(&plan.choices)?.filter(|&tokens| tokens > budget) else {
            return Ok(Some(plan.choices));
        };
        if room <= summary {
            break;
        }
        // Less by the share that the sum was short, and by a step that doubles, so rounds are few.
        let scaled = u128::from(plan.tokens) * u128::from(budget) / u128::from(tokens);
        room = (scaled as u64).min(plan.tokens.saturating_sub(step)).max(summary);
        step = step.saturating_mul(2);
    }
    Ok(None)
}

/// `first` is the first of `count` required sections, which have `tokens` together.
pub fn no_room_for_required(first: &Section, count: usize, tokens: u64, budget: u64) -> Error {
    let what = match count {
        1 => format!("it is required, and takes {tokens} tokens"),
        _ => format!("it and {} more are required, and take {tokens} tokens", count - 1),
    };
    let why = match tokens > budget {
        true => format!("which is over the budget of {budget}"),
        false => format!("so the budget of {budget} has no room to say what is left out"),
    };
    Error::at(first.place(), format!("{what}, {why}")).of_kind(Kind::No)
}

pub fn no_room_for_summary(budget: u64, summary: u64) -> Error {
    let cause = format!(
        "a budget of {budget} is too small even to say what is left out, which takes {summary}"
    );
    Error::new(cause).of_kind(Kind::No)
}

fn apply(
    items: Vec<Item>,
    offers: Vec<Offer>,
    claims: &[Claim],
    choices: Vec<Choice>,
    budget: u64,
) -> Fitted {
    let mut fitted = Fitted::default();
    for (((mut item, mut offer), claim), choice) in
        items.into_iter().zip(offers).zip(claims).zip(choices)
    {
        let event = match choice {
            Choice::Rendition(0) => None,
            Choice::Rendition(index) => {
                item.section = offer.shorter.swap_remove(index - 1);
                Some(Event::Shortened { budget, level: item.section.level })
            }
            Choice::Marker | Choice::Unnamed => {
                let tokens = claim.renditions[0];
                let is_for_budget = tokens.is_some() || item.section.is_too_large();
                item.section = offer.marker;
                is_for_budget.then_some(Event::OverBudget { budget, tokens })
            }
        };
        fitted.notices.extend(event.map(|event| Notice { name: item.section.name.clone(), event }));
        if choice == Choice::Unnamed { &mut fitted.unnamed } else { &mut fitted.items }.push(item);
    }
    if !fitted.unnamed.is_empty() {
        fitted.items.push(Item::of(summary(fitted.unnamed.len()), Origin::Overview));
    }
    fitted
}
