//! `@FILE`: arguments that are read from a file.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use base::{Error, MaxBytes, Result, Source};
use bstr::ByteSlice;

use crate::cli::message::watcher;

/// Replaces each `@FILE` that stands where a source could. The value of a flag stays as it is.
/// Each file is passed to `note`.
pub fn expand(
    arguments: &[&OsStr],
    command: &mut clap::Command,
    note: fn(&Path),
) -> Result<Vec<OsString>> {
    command.build();
    let (mut expanded, mut rest) = (Vec::new(), arguments.iter());
    expanded.extend(rest.next().map(OsString::from));
    while let Some(&argument) = rest.next() {
        match argument.as_bytes() {
            [b'@', file @ ..] if !file.is_empty() && names_a_file(argument) => {
                let file = OsStr::from_bytes(file);
                expanded.extend(read(file)?);
                if Path::new(file).is_file() && Source::descriptor_of(file).is_none() {
                    note(file.as_ref());
                }
            }
            flag => {
                let values = if flag == b"--" { usize::MAX } else { values_after(flag, command) };
                expanded.push(argument.into());
                expanded.extend(rest.by_ref().take(values).map(OsString::from));
            }
        }
    }
    Ok(expanded)
}

/// The place in `arguments` behind the name of the tool, and of its subcommand if it has those.
pub fn start_of_flags(arguments: &[&OsStr], command: &clap::Command) -> usize {
    let mut at = 1;
    while command.has_subcommands()
        && let Some(argument) = arguments.get(at)
    {
        at += 1 + values_after(argument.as_bytes(), command);
        if !argument.as_bytes().starts_with(b"-") {
            break;
        }
    }
    at.min(arguments.len())
}

/// A path that exists, such as `@types`, is a source instead, and so is `@notes=a.md`.
fn names_a_file(argument: &OsStr) -> bool {
    let exists = |path: &[u8]| std::fs::symlink_metadata(OsStr::from_bytes(path)).is_ok();
    let bytes = argument.as_bytes();
    !exists(bytes) && !bytes.contains(&b'=')
}

/// How many of the arguments behind `flag` are its values.
fn values_after(flag: &[u8], command: &clap::Command) -> usize {
    let values = |known: Option<&clap::Arg>| {
        let known = known.filter(|known| !known.is_require_equals_set());
        known.and_then(clap::Arg::get_num_args).map_or(0, |range| range.min_values())
    };
    let all = || command.get_arguments();
    match flag {
        [b'-', b'-', long @ ..] => {
            values(all().find(|it| it.get_long().is_some_and(|name| name.as_bytes() == long)))
        }
        [b'-', letters @ ..] => {
            let of = |&letter: &u8| values(all().find(|it| it.get_short() == Some(letter.into())));
            // What follows the first letter that takes a value is that value.
            let first = letters.iter().position(|letter| of(letter) > 0);
            first.filter(|at| at + 1 == letters.len()).map_or(0, |at| of(&letters[at]))
        }
        _ => 0,
    }
}

fn read(file: &OsStr) -> Result<Vec<OsString>> {
    let text = Source::open(file, watcher())?.reader().text().whole(MaxBytes::default())?;
    let mut arguments = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let fault = |cause: &str| Error::at(file, format_args!("line {}: {cause}", index + 1));
        let line = without_comment(line).trim_ascii();
        if line.contains(&0) {
            return Err(fault("an argument cannot hold a NUL byte"));
        }
        let end = line.find_byteset(b"= \t").filter(|_| line.starts_with(b"-"));
        let value = end.map_or(line, |end| line[end + 1..].trim_ascii_start());
        // A quoted pattern would match nothing, and what it was to keep out would be sent.
        if matches!(value, [first @ (b'"' | b'\''), .., last] if first == last) {
            return Err(fault("no shell reads this file, so leave out the quotes"));
        }
        let words: &[&[u8]] = match end {
            _ if line.is_empty() => &[],
            Some(end) if line[end] != b'=' => &[&line[..end], value],
            _ => &[line],
        };
        arguments.extend(words.iter().map(|word| OsString::from(OsStr::from_bytes(word))));
    }
    Ok(arguments)
}

/// A comment is a line that starts with `#`, or the rest of a line from a `#` between spaces.
fn without_comment(line: &[u8]) -> &[u8] {
    let starts = |it: &[u8]| matches!(it, [b' ' | b'\t', b'#', b' ' | b'\t']);
    match line.trim_ascii_start() {
        [b'#', ..] => &[],
        line => &line[..line.windows(3).position(starts).unwrap_or(line.len())],
    }
}
