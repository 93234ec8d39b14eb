//! How a file's section starts and ends in a reply, whatever its form.

use std::borrow::Cow;

use bstr::ByteSlice;
use document::Language;
use format::{Body, Flaw, Format, NO_FINAL_NEWLINE, Record, Section};

use crate::element::Tag;
use crate::fence::Fence;
use crate::file::{Label, extension, language};
use crate::lines::{Fault, Line, Lines};
use crate::title::{Title, looks_like_path};

/// A reply whose last line is the start of one of these, or starts one and stops, is cut off.
const OPENINGS: [&str; 8] = [
    "<!-- SECTION",
    "<!-- NO EOL",
    "<document",
    "<file",
    "<edits",
    "<<<<<<< SEARCH",
    "{\"name\"",
    "``",
];
/// Blocks in these show a session with the file, not the file.
pub const TRANSCRIPTS: [&str; 3] = ["console", "output", "shell-session"];

/// The sections of `reply`, if `ctx-pack` could have written it. A sum is not checked, since a model
/// that changes a text cannot work out a new one.
pub fn as_pack(reply: &[u8]) -> Option<Vec<Section<'_>>> {
    let is_as_packed = |section: &Section| {
        let mut lines = Lines::new(&reply[section.offset..]);
        let (Some(heading), Body::Text(_)) = (lines.next(), &section.body) else { return true };
        match section.format {
            Format::Json => record(heading).is_ok_and(|it| it.is_some()),
            Format::Markdown => {
                // "## File: a.py" is not the heading of a pack, though it could be.
                let is_dressed = |bare: Title| {
                    let holds = |mark: &str| {
                        section.name.contains_str([mark.as_bytes(), &bare.name].concat())
                    };
                    ["`", "**", ": "].into_iter().any(holds)
                };
                lines
                    .next()
                    .and_then(Fence::of)
                    .and_then(|it| Title::of_pack(heading, &it))
                    .is_some()
                    && !Title::of_line(heading).is_some_and(is_dressed)
            }
            // A pack changes its delimiters if the text has their like.
            _ => Tag::of(heading).is_some_and(|tag| tag.section("", heading, &mut lines).is_ok()),
        }
    };
    let is_sound =
        |it: &Section| matches!(it.flaw, None | Some(Flaw::WrongSum)) && is_as_packed(it);
    format::sections(reply).map(|section| section.ok().filter(is_sound)).collect()
}

pub fn is_no_eol(line: Line) -> bool {
    line.text == NO_FINAL_NEWLINE.trim_end().as_bytes()
}

pub fn label_of(fence: &Fence, name: &[u8]) -> Option<Label> {
    let is_toon = fence.is_in("toon") && extension(name) != "toon";
    is_toon.then_some(Label::Toon).or(fence.is_in("sh").then_some(Label::Shell))
}

