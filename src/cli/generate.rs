//! `--generate`: each program carries its man page and completions, as `cargo install` places none.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use clap::{Arg, Command};

const KINDS: [&str; 5] = ["man", "overview", "complete-bash", "complete-zsh", "complete-fish"];

/// A text for each of `KINDS`.
pub type Generated = [&'static str; KINDS.len()];

/// The `Generated` of the program that is being compiled.
#[macro_export]
#[doc(hidden)]
macro_rules! generated {
    () => {
        [
            include_str!(concat!("../../man/", env!("CARGO_BIN_NAME"), ".1")),
            include_str!("../../man/ctxpipe.7"),
            include_str!(concat!("../../completions/", env!("CARGO_BIN_NAME"), ".bash")),
            include_str!(concat!("../../completions/_", env!("CARGO_BIN_NAME"))),
            include_str!(concat!("../../completions/", env!("CARGO_BIN_NAME"), ".fish")),
        ]
    };
}

pub fn flag() -> Arg {
    (Arg::new("generate").long("generate").value_name("KIND").value_parser(KINDS))
        .help("Print the man page, the page ctxpipe(7), or a shell's completions")
        .help_heading(None)
        .exclusive(true)
}

/// The text that `arguments` ask for, if any. It is parsed apart from what the tool requires.
pub fn asked_for(
    arguments: &[&OsStr],
    texts: &Generated,
) -> Result<Option<&'static str>, clap::Error> {
    if !arguments.get(1).is_some_and(|first| first.as_bytes().starts_with(b"--generate")) {
        return Ok(None);
    }
    let matches = Command::new("").arg(flag()).try_get_matches_from(arguments)?;
    let kind = matches.get_one::<String>("generate").map(String::as_str);
    Ok(KINDS.iter().position(|&it| Some(it) == kind).map(|index| texts[index]))
}
