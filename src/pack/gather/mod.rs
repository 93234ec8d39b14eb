//! Reading every source into a section.

mod files;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashSet;

use super::walk::Walker;
use super::{Body, Section, diff, secrets};
use crate::io::arena::Arena;
use crate::io::{At, BLOCK, Error, Identity, MaxBytes, Reader, Result, Source, message, text};
use crate::operand::stored::Fetcher;
use crate::operand::{Input, Operand};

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

/// A section with what else is known of its source.
pub struct Gathered {
    pub section: Section,
    /// The file that it is, unless it is a stream.
    pub path: Option<PathBuf>,
}

pub struct Gatherer {
    pub walker: Walker,
    pub fetcher: Fetcher,
    /// If references are followed: the ids that have been taken.
    pub expanded: Option<HashSet<String>>,
    pub keep_going: bool,
    pub checks_secrets: bool,
    /// On all the text together.
    pub limit: MaxBytes,
    /// The files that are being written.
    pub outputs: Vec<Identity>,
    /// The files, and the directories that were walked.
    pub files: Vec<PathBuf>,
    pub dirs: Vec<PathBuf>,
    pub held: AtomicU64,
    /// Those that no thread is using.
    pub arenas: Mutex<Vec<Arena>>,
}

/// What reading a source gave, before any of it is reported.
struct Outcome {
    name: Vec<u8>,
    path: Option<PathBuf>,
    /// `None` for an output file.
    body: Result<Option<Body>>,
    /// What makes it look secret, if it goes in all the same.
    secret: Option<String>,
}

impl Gatherer {
    pub fn gather(&mut self, wanted: &[Wanted]) -> Result<Vec<Gathered>> {
        let mut gathered = Vec::new();
        for wanted in wanted {
            let outcomes = self.read(wanted)?;
            // Past the limit, going on would drop files for no fault of their own.
            self.limit.check("the pack", self.held.load(Ordering::Relaxed))?;
            for outcome in outcomes {
                gathered.extend(self.settle(outcome, matches!(wanted, Wanted::List { .. }))?);
            }
        }
        Ok(gathered)
    }

    fn settle(
        &mut self,
        Outcome { name, path, body, secret }: Outcome,
        is_listed: bool,
    ) -> Result<Option<Gathered>> {
        let body = match body {
            Ok(Some(body)) => body,
            Ok(None) => return Ok(None),
            Err(error) if self.keep_going => Body::Skipped(error.cause().into()),
            Err(error) if is_listed => return Err(error.advise("--keep-going skips it")),
            Err(error) => return Err(error),
        };
        let section = Section::new(name, body);
        if let Body::Skipped(reason) = &section.body {
            message::warn(Error::at(section.place(), format_args!("skipped: {reason}")));
        } else if let Some(secret) = secret {
            message::warn(
                Error::at(section.place(), secret).advise("it goes in, since you named it"),
            );
        }
        self.files.extend(path.clone());
        Ok(Some(Gathered { section, path }))
    }

    fn read(&mut self, wanted: &Wanted) -> Result<Vec<Outcome>> {
        Ok(match wanted {
            Wanted::Operand { name, operand: Operand::Path(root) } if is_dir(root) => {
                self.read_dir(Path::new(root), name.as_deref())
            }
            Wanted::Operand { name, operand: Operand::Stored(id) } if self.expanded.is_some() => {
                let name = name.as_ref().unwrap_or(id).as_bytes();
                self.expand(id, name).unwrap_or_else(|error| {
                    vec![self.named_outright(name.into(), None, Err(error))]
                })
            }
            Wanted::Operand { name, operand } => {
                let path = path_of(operand);
                let name =
                    name.as_deref().map_or_else(|| name_of(operand), |name| name.as_bytes().into());
                let body = operand.open(&self.fetcher).and_then(|input| self.content(input));
                if matches!(body, Ok(None)) {
                    message::warn(Error::at(
                        operand.spelling(),
                        "left out, since it is the output",
                    ));
                }
                vec![self.named_outright(name, path, body)]
            }
            Wanted::List { operand, separator } => self.read_list(operand, *separator)?,
            Wanted::Command { name, command } => {
                vec![self.named_outright(
                    name.as_bytes().into(),
                    None,
                    self.output_of(name, command),
                )]
            }
            Wanted::Diff(both) => {
                self.files.extend(both.iter().filter_map(path_of));
                let names = both.each_ref().map(name_of);
                let name = [&b"diff"[..], &names[0], &names[1]].join(&b' ');
                vec![self.named_outright(name, None, self.difference(both, &names))]
            }
        })
    }

