//! Finding the files and edits among a reply's prose.

use std::collections::HashMap;
use std::ffi::OsStr;

use base::{Error, MaxBytes, Result, text};
use bstr::ByteSlice;
use document::Language;
use format::{Body, Format, Section, names};

use crate::diff::{self, Setting};
use crate::element::Tag;
use crate::fence::Fence;
use crate::file::{Content, Edit, File, Hunk, Label, Whole, language};
use crate::lines::{Fault, Line, Lines};
use crate::prose::{self, Prose, Stray};
use crate::section::{
    TRANSCRIPTS, as_pack, is_before_section, is_no_eol, is_unfinished, label_of, record,
    titled_fence, unwrap_text,
};
use crate::title::{Title, looks_like_path};
use crate::{loss, search, thoughts};

const NO_NAME: &str =
    "this looks like an edit, but names no file; put the file's path on the line above";

#[derive(Debug, Default)]
pub struct Reply<'a> {
    pub files: Vec<File<'a>>,
    /// The sections that have no text, each with its reason.
    pub skipped: Vec<(Vec<u8>, String)>,
    /// The first line of each fenced block that has no name, or only shows a part of an edited file.
    pub unnamed: Vec<usize>,
}

/// Fails if the reply is cut off, or if it is unclear where a file ends or what an edit is for.
/// `limit` is on the texts that are only named as repeats, with which a short reply could fill a disk.
pub fn read<'a>(place: &OsStr, reply: &'a [u8], limit: MaxBytes) -> Result<Reply<'a>> {
    if reply.trim_ascii().contains(&b'\r') && !reply.trim_ascii().contains(&b'\n') {
        return Err(Error::at(place, "its lines end in CR alone").advise("make them end in LF"));
    }
    let mut reader = Reader { room: limit.0, ..Reader::default() };
    // A pack is read to the byte, so the guesses that a model's text needs must not touch one.
    let read = match as_pack(reply) {
        Some(sections) => reader.read_pack(reply, sections),
        None => reader.read_prose(&mut Lines::new(reply)),
    };
    read.and_then(|()| reader.finish()).map_err(|fault| fault.located(place))
}

#[derive(Default)]
struct Reader<'a> {
    /// The bytes that repeats may still take.
    room: u64,
    reply: Reply<'a>,
    /// The index of the latest file of each name.
    latest: HashMap<Vec<u8>, usize>,
    prose: Prose,
    strays: Vec<Stray>,
    /// A fence around whole sections that is still open.
    outer_fence: Option<Fence<'a>>,
    /// Likewise an element, and its word.
    outer_element: Option<(Line<'a>, &'a str)>,
    /// Whether a line of `=======` has come outside any SEARCH block.
    has_loose_divider: bool,
}

impl<'a> Reader<'a> {
    fn read_pack(&mut self, pack: &[u8], sections: Vec<Section<'a>>) -> Result<(), Fault> {
        let (mut line, mut counted) = (1, 0);
        for Section { name, body, format, offset, has_level, .. } in sections {
            line += pack[counted..offset].find_iter("\n").count();
            counted = offset;
            let below = line + usize::from(format == Format::Markdown);
            // A pack may hold a patch to other files, which is then only a file.
            let is_file = format != Format::Markdown || name.to_str().is_ok_and(looks_like_path);
            let is_edit = |text: &[u8]| !is_file || diff_name(text).is_none_or(|it| it == name);
            if !matches!(&body, Body::Text(text) if is_edit(text) && self.edits(Some(&name), text, below, false)?)
            {
                self.add(name, body, has_level.then_some(Label::Part), line)?;
            }
        }
        Ok(())
    }

