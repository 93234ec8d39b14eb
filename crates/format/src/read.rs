//! Reading a pack back. Each section's first line tells its format, so packs can be joined.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::{Error, Kind, Result, text};
use bstr::ByteSlice;
use hash::Digest;

use crate::names::{self, SAME_AS, SKIPPED};
use crate::write::{Body, Format, NO_FINAL_NEWLINE, Record};

const NOT_A_SECTION: &str = "expected the start of a section";

/// The remedy for a name that a pack does not have.
pub struct ListSections;

#[derive(Debug)]
pub struct Section<'a> {
    pub name: Vec<u8>,
    pub body: Body<'a>,
    pub format: Format,
    /// Of its first line, in the pack.
    pub offset: usize,
    /// Whether a field of its JSON says that the text is not the source.
    pub has_level: bool,
    pub flaw: Option<Flaw>,
}

/// Why a section's text may not be what was packed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    /// It has no end. Its text is all that follows.
    CutOff,
    Crlf,
    Plain,
    WrongSum,
}

/// Whether a text that starts with `head`, however short, may be a pack.
pub fn may_start_pack(head: &[u8]) -> bool {
    const BOM: &[u8] = "\u{feff}".as_bytes();
    let line = head.strip_prefix(BOM).unwrap_or(head).trim_ascii_start();
    let agrees = |opening: &str| line.iter().zip(opening.bytes()).all(|(ours, its)| *ours == its);
    BOM.starts_with(head)
        || ["<!-- SECTION", "<document", "## ", "===", "{\"name\":\""].into_iter().any(agrees)
}

/// Each section as far as it can be read. It ends with the offset and the cause if a line starts none.
pub fn sections(pack: &[u8]) -> impl Iterator<Item = Result<Section<'_>, (usize, &'static str)>> {
    let mut rest = pack.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pack);
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let (offset, line) = (pack.len() - rest.len(), take_line(&mut rest));
            if !line.trim_ascii().is_empty() {
                let section = section(line, offset, &mut rest).map_err(|cause| (offset, cause));
                return Some(section.inspect_err(|_| rest = &[]));
            }
        }
        None
    })
}

/// The sections of a pack that has no flaw.
pub fn read<'a>(place: &OsStr, pack: &'a [u8]) -> Result<Vec<Section<'a>>> {
    let flawless = |section: Section<'a>| {
        let cause = match section.flaw {
            None => return Ok(section),
            Some(Flaw::CutOff) => "the section has no end; the pack may be cut off",
            Some(Flaw::Crlf) => {
                "the pack's line ends have been changed to CRLF, so its bytes are not exact"
            }
            Some(Flaw::Plain) => "the plain format cannot be read back",
            Some(Flaw::WrongSum) => "the text does not match its sha256",
        };
        Err((section.offset, cause))
    };
    let all: Result<Vec<Section>, _> = sections(pack).map(|it| it.and_then(flawless)).collect();
    all.map_err(|(at, cause)| Error::in_text(place, text::line_and_column(pack, at).0, 1, cause))
}

/// The names that `extract` can give.
pub fn list(sections: &[Section], is_nul_separated: bool) -> Vec<u8> {
    let line = |(section, listed): (&Section, String)| match is_nul_separated {
        true => [&section.name[..], b"\0"].concat(),
        false => (listed + "\n").into_bytes(),
    };
    (sections.iter().zip(listed(sections)))
        .filter(|(section, _)| !matches!(section.body, Body::Skipped(_)))
        .flat_map(line)
        .collect()
}

fn listed(sections: &[Section]) -> Vec<String> {
    names::listed(sections.iter().map(|section| &*section.name))
}

/// The text of the section called `name`, as it is or as `list` shows it.
pub fn extract<'a>(sections: &'a [Section], name: &[u8]) -> Result<&'a [u8]> {
    let index = (sections.iter().position(|section| section.name == name))
        .or_else(|| listed(sections).iter().position(|listed| listed.as_bytes() == name));
    let found = index.and_then(|index| match &sections[index].body {
        Body::SameAs(first) => sections[..index].iter().rfind(|section| section.name == *first),
        _ => Some(&sections[index]),
    });
    let no = |cause: &str| Error::at(OsStr::from_bytes(name), cause).of_kind(Kind::No);
    match found.map(|section| &section.body) {
        Some(Body::Text(text)) => Ok(text),
        Some(Body::Skipped(reason)) => {
            Err(no(&format!("the section was skipped: {}", text::abridged(reason.as_bytes(), 200))))
        }
        _ => Err(no("no such section").suggest(ListSections)),
    }
}

