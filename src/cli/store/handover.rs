//! How `ctx-store` becomes `ctx-store-remote` when a command names a remote.
//!
//! That program is `ctx-store` with HTTP and TLS linked in, which would slow every start.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::process::Command;

use base::Error;
use clap::ArgMatches;
use clap::parser::ValueSource;

const PROGRAM: &str = "ctx-store-remote";

/// The command line that `matches` came from. With C's `main`, `env::args` is empty on some systems.
pub fn words(mut definition: clap::Command, matches: &ArgMatches) -> Vec<OsString> {
    definition.build();
    let Some((name, matches)) = matches.subcommand() else { return Vec::new() };
    let Some(definition) = definition.find_subcommand(name) else { return Vec::new() };
    let (mut flags, mut operands) = (vec![name.into()], vec!["--".into()]);
    for id in matches.ids() {
        // Groups have ids too.
        let Some(argument) = definition.get_arguments().find(|it| it.get_id() == id) else {
            continue;
        };
        if matches.value_source(id.as_str()) != Some(ValueSource::CommandLine) {
            continue;
        }
        for value in matches.get_raw(id.as_str()).into_iter().flatten() {
            match argument.get_long() {
                None => operands.push(value.to_owned()),
                Some(long) if argument.get_action().takes_values() => {
                    flags.push(OsString::from_iter([format!("--{long}=").as_ref(), value]));
                }
                Some(long) => flags.push(format!("--{long}").into()),
            }
        }
    }
    [flags, operands].concat()
}

/// Becomes the program beside this one, or else the one on `PATH`. Returns only if that fails.
pub fn exec(words: &[OsString]) -> Error {
    let error = Command::new(base::sibling::path_of(PROGRAM)).args(words).exec();
    match error.kind() {
        ErrorKind::NotFound => Error::new(format!("a remote needs the program {PROGRAM}"))
            .advise("install it beside this one, or on PATH"),
        _ => Error::system(PROGRAM, error),
    }
}
