//! The first steps of `transform`: decode and screen. `gather` has them done by the thread that
//! read an item, while its bytes are in the cache.

mod screen;

use std::borrow::Cow;
use std::path::Path;

use base::Count;
use document::{Decoder, NotText};
use format::{Format, Mark};

pub use self::screen::credential_file;
use crate::convert::Converter;
use crate::item::{Item, Origin};
use crate::notice::Event;
use crate::options::{Options, Screen};
use crate::section::{BINARY, Body, OVER_BUDGET};

/// A larger file of a directory is not held for the sake of a part of it.
const LARGEST_FOUND_TO_CUT: u64 = 32 << 20;

pub struct Preparer<'a> {
    pub decoder: Decoder,
    pub screen: Screen,
    pub converter: Option<Converter<'a>>,
    /// A text of this many bytes cannot fit the budget, so it need not be kept.
    too_large: Option<u64>,
    /// A part of a large text may still go in.
    cuts: bool,
    /// The format can hold any bytes.
    has_base64: bool,
    limit: u64,
}

impl<'a> Preparer<'a> {
    pub fn new(options: &'a Options, counter: &dyn Count) -> Self {
        Self {
            decoder: Decoder { encoding: options.input_encoding },
            screen: options.screen,
            converter: Converter::new(options),
            too_large: options.budget.and_then(|budget| too_large_for(budget, counter)),
            cuts: options.cuts(),
            has_base64: options.format == Format::Json,
            limit: options.sources.limit.0,
        }
    }

    pub fn with_screen(&self, screen: Screen) -> Self {
        Self { screen, ..*self }
    }

    pub fn prepare(&self, item: &mut Item) {
        self.decode(item);
        self.apply_screen(item, None);
        if item.text().is_some_and(|text| self.cannot_fit(item, text, text.len() as u64)) {
            item.leave_out(OVER_BUDGET);
        }
    }

    /// What is compared with a credential file is redacted as one.
    pub fn apply_screen(&self, item: &mut Item, credentials: Option<&Path>) {
        if let Some((converter, text)) = self.converter.filter(Converter::strips).zip(item.text()) {
            let is_plain = item.lines.is_empty() && credentials.or(credential_file(item)).is_none();
            if !converter.takes(item, text) {
                // Before lines are chosen from it, which could part a value from its key.
                converter.redact_keys(item);
            } else if is_plain && secrets::goes_with_keys(text, converter.strip_keys) {
                // A secret that is dropped with its key is no reason to warn, skip or fail.
                return;
            }
        }
        self.screen.apply_beside(item, credentials);
    }

    /// Makes UTF-8 of its text.
    pub fn decode(&self, item: &mut Item) {
        let Some(bytes) = item.text() else { return };
        match self.decoder.decode(bytes).map(|it| (it.text, it.replaced, it.charset.encoding)) {
            Ok((Cow::Borrowed(_), ..)) => {}
            Ok((_, 1.., encoding)) | Err(NotText::Unreadable { encoding, .. })
                if self.has_base64 && encoding == encoding_rs::UTF_8 => {}
            Ok((Cow::Owned(text), replaced, encoding)) => {
                item.section.body = Body::text(text);
                if replaced > 0 {
                    item.differs = Some(Mark::Inexact);
                    item.tell(Event::BadlyEncoded(encoding.name()));
                }
            }
            Err(NotText::Binary) => item.skip(BINARY),
            Err(why) => {
                item.leave_out("in an unknown encoding");
                item.tell(Event::Unreadable(why.at(item.section.place())));
            }
        }
    }

    /// Whether a file cannot fit the budget, going by its size and its start as they are on disk.
    pub fn rules_out(&self, item: &Item, start: &[u8], size: u64) -> bool {
        // Decoding can halve it.
        self.cannot_fit(item, start, size / 2)
    }

    fn cannot_fit(&self, item: &Item, start: &[u8], size: u64) -> bool {
        let is_found = matches!(item.origin, Origin::Found(_));
        let largest_to_cut = if is_found { LARGEST_FOUND_TO_CUT } else { self.limit / 2 };
        self.too_large.is_some_and(|too_large| size >= too_large)
            && item.lines.is_empty()
            && item.symbols.is_empty()
            && (!(self.cuts || item.is_changed) || size > largest_to_cut)
            && !self.converter.is_some_and(|converter| converter.takes(item, start))
    }
}

/// The size from which a text is past `budget` by a whole token or more. It is found once, as the
/// threads that read cannot share the counter.
fn too_large_for(budget: u64, counter: &dyn Count) -> Option<u64> {
    let is_past = |size: u64| counter.fewest_in(size + 1).saturating_sub(1) > budget;
    let (mut low, mut high) = (0, u64::MAX / 2);
    while low < high {
        let middle = low + (high - low) / 2;
        if is_past(middle) { high = middle } else { low = middle + 1 }
    }
    is_past(low).then_some(low)
}
