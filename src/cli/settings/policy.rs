//! Which settings exist, which of them a project may make, and which wins.

use std::ffi::OsString;
use std::path::Path;

use base::Result;
use clap::{Arg, ValueHint};
use settings::{Setting, Value};

/// A line for each tool and subcommand: its name, and then its flags. A small program cannot ask
/// the other tools for theirs. `UPDATE=1 cargo test generated` writes it.
const FLAGS: &str = include_str!("flags.txt");

/// A project's file comes with a clone, so it may only say how output looks, or narrow what is
/// sent. A flag that is not listed here is refused there.
const FOR_PROJECTS: &[&str] = &[
    "budget",
    "cheapest",
    "dedup",
    "delimiter",
    "encoding",
    "exclude",
    "format",
    "git",
    "include",
    "indent",
    "input-encoding",
    "line-numbers",
    "max-file-tokens",
    "order",
    "outline",
    "pretty",
    "private",
    "secrets",
    "shrink",
    "spec",
    "strip-key",
    "toon",
    "top",
    "tree",
];

/// These hold text back, so the user's own file wins over a project's.
const GUARDS: [&str; 5] = ["exclude", "git", "include", "private", "secrets"];

const PATTERNS: [&str; 3] = ["exclude", "include", "outline"];

/// Here the name means something else than in `ctx-pack`, so only the tool's own table sets it.
const HOMONYMS: [(&str, &str); 3] =
    [("argfit", "quiet"), ("ctx-hash", "quiet"), ("ctx-unpack", "exclude")];

pub fn check(setting: &Setting) -> Result<()> {
    check_key(setting)?;
    if setting.file.project.is_some() { check_for_project(setting) } else { Ok(()) }
}

fn check_key(setting: &Setting) -> Result<()> {
    let (table, key) = (setting.table.as_str(), setting.key.as_str());
    let rows = || FLAGS.lines().filter_map(|line| line.split_once(' '));
    let is_in_reach =
        |name: &str| if table.is_empty() { !name.contains('.') } else { name == table };
    let has_key = |flags: &str| flags.split(' ').any(|flag| flag == key);
    if rows().any(|(name, flags)| is_in_reach(name) && has_key(flags)) {
        return Ok(());
    }
    let flags = rows().filter(|(name, _)| is_in_reach(name)).flat_map(|(_, it)| it.split(' '));
    let Some(nearest) = flags.min_by_key(|flag| strsim::osa_distance(flag, key)) else {
        let table = base::text::abridged(table.as_bytes(), 60);
        return Err(setting.fault(format_args!("[{table}] is not the name of a tool")));
    };
    let unknown = setting.fault("unknown key");
    Err(match rows().find(|(_, flags)| has_key(flags)) {
        Some(_) if setting.file.project.is_some() && !FOR_PROJECTS.contains(&key) => {
            refusal(setting)
        }
        Some((name, _)) => unknown.advise(format_args!("it belongs in a table such as [{name}]")),
        None if strsim::osa_distance(nearest, key) <= 2 => {
            unknown.advise(format_args!("did you mean {nearest}?"))
        }
        None => unknown,
    })
}

