//! How each kind of source is read. The files of directories and lists are read on all cores.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base::{At, Error, Result, Source, Watcher, parallel};
use document::Origin;
use hashbrown::{HashMap, HashSet};
use operand::Operand;
use operand::stored::Fetcher;

use super::file::read_file;
use super::scratch::Scratch;
use super::shelf::{Shelf, Shelved, UNREAD};
use crate::changes::Change;
use crate::content::{self, Content, Label, Loader, Reader};
use crate::depfile::Inputs;
use crate::ignore::locked;
use crate::notice::{Notice, Remedy, Unmatched};
use crate::walk::{Entry, Listed, Walker, threads};
use crate::wanted::{self, Options, Wanted, path_of};

/// About the bytes that it takes to hold a file, beside its text.
const PER_FILE: u64 = 1536;

pub struct Found<T> {
    /// In the order in which they were asked for.
    pub gathered: Vec<Gathered<T>>,
    pub inputs: Inputs,
    pub notices: Vec<Notice>,
    /// By their paths, how often files have changed together with those that have changed now.
    pub changed_together: HashMap<PathBuf, f32>,
    /// Past [`Options::most_held`]. The caller is to read it, and to replace the items of its files.
    pub shelf: Option<Shelf>,
}

pub enum Gathered<T> {
    One(T),
    /// The old and the new side.
    Diff {
        name: Vec<u8>,
        sides: Box<[(Label, Content); 2]>,
    },
    /// Each with its old and its new content, of which a missing one is empty.
    Changes(Vec<(Change, [(Label, Content); 2])>),
}

pub struct Gatherer<'a, R: Reader> {
    pub loader: Loader<'a, R>,
    pub walker: Walker,
    fetcher: Fetcher,
    pub gathered: Vec<Gathered<R::Item>>,
    pub inputs: Inputs,
    /// The directories at which a walk started.
    pub roots: Vec<PathBuf>,
    /// The files that are in the pack, by the names that they have there.
    taken: HashMap<PathBuf, Vec<PathBuf>>,
    /// The ids of the stored entries that following references has taken.
    expanded: HashSet<OsString>,
    /// The files that could be read again, while that is of use, and the bytes of text that they gave.
    pub shelved: Option<Vec<Shelved>>,
    shelved_bytes: AtomicU64,
    /// The clones in which some of those lie.
    pub clones: Vec<Scratch>,
}

impl<'a, R: Reader> Gatherer<'a, R> {
    pub fn new(options: &'a Options, reader: &'a R, watcher: &'a Watcher) -> Result<Self> {
        let store = options.store.clone();
        Ok(Self {
            loader: Loader::new(options, reader, watcher),
            walker: Walker::new(options.walk.clone())?,
            fetcher: Fetcher { store, limit: options.limit, watcher: watcher.clone() },
            gathered: Vec::new(),
            inputs: Inputs::default(),
            roots: Vec::new(),
            taken: HashMap::new(),
            expanded: HashSet::new(),
            shelved: options.most_held.map(|_| Vec::new()),
            shelved_bytes: AtomicU64::new(0),
            clones: Vec::new(),
        })
    }

    pub fn has_told(&self, is_it: impl Fn(&Notice) -> bool) -> bool {
        locked(&self.loader.notices).iter().any(is_it)
    }

    /// A shell's `*` names what `.ctxignore` matches, so naming it is no permission.
    pub fn holds_back(&self, wanted: &Wanted) -> bool {
        let is_held =
            |path: &&Path| path.exists() && self.walker.own.holds_back_target(path, path.is_dir());
        let held = wanted.operands().iter().filter_map(path_of).find(is_held);
        // A list is not sent.
        let held = held.filter(|_| !matches!(wanted, Wanted::List { .. }));
        held.inspect(|path| self.loader.tell(Notice::HeldBack(path.into()))).is_some()
    }

