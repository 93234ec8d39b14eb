//! Which changes of a checkout are taken: both sides of each, and then the files as they now are.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};
use std::thread::JoinHandle;

use base::{At, Result, Source};
use bytes::Bytes;
use document::Origin;
use hashbrown::{HashMap, HashSet};

use super::file::read_file;
use super::gatherer::{Gathered, Gatherer, shown};
use crate::changes::{Blobs, Change, Comparison, LINK, SUBMODULE, Side};
use crate::content::{self, Content, Label, Reader, START};
use crate::git::Checkout;
use crate::notice::Notice;
use crate::wanted::Wanted;

/// A larger file is looked at before git is given it.
const LARGE: u64 = 1 << 20;

/// What has changed together with the changed files. Git finds it while the directories are read.
pub(super) struct History<'a> {
    namer: Namer<'a>,
    finding: JoinHandle<HashMap<PathBuf, f32>>,
}

impl History<'_> {
    /// By the paths that a walk gives.
    pub(super) fn wait(self) -> HashMap<PathBuf, f32> {
        let found = self.finding.join().unwrap_or_default().into_iter();
        found.filter_map(|(path, often)| Some((self.namer.place(&path)?.path, often))).collect()
    }
}

/// Gives each file of a checkout the path and the name that a walk would give it.
struct Namer<'a> {
    top: PathBuf,
    here: PathBuf,
    /// The named directories: as they were spelled, their names, and their real paths.
    roots: Vec<(&'a Path, Option<&'a OsStr>, PathBuf)>,
}

struct Place<'a> {
    /// The directory that it is below, as it was spelled, and its real path.
    root: (&'a Path, &'a Path),
    path: PathBuf,
    label: Label,
}

impl Namer<'_> {
    /// Nothing if directories are named, and it is in none of them.
    fn place(&self, in_checkout: &Path) -> Option<Place<'_>> {
        let absolute = self.top.join(in_checkout);
        let place = |root, path: PathBuf, name: &Path| Place {
            root,
            label: Label::new(shown(name), Origin::Found(path.clone())),
            path,
        };
        if !self.roots.is_empty() {
            return self.roots.iter().find_map(|(root, name, real)| {
                let below = absolute.strip_prefix(real).ok()?;
                let name = name.map_or(*root, Path::new).join(below);
                Some(place((*root, &**real), root.join(below), &name))
            });
        }
        let shared = self.here.iter().zip(&absolute).take_while(|(ours, its)| ours == its).count();
        let up = self.here.components().skip(shared).map(|_| Component::ParentDir);
        // With the dot, a file called `-` is not stdin.
        let path = PathBuf::from_iter(up.chain(absolute.components().skip(shared)));
        Some(place((".".as_ref(), &self.top), Path::new(".").join(&path), &path))
    }
}

