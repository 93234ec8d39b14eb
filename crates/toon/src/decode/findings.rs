//! What a decoded document had that is worth a note.

use base::text;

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
