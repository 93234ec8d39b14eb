//! Finding the files among a reply's prose.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;

use base::{Error, MaxBytes, Result, text};
use bstr::ByteSlice;
use format::NO_FINAL_NEWLINE;

use crate::element::Tag;
use crate::fence::Fence;
use crate::file::{Entry, File, Label, extension};
use crate::lines::{Fault, Line, Lines};
use crate::record;
use crate::title::Title;

/// The section in which a pack shows its names.
const TREE: &[u8] = b"(tree)";
/// A reply whose last line is the start of one of these, or starts one and stops, is cut off.
const OPENINGS: [&str; 6] =
    ["<!-- SECTION", "<!-- NO EOL", "<document", "<file", "{\"name\"", "``"];
/// Blocks in these show a session with the file, not the file.
const TRANSCRIPTS: [&str; 3] = ["console", "output", "shell-session"];

#[derive(Debug, Default)]
pub struct Reply<'a> {
    pub files: Vec<File<'a>>,
    /// The sections that have no text, each with its reason.
    pub skipped: Vec<(Vec<u8>, String)>,
    /// The first line of each fenced block that has no name.
    pub unnamed: Vec<usize>,
}

/// Fails if the reply is cut off, or if it is unclear where a file ends. `limit` is on the texts that
/// are only named as repeats, with which a short reply could fill a disk.
pub fn read<'a>(place: &OsStr, reply: &'a [u8], limit: MaxBytes) -> Result<Reply<'a>> {
    if reply.trim_ascii().contains(&b'\r') && !reply.trim_ascii().contains(&b'\n') {
        return Err(Error::at(place, "its lines end in CR alone").advise("make them end in LF"));
    }
    // A pack is read to the byte, so the guesses that a model's text needs must not touch one.
    let as_pack = Reader::new(reply, limit, true).read().ok().flatten();
    match as_pack {
        Some(pack) => Ok(pack),
        None => match Reader::new(reply, limit, false).read() {
            Ok(reply) => Ok(reply.unwrap_or_default()),
            Err(fault) => Err(fault.located(place)),
        },
    }
}

struct Reader<'a> {
    lines: Lines<'a>,
    /// Give up at anything that a pack would not have.
    expects_pack: bool,
    /// The bytes that repeats may still take.
    room: u64,
    reply: Reply<'a>,
    /// The index of the latest file of each name.
    latest: HashMap<Vec<u8>, usize>,
    /// A fence around whole sections that is still open.
    outer_fence: Option<Fence<'a>>,
    /// Likewise an element, and its word.
    outer_element: Option<(Line<'a>, &'a str)>,
}

impl<'a> Reader<'a> {
    fn new(reply: &'a [u8], limit: MaxBytes, expects_pack: bool) -> Self {
        let (lines, reply, latest) = (Lines::new(reply), Reply::default(), HashMap::new());
        Self {
            lines,
            expects_pack,
            room: limit.0,
            reply,
            latest,
            outer_fence: None,
            outer_element: None,
        }
    }

