//! What a reply's files would change in a directory. Nothing is written here.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use base::{At, Error, MaxBytes, Reader, Result, Watcher, text};
use bstr::ByteSlice;

use crate::file::{File, Label, Remedy};
use crate::title::without_range;
use crate::tree::Tree;
use crate::{partial, path};

#[derive(Debug)]
pub struct Plan<'a> {
    pub(crate) root: PathBuf,
    /// In the order of the reply. A file that would stay the same has none.
    pub changes: Vec<Change<'a>>,
}

#[derive(Debug)]
pub struct Change<'a> {
    /// Below the directory.
    pub path: Vec<u8>,
    pub(crate) old: Option<Old>,
    pub(crate) new: Cow<'a, [u8]>,
}

#[derive(Debug)]
pub struct Old {
    pub text: Vec<u8>,
    pub metadata: Metadata,
}

impl Change<'_> {
    pub fn is_new(&self) -> bool {
        self.old.is_none()
    }
}

/// Fails if any of `files` must not be written below `root`, which need not exist. The error names
/// the last of those, and `watcher` hears of the others. `limit` is on each file that is there.
pub fn plan<'a>(
    files: &'a [File],
    root: &Path,
    limit: MaxBytes,
    watcher: &Watcher,
) -> Result<Plan<'a>> {
    let real = root.ancestors().find_map(|it| Path::new(".").join(it).canonicalize().ok());
    if real.iter().flatten().chain(root).any(|part| path::is_git(part.as_bytes())) {
        return Err(Error::at(root, "nothing is written into .git"));
    }
    let tree = match Tree::open(root) {
        Err(error) if error.kind() == ErrorKind::NotFound && !root.as_os_str().is_empty() => None,
        opened => Some(opened.at(root)?),
    };
    let mut planner = Planner { tree, limit, watcher, taken: HashMap::new() };
    let (mut changes, mut refusal) = (Vec::new(), None);
    for file in files {
        match planner.change(file) {
            Ok(change) => changes.extend(change),
            Err(error) => {
                let error = error.suggest(Remedy::LeaveOut(file.name.clone()));
                refusal.replace(error).into_iter().for_each(|earlier| watcher.fail(earlier));
            }
        }
    }
    refusal.map_or(Ok(Plan { root: root.to_owned(), changes }), Err)
}

struct Planner<'a, 'w> {
    tree: Option<Tree>,
    limit: MaxBytes,
    watcher: &'w Watcher,
    /// The paths of the files so far, and with `None` those of their directories.
    taken: HashMap<Vec<u8>, Option<&'a File<'a>>>,
}

impl<'a> Planner<'a, '_> {
    fn change(&mut self, file: &'a File) -> Result<Option<Change<'a>>> {
        let refuse = |cause: &str| Error::at(file.place(), cause);
        let path =
            path::checked(&file.name).map_err(|cause| match path::leads_outside(&file.name) {
                true => refuse(cause).suggest(Remedy::StripPrefix),
                false => refuse(cause),
            })?;
        if !self.claim(&path, file)? {
            return Ok(None);
        }
        if file.label == Some(Label::Patch) {
            return Err(refuse("this is a patch, not the file").suggest(Remedy::TakePatch));
        }
        let old = self.old(&path, file)?;
        let old_text = old.as_ref().map(|old| &*old.text);
        let new: Cow<[u8]> = match old_text {
            Some(old) if file.lost_line_ends && is_crlf(old) => {
                file.text.replace("\r\n", "\n").replace("\n", "\r\n").into()
            }
            _ => Cow::Borrowed(&file.text),
        };
        if old_text == Some(&new) {
            return Ok(None);
        }
        let whole = without_range(&path).filter(|_| old.is_none());
        let has_whole = whole.is_some_and(|it| matches!(self.old(it, file), Ok(Some(_))));
        let reason =
            whole.map(|_| "a range of lines".into()).or_else(|| partial::reason(file, old_text));
        match reason {
            Some(reason) if old.is_some() || has_whole => {
                return Err(refuse(&format!("it is {reason}, and cannot replace the file")));
            }
            Some(reason) => self.watcher.warn(refuse(&format!(
                "it seems to be {reason}; it is new, so it is taken as it stands"
            ))),
            None => self.tell_side_effects(file, old_text.unwrap_or_default(), &new),
        }
        Ok(Some(Change { path, old, new }))
    }

    /// False if the reply has given the same file before.
    fn claim(&mut self, path: &[u8], file: &'a File) -> Result<bool> {
        let clash = || Error::at(file.place(), "the reply has one name for a file and a directory");
        match self.taken.get(path) {
            Some(Some(first)) if first.text == file.text => return Ok(false),
            Some(Some(first)) => {
                let lines = format!("lines {} and {}", first.line, file.line);
                return Err(Error::at(
                    file.place(),
                    format!("the reply has two texts for it, at {lines}"),
                ));
            }
            Some(None) => return Err(clash()),
            None => {}
        }
        for directory in path::directories(path) {
            if self.taken.entry(directory.to_vec()).or_default().is_some() {
                return Err(clash());
            }
        }
        self.taken.insert(path.to_vec(), Some(file));
        Ok(true)
    }

    fn old(&mut self, path: &[u8], file: &File) -> Result<Option<Old>> {
        let Some(tree) = &mut self.tree else { return Ok(None) };
        let Some(opened) = tree.file(path).at(file.place())? else { return Ok(None) };
        let metadata = opened.metadata().at(file.place())?;
        let text = Reader::of_sized(file.place(), opened, metadata.len()).whole(self.limit)?;
        Ok(Some(Old { text, metadata }))
    }

    /// Tells of changes that a model makes without meaning to.
    fn tell_side_effects(&self, file: &File, old: &[u8], new: &[u8]) {
        let effect = if new.trim_ascii().is_empty() && !old.trim_ascii().is_empty() {
            "it becomes empty"
        } else if is_crlf(old) && new.contains(&b'\n') && !is_crlf(new) {
            "its line ends change from CRLF to LF"
        } else if (text::is_utf16(old) || !old.is_utf8()) && new.is_utf8() {
            "its encoding changes to UTF-8"
        } else {
            return;
        };
        self.watcher.warn(Error::at(file.place(), effect));
    }
}

fn is_crlf(text: &[u8]) -> bool {
    text.lines_with_terminator().next().is_some_and(|line| line.ends_with(b"\r\n"))
}
