//! The flags and the messages that `argfit` and `ctx-launch` share, so that they decide alike.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::{CStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use base::{Error, Result, text};
use clap::ValueHint;
use hash::cache::DEFAULT_ROOT;
use launch::context::Secrets;
use launch::pattern::Match;
use launch::plan::Plan;
use launch::planner::Options;
use launch::refusal::{Caveat, Closed, Obstacle, Refusal, Remedy};

use crate::cli::flags::LimitFlag;
use crate::cli::message;
use crate::cli::units::parse_size;

#[derive(clap::Args, Debug)]
pub struct Routing {
    /// MARK stands for {}, and all braces in the command are plain text
    #[arg(short = 'I', value_name = "MARK")]
    pub mark: Option<OsString>,

    /// The flag that takes a path in place of the flag before {}; with several, write FLAG=TWIN
    #[arg(long, value_name = "TWIN", allow_hyphen_values = true)]
    pub file_flag: Vec<String>,

    /// Use this program's known routes, as behind sudo, docker or a script of your own
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,

    /// Read more profiles from FILE, over your own and the built-in ones
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub profiles: Vec<PathBuf>,

    /// Take files from the verified cache in DIR, which outlive the command [default: .ctx/cache]
    #[arg(long, value_name = "DIR", num_args = 0..=1, require_equals = true,
        default_missing_value = DEFAULT_ROOT, value_hint = ValueHint::DirPath)]
    pub persist: Option<PathBuf>,

    /// Bytes of the total to keep free, for wrappers that add arguments
    #[arg(long, value_name = "N", default_value_t = launch::plan::MARGIN, value_parser = parse_size)]
    pub margin: u64,

    /// Accept a blank source or a pack with no content, which otherwise counts as a failed producer
    #[arg(long)]
    allow_empty: bool,

    /// What to do about secrets in a context [default: fail for a known program that sends text to
    /// a service; any other command gets the exact bytes]
    #[arg(long, value_name = "POLICY", overrides_with = "no_secret_check")]
    secrets: Option<Policy>,

    /// Hand over the exact bytes, whatever they hold
    #[arg(long)]
    no_secret_check: bool,

    #[command(flatten)]
    pub limit: LimitFlag,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug)]
enum Policy {
    /// Put a mark in place of each secret
    Redact,
    /// Refuse a context with a vendor's token or a private key
    #[value(alias = "skip")]
    Fail,
}

impl Routing {
    pub fn options(&self, command: &[OsString]) -> Result<Options> {
        if self.mark.as_ref().is_some_and(|mark| mark.is_empty()) {
            return Err(Error::new("-I needs a mark that is not empty"));
        }
        Ok(Options {
            mark: self.mark.clone(),
            file_flags: self.file_flag.clone(),
            profile: self.profile.clone(),
            profiles: self.profiles.clone(),
            margin: self.margin,
            allow_empty: self.allow_empty,
            secrets: match self.secrets {
                _ if self.no_secret_check => Some(Secrets::Unchecked),
                Some(Policy::Redact) => Some(Secrets::Redact),
                Some(Policy::Fail) => Some(Secrets::Fail),
                None => None,
            },
            limit: self.limit.max_bytes,
            cache: self.persist.clone(),
            ..Options::new(command.into(), refusal)
        })
    }
}

pub fn warn_of(plan: &Plan) {
    plan.caveats.iter().for_each(|it| message::warn(caveat(it)));
}

pub fn remedy(remedy: &dyn Any) -> Option<String> {
    let words = match remedy.downcast_ref()? {
        Remedy::AllowEmpty => "--allow-empty permits that",
        Remedy::KeepCopy => "add --persist to keep a copy, or use ctx-launch",
        Remedy::StartNow => "use ctx-launch",
        Remedy::RealFile => "add --persist to keep a copy in one",
    };
    Some(words.into())
}

fn refusal(refusal: Refusal) -> Error {
    Error::new(match refusal {
        Refusal::NotInline(why) => {
            format!("{}; drop --via inline, or {}", obstacle(why), way_around(why))
        }
        Refusal::NoRoute(why, None) => {
            let doubt = if why == Obstacle::Shell {
                "; if no shell is started, use --via inline"
            } else {
                ""
            };
            format!("{}, and no other route is known; {}{doubt}", obstacle(why), way_around(why))
        }
        Refusal::NoRoute(why, Some(closed)) => {
            format!("{}, and {closed}; {}", obstacle(why), way_to_open(&closed))
        }
        Refusal::Closed(closed) => format!("{closed}; {}", way_to_open(&closed)),
        Refusal::ActedOn(found) => format!("{found}; {}", way_to_defuse(&found)),
        Refusal::Secret(..) => {
            format!("{refusal}; --secrets redact hides it, and --no-secret-check sends it")
        }
        Refusal::Repeated(_) => format!(
            "{refusal}; write {{{{}}}} for plain braces, or name the placeholder with -I MARK"
        ),
        Refusal::UnusedTwin(_) => format!("--file-flag {refusal}"),
        Refusal::AmbiguousTwin(ref twin) => format!("{refusal}; write --file-flag FLAG={twin}"),
    })
}

