//! From a command line to clap's matches, with the defaults that configuration files give.
//!
//! A setting becomes the flag of its name, in front of the user's own flags. So every tool has
//! settings without knowing of them, and a value is checked by the flag's own parser.

mod argument_file;
mod policy;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use base::{Error, Result, text};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use settings::{Setting, Value};

const NO_CONFIG: &str = "no-config";

static FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub type Parsed = Result<ArgMatches, clap::Error>;

pub fn flag() -> Arg {
    (Arg::new(NO_CONFIG).long(NO_CONFIG).action(ArgAction::SetTrue).global(true))
        .help("Read no settings from .ctx/config.toml or $XDG_CONFIG_HOME/ctxpipe/config.toml")
        .help_heading(None)
}

/// The files that flags have come from, on which the output therefore depends.
pub fn files() -> Vec<PathBuf> {
    FILES.lock().map(|files| files.clone()).unwrap_or_default()
}

/// The outer error is a fault in a file, and the inner one is about the command line.
pub fn parse(command: &mut Command, arguments: &[&OsStr]) -> Result<Parsed> {
    let expanded = match command.get_name() {
        "ctx-pack" | "ctx-rank" => Some(argument_file::expand(arguments, command, note_file)?),
        _ => None,
    };
    let expanded: Option<Vec<&OsStr>> =
        expanded.as_ref().map(|it| it.iter().map(OsString::as_os_str).collect());
    let arguments = expanded.as_deref().unwrap_or(arguments);
    let parsed = command.try_get_matches_from_mut(arguments);
    let partial;
    let given = match &parsed {
        Ok(matches) => Some(matches),
        // A setting may supply what is missing.
        Err(error) if error.kind() == ErrorKind::MissingRequiredArgument => {
            partial = command.clone().ignore_errors(true).try_get_matches_from(arguments);
            partial.as_ref().ok()
        }
        Err(_) => None,
    };
    let Some(given) = given.filter(|it| !is_given(it, NO_CONFIG)) else { return Ok(parsed) };
    let way_out = |error: Error| error.advise("--no-config reads no settings");
    let (files, mut all) = (settings::find(), Vec::new());
    for file in &files {
        note_file(&file.path);
        all.extend(file.read().map_err(way_out)?);
    }
    // Whichever tool a setting is for, so that a mistyped key is never passed over.
    all.iter().try_for_each(policy::check).map_err(way_out)?;
    match defaults(policy::in_order(all), command, given).map_err(way_out)? {
        none if none.is_empty() => Ok(parsed),
        defaults => with_defaults(command, arguments, defaults, parsed).map_err(way_out),
    }
}

fn note_file(path: &Path) {
    let _ = FILES.lock().map(|mut files| files.push(path.into()));
}

fn is_given(matches: &ArgMatches, id: &str) -> bool {
    matches.value_source(id) == Some(ValueSource::CommandLine)
}

/// A setting, and the arguments that say the same.
type Flagged<'a> = (Setting<'a>, Vec<OsString>);

/// Those of `settings` that are for this tool, and that no flag or earlier setting overrules.
fn defaults<'a>(
    settings: Vec<Setting<'a>>,
    tool: &Command,
    given: &ArgMatches,
) -> Result<Vec<Flagged<'a>>> {
    let subcommand =
        given.subcommand().and_then(|(name, it)| Some((tool.find_subcommand(name)?, it)));
    let inner = subcommand.map(|(it, _)| format!("{}.{}", tool.get_name(), it.get_name()));
    let mut defaults: Vec<Flagged> = Vec::new();
    for setting in settings {
        let (command, given) = match subcommand {
            Some(subcommand) if inner.as_ref() == Some(&setting.table) => subcommand,
            _ if policy::is_for(tool.get_name(), &setting) => (tool, given),
            _ => continue,
        };
        let Some(flag) = long_flag(command, &setting.key) else { continue };
        let is_overruled = is_given(given, flag.get_id().as_str())
            || policy::is_in_environment(&setting.key)
            || defaults.iter().any(|(earlier, _)| earlier.key == setting.key);
        if !is_overruled || policy::adds_up(&setting.key) {
            let arguments = as_arguments(&setting, flag)?;
            defaults.push((setting, arguments));
        }
    }
    Ok(defaults)
}

fn long_flag<'a>(command: &'a Command, name: &str) -> Option<&'a Arg> {
    command.get_arguments().find(|flag| flag.get_long() == Some(name))
}

fn as_arguments(setting: &Setting, flag: &Arg) -> Result<Vec<OsString>> {
    let (name, takes) = (format!("--{}", setting.key), flag.get_num_args().unwrap_or_default());
    match &setting.value {
        Value::Switch(false) => Ok(Vec::new()),
        Value::Switch(true) if takes.min_values() == 0 => Ok(vec![name.into()]),
        Value::Switch(true) => Err(setting.fault("expected a value, not true")),
        _ if !takes.takes_values() => Err(setting.fault("expected true or false")),
        Value::List(_) if !matches!(flag.get_action(), ArgAction::Append) => {
            Err(setting.fault("expected one value, not a list"))
        }
        _ => (setting.values().iter())
            .map(|value| {
                let value = policy::resolved(setting, flag, value)?;
                Ok(OsString::from_iter([name.as_ref(), "=".as_ref(), value.as_os_str()]))
            })
            .collect(),
    }
}

/// Parses `arguments` with each of the `defaults` that they allow. `budget` is no fault beside
/// `--list`, for example, but is left out. `parsed` is the result with no default.
fn with_defaults(
    command: &mut Command,
    arguments: &[&OsStr],
    mut defaults: Vec<Flagged>,
    mut parsed: Parsed,
) -> Result<Parsed> {
    let (before, after) = arguments.split_at(argument_file::start_of_flags(arguments, command));
    let mut parse = |defaults: &[Flagged]| {
        // Of two flags that overrule each other the last wins, and so does the last pattern.
        let added = defaults.iter().rev().flat_map(|(_, it)| it).map(OsString::as_os_str);
        let all = before.iter().copied().chain(added).chain(after.iter().copied());
        command.try_get_matches_from_mut(all)
    };
    if let all @ Ok(_) = parse(&defaults) {
        return Ok(all);
    }
    // Those before `taken` are in. After each success start again, as one may need another.
    let (mut taken, mut next) = (0, 0);
    while next < defaults.len() {
        defaults.swap(taken, next);
        match parse(&defaults[..=taken]) {
            Ok(matches) => (parsed, taken, next) = (Ok(matches), taken + 1, taken + 1),
            Err(error) => match error.kind() {
                ErrorKind::ArgumentConflict | ErrorKind::MissingRequiredArgument => {
                    defaults.swap(taken, next);
                    next += 1;
                }
                _ => return Err(defaults[taken].0.fault(one_line(&error))),
            },
        }
    }
    Ok(parsed)
}

/// clap's paragraphs, as one line.
pub fn one_line(error: &clap::Error) -> String {
    let rendered = error.to_string();
    let paragraphs: Vec<String> = rendered
        .trim_start_matches("error: ")
        .split("\n\n")
        .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more information"))
        .map(|part| part.split_whitespace().collect::<Vec<&str>>().join(" "))
        .collect();
    text::abridged(paragraphs.join("; ").as_bytes(), 400)
}
