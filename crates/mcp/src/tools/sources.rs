//! The files that a request names. Each is a path below a root: never a command, a variable, a
//! descriptor or an entry of the store, whatever it looks like.

use base::Result;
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
    let (roots, names) = (&job.settings.roots, arguments.texts(PATHS.name));
    let paths = match names.is_empty() {
        true => roots.all(),
        false => names.iter().map(|name| roots.find(name)).collect::<Result<_>>()?,
    };
    let one = |path: std::path::PathBuf| Wanted::Operand {
        name: None,
        operand: Operand::Path(path.into()),
    };
    Ok(paths.into_iter().map(one).collect())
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
        !matches!(it.event, Event::BadIgnoreRule(_)) && (it.name.is_empty() || is_told(&it.event))
    });
    notices.sort_by_key(|notice| !notice.name.is_empty());
    job.notes.extend(notices.iter().map(|notice| match notice.event {
        Event::Empty => "no file was found".into(),
        _ => notice.to_string(),
    }));
}
