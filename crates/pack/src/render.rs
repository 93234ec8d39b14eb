//! The last stage: the bytes of a pack.

use std::io::IoSlice;

use base::Result;

use crate::format::{Format, Written};
use crate::pipeline::Pack;
use crate::section::Section;

/// Hands the pack to `write` a batch at a time, with no copy of its texts. Gives the number of bytes.
pub fn render(pack: &Pack, mut write: impl FnMut(&mut [IoSlice]) -> Result<()>) -> Result<u64> {
    // JSON Lines are written from a copy, so only some are made at a time.
    let at_once = if pack.format == Format::Json { 8 } else { 256 };
    let sections: Vec<&Section> = pack.sections().collect();
    let mut bytes = 0;
    for some in sections.chunks(at_once) {
        let written: Vec<Written> = some.iter().map(|section| pack.format.write(section)).collect();
        let mut parts: Vec<IoSlice> =
            written.iter().flat_map(Written::parts).map(IoSlice::new).collect();
        bytes += parts.iter().map(|part| part.len() as u64).sum::<u64>();
        write(&mut parts)?;
    }
    Ok(bytes)
}

pub fn render_to_vec(pack: &Pack) -> Vec<u8> {
    pack.format.join(pack.sections())
}
