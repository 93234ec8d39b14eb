//! Unified diffs as models write them, and the `*** Begin Patch` form of Codex.
//!
//! Counts are wrong too often to go by, so a hunk ends where something else starts.

use bstr::ByteSlice;
use format::patch::{self, NO_FILE};

use crate::fence::Fence;
use crate::file::{Action, Content, Edit, File, Hunk};
use crate::lines::{Fault, Line, Lines};
use crate::search;

pub const BEGIN_PATCH: &[u8] = b"*** Begin Patch";
pub const END_PATCH: &[u8] = b"*** End Patch";
const GIT: &[u8] = b"diff --git ";

/// What ends the hunks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    /// Only the next file: all the text is a diff.
    Block,
    /// Also a paragraph.
    Prose,
    /// A line that starts with `***`.
    Codex,
}

/// Whether a file's header starts with `text`, which `lines` follow.
pub fn is_header(text: &[u8], lines: &Lines) -> bool {
    let has_next = |start: &[u8]| lines.clone().next().is_some_and(|it| it.text.starts_with(start));
    text.starts_with(GIT) || text.starts_with(b"--- ") && has_next(b"+++ ")
}

pub fn is_hunk_header(text: &[u8]) -> bool {
    matches!(text, [b'@', b'@'] | [b'@', b'@', b' ' | b'-' | b'@', ..])
}

/// Takes the file whose header starts on `first` from `lines`.
pub fn take_file(first: Line, lines: &mut Lines, setting: Setting) -> Result<File<'static>, Fault> {
    let (mut edit, mut names) = (Edit::default(), [Vec::new(), Vec::new()]);
    let (mut line, mut exact) = (first, [None, None]);
    loop {
        let after = |start: &str| line.text.strip_prefix(start.as_bytes());
        if let Some(both) = line.text.strip_prefix(GIT) {
            names = git_names(both);
        } else if let Some(old) = after("--- ") {
            let new = lines.next().and_then(|it| it.text.strip_prefix(b"+++ "));
            names = [old, new.unwrap_or_default()].map(name);
            break;
        } else if let Some(mode) = after("new file mode ").or(after("new mode ")) {
            if !mode.starts_with(b"100") {
                return Err(line.fault("only regular files are written"));
            }
            edit.is_executable = Some(mode == b"100755");
            if after("new file").is_some() {
                edit.action = Action::Create;
            }
        } else if after("deleted file").is_some() {
            edit.action = Action::Delete;
        } else if let Some(from) = after("rename from ") {
            exact[0] = Some(patch::unquoted(from));
        } else if let Some(to) = after("rename to ") {
            exact[1] = Some(patch::unquoted(to));
        } else if after("copy ").or(after("Binary files ")).or(after("GIT binary")).is_some() {
            return Err(
                line.fault("a diff that copies a file, or changes a binary one, is not read")
            );
        }
        let mut ahead = lines.clone();
        let words = ["index ", "old ", "new ", "deleted ", "similarity ", "dissimilarity "];
        let more = ["rename ", "copy ", "Binary files ", "GIT binary"];
        let Some(next) = ahead.next() else { break };
        let is_names = next.text.starts_with(b"--- ") && is_header(next.text, &ahead);
        if !is_names && !words.iter().chain(&more).any(|it| next.text.starts_with_str(it)) {
            break;
        }
        (line, *lines) = (next, ahead);
    }
    edit.hunks = take_hunks(first, lines, setting)?;

    let bare =
        |name: &[u8]| name.strip_prefix(b"a/").or(name.strip_prefix(b"b/")).map(<[u8]>::to_vec);
    let is_prefixed = names[0].starts_with(b"a/") && names[1].starts_with(b"b/");
    let [old, new] = names.each_ref().map(|name| bare(name).unwrap_or(name.clone()));
    let (name, mut other_names) = match exact {
        [Some(from), Some(to)] => {
            edit.action = Action::Rename(to);
            (from, Vec::new())
        }
        _ if old == NO_FILE.as_bytes() => {
            edit.action = Action::Create;
            (new, Vec::new())
        }
        _ if new == NO_FILE.as_bytes() => {
            edit.action = Action::Delete;
            (old, Vec::new())
        }
        _ if is_prefixed && old != new && edit.action == Action::Change => {
            edit.action = Action::Rename(new);
            (old, Vec::new())
        }
        _ if is_prefixed => (new, Vec::new()),
        // As after `diff -u a.py.orig a.py`, either name may be the file's.
        _ => (old, [new].into_iter().chain(names).collect()),
    };
    other_names.retain(|other| *other != name);
    other_names.dedup();
    if edit.hunks.is_empty() && edit.action == Action::Change && edit.is_executable.is_none() {
        return Err(first.fault("the diff has no hunk, so the reply seems to be cut off"));
    }
    Ok(File { other_names, ..File::new(name, first.number, Content::Edit(edit)) })
}

