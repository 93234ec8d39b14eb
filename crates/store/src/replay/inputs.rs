//! The present state of all that a command line names.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use base::system::dirs;
use base::{BLOCK, Error, Held, Kind, MaxBytes, Result, Source, Watcher};
use bstr::ByteSlice;
use hash::{Digest, Hasher};
use hashbrown::HashSet;
use sources::Checkout;

use super::mentions;
use crate::location::Location;
use crate::request::{Entry, Request};

/// The files of a larger directory count by their sizes and times, which is as safe, and quick.
const MOST_TO_READ: u64 = 64 << 20;
const MOST_FILES: usize = 200_000;
const LONGEST_SCRIPT: u64 = 64 << 10;

#[derive(PartialEq)]
enum Input {
    /// What kind of thing it is, and its bytes.
    Text(u8, Vec<u8>),
    /// `stamp` changes whenever the content does.
    File { path: PathBuf, stamp: String, is_read: bool },
}

/// Finding them reads no file, so it is cheap to do again after the command has run.
#[derive(PartialEq)]
pub struct Inputs(Vec<Input>);

struct Finder {
    found: Vec<Input>,
    stores: Vec<Location>,
    /// The device and inode of the stores' own files. Closing one would drop SQLite's locks.
    of_stores: HashSet<(u64, u64)>,
    /// Those of what the run itself writes, which is no part of a directory.
    outputs: HashSet<(u64, u64)>,
}