    fn read_prose(&mut self, lines: &mut Lines<'a>) -> Result<(), Fault> {
        let mut plain_heading = None;
        let room = self.room;
        while let Some(line) = lines.next_filled() {
            if thoughts::pass_over(line, lines)? {
                continue;
            } else if thoughts::ends_at(line) {
                *self = Self { room, ..Self::default() };
            } else if !self.section(line, lines)? && !self.edit(line, lines, Setting::Prose)? {
                self.pass_over(line, lines)?;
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
            _ => Ok(()),
        }
    }

    fn finish(mut self) -> Result<Reply<'a>, Fault> {
        let Reply { files, unnamed, .. } = &mut self.reply;
        unnamed.extend(prose::take_quotations(files));
        unnamed.sort_unstable();
        if let Some(line) = prose::taken_back(files) {
            let cause = "the prose above this edit takes back an edit to another file; give each change once";
            return Err(Fault { line, cause: cause.into() });
        }
        match prose::first_lost(&self.strays, files).filter(|_| !files.is_empty()) {
            Some(line) => Err(Fault { line, cause: NO_NAME.into() }),
            None => Ok(self.reply),
        }
    }

    /// Takes the section or the named block that starts on `line`, if one does.
    fn section(&mut self, line: Line<'a>, lines: &mut Lines<'a>) -> Result<bool, Fault> {
        let heading = line.text.strip_prefix(b"## ").and_then(|title| title.to_str().ok());
        let (mut below, mut is_diff) = (line.number, false);
        let (name, mut body, label);
        if let Some((title, tag)) = Tag::of(line).and_then(|tag| Some((tag.title()?, tag))) {
            (name, body) = tag.section(&title, line, lines)?;
            label = None;
            if let Body::Text(text) = &mut body {
                is_diff = unwrap_text(&name, text);
            }
        } else if let Some(found) = record(line)? {
            (name, body, label) = found;
        } else if let Some(marker) = heading.and_then(Body::of_marker) {
            (name, body, label) = (marker.0, marker.1, None);
        } else {
            let mut ahead = lines.clone();
            let Some((title, fence)) = titled_fence(line, &mut ahead) else { return Ok(false) };
            let text = fence.text(&mut ahead)?;
            if title.is_of_function_in(&text) {
                return Ok(false);
            }
            (*lines, below, is_diff) = (ahead, fence.line.number, fence.is_in("diff"));
            if self.edits(Some(&title.name), &text, below, is_diff)? {
                return Ok(true);
            }
            let is_title =
                |line: Line| Title::of_line(line).is_some() || line.text.starts_with(b"## ");
            fence.check_end(&text, lines, |line| is_title(line) || is_no_eol(line))?;
            label = title.label.or(label_of(&fence, &title.name));
            (name, body) = (title.name, Body::Text(text));
        }
        if let Body::Text(text) = &mut body {
            if lines.peek_filled().is_some_and(is_no_eol) {
                lines.next_filled();
                text.to_mut().pop_if(|last| *last == b'\n');
            }
            if self.edits(Some(&name), text, below, is_diff)? {
                return Ok(true);
            }
        }
        self.add(name, body, label, line.number).map(|()| true)
    }

    /// Takes the edits in a block that starts below line `below`, if it is one of edits.
    fn edits(
        &mut self,
        name: Option<&[u8]>,
        text: &[u8],
        below: usize,
        is_diff: bool,
    ) -> Result<bool, Fault> {
        let mut lines = Lines::below(below, text);
        let holds_patches = |name| language(name, b"") == Language::Diff || is_added_by_pack(name);
        let takes_diffs =
            name.is_none_or(|it| !holds_patches(it) || diff_name(text).is_some_and(|of| of == it));
        let starts_edit = |line: Line, later: &Lines| {
            search::is_start(line.text)
                || takes_diffs
                    && (line.text == diff::BEGIN_PATCH
                        || diff::is_header(line.text, later)
                        || diff::is_hunk_header(line.text) && line.indent == 0)
        };
        // The first line may be a file's name, or the command that takes the patch.
        let mut ahead = lines.clone();
        let is_at_top = ahead.next_filled().is_some_and(|first| {
            let leads = || {
                Title::of_line(first).or(Title::of_comment(first)).is_some()
                    || first.text.contains_str("<<")
            };
            starts_edit(first, &ahead)
                || leads() && ahead.next_filled().is_some_and(|second| starts_edit(second, &ahead))
        });
        let has_search = || lines.clone().any(|line| search::is_start(line.text));
        let is_diff = is_diff && takes_diffs;
        if name.is_some_and(is_added_by_pack)
            || !(is_at_top || is_diff || name.is_none() && has_search())
        {
            return Ok(false);
        }
        if let Some(name) = name {
            self.prose.title = Some(name.to_vec());
        }
        let (first, whole) = (self.reply.files.len(), lines.clone());
        while let Some(line) = lines.next_filled() {
            if !self.edit(line, &mut lines, Setting::Block)?
                && let Some(title) = Title::of_line(line).or(Title::of_comment(line))
                && !matches!(line.raw, [b'+' | b'-', ..])
            {
                self.prose.title = Some(title.name);
            }
        }
        if self.reply.files.len() == first {
            // A diff with no header of any kind.
            let Some(name) = name else { return Ok(false) };
            let opening =
                Line { text: b"", raw: b"", number: below, start: 0, indent: 0, is_crlf: false };
            self.prose.title = Some(name.to_vec());
            self.add_hunks(
                diff::take_hunks(opening, &mut whole.clone(), Setting::Block)?,
                opening,
            )?;
        }
        self.reply.files[first..].iter_mut().for_each(|file| file.block = below);
        Ok(true)
    }