fn check_for_project(setting: &Setting) -> Result<()> {
    let mut values = setting.values().iter().map(String::as_str);
    let mut parts = values.clone().flat_map(|value| value.split(','));
    match setting.key.as_str() {
        "exclude" if parts.any(|part| part.trim().starts_with('!')) => {
            Err(setting.fault("a project's file cannot bring files back with !"))
        }
        // Each pattern must be made to start at the project.
        key if PATTERNS.contains(&key)
            && values.any(|it| it.contains(',') && !it.contains('{')) =>
        {
            Err(setting.fault(r#"write several patterns as a list: ["a", "b"]"#))
        }
        "secrets" if values.any(|it| !["redact", "skip", "fail"].contains(&it)) => {
            Err(setting.fault("a project's file can only choose redact, skip or fail"))
        }
        key if FOR_PROJECTS.contains(&key) => Ok(()),
        _ => Err(refusal(setting)),
    }
}

fn refusal(setting: &Setting) -> base::Error {
    let error = setting.fault("a project's file cannot set this");
    error.advise("give it as a flag, or in your own settings")
}

/// The strongest first: a project's before the user's, and a tool's table before the top of a file.
pub fn in_order(mut settings: Vec<Setting>) -> Vec<Setting> {
    settings.sort_by_key(|setting| {
        let is_own = setting.file.project.is_none();
        let is_strictest = setting.key == "secrets" && setting.value == Value::One("fail".into());
        let rank = match GUARDS.contains(&setting.key.as_str()) {
            true if is_strictest && !is_own => 0,
            true if is_own => 1,
            _ => 2 + u8::from(is_own),
        };
        (rank, std::cmp::Reverse(setting.table.len()))
    });
    settings
}

pub fn is_for(tool: &str, setting: &Setting) -> bool {
    // These two refuse a secret by default, which is stricter than redacting it.
    let is_weaker = matches!(tool, "argfit" | "ctx-launch")
        && setting.file.project.is_some()
        && setting.key == "secrets"
        && setting.values() == ["redact"];
    let is_shared = setting.table.is_empty() && !HOMONYMS.contains(&(tool, &setting.key));
    !is_weaker && (setting.table == tool || is_shared)
}

/// Whether the values of all files and flags count. One more `--exclude` must not send more.
pub fn adds_up(key: &str) -> bool {
    key == "exclude"
}

/// A variable wins over the files.
pub fn is_in_environment(key: &str) -> bool {
    let variable = match key {
        "encoding" => "CTX_ENCODING",
        "store" => "CTX_STORE",
        _ => return false,
    };
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

/// `value` as the flag needs it. A project's paths start at the project, wherever the tool runs.
pub fn resolved(setting: &Setting, flag: &Arg, value: &str) -> Result<OsString> {
    let is_tokenizer = setting.key == "encoding"
        && !flag.get_possible_values().iter().any(|it| it.matches(value, false));
    let Some(project) = &setting.file.project else {
        let is_path = is_tokenizer
            || matches!(
                flag.get_value_hint(),
                ValueHint::AnyPath | ValueHint::FilePath | ValueHint::DirPath
            );
        let below_home = value.strip_prefix("~/").filter(|_| is_path).zip(std::env::home_dir());
        return Ok(below_home.map_or(value.into(), |(rest, home)| home.join(rest).into()));
    };
    if is_tokenizer {
        let file = project.join(value).canonicalize().ok();
        let file = file.filter(|file| file.starts_with(project) && file.is_file());
        let cause = "neither the name of an encoding nor a file in the project";
        return file.map(Into::into).ok_or_else(|| setting.fault(cause));
    }
    let is_pattern = PATTERNS.contains(&setting.key.as_str());
    // The file's path starts with `..` if the project lies above the working directory.
    Ok(match is_pattern && setting.file.path.starts_with("..") && setting.table != "ctx-unpack" {
        true => anchored(value, project).into(),
        false => value.into(),
    })
}

/// As in `.gitignore`, a pattern with a slash before its end starts at `dir`.
fn anchored(pattern: &str, dir: &Path) -> String {
    let (not, glob) = pattern.strip_prefix('!').map_or(("", pattern), |glob| ("!", glob));
    if !glob.trim_end_matches('/').contains('/') || glob.starts_with("**/") {
        return pattern.into();
    }
    let mut anchored = not.to_owned();
    for c in dir.to_string_lossy().trim_end_matches('/').chars() {
        anchored.extend(r"\*?[]{},".contains(c).then_some('\\').into_iter().chain([c]));
    }
    format!("{anchored}/{}", glob.trim_start_matches("./").trim_start_matches('/'))
}