fn inodes(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> HashSet<(u64, u64)> {
    paths
        .into_iter()
        .filter_map(|it| fs::metadata(it).ok())
        .map(|it| (it.dev(), it.ino()))
        .collect()
}

fn file(path: &Path, metadata: &Metadata) -> Input {
    let changed =
        (metadata.ctime(), metadata.ctime_nsec(), metadata.mtime(), metadata.mtime_nsec());
    let stamp = format!("{} {} {changed:?}", metadata.ino(), metadata.len());
    Input::File { path: path.into(), stamp, is_read: true }
}

impl Inputs {
    /// `keys` are names that the user adds. `outputs` are what the run itself writes, as it does `own`.
    /// Fails if some input cannot be known.
    pub fn find(
        command: &[OsString],
        stdin: Option<&Held>,
        keys: &[OsString],
        own: &Location,
        outputs: &[PathBuf],
    ) -> Result<Self> {
        let words = mentions::words(command, stdin)?;
        if let Some(url) = mentions::moving_repository(&words) {
            let place = sources::without_login(url);
            return Err(Error::at(place, "it may change unless a full commit id follows a #"));
        }
        let stores = stores_of(&words);
        let of_stores = inodes(stores.iter().chain([own]).flat_map(Location::files));
        let mut finder = Finder { found: Vec::new(), stores, of_stores, outputs: inodes(outputs) };
        command.iter().for_each(|word| finder.note(b'a', word.as_bytes()));
        let mut variables: Vec<OsString> = std::env::vars_os().map(|(name, _)| name).collect();
        variables.retain(|name| name.to_str().is_some_and(mentions::chooses_the_answer));
        variables.sort();
        variables.iter().for_each(|name| finder.add_variable(name));

        let (mut takes_pins, mut seen) = (false, HashSet::new());
        let has_ours = words.iter().any(|word| mentions::program_name(word).starts_with(b"ctx-"));
        for word in &words {
            // What is found goes in with the word's place, and not with its text, which may have
            // this user's home in it.
            finder.note(b'w', &[]);
            for name in mentions::names(word) {
                finder.note(b'n', &[]);
                finder.add(&name)?;
                if has_ours && Path::new(&name).exists() {
                    finder.add_ignore_files(name.as_ref(), &mut seen)?;
                }
            }
            finder.add_script(word);
            match mentions::program_name(word) {
                _ if takes_pins => finder.add_pins(word.as_bytes())?,
                b"ctx-store" => takes_pins = true,
                _ => {}
            }
            if word == "--default" {
                finder.add_pins(b"default")?;
                finder.add_settings("context")?;
            } else if mentions::program_name(word).starts_with(b"ctx-") {
                finder.add_settings("config.toml")?;
            }
        }
        let reads_git = |word: &OsString| {
            mentions::program_name(word) == b"git"
                || word == "--git"
                || word.as_bytes().starts_with(b"--changed")
        };
        if let Some(Ok(checkout)) =
            words.iter().any(reads_git).then(|| Checkout::around(".".as_ref()))
        {
            finder.add_checkout(&checkout)?;
        }
        for key in keys {
            finder.note(b'k', &[]);
            finder.add(key)?;
        }
        Ok(Self(finder.found))
    }

    /// Reads the files. Each part goes in with its kind and length, so no two lists hash alike.
    pub fn digest(&self, watcher: &Watcher) -> Result<Digest> {
        let (mut hasher, mut buffer) = (Hasher::default(), vec![0; BLOCK]);
        let mut add = |kind: u8, bytes: &[u8]| hasher.update(&part(kind, bytes));
        for input in &self.0 {
            match input {
                Input::Text(kind, bytes) => add(*kind, bytes),
                Input::File { path, stamp, is_read } => {
                    match is_read.then(|| Source::open(Path::new(".").join(path), watcher)) {
                        Some(Ok(mut it)) => add(b'f', &Digest::of_source(&mut it, &mut buffer)?.0),
                        Some(Err(error)) if !error.is(ErrorKind::PermissionDenied) => {
                            return Err(error);
                        }
                        _ => add(b's', stamp.as_bytes()),
                    }
                }
            }
        }
        Ok(hasher.finish())
    }
}

pub fn part(kind: u8, bytes: &[u8]) -> Vec<u8> {
    [&[kind], &(bytes.len() as u64).to_le_bytes()[..], bytes].concat()
}

/// The stores in which the command may look for a pin: the user's own, and any that it names.
fn stores_of(words: &[OsString]) -> Vec<Location> {
    let named =
        mentions::values_of(words, &["--store", "CTX_STORE"]).into_iter().map(Some).chain([None]);
    named.filter_map(|it| Location::find(it).ok()).collect()
}

impl Finder {
    fn note(&mut self, kind: u8, bytes: &[u8]) {
        self.found.push(Input::Text(kind, bytes.into()));
    }

    fn add(&mut self, name: &OsStr) -> Result<()> {
        match name.as_bytes().split_once_str(":") {
            Some((b"ctx", pins)) => self.add_pins(pins)?,
            Some((b"env", variable)) => self.add_variable(OsStr::from_bytes(variable)),
            _ => {}
        }
        self.add_path(name.as_ref())
    }

    fn add_variable(&mut self, name: &OsStr) {
        if let Some(value) = std::env::var_os(name) {
            self.note(b'e', &[name.as_bytes(), b"=", value.as_bytes()].concat());
        }
    }

    /// With all that they refer to.
    fn add_pins(&mut self, names: &[u8]) -> Result<()> {
        for name in names.split_str(",").filter_map(|name| name.to_str().ok()?.parse().ok()) {
            let request = Request::List { ids: vec![name], expand: true, tag: None };
            for store in self.stores.clone() {
                let found = store.open(MaxBytes::UNLIMITED, &Watcher::default()).ask(&request);
                let entries: Vec<Entry> = match found {
                    Err(error) if error.kind() == Kind::No => Vec::new(),
                    other => other?,
                };
                self.note(
                    b'p',
                    entries.iter().map(|it| it.hash.0).collect::<Vec<_>>().as_flattened(),
                );
            }
        }
        Ok(())
    }

    /// What `git diff` and its like depend on: the references, the index, and each changed file.
    fn add_checkout(&mut self, checkout: &Checkout) -> Result<()> {
        for words in ["show-ref --head", "ls-files -z --stage"] {
            let answer = checkout.ask(&mut checkout.command(words), b"")?;
            self.note(b'g', &answer.unwrap_or_default());
        }
        let changed = checkout.run("ls-files -z --modified --others --exclude-standard", &[])?;
        for name in changed.split_str("\0").filter(|name| !name.is_empty()) {
            let path = checkout.top.join(OsStr::from_bytes(name));
            let inode = inodes([&path]);
            if inode.is_disjoint(&self.outputs) && inode.is_disjoint(&self.of_stores) {
                self.note(b'/', name);
                self.add_path(&path)?;
            }
        }
        Ok(())
    }

    /// Those above `path`, which say what our tools take of it. `seen` has the directories so far.
    fn add_ignore_files(&mut self, path: &Path, seen: &mut HashSet<PathBuf>) -> Result<()> {
        let whole = std::path::absolute(path).unwrap_or_default();
        let mut is_in_checkout = true;
        for dir in whole.ancestors().skip(1).take_while(|dir| seen.insert(dir.into())) {
            // Each member of a team has their own files above the checkout.
            let names = &sources::IGNORE_FILES[..if is_in_checkout { 3 } else { 1 }];
            names.iter().try_for_each(|name| self.add_path(&dir.join(name)))?;
            is_in_checkout &= !dir.join(".git").exists();
        }
        Ok(())
    }

    /// A script of the user's that `word` runs, by way of `PATH`. Its first line, and any large
    /// program, depend on how a machine was set up.
    fn add_script(&mut self, word: &OsStr) {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
        if word.as_bytes().starts_with(b"-") || !word.as_bytes().iter().all(is_name) {
            return;
        }
        let dirs = std::env::var_os("PATH").unwrap_or_default();
        let program =
            std::env::split_paths(&dirs).map(|dir| dir.join(word)).find(|it| it.is_file());
        let is_small = |path: &PathBuf| path.metadata().is_ok_and(|it| it.len() <= LONGEST_SCRIPT);
        let text =
            program.filter(is_small).and_then(|path| fs::read(path).ok()).unwrap_or_default();
        if let Some((_, body)) = text.split_once_str("\n").filter(|_| text.starts_with(b"#!")) {
            self.note(b'x', body);
        }
    }

    /// A file that our own tools find by themselves: the project's, and the user's.
    fn add_settings(&mut self, name: &str) -> Result<()> {
        let here = std::env::current_dir().unwrap_or_default();
        let nearest =
            here.ancestors().map(|dir| dir.join(".ctx").join(name)).find(|it| it.exists());
        let mut paths = nearest.into_iter().chain(dirs::config().map(|dir| dir.join(name)));
        paths.try_for_each(|path| self.add_path(&path))
    }

    fn add_path(&mut self, path: &Path) -> Result<()> {
        let descriptor = Source::descriptor_of(path.as_os_str());
        // Stdin is in the key already, and stdout and stderr are no inputs.
        let metadata = fs::metadata(path).ok().filter(|_| !matches!(descriptor, Some(0..=2)));
        match metadata.filter(|it| !self.of_stores.contains(&(it.dev(), it.ino()))) {
            Some(it) if it.file_type().is_fifo() || descriptor.is_some() => {
                Err(Error::at(path, "it can be read only once, so it cannot be part of the key"))
            }
            // A lone slash is a separator, as in `tr / _`.
            Some(it) if it.is_dir() && path.parent().is_some() => self.add_directory(path),
            Some(it) if it.is_file() => {
                self.found.push(file(path, &it));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Hidden and ignored files count too, since the command may read them. Only `.git` does not.
    fn add_directory(&mut self, root: &Path) -> Result<()> {
        let (start, mut size, mut waiting) = (self.found.len(), 0u64, vec![root.to_owned()]);
        let mut passed = &self.outputs | &self.of_stores;
        while let Some(path) = waiting.pop() {
            let Ok(metadata) = fs::metadata(&path) else { continue };
            let inode = (metadata.dev(), metadata.ino());
            if passed.contains(&inode) {
                continue;
            }
            self.note(b'/', path.strip_prefix(root).unwrap_or(&path).as_os_str().as_bytes());
            if metadata.is_file() {
                size = size.saturating_add(metadata.len());
                self.found.push(file(&path, &metadata));
            } else if metadata.is_dir() {
                passed.insert(inode); // a link may lead back here
                let entries = fs::read_dir(&path).into_iter().flatten().flatten();
                let mut inside: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
                inside.retain(|it| !it.ends_with(".git"));
                inside.sort();
                waiting.extend(inside);
            }
            if (self.found.len() - start) / 2 + waiting.len() > MOST_FILES {
                return Err(Error::at(root, format_args!("it has more than {MOST_FILES} files")));
            }
        }
        for input in &mut self.found[start..] {
            if let Input::File { is_read, .. } = input {
                *is_read = size <= MOST_TO_READ;
            }
        }
        Ok(())
    }
}
