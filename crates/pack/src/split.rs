//! One pack as several, each within a number of tokens.

use base::{Count, Error, Kind, Reader, Result};
use bstr::ByteSlice;
use format::{Format, Mark, marks};

use crate::notice::{Event, Notice};
use crate::pipeline::Pack;
use crate::section::{self, Section};

const FROM_BEFORE: &str = "[continued from the part before]\n";
const IN_NEXT: &str = "[continued in the next part]\n";

/// The bytes of each part. The sections keep their order, and only one that is too large for a part
/// of its own is cut. Each part goes to a request of its own, so each ends with the question.
pub fn split(
    pack: &Pack,
    most: u64,
    counter: &mut dyn Count,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Vec<u8>>> {
    let format = pack.format;
    let closing = counter.count(&section::join(format, &pack.closing))?;
    let room = counter.allowance(most).saturating_sub(closing);
    let counts = section::count_texts(&pack.sections().collect::<Vec<_>>(), counter)?;
    let mut sections: Vec<(Section, u64)> = Vec::new();
    for (item, own) in pack.items.iter().zip(counts) {
        let section = &item.section;
        let tokens = section.tokens_with(own, format, counter)?;
        if tokens <= room {
            sections.push((section.clone(), tokens));
            continue;
        }
        let refusal = |cause: String| Error::at(section.place(), cause).of_kind(Kind::No);
        if item.is_required {
            return Err(refusal(format!(
                "it is required whole, but a part has only {most} tokens"
            )));
        }
        let pieces = pieces(section, tokens, room, format, counter)?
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
        let joined = |taken: usize| {
            section::join(
                format,
                rest[..taken].iter().map(|(section, _)| section).chain(&pack.closing),
            )
        };
        while taken > 1 && !counter.adds_up() && counter.count(&joined(taken))? > room + closing {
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
    // Each piece gets a first line of its own.
    let text = &section.text()[section.mark.map_or(0, |mark| mark.first_line().len())..];
    let has_own_lines = matches!(section.mark, None | Some(Mark::Numbered | Mark::Inexact));
    let mark = section.mark.filter(|_| !has_own_lines).unwrap_or(Mark::Excerpt);
    let header = header(section, text, counter)?;
    let (all_lines, mut lines_before) = (text.lines_with_terminator().count(), 0);
    let scaled = |bytes: usize, tokens: u64| (bytes as f64 * room as f64 / tokens as f64) as usize;
    let (mut pieces, mut start, mut length) = (Vec::new(), 0, scaled(text.len(), tokens).max(4));
    while start < text.len() {
        let Some(end) = end_of_piece(text, start, length) else { return Ok(None) };
        let lines_after = lines_before + text[start..end].find_iter("\n").count();
        let is_between_lines = |at: usize| has_own_lines && text[at - 1] == b'\n';
        let cut = |from: usize, to: usize| marks::lines(from as u64 + 1, to as u64) + "\n";
        let header = if start < header.len() { &[] } else { header };
        let in_header = header.find_iter("\n").count();
        let before = match start {
            _ if start == header.len() => String::new(),
            _ if is_between_lines(start) => cut(in_header, lines_before),
            _ => FROM_BEFORE.into(),
        };
        let after = match end {
            _ if end == text.len() => String::new(),
            _ if is_between_lines(end) => cut(lines_after, all_lines),
            _ if text[end - 1] == b'\n' => IN_NEXT.into(),
            _ => format!("\n{IN_NEXT}"),
        };
        let first = mark.first_line().as_bytes();
        let body = [first, header, before.as_bytes(), &text[start..end], after.as_bytes()];
        let piece = section.marked(mark, body.concat());
        let tokens = piece.tokens(format, counter)?;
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

/// The line that names the columns, if the section is a table. Each piece repeats it.
fn header<'a>(section: &Section, text: &'a [u8], counter: &mut dyn Count) -> Result<&'a [u8]> {
    let mut lines = text.lines_with_terminator();
    let is_table = match section.mark {
        // Only the rows of a table are indented under a first line such as `users[2]{id,name}:`.
        Some(Mark::Toon) => {
            lines.next().is_some_and(|it| it.ends_with(b"}:\n"))
                && lines.all(|it| it.starts_with(b" "))
        }
        Some(Mark::Excerpt | Mark::Outline) => false,
        _ => {
            let start = text[..text.len().min(1 << 16)].to_str_lossy();
            let start = Reader::of_bytes(section.place(), start.as_bytes());
            let how =
                shrink::Options { name: Some(section.place().as_ref()), ..Default::default() };
            shrink::shrink(&how, start, &mut |_| Ok(()), counter)?.kind == shrink::Kind::Csv
        }
    };
    // A name in quotes may have several lines.
    let mut is_quoted = false;
    let ends = |&byte: &u8| {
        is_quoted ^= byte == b'"';
        byte == b'\n' && !is_quoted
    };
    Ok(&text[..text.iter().position(ends).filter(|_| is_table).map_or(0, |at| at + 1)])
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
