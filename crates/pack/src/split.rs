//! One pack as several, each within a number of tokens.

use base::{Count, Error, Kind, Result};
use bstr::ByteSlice;

use crate::fit::costs;
use crate::format::Format;
use crate::marks;
use crate::notice::{Event, Notice};
use crate::pipeline::Pack;
use crate::section::{Body, Level, Section};

const FROM_BEFORE: &str = "[continued from the part before]\n";
const IN_NEXT: &str = "[continued in the next part]\n";

/// The bytes of each part. The sections keep their order, and only one that is too large for a part
/// of its own is cut.
pub fn split(
    pack: &Pack,
    most: u64,
    counter: &mut dyn Count,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Vec<u8>>> {
    let (format, room) = (pack.format, counter.allowance(most));
    let own: Vec<&Section> = pack.sections().collect();
    let mut sections: Vec<(Section, u64)> = Vec::new();
    for (item, cost) in pack.items.iter().zip(costs(&own, format, counter)?) {
        let section = &item.section;
        if cost.written <= room {
            sections.push((section.clone(), cost.written));
            continue;
        }
        let refusal = |cause: String| Error::at(section.place(), cause).of_kind(Kind::No);
        if item.is_required {
            return Err(refusal(format!(
                "it is required whole, but a part has only {most} tokens"
            )));
        }
        let pieces = pieces(section, cost.written, room, format, counter)?
            .ok_or_else(|| refusal(format!("a part of {most} tokens has no room for any of it")))?;
        notices.push(Notice { name: section.name.clone(), event: Event::Split(pieces.len()) });
        sections.extend(pieces);
    }

    let (mut parts, mut rest) = (Vec::new(), &sections[..]);
    while !rest.is_empty() {
        let mut left = room;
        let fits =
            |(_, tokens): &&(Section, u64)| left.checked_sub(*tokens).map(|it| left = it).is_some();
        let mut taken = rest.iter().take_while(fits).count();
        let joined = |taken: usize| format.join(rest[..taken].iter().map(|(section, _)| section));
        while taken > 1 && !counter.adds_up() && counter.count(&joined(taken))? > room {
            taken -= taken.div_ceil(50);
        }
        parts.push(joined(taken));
        rest = &rest[taken..];
    }
    Ok(parts)
}

/// Excerpts that together have all of a section of `tokens`. Nothing, if not one character fits.
fn pieces(
    section: &Section,
    tokens: u64,
    room: u64,
    format: Format,
    counter: &mut dyn Count,
) -> Result<Option<Vec<(Section, u64)>>> {
    let text = section.text();
    // Each piece gets a first line of its own.
    let text = text.strip_prefix(section.level.first_line().as_bytes()).unwrap_or(text);
    let has_own_lines = section.level == Level::Whole && !section.is_toon;
    let (all_lines, mut lines_before) = (text.lines_with_terminator().count(), 0);
    let scaled = |bytes: usize, tokens: u64| (bytes as f64 * room as f64 / tokens as f64) as usize;
    let (mut pieces, mut start, mut length) = (Vec::new(), 0, scaled(text.len(), tokens).max(4));
    while start < text.len() {
        let Some(end) = end_of_piece(text, start, length) else { return Ok(None) };
        let lines_after = lines_before + text[start..end].find_iter("\n").count();
        let is_between_lines = |at: usize| has_own_lines && text[at - 1] == b'\n';
        let before = match start {
            0 => String::new(),
            _ if is_between_lines(start) => marks::cut(&(0..lines_before)),
            _ => FROM_BEFORE.into(),
        };
        let after = match end {
            _ if end == text.len() => String::new(),
            _ if is_between_lines(end) => marks::cut(&(lines_after..all_lines)),
            _ if text[end - 1] == b'\n' => IN_NEXT.into(),
            _ => format!("\n{IN_NEXT}"),
        };
        let level = if section.level == Level::Whole { Level::Excerpt } else { section.level };
        let body =
            [level.first_line().as_bytes(), before.as_bytes(), &text[start..end], after.as_bytes()];
        let piece = Section { level, body: Body::text(body.concat()), ..section.clone() };
        let tokens = costs(&[&piece], format, counter)?[0].written;
        if tokens <= room {
            length = length.max(scaled(end - start, tokens));
            (start, lines_before) = (end, lines_after);
            pieces.push((piece, tokens));
        } else {
            length = scaled(end - start, tokens).min(end - start - (end - start).div_ceil(50));
        }
    }
    Ok(Some(pieces).filter(|pieces| !pieces.is_empty()))
}

/// After the last whole line within `length` bytes, or else after the last whole character.
fn end_of_piece(text: &[u8], start: usize, length: usize) -> Option<usize> {
    let limit = start.saturating_add(length);
    if limit >= text.len() {
        return Some(text.len());
    }
    let starts_a_character = |&end: &usize| text[end] & 0xC0 != 0x80 || limit - end >= 3;
    let line_end = text[start..limit].rfind_byte(b'\n').map(|at| start + at + 1);
    line_end.or_else(|| (start + 1..=limit).rev().find(starts_a_character))
}
