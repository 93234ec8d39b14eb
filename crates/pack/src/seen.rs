//! The lines that earlier packs held, and that have not changed since.

use base::{Error, Result};
use bstr::ByteSlice;
use budget::{Kept, Run};
use bytes::Bytes;
use format::{Body, Mark, marks};
use hashbrown::HashMap;

/// Fewer lines that agree may do so by chance, unless they are where they were.
const SHORTEST_MOVED: usize = 3;
/// A line that occurs often is tried in so many places on each side of where it was.
const PLACES_TRIED: usize = 4;

/// Lines that followed each other, and the index that the first had in its file.
type Passage<'a> = (usize, Vec<&'a [u8]>);

/// The texts of earlier packs, by their names.
pub struct Seen<'a>(HashMap<Vec<u8>, Vec<std::borrow::Cow<'a, [u8]>>>);

impl<'a> Seen<'a> {
    /// Each pack comes with its name, for a message.
    pub fn new(packs: &'a [(std::ffi::OsString, Bytes)]) -> Result<Self> {
        let mut texts: HashMap<Vec<u8>, Vec<_>> = HashMap::new();
        for (place, pack) in packs {
            for section in format::sections(pack) {
                let section = section
                    .map_err(|(_, why)| Error::at(place, format!("it is no pack: {why}")))?;
                if let Body::Text(text) = section.body {
                    texts.entry(section.name).or_default().push(text);
                }
            }
        }
        Ok(Self(texts))
    }

    /// The lines of `text` that were held under this name, even if they have moved.
    pub fn lines_of(&self, name: &[u8], text: &[u8]) -> Kept {
        let Some(earlier) = self.0.get(name) else { return Kept::default() };
        let lines: Vec<&[u8]> = text.lines().collect();
        let mut places: HashMap<&[u8], Vec<usize>> = HashMap::new();
        lines.iter().enumerate().for_each(|(at, line)| places.entry(line).or_default().push(at));
        let mut runs: Vec<Run> = Vec::new();
        for (mut expected, passage) in earlier.iter().flat_map(|text| passages(text)) {
            let mut rest = &passage[..];
            while let Some(first) = rest.first() {
                let places = places.get(first).map_or(&[][..], Vec::as_slice);
                let near = places.partition_point(|&at| at < expected).saturating_sub(PLACES_TRIED);
                let run = |&at: &usize| {
                    at..at + lines[at..].iter().zip(rest).take_while(|(a, b)| a == b).count()
                };
                let best = (places[near..].iter().take(2 * PLACES_TRIED).map(run))
                    .filter(|run| {
                        run.start == expected || run.len() >= SHORTEST_MOVED.min(passage.len())
                    })
                    .max_by_key(|run| (run.len(), std::cmp::Reverse(run.start.abs_diff(expected))));
                rest = &rest[best.as_ref().map_or(1, Run::len)..];
                expected = best.as_ref().map_or(expected.saturating_add(1), |run| run.end);
                runs.extend(best);
            }
        }
        Kept::of(&runs)
    }
}

/// The file's own lines in a section's text. There are none if it was shrunk or rewritten.
fn passages(text: &[u8]) -> Vec<Passage<'_>> {
    let mut lines = text.lines().peekable();
    let mark = lines.peek().and_then(|first| Mark::of_line(first));
    let is_cut = matches!(mark, Some(Mark::Excerpt | Mark::Outline));
    if !is_cut && !matches!(mark, None | Some(Mark::Numbered | Mark::Inexact | Mark::Converted)) {
        return Vec::new();
    }
    let mut passages: Vec<Passage> = vec![(0, Vec::new())];
    for line in lines.skip(mark.is_some().into()) {
        match (end_of_cut(line).filter(|_| is_cut), passages.last_mut()) {
            (None, Some((_, passage))) => passage.push(line),
            (end, _) => passages.extend(end.map(|end| (end, Vec::new()))),
        }
    }
    for (start, passage) in passages.iter_mut().filter(|_| mark.is_some()) {
        let bare = |(at, line): (usize, &&'_ [u8])| {
            marks::split_number(line)
                .is_some_and(|(number, _)| number == start.saturating_add(at + 1))
        };
        if passage.iter().enumerate().all(bare) {
            passage
                .iter_mut()
                .for_each(|line| *line = marks::split_number(line).map_or(*line, |it| it.1));
        }
    }
    passages
}

/// The 90 of `[lines 4-90 cut]`.
fn end_of_cut(line: &[u8]) -> Option<usize> {
    let inside = line.strip_prefix(b"[line")?.to_str().ok()?;
    let range = inside.strip_suffix(" cut]").or(inside.strip_suffix(" seen]"))?;
    range.rsplit([' ', '-']).next()?.parse().ok()
}
