//! What the user is told of the parts of a reply that name no file, or are skipped.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::{Error, Kind, Result, text};

use crate::file::Remedy;
use crate::reply::Reply;

const MOST_NAMED: usize = 10;

impl Reply<'_> {
    pub fn check_has_files(&self, place: &OsStr) -> Result<()> {
        let error = Error::at(place, "no file was found").of_kind(Kind::No);
        match (self.files.is_empty(), self.unnamed.is_empty()) {
            (false, _) => Ok(()),
            (true, true) => Err(error),
            (true, false) => Err(error.suggest(Remedy::Fence)),
        }
    }

    pub fn skipped_warnings(&self) -> Vec<Error> {
        let named = self.skipped.iter().take(MOST_NAMED).map(|(name, reason)| {
            let reason = text::abridged(reason.as_bytes(), 200);
            Error::at(OsStr::from_bytes(name), format_args!("skipped: {reason}"))
        });
        let more = self.skipped.len().saturating_sub(MOST_NAMED);
        named.chain((more > 0).then(|| Error::new(format!("{more} more are skipped")))).collect()
    }

    pub fn unnamed_warning(&self, place: &OsStr) -> Option<Error> {
        let blocks = text::counted(self.unnamed.len() as u64, "fenced block");
        let lines = at_lines(self.unnamed.iter().copied());
        let cause = format!("left out {blocks} with no file name, {lines}");
        (!self.unnamed.is_empty()).then(|| Error::at(place, cause))
    }
}

/// As in "at lines 3, 8".
pub fn at_lines(lines: impl ExactSizeIterator<Item = usize>) -> String {
    let (noun, more) = (if lines.len() == 1 { "line" } else { "lines" }, lines.len() > MOST_NAMED);
    let numbers: Vec<String> = lines.take(MOST_NAMED).map(|line| line.to_string()).collect();
    format!("at {noun} {}{}", numbers.join(", "), if more { ", …" } else { "" })
}