pub fn caveat(caveat: &Caveat) -> Error {
    let warning = Error::new(caveat.to_string());
    match caveat {
        Caveat::ActedOn(found) => warning.advise(way_to_defuse(found)),
        Caveat::Reordered(_) => warning.advise("put them in one argument, as in 'Review: {}'"),
        Caveat::Said(_) => warning,
    }
}

fn way_to_defuse(found: &Match) -> &'static str {
    match found {
        Match { is_at_start: true, .. } => "put words before it, as in 'Text: {}'",
        Match { is_file: true, .. } => {
            "put a backslash before it, or start the command in a folder without that file"
        }
        _ => "change that part of the text",
    }
}

pub fn obstacle(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Private => "--private keeps the text out of the arguments".into(),
        _ => obstacle.to_string(),
    }
}

/// How to write the command so that the text gets there.
pub fn way_around(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::Shell => {
            "pass it as data, as in sh -c 'tool \"$1\"' sh {}, or leave {} out to send it \
             on stdin (ctx-launch --via stdin)"
        }
        Obstacle::Dash => {
            "write 'Text: {}', or --flag={} if the command takes that form; or mark a flag's \
             value with --file-flag, or pass a path with {file}"
        }
        Obstacle::Misread => {
            "name a file flag with --file-flag, or send it on stdin (ctx-launch --via stdin)"
        }
        _ => {
            "name the command's file flag with --file-flag FLAG or a wrapped program with \
             --profile NAME, pass a path with {file}, or send it on stdin (ctx-launch --via stdin)"
        }
    }
}

fn way_to_open(closed: &Closed) -> String {
    match closed {
        Closed::Requires(flag) => format!("add {flag} to the command"),
        Closed::Beside(other) => {
            format!("drop {other}, or use {{}} with a text that can go inline")
        }
        Closed::Variable(name) => format!("set it yourself, as in env {name}={{file}}"),
        Closed::BehindOperand(flag) => format!("put {flag} first"),
        Closed::ActedOn(_, found) => way_to_defuse(found).into(),
        Closed::Cap { .. } => "send less, or give the text as the prompt, with {}".into(),
        Closed::NoStdin => {
            "put {} behind the flag that takes the prompt, and drop --via stdin".into()
        }
        Closed::StdinInUse => "add that input with -c -, or give it up with </dev/null".into(),
        Closed::StdinReplaced => {
            "add it with -c -, or give it up with </dev/null or --via stdin".into()
        }
        Closed::StdinSilent => {
            "if none will come, use --via stdin or </dev/null; if some will, add it with -c -"
                .into()
        }
        Closed::StdinDropped(_, mend) => (*mend).into(),
        Closed::PathAsText(_) => "drop --via, or write {file} if you mean the path".into(),
        Closed::StdinTaken => "pass the others as paths, with {file} or {NAME.file}".into(),
        Closed::StdinCap { .. } => "send less, or pass a path with {file}".into(),
    }
}

/// What goes before a command line for `sh` to set `variables`.
pub fn assignments(variables: &[(String, PathBuf)]) -> OsString {
    let assignment = |(name, path): &(String, PathBuf)| {
        [name.as_bytes(), b"=", &text::shell_quoted(path.as_os_str().as_bytes()), b" "].concat()
    };
    OsString::from_vec(variables.iter().flat_map(assignment).collect())
}

/// A command line for `sh`. With `abridge` it is for people: one line, with long text cut.
pub fn shell_line(arguments: &[Cow<'_, CStr>], abridge: bool) -> OsString {
    const LONGEST_SHOWN: usize = 200;
    let quote = |(index, argument): (usize, &[u8])| match abridge {
        true if argument.len() > LONGEST_SHOWN => {
            let start = text::single_quoted(text::excerpt(argument).as_bytes());
            [start, format!("[{} bytes]", argument.len()).into_bytes()].concat()
        }
        true => text::shell_quoted(text::escaped(argument).as_bytes()),
        // Unquoted, a first word could be an assignment or one of the shell's own words.
        false if index == 0 && (argument.contains(&b'=') || argument == b"time") => {
            text::single_quoted(argument)
        }
        false => text::shell_quoted(argument),
    };
    let arguments = arguments.iter().map(|argument| argument.to_bytes());
    OsString::from_vec(arguments.enumerate().map(quote).collect::<Vec<_>>().join(&b' '))
}
