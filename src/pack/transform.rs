//! The steps between reading a source and fitting it: decode, screen, convert.

use std::path::Path;

use tokens::{Counter, Encoding};

use super::budget::{self, OVER_BUDGET};
use super::convert::Converter;
use super::decode::Decoder;
use super::item::{Item, Origin};
use super::screen::{self, Screen};
use super::{Body, diff};

pub enum Gathered {
    /// It has been through `Transform::prepare`.
    One(Item),
    /// The old and the new side, as they were read.
    Diff { name: Vec<u8>, sides: Box<[Item; 2]> },
}

pub struct Transform {
    pub decoder: Decoder,
    pub screen: Screen,
    pub converter: Option<Converter>,
    /// The tokens that the whole pack may have.
    pub budget: Option<(u64, Encoding)>,
}

impl Transform {
    /// Whether a file cannot fit the budget, going by its size and its start as they are on disk.
    pub fn rules_out(&self, item: &Item, start: &[u8], size: u64) -> bool {
        // Decoding can halve it.
        self.cannot_fit(item, start, size / 2)
    }

    fn cannot_fit(&self, item: &Item, start: &[u8], size: u64) -> bool {
        self.budget.is_some_and(|(budget, encoding)| budget::fewest_tokens(size, encoding) > budget)
            && !self.converter.as_ref().is_some_and(|converter| converter.takes(item, start))
    }

    /// The steps that are done by the thread that read the item, while its bytes are in the cache.
    pub fn prepare(&self, item: &mut Item) {
        self.decoder.decode(item);
        self.screen.apply(item);
        if item.text().is_some_and(|text| self.cannot_fit(item, text, text.len() as u64)) {
            item.leave_out(OVER_BUDGET);
        }
    }

    /// The remaining steps.
    pub fn finish(&self, gathered: Gathered, counter: &mut Counter) -> Item {
        match gathered {
            Gathered::One(mut item) => {
                self.convert(self.converter.as_ref(), &mut item, counter);
                item
            }
            Gathered::Diff { name, sides } => self.compare(name, *sides, counter),
        }
    }

    fn convert(&self, with: Option<&Converter>, item: &mut Item, counter: &mut Counter) -> bool {
        let is_rewritten = with.is_some_and(|converter| converter.convert(item, counter));
        if is_rewritten {
            self.screen.apply_again(item);
        }
        is_rewritten
    }

    /// Secrets and keys are taken from the whole sides: in a hunk they may not be recognisable.
    fn compare(&self, name: Vec<u8>, mut sides: [Item; 2], counter: &mut Counter) -> Item {
        // Minified JSON is one line, which makes a poor diff.
        let converter = (self.converter.as_ref().filter(|converter| converter.strips()))
            .map(|converter| Converter { cheapest: false, ..converter.clone() });
        let credentials = sides.iter().find_map(screen::credential_file).map(Path::to_owned);
        let unredacted = sides.each_mut().map(|side| {
            self.decoder.decode(side);
            let before = (self.screen == Screen::Redact).then(|| side.section.text().to_vec());
            self.screen.apply_beside(side, credentials.as_deref());
            let is_rewritten = self.convert(converter.as_ref(), side, counter);
            before.filter(|_| !is_rewritten)
        });
        let mut item = Item::new(name, Origin::Stream);
        let skipped = sides.iter().find_map(|side| match &side.section.body {
            Body::Skipped(reason) => Some(Body::Skipped(reason.clone())),
            _ => None,
        });
        item.section.body = skipped.unwrap_or_else(|| {
            let shown = sides.each_ref().map(|side| side.section.text());
            let compared = match &unredacted {
                [Some(old), Some(new)] => [&old[..], new],
                _ => shown,
            };
            let names = sides.each_ref().map(|side| &side.section.name[..]);
            Body::text(diff::unified(names, shown, compared))
        });
        item.notices = sides.into_iter().flat_map(|side| side.notices).collect();
        item
    }
}
