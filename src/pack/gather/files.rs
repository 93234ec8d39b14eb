//! The files of a directory or a list. They are read on all cores, and may be skipped.

use std::ffi::OsStr;
use std::fs::FileType;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Gatherer, Outcome, path_of, shown};
use crate::io::{At, Error, Reader, Result, Source, parallel};
use crate::operand::{Input, Operand};
use crate::pack::{Body, secrets};

/// A file that a walk or a list has turned up.
pub(super) struct Entry {
    name: Vec<u8>,
    path: PathBuf,
    kind: Result<FileType>,
}

impl Gatherer {
    pub(super) fn entries_of(&mut self, root: &Path, name: Option<&OsStr>) -> Vec<Entry> {
        let mut entries = Vec::new();
        for (path, kind) in self.walker.walk(root) {
            if path == root && kind.is_ok() || kind.as_ref().is_ok_and(FileType::is_dir) {
                self.dirs.push(path);
                continue;
            }
            let renamed =
                name.map(|name| Path::new(name).join(path.strip_prefix(root).unwrap_or(&path)));
            entries.push(Entry { name: shown(renamed.as_ref().unwrap_or(&path)), path, kind });
        }
        entries
    }

    pub(super) fn entries_in_list(
        &mut self,
        operand: &Operand,
        separator: u8,
    ) -> Result<Vec<Entry>> {
        self.files.extend(path_of(operand));
        let list = Reader::new(&mut Source::open(operand.spelling())?).text().whole(self.limit)?;
        if separator != 0 && list.contains(&0) {
            return Err(Error::at(operand.spelling(), "the list has NUL bytes").advise("try -0"));
        }
        let mut entries = Vec::new();
        for line in list.split(|&byte| byte == separator) {
            let line = line.strip_suffix(b"\r").filter(|_| separator != 0).unwrap_or(line);
            let path = Path::new(OsStr::from_bytes(line));
            let kind = path.symlink_metadata().map(|metadata| metadata.file_type()).at(path);
            let is_dir = kind.as_ref().is_ok_and(FileType::is_dir);
            match is_dir {
                _ if line.is_empty() || !self.walker.admits(Path::new("."), path, is_dir) => {}
                true => entries.extend(self.entries_of(path, None)),
                // A listed `-` is a file's name.
                false => entries.push(Entry {
                    name: shown(path),
                    path: Path::new(if line == b"-" { "." } else { "" }).join(path),
                    kind,
                }),
            }
        }
        Ok(entries)
    }

    pub(super) fn read_entries(&self, entries: Vec<Entry>) -> Vec<Outcome> {
        let read = |entry: &Entry, (): &mut ()| {
            entry.kind.as_ref().ok().map(|&kind| self.read_entry(&entry.path, kind))
        };
        let bodies = parallel::map(&entries, &mut vec![(); parallel::cores()], read);
        let outcome =
            |(Entry { name, path, kind }, body): (Entry, Option<Result<Option<Body>>>)| Outcome {
                name,
                path: Some(path),
                body: kind.and(body.unwrap_or(Ok(None))),
                secret: None,
            };
        entries.into_iter().zip(bodies).map(outcome).collect()
    }

    fn read_entry(&self, path: &Path, kind: FileType) -> Result<Option<Body>> {
        let skipped = |reason: String| Ok(Some(Body::Skipped(reason)));
        if !kind.is_file() {
            return skipped(
                if kind.is_symlink() { "a symbolic link" } else { "not a regular file" }.into(),
            );
        }
        if let Some(reason) = secrets::by_name(path).filter(|_| self.checks_secrets) {
            return skipped(reason);
        }
        let body = self.content(Input::Source(Source::open(path)?))?;
        if let Some(Body::Text(text)) = body.as_ref().filter(|_| self.checks_secrets)
            && let Some(reason) = secrets::by_content(text)
        {
            return skipped(reason);
        }
        Ok(body)
    }
}