impl<R: Reader> Gatherer<'_, R> {
    /// The checkout is that of the first named directory, or else of the working directory.
    pub(super) fn read_changes<'w>(
        &mut self,
        revisions: &OsStr,
        all: &'w [Wanted],
    ) -> Result<Option<History<'w>>> {
        self.inputs.is_volatile = true;
        let real = |(root, name): (&'_ Path, _)| Ok((name, root.canonicalize().at(root)?));
        let dirs = all.iter().filter_map(Wanted::directory);
        let roots = dirs.map(|dir| real(dir).map(|(name, real)| (dir.0, name, real)));
        let roots: Vec<_> = roots.collect::<Result<_>>()?;
        let git = Checkout::around(roots.first().map_or(".".as_ref(), |root| root.0))?;
        let namer = Namer { top: git.top.clone(), here: self.walker.own.here.clone(), roots };
        let mut comparison = Comparison::new(git, revisions)?;
        let unread = self.stage(&mut comparison, &namer)?;

        // Of a file that is renamed to or from what is held back, only the other side is shown.
        let unread_paths: HashSet<PathBuf> =
            unread.iter().map(|(change, _)| change.path().into()).collect();
        let is_out = |side: &mut Side| {
            self.admitted(&namer, &side.path).is_none() || unread_paths.contains(&side.path)
        };
        let mut changes = comparison.changes()?;
        for change in &mut changes {
            change.old.take_if(is_out);
            change.new.take_if(is_out);
        }
        changes.retain(|change| change.old.is_some() || change.new.is_some());
        let mut changes: Vec<_> = changes.into_iter().map(|change| (change, None)).collect();
        changes.extend(unread.into_iter().map(|(change, content)| (change, Some(content))));
        changes.sort_by(|(a, _), (b, _)| a.path().as_os_str().cmp(b.path().as_os_str()));

        let (mut blobs, mut files, mut items) = (comparison.blobs()?, Vec::new(), Vec::new());
        for (change, unread) in changes {
            let old = self.read_side(change.old.as_ref(), &unread, &namer, &mut blobs)?;
            let new = self.read_side(change.new.as_ref(), &unread, &namer, &mut blobs)?;
            if let Some(Place { root, path, mut label }) = namer.place(change.path()) {
                if matches!((&change.old, &new.1), (None, Content::Text(text)) if content::is_saved_pack(&path, text))
                {
                    self.take(&label.name, &path);
                    self.loader.tell(Notice::SavedPack(label.place()));
                    continue;
                }
                let side = change.new.as_ref().filter(|side| side.mode != SUBMODULE);
                let (name, is_repeat) = (label.name.clone(), self.has(&label.name, &path));
                label.is_changed = true;
                let on_disk = path.symlink_metadata().ok().filter(|_| comparison.new.is_none());
                match (side, on_disk, new.1.clone()) {
                    (None, ..) => {}
                    _ if is_repeat => {}
                    (_, Some(file), Content::Text(_)) => {
                        let entry = self.walker.entry(&path, file.file_type());
                        let read =
                            read_file(&self.loader, &self.walker, label, entry, Some(root.0));
                        items.extend(read?);
                    }
                    (Some(side), ..) if side.mode == LINK => {}
                    (.., content) => items.push(self.loader.item(label, content)),
                }
                // Between two commits, the working tree may still have what is deleted.
                if side.is_some() || comparison.new.is_some() {
                    self.take(&name, &path);
                }
            }
            files.push((change, [old, new]));
            self.loader.check_held()?;
        }
        if files.is_empty() {
            self.loader.tell(Notice::Unchanged(revisions.into()));
            return Ok(None);
        }
        let sides = files.iter().flat_map(|(change, _)| change.old.iter().chain(&change.new));
        let messages = comparison.messages(sides.map(|side| &*side.path))?;
        let old = files.iter().filter_map(|(change, _)| Some(change.old.as_ref()?.path.clone()));
        let old = Some(old.collect::<Vec<_>>()).filter(|old| !old.is_empty());
        let fills = self.loader.options.fills && !namer.roots.is_empty();
        let finding = old.filter(|_| fills).and_then(|old| comparison.history(old));
        self.gathered.push(Gathered::Changes(files));
        if !messages.is_empty() {
            let label = Label::new(format::names::COMMITS, Origin::Stream);
            let content = self.loader.of_bytes(&label, messages.into());
            self.add(label, Ok(content))?;
        }
        self.gathered.extend(items.into_iter().map(Gathered::One));
        Ok(finding.map(|finding| History { namer, finding }))
    }

    fn admitted<'a>(&self, namer: &'a Namer, in_checkout: &Path) -> Option<Place<'a>> {
        let is_held = || self.walker.own.holds_back(&namer.top.join(in_checkout), false);
        namer
            .place(in_checkout)
            .filter(|it| self.walker.takes(it.root.0, &it.path, false) && !is_held())
    }

    /// Stages what differs in the working tree. Gives the files that git must not be asked to read.
    fn stage(&self, comparison: &mut Comparison, namer: &Namer) -> Result<Vec<(Change, Content)>> {
        let (mut gone, mut present, mut unread) = (Vec::new(), Vec::new(), Vec::new());
        for (path, is_untracked) in comparison.unstaged()? {
            let Some(place) = self.admitted(namer, &path) else { continue };
            let absolute = namer.top.join(&path);
            let is_out = || self.walker.ignores.keeps_out(place.root.1, &absolute, false);
            if is_untracked && (self.walker.options.tracked || is_out()) {
                continue;
            }
            // What lies behind a directory that has become a link is not part of the checkout.
            let is_real = |dir: &Path| dir.canonicalize().is_ok_and(|real| real == dir);
            let file =
                absolute.symlink_metadata().ok().filter(|_| absolute.parent().is_some_and(is_real));
            let content = match file {
                Some(dir) if dir.is_dir() && absolute.join(".git").exists() => {
                    Content::Skipped("a submodule".into())
                }
                Some(file) if file.is_file() => {
                    match self.look_at(&place, file.len(), is_untracked) {
                        Ok(None) => continue,
                        Ok(Some(Content::Text(_))) => {
                            present.push(path);
                            continue;
                        }
                        Ok(Some(content)) => content,
                        Err(error) => self.loader.excused(error)?,
                    }
                }
                Some(link) if link.is_symlink() => {
                    present.push(path);
                    continue;
                }
                Some(other) if !other.is_dir() => Content::Skipped("not a regular file".into()),
                _ => {
                    gone.push(path);
                    continue;
                }
            };
            let mode = if absolute.is_dir() { SUBMODULE } else { 0o100644 };
            let side = Side { path, mode, id: String::new() };
            let old = (!is_untracked).then(|| side.clone());
            unread.push((Change { old, new: Some(side) }, content));
        }
        comparison.stage(&gone, &present)?;
        Ok(unread)
    }

    /// The start of a file that can be compared, or why it cannot. Nothing, for an output file.
    fn look_at(
        &self,
        Place { path, label, .. }: &Place,
        size: u64,
        is_untracked: bool,
    ) -> Result<Option<Content>> {
        let mut source = Source::open(path, &base::Watcher::default())?;
        if self.loader.is_output(&source) {
            return Ok(None);
        }
        // All of a new file would be in the diff, and it is most likely a log or a dump.
        let most =
            self.loader.options.largest_change.map(|it| it / if is_untracked { 8 } else { 1 });
        let start = if size > LARGE { source.take(START)? } else { Vec::new() };
        Ok(Some(if self.loader.reader.is_binary(label, &start) {
            Content::Binary(Some(size))
        } else if most.is_some_and(|most| size > most) {
            Content::TooLarge(size)
        } else {
            self.loader.options.limit.check(path, size)?;
            Content::Text(start.into())
        }))
    }

    fn read_side(
        &self,
        side: Option<&Side>,
        unread: &Option<Content>,
        namer: &Namer,
        blobs: &mut Blobs,
    ) -> Result<(Label, Content)> {
        let Some((side, Place { label, .. })) =
            side.and_then(|it| Some((it, namer.place(&it.path)?)))
        else {
            return Ok((Label::new("", Origin::Stream), Content::Text(Bytes::new())));
        };
        let options = self.loader.options;
        let most = options.largest_change.unwrap_or(u64::MAX).min(options.limit.0);
        let mut read = || match blobs.read(side, most)? {
            Ok(bytes) => Ok(self.loader.of_bytes(&label, bytes.into())),
            Err(size) if options.largest_change.is_some() => Ok(Content::TooLarge(size)),
            Err(size) => options.limit.check(&side.path, size).map(|()| Content::TooLarge(size)),
        };
        let content = match unread {
            Some(content) => content.clone(),
            None if side.mode == SUBMODULE => Content::Skipped("a submodule".into()),
            None => read().or_else(|error| self.loader.excused(error))?,
        };
        Ok((label, content))
    }
}