    pub fn read(&mut self, one: &Wanted) -> Result<()> {
        let stream = |name: &OsStr| Label::new(name.as_bytes(), Origin::Stream);
        match one {
            Wanted::Changes(_) => Ok(()),
            Wanted::List { operand, separator } => self.read_list(operand, *separator),
            Wanted::Diff(both) => self.read_sides(both),
            Wanted::Operand { name, operand: Operand::Stored(id) }
                if self.loader.options.expand =>
            {
                let label = stream(name.as_ref().unwrap_or(id));
                self.expand(id, &label).or_else(|error| self.add(label, Err(error)))
            }
            Wanted::Operand { name, operand: Operand::Path(url) } if wanted::is_url(url) => {
                let label = stream(name.as_deref().unwrap_or("repository".as_ref()));
                self.read_url(url, name.as_deref()).or_else(|error| self.add(label, Err(error)))
            }
            Wanted::Operand { name, operand } => {
                let label = label_of(operand, name);
                label.origin.path().inspect(|path| self.take(&label.name, path));
                self.read_operand(operand, label)
            }
            Wanted::Lines { name, operand, lines } => self
                .read_operand(operand, Label { lines: lines.clone(), ..label_of(operand, name) }),
            Wanted::Definitions { name, operand, symbols } => {
                let symbols = symbols.clone();
                self.read_operand(operand, Label { symbols, ..label_of(operand, name) })
            }
            Wanted::Command { name, command } | Wanted::Run { name, command } => {
                self.inputs.is_volatile = true;
                let label = Label { is_log: matches!(one, Wanted::Run { .. }), ..stream(name) };
                let content = self.loader.output_of(command, &label);
                self.add(label, content)
            }
            Wanted::Text { name, text } => {
                let content = self.loader.of_bytes(&stream(name), text.clone());
                self.add(stream(name), Ok(content))
            }
        }
    }

    pub fn add(&mut self, label: Label, content: Result<Content>) -> Result<()> {
        let content = content.or_else(|error| self.loader.excused(error))?;
        if let Content::Members(members) = content {
            return self.read_members(&label, members);
        }
        self.gathered.push(Gathered::One(self.loader.item(label, content)));
        Ok(())
    }

    /// Nothing, for an output file that may be written over. The outer error is never excused.
    fn load<T>(
        &mut self,
        operand: &Operand,
        read: impl FnOnce(&Loader<R>, Source) -> Result<T>,
        is_empty: impl FnOnce(&T) -> bool,
    ) -> Result<Option<Result<T>>> {
        self.inputs.files.extend(path_of(operand).map(Path::to_owned));
        let mut source = match operand.open(&self.fetcher) {
            Ok(source) => source,
            Err(error) => return Ok(Some(Err(error))),
        };
        let name = source.name().to_owned();
        self.inputs.is_volatile |= source.lasting_path().is_none();
        if self.loader.is_output(&source) {
            let Options { overwritten, limit, .. } = self.loader.options;
            let is_lost = source.identity().is_some_and(|it| overwritten.contains(&it));
            if is_lost && content::is_worth_keeping(&mut source, *limit)? {
                let error =
                    Error::at(name, "it is both a source and the output, and would be lost");
                return Err(error.advise("write to another file"));
            }
            self.loader.tell(Notice::IsOutput(operand.spelling()));
            return Ok(None);
        }
        let is_pipe = source.is_fifo() || source.is_stdin() && source.identity().is_none();
        let read = read(&self.loader, source);
        if is_pipe && self.loader.options.refuse_empty && read.as_ref().is_ok_and(is_empty) {
            let error = Error::at(name, "it is empty, as if the command before had failed");
            return Err(error.suggest(Remedy::AllowEmpty));
        }
        Ok(Some(read))
    }

    fn content(
        &mut self,
        operand: &Operand,
        label: &Label,
        is_needed_whole: bool,
    ) -> Result<Option<Result<Content>>> {
        let is_empty = |it: &Content| matches!(it, Content::Text(text) if text.is_empty());
        self.load(operand, |loader, it| loader.content(it, label, is_needed_whole), is_empty)
    }

    fn read_operand(&mut self, operand: &Operand, label: Label) -> Result<()> {
        let has_part = !label.lines.is_empty() || !label.symbols.is_empty();
        self.content(operand, &label, has_part)?.map_or(Ok(()), |content| self.add(label, content))
    }

    fn read_sides(&mut self, both: &[Operand; 2]) -> Result<()> {
        let [old, new] = both.each_ref().map(|operand| label_of(operand, &None));
        let name = [&b"diff"[..], &old.name, &new.name].join(&b' ');
        match (self.content(&both[0], &old, true)?, self.content(&both[1], &new, true)?) {
            (Some(Err(error)), _) | (_, Some(Err(error))) => {
                self.add(Label::new(name, Origin::Stream), Err(error))?;
            }
            (Some(Ok(before)), Some(Ok(after))) => {
                let sides = Box::new([(old, before), (new, after)]);
                self.gathered.push(Gathered::Diff { name, sides });
            }
            _ => {}
        }
        Ok(())
    }

