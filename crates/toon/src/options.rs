//! How JSON and TOON are read, and what a reading reports.

use base::{MaxBytes, text};

use crate::decode::Layout;
use crate::quoting::Dialect;

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions<'a> {
    /// Strings are sorted by how TOON writes them while they are scanned anyway.
    pub dialect: Dialect,
    pub strip_keys: &'a [String],
    /// Take comments and trailing commas.
    pub lenient: bool,
    /// Take any number of values, as one array.
    pub slurp: bool,
    pub longest_array: Option<ArrayLimit<'a>>,
    /// The lines of the file that come before the text.
    pub lines_before: usize,
    /// On the document's TOON, where that is held whole.
    pub limit: Option<MaxBytes>,
}

#[derive(Clone, Copy, Debug)]
pub struct ArrayLimit<'a> {
    pub items: u64,
    /// What the user knows the limit as, for the refusal.
    pub name: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct DecodeOptions<'a> {
    /// `None` is 2, or with `lenient` whatever the text uses.
    pub indent: Option<usize>,
    pub strict: bool,
    /// Also read what models and older encoders write.
    pub lenient: bool,
    /// Refuse a bare scalar and an empty document.
    pub structured: bool,
    pub expected: Expected<'a>,
    pub layout: Layout,
    pub limit: MaxBytes,
}

/// What the user should be told of a document that was decoded.
#[derive(Debug, Default)]
pub struct Decoded {
    /// The input was JSON already.
    pub is_json: bool,
    /// Keys whose earlier value was dropped.
    pub repeats: Option<Finding>,
    /// Lines outside any fence that were taken for prose, and left out.
    pub prose: Option<Finding>,
}

/// The first of some things in the input, and how many there are.
#[derive(Debug)]
pub struct Finding {
    pub excerpt: String,
    pub line: usize,
    pub count: u64,
}

pub fn note(finding: &mut Option<Finding>, what: &[u8], line: usize) {
    finding
        .get_or_insert_with(|| Finding { excerpt: text::excerpt(what), line, count: 0 })
        .count += 1;
}

/// The roots that are taken. The default takes any.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expected<'a> {
    /// An object with these keys and no others.
    pub keys: &'a [String],
    pub array: bool,
}
