//! The flags and the messages that `argfit` and `ctx-launch` share, so that they decide alike.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::{CStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use base::{Error, Kind, Result, text};
use clap::ValueHint;
use hash::cache::DEFAULT_ROOT;
use launch::options::{MARGIN, Options, Secrets};
use launch::plan::Plan;
use launch::refusal::{Obstacle, Remedy};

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
    #[arg(long, value_name = "N", default_value_t = MARGIN, value_parser = parse_size)]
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
            command: command.into(),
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
            watcher: message::watcher().clone(),
            ..Options::default()
        })
    }
}

pub fn warn_of(plan: &Plan) {
    plan.warnings.iter().for_each(|warning| message::warn(Error::new(warning)));
}

/// Status 1 is the command's own, or `argfit`'s verdict, so a refusal is trouble like any other.
pub fn as_trouble(error: Error) -> Error {
    if error.kind() == Kind::No { error.of_kind(Kind::Other) } else { error }
}

pub fn remedy(remedy: &dyn Any) -> Option<String> {
    let around = |start: &str, why: &Obstacle| Some(format!("{start}{}", way_around(*why)));
    let words = match remedy.downcast_ref()? {
        Remedy::Route(why @ Obstacle::Private) => return around("drop --private, or ", why),
        Remedy::Route(why @ Obstacle::Shell) => {
            return around("if no shell is started, use --via inline; else ", why);
        }
        Remedy::Route(why) => return around("", why),
        Remedy::NotInline(why) => return around("drop --via inline, or ", why),
        Remedy::Twin(twin) => return Some(format!("write --file-flag FLAG={twin}")),
        Remedy::Auto => "drop --via, and put {} where the text goes or {file} where a path does",
        Remedy::FreeStdin => "add it with -c -, or give it up with </dev/null or --via stdin",
        Remedy::AllowEmpty => "--allow-empty permits that",
        Remedy::Redact => "--secrets redact hides it, and --no-secret-check sends it",
        Remedy::Unchecked => "--no-secret-check sends it all the same",
        Remedy::Mark => "or name the placeholder with -I MARK",
        Remedy::KeepCopy => "add --persist to keep a copy, or use ctx-launch",
        Remedy::StartNow => "use ctx-launch",
        Remedy::RealFile => "add --persist to keep a copy in one",
        Remedy::Command(_) | Remedy::Add(_) | Remedy::Text(_) => return None,
    };
    Some(words.into())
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