    /// A stored entry, and each that it refers to and that has not been taken yet.
    fn expand(&mut self, id: &OsStr, first: &Label) -> Result<()> {
        self.inputs.is_volatile = true;
        let mut store = self.fetcher.connect(id)?;
        for (index, entry) in store.expand(id)?.into_iter().enumerate() {
            if self.expanded.insert(entry.clone()) {
                let name = if index == 0 { &first.name } else { entry.as_bytes() };
                let label = Label::new(name, Origin::Stream);
                let content = self.loader.of_bytes(&label, store.content(&entry)?.into());
                self.gathered.push(Gathered::One(self.loader.item(label, content)));
            }
        }
        Ok(())
    }

    pub fn has(&self, name: &[u8], path: &Path) -> bool {
        let is_same = |other: &PathBuf| {
            other == path
                || other.canonicalize().is_ok_and(|other| path.canonicalize().ok() == Some(other))
        };
        let others = self.taken.get(Path::new(OsStr::from_bytes(name)));
        others.is_some_and(|others| others.iter().any(is_same))
    }

    pub fn take(&mut self, name: &[u8], path: &Path) {
        self.taken.entry(OsStr::from_bytes(name).into()).or_default().push(path.into());
    }

    /// `is_last` says that no later source could repeat its files.
    pub fn read_dir(&mut self, root: &Path, name: Option<&OsStr>, is_last: bool) -> Result<()> {
        let mut files = Vec::new();
        for (path, entry) in self.walker.walk(root) {
            let name = match name {
                _ if matches!(entry, Ok(Entry::Dir)) => {
                    self.inputs.dirs.push(path);
                    continue;
                }
                Some(name) => {
                    shown(&Path::new(name).join(path.strip_prefix(root).unwrap_or(&path)))
                }
                None => shown(&path),
            };
            if !self.has(&name, &path) {
                if !is_last {
                    self.take(&name, &path);
                }
                files.push((name, (path, entry)));
            }
        }
        self.roots.push(root.into());
        self.read_files(files, Some(root))
    }

    fn read_list(&mut self, operand: &Operand, separator: u8) -> Result<()> {
        let whole =
            |loader: &Loader<R>, mut list: Source| list.reader().text().whole(loader.options.limit);
        let Some(text) = self.load(operand, whole, Vec::is_empty)?.transpose()? else {
            return Ok(());
        };
        if separator != 0 && text.contains(&0) {
            let error = Error::at(operand.spelling(), "the list has NUL bytes");
            return Err(error.suggest(Remedy::NulSeparated));
        }
        let paths = wanted::listed(&text, separator);
        let entries = parallel::map(&paths, &mut threads(), |path, ()| {
            path.symlink_metadata().map(|it| self.walker.entry(path, it.file_type())).at(path)
        });
        let (mut files, mut real_dirs) = (Vec::new(), HashMap::new());
        let go_on = |error: Error| error.suggest(Remedy::KeepGoing);
        for (path, mut entry) in paths.into_iter().zip(entries) {
            let (name, is_dir) = (shown(&path), matches!(entry, Ok(Entry::Dir)));
            let Walker { own, options, .. } = &self.walker;
            let dir = Path::new(".").join(path.parent().unwrap_or(&path));
            let real = real_dirs.entry(dir).or_insert_with_key(|dir| dir.canonicalize().ok());
            let real = real.as_ref().zip(path.file_name()).map(|(dir, name)| dir.join(name));
            if !self.walker.takes(".".as_ref(), &path, is_dir)
                || real.as_ref().is_some_and(|real| own.holds_back(real, is_dir))
                || options.follow && own.holds_back_target(&path, is_dir)
            {
                continue;
            }
            // As git lists the files of a directory that has since become a link to somewhere else.
            let seems_below = path.is_relative() && !path.iter().any(|part| part == "..");
            if seems_below && !options.follow && real.is_some_and(|it| !it.starts_with(&own.here)) {
                entry = Ok(Entry::Other("behind a symbolic link"));
            }
            if matches!(entry, Ok(Entry::Dir)) {
                self.read_files(std::mem::take(&mut files), None).map_err(go_on)?;
                self.read_dir(&path, None, false).map_err(go_on)?;
            } else if !self.has(&name, &path) {
                self.take(&name, &path);
                files.push((name, (path, entry)));
            }
        }
        self.read_files(files, None).map_err(go_on)
    }