    fn read(mut self) -> Result<Option<Reply<'a>>, Fault> {
        let mut plain_heading = None;
        while let Some(line) = self.lines.next_filled() {
            if let Some(entry) = self.entry(line)? {
                self.add(entry, line)?;
            } else if self.expects_pack {
                return Ok(None);
            } else {
                self.pass_over(line)?;
                let is_plain = line.text.starts_with(b"=== ") && line.text.ends_with(b" ===");
                plain_heading = plain_heading.or(is_plain.then_some(line));
            }
        }
        let outer = self.outer_element.map(|(line, _)| line).or(self.outer_fence.map(|it| it.line));
        match (outer, plain_heading) {
            (Some(line), _) => Err(line.unclosed("what encloses the files")),
            (_, Some(line)) if self.reply.files.is_empty() => {
                Err(line.fault("the plain format does not show where a file ends; use another"))
            }
            _ => Ok(Some(self.reply)),
        }
    }

    /// Takes the section that starts on `line`, if one does.
    fn entry(&mut self, line: Line<'a>) -> Result<Option<Entry<'a>>, Fault> {
        if let Some((title, tag)) = Tag::of(line).and_then(|tag| Some((tag.title()?, tag))) {
            let mut entry = tag.entry(&title, line, &mut self.lines)?;
            if let (Entry::File(file), false) = (&mut entry, self.expects_pack) {
                unwrap_text(file);
            }
            return Ok(Some(entry));
        }
        let heading = line.text.strip_prefix(b"## ").and_then(|title| title.to_str().ok());
        if let Some(entry) = record::entry(line)?.or_else(|| Entry::of_marker(heading?)) {
            return Ok(Some(entry));
        }
        let mut lines = self.lines.clone();
        let Some((title, fence)) = self.titled_fence(line, &mut lines) else { return Ok(None) };
        let text = fence.text(&mut lines)?;
        if !self.expects_pack {
            let is_title =
                |line: Line| Title::of_line(line).is_some() || line.text.starts_with(b"## ");
            let ends_file = |line: Line| line.text == NO_FINAL_NEWLINE.trim_end().as_bytes();
            fence.check_end(&text, &lines, |line| is_title(line) || ends_file(line))?;
        }
        self.lines = lines;
        let label = match &*extension(&title.name) {
            "diff" | "patch" | "udiff" | "rej" | "toon" => title.label,
            _ if fence.is_in("diff") => Some(Label::Patch),
            _ if fence.is_in("toon") => Some(Label::Toon),
            _ => title.label,
        };
        let file = File::new(title.name, text, line.number);
        Ok(Some(Entry::File(File { label, lost_line_ends: fence.line.is_crlf, ..file })))
    }

    /// The fence on `line` or next after it in `lines`, if it holds a file.
    fn titled_fence(&self, line: Line<'a>, lines: &mut Lines<'a>) -> Option<(Title, Fence<'a>)> {
        if let Some(fence) = Fence::of(line) {
            return Some((Title::of_fence(&fence).filter(|_| !self.expects_pack)?, fence));
        }
        let fence = Fence::of(lines.next_filled()?)?;
        let (of_pack, of_line) = (Title::of_pack(line, &fence), Title::of_line(line));
        if self.expects_pack {
            // "## File: a.py" is not the heading of a pack, though it could be.
            let is_dressed = |heading: &Title, bare: &Title| {
                let holds =
                    |mark: &str| heading.name.contains_str([mark.as_bytes(), &bare.name].concat());
                ["`", "**", ": "].into_iter().any(holds)
            };
            let title = of_pack.filter(|it| !of_line.is_some_and(|bare| is_dressed(it, &bare)));
            return Some((title?, fence));
        }
        // Among prose, "## Usage" is no name, but a language that repeats the extension shows one.
        let title = match (Title::of_fence(&fence), of_line) {
            (Some(own), above) => {
                Title { label: own.label.or(above.and_then(|it| it.label)), ..own }
            }
            (None, above) => above.or(of_pack.filter(|_| !fence.info.is_empty()))?,
        };
        let language = fence.language();
        (!TRANSCRIPTS.contains(&&*language) || language == extension(&title.name))
            .then_some((title, fence))
    }

    fn add(&mut self, entry: Entry<'a>, line: Line) -> Result<(), Fault> {
        let file = match entry {
            Entry::Skipped { name, reason } => {
                self.reply.skipped.push((name, reason));
                return Ok(());
            }
            Entry::SameAs { name, first } => {
                let Some(&index) = self.latest.get(&first) else {
                    let first = text::excerpt(&first);
                    return Err(line.fault(format!("it repeats {first}, which is not above it")));
                };
                let room = self.room.checked_sub(self.reply.files[index].text.len() as u64);
                self.room = room.ok_or_else(|| {
                    line.fault("the repeats are together larger than the limit on input")
                })?;
                File { name, line: line.number, ..self.reply.files[index].clone() }
            }
            Entry::File(mut file) => {
                let mark = NO_FINAL_NEWLINE.trim_end().as_bytes();
                if self.lines.peek_filled().is_some_and(|next| next.text == mark) {
                    self.lines.next_filled();
                    file.text.to_mut().pop_if(|last| *last == b'\n');
                }
                file
            }
        };
        if file.name == TREE && self.reply.files.is_empty() {
            self.reply.skipped.push((file.name, "a list of the names".into()));
        } else {
            self.latest.insert(file.name.clone(), self.reply.files.len());
            self.reply.files.push(file);
        }
        Ok(())
    }

    /// Deals with a line that starts no section.
    fn pass_over(&mut self, line: Line<'a>) -> Result<(), Fault> {
        if let Some(fence) = Fence::of(line) {
            match self.outer_fence {
                Some(outer) if fence.info.is_empty() && outer.is_matched_by(&fence) => {
                    self.outer_fence = None;
                }
                None if self.is_before_section() => self.outer_fence = Some(fence),
                _ => {
                    fence.text(&mut self.lines)?;
                    self.reply.unnamed.push(line.number);
                }
            }
        } else if let Some(tag) = Tag::of(line) {
            match self.outer_element {
                Some((_, word)) if tag.is_closing && tag.word == word => self.outer_element = None,
                _ if tag.is_closing && tag.is_of_file() => {
                    return Err(line.fault("this ends a section that has no start, or no name"));
                }
                None if !tag.is_closing && !tag.is_empty_element() && tag.rest.is_empty() => {
                    self.outer_element = self.is_before_section().then_some((line, tag.word));
                }
                _ => {}
            }
        } else if self.lines.peek_filled().is_none() && is_unfinished(line) {
            return Err(line.unclosed("the section"));
        }
        Ok(())
    }

    /// Whether a section comes next, perhaps after the tags that open a wrapper.
    fn is_before_section(&self) -> bool {
        let mut lines = self.lines.clone();
        for _ in 0..3 {
            let Some(line) = lines.next_filled() else { break };
            match Tag::of(line) {
                Some(tag) if tag.title().is_some() => return true,
                Some(tag) if !tag.is_closing => {}
                _ if line.text.starts_with(b"<?xml") || line.text == b"[" => {}
                _ if matches!(record::entry(line), Ok(Some(_))) => return true,
                // A fence with no language could be the end of a block that only holds a name.
                _ => {
                    let is_fenced = |it: &Fence| !it.info.is_empty();
                    return Title::of_line(line).is_some()
                        && lines
                            .next_filled()
                            .and_then(Fence::of)
                            .is_some_and(|it| is_fenced(&it));
                }
            }
        }
        false
    }
}

