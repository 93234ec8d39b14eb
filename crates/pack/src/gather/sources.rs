//! How each kind of source is read.

use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use base::{Result, Source};
use operand::Operand;

use super::changed::Root;
use super::content::Content;
use super::gatherer::{Gatherer, Outcome, path_of, shown};
use crate::item::{Gathered, Item, Origin};
use crate::notice::{Event, Notice};
use crate::options::Wanted;

impl Gatherer<'_> {
    /// Reads the source at `index` of `all`. `is_last` says that no other is read after it.
    pub(super) fn read(
        &mut self,
        all: &[Wanted],
        index: usize,
        is_last: bool,
    ) -> Result<Vec<Outcome>> {
        let outcome = match &all[index] {
            Wanted::Changes(revision) => {
                let roots: Vec<Root> = all.iter().filter_map(root_of).collect();
                return self.read_changes(revision, &roots);
            }
            Wanted::Lines { name, operand, lines } => {
                let item = Item { lines: lines.clone(), ..item_for(operand, name.as_deref()) };
                let input = operand.open(&self.fetcher);
                let content = input.and_then(|input| self.loader.content(input, None));
                self.outcome(item, content).or_else(|| self.note_output(operand))
            }
            Wanted::Run { name, command } => {
                let item = Item::new(name.as_bytes().into(), Origin::Stream);
                self.outcome(item, self.loader.log_of(name, command))
            }
            Wanted::Operand { name, operand: Operand::Path(root) } if is_dir(root) => {
                return Ok(self.read_dir(Path::new(root), name.as_deref(), is_last));
            }
            Wanted::List { operand, separator } => return self.read_list(operand, *separator),
            Wanted::Operand { name, operand: Operand::Stored(id) }
                if self.loader.options.expand =>
            {
                let name = name.as_ref().unwrap_or(id).as_bytes();
                match self.expand(id, name) {
                    Ok(outcomes) => return Ok(outcomes),
                    Err(error) => self.outcome(Item::new(name.into(), Origin::Stream), Err(error)),
                }
            }
            Wanted::Operand { name, operand } => {
                let item = item_for(operand, name.as_deref());
                if let Some(path) = item.origin.path() {
                    self.taken.add(&item.section.name, path);
                }
                let input = operand.open(&self.fetcher);
                let content = input.and_then(|input| self.loader.content(input, Some(&item)));
                self.outcome(item, content).or_else(|| self.note_output(operand))
            }
            Wanted::Command { name, command } => {
                let item = Item::new(name.as_bytes().into(), Origin::Stream);
                self.outcome(item, self.loader.output_of(name, command))
            }
            Wanted::Text { name, text } => {
                let item = Item::new(name.as_bytes().into(), Origin::Stream);
                self.outcome(item, Ok(self.loader.content_of(text.clone())))
            }
            Wanted::Diff(both) => self.read_sides(both),
        };
        Ok(outcome.into_iter().collect())
    }

    fn outcome(&self, item: Item, content: Result<Content>) -> Option<Outcome> {
        match content {
            Ok(content) => {
                self.loader.prepared(item, content).map(Gathered::One).map(Outcome::Read)
            }
            Err(error) => Some(Outcome::Failed(item, error)),
        }
    }

    fn note_output(&mut self, operand: &Operand) -> Option<Outcome> {
        self.notices.push(Notice { name: operand.spelling().into_vec(), event: Event::IsOutput });
        None
    }

    /// A stored entry, and each that it refers to and that has not been taken yet.
    fn expand(&mut self, id: &OsStr, name: &[u8]) -> Result<Vec<Outcome>> {
        let mut store = self.fetcher.connect(id)?;
        let mut outcomes: Vec<Outcome> = Vec::new();
        for (index, entry) in store.expand(id)?.into_iter().enumerate() {
            if self.expanded.insert(entry.clone()) {
                let name = if index == 0 { name } else { entry.as_bytes() };
                let content =
                    self.loader.content(Source::from_bytes(id, store.content(&entry)?), None);
                outcomes.extend(self.outcome(Item::new(name.into(), Origin::Stream), content));
            }
        }
        Ok(outcomes)
    }

    fn read_sides(&mut self, both: &[Operand; 2]) -> Option<Outcome> {
        self.inputs.files.extend(both.iter().filter_map(path_of));
        let name = [&b"diff"[..], &name_of(&both[0]), &name_of(&both[1])].join(&b' ');
        let sides = both.each_ref().map(|operand| {
            let content = self.loader.content(operand.open(&self.fetcher)?, None)?;
            Ok(content.into_item(item_for(operand, None)))
        });
        match sides {
            [Err(error), _] | [_, Err(error)] => {
                Some(Outcome::Failed(Item::new(name, Origin::Stream), error))
            }
            [Ok(Some(old)), Ok(Some(new))] => {
                Some(Outcome::Read(Gathered::Diff { name, sides: Box::new([old, new]) }))
            }
            [Ok(old), _] => self.note_output(&both[usize::from(old.is_some())]),
        }
    }
}

fn item_for(operand: &Operand, name: Option<&OsStr>) -> Item {
    let name = name.map_or_else(|| name_of(operand), |name| name.as_bytes().into());
    let mut item = Item::new(name, path_of(operand).map_or(Origin::Stream, Origin::Named));
    let link = item.origin.path().filter(|path| path.is_symlink());
    item.link_target = link.and_then(|link| link.canonicalize().ok());
    item
}

pub(super) fn root_of(wanted: &Wanted) -> Option<Root<'_>> {
    match wanted {
        Wanted::Operand { name, operand: Operand::Path(path) } if is_dir(path) => {
            Some(Root { path: Path::new(path), name: name.as_deref() })
        }
        _ => None,
    }
}

fn is_dir(path: &OsStr) -> bool {
    Source::descriptor_of(path).is_none() && Path::new(path).is_dir()
}

fn name_of(operand: &Operand) -> Vec<u8> {
    match operand {
        Operand::Path(path) if Source::descriptor_of(path) == Some(0) => b"stdin".into(),
        Operand::Path(path) => shown(Path::new(path)),
        Operand::Variable { name, .. } | Operand::Stored(name) => name.clone().into_vec(),
    }
}
