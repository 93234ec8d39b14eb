//! Keeping a pack within a number of tokens.

use hashbrown::HashSet;

use super::format::Format;
use super::{Body, Section};
use crate::io::{Error, Result, message, status};
use crate::tokens::Counter;

const REASON: &str = "over budget";
/// Each section that is left out gets a marker while there are no more than this, or while the
/// markers take no more than a quarter of the budget. Beyond that, content matters more.
const FEW: usize = 20;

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
) -> Result<Vec<Section>> {
    let mut written = |sections: &[Section]| -> Vec<u64> {
        costs(sections, format, counter).iter().map(|it| it.written).collect()
    };
    let whole = written(&sections);
    if whole.iter().sum::<u64>() <= budget {
        return Ok(sections);
    }
    let marker = |section: &Section| match &section.body {
        Body::Skipped(reason) => Section::new(section.name.clone(), Body::Skipped(reason.clone())),
        _ => Section::new(section.name.clone(), Body::Skipped(REASON.into())),
    };
    let markers: Vec<Section> = sections.iter().map(marker).collect();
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
            room.ok_or_else(|| Error::new(cause).with_status(status::NO))?
        }
    };

    let (mut fitted, mut unnamed) = (Vec::new(), 0);
    for (index, (section, marker)) in sections.into_iter().zip(markers).enumerate() {
        if !kept[index] && !matches!(section.body, Body::Skipped(_)) {
            let cause = format_args!(
                "left out: no room for its {} tokens in the budget of {budget}",
                whole[index]
            );
            message::warn(Error::at(section.place(), cause));
        }
        if kept[index] {
            fitted.push(section);
        } else if unnamed == 0 && named[index] <= spare {
            spare -= named[index];
            fitted.push(marker);
        } else {
            unnamed += 1;
        }
    }
    fitted.extend((unnamed > 0).then(|| summary(unnamed)));
    Ok(fitted)
}

/// With fewer digits it has no more tokens.
fn summary(count: usize) -> Section {
    Section::new(format!("{count} more"), Body::Skipped(REASON.into()))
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
