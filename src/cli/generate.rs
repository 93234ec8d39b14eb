//! `--generate`: each program makes its man page and completions, as `cargo install` places none.

use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::OsStrExt;

use clap::{Arg, Command};
use clap_complete::Generator;
use clap_complete::shells::{Bash, Fish, Zsh};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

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
        Some("man") => man_page(command)?,
        Some("complete-bash") => completions(command, Bash),
        Some("complete-zsh") => completions(command, Zsh),
        Some("complete-fish") => completions(command, Fish),
        _ => include_str!("../../man/ctxpipe.7").into(),
    }))
}

fn completions(command: &Command, shell: impl Generator) -> String {
    let mut script: Vec<u8> = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
    // For bash, clap_complete spells a name with a hyphen in two ways, so no subcommand would match.
    String::from_utf8_lossy(&script).replace("ctx__subcmd__store", "ctx__store")
}

/// In the page, each `Heading:` paragraph that follows the options in `--help` becomes a section.
fn man_page(command: &Command) -> io::Result<String> {
    // clap_mangen would give no text for a flag that `-h` leaves out.
    let whole = command.clone().mut_args(|flag| flag.hide_short_help(false));
    let man = Man::new(whole).title(command.get_name().to_uppercase());
    let man = man.date("2026-12-25").manual("ctxpipe manual");
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    page.extend(synopsis("SYNOPSIS", command).bytes());
    man.render_description_section(&mut page)?;
    man.render_options_section(&mut page)?;

    for subcommand in command.get_subcommands() {
        page.extend(subcommand_section(command, subcommand)?.bytes());
    }

    let mut more = Roff::new();
    let after_help = command.get_after_long_help().or(command.get_after_help());
    let after_help = after_help.map(ToString::to_string).unwrap_or_default();
    for (heading, body) in after_help.split("\n\n").filter_map(|it| it.split_once(":\n")) {
        more.control("SH", [heading.to_uppercase().as_str()]).control("nf", []);
        for line in body.lines() {
            more.text([roman(line.strip_prefix("  ").unwrap_or(line))]);
        }
        more.control("fi", []);
    }
    more.control("SH", ["SEE ALSO"]).control("BR", ["ctxpipe", "(7)"]);
    more.to_writer(&mut page)?;

    Ok(tidy(&String::from_utf8_lossy(&page)))
}

/// Mends what `mandoc -T lint` finds in the output of clap_mangen.
fn tidy(page: &str) -> String {
    let (mut tidied, mut is_filled, mut before) = (String::new(), true, "");
    for (number, mut line) in
        page.replace(".br\n\n.br\n", ".sp\n").lines().map(str::trim_end).enumerate()
    {
        // Each part repeats the two lines that define an apostrophe.
        if number > 1 && line.contains(".ds Aq") {
            continue;
        }
        is_filled = line == ".fi" || is_filled && line != ".nf";
        let may_wrap = is_filled && !line.starts_with('.') && before != ".TP";
        before = line;
        while may_wrap && line.len() > 80 {
            let spaces = line.match_indices(' ').map(|(at, _)| at).take_while(|&at| at <= 80);
            let ends = spaces.filter(|&at| !line[at + 1..].starts_with(['.', '\'', ' ']));
            let Some(end) = ends.last() else { break };
            tidied += &format!("{}\n", &line[..end]);
            line = &line[end + 1..];
        }
        tidied += &format!("{line}\n");
    }
    tidied
}

/// The usage line of `--help`. That of clap_mangen lists every flag, without its value.
fn synopsis(heading: &str, command: &Command) -> String {
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let (name, rest) = usage.split_at(usage.find(['[', '<']).unwrap_or(usage.len()));
    Roff::new().control("SH", [heading]).text([bold(name), roman(rest)]).render()
}

/// The synopsis, description and options of a subcommand, under one heading.
fn subcommand_section(command: &Command, subcommand: &Command) -> io::Result<String> {
    let name = format!("{} {}", command.get_name(), subcommand.get_name());
    let subcommand = subcommand.clone().bin_name(&name).disable_help_flag(true);
    let heading = format!("COMMAND: {}", subcommand.get_name().to_uppercase());
    let mut text = synopsis(&heading, &subcommand).into_bytes();
    let man = Man::new(subcommand);
    man.render_description_section(&mut text)?;
    man.render_options_section(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    Ok(text.replace(".SH DESCRIPTION", ".PP").replace(".SH OPTIONS\n", ""))
}