/// Whether a reply that ends with `line` was about to give a file.
fn is_unfinished(line: Line) -> bool {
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

/// Takes off what models put around the text within a section: CDATA, or a fence.
fn unwrap_text(file: &mut File) {
    let trimmed = file.text.trim_ascii();
    if let Some(data) = trimmed.strip_prefix(b"<![CDATA[").and_then(|it| it.strip_suffix(b"]]>")) {
        let data = data.strip_prefix(b"\n").unwrap_or(data);
        let last_line = data.rfind_byte(b'\n').map_or(0, |newline| newline + 1);
        let end = if data[last_line..].trim_ascii().is_empty() { last_line } else { data.len() };
        file.text = data[..end].replace("]]]]><![CDATA[>", "]]>").into();
        return;
    }
    let mut lines = Lines::new(&file.text);
    let Some(fence) = lines.next_filled().and_then(Fence::of) else { return };
    let extension = extension(&file.name);
    if ["md", "markdown", "mdx"].contains(&&*extension) && !fence.is_in("markdown") {
        return;
    }
    if let (Ok(text), None) = (fence.text(&mut lines), lines.next_filled()) {
        if fence.is_in("diff") && !fence.is_in(&extension) {
            file.label = Some(Label::Patch);
        }
        file.text = Cow::Owned(text.into_owned());
    }
}
