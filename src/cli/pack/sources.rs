//! The sources of `ctx-pack`, of every kind.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;
use std::os::unix::ffi::OsStrExt;

use base::{Error, Result};
use bstr::ByteSlice;
use clap::{ArgMatches, ValueHint};
use operand::{ENV_PREFIX, Operand};
use pack::Wanted;

#[derive(clap::Args, Debug)]
pub struct SourceFlags {
    /// A file, FILE:10-80 for some of its lines, a directory, -, /dev/fd/N, env:VARIABLE or
    /// ctx:ID[,ctx:ID]...; @FILE reads arguments from FILE, one a line
    /// [default: stdin, or --default if that is a terminal]
    #[arg(value_name = "[NAME=]SOURCE", value_hint = ValueHint::AnyPath)]
    pub sources: Vec<OsString>,

    /// Take the paths listed in FILE, as from git ls-files or rg -l
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    files_from: Vec<OsString>,

    /// Lists are separated by NUL: those of --files-from, --list and --split
    #[arg(short = '0', long)]
    pub null: bool,

    /// Take the variable PREFIX, then each PREFIX_NAME [default: CTX_CONTEXT]
    #[arg(long, value_name = "PREFIX", num_args = 0..=1, require_equals = true, default_missing_value = ENV_PREFIX)]
    env: Vec<OsString>,

    /// Take a shell command's output; a failure is an unreadable source
    #[arg(long, value_name = "NAME=COMMAND")]
    exec: Vec<OsString>,

    /// Take a shell command's stdout, stderr and exit status; it may fail
    #[arg(long, value_name = "NAME=COMMAND")]
    run: Vec<OsString>,

    /// Take a unified diff of two sources
    #[arg(long, value_names = ["OLD", "NEW"], num_args = 2, value_hint = ValueHint::FilePath)]
    diff: Vec<OsString>,

    /// Take the diff of the working tree against its merge base with REV, then the changed files;
    /// --budget fills the rest from the directories, with the files that these are tied to
    #[arg(long, value_name = "REV", conflicts_with = "depfile")]
    changed: Option<OsString>,
}

impl SourceFlags {
    pub fn separator(&self) -> u8 {
        if self.null { 0 } else { b'\n' }
    }

    /// In the order of the command line.
    pub fn wanted(&self, matches: &ArgMatches) -> Result<Vec<Wanted>> {
        let places = |id: &str| matches.indices_of(id).into_iter().flatten();
        let mut wanted: Vec<(usize, Wanted)> = Vec::new();
        for (place, source) in places("sources").zip(&self.sources) {
            wanted.extend(named(source)?.into_iter().map(|one| (place, one)));
        }
        for (place, prefix) in places("env").zip(&self.env) {
            let mut variables = Operand::environment(prefix);
            if variables.is_empty() {
                variables.push(Operand::Variable { variable: prefix.into(), name: prefix.into() });
            }
            let one = |operand| (place, Wanted::Operand { name: None, operand });
            wanted.extend(variables.into_iter().map(one));
        }
        let separator = self.separator();
        let list =
            |path: &OsString| Wanted::List { operand: Operand::Path(path.into()), separator };
        wanted.extend(places("files_from").zip(self.files_from.iter().map(list)));
        for (place, exec) in places("exec").zip(&self.exec) {
            let (name, command) = name_and_command("--exec", exec)?;
            wanted.push((place, Wanted::Command { name, command }));
        }
        for (place, run) in places("run").zip(&self.run) {
            let (name, command) = name_and_command("--run", run)?;
            wanted.push((place, Wanted::Run { name, command }));
        }
        for (place, pair) in places("diff").step_by(2).zip(self.diff.chunks(2)) {
            let both: Vec<Operand> =
                pair.iter().flat_map(|source| Operand::parse(source)).collect();
            let both = both.try_into().map_err(|_| Error::new("--diff takes two sources"))?;
            wanted.push((place, Wanted::Diff(both)));
        }
        wanted.extend(places("changed").zip(self.changed.clone().map(Wanted::Changes)));
        wanted.sort_by_key(|(place, _)| *place);
        Ok(wanted.into_iter().map(|(_, wanted)| wanted).collect())
    }
}

fn named(argument: &OsStr) -> Result<Vec<Wanted>> {
    // The path of `a=b.rs:3` may be `a=b.rs`.
    let (name, source) = match file_and_lines(argument) {
        Some(_) => (None, argument),
        None => operand::split_name(argument, |_| true),
    };
    let name = name.map(OsStr::to_owned);
    let operands = Operand::parse(source);
    if let ([Operand::Path(_)], Some((file, lines))) = (&operands[..], file_and_lines(source)) {
        if lines.iter().any(|range| *range.start() == 0 || range.is_empty()) {
            return Err(Error::at(source, "lines count from 1, and a range goes upward"));
        }
        return Ok(vec![Wanted::Lines { name, operand: Operand::Path(file.into()), lines }]);
    }
    Ok(operands
        .into_iter()
        .map(|operand| Wanted::Operand { name: name.clone(), operand })
        .collect())
}

/// `FILE:10-80`, `FILE:10`, `FILE:10-` or several of these ranges with commas. An existing path wins.
fn file_and_lines(source: &OsStr) -> Option<(&OsStr, Vec<RangeInclusive<usize>>)> {
    let (file, ranges) = source.as_bytes().rsplit_once_str(":")?;
    let range = |range: &str| match range.split_once('-').unwrap_or((range, range)) {
        (first, "") => Some(first.parse().ok()?..=usize::MAX),
        (first, last) => Some(first.parse().ok()?..=last.parse().ok()?),
    };
    let lines = ranges.to_str().ok()?.split(',').map(range).collect::<Option<_>>()?;
    let (file, exists) = (OsStr::from_bytes(file), |path| std::fs::symlink_metadata(path).is_ok());
    (!exists(source) && exists(file)).then_some((file, lines))
}

fn name_and_command(flag: &str, value: &OsStr) -> Result<(OsString, OsString)> {
    match value.as_bytes().split_once_str("=") {
        Some((name @ [_, ..], command)) => {
            Ok((OsStr::from_bytes(name).into(), OsStr::from_bytes(command).into()))
        }
        _ => Err(Error::at(value, format_args!("{flag} takes NAME=COMMAND"))),
    }
}
