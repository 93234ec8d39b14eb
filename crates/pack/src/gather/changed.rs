//! What has changed in a checkout: both sides of each change, and then the files as they are.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use base::{At, Result, Source};
use bstr::ByteSlice;

use super::content::Content;
use super::gatherer::{Gatherer, Outcome, shown};
use crate::git::{Blobs, Change, Checkout, LINK, SUBMODULE};
use crate::item::{Changed, Gathered, Item, Origin};
use crate::notice::{Event, Notice};
use crate::walk::ListFilter;

/// A directory among the sources.
pub(super) struct Root<'a> {
    pub path: &'a Path,
    pub name: Option<&'a OsStr>,
}

/// Gives each file of a checkout the path and the name that a walk would give it.
struct Namer<'a> {
    top: &'a Path,
    here: PathBuf,
    /// Each with its absolute path.
    roots: Vec<(&'a Root<'a>, PathBuf)>,
}

struct Place<'a> {
    root: &'a Path,
    path: PathBuf,
    name: Vec<u8>,
}

impl<'a> Namer<'a> {
    fn place(&self, in_checkout: &Path) -> Place<'a> {
        let absolute = self.top.join(in_checkout);
        let below = self
            .roots
            .iter()
            .find_map(|(root, dir)| Some((root, absolute.strip_prefix(dir).ok()?)));
        if let Some((root, below)) = below {
            let name = shown(&root.name.map_or(root.path, Path::new).join(below));
            return Place { root: root.path, path: root.path.join(below), name };
        }
        let shared = self.here.iter().zip(&absolute).take_while(|(ours, its)| ours == its).count();
        let up = self.here.components().skip(shared).map(|_| Component::ParentDir);
        // With the dot, a file called `-` is not stdin.
        let path =
            Path::new(".").join(PathBuf::from_iter(up.chain(absolute.components().skip(shared))));
        Place { root: Path::new("."), name: shown(&path), path }
    }
}

impl Gatherer<'_> {
    /// The checkout is that of the first of `roots`, or else of the working directory.
    pub(super) fn read_changes(
        &mut self,
        revision: &OsStr,
        roots: &[Root],
    ) -> Result<Vec<Outcome>> {
        let checkout = Checkout::around(roots.first().map_or(Path::new("."), |root| root.path))?;
        let mut changes = checkout.changes_since(&checkout.merge_base(revision)?)?;
        let roots = roots.iter().filter_map(|root| Some((root, root.path.canonicalize().ok()?)));
        let here = Path::new(".").canonicalize().at(".")?;
        let namer = Namer { top: &checkout.top, here, roots: roots.collect() };

        let mut filter = ListFilter::new(&self.walker);
        let mut takes = |path: &Path| {
            let Place { root, path, .. } = namer.place(path);
            filter.takes_below(root, &path, false)
        };
        // Of a file that is renamed to or from what is held back, only the other side is shown.
        for change in &mut changes {
            change.old.take_if(|(side, _)| !takes(&side.path));
            change.new.take_if(|side| !takes(&side.path));
        }
        changes.retain(|change| change.paths().next().is_some());

        let (mut blobs, mut compared, mut files) = (checkout.blobs()?, Vec::new(), Vec::new());
        for change in changes {
            let file = change.new.as_ref().map(|side| namer.place(&side.path));
            match self.read_sides_of(&change, &checkout, &namer, &mut blobs) {
                Ok(None) => continue,
                Ok(Some(sides)) => compared.push(Changed { change, sides }),
                Err(error) => {
                    let Some(path) = change.paths().next() else { continue };
                    let Place { path, name, .. } = namer.place(path);
                    files.push(Outcome::Failed(Item::new(name, Origin::Found(path)), error));
                    continue;
                }
            }
            files.extend(file.and_then(|place| self.read_changed_file(place)));
            self.loader.check_held()?;
        }
        if compared.is_empty() && files.is_empty() {
            let name = revision.to_owned().into_vec();
            self.notices.push(Notice { name, event: Event::Unchanged });
            return Ok(files);
        }
        Ok([Outcome::Read(Gathered::Changes(compared))].into_iter().chain(files).collect())
    }

    pub(super) fn is_unchanged(&self) -> bool {
        self.notices.iter().any(|notice| matches!(notice.event, Event::Unchanged))
    }

    fn read_changed_file(&mut self, Place { path, name, .. }: Place) -> Option<Outcome> {
        let kind = path.symlink_metadata().ok()?.file_type();
        if self.taken.has(&name, &path) || path.is_dir() {
            return None;
        }
        self.taken.add(&name, &path);
        let item =
            Item { is_changed: true, ..Item::new(name.clone(), Origin::Found(path.clone())) };
        Some(match self.read_into(item, &path, self.walker.entry(&path, kind)) {
            Ok(item) => Outcome::Read(Gathered::One(item?)),
            Err(error) => Outcome::Failed(Item::new(name, Origin::Found(path)), error),
        })
    }

    /// The old and the new content, of which a missing one is empty. Nothing, for an output file.
    fn read_sides_of(
        &self,
        change: &Change,
        checkout: &Checkout,
        namer: &Namer,
        blobs: &mut Blobs,
    ) -> Result<Option<[Item; 2]>> {
        let item = |path: &Path| {
            let Place { path, name, .. } = namer.place(path);
            Item::new(name, Origin::Found(path))
        };
        let of_bytes = |bytes: Vec<u8>| self.loader.content_of(bytes.into());
        let absent = || Item::new(Vec::new(), Origin::Stream);
        let submodule = |path: &Path| {
            let mut item = item(path);
            item.skip("a submodule");
            item
        };

        let new = match &change.new {
            None => absent(),
            Some(side) if side.mode == SUBMODULE => submodule(&side.path),
            Some(side) => {
                let path = namer.place(&side.path).path;
                let content: Content = match side.mode {
                    LINK => of_bytes(path.read_link().at(&path)?.into_os_string().into_vec()),
                    _ => self.loader.content(Source::open(&path, self.loader.watcher)?, None)?,
                };
                let Some(new) = content.into_item(item(&side.path)) else { return Ok(None) };
                new
            }
        };
        let old = match &change.old {
            None => Some(absent()),
            Some((side, _)) if side.mode == SUBMODULE => Some(submodule(&side.path)),
            Some((side, id)) => {
                let mut bytes = blobs.read(&side.path, id, self.loader.options.limit)?;
                if new.section.text().contains_str("\r\n") && !bytes.contains_str("\r\n") {
                    bytes = checkout.checked_out(side, id)?;
                }
                of_bytes(bytes).into_item(item(&side.path))
            }
        };
        Ok(old.map(|old| [old, new]))
    }
}
