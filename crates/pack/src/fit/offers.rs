//! Every way in which the items can be written, with its tokens.

use base::{Count, Result};
use hashbrown::HashMap;

use super::cost::costs;
use super::plan::{Choice, Claim};
use crate::format::Format;
use crate::item::{Item, Rendition};
use crate::section::{Body, OVER_BUDGET, Section, Size};

/// The sections that can be written in place of an item's own.
pub struct Offer {
    pub shorter: Vec<Section>,
    pub marker: Section,
}

impl Offer {
    pub fn of(item: &Item) -> Self {
        let Section { name, body, absent, .. } = &item.section;
        let (reason, absent) = match body {
            Body::Skipped(reason) => (reason.as_str(), *absent),
            Body::SameAs(_) => (OVER_BUDGET, *absent),
            Body::Text(own) => (OVER_BUDGET, Size { bytes: Some(own.len() as u64), tokens: None }),
        };
        let section = |Rendition { level, text }: &Rendition| Section {
            level: *level,
            ..Section::new(name.clone(), Body::Text(text.clone()))
        };
        Self {
            shorter: item.shorter.iter().map(section).collect(),
            marker: Section { absent, ..Section::new(name.clone(), Body::Skipped(reason.into())) },
        }
    }
}

pub fn claims(
    items: &[Item],
    offers: &[Offer],
    format: Format,
    counter: &mut dyn Count,
) -> Result<Vec<Claim>> {
    let others: Vec<&Section> =
        offers.iter().flat_map(|offer| offer.shorter.iter().chain([&offer.marker])).collect();
    let mut others = costs(&others, format, counter)?.into_iter().map(|cost| cost.written);
    let mut index_of: HashMap<&[u8], usize> = HashMap::new();
    let mut claims = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let (has_own, repeats) = match &item.section.body {
            Body::Text(_) => (true, None),
            Body::SameAs(first) => (true, index_of.get(&first[..]).copied()),
            Body::Skipped(_) => (false, None),
        };
        let shorter = others.by_ref().take(item.shorter.len()).collect();
        let marker = others.next().unwrap_or_default();
        let (priority, is_required) = (item.priority, item.is_required);
        claims.push(Claim { priority, is_required, has_own, shorter, marker, repeats });
        index_of.insert(&item.section.name, index);
    }
    Ok(claims)
}

/// The document that `choices` would give.
pub fn document(items: &[Item], offers: &[Offer], choices: &[Choice], format: Format) -> Vec<u8> {
    let chosen =
        items.iter().zip(offers).zip(choices).filter_map(|((item, offer), choice)| match choice {
            Choice::Rendition(0) => Some(&item.section),
            Choice::Rendition(index) => Some(&offer.shorter[index - 1]),
            Choice::Marker => Some(&offer.marker),
            Choice::Unnamed => None,
        });
    let unnamed = choices.iter().filter(|choice| **choice == Choice::Unnamed).count();
    format.join(chosen.chain(&(unnamed > 0).then(|| summary(unnamed))))
}

/// The line that counts the unnamed. With fewer digits it has no more tokens.
pub fn summary(count: usize) -> Section {
    Section::new(format!("{count} more"), Body::Skipped(OVER_BUDGET.into()))
}