/// Models put a date or a remark after a name with spaces, where `diff` has a tab.
fn name(text: &[u8]) -> Vec<u8> {
    let name = patch::unquoted(text);
    let is_remark = |&at: &usize| {
        let is_date = matches!(&name[at + 1..], [b'0'..=b'9', _, _, _, b'-', _, _, b'-', ..]);
        is_date || matches!(&name[at + 1..], [b' ', ..] | [b'(', .., b')'])
    };
    let end = name.find_iter(" ").find(is_remark).filter(|_| !text.starts_with(b"\""));
    name[..end.unwrap_or(name.len())].to_vec()
}

fn git_names(both: &[u8]) -> [Vec<u8>; 2] {
    let middle = Some(both.len() / 2).filter(|&at| both[at..].starts_with(b" b/"));
    let space = middle.or(both.find(" b/")).or(both.find(" \"b/")).or(both.find(" "));
    let (old, new) = space.map_or((both, both), |at| both.split_at(at));
    [old, new].map(patch::unquoted)
}

/// Takes the files of the patch that `opening` starts from `lines`.
pub fn take_codex(opening: Line, lines: &mut Lines) -> Result<Vec<File<'static>>, Fault> {
    let mut files = Vec::new();
    loop {
        let line = lines.next_filled().ok_or_else(|| opening.unclosed("the patch"))?;
        let field = |line: Line, key: &str| {
            let value = line.text.strip_prefix(b"*** ")?.strip_prefix(key.as_bytes())?;
            Some(value.trim_ascii().to_vec())
        };
        let (name, mut action) = if line.text == END_PATCH {
            return Ok(files);
        } else if let Some(name) = field(line, "Add File:") {
            (name, Action::Create)
        } else if let Some(name) = field(line, "Delete File:") {
            (name, Action::Delete)
        } else if let Some(name) = field(line, "Update File:") {
            (name, Action::Change)
        } else {
            return Err(line.fault("expected *** Add File, Update File, Delete File or End Patch"));
        };
        if let Some(to) = lines.peek_filled().and_then(|next| field(next, "Move to:")) {
            lines.next_filled();
            action = Action::Rename(to);
        }
        let edit =
            Edit { action, hunks: take_hunks(opening, lines, Setting::Codex)?, ..Edit::default() };
        files.push(File::new(name, line.number, Content::Edit(edit)));
    }
}

/// Takes one file's hunks from `lines`. They are indented as `opening` is.
pub fn take_hunks(opening: Line, lines: &mut Lines, setting: Setting) -> Result<Vec<Hunk>, Fault> {
    let (mut hunks, mut open) = (Vec::new(), Open::default());
    let (mut follows_blank, mut diff_reaches) = (false, 0);
    loop {
        let mut ahead = lines.clone();
        let Some(line) = ahead.next() else { break };
        let text = opening.inner(&line);
        let starts_file = |text: &[u8], ahead: &Lines| {
            // A removed `-- a` and an added `++ b` look like a header, but no `@@` follows them.
            let has_hunk = || ahead.clone().nth(1).is_none_or(|it| it.text.starts_with(b"@@"));
            text.starts_with(GIT) || is_header(text, ahead) && (open.is_unused() || has_hunk())
        };
        let is_unsigned =
            !line.text.is_empty() && !matches!(text, [b' ' | b'-' | b'+' | b'\\', ..]);
        if setting == Setting::Codex && text.trim_ascii_end() == b"*** End of File" {
            open.hunk.is_at_end = true;
        } else if setting == Setting::Codex && text.starts_with(b"*** ")
            || setting != Setting::Codex && starts_file(text, &ahead)
        {
            break;
        } else if is_hunk_header(text.trim_ascii_end()) {
            // Codex narrows a place with several headers in a row.
            let outer = open.hunk.lines.is_empty().then(|| std::mem::take(&mut open.hunk.scopes));
            hunks.extend(std::mem::replace(&mut open, Open::new(line, outer)).close());
        } else if setting == Setting::Prose && is_unsigned && line.start >= diff_reaches {
            match next_change(opening, line, &ahead, follows_blank) {
                Some(offset) => diff_reaches = offset,
                None => break,
            }
            open.push(line, text);
        } else if text == b"-- "
            && ahead.peek_filled().is_some_and(|it| it.text[0].is_ascii_digit())
        {
            // The signature of `git format-patch`.
            break;
        } else if search::is_start(text.trim_ascii_end()) {
            return Err(line.fault("a SEARCH block starts within a diff"));
        } else {
            open.push(line, text);
        }
        (follows_blank, *lines) = (line.text.is_empty(), ahead);
    }
    // With no fence, only a last line that stops short of the counts shows a cut.
    let is_short = open.counts.is_some_and(|[_, new]| open.hunk.new_side().count() < new);
    let ends_in_change = open.hunk.lines.last().is_some_and(|(sign, _)| *sign != b' ');
    if setting == Setting::Prose
        && is_short
        && ends_in_change
        && lines.at == lines.all.len()
        && !lines.all.ends_with(b"\n")
    {
        return Err(opening.unclosed("the diff"));
    }
    hunks.extend(open.close());
    hunks.iter_mut().for_each(|hunk| hunk.follows_scopes = setting == Setting::Codex);
    Ok(hunks)
}

