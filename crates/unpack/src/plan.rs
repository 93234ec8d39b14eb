//! What a reply would change in a directory. Nothing is written here.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use base::{At, Error, Result, Watcher};
use bstr::ByteSlice;
use format::patch;

use crate::file::{Action, File, Hunk, Remedy};
use crate::target::{Old, Options, Refusal, Refused, Target, at};
use crate::title::without_range;
use crate::tree::Tree;
use crate::{loss, path};

#[derive(Debug)]
pub struct Plan {
    pub(crate) root: PathBuf,
    /// No other plan has it, and a later one has a greater.
    pub(crate) id: String,
    /// In the order of the reply. A file that would stay the same has none.
    pub changes: Vec<Change>,
}

#[derive(Debug)]
pub struct Change {
    /// Below the directory.
    pub path: Vec<u8>,
    pub(crate) old: Option<Old>,
    /// `None` deletes the file.
    pub(crate) new: Option<Vec<u8>>,
    /// `None` keeps the old one, or follows the umask.
    pub(crate) mode: Option<u32>,
}

type Refusals = Vec<Refusal>;

impl Plan {
    pub(crate) fn new(root: &Path) -> Self {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
        let id = format!("{now:016x}-{:x}", std::process::id());
        Self { root: root.to_owned(), id, changes: Vec::new() }
    }
}

impl Change {
    pub fn is_new(&self) -> bool {
        self.old.is_none()
    }

    pub fn is_deletion(&self) -> bool {
        self.new.is_none()
    }

    pub fn hunks(&self) -> Vec<patch::Hunk> {
        let sides = [self.old.as_ref().map(|old| &*old.text), self.new.as_deref()];
        let sides = sides.map(Option::unwrap_or_default);
        patch::hunks(sides, sides)
    }

    pub(crate) fn old_mode(&self) -> Option<u32> {
        self.old.as_ref().map(|old| old.metadata.mode())
    }

    pub(crate) fn new_mode(&self) -> Option<u32> {
        self.new.as_ref().map(|_| self.mode.or(self.old_mode()).unwrap_or(0o666))
    }
}

/// Holds `files` against `root`, which need not exist. If any must not be written, it gives all the
/// reasons.
pub fn plan(
    files: &[File],
    root: &Path,
    options: Options,
    watcher: &Watcher,
) -> Result<Plan, Refusals> {
    let real = root.ancestors().find_map(|it| Path::new(".").join(it).canonicalize().ok());
    if real.iter().flatten().chain(root).any(|part| path::is_git(part.as_bytes())) {
        return Err(vec![Error::at(root, "nothing is written into .git").into()]);
    }
    let tree = match Tree::open(root) {
        Err(error) if error.kind() == ErrorKind::NotFound && !root.as_os_str().is_empty() => None,
        opened => Some(opened.at(root).map_err(|error| vec![error.into()])?),
    };
    let mut planner =
        Planner { root, tree, options, watcher, taken: HashMap::new(), project: None };
    let (mut plan, mut refusals) = (Plan::new(root), Vec::new());
    let mut refuse = |file: &File, reasons: Refusals| {
        refusals.extend(reasons.into_iter().map(|Refusal { error, excerpt }| {
            // To leave out one edit is to take half of a change.
            let remedy = excerpt.is_empty().then(|| Remedy::LeaveOut(file.name.clone()));
            Refusal { error: remedy.into_iter().fold(error, Error::suggest), excerpt }
        }));
    };
    let (mut groups, mut numbers) = (Vec::<(Vec<u8>, Vec<&File>)>::new(), HashMap::new());
    for file in files {
        match planner.path_of(file) {
            Ok(path) => {
                let number = *numbers.entry(path.clone()).or_insert(groups.len());
                groups.extend((number == groups.len()).then_some((path, Vec::new())));
                groups[number].1.push(file);
            }
            Err(error) => refuse(file, vec![error.into()]),
        }
    }
    for (path, files) in &groups {
        match planner.changes(path, files) {
            Ok(changes) => plan.changes.extend(changes),
            Err(Refused(reasons)) => refuse(files[0], reasons),
        }
    }
    let mut hunks = files.iter().filter_map(File::edit).flat_map(|edit| &edit.hunks).peekable();
    if plan.changes.is_empty() && hunks.peek().is_some() && hunks.all(Hunk::changes_nothing) {
        refusals.push(
            Error::new("the reply's edits change nothing: each has the same lines on both sides")
                .into(),
        );
    }
    if refusals.is_empty() { Ok(plan) } else { Err(refusals) }
}