fn take_line<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (line, later) = rest.split_once_str("\n").unwrap_or((rest, b""));
    *rest = later;
    line
}

fn section<'a>(
    line: &[u8],
    offset: usize,
    rest: &mut &'a [u8],
) -> Result<Section<'a>, &'static str> {
    if line.starts_with(b"{") {
        return from_record(line, offset);
    }
    let line = line.to_str().map_err(|_| NOT_A_SECTION)?;
    let (line, cr) = line.strip_suffix('\r').map_or((line, ""), |line| (line, "\r"));
    let (format, title, mut closing) = opening(line).ok_or(NOT_A_SECTION)?;
    let mut flaw = (format == Format::Plain).then_some(Flaw::Plain);
    flaw = flaw.or((!cr.is_empty()).then_some(Flaw::Crlf));
    if let Some((name, body)) = Body::of_marker(&title) {
        return Ok(Section { name, body, format, offset, has_level: false, flaw });
    }
    if format == Format::Markdown {
        closing = match take_line(rest).iter().take_while(|&&byte| byte == b'`').count() {
            0..3 => return Err("expected a fence below the heading"),
            length => "`".repeat(length),
        };
    }
    if format != Format::Plain {
        closing += cr;
    }
    let is_closing = |&at: &usize| {
        (at == 0 || rest[at - 1] == b'\n')
            && (format == Format::Plain
                || matches!(rest.get(at + closing.len()), None | Some(b'\n')))
    };
    let end = rest.find_iter(&closing).find(is_closing);
    let (mut text, mut later) = rest.split_at(end.unwrap_or(rest.len()));
    if format != Format::Plain {
        flaw = if end.is_none() { Some(Flaw::CutOff) } else { flaw };
        take_line(&mut later);
        let mut after_mark = later;
        if take_line(&mut after_mark).trim_ascii_end() == NO_FINAL_NEWLINE.trim_end().as_bytes() {
            (text, later) = (text.strip_suffix(b"\n").unwrap_or(text), after_mark);
        }
    }
    *rest = later;
    let (name, body) = (names::unescape(title.as_bytes()), Body::Text(text.into()));
    Ok(Section { name, body, format, offset, has_level: false, flaw })
}

/// An opening line's format, its title, and how the line starts that ends its section.
fn opening(line: &str) -> Option<(Format, String, String)> {
    if let Some(inside) = line.strip_prefix("<!-- SECTION") {
        let (_, title) = inside.strip_suffix(" -->")?.split_once(": ")?;
        return Some((Format::Sections, title.into(), format!("<!-- /SECTION{inside}")));
    }
    if line.starts_with("===") {
        let (rule, inside) = line.split_once(' ')?;
        let title = inside.strip_suffix(rule)?.strip_suffix(' ')?;
        return Some((Format::Plain, title.into(), "=== ".into()));
    }
    let Some(inside) = line.strip_prefix("<document") else {
        return Some((Format::Markdown, line.strip_prefix("## ")?.into(), String::new()));
    };
    let (tag, attributes) = inside.split_once(" path=\"")?;
    let title = match attributes.split('"').collect::<Vec<&str>>()[..] {
        [name, ">"] => name.to_owned(),
        [name, " skipped=", reason, "/>"] => [name, SKIPPED, reason].concat(),
        [name, " same-as=", first, "/>"] => [name, SAME_AS, first].concat(),
        _ => return None,
    };
    Some((Format::Xml, names::from_attribute(&title), format!("</document{tag}>")))
}

fn from_record(line: &[u8], offset: usize) -> Result<Section<'static>, &'static str> {
    const BAD: &str = "not a section's JSON; the pack may be cut off";
    let mut record: Record = serde_json::from_slice(line).map_err(|_| BAD)?;
    let (sum, has_level) =
        (record.sha256.take(), record.level.as_ref().is_some_and(|it| it != "whole"));
    let (name, body) = record.open().map_err(|_| BAD)?;
    let body = body.ok_or("the section has no text")?;
    let is_wrong = |sum| matches!(&body, Body::Text(text) if Digest::of(text).to_string() != sum);
    let flaw = sum.is_some_and(is_wrong).then_some(Flaw::WrongSum);
    Ok(Section { name, body, format: Format::Json, offset, has_level, flaw })
}
