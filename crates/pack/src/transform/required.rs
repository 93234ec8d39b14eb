//! Which items must go in.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{Error, Kind, Result};

use crate::item::Item;
use crate::walk::Globs;

/// A pattern that matches no section is refused: what it stands for would be missing.
pub fn mark(items: &mut [Item], patterns: &[String]) -> Result<()> {
    if patterns.is_empty() {
        return Ok(());
    }
    let globs = Globs::new(patterns, |_| true)?;
    for item in items {
        let name = Path::new(OsStr::from_bytes(&item.section.name));
        item.is_required = globs.matches(Path::new("."), name, false);
    }
    match globs.unmatched().next() {
        Some(pattern) => {
            Err(Error::at(pattern, "it is required, but matches no section").of_kind(Kind::No))
        }
        None => Ok(()),
    }
}
