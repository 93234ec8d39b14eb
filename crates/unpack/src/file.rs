//! What a reply gives for one file: its whole text, or an edit.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use document::Language;
use similar::{Algorithm, ChangeTag};

/// The ways out that errors suggest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Go on without the file of this name.
    LeaveOut(Vec<u8>),
    /// Take a leading directory off the names.
    StripPrefix,
    /// Write a text that may lose something.
    Force,
    /// Ask for a block by its language.
    Fence,
}

#[derive(Clone, Debug)]
pub struct File<'a> {
    /// Not yet checked: it may be absolute, or lead upwards.
    pub name: Vec<u8>,
    /// Other files that an edit may mean.
    pub(crate) other_names: Vec<Vec<u8>>,
    /// Of the reply, from 1.
    pub line: usize,
    /// The line on which its block starts, which may hold more files.
    pub block: usize,
    pub(crate) content: Content<'a>,
}

#[derive(Clone, Debug)]
pub enum Content<'a> {
    Whole(Whole<'a>),
    Edit(Edit),
}

#[derive(Clone, Debug, Default)]
pub struct Whole<'a> {
    pub text: Cow<'a, [u8]>,
    pub label: Option<Label>,
    /// The comment that named it, which `text` is without.
    pub comment: Option<Vec<u8>>,
}

/// What a title, a fence or a field says of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    Part,
    Toon,
    Shell,
}

#[derive(Clone, Debug, Default)]
pub struct Edit {
    pub action: Action,
    pub hunks: Vec<Hunk>,
    pub is_executable: Option<bool>,
    /// The prose above it takes back what came before.
    pub revises: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Action {
    #[default]
    Change,
    Create,
    Delete,
    Rename(Vec<u8>),
}

/// A change to one run of lines.
#[derive(Clone, Debug, Default)]
pub struct Hunk {
    /// Each with its sign, which is a space, `-` or `+`, and without its newline.
    pub lines: Vec<(u8, Vec<u8>)>,
    /// Blank lines of context after those. They may only be the space below a diff.
    pub blank_tail: Vec<(u8, Vec<u8>)>,
    /// Of the reply, from 1.
    pub line: usize,
    /// The index in the file at which it claims to start.
    pub start: Option<usize>,
    /// The first lines of the definitions that it claims to lie in.
    pub scopes: Vec<Vec<u8>>,
    /// In Codex's form they are more than a hint: it must come after them.
    pub follows_scopes: bool,
    pub is_at_end: bool,
    /// Whether the file is to end in a newline, if the hunk changes that.
    pub final_newline: Option<bool>,
    /// A SEARCH/REPLACE block, whose signs are our own reckoning.
    pub is_search: bool,
    /// Its lines have been moved to the file's indentation.
    pub is_shifted: bool,
}

impl Hunk {
    /// The lines that both sides share become context.
    pub fn between(old: &[&[u8]], new: &[&[u8]]) -> Vec<(u8, Vec<u8>)> {
        let deadline = std::time::Instant::now() + format::patch::PATIENCE;
        let ops = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline));
        let sign = |tag| match tag {
            ChangeTag::Equal => b' ',
            ChangeTag::Delete => b'-',
            ChangeTag::Insert => b'+',
        };
        let changes = ops.iter().flat_map(|op| op.iter_changes(old, new));
        changes.map(|change| (sign(change.tag()), change.value().to_vec())).collect()
    }

    /// The lines that it expects in the file.
    pub fn old(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.lines.iter().filter(|(sign, _)| *sign != b'+').map(|(_, line)| &**line)
    }

    /// The lines that it leaves there.
    pub fn new_side(&self) -> impl Iterator<Item = &[u8]> + Clone {
        self.lines.iter().filter(|(sign, _)| *sign != b'-').map(|(_, line)| &**line)
    }

    pub fn signed(&self, sign: u8) -> impl Iterator<Item = &[u8]> + Clone {
        self.lines.iter().filter(move |line| line.0 == sign).map(|(_, line)| &**line)
    }

    pub fn changes_nothing(&self) -> bool {
        self.final_newline.is_none() && self.old().eq(self.new_side())
    }
}

impl<'a> File<'a> {
    pub(crate) fn new(name: Vec<u8>, line: usize, content: Content<'a>) -> Self {
        Self { name, other_names: Vec::new(), line, block: line, content }
    }

    /// Its name, for a message.
    pub fn place(&self) -> &OsStr {
        OsStr::from_bytes(&self.name)
    }

    pub(crate) fn edit(&self) -> Option<&Edit> {
        match &self.content {
            Content::Edit(edit) => Some(edit),
            Content::Whole(_) => None,
        }
    }

    pub(crate) fn whole(&self) -> Option<&Whole<'a>> {
        match &self.content {
            Content::Whole(whole) => Some(whole),
            Content::Edit(_) => None,
        }
    }

    pub fn is_edit(&self) -> bool {
        self.edit().is_some()
    }

    /// Whether `directory` has no file by any of its names.
    pub fn is_missing_from(&self, directory: &Path) -> bool {
        let mut names = self.other_names.iter().chain([&self.name]);
        !names.any(|name| directory.join(OsStr::from_bytes(name)).exists())
    }

    pub fn creates(&self) -> bool {
        self.edit().is_some_and(|edit| edit.action == Action::Create)
    }

    pub fn new_name(&self) -> Option<&[u8]> {
        match &self.edit()?.action {
            Action::Rename(to) => Some(to),
            _ => None,
        }
    }

    /// Whether it may touch `path` or something below it.
    pub fn is_below(&self, path: &Path) -> bool {
        let names = self.other_names.iter().chain([&self.name]).map(|name| &**name);
        names.chain(self.new_name()).any(|name| below(name, path).is_some())
    }

    /// Takes `directory` off each of its names that starts with it.
    pub fn strip_prefix(&mut self, directory: &Path) {
        let new_name = match &mut self.content {
            Content::Edit(Edit { action: Action::Rename(to), .. }) => Some(to),
            _ => None,
        };
        for name in self.other_names.iter_mut().chain([&mut self.name]).chain(new_name) {
            if let Some(rest) = below(name, directory) {
                *name = rest.as_os_str().as_bytes().to_vec();
            }
        }
    }
}

fn below<'a>(name: &'a [u8], start: &Path) -> Option<&'a Path> {
    fn bare(path: &Path) -> &Path {
        path.strip_prefix(".").unwrap_or(path)
    }
    bare(Path::new(OsStr::from_bytes(name))).strip_prefix(bare(start)).ok()
}

/// The language of the file that is called `name` and starts with `text`.
pub fn language(name: &[u8], text: &[u8]) -> Language {
    Language::of(&String::from_utf8_lossy(name), text)
}

/// In lower case, and empty if there is none.
pub fn extension(name: &[u8]) -> String {
    let extension = Path::new(OsStr::from_bytes(name)).extension();
    extension.unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
