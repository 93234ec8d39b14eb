//! Reading a pack back. Each section's first line tells its format, so packs can be joined.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use base::{Error, Kind, Result, text};
use base64::prelude::{BASE64_STANDARD, Engine};
use bstr::ByteSlice;
use bytes::Bytes;
use hash::Digest;

use crate::format::{NO_FINAL_NEWLINE, Record};
use crate::names::{self, SAME_AS, SKIPPED};
use crate::notice::Remedy;
use crate::section::{Body, Section};

pub fn sections(place: &OsStr, pack: Vec<u8>) -> Result<Vec<Section>> {
    let pack = &Bytes::from(pack);
    let mut rest = pack.strip_prefix("\u{feff}".as_bytes()).unwrap_or(pack);
    let mut sections = Vec::new();
    while !rest.is_empty() {
        let offset = pack.len() - rest.len();
        let line = take_line(&mut rest);
        if !line.trim_ascii().is_empty() {
            let locate = |cause: &str| {
                Error::in_text(place, text::line_and_column(pack, offset).0, 1, cause)
            };
            sections.push(section(pack, line, &mut rest).map_err(locate)?);
        }
    }
    Ok(sections)
}

/// The names that `extract` can give.
pub fn list(sections: &[Section], is_nul_separated: bool) -> Vec<u8> {
    let line = |(section, listed): (&Section, String)| match is_nul_separated {
        true => [&section.name[..], b"\0"].concat(),
        false => (listed + "\n").into_bytes(),
    };
    (sections.iter().zip(names::listed(sections)))
        .filter(|(section, _)| !matches!(section.body, Body::Skipped(_)))
        .flat_map(line)
        .collect()
}

/// The text of the section called `name`, as it is or as `list` shows it.
pub fn extract<'a>(sections: &'a [Section], name: &[u8]) -> Result<&'a [u8]> {
    let index = (sections.iter().position(|section| section.name == name))
        .or_else(|| names::listed(sections).iter().position(|listed| listed.as_bytes() == name));
    let found = index.and_then(|index| match &sections[index].body {
        // The nearest: in joined packs, an earlier one may have another text under that name.
        Body::SameAs(first) => sections[..index].iter().rfind(|section| section.name == *first),
        _ => Some(&sections[index]),
    });
    let no = |cause: &str| Error::at(OsStr::from_bytes(name), cause).of_kind(Kind::No);
    match found.map(|section| &section.body) {
        Some(Body::Text(text)) => Ok(text),
        Some(Body::Skipped(reason)) => {
            Err(no(&format!("the section was skipped: {}", text::abridged(reason.as_bytes(), 200))))
        }
        _ => Err(no("no such section").suggest(Remedy::ListSections)),
    }
}

fn take_line<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let (line, later) = rest.split_once_str("\n").unwrap_or((rest, b""));
    *rest = later;
    line
}

const NOT_A_SECTION: &str = "expected the start of a section; the plain format cannot be read back";

/// `rest` is a part of `pack`, which the section shares.
fn section(pack: &Bytes, line: &[u8], rest: &mut &[u8]) -> Result<Section, &'static str> {
    if line.starts_with(b"{") {
        return from_record(line);
    }
    if line.ends_with(b"\r") {
        return Err("the pack's line ends have been changed to CRLF, so its bytes are not exact");
    }
    let line = line.to_str().map_err(|_| NOT_A_SECTION)?;
    let (title, closing) = opening(line).ok_or(NOT_A_SECTION)?;
    let section = |name: &str, body| Section::new(names::unescape(name.as_bytes()), body);
    if let Some((name, first)) = title.split_once(SAME_AS) {
        return Ok(section(name, Body::SameAs(names::unescape(first.as_bytes()))));
    }
    if let Some((name, reason)) = title.split_once(SKIPPED) {
        return Ok(section(name, Body::Skipped(reason.into())));
    }
    let closing = match closing {
        Some(closing) => closing,
        None => match take_line(rest).iter().take_while(|&&byte| byte == b'`').count() {
            0..3 => return Err("expected a fence below the heading"),
            length => "`".repeat(length),
        },
    };
    let is_closing = |&at: &usize| {
        (at == 0 || rest[at - 1] == b'\n')
            && matches!(rest.get(at + closing.len()), None | Some(b'\n'))
    };
    let end = rest
        .find_iter(&closing)
        .find(is_closing)
        .ok_or("the section has no end; the pack may be cut off")?;
    let (mut text, mut later) = rest.split_at(end);
    take_line(&mut later);
    let mut after_mark = later;
    if take_line(&mut after_mark) == NO_FINAL_NEWLINE.trim_end().as_bytes() {
        (text, later) = (text.strip_suffix(b"\n").unwrap_or(text), after_mark);
    }
    *rest = later;
    Ok(section(&title, Body::text(pack.slice_ref(text))))
}

/// An opening line's title, and its closing line. In Markdown that is given by the next line.
fn opening(line: &str) -> Option<(String, Option<String>)> {
    if let Some(inside) = line.strip_prefix("<!-- SECTION") {
        let (_, title) = inside.strip_suffix(" -->")?.split_once(": ")?;
        return Some((title.into(), Some(format!("<!-- /SECTION{inside}"))));
    }
    let Some(inside) = line.strip_prefix("<document") else {
        return Some((line.strip_prefix("## ")?.into(), None));
    };
    let (tag, attributes) = inside.split_once(" path=\"")?;
    let title = match attributes.split('"').collect::<Vec<&str>>()[..] {
        [name, ">"] => name.to_owned(),
        [name, " skipped=", reason, "/>"] => [name, SKIPPED, reason].concat(),
        [name, " same-as=", first, "/>"] => [name, SAME_AS, first].concat(),
        _ => return None,
    };
    Some((names::from_attribute(&title), Some(format!("</document{tag}>"))))
}

fn from_record(line: &[u8]) -> Result<Section, &'static str> {
    let record: Record = serde_json::from_slice(line)
        .map_err(|_| "not a section's JSON; the pack may be cut off")?;
    let bytes = |plain: Option<Cow<str>>, base64: Option<String>| {
        let decoded = base64.and_then(|base64| BASE64_STANDARD.decode(base64).ok());
        decoded.or(plain.map(|plain| plain.into_owned().into_bytes()))
    };
    let body = match (
        bytes(record.text, record.text_base64),
        bytes(record.same_as, record.same_as_base64),
        record.skipped,
    ) {
        (Some(text), ..)
            if record.sha256.is_some_and(|sum| sum != Digest::of(&text).to_string()) =>
        {
            return Err("the text does not match its sha256");
        }
        (Some(text), ..) => Body::text(text),
        (_, Some(first), _) => Body::SameAs(first),
        (.., Some(reason)) => Body::Skipped(reason.into()),
        _ => return Err("the section has no text"),
    };
    Ok(Section::new(bytes(Some(record.name), record.name_base64).unwrap_or_default(), body))
}
