//! A diff as a list of sections: one for each file, and one for any text between files.

use std::ops::Range;

use format::patch::{self, Hunk};

#[derive(Default)]
pub struct Section {
    pub bytes: Range<usize>,
    pub first_line: u64,
    pub lines: u64,
    /// `None` for text such as a commit message.
    pub path: Option<String>,
    pub added: u64,
    pub removed: u64,
    pub is_binary: bool,
    /// Where each of its hunks starts in the text.
    pub hunks: Vec<usize>,
    /// Whether a `diff` line opened it, and its `---` line has yet to come.
    awaits_names: bool,
}

impl Section {
    /// All that comes before its first hunk.
    pub fn header(&self) -> Range<usize> {
        self.bytes.start..self.hunks.first().copied().unwrap_or(self.bytes.end)
    }
}

const HEADERS: &str = "index |old mode |new mode |new file |deleted file |similarity |\
    dissimilarity |rename |copy |mode |--- |+++ |Binary files |GIT binary patch|====|\\";

pub fn sections(text: &str) -> Result<Vec<Section>, String> {
    let mut sections: Vec<Section> = Vec::new();
    let mut section = Section { first_line: 1, ..Section::default() };
    // The lines that the hunk still owes to the old file and to the new. They tell a removed line
    // `-- x` from the start of the next file.
    let (mut old, mut new) = (0usize, 0usize);
    let mut is_combined = false;
    let mut lines = text.split_inclusive('\n').zip(1..).peekable();
    while let Some((whole, number)) = lines.next() {
        let line = whole.trim_end_matches(['\r', '\n']);
        // The path of the section that this line opens, if it opens one.
        let mut opened = None;
        if old > 0 || new > 0 {
            let (from_old, from_new) = match line.bytes().next() {
                // Editors strip the space from an empty line of context.
                Some(b' ') | None => (1, 1),
                Some(b'-') => (1, 0),
                Some(b'+') => (0, 1),
                Some(b'\\') => (0, 0),
                _ => return Err(format!("line {number} is within a hunk, and is no line of one")),
            };
            (old, new) = (old.saturating_sub(from_old), new.saturating_sub(from_new));
            section.added += u64::from(from_new > from_old);
            section.removed += u64::from(from_old > from_new);
        } else if let Some(names) =
            line.strip_prefix("diff -").or_else(|| line.strip_prefix("Index: "))
        {
            opened = Some(Some(last_name(names)));
            is_combined = names.starts_with("-c");
        } else if line.starts_with("--- ")
            && !is_combined
            && let Some(name) = lines.peek().and_then(|it| it.0.strip_prefix("+++ "))
        {
            let path = Some(path(if name.starts_with("/dev/null") { &line[4..] } else { name }));
            if section.path.is_some() && section.awaits_names {
                section.path = path;
            } else {
                opened = Some(path);
            }
        } else if section.path.is_some() {
            if let Some((hunk, _)) = Hunk::of_header(line.as_bytes()) {
                (old, new) = (hunk.old.len(), hunk.new.len());
                section.hunks.push(section.bytes.end);
                section.awaits_names = false;
            } else if line.starts_with("Binary files ") && section.hunks.is_empty()
                || line == "GIT binary patch"
            {
                section.is_binary = true;
            } else if is_combined && line.starts_with([' ', '+', '-', '@']) {
                let is_header = line.starts_with("--- ") || line.starts_with("+++ ");
                section.added += u64::from(!is_header && line.bytes().take(2).any(|it| it == b'+'));
                section.removed +=
                    u64::from(!is_header && line.bytes().take(2).any(|it| it == b'-'));
            } else if !(HEADERS.split('|').any(|it| line.starts_with(it))
                || section.is_binary && is_binary_data(line))
            {
                opened = Some(None);
            }
        }
        if let Some(path) = opened {
            let at = section.bytes.end;
            let next = Section {
                bytes: at..at,
                first_line: number,
                path,
                awaits_names: true,
                ..Section::default()
            };
            sections.push(std::mem::replace(&mut section, next));
        }
        section.bytes.end += whole.len();
        section.lines += 1;
    }
    sections.push(section);
    sections.retain(|section| section.lines > 0);
    if sections.iter().all(|section| section.path.is_none()) {
        return Err("it has no file header".to_owned());
    }
    Ok(sections)
}

fn is_binary_data(line: &str) -> bool {
    !line.contains(' ') || line.starts_with("literal ") || line.starts_with("delta ")
}

fn last_name(names: &str) -> String {
    let space = names.rfind(" b/").or_else(|| names.rfind(" \"b/")).or_else(|| names.rfind(' '));
    path(space.map_or(names, |at| &names[at + 1..]))
}

/// Without the directory that Git puts before it.
fn path(name: &str) -> String {
    let name = base::text::escaped(&patch::unquoted(name.as_bytes()));
    name.strip_prefix("b/").or_else(|| name.strip_prefix("a/")).unwrap_or(&name).to_owned()
}