/// A section's name, its body and what is said of it.
type Labelled = (Vec<u8>, Body<'static>, Option<Label>);

/// The section on a line of JSON, or `None` if that is other JSON or none at all.
pub fn record(line: Line) -> Result<Option<Labelled>, Fault> {
    let json = line.text.strip_suffix(b",").unwrap_or(line.text);
    if !json.starts_with(b"{") || !json.contains_str("\"name\"") {
        return Ok(None);
    }
    let record: Record = match serde_json::from_slice(json) {
        Ok(record) => record,
        Err(error) if error.is_eof() => return Err(line.unclosed("the line of JSON")),
        Err(error) if error.is_syntax() && json.contains_str("\"text\"") => {
            return Err(line.fault(format!("the JSON is not valid at column {}", error.column())));
        }
        Err(_) => return Ok(None),
    };
    let is_file = record.sha256.is_some()
        || record.bytes.is_some()
        || looks_like_path(&record.name.replace(' ', "_"));
    let label = record.level.as_ref().is_some_and(|it| it != "whole").then_some(Label::Part);
    let (name, body) = record.open().map_err(|_| line.fault("the base64 is not valid"))?;
    let body = body.filter(|body| is_file || !matches!(body, Body::Text(_)));
    Ok(body.map(|body| (name, body, label)))
}

/// The fence on `line` or next after it in `lines`, if it has a file's name.
pub fn titled_fence<'a>(line: Line<'a>, lines: &mut Lines<'a>) -> Option<(Title, Fence<'a>)> {
    if let Some(fence) = Fence::of(line) {
        return Some((Title::of_fence(&fence)?, fence));
    }
    let fence = Fence::of(lines.next_filled()?)?;
    // Among prose, "## Usage" is no name, but a language that repeats the extension shows one.
    let title = match (Title::of_fence(&fence), Title::of_line(line)) {
        (Some(own), above) => Title { label: own.label.or(above.and_then(|it| it.label)), ..own },
        (None, above) => {
            above.or(Title::of_pack(line, &fence).filter(|_| !fence.info.is_empty()))?
        }
    };
    let language = fence.language();
    (!TRANSCRIPTS.contains(&&*language) || language == extension(&title.name))
        .then_some((title, fence))
}

/// Whether a section comes next, perhaps after the tags that open a wrapper.
pub fn is_before_section(lines: &Lines) -> bool {
    let mut lines = lines.clone();
    for _ in 0..3 {
        let Some(line) = lines.next_filled() else { break };
        match Tag::of(line) {
            Some(tag)
                if tag.title().is_some()
                    || tag.word == format::Reply::WRAPPER && !tag.is_closing =>
            {
                return true;
            }
            Some(tag) if !tag.is_closing => {}
            _ if line.text.starts_with(b"<?xml") || line.text == b"[" => {}
            _ if matches!(record(line), Ok(Some(_))) => return true,
            // A fence with no language could be the end of a block that only holds a name.
            _ => {
                let is_fenced = |it: &Fence| !it.info.is_empty();
                return Title::of_line(line).is_some()
                    && lines.next_filled().and_then(Fence::of).is_some_and(|it| is_fenced(&it));
            }
        }
    }
    false
}

/// Whether a reply that ends with `line` was about to give a file.
pub fn is_unfinished(line: Line) -> bool {
    let is_part_of = |opening: &&str| {
        opening.as_bytes().starts_with(line.text)
            || line.text.starts_with(opening.as_bytes())
                && !line.text.ends_with(b">")
                && opening.starts_with('<')
    };
    let is_heading = line.text.starts_with(b"#")
        && matches!(line.text.trim_start_with(|c| c == '#'), [] | [b' ', ..]);
    let is_dressed = line.text.starts_with(b"**") || line.text.ends_with(b":");
    is_heading || OPENINGS.iter().any(is_part_of) || is_dressed && Title::of_line(line).is_some()
}

/// Takes off what models put around the text within a section: CDATA, or a fence. Says whether that
/// was the fence of a diff.
pub fn unwrap_text(name: &[u8], text: &mut Cow<[u8]>) -> bool {
    let trimmed = text.trim_ascii();
    if let Some(data) = trimmed.strip_prefix(b"<![CDATA[").and_then(|it| it.strip_suffix(b"]]>")) {
        let data = data.strip_prefix(b"\n").unwrap_or(data);
        let last_line = data.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = if data[last_line..].trim_ascii().is_empty() { last_line } else { data.len() };
        *text = data[..end].replace("]]]]><![CDATA[>", "]]>").into();
        return false;
    }
    let mut lines = Lines::new(text);
    let Some(fence) = lines.next_filled().and_then(Fence::of) else { return false };
    let is_diff = fence.is_in("diff");
    if language(name, b"") == Language::Markdown && !fence.is_in("markdown") && !is_diff {
        return false;
    }
    let (Ok(inside), None) = (fence.text(&mut lines), lines.next_filled()) else { return false };
    *text = Cow::Owned(inside.into_owned());
    is_diff
}
