//! What is asked for: the kinds of sources, how they are spelled, and how they are to be read.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use base::{Error, Identity, MaxBytes, Result, Source};
use bstr::ByteSlice;
use bytes::Bytes;
use operand::Operand;

use crate::walk::WalkOptions;

/// A source that is asked for.
#[derive(Clone, Debug)]
pub enum Wanted {
    Operand {
        name: Option<OsString>,
        operand: Operand,
    },
    /// Some lines of a file, counted from 1.
    Lines {
        name: Option<OsString>,
        operand: Operand,
        lines: Vec<RangeInclusive<usize>>,
    },
    /// Some definitions of a file, such as `Option.get_help`.
    Definitions {
        name: Option<OsString>,
        operand: Operand,
        symbols: Vec<String>,
    },
    List {
        operand: Operand,
        separator: u8,
    },
    /// The stdout of a command, which must succeed.
    Command {
        name: OsString,
        command: OsString,
    },
    /// All that a command prints, and how it ends.
    Run {
        name: OsString,
        command: OsString,
    },
    /// What has changed in the checkout since its merge base with `REV`, or in `A..B` or `A...B`.
    Changes(OsString),
    Text {
        name: OsString,
        text: Bytes,
    },
    Diff([Operand; 2]),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub walk: WalkOptions,
    /// Find out why a pattern matched nothing, which may take more walks.
    pub explain_patterns: bool,
    /// `None` for the user's own.
    pub store: Option<OsString>,
    /// After a stored entry, take those that it refers to.
    pub expand: bool,
    /// Mark an unreadable source as skipped, and go on.
    pub keep_going: bool,
    /// A pipe that gives nothing is an error, since the command before it has probably failed.
    pub refuse_empty: bool,
    /// On all the text together.
    pub limit: MaxBytes,
    /// The files that are being written, which are left out.
    pub outputs: Vec<Identity>,
    /// Those of them whose content is to be replaced, so that naming one as a source is an error.
    pub overwritten: Vec<Identity>,
    /// Beside the changes of a checkout, read the directories too.
    pub fills: bool,
    /// A changed file with more bytes is not read, nor is an untracked one with an eighth as many.
    pub largest_change: Option<u64>,
    /// If the files of directories and lists have more bytes of text, they are left on a [`crate::Shelf`].
    pub most_held: Option<u64>,
}

impl Wanted {
    /// `[NAME=]SOURCE`, where SOURCE may be `FILE:10-80` or `FILE:NAME`. An existing path wins.
    pub fn parse(argument: &OsStr) -> Result<Vec<Self>> {
        // The path of `a=b.rs:3` may be `a=b.rs`.
        let (name, source) = match part_of_file(argument) {
            Some(_) => (None, argument),
            None => operand::split_name(argument, |_| true),
        };
        let (name, operands) = (name.map(OsStr::to_owned), Operand::parse(source));
        let ([Operand::Path(_)], Some((file, part))) = (&operands[..], part_of_file(source)) else {
            let whole = |operand| Self::Operand { name: name.clone(), operand };
            return Ok(operands.into_iter().map(whole).collect());
        };
        let operand = Operand::Path(file.into());
        Ok(vec![match split_lines(source).transpose()? {
            Some((_, lines)) => Self::Lines { name, operand, lines },
            None => {
                let symbols = part.split(',').map(String::from).collect();
                Self::Definitions { name, operand, symbols }
            }
        }])
    }

    pub fn operands(&self) -> &[Operand] {
        match self {
            Self::Operand { operand, .. }
            | Self::Lines { operand, .. }
            | Self::Definitions { operand, .. }
            | Self::List { operand, .. } => std::slice::from_ref(operand),
            Self::Command { .. } | Self::Run { .. } | Self::Changes(_) | Self::Text { .. } => &[],
            Self::Diff(both) => both,
        }
    }

    /// The directory that it is, and the name that it is to go by.
    pub fn directory(&self) -> Option<(&Path, Option<&OsStr>)> {
        let Self::Operand { name, operand } = self else { return None };
        Some((path_of(operand).filter(|path| path.is_dir())?, name.as_deref()))
    }
}

