//! Refusals, ways out and command lines, in the words of `argfit` and `ctx-launch`.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::{CStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use base::{Error, text};
use launch::refusal::{Caveat, Closed, Match, Obstacle, Refusal, Remedy};
use launch::slot::BadTwin;

pub fn remedy(remedy: &dyn Any) -> Option<String> {
    let words = match remedy.downcast_ref()? {
        Remedy::AllowEmpty => "--allow-empty permits that",
        Remedy::KeepCopy => "add --persist to keep a copy, or use ctx-launch",
        Remedy::StartNow => "use ctx-launch",
        Remedy::RealFile => "add --persist to keep a copy in one",
    };
    Some(words.into())
}

pub fn refusal(refusal: Refusal) -> Error {
    Error::new(match refusal {
        Refusal::NotInline(why) => {
            format!("{}; drop --via inline, or {}", obstacle(why), way_around(why))
        }
        Refusal::NoRoute(why, None) => {
            format!("{}, and no other route is known; {}", obstacle(why), way_around(why))
        }
        Refusal::NoRoute(why, Some(closed)) => {
            format!("{}, and {closed}; {}", obstacle(why), way_to_open(&closed))
        }
        Refusal::Closed(closed) => format!("{closed}; {}", way_to_open(&closed)),
        Refusal::ActedOn(found) => format!("{found}; {}", way_to_defuse(&found)),
    })
}

pub fn caveat(caveat: &Caveat) -> Error {
    let warning = Error::new(caveat.to_string());
    match caveat {
        Caveat::ActedOn(found) => warning.advise(way_to_defuse(found)),
        Caveat::PathAsText(_) => warning.advise("drop --via, or write {file} if you mean the path"),
        Caveat::Reordered(_) => warning.advise("put them in one argument, as in 'Review: {}'"),
        Caveat::Unchecked => warning.advise("drop --via fifo to have it checked"),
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
        Closed::StdinTaken => "pass the others as paths, with {file} or {NAME.file}".into(),
        Closed::StdinCap { .. } => "send less, or pass a path with {file}".into(),
    }
}

pub fn bad_twin(bad: BadTwin) -> Error {
    match &bad {
        BadTwin::Unused(twin) => {
            Error::at(twin, "--file-flag names no flag that stands before a placeholder")
        }
        BadTwin::Ambiguous(twin) => {
            bad.error().advise(format_args!("write --file-flag FLAG={twin}"))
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
