//! How JSON is read.

use base::MaxBytes;

use crate::dialect::Dialect;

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
