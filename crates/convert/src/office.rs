//! Word, PowerPoint, OpenDocument, RTF and EPUB as Markdown.
//!
//! anydoc knows no raised or lowered text, and would turn 10⁴ into 104. So such text is put between
//! marks before anydoc sees it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use anydoc::{ConvertError, Format};
use memchr::memmem;
use quick_xml::events::{BytesStart, Event};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::faults::{ENCRYPTED, LARGEST, damaged};
use crate::workbook;

/// Characters that are reserved for a program's own use, and the tags that they become.
type Script = [(char, &'static str); 2];
const RAISED: Script = [('\u{fdd0}', "<sup>"), ('\u{fdd1}', "</sup>")];
const LOWERED: Script = [('\u{fdd2}', "<sub>"), ('\u{fdd3}', "</sub>")];

pub fn text(bytes: &[u8]) -> Result<String, String> {
    let is_ole = crate::Format::of(bytes) == Some(crate::Format::Ole);
    let (marked, format) = match Format::from_bytes(bytes) {
        Some(Format::Excel | Format::Ods) => return workbook::text(bytes),
        Some(Format::Rtf) => (marked_rtf(bytes), Format::Rtf),
        Some(format) => (marked_package(bytes).map_or(bytes.into(), Cow::from), format),
        // anydoc tells an encrypted file only when it is asked to read one.
        None if is_ole => (bytes.into(), Format::Docx),
        None => return Err("it is damaged, or a kind of document that cannot be read".to_owned()),
    };
    let mut text = anydoc::to_markdown_bytes(&marked, format).map_err(|error| match error {
        ConvertError::Encrypted => ENCRYPTED.to_owned(),
        ConvertError::ResourceLimit { limit, .. } => format!("it expands past a limit ({limit})"),
        _ if is_ole && format == Format::Docx => {
            "it is damaged, or no kind of document that can be read".to_owned()
        }
        error => damaged(error),
    })?;
    for [(open, opening), (close, closing)] in [RAISED, LOWERED] {
        if text.contains(open) {
            text = text
                .replace(&format!("{close}{open}"), "")
                .replace(open, opening)
                .replace(close, closing);
        }
    }
    Ok(with_carets(&text))
}

/// `10^4` for `10<sup>4</sup>`, wherever that is as clear.
pub fn with_carets(text: &str) -> String {
    let mut parts = text.split("<sup>");
    let mut out = parts.next().unwrap_or("").to_owned();
    for part in parts {
        let is_word =
            |it: &str| it.trim_start_matches(['-', '−']).chars().all(char::is_alphanumeric);
        match part.split_once("</sup>") {
            Some((word, rest)) if is_word(word) && !rest.starts_with(char::is_alphanumeric) => {
                out.extend(["^", word, rest])
            }
            _ => out.extend(["<sup>", part]),
        }
    }
    out
}

fn marked_rtf(bytes: &[u8]) -> Cow<'_, [u8]> {
    // The word that raises or lowers, any other control words, and then the text.
    const RUN: &str = r"(?-u)(\\(?:(super|up[1-9]\d*)|sub|dn[1-9]\d*)\b(?:\s*\\(?:[a-z]{2,}|[a-tv-z])-?\d*)* ?[\r\n]*)((?:[^\\{};]|\\'..|\\u-?\d+)+)";
    let runs = regex::bytes::Regex::new(RUN).expect("the pattern is fixed");
    runs.replace_all(bytes, |run: &regex::bytes::Captures| {
        let script = if run.get(2).is_some() { RAISED } else { LOWERED };
        let [open, close] = script.map(|(mark, _)| format!("{{\\uc0\\u{} }}", mark as u16 as i16));
        [&run[1], open.as_bytes(), &run[3], close.as_bytes()].concat()
    })
}

/// Nothing, if there is nothing to mark. What is wrong with a package is left to anydoc to say.
fn marked_package(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
    let mut names: Vec<String> = zip.file_names().map(str::to_owned).collect();
    names.sort_by_key(|name| !name.ends_with("styles.xml") && !name.ends_with(".css"));
    let (mut styles, mut marked) = (HashMap::new(), HashMap::new());
    let is_text = |name: &&String| {
        ["ml", ".htm", ".css"].iter().any(|it| name.ends_with(it))
            && !name.contains("/slideMaster")
            && !name.contains("/slideLayout")
    };
    for name in names.iter().filter(is_text) {
        let mut xml = Vec::new();
        zip.by_name(name).ok()?.take(LARGEST).read_to_end(&mut xml).ok()?;
        let clues = ["vertAlign", "baseline=", "position", "<su"];
        if name.ends_with(".css") {
            styles.extend(String::from_utf8_lossy(&xml).split('}').filter_map(script_class));
        } else if !styles.is_empty()
            || clues.iter().any(|clue| memmem::find(&xml, clue.as_bytes()).is_some())
        {
            marked.extend(marked_part(&xml, &mut styles).map(|part| (name, part)));
        }
    }
    if marked.is_empty() {
        return None;
    }
    let mut out = ZipWriter::new(Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for name in &names {
        match marked.get(name) {
            Some(part) => {
                out.start_file(name, stored).ok().and_then(|()| out.write_all(part).ok())?
            }
            None => out.raw_copy_file(zip.by_name(name).ok()?).ok()?,
        }
    }
    Some(out.finish().ok()?.into_inner())
}

/// `styles` has the names of those that raise or lower, and gains those that this part defines.
fn marked_part(xml: &[u8], styles: &mut HashMap<String, Script>) -> Option<Vec<u8>> {
    let mut reader = quick_xml::Reader::from_reader(xml);
    let (mut out, mut copied) = (Vec::new(), 0);
    let mut open: Vec<(BytesStart, Option<Script>)> = Vec::new();
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().ok()?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let (name, script) = (tag.local_name(), script_of(tag, styles));
                let is_inline = matches!(name.as_ref(), b"span" | b"sup" | b"sub");
                // A property belongs to the run or the style that holds it.
                let is_owner =
                    |it: &BytesStart| matches!(it.local_name().as_ref(), b"r" | b"p" | b"style");
                if let Some(script) = script.filter(|_| !is_inline)
                    && let Some((owner, its)) = open.iter_mut().rfind(|it| is_owner(&it.0))
                {
                    match (
                        owner.local_name().as_ref(),
                        attribute(owner, "styleId").or(attribute(owner, "name")),
                    ) {
                        (b"r", _) => *its = Some(script),
                        (b"style", Some(name)) => _ = styles.insert(name, script),
                        _ => {}
                    }
                }
                // Word's `t` holds the text of a run. Its other children hold instructions.
                let inherits =
                    is_inline || matches!(name.as_ref(), b"t" | b"a" | b"i" | b"em" | b"b");
                let inherited = open.last().and_then(|it| it.1).filter(|_| inherits);
                if let Event::Start(tag) = &event {
                    open.push((tag.clone(), script.filter(|_| is_inline).or(inherited)));
                }
            }
            Event::End(_) => _ = open.pop(),
            Event::Text(_) | Event::GeneralRef(_) => {
                let text = &xml[start..reader.buffer_position() as usize];
                if let Some((_, Some(script))) =
                    open.last().filter(|_| !text.trim_ascii().is_empty())
                {
                    let [before, after] = script.map(|(mark, _)| format!("&#{};", mark as u32));
                    out.extend(
                        [&xml[copied..start], before.as_bytes(), text, after.as_bytes()].concat(),
                    );
                    copied = start + text.len();
                }
            }
            Event::Eof => return (copied > 0).then(|| [&out, &xml[copied..]].concat()),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    let found = tag
        .attributes()
        .with_checks(false)
        .flatten()
        .find(|it| it.key.local_name().as_ref() == name.as_bytes());
    Some(String::from_utf8_lossy(&found?.value).into_owned())
}

/// The class that a rule of an EPUB's style sheet raises or lowers.
fn script_class(rule: &str) -> Option<(String, Script)> {
    let (selector, body) = rule.rsplit_once('{')?;
    let body: String = std::iter::once(";").chain(body.split_whitespace()).collect();
    let moves = |by: &str| body.contains(";position:relative") && body.contains(by);
    let script = match () {
        _ if body.contains(";vertical-align:super") || moves(";top:-") => RAISED,
        _ if body.contains(";vertical-align:sub") || moves(";top:0.") => LOWERED,
        _ => return None,
    };
    Some((selector.rsplit_once('.')?.1.trim().to_owned(), script))
}

fn script_of(tag: &BytesStart, styles: &HashMap<String, Script>) -> Option<Script> {
    let position = match tag.local_name().as_ref() {
        b"sup" => return Some(RAISED),
        b"sub" => return Some(LOWERED),
        b"rStyle" => return styles.get(&attribute(tag, "val")?).copied(),
        b"span" => {
            let names = attribute(tag, "style-name").or(attribute(tag, "class"))?;
            return names.split(' ').find_map(|name| styles.get(name).copied());
        }
        // In half points.
        b"position" => attribute(tag, "val").filter(|it| it.trim_start_matches('-') != "1")?,
        b"vertAlign" => attribute(tag, "val")?,
        b"rPr" => attribute(tag, "baseline")?,
        b"text-properties" => attribute(tag, "text-position")?,
        _ => return None,
    };
    match position.as_bytes() {
        [b's', b'u', b'p', ..] | [b'1'..=b'9', ..] => Some(RAISED),
        [b's', b'u', b'b', ..] | [b'-', ..] => Some(LOWERED),
        _ => None,
    }
}