/// The file and what follows its colon, if `source` is no path itself. A name may have `::` in it.
fn part_of_file(source: &OsStr) -> Option<(&OsStr, &str)> {
    let bytes = source.as_bytes();
    let is_part = |part: &str| {
        let is_name = |c: char| c.is_alphabetic() || "_$".contains(c);
        split_lines(OsStr::new(&format!("_:{part}"))).is_some()
            || part.starts_with(is_name) && !part.contains(['/', '='])
    };
    let (file, part) = bytes.rfind_iter(":").find_map(|colon| {
        let (file, part) = (OsStr::from_bytes(&bytes[..colon]), bytes[colon + 1..].to_str().ok()?);
        (is_part(part) && Path::new(file).exists()).then_some((file, part))
    })?;
    std::fs::symlink_metadata(source).is_err().then_some((file, part))
}

type FileAndLines<'a> = (&'a OsStr, Vec<RangeInclusive<usize>>);

/// `FILE:10-80`, `FILE:10`, `FILE:10-` or several of these ranges with commas, by spelling alone.
pub fn split_lines(source: &OsStr) -> Option<Result<FileAndLines<'_>>> {
    let (file, ranges) = source.as_bytes().rsplit_once_str(":")?;
    let range = |range: &str| match range.split_once('-').unwrap_or((range, range)) {
        (first, "") => Some(first.parse().ok()?..=usize::MAX),
        (first, last) => Some(first.parse().ok()?..=last.parse().ok()?),
    };
    let lines: Vec<_> = ranges.to_str().ok()?.split(',').map(range).collect::<Option<_>>()?;
    Some(match lines.iter().any(|range| *range.start() == 0 || range.is_empty()) {
        true => Err(Error::at(source, "lines count from 1, and a range goes upward")),
        false => Ok((OsStr::from_bytes(file), lines)),
    })
}

pub(crate) fn path_of(operand: &Operand) -> Option<&Path> {
    match operand {
        Operand::Path(path) if Source::descriptor_of(path).is_none() => Some(path.as_ref()),
        _ => None,
    }
}

/// The paths in a list. One of lines may have CRLF or CR, stray spaces and git's quotes.
pub fn listed(text: &[u8], separator: u8) -> Vec<PathBuf> {
    let separator = if separator == b'\n' && !text.contains(&b'\n') { b'\r' } else { separator };
    let path = |line: &[u8]| {
        let line = line.strip_suffix(b"\r").filter(|_| separator != 0).unwrap_or(line);
        // A listed `-` is a file's name.
        let typed = Path::new(OsStr::from_bytes(if line == b"-" { b"./-" } else { line }));
        let tidy = match line.trim_ascii() {
            _ if separator == 0 && !line.trim_ascii().is_empty() => line.to_vec(),
            quoted @ [b'"', .., b'"'] => format::patch::unquoted(quoted),
            trimmed => trimmed.to_vec(),
        };
        match tidy == line || typed.symlink_metadata().is_ok() {
            true => (!line.is_empty()).then(|| typed.to_owned()),
            false => (!tidy.is_empty()).then(|| OsString::from_vec(tidy).into()),
        }
    };
    text.split(|&byte| byte == separator).filter_map(path).collect()
}

/// Whether `operand` is the address of a repository, and no file.
pub fn is_url(operand: &OsStr) -> bool {
    let starts = ["https://", "http://", "ssh://", "git://", "file://", "git@"];
    starts.iter().any(|start| operand.as_bytes().starts_with(start.as_bytes()))
        && operand.as_bytes().contains(&b':')
        && Path::new(operand).symlink_metadata().is_err()
}

/// The address and the revision of `URL` or `URL#REV`.
pub fn split_revision(operand: &OsStr) -> (&[u8], &[u8]) {
    operand.as_bytes().rsplit_once_str("#").unwrap_or((operand.as_bytes(), b"HEAD"))
}

/// A URL as a message shows it. What stands before an `@` may be a password.
pub fn without_login(url: &OsStr) -> &OsStr {
    OsStr::from_bytes(url.as_bytes().rsplit_str("@").next().unwrap_or_default())
}
