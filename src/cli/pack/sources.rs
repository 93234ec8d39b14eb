//! The sources of `ctx-pack`, of every kind.

use std::any::Any;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use base::{Error, Result};
use bstr::ByteSlice;
use clap::{ArgMatches, ValueHint};
use operand::{ENV_PREFIX, Operand};
use sources::{Remedy, WalkOptions, Wanted};

#[derive(clap::Args, Debug)]
pub struct SourceFlags {
    /// A directory, a file, FILE:10-80 for some lines, FILE:NAME for a definition, or - for stdin
    ///
    /// It may also be an archive, a git URL, /dev/fd/N, env:VARIABLE or ctx:ID[,ctx:ID]...; @FILE
    /// reads arguments from FILE, one a line. With none, a question takes the working directory;
    /// otherwise stdin is read, or --default if that is a terminal.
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

    /// Take what has changed since REV, or in A..B, and the code that it touches
    ///
    /// That is the diff of the working tree against its merge base with REV, or of A..B or A...B,
    /// the commits' messages and the changed files. Named directories bound the changes, and fill
    /// the rest of a --budget with the lines that these touch.
    #[arg(long, value_name = "REV")]
    changed: Option<OsString>,

    /// Take a pipe that gives nothing as an empty source, not as a sign that its command has failed
    #[arg(long)]
    pub allow_empty: bool,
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
            wanted.extend(Wanted::parse(source)?.into_iter().map(|one| (place, one)));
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

/// The flag for a way out that reading the sources suggests.
pub fn words_for(remedy: &dyn Any) -> Option<&'static str> {
    Some(match remedy.downcast_ref()? {
        Remedy::NulSeparated => "try -0",
        Remedy::KeepGoing => "--keep-going skips it",
        Remedy::AllowEmpty => "if that is intended, add --allow-empty",
        Remedy::NoIgnore => "--no-ignore takes it all the same",
    })
}

fn name_and_command(flag: &str, value: &OsStr) -> Result<(OsString, OsString)> {
    match value.as_bytes().split_once_str("=") {
        Some((name @ [_, ..], command)) => {
            Ok((OsStr::from_bytes(name).into(), OsStr::from_bytes(command).into()))
        }
        _ => Err(Error::at(value, format_args!("{flag} takes NAME=COMMAND"))),
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Directories")]
pub struct WalkFlags {
    /// Take only files that match, as a line of .gitignore would; commas separate patterns
    #[arg(long, value_name = "GLOB")]
    include: Vec<String>,

    /// Leave out what matches; commas separate patterns
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// Take hidden files even if git does not track them, but not .git
    #[arg(long)]
    hidden: bool,

    /// Disregard ignore files, and take installed dependencies, lock files and the like
    #[arg(long)]
    no_ignore: bool,

    /// Take what symbolic links point to
    #[arg(long)]
    follow: bool,

    /// Take only the files that git tracks: the same on every machine
    #[arg(long)]
    pub git: bool,
}

impl WalkFlags {
    pub fn options(&self) -> WalkOptions {
        let Self { include, exclude, hidden, no_ignore, follow, git } = self.clone();
        WalkOptions { include, exclude, hidden, no_ignore, follow, tracked: git }
    }
}