/// For a `line` with no sign in a diff that has no fence: the offset up to which the diff goes on,
/// or `None` if it has ended. To take prose for context only costs a refusal, but the opposite
/// mistake would apply half a hunk.
fn next_change(opening: Line, line: Line, later: &Lines, follows_blank: bool) -> Option<usize> {
    let ends_diff = |line: &Line| {
        line.indent <= opening.indent
            && (Fence::of(*line).is_some()
                || line.text == format!("</{}>", format::Reply::WRAPPER).as_bytes()
                || line.text == BEGIN_PATCH
                || search::is_start(line.text))
    };
    if ends_diff(&line) {
        return None;
    }
    let is_sentence = line.text.starts_with(b"**")
        || line.text.starts_with(b"#")
        || line.text[0].is_ascii_uppercase()
            && matches!(line.text, [.., b'.' | b':' | b'!' | b'?']);
    let mut later = later.clone();
    while let Some(next) = later.next() {
        let text = opening.inner(&next);
        if ends_diff(&next) || is_hunk_header(next.text) || is_header(text, &later) {
            break;
        }
        let is_bullet =
            matches!(text, [_, b' ', first, ..] if *first != b' ') || next.text == b"---";
        if matches!(text, [b'+' | b'-', ..]) && !(is_sentence && follows_blank && is_bullet) {
            return Some(next.start);
        }
    }
    (!follows_blank && !is_sentence).then_some(line.start)
}

/// The hunk that is being read.
#[derive(Default)]
struct Open {
    hunk: Hunk,
    counts: Option<[usize; 2]>,
    /// Whether `\ No newline` has followed the old side, and the new.
    unended: [bool; 2],
}

impl Open {
    fn new(header: Line, outer_scopes: Option<Vec<Vec<u8>>>) -> Self {
        let parsed = patch::Hunk::of_header(header.text);
        let rest = &header.text[2..];
        let heading = rest.split_once_str("@@").map_or(rest, |(_, heading)| heading).trim_ascii();
        let mut scopes = outer_scopes.unwrap_or_default();
        scopes.extend(heading.iter().any(u8::is_ascii_alphabetic).then(|| heading.to_vec()));
        let start = parsed.as_ref().map(|(it, _)| it.old.start);
        let hunk = Hunk { line: header.number, start, scopes, ..Hunk::default() };
        Self { hunk, counts: parsed.map(|(it, _)| [it.old.len(), it.new.len()]), ..Self::default() }
    }

    fn is_unused(&self) -> bool {
        self.hunk.line == 0
    }

    fn push(&mut self, line: Line, text: &[u8]) {
        if self.is_unused() {
            if line.text.is_empty() {
                return;
            }
            self.hunk.line = line.number;
        }
        match text {
            [b'\\', b' ', ..] => {
                let sign = self.hunk.lines.last().map_or(b' ', |(sign, _)| *sign);
                self.unended[0] |= sign != b'+';
                self.unended[1] |= sign != b'-';
            }
            [sign @ (b' ' | b'-' | b'+'), rest @ ..] => {
                self.hunk.lines.push((*sign, rest.to_vec()))
            }
            _ => self.hunk.lines.push((b' ', text.to_vec())),
        }
    }

    fn close(mut self) -> Option<Hunk> {
        let hunk = &mut self.hunk;
        let is_filled =
            |(sign, text): &(u8, Vec<u8>)| *sign != b' ' || !text.trim_ascii().is_empty();
        hunk.blank_tail =
            hunk.lines.split_off(hunk.lines.iter().rposition(is_filled).map_or(0, |at| at + 1));
        hunk.blank_tail
            .truncate(self.counts.map_or(0, |[old, _]| old.saturating_sub(hunk.old().count())));
        // Models sprinkle the remark about. It counts in a hunk that is right in all else.
        let counts = [hunk.old().count(), hunk.new_side().count()];
        if self.unended[0] != self.unended[1] && self.counts.is_none_or(|it| it == counts) {
            hunk.final_newline = Some(self.unended[0]);
        }
        (!hunk.lines.is_empty()).then_some(self.hunk)
    }
}