    fn named_outright(
        &self,
        name: Vec<u8>,
        path: Option<PathBuf>,
        body: Result<Option<Body>>,
    ) -> Outcome {
        let secret = match &body {
            Ok(Some(Body::Text(text))) if self.checks_secrets => {
                let by_name = path.as_deref().and_then(secrets::by_name);
                by_name.map(|kind| format!("may hold secrets, as {kind}")).or_else(|| {
                    let (kind, line) = secrets::with_line(path.as_deref(), text)?;
                    Some(format!("holds a secret: {kind}, in line {line}"))
                })
            }
            _ => None,
        };
        Outcome { name, path, body, secret }
    }

    /// A stored entry, and each that it refers to and that has not been taken yet.
    fn expand(&mut self, id: &OsStr, name: &[u8]) -> Result<Vec<Outcome>> {
        let (mut entries, taken) =
            (self.fetcher.expand(id)?, self.expanded.get_or_insert_default());
        let named = entries.first().map(|entry| entry.id.clone());
        entries.retain(|entry| taken.insert(entry.id.clone()));
        let contents = self.fetcher.contents(id, &entries)?;
        let outcomes = entries.into_iter().zip(contents).map(|(entry, bytes)| {
            let name = if Some(&entry.id) == named.as_ref() { name } else { entry.id.as_bytes() };
            let body = self.content(Input::Bytes { name: id.into(), bytes });
            self.named_outright(name.into(), None, body)
        });
        Ok(outcomes.collect())
    }

    fn content(&self, input: Input) -> Result<Option<Body>> {
        let body = match input {
            Input::Bytes { bytes, .. } => text_or_skipped(bytes),
            Input::Source(source) if self.is_output(&source) => return Ok(None),
            Input::Source(mut source) => {
                self.limit.check("the pack", self.held.load(Ordering::Relaxed))?;
                match source.size_hint().filter(|&size| size <= BLOCK as u64) {
                    Some(size) => self.small_file(&mut source, size)?,
                    // A large binary file is known by its start, and need not be read.
                    None => source.take(8192).and_then(|start| self.rest(&start, &mut source))?,
                }
            }
        };
        if let Body::Text(text) = &body {
            self.held.fetch_add(text.len() as u64, Ordering::Relaxed);
        }
        Ok(Some(body))
    }

    fn is_output(&self, source: &Source) -> bool {
        source.identity().is_some_and(|identity| self.outputs.contains(&identity))
    }

    fn rest(&self, start: &[u8], source: &mut Source) -> Result<Body> {
        match skipped_as_binary(start) {
            Some(skipped) => Ok(skipped),
            None => Reader::new(source).whole_after(start, self.limit).map(text_or_skipped),
        }
    }

    fn small_file(&self, source: &mut Source, size: u64) -> Result<Body> {
        self.limit.check(source.name(), size)?;
        let arenas = || self.arenas.lock().unwrap_or_else(PoisonError::into_inner);
        let mut arena = arenas().pop().unwrap_or_default();
        // If one more byte is asked for and not given, that was the end.
        let room = arena.room(size as usize + 1);
        let body = source.read(room).and_then(|count| match count as u64 == size {
            true => Ok(skipped_as_binary(&room[..count])),
            false => self.rest(&room[..count], source).map(Some),
        });
        let body = body.map(|other| other.unwrap_or_else(|| Body::text(arena.keep(size as usize))));
        arenas().push(arena);
        body
    }

    fn output_of(&self, name: &OsStr, command: &OsStr) -> Result<Option<Body>> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c".as_ref(), "--".as_ref(), command]).stdin(Stdio::null());
        let (stdout, mut child) = Source::from_command(name, &mut shell)?;
        let body = self.content(Input::Source(stdout));
        if !matches!(body, Ok(Some(Body::Text(_)))) {
            let _ = child.kill(); // its output was not read to the end
            return child.wait().at(name).and(body);
        }
        match child.wait().at(name)? {
            status if status.success() => body,
            status => Err(Error::at(name, format_args!("the command failed ({status})"))),
        }
    }

    fn difference(&self, both: &[Operand; 2], names: &[Vec<u8>; 2]) -> Result<Option<Body>> {
        let [old, new] = both.each_ref().map(|operand| self.content(operand.open(&self.fetcher)?));
        let (old, new) = match (old?, new?) {
            (Some(Body::Text(old)), Some(Body::Text(new))) => (old, new),
            (Some(Body::Text(_)), other) | (other, _) => return Ok(other),
        };
        Ok(Some(Body::text(diff::unified(names, &old, &new))))
    }
}

fn skipped_as_binary(bytes: &[u8]) -> Option<Body> {
    let reason = if text::is_utf16(bytes) { "UTF-16 text; save it as UTF-8" } else { "binary" };
    text::has_nul(bytes).then(|| Body::Skipped(reason.into()))
}

fn text_or_skipped(bytes: Vec<u8>) -> Body {
    skipped_as_binary(&bytes).unwrap_or_else(|| Body::text(bytes))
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
