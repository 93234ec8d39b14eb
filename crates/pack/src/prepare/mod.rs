//! The first steps of `transform`: decode and screen. `gather` has them done by the thread that
//! read an item, while its bytes are in the cache.

mod decode;
mod screen;

use base::Count;

use self::decode::Decoder;
pub use self::screen::credential_file;
use crate::convert::Converter;
use crate::item::{Item, Origin};
use crate::options::{Options, Screen};
use crate::section::OVER_BUDGET;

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
}

impl<'a> Preparer<'a> {
    pub fn new(options: &'a Options, counter: &dyn Count) -> Self {
        Self {
            decoder: Decoder { encoding: options.input_encoding },
            screen: options.screen,
            converter: Converter::new(options),
            too_large: options.budget.and_then(|budget| too_large_for(budget, counter)),
            cuts: options.cuts(),
        }
    }

    pub fn prepare(&self, item: &mut Item) {
        self.decoder.decode(item);
        self.screen.apply(item);
        if item.text().is_some_and(|text| self.cannot_fit(item, text, text.len() as u64)) {
            item.leave_out(OVER_BUDGET);
        }
    }

    /// Whether a file cannot fit the budget, going by its size and its start as they are on disk.
    pub fn rules_out(&self, item: &Item, start: &[u8], size: u64) -> bool {
        // Decoding can halve it.
        self.cannot_fit(item, start, size / 2)
    }

    fn cannot_fit(&self, item: &Item, start: &[u8], size: u64) -> bool {
        let is_found = matches!(item.origin, Origin::Found(_));
        self.too_large.is_some_and(|too_large| size >= too_large)
            && item.lines.is_empty()
            && (!(self.cuts || item.is_changed) || is_found && size > LARGEST_FOUND_TO_CUT)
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
