//! The fourth stage: keeping a pack within a number of tokens.

mod cost;
mod offers;
mod plan;
#[cfg(test)]
mod tests;

use base::{Count, Error, Kind, Result};

pub use self::cost::costs;
use self::cost::{Cost, Costs};
use self::offers::Offer;
pub use self::offers::summary;
use self::plan::{Choice, Claim, plan};
use crate::format::Format;
use crate::item::{Item, Origin};
use crate::notice::{Event, Notice};
use crate::section::{Body, Section};

#[derive(Default)]
pub struct Fitted {
    /// In the order in which they came, each with the section that is to be written.
    pub items: Vec<Item>,
    /// Those whose markers did not fit either. The last of `items` counts them.
    pub unnamed: Vec<Item>,
    pub notices: Vec<Notice>,
}

/// The notices of so many items that are left out give their tokens.
const COUNTED_FOR_NOTICES: usize = 10;

/// Takes, by priority, the best rendition of each item that still fits. With `counts_all`, even
/// what is left out is counted.
pub fn fit(
    items: Vec<Item>,
    budget: u64,
    format: Format,
    counts_all: bool,
    counter: &mut dyn Count,
) -> Result<Fitted> {
    let sections = || items.iter().map(|item| &item.section);
    let mut own = Costs::new(sections().collect(), format);
    // If size rules nothing out, each will be counted anyway, and that is faster all at once.
    if counts_all || counter.fewest_in(u64::from(u32::MAX)) == 0 {
        own.fit(u64::MAX, counter)?;
    }
    if own.fit(budget, counter)?
        && !sections().any(Section::is_too_large)
        && (counter.adds_up() || counter.count(&format.join(sections()))? <= budget)
    {
        return Ok(Fitted { items, ..Fitted::default() });
    }
    let offers: Vec<Offer> = items.iter().map(Offer::of).collect();
    let claims = offers::claims(&items, &offers, format, counter)?;
    let summary = costs(&[&summary(items.len())], format, counter)?[0].written;
    let document = |choices: &[Choice]| offers::document(&items, &offers, choices, format);
    let Some(choices) = settle(&claims, summary, budget, &mut own, document, counter)? else {
        let required: Vec<usize> = (0..items.len()).filter(|&at| items[at].is_required).collect();
        let tokens = required.iter().map(|&at| own.of(at, counter).map(|cost| cost.written));
        let tokens = tokens.sum::<Result<u64>>()?;
        return Err(match required.first() {
            Some(&first) => {
                no_room_for_required(&items[first].section, required.len(), tokens, budget)
            }
            None => no_room_for_summary(budget, summary),
        });
    };
    let is_left_out =
        |&at: &usize| claims[at].has_own && !matches!(choices[at], Choice::Rendition(_));
    for index in (0..items.len()).filter(is_left_out).take(COUNTED_FOR_NOTICES) {
        own.of(index, counter)?;
    }
    let known = own.known;
    Ok(apply(items, offers, &known, choices, budget))
}

/// Plans with less and less room until the finished text is within `budget`. That `document` is
/// counted unless the sum of its parts can be trusted.
fn settle(
    claims: &[Claim],
    summary: u64,
    budget: u64,
    own: &mut Costs,
    document: impl Fn(&[Choice]) -> Vec<u8>,
    counter: &mut dyn Count,
) -> Result<Option<Vec<Choice>>> {
    let (mut room, mut step) = (budget, 1_u64);
    while let Some(plan) =
        plan(claims, summary, room, &mut |at, room| own.within(at, room, counter))?
    {
        let tokens = if counter.adds_up() {
            plan.tokens
        } else {
            counter.count(&document(&plan.choices))?
        };
        if tokens <= budget {
            return Ok(Some(plan.choices));
        }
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
    known: &[Option<Cost>],
    choices: Vec<Choice>,
    budget: u64,
) -> Fitted {
    let mut fitted = Fitted::default();
    for (((mut item, mut offer), cost), choice) in
        items.into_iter().zip(offers).zip(known).zip(choices)
    {
        let event = match choice {
            Choice::Rendition(0) => None,
            Choice::Rendition(index) => {
                item.section = offer.shorter.swap_remove(index - 1);
                Some(Event::Shortened { budget, level: item.section.level })
            }
            Choice::Marker | Choice::Unnamed => {
                let event = match (&item.section.body, cost) {
                    (Body::Skipped(_), _) => item
                        .section
                        .is_too_large()
                        .then_some(Event::OverBudget { budget, tokens: None }),
                    (_, Some(cost)) => {
                        Some(Event::OverBudget { budget, tokens: Some(cost.written) })
                    }
                    (_, None) => Some(Event::NoRoom { budget }),
                };
                if item.text().is_some() {
                    offer.marker.absent.tokens = cost.map(|cost| cost.text);
                }
                item.section = offer.marker;
                event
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
