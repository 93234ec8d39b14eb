//! The files of a directory or a list. They are read on all cores, and may be skipped.

use std::ffi::OsStr;
use std::fs::FileType;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Gatherer, Outcome, path_of, shown};
use crate::io::{At, Error, Reader, Result, Source, parallel};
use crate::operand::{Input, Operand};
use crate::pack::walk::MOST_THREADS;
use crate::pack::{Body, secrets};

/// What a line of a list stands for.
enum Listed {
    Nothing,
    File(Outcome),
    Dir(PathBuf),
}

impl Outcome {
    fn of_file(name: Vec<u8>, path: PathBuf, body: Result<Option<Body>>) -> Self {
        Self { name, path: Some(path), body, secret: None }
    }
}

impl Gatherer {
    pub(super) fn read_dir(&mut self, root: &Path, name: Option<&OsStr>) -> Vec<Outcome> {
        let read = |path: &Path, kind: FileType| {
            (path != root && !kind.is_dir()).then(|| self.read_entry(path, kind)).transpose()
        };
        let mut outcomes = Vec::new();
        for (path, body) in self.walker.walk(root, read) {
            let Some(body) = body.transpose() else {
                self.dirs.push(path);
                continue;
            };
            let renamed =
                name.map(|name| Path::new(name).join(path.strip_prefix(root).unwrap_or(&path)));
            outcomes.push(Outcome::of_file(shown(renamed.as_ref().unwrap_or(&path)), path, body));
        }
        outcomes
    }

    pub(super) fn read_list(&mut self, operand: &Operand, separator: u8) -> Result<Vec<Outcome>> {
        self.files.extend(path_of(operand));
        let list = Reader::new(&mut Source::open(operand.spelling())?).text().whole(self.limit)?;
        if separator != 0 && list.contains(&0) {
            return Err(Error::at(operand.spelling(), "the list has NUL bytes").advise("try -0"));
        }
        let lines: Vec<&[u8]> = (list.split(|&byte| byte == separator))
            .map(|line| line.strip_suffix(b"\r").filter(|_| separator != 0).unwrap_or(line))
            .collect();
        let threads = &mut vec![(); parallel::cores().min(MOST_THREADS)];
        let mut outcomes = Vec::new();
        for listed in parallel::map(&lines, threads, |line, ()| self.read_listed(line)) {
            match listed {
                Listed::Nothing => {}
                Listed::File(outcome) => outcomes.push(outcome),
                Listed::Dir(path) => outcomes.extend(self.read_dir(&path, None)),
            }
        }
        Ok(outcomes)
    }

    fn read_listed(&self, line: &[u8]) -> Listed {
        // A listed `-` is a file's name.
        let path = PathBuf::from(OsStr::from_bytes(if line == b"-" { b"./-" } else { line }));
        let kind = path.symlink_metadata().map(|metadata| metadata.file_type()).at(&path);
        let is_dir = kind.as_ref().is_ok_and(FileType::is_dir);
        let is_blank = kind.is_err() && line.trim_ascii().is_empty();
        if is_blank || !self.walker.admits(Path::new("."), &path, is_dir) {
            Listed::Nothing
        } else if is_dir {
            Listed::Dir(path)
        } else {
            let body = kind.and_then(|kind| self.read_entry(&path, kind));
            Listed::File(Outcome::of_file(shown(&path), path, body))
        }
    }

    fn read_entry(&self, path: &Path, kind: FileType) -> Result<Option<Body>> {
        let skipped = |reason: String| Ok(Some(Body::Skipped(reason)));
        if !kind.is_file() {
            return skipped(
                if kind.is_symlink() { "a symbolic link" } else { "not a regular file" }.into(),
            );
        }
        if let Some(kind) = secrets::by_name(path).filter(|_| self.checks_secrets) {
            return skipped(format!("may hold secrets, as {kind}"));
        }
        let body = self.content(Input::Source(Source::open(path)?))?;
        if let Some(Body::Text(text)) = body.as_ref().filter(|_| self.checks_secrets)
            && let Some((kind, line)) = secrets::with_line(Some(path), text)
        {
            return skipped(format!("holds a secret: {kind}, in line {line}"));
        }
        Ok(body)
    }
}