    /// `root` is the directory that they were found in. Those of a list are asked for.
    fn read_files(&mut self, files: Vec<(Vec<u8>, Listed)>, root: Option<&Path>) -> Result<()> {
        let label = |name: &[u8], path: &Path| Label::new(name, Origin::Found(path.into()));
        let (loader, walker, bytes) = (&self.loader, &self.walker, &self.shelved_bytes);
        let most = self.shelved.as_ref().and(loader.options.most_held);
        bytes.fetch_add(most.map_or(0, |_| PER_FILE * files.len() as u64), Ordering::Relaxed);
        let read = parallel::map(&files, &mut threads(), |(name, (path, entry)), ()| match entry {
            Ok(_) if most.is_some_and(|most| bytes.load(Ordering::Relaxed) > most) => {
                Ok(Some(loader.item(label(name, path), Content::Skipped(UNREAD.into()))))
            }
            Ok(entry) => {
                let item = read_file(loader, walker, label(name, path), *entry, root)?;
                if let Some(item) = item.as_ref().filter(|_| most.is_some()) {
                    bytes.fetch_add(R::size(item) as u64, Ordering::Relaxed);
                }
                Ok(item)
            }
            Err(_) => Ok(None),
        });
        self.loader.check_held()?;
        self.gathered.reserve(files.len());
        let root: Option<Arc<Path>> = root.map(Arc::from);
        for ((name, (path, entry)), read) in files.into_iter().zip(read) {
            match entry.and_then(|entry| Ok((entry, read?))) {
                Ok((_, None)) => continue,
                Ok((entry, Some(item))) => {
                    if let Some(shelved) = &mut self.shelved {
                        let (place, path, root) = (self.gathered.len(), path.clone(), root.clone());
                        shelved.push(Shelved { place, name, path, entry, root });
                    }
                    self.gathered.push(Gathered::One(item));
                }
                Err(error) => self.add(label(&name, &path), Err(error))?,
            }
            self.inputs.files.push(path);
        }
        Ok(())
    }

    pub fn finish(self, has_list: bool, has_changes: bool) -> Result<Found<R::Item>> {
        let Self {
            loader,
            walker,
            roots,
            gathered,
            mut inputs,
            shelved,
            shelved_bytes,
            clones,
            ..
        } = self;
        let mut told = std::mem::take(&mut *locked(&loader.notices));
        if let Some(Notice::HeldBack(name)) = told.first().filter(|_| gathered.is_empty()) {
            return Err(Error::at(name, ".ctxignore matches it").suggest(Remedy::NoIgnore));
        }
        // The threads tell of these in any order.
        told.sort_by_cached_key(|it| matches!(it, Notice::SavedPack(_)).then(|| it.to_string()));
        let mut faults = locked(&walker.ignores.faults).clone();
        faults.append(&mut locked(&walker.own.faults));
        let mut notices: Vec<Notice> = faults.into_iter().map(Notice::Fault).collect();
        for ignores in [&walker.ignores, &walker.own] {
            inputs.files.extend(std::mem::take(&mut *locked(&ignores.files)));
        }
        let explain = |pattern: &str| match roots.is_empty() && !has_list && !has_changes {
            true => Unmatched::NothingToNarrow,
            false => walker.explain(pattern, &roots),
        };
        let unmatched = walker.include.unmatched().filter(|_| loader.options.explain_patterns);
        notices.extend(unmatched.map(|it| Notice::UnmatchedInclude(it.into(), explain(it))));
        let is_explained = matches!(notices.last(), Some(Notice::UnmatchedInclude(..)));
        notices.extend(
            (gathered.is_empty() && !has_changes && !is_explained).then_some(Notice::Empty),
        );
        notices.extend(told);
        let is_large = loader.options.most_held.is_some_and(|it| shelved_bytes.into_inner() > it);
        let shelf =
            shelved.filter(|_| is_large).map(|files| Shelf { files, walker, _clones: clones });
        Ok(Found { gathered, inputs, notices, changed_together: HashMap::new(), shelf })
    }
}

fn label_of(operand: &Operand, name: &Option<OsString>) -> Label {
    let name = match (name, operand) {
        (None, Operand::Path(path)) if Source::descriptor_of(path) == Some(0) => b"stdin".into(),
        (None, Operand::Path(path)) => shown(Path::new(path)),
        (Some(name), _) | (None, Operand::Variable { name, .. } | Operand::Stored(name)) => {
            name.clone().into_vec()
        }
    };
    let path = path_of(operand);
    let link_target = match operand {
        Operand::Path(path) => Source::file_behind(path),
        _ => None,
    };
    let origin = path.map_or(Origin::Stream, |path| Origin::Named(path.into()));
    Label { link_target, ..Label::new(name, origin) }
}

pub fn shown(path: &Path) -> Vec<u8> {
    path.strip_prefix(".").unwrap_or(path).as_os_str().as_bytes().to_vec()
}