    /// Takes the edit that starts on `line`, if one does.
    fn edit(&mut self, line: Line, lines: &mut Lines, setting: Setting) -> Result<bool, Fault> {
        if search::is_start(line.text) {
            self.has_loose_divider = false;
            self.add_hunks(vec![search::take(line, lines)?], line)?;
        } else if line.text == diff::BEGIN_PATCH {
            for file in diff::take_codex(line, lines)? {
                self.push(File { block: line.number, ..file });
            }
        } else if diff::is_header(line.text, lines) {
            self.push(diff::take_file(line, lines, setting)?);
        } else if diff::is_hunk_header(line.text) {
            lines.back_to(line);
            self.add_hunks(diff::take_hunks(line, lines, setting)?, line)?;
        } else if search::is_end(line.text)
            && (self.has_loose_divider || self.reply.files.is_empty())
        {
            return Err(line.fault("this ends a SEARCH block that has no start"));
        } else {
            self.has_loose_divider |= search::is_divider(line.text);
            return Ok(false);
        }
        Ok(true)
    }

    /// For hunks that have no header to name their file.
    fn add_hunks(&mut self, hunks: Vec<Hunk>, opening: Line) -> Result<(), Fault> {
        let mut names = self.prose.names(hunks.iter().all(|hunk| hunk.old().next().is_none()));
        if names.is_empty() {
            return Err(opening.fault(NO_NAME));
        }
        let content = Content::Edit(Edit { hunks, ..Edit::default() });
        let file = File::new(names.remove(0), opening.number, content);
        self.push(File { other_names: names, ..file });
        Ok(())
    }

    fn add(
        &mut self,
        name: Vec<u8>,
        body: Body<'a>,
        label: Option<Label>,
        line: usize,
    ) -> Result<(), Fault> {
        match body {
            Body::Skipped(reason) => self.reply.skipped.push((name, reason)),
            _ if is_added_by_pack(&name) => {
                self.reply.skipped.push((name, "it is not a file".into()))
            }
            Body::SameAs(first) => {
                let fault = |cause: String| Fault { line, cause };
                let first =
                    self.latest.get(&first).map(|&at| &self.reply.files[at]).ok_or_else(|| {
                        fault(format!(
                            "it repeats {}, which is not above it",
                            text::excerpt(&first)
                        ))
                    })?;
                let room = self
                    .room
                    .checked_sub(first.whole().map_or(u64::MAX, |it| it.text.len() as u64));
                self.room = room.ok_or_else(|| {
                    fault("the repeats are together larger than the limit on input".into())
                })?;
                self.push(File::new(name, line, first.content.clone()));
            }
            Body::Text(text) => {
                self.push(File::new(
                    name,
                    line,
                    Content::Whole(Whole { text, label, comment: None }),
                ));
            }
        }
        Ok(())
    }

    fn push(&mut self, mut file: File<'a>) {
        self.prose.settle(&mut file);
        self.latest.insert(file.name.clone(), self.reply.files.len());
        self.reply.files.push(file);
    }

