//! The files that a request names. Each is a path below a root: never a command, a variable, a
//! descriptor or an entry of the store, whatever it looks like.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use base::{Error, Result};
use operand::Operand;
use pack::{Event, Notice, Options, Screen, WalkOptions, Wanted};

use super::arguments::{Arguments, Parameter, Type};
use crate::job::Job;

pub const PATHS: Parameter = Parameter {
    name: "paths",
    takes: Type::Texts,
    about: "Files or directories, relative to the project or absolute. The default is all of it.",
};
pub const INCLUDE: Parameter = Parameter {
    name: "include",
    takes: Type::Texts,
    about: "Of directories, take only the files that match one of these .gitignore patterns, such as *.py.",
};
pub const EXCLUDE: Parameter = Parameter {
    name: "exclude",
    takes: Type::Texts,
    about: "Leave out what matches one of these .gitignore patterns.",
};

pub fn wanted(job: &Job, arguments: &Arguments) -> Result<Vec<Wanted>> {
    each(job, arguments, |name| job.settings.roots.find(name).map(whole))
}

/// As `wanted`, and a name that is no file's may be one such as `a.py:10-80,95`.
pub fn wanted_with_lines(job: &Job, arguments: &Arguments) -> Result<Vec<Wanted>> {
    let roots = &job.settings.roots;
    each(job, arguments, |name| match (roots.find(name), file_and_lines(name)) {
        (Err(_), Some((file, lines))) => {
            if lines.iter().any(|range| range.is_empty() || *range.start() == 0) {
                return Err(Error::at(name, "lines count from 1, and a range must rise"));
            }
            Ok(Wanted::Lines {
                name: None,
                operand: Operand::Path(roots.find(file)?.into()),
                lines,
            })
        }
        (found, _) => found.map(whole),
    })
}

fn each(
    job: &Job,
    arguments: &Arguments,
    one: impl Fn(&str) -> Result<Wanted>,
) -> Result<Vec<Wanted>> {
    match &arguments.texts(PATHS.name)[..] {
        [] => Ok(job.settings.roots.all().into_iter().map(whole).collect()),
        names => names.iter().map(|name| one(name)).collect(),
    }
}

fn whole(path: PathBuf) -> Wanted {
    Wanted::Operand { name: None, operand: Operand::Path(path.into()) }
}

fn file_and_lines(name: &str) -> Option<(&str, Vec<RangeInclusive<usize>>)> {
    let (file, ranges) = name.rsplit_once(':')?;
    let range = |range: &str| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some(first.parse().ok()?..=if last.is_empty() { usize::MAX } else { last.parse().ok()? })
    };
    Some((file, ranges.split(',').map(range).collect::<Option<_>>()?))
}

/// A walk follows no link, so it stays below the root at which it starts.
pub fn options(job: &Job, arguments: &Arguments) -> Options {
    let (include, exclude) = (arguments.texts(INCLUDE.name), arguments.texts(EXCLUDE.name));
    Options {
        walk: WalkOptions { include, exclude, follow: false, ..WalkOptions::default() },
        explain_patterns: true,
        keep_going: true,
        limit: job.settings.limit,
        screen: Screen::Redact,
        ..Options::default()
    }
}

/// Notes what concerns the whole request, and then those of the others that `is_told` picks.
pub fn note(job: &mut Job, mut notices: Vec<Notice>, is_told: impl Fn(&Event) -> bool) {
    // The words of a bad rule are from an ignore file, which may lie above the roots.
    notices.retain(|it| {
        !matches!(it.event, Event::Source(::sources::Notice::Fault(_)))
            && (it.name.is_empty() || is_told(&it.event))
    });
    notices.sort_by_key(|notice| !notice.name.is_empty());
    job.notes.extend(notices.iter().map(|notice| match notice.event {
        Event::Source(::sources::Notice::Empty) => "no file was found".into(),
        _ => notice.to_string(),
    }));
}
