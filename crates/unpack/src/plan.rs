//! What a reply would change in a directory. Nothing is written here.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base::{At, Error, MaxBytes, Reader, Result, Watcher};
use bstr::ByteSlice;
use document::without_bom;
use format::patch;

use crate::file::{Action, File, Hunk, Remedy, Whole, language};
use crate::original::{Original, split_end};
use crate::place::is_blank;
use crate::title::without_range;
use crate::tree::Tree;
use crate::{definitions, loss, path, signs, splice};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// On each file that is there.
    pub limit: MaxBytes,
    /// Take a whole text even if it loses something.
    pub force: bool,
    pub since: Option<Since>,
}

/// The time after which a change to a file is one that the reply cannot know of.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// The wait for the reply began.
    Waiting(SystemTime),
    /// The reply was saved.
    Saved(SystemTime),
}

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

#[derive(Debug)]
pub struct Old {
    pub text: Vec<u8>,
    pub metadata: Metadata,
}

/// One of the reasons why a reply is not taken.
#[derive(Debug)]
pub struct Refusal {
    pub error: Error,
    /// The lines of the file that bear on it, with their numbers and without their secrets.
    pub excerpt: String,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, excerpt: String::new() }
    }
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

impl Old {
    pub fn read(
        tree: &mut Tree,
        path: &[u8],
        place: &OsStr,
        limit: MaxBytes,
    ) -> Result<Option<Self>> {
        let Some(opened) = tree.file(path).at(place)? else { return Ok(None) };
        let metadata = opened.metadata().at(place)?;
        let text = Reader::of_sized(place, opened, metadata.len()).whole(limit)?;
        Ok(Some(Self { text, metadata }))
    }

    /// What a reply that was written before it cannot know.
    fn news(&self, since: Since) -> Option<&'static str> {
        let (seconds, nanoseconds) = (self.metadata.ctime(), self.metadata.ctime_nsec());
        let touched = UNIX_EPOCH + Duration::new(seconds.try_into().ok()?, nanoseconds as u32);
        match since {
            Since::Waiting(start) => (touched > start).then_some("while the reply was awaited"),
            // A copy of the project keeps its files' times of writing, but touches them all.
            Since::Saved(time) => (touched.min(self.metadata.modified().ok()?) > time)
                .then_some("after the reply was saved"),
        }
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
    let mut planner = Planner { root, tree, options, watcher, taken: HashMap::new() };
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

struct Refused(Refusals);

impl From<Error> for Refused {
    fn from(error: Error) -> Self {
        Self(vec![error.into()])
    }
}

struct Planner<'a> {
    root: &'a Path,
    tree: Option<Tree>,
    options: Options,
    watcher: &'a Watcher,
    /// The paths so far, each with whether it is a file's and not a directory's.
    taken: HashMap<Vec<u8>, bool>,
}

