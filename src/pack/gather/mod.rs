//! Reading every source into an item.

mod arena;
mod content;
mod files;
mod list;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use base::{Error, Identity, MaxBytes, Result, Source};
use hashbrown::HashSet;
use operand::Operand;
use operand::stored::Fetcher;

use self::arena::Arena;
use self::content::Content;
use self::files::Taken;
use super::item::{Item, Origin};
use super::notice::{Event, Notice};
use super::transform::{Gathered, Transform};
use super::walk::Walker;

/// What the command line asks for.
#[derive(Debug)]
pub enum Wanted {
    Operand { name: Option<OsString>, operand: Operand },
    List { operand: Operand, separator: u8 },
    Command { name: OsString, command: OsString },
    Diff([Operand; 2]),
}

impl Wanted {
    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Operand { operand, .. } | Self::List { operand, .. } => {
                std::slice::from_ref(operand)
            }
            Self::Command { .. } => &[],
            Self::Diff(both) => both,
        }
    }
}

pub struct Gatherer {
    pub walker: Walker,
    pub transform: Transform,
    fetcher: Fetcher,
    /// If references are followed: the ids that have been taken.
    pub expanded: Option<HashSet<String>>,
    pub keep_going: bool,
    /// On all the text together.
    limit: MaxBytes,
    /// The files that are being written.
    pub outputs: Vec<Identity>,
    /// The files, and the directories that were walked.
    pub files: Vec<PathBuf>,
    pub dirs: Vec<PathBuf>,
    /// The directories at which a walk started.
    pub roots: Vec<PathBuf>,
    /// Of the sources that gave no item.
    pub notices: Vec<Notice>,
    taken: Taken,
    held: AtomicU64,
    /// Those that no thread is using.
    arenas: Mutex<Vec<Arena>>,
}

/// What reading a source gave.
enum Outcome {
    Read(Gathered),
    Failed(Item, Error),
}

impl Gatherer {
    pub fn new(walker: Walker, transform: Transform, fetcher: Fetcher, limit: MaxBytes) -> Self {
        Self {
            walker,
            transform,
            fetcher,
            expanded: None,
            keep_going: false,
            limit,
            outputs: Vec::new(),
            files: Vec::new(),
            dirs: Vec::new(),
            roots: Vec::new(),
            notices: Vec::new(),
            taken: Taken::default(),
            held: 0.into(),
            arenas: Mutex::default(),
        }
    }

    pub fn gather(&mut self, wanted: &[Wanted]) -> Result<Vec<Gathered>> {
        let mut all = Vec::new();
        for (index, one) in wanted.iter().enumerate() {
            let outcomes = self.read(one, index + 1 == wanted.len())?;
            // Past the limit, going on would drop files for no fault of their own.
            self.check_held()?;
            for outcome in outcomes {
                let gathered = match outcome {
                    Outcome::Read(gathered) => gathered,
                    Outcome::Failed(mut item, error) if self.keep_going => {
                        item.skip(&self.fetcher.watcher.worded(error).cause());
                        Gathered::One(item)
                    }
                    Outcome::Failed(_, error) if matches!(one, Wanted::List { .. }) => {
                        return Err(error.advise("--keep-going skips it"));
                    }
                    Outcome::Failed(_, error) => return Err(error),
                };
                if let Gathered::One(item) = &gathered {
                    self.files.extend(item.origin.path().map(Path::to_owned));
                }
                all.push(gathered);
            }
        }
        Ok(all)
    }

    fn read(&mut self, wanted: &Wanted, is_last: bool) -> Result<Vec<Outcome>> {
        let outcome = match wanted {
            Wanted::Operand { name, operand: Operand::Path(root) } if is_dir(root) => {
                return Ok(self.read_dir(Path::new(root), name.as_deref(), is_last));
            }
            Wanted::List { operand, separator } => return self.read_list(operand, *separator),
            Wanted::Operand { name, operand: Operand::Stored(id) } if self.expanded.is_some() => {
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
                let content = input.and_then(|input| self.content(input, Some(&item)));
                self.outcome(item, content).or_else(|| self.note_output(operand))
            }
            Wanted::Command { name, command } => {
                let item = Item::new(name.as_bytes().into(), Origin::Stream);
                self.outcome(item, self.output_of(name, command))
            }
            Wanted::Diff(both) => self.read_sides(both),
        };
        Ok(outcome.into_iter().collect())
    }

    fn outcome(&self, item: Item, content: Result<Content>) -> Option<Outcome> {
        match content {
            Ok(content) => self.prepared(item, content).map(Gathered::One).map(Outcome::Read),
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
            if self.expanded.get_or_insert_default().insert(entry.display().to_string()) {
                let name = if index == 0 { name } else { entry.as_bytes() };
                let content = self.content(Source::from_bytes(id, store.content(&entry)?), None);
                outcomes.extend(self.outcome(Item::new(name.into(), Origin::Stream), content));
            }
        }
        Ok(outcomes)
    }

    fn read_sides(&mut self, both: &[Operand; 2]) -> Option<Outcome> {
        self.files.extend(both.iter().filter_map(path_of));
        let name = [&b"diff"[..], &name_of(&both[0]), &name_of(&both[1])].join(&b' ');
        let sides = both.each_ref().map(|operand| {
            let content = self.content(operand.open(&self.fetcher)?, None)?;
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

fn is_dir(path: &OsStr) -> bool {
    Source::descriptor_of(path).is_none() && Path::new(path).is_dir()
}

fn path_of(operand: &Operand) -> Option<PathBuf> {
    match operand {
        Operand::Path(path) if Source::descriptor_of(path).is_none() => Some(path.into()),
        _ => None,
    }
}

fn shown(path: &Path) -> Vec<u8> {
    path.strip_prefix(".").unwrap_or(path).as_os_str().as_bytes().to_vec()
}

fn name_of(operand: &Operand) -> Vec<u8> {
    match operand {
        Operand::Path(path) if Source::descriptor_of(path) == Some(0) => b"stdin".into(),
        Operand::Path(path) => shown(Path::new(path)),
        Operand::Variable { name, .. } | Operand::Stored(name) => name.clone().into_vec(),
    }
}