    /// Deals with a line that starts neither a section nor an edit.
    fn pass_over(&mut self, line: Line<'a>, lines: &mut Lines<'a>) -> Result<(), Fault> {
        if let Some(fence) = Fence::of(line) {
            match self.outer_fence {
                Some(outer) if fence.info.is_empty() && outer.is_matched_by(&fence) => {
                    self.outer_fence = None;
                }
                None if is_before_section(lines) => self.outer_fence = Some(fence),
                _ => self.untitled_block(fence, lines)?,
            }
        } else if let Some(tag) = Tag::of(line) {
            let is_wrapper = tag.word == format::Reply::WRAPPER;
            match self.outer_element {
                Some((_, word)) if tag.is_closing && tag.word == word => self.outer_element = None,
                _ if tag.is_closing && tag.is_of_file() => {
                    return Err(line.fault("this ends a section that has no start, or no name"));
                }
                _ if tag.is_closing || tag.is_empty_element() || !tag.rest.is_empty() => {}
                _ if is_wrapper => self.outer_element = Some((line, tag.word)),
                None if is_before_section(lines) => self.outer_element = Some((line, tag.word)),
                _ => {}
            }
        } else if lines.peek_filled().is_none() && is_unfinished(line) {
            return Err(line.unclosed("the section"));
        } else if line.text.ends_with(format!("<{}>", format::Reply::WRAPPER).as_bytes()) {
            self.outer_element = Some((line, format::Reply::WRAPPER));
        } else {
            self.prose.hear(line);
        }
        Ok(())
    }

    /// Takes a block that neither its fence nor the line above names.
    fn untitled_block(&mut self, fence: Fence<'a>, lines: &mut Lines<'a>) -> Result<(), Fault> {
        let (text, line, is_diff) = (fence.text(lines)?, fence.line.number, fence.is_in("diff"));
        if self.edits(None, &text, line, is_diff)? {
            return Ok(());
        }
        let is_command = fence.is_in("sh") || TRANSCRIPTS.contains(&&*fence.language());
        let mut inside = Lines::new(&text);
        let first = inside.next().filter(|_| !is_diff);
        if let Some((title, first)) = first.and_then(|it| Some((Title::of_comment(it)?, it))) {
            fence.check_end(&text, lines, |line| Title::of_line(line).is_some())?;
            let (label, comment) =
                (title.label.or(label_of(&fence, &title.name)), first.raw.to_vec());
            let whole =
                Whole { text: text[inside.at..].to_vec().into(), label, comment: Some(comment) };
            self.push(File::new(title.name, line, Content::Whole(whole)));
            return Ok(());
        }
        let is_wrapped = self.outer_element.is_some_and(|(_, word)| word == format::Reply::WRAPPER);
        if is_diff {
            let changes =
                text.lines().filter_map(|it| it.strip_prefix(b"+").or(it.strip_prefix(b"-")));
            self.strays.push(Stray { line, text: bstr::join("\n", changes), is_doubtful: false });
        } else if !is_command {
            let is_doubtful = !is_wrapped && !self.prose.gives_an_order();
            let has_gap = || text.lines().any(|line| loss::GAP.is_match(line.trim_ascii()));
            if !is_doubtful || self.prose.hints_at_a_change() || has_gap() {
                self.strays.push(Stray { line, text: text.into_owned(), is_doubtful });
            }
        }
        self.prose.pass_block();
        self.reply.unnamed.push(line);
        Ok(())
    }
}

fn is_added_by_pack(name: &[u8]) -> bool {
    use names::{COMMITS, DIFF, QUESTION, REPLY, TREE};
    [TREE, DIFF, COMMITS, REPLY, QUESTION].iter().any(|it| it.as_bytes() == name)
}

/// The file of the diff that `text` starts with.
fn diff_name(text: &[u8]) -> Option<Vec<u8>> {
    let mut lines = Lines::new(text);
    let first = lines.next_filled().filter(|it| diff::is_header(it.text, &lines))?;
    Some(diff::take_file(first, &mut lines, Setting::Block).map_or(Vec::new(), |file| file.name))
}