fn at(path: &[u8], cause: impl std::fmt::Display) -> Error {
    Error::at(OsStr::from_bytes(path), cause)
}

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
        let (edits, wholes): (Vec<&File>, Vec<&File>) =
            files.iter().partition(|it| it.edit().is_some());
        let mut texts: Vec<(usize, Vec<u8>)> = Vec::new();
        for (file, whole) in wholes.iter().filter_map(|file| Some((file, file.whole()?))) {
            match self.replace(path, old.as_ref(), whole, edits.is_empty()) {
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
            texts.push((first.line, self.edit(path, old.as_ref(), action, &edits)?));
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

    /// The file's bytes after `edits`.
    fn edit(
        &self,
        path: &[u8],
        old: Option<&Old>,
        action: &Action,
        edits: &[&File],
    ) -> Result<Vec<u8>, Refused> {
        let hunks = || edits.iter().filter_map(|it| it.edit()).flat_map(|edit| &edit.hunks);
        let only_adds =
            hunks().all(|it| it.signed(b'-').next().is_none() && it.old().all(is_blank));
        let creates = *action == Action::Create || *action == Action::Change && old.is_none();
        let old = match old {
            Some(old) if !creates => old,
            _ if creates
                && only_adds
                && (*action == Action::Create || hunks().next().is_some()) =>
            {
                let mut texts = hunks().map(|hunk| {
                    let mut text = bstr::concat(hunk.new_side().flat_map(|line| [line, b"\n"]));
                    text.pop_if(|_| hunk.final_newline == Some(false));
                    text
                });
                let text = texts.next().unwrap_or_default();
                if texts.any(|other| other != text) {
                    return Err(at(path, "the reply creates it twice, with two texts").into());
                } else if old.is_some_and(|old| !is_blank(&old.text) && old.text != text) {
                    return Err(at(path, "the reply creates it, but it exists").into());
                }
                let mut marks = text.lines().filter_map(signs::in_line);
                return match marks.next().filter(|_| !self.options.force) {
                    Some(mark) => {
                        let cause = format!("it would get \"{}\"", base::text::excerpt(mark));
                        Err(at(path, cause).suggest(Remedy::Force).into())
                    }
                    None => Ok(text),
                };
            }
            Some(_) => return Err(at(path, "the reply creates it, but it exists").into()),
            None => return Err(at(path, "the reply changes it, but there is no such file").into()),
        };
        if hunks().next().is_none() {
            if *action == Action::Delete {
                self.check_loss_unseen(path, old, "deleted")?;
            }
            return Ok(old.text.clone());
        }
        let original = Original::new(&old.text).map_err(|cause| at(path, cause))?;
        let text = splice::edited(&original, &self.root.join(OsStr::from_bytes(path)), edits)
            .map_err(|misfits| {
                let refusal =
                    |it: splice::Misfit| Refusal { error: at(path, it.cause), excerpt: it.excerpt };
                Refused(misfits.into_iter().map(refusal).collect())
            })?;
        if *action == Action::Delete {
            if !is_blank(&text) {
                return Err(at(path, "the diff that deletes it lacks some of its lines").into());
            }
            self.check_loss_unseen(path, old, "deleted")?;
        }
        Ok(original.encode(text).map_err(|cause| at(path, cause))?)
    }

    /// Fails if `old` holds what the model cannot have seen.
    fn check_loss_unseen(&self, path: &[u8], old: &Old, verb: &str) -> Result<()> {
        let kind = secrets::by_name(&self.root.join(OsStr::from_bytes(path)));
        let news = self.options.since.and_then(|since| old.news(since));
        let cause = kind
            .map(|kind| format!("it is {kind}"))
            .or(news.map(|when| format!("it was changed {when}")));
        match cause.filter(|_| !self.options.force) {
            Some(cause) => {
                Err(at(path, format_args!("{cause}, so it is not {verb}")).suggest(Remedy::Force))
            }
            None => Ok(()),
        }
    }

    /// The file's bytes after a text that is given under its name.
    fn replace(
        &mut self,
        path: &[u8],
        old: Option<&Old>,
        whole: &Whole,
        may_be_part: bool,
    ) -> Result<Vec<u8>> {
        let cannot = |reason: &str| at(path, format_args!("{reason}, and cannot replace the file"));
        let force = self.options.force;
        let Some(old) = old else { return self.create(path, whole) };
        if old.text == *whole.text {
            return Ok(old.text.clone());
        }
        let original = Original::new(&old.text).map_err(|cause| at(path, cause))?;
        let language = language(path, &original.text);
        let sign = signs::reason(whole, Some(&original.text), language);
        if let Some(sign) = signs::intrusion(&whole.text, &original.text, language).or(sign) {
            return Err(cannot(&format!("it is {sign}")));
        }

        let lines = |text| <[u8]>::lines_with_terminator(text).map(|it| split_end(it).0);
        let (old_lines, text): (Vec<&[u8]>, _) =
            (lines(&original.text).collect(), without_bom(&whole.text));
        let own_comment = whole.comment.as_deref().filter(|it| old_lines.first() == Some(it));
        let merged =
            definitions::merged(language, &original.text, text).filter(|_| may_be_part && !force);
        let (new_lines, final_newline): (Vec<&[u8]>, _) = match &merged {
            Some((merged, _)) => (merged.iter().map(|it| &**it).collect(), None),
            None => {
                (own_comment.into_iter().chain(lines(text)).collect(), Some(text.ends_with(b"\n")))
            }
        };
        let change =
            Hunk { lines: Hunk::between(&old_lines, &new_lines), final_newline, ..Hunk::default() };
        let new = splice::replaced(&original, &change).map_err(|cause| at(path, cause))?;
        let new = original.encode(new).map_err(|cause| at(path, cause))?;
        if new != old.text {
            if let Some(reason) =
                loss::reason(path, whole, &change, language).filter(|_| !force && merged.is_none())
            {
                return Err(cannot(&reason).suggest(Remedy::Force));
            }
            self.check_loss_unseen(path, old, "replaced")?;
        }
        if let Some((_, names)) = merged.filter(|_| new != old.text) {
            let names = base::text::abridged(names.join(", ").as_bytes(), 200);
            self.watcher.tell(base::Event::Note(
                at(path, format_args!("only {names} is replaced")).to_string(),
            ));
        }
        Ok(if old.text.is_empty() { whole.text.to_vec() } else { new })
    }

    fn create(&mut self, path: &[u8], whole: &Whole) -> Result<Vec<u8>> {
        let language = language(path, &whole.text);
        let range_of = without_range(path);
        if range_of.is_some_and(|file| self.exists(file)) {
            return Err(at(path, "it is a range of lines, and cannot replace the file"));
        }
        let sign = signs::intrusion(&whole.text, b"", language).map(|sign| format!("it is {sign}"));
        let is_command = || {
            loss::runs_the_file(path, whole.text.lines()).then(|| "it is a shell command".into())
        };
        if let Some(reason) = sign.or_else(is_command).filter(|_| !self.options.force) {
            return Err(at(path, reason).suggest(Remedy::Force));
        }
        if let Some(reason) = range_of
            .map(|_| "a range of lines".into())
            .or_else(|| signs::reason(whole, None, language))
        {
            self.watcher.warn(at(
                path,
                format_args!("it seems to be {reason}; it is new, so it is taken as it stands"),
            ));
        }
        Ok(whole.text.to_vec())
    }
}
