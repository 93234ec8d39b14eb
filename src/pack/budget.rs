//! Keeping a pack within a number of tokens.

use base::{Error, Kind, Result};
use hashbrown::HashSet;
use tokens::{Counter, Encoding};

use super::format::Format;
use super::notice::{Event, Notice};
use super::{Body, Section, Size};

pub const OVER_BUDGET: &str = "over budget";
/// Each section that is left out gets a marker while there are no more than this, or while the
/// markers take no more than a quarter of the budget. Beyond that, content matters more.
const FEW: usize = 20;

/// No text of `size` bytes has fewer tokens.
pub fn fewest_tokens(size: u64, encoding: Encoding) -> u64 {
    encoding.fewest_in(size)
}

#[derive(Default)]
pub struct Fitted {
    pub sections: Vec<Section>,
    /// The markers that did not fit either. The last section counts them.
    pub unnamed: Vec<Section>,
    pub notices: Vec<Notice>,
}

/// The tokens of a section.
#[derive(Clone, Copy)]
pub struct Cost {
    pub text: u64,
    /// With its delimiters.
    pub written: u64,
}

pub fn costs(sections: &[Section], format: Format, counter: &mut Counter) -> Vec<Cost> {
    let texts = counter.count_each(&sections.iter().map(Section::text).collect::<Vec<&[u8]>>());
    let cost = |(section, text): (&Section, u64)| {
        let written = format.write(section);
        let [before, inside, after] = written.parts();
        Cost {
            text,
            written: counter.count_around(
                before,
                inside,
                if inside.is_empty() { 0 } else { text },
                after,
            ),
        }
    };
    sections.iter().zip(texts).map(cost).collect()
}

/// Takes each section, in order, that fits beside those before it and the markers still owed.
pub fn fit(
    sections: Vec<Section>,
    budget: u64,
    format: Format,
    counter: &mut Counter,
) -> Result<Fitted> {
    let whole_costs = costs(&sections, format, counter);
    let whole: Vec<u64> = whole_costs.iter().map(|cost| cost.written).collect();
    if whole.iter().sum::<u64>() <= budget && !sections.iter().any(is_too_large) {
        return Ok(Fitted { sections, ..Fitted::default() });
    }
    let mut written = |sections: &[Section]| -> Vec<u64> {
        costs(sections, format, counter).iter().map(|it| it.written).collect()
    };
    let marker = |(section, cost): (&Section, &Cost)| {
        let (reason, absent) = match &section.body {
            Body::Skipped(reason) => (reason.as_str(), section.absent),
            Body::SameAs(_) => (OVER_BUDGET, section.absent),
            Body::Text(text) => {
                (OVER_BUDGET, Size { bytes: Some(text.len() as u64), tokens: Some(cost.text) })
            }
        };
        Section { absent, ..Section::new(section.name.clone(), Body::Skipped(reason.into())) }
    };
    let markers: Vec<Section> = sections.iter().zip(&whole_costs).map(marker).collect();
    let named = written(&markers);
    let left_out =
        |kept: &[bool]| (0..kept.len()).filter(|&index| !kept[index]).collect::<Vec<usize>>();

    let all_named = choose(&sections, &whole, &named, budget).filter(|(kept, _)| {
        let left_out = left_out(kept);
        left_out.len() <= FEW
            || left_out.iter().map(|&index| named[index]).sum::<u64>() <= budget / 4
    });
    let (kept, mut spare) = match all_named {
        Some((kept, _)) => (kept, u64::MAX),
        None => {
            let summary = written(&[summary(sections.len())])[0];
            let room = budget
                .checked_sub(summary)
                .and_then(|room| choose(&sections, &whole, &vec![0; whole.len()], room));
            let cause = format!(
                "a budget of {budget} is too small even to say what is left out, which takes {summary}"
            );
            room.ok_or_else(|| Error::new(cause).of_kind(Kind::No))?
        }
    };

    let mut fitted = Fitted::default();
    for (index, (section, marker)) in sections.into_iter().zip(markers).enumerate() {
        let is_counted = !matches!(section.body, Body::Skipped(_));
        if !kept[index] && (is_counted || is_too_large(&section)) {
            let event = Event::OverBudget { budget, tokens: is_counted.then_some(whole[index]) };
            fitted.notices.push(Notice { name: section.name.clone(), event });
        }
        if kept[index] {
            fitted.sections.push(section);
        } else if fitted.unnamed.is_empty() && named[index] <= spare {
            spare -= named[index];
            fitted.sections.push(marker);
        } else {
            fitted.unnamed.push(marker);
        }
    }
    fitted.sections.extend((!fitted.unnamed.is_empty()).then(|| summary(fitted.unnamed.len())));
    Ok(fitted)
}

/// Whether it was left out for its size alone, before any counting.
fn is_too_large(section: &Section) -> bool {
    matches!(&section.body, Body::Skipped(reason) if reason == OVER_BUDGET)
}

/// With fewer digits it has no more tokens.
fn summary(count: usize) -> Section {
    Section::new(format!("{count} more"), Body::Skipped(OVER_BUDGET.into()))
}

/// Which sections are kept, and the tokens to spare. One that is not kept costs `named`.
fn choose(
    sections: &[Section],
    whole: &[u64],
    named: &[u64],
    budget: u64,
) -> Option<(Vec<bool>, u64)> {
    let mut spare = budget.checked_sub(named.iter().sum())?;
    let mut kept_names: HashSet<&[u8]> = HashSet::new();
    let mut kept = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let is_of_use = match &section.body {
            Body::Text(_) => true,
            Body::SameAs(first) => kept_names.contains(&first[..]),
            Body::Skipped(_) => false,
        };
        let left = (spare + named[index]).checked_sub(whole[index]).filter(|_| is_of_use);
        if let Some(left) = left {
            spare = left;
            kept_names.insert(&section.name);
        }
        kept.push(left.is_some());
    }
    Some((kept, spare))
}
