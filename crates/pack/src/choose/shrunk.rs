//! Which sources are shrunk, and what that gives.

use base::{Count, Reader, Result};
use bstr::ByteSlice;
use rank::Role;
use shrink::{Kind, Report};

use super::source::Source;
use crate::item::{Origin, Rendition};
use crate::options::Options;
use crate::section::Level;

/// The endings of the files in a directory that are known to be data.
const DATA: &str = "log csv tsv json jsonl ndjson geojson har ipynb html htm xhtml diff patch";

/// Whether shrinking is to be tried. Where a question or a ranking implies it, the files are there
/// to be worked on, so settings and templates keep their lines, as code does.
pub fn may_be_data(source: &Source, options: &Options) -> bool {
    let is_found = matches!(source.item.origin, Origin::Found(_));
    if !options.shrinks() || !source.is_verbatim() || source.language().is_some() {
        return false;
    }
    let is_template = || {
        source.path().extension().is_some_and(|it| it.as_encoded_bytes().contains_str("htm"))
            && ["{{", "{%", "<%"].iter().any(|mark| source.text().contains_str(mark))
    };
    options.shrink
        || (!is_found || has_ending_of_data(source))
            && source.role != Role::Config
            && !is_template()
}

pub fn has_ending_of_data(source: &Source) -> bool {
    let ending = source.path().extension().unwrap_or_default();
    DATA.split(' ').any(|known| ending.eq_ignore_ascii_case(known))
}

/// `budget` is for the text below the first line. `None` for `kind` has it detected.
pub fn shrunk(
    source: &Source,
    kind: Option<Kind>,
    budget: Option<u64>,
    options: &Options,
    counter: &mut dyn Count,
) -> Result<(Rendition, Report)> {
    let how = shrink::Options {
        kind,
        name: Some(source.path()),
        budget,
        query: options.query.as_deref(),
    };
    let mut text = Level::Shrunk.first_line().as_bytes().to_vec();
    let mut keep = |bytes: &[u8]| {
        text.extend_from_slice(bytes);
        Ok(())
    };
    let input = Reader::of_bytes(source.item.section.place(), source.text());
    let report = shrink::shrink(&how, input, &mut keep, counter)?;
    Ok((Rendition::new(Level::Shrunk, text), report))
}
