//! The man pages and completions are made from the clap definitions.
//!
//! `UPDATE=1 cargo test generated` rewrites them.

use std::fs;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use crate::common::{Sandbox, project};

/// Each `Heading:` paragraph that follows the options in `--help` becomes a section.
fn man_page(command: &Command) -> String {
    let man = Man::new(command.clone()).title(command.get_name().to_uppercase());
    let man = man.date("2026-12-25").manual("ctxpipe manual");
    let mut page = Vec::new();
    man.render_title(&mut page).unwrap();
    man.render_name_section(&mut page).unwrap();
    page.extend(synopsis("SYNOPSIS", command).bytes());
    man.render_description_section(&mut page).unwrap();
    man.render_options_section(&mut page).unwrap();

    for subcommand in command.get_subcommands() {
        page.extend(subcommand_section(command, subcommand).bytes());
    }

    let mut more = Roff::new();
    for paragraph in command.get_after_help().unwrap().to_string().split("\n\n") {
        let (heading, body) = paragraph.split_once(":\n").unwrap();
        more.control("SH", [heading.to_uppercase().as_str()]).control("nf", []);
        for line in body.lines() {
            more.text([roman(&line[2..])]);
        }
        more.control("fi", []);
    }
    more.control("SH", ["SEE ALSO"]).control("BR", ["ctxpipe", "(7)"]);
    more.to_writer(&mut page).unwrap();

    tidy(&String::from_utf8(page).unwrap())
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
            let end =
                spaces.filter(|&at| !line[at + 1..].starts_with(['.', '\'', ' '])).last().unwrap();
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
fn subcommand_section(command: &Command, subcommand: &Command) -> String {
    let name = format!("{} {}", command.get_name(), subcommand.get_name());
    let subcommand = subcommand.clone().bin_name(&name).disable_help_flag(true);
    let heading = format!("COMMAND: {}", subcommand.get_name().to_uppercase());
    let mut text = synopsis(&heading, &subcommand).into_bytes();
    let man = Man::new(subcommand);
    man.render_description_section(&mut text).unwrap();
    man.render_options_section(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    text.replace(".SH DESCRIPTION", ".PP").replace(".SH OPTIONS\n", "")
}

fn completions(command: &Command, shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
    // For bash, clap_complete spells a name with a hyphen in two ways, so no subcommand would match.
    String::from_utf8(script).unwrap().replace("ctx__subcmd__store", "ctx__store")
}

#[test]
fn pages_and_completions_are_current() {
    for command in ctxpipe::cli::commands() {
        command.clone().debug_assert();
        let name = command.get_name();
        for (path, content) in [
            (format!("man/{name}.1"), man_page(&command)),
            (format!("completions/{name}.bash"), completions(&command, Shell::Bash)),
            (format!("completions/_{name}"), completions(&command, Shell::Zsh)),
            (format!("completions/{name}.fish"), completions(&command, Shell::Fish)),
        ] {
            if std::env::var_os("UPDATE").is_some() {
                fs::write(project().join(&path), &content).unwrap();
            }
            let stored = fs::read_to_string(project().join(&path)).unwrap_or_default();
            assert!(stored == content, "{path} is stale; run UPDATE=1 cargo test generated");
        }
    }
}

#[test]
fn each_tool_prints_its_page_and_completions() {
    let sandbox = Sandbox::new();
    for command in ctxpipe::cli::commands() {
        let name = command.get_name();
        for (kind, path) in [
            ("man", format!("man/{name}.1")),
            ("overview", "man/ctxpipe.7".into()),
            ("complete-bash", format!("completions/{name}.bash")),
            ("complete-zsh", format!("completions/_{name}")),
            ("complete-fish", format!("completions/{name}.fish")),
        ] {
            let printed = sandbox.run(&[name, "--generate", kind]).bytes();
            assert!(printed == fs::read(project().join(path)).unwrap(), "{name} {kind}");
        }
        for words in ["--generate pdf", "--generate man x", "--max-bytes 1 --generate man"] {
            let run = sandbox.sh(&format!("{name} {words}"));
            assert!(run.status > 0 && run.stdout.is_empty(), "{name} {words}");
        }
    }
}
