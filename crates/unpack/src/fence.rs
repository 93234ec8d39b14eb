//! Fenced blocks of Markdown.

use std::borrow::Cow;
use std::ffi::OsStr;

use base::Result;
use bstr::ByteSlice;
use document::Language;

use crate::lines::{Fault, Line, Lines};
use crate::search;
use crate::thoughts;

/// A line of three or more backticks or tildes.
#[derive(Clone, Copy)]
pub struct Fence<'a> {
    pub line: Line<'a>,
    run: &'a [u8],
    /// What follows the run.
    pub info: &'a [u8],
}

impl<'a> Fence<'a> {
    pub fn of(line: Line<'a>) -> Option<Self> {
        let mark = *line.text.first().filter(|mark| b"`~".contains(mark))?;
        let (run, info) =
            line.text.split_at(line.text.iter().take_while(|&&it| it == mark).count());
        // With more of the mark after it, the run opens a span within the line.
        let is_fence = run.len() >= 3 && !info.contains_str([mark; 3]) && !info.contains(&b'`');
        is_fence.then_some(Self { line, run, info: info.trim_ascii() })
    }

    /// The first word of the info, in lower case.
    pub fn language(&self) -> String {
        let mut words = self.info.split(|byte| b" \t:,{}".contains(byte));
        let word = words.find(|word| !word.is_empty()).unwrap_or_default();
        word.to_str_lossy().trim_start_matches('.').to_ascii_lowercase()
    }

    pub fn is_in(&self, language: &str) -> bool {
        let (ours, theirs) = (self.language(), language.to_ascii_lowercase());
        ours == theirs
            || Language::named(&ours).is_some_and(|it| Language::named(&theirs) == Some(it))
    }

    /// Whether `other` is long enough to end this one. One that is indented further is content, as
    /// is the context line of a patch to a Markdown file.
    pub fn is_matched_by(&self, other: &Fence) -> bool {
        other.run.starts_with(self.run) && other.line.indent <= self.line.indent
    }

    /// Takes the block's lines and its closing fence from `lines`.
    ///
    /// Models put fences within a fence of the same length. Unlike in CommonMark, one that names a
    /// language therefore opens an inner block, whose end is not the end of this one. Nor is
    /// a fence within a SEARCH/REPLACE block.
    pub fn text(&self, lines: &mut Lines<'a>) -> Result<Cow<'a, [u8]>, Fault> {
        let (all, start, mut depth) = (lines.all, lines.at, 1_usize);
        while let Some(line) = lines.next() {
            if search::is_start(line.text) {
                search::skip(lines);
            }
            // Models that write a diff sometimes give the reply's last line a space too.
            let is_last = |it: &Fence| {
                it.run == self.run && self.is_in("diff") && lines.peek_filled().is_none()
            };
            let Some(fence) = Fence::of(line).filter(|it| self.is_matched_by(it) || is_last(it))
            else {
                continue;
            };
            depth = if fence.info.is_empty() { depth - 1 } else { depth + 1 };
            if depth == 0 {
                return Ok(self.line.restore(self.unindent(&all[start..fence.line.start])));
            }
        }
        Err(self.line.unclosed("the fenced block"))
    }

    /// A block in a list is indented as its fence is.
    fn unindent(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if self.line.indent == 0 {
            return text.into();
        }
        let is_space = |byte: &&u8| b" \t".contains(byte);
        let bare = |line: &'a [u8]| {
            &line[line.iter().take(self.line.indent).take_while(is_space).count()..]
        };
        bstr::concat(text.lines_with_terminator().map(bare)).into()
    }

    /// Fails if the fence that ended `text` may as well have opened a block within it: it stands
    /// where an opening one would, and the next has no language. `lines` are those after it.
    pub fn check_end(
        &self,
        text: &[u8],
        lines: &Lines,
        is_title: impl Fn(Line) -> bool,
    ) -> Result<(), Fault> {
        let last = text.lines().next_back().map(<[u8]>::trim_ascii);
        let follows_lead_in = last.is_some_and(|it| it.is_empty() || it.ends_with(b":"));
        let precedes_text = lines.clone().next().is_some_and(|it| !it.text.is_empty());
        let mut before = None;
        for line in lines.clone().filter(|line| !line.text.is_empty()) {
            let Some(next) = Fence::of(line) else {
                before = Some(line);
                continue;
            };
            let is_bare = next.info.is_empty() && self.is_matched_by(&next);
            // What leads up to a block of its own has a colon or a blank line at its end.
            let is_led_up_to = before.is_none_or(|it| {
                is_title(it) || it.text.ends_with(b":") || it.number + 1 < line.number
            });
            if is_bare && !is_led_up_to && (follows_lead_in || precedes_text) {
                let cause = "the block seems to hold fences as long as its own, so its end is \
                    unclear; make its own two fences longer";
                return Err(self.line.fault(cause));
            }
            break;
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Block<'a> {
    pub text: Cow<'a, [u8]>,
    /// Of its opening fence, from 1.
    pub line: usize,
    pub is_diff: bool,
}

/// The fenced blocks of `reply` that are in `language`. It fails if the reply is cut off in any.
pub fn blocks<'a>(place: &OsStr, reply: &'a [u8], language: &str) -> Result<Vec<Block<'a>>> {
    let (mut lines, mut blocks) = (Lines::new(reply), Vec::new());
    while let Some(line) = lines.next() {
        let is_thought = thoughts::pass_over(line, &mut lines).map_err(|it| it.located(place))?;
        if thoughts::ends_at(line) {
            blocks.clear();
        }
        let Some(fence) = Fence::of(line).filter(|_| !is_thought) else { continue };
        let text = fence.text(&mut lines).map_err(|fault| fault.located(place))?;
        if fence.is_in(language) {
            if !fence.is_in("diff") {
                fence.check_end(&text, &lines, |_| false).map_err(|fault| fault.located(place))?;
            }
            blocks.push(Block { text, line: fence.line.number, is_diff: fence.is_in("diff") });
        }
    }
    Ok(blocks)
}