struct Planner<'a> {
    root: &'a Path,
    tree: Option<Tree>,
    options: Options,
    watcher: &'a Watcher,
    /// The paths so far, each with whether it is a file's and not a directory's.
    taken: HashMap<Vec<u8>, bool>,
    /// The files below the root by their last names, once a new file has made them matter.
    project: Option<HashMap<OsString, Vec<PathBuf>>>,
}

/// So many files of a new file's name are compared with it.
const MOST_NAMESAKES: usize = 16;

fn checked(name: &[u8]) -> Result<Vec<u8>> {
    path::checked(name).map_err(|cause| match path::leads_outside(name) {
        true => at(name, cause).suggest(Remedy::StripPrefix),
        false => at(name, cause),
    })
}

impl Planner<'_> {
    fn old(&mut self, path: &[u8]) -> Result<Option<Old>> {
        let Some(tree) = &mut self.tree else { return Ok(None) };
        Old::read(tree, path, OsStr::from_bytes(path), self.options.limit)
    }

    fn exists(&mut self, path: &[u8]) -> bool {
        self.tree.as_mut().is_some_and(|tree| matches!(tree.file(path), Ok(Some(_))))
    }

    /// Of the files that an edit may mean, the one that is there and has the lines that it expects.
    fn path_of(&mut self, file: &File) -> Result<Vec<u8>> {
        let (Some(edit), [_, ..]) = (file.edit(), &*file.other_names) else {
            return checked(&file.name);
        };
        let mut there: Vec<Vec<u8>> = Vec::new();
        for path in
            [&file.name].into_iter().chain(&file.other_names).flat_map(|it| path::checked(it))
        {
            if !there.contains(&path) && self.exists(&path) {
                there.push(path);
            }
        }
        let mut fits = |path: &&Vec<u8>| {
            let text = self.old(path).ok().flatten().map(|old| old.text).unwrap_or_default();
            edit.hunks
                .iter()
                .flat_map(Hunk::old)
                .take(100)
                .all(|line| text.contains_str(line.trim_ascii()))
        };
        match there.iter().filter(|it| there.len() > 1 && fits(it)).collect::<Vec<&Vec<u8>>>()[..] {
            [one] => Ok(one.clone()),
            [one, other, ..] => {
                let other = base::text::excerpt(other);
                Err(at(
                    one,
                    format_args!(
                        "the edit at line {} of the reply may as well be for {other}",
                        file.line
                    ),
                ))
            }
            [] => there.first().cloned().map_or_else(|| checked(&file.name), Ok),
        }
    }

    /// A file such as `src/a.py`, of which a new `a.py` with this text is more likely a new version.
    fn meant(&mut self, path: &[u8], text: &[u8]) -> Option<String> {
        let root = self.root;
        let all = self.project.get_or_insert_with(|| {
            let mut by_name: HashMap<OsString, Vec<PathBuf>> = HashMap::new();
            for file in sources::files_of(root).unwrap_or_default() {
                if let (Some(name), Ok(below)) = (file.file_name(), file.strip_prefix(root)) {
                    by_name.entry(name.into()).or_default().push(below.into());
                }
            }
            by_name
        });
        let path = Path::new(OsStr::from_bytes(path));
        let namesakes = all.get(path.file_name()?)?.iter().filter(|it| it.ends_with(path));
        let namesakes: Vec<PathBuf> = namesakes.take(MOST_NAMESAKES).cloned().collect();
        let is_meant = |other: &PathBuf| {
            let old = self.old(other.as_os_str().as_bytes()).ok().flatten();
            old.is_some_and(|old| loss::is_much_like(text, &old.text))
        };
        namesakes.into_iter().find(is_meant).map(|it| it.display().to_string())
    }

    fn claim(&mut self, path: &[u8]) -> Result<()> {
        let is_taken = self.taken.insert(path.to_vec(), true);
        let mut directories = path::directories(path);
        if is_taken == Some(true) {
            Err(at(path, "the reply both changes it and renames another file to it"))
        } else if is_taken.is_some()
            || directories.any(|it| *self.taken.entry(it.to_vec()).or_default())
        {
            Err(at(path, "the reply has one name for a file and a directory"))
        } else {
            Ok(())
        }
    }

    /// What `files`, which are all for `path`, come to.
    fn changes(&mut self, path: &[u8], files: &[&File]) -> Result<Vec<Change>, Refused> {
        self.claim(path)?;
        let old = self.old(path)?;
        let (options, watcher) = (self.options, self.watcher);
        let full_path = self.root.join(OsStr::from_bytes(path));
        let target = Target { path, full_path, old: old.as_ref(), options, watcher };
        if path::split(path).1 == sources::OWN_FILE.as_bytes() && old.is_some() && !options.force {
            let error = at(path, "it says what no model may see, so a reply does not change it");
            return Err(error.suggest(Remedy::Force).into());
        }
        if old.is_none() && without_range(path).is_some_and(|file| self.exists(file)) {
            return Err(at(path, "it is a range of lines, and cannot replace the file").into());
        }
        if let Some(whole) = files[0].whole().filter(|_| old.is_none() && !options.force)
            && let Some(meant) = self.meant(path, &whole.text)
        {
            let cause = format_args!("there is no such file, but its text is much like {meant}");
            return Err(at(path, cause)
                .advise("give the whole path")
                .suggest(Remedy::Force)
                .into());
        }
        let (edits, wholes): (Vec<&File>, Vec<&File>) =
            files.iter().partition(|it| it.edit().is_some());
        let mut texts: Vec<(usize, Vec<u8>)> = Vec::new();
        for (file, whole) in wholes.iter().filter_map(|file| Some((file, file.whole()?))) {
            match target.replace(whole, edits.is_empty()) {
                Ok(text) => texts.push((file.line, text)),
                // Beside an edit to the file, a part of it is only shown.
                Err(_) if !edits.is_empty() && old.is_some() => self.watcher.warn(at(
                    path,
                    format_args!(
                        "left out the block at line {} of the reply, which is not the whole file",
                        file.line
                    ),
                )),
                Err(error) => return Err(error.into()),
            }
        }
        let mut actions = edits
            .iter()
            .filter_map(|it| it.edit())
            .map(|it| &it.action)
            .filter(|it| **it != Action::Change);
        let action = actions.next().unwrap_or(&Action::Change);
        if actions.any(|other| other != action) || *action == Action::Delete && files.len() > 1 {
            return Err(
                at(path, "the reply does several things to it that cannot all be done").into()
            );
        }
        if let [first, ..] = edits[..] {
            texts.push((first.line, target.edit(action, &edits)?));
        }
        let (line, text) = texts.swap_remove(0);
        if let Some((other, _)) = texts.iter().find(|(_, other)| *other != text) {
            let lines = format!("lines {} and {}", line.min(*other), line.max(*other));
            return Err(at(path, format!("the reply has two texts for it, at {lines}")).into());
        }

        let old_mode = old.as_ref().map(|old| old.metadata.mode());
        let mode = edits.iter().find_map(|it| it.edit()?.is_executable).map(|is_executable| {
            let mode = old_mode.unwrap_or(0o666);
            if is_executable { mode | (mode & 0o444) >> 2 } else { mode & !0o111 }
        });
        let mode = mode.filter(|&mode| mode != old_mode.unwrap_or(0o666));
        let change = |old, new, mode| Change { path: path.to_vec(), old, new, mode };
        Ok(match action {
            Action::Delete => vec![change(old, None, None)],
            Action::Rename(to) if checked(to)? != path => {
                let to = checked(to)?;
                self.claim(&to)?;
                if self.old(&to)?.is_some() {
                    return Err(at(&to, "it exists, so no file can be renamed to it").into());
                }
                let made = Change { path: to, old: None, new: Some(text), mode: mode.or(old_mode) };
                vec![made, change(old, None, None)]
            }
            _ if mode.is_none() && old.as_ref().is_some_and(|old| old.text == text) => Vec::new(),
            _ => vec![change(old, Some(text), mode)],
        })
    }
}
