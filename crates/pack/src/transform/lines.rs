//! Only the lines of a file that were asked for.

use base::{Error, Result, text};
use bstr::ByteSlice;

use crate::item::Item;
use crate::section::{Body, Level};
use crate::{marks, numbers};

/// Keeps `item.lines`, and marks each cut. A range may run past the end, but not start there.
pub fn keep(item: &mut Item, line_numbers: bool) -> Result<()> {
    let mut wanted = std::mem::take(&mut item.lines);
    let Some(whole) = item.text() else { return Ok(()) };
    let lines: Vec<&[u8]> = whole.lines_with_terminator().collect();
    if let Some(past) = wanted.iter().find(|range| *range.start() > lines.len()) {
        let has = text::counted(lines.len() as u64, "line");
        let cause = format!("there is no line {}, as it has {has}", past.start());
        return Err(Error::at(item.section.place(), cause));
    }
    wanted.sort_by_key(|range| *range.start());
    let (mut kept, mut next, mut has_cut) =
        (Level::Excerpt.first_line().as_bytes().to_vec(), 0, false);
    let runs = wanted.iter().map(|range| range.start() - 1..lines.len().min(*range.end()));
    for run in runs.chain(std::iter::once(lines.len()..lines.len())) {
        if next < run.start {
            kept.extend(marks::cut(&(next..run.start)).bytes());
            has_cut = true;
        }
        for (index, line) in lines.iter().enumerate().take(run.end).skip(next.max(run.start)) {
            match line_numbers {
                true => numbers::line(index + 1, line, &mut kept),
                false => kept.extend_from_slice(line),
            }
        }
        next = next.max(run.end);
    }
    if has_cut {
        (item.section.body, item.section.level) = (Body::text(kept), Level::Excerpt);
    }
    Ok(())
}
