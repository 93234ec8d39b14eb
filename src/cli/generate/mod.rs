//! `--generate`: each program makes its man page and completions, as `cargo install` places none.

mod man;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use clap::{Arg, Command};
use clap_complete::Generator;
use clap_complete::shells::{Bash, Fish, Zsh};

const KINDS: [&str; 5] = ["man", "overview", "complete-bash", "complete-zsh", "complete-fish"];

pub fn flag() -> Arg {
    (Arg::new("generate").long("generate").value_name("KIND").value_parser(KINDS))
        .help("Print the man page, the page ctxpipe(7), or a shell's completions")
        .help_heading(None)
        .exclusive(true)
}

/// The text that `arguments` ask for, if any. It is parsed apart from what the tool requires.
pub fn asked_for(arguments: &[&OsStr], command: &Command) -> Result<Option<String>, clap::Error> {
    if !arguments.get(1).is_some_and(|first| first.as_bytes().starts_with(b"--generate")) {
        return Ok(None);
    }
    let matches = Command::new("").arg(flag()).try_get_matches_from(arguments)?;
    Ok(Some(match matches.get_one::<String>("generate").map(String::as_str) {
        Some("man") => man::page(command)?,
        Some("complete-bash") => completions(command, Bash),
        Some("complete-zsh") => completions(command, Zsh),
        Some("complete-fish") => completions(command, Fish),
        _ => include_str!("../../../man/ctxpipe.7").into(),
    }))
}

fn completions(command: &Command, shell: impl Generator) -> String {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
    // For bash, clap_complete spells a name with a hyphen in two ways, so no subcommand would match.
    String::from_utf8_lossy(&script).replace("ctx__subcmd__store", "ctx__store")
}
