//! The steps that give an item another text.

use std::path::Path;

use base::{Count, text};
use format::patch;

use crate::convert::Converter;
use crate::item::{Item, Origin};
use crate::options::Screen;
use crate::prepare::{Preparer, credential_file};
use crate::section::{Body, Section};

/// Gives whether the text was rewritten.
pub fn convert(
    with: Option<Converter>,
    screen: Screen,
    item: &mut Item,
    counter: &mut dyn Count,
) -> bool {
    let is_rewritten = with.is_some_and(|converter| converter.convert(item, counter));
    if is_rewritten {
        screen.apply_again(item);
    }
    is_rewritten
}

pub fn compare(
    name: Vec<u8>,
    mut sides: [Item; 2],
    preparer: &Preparer,
    counter: &mut dyn Count,
) -> Item {
    let [old, new] = sides.each_ref().map(|side| text::escaped(&side.section.name));
    let body = compare_sides([&old, &new], &mut sides, preparer, counter);
    let mut item = Item::of(Section::new(name, body), Origin::Stream);
    item.notices = sides.into_iter().flat_map(|side| side.notices).collect();
    item
}

/// Secrets and keys are taken from the whole sides: in a hunk they may not be recognisable.
pub fn compare_sides(
    names: [&str; 2],
    sides: &mut [Item; 2],
    preparer: &Preparer,
    counter: &mut dyn Count,
) -> Body {
    // Minified JSON is one line, which makes a poor diff.
    let converter = (preparer.converter.filter(|converter| converter.strips()))
        .map(|converter| Converter { cheapest: false, ..converter });
    let credentials = sides.iter().find_map(credential_file).map(Path::to_owned);
    let unredacted = sides.each_mut().map(|side| {
        preparer.decode(side);
        let before = (preparer.screen == Screen::Redact).then(|| side.section.text().to_vec());
        preparer.apply_screen(side, credentials.as_deref());
        let is_rewritten = convert(converter, preparer.screen, side, counter);
        before.filter(|_| !is_rewritten)
    });
    let skipped = sides.iter().find_map(|side| match &side.section.body {
        Body::Skipped(reason) => Some(Body::Skipped(reason.clone())),
        _ => None,
    });
    skipped.unwrap_or_else(|| {
        let shown = sides.each_ref().map(|side| side.section.text());
        let compared = match &unredacted {
            [Some(old), Some(new)] => [&old[..], new],
            _ => shown,
        };
        Body::text(patch::unified(names, &patch::hunks(shown, compared)))
    })
}
