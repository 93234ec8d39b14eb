//! The man pages and completions are made from the clap definitions.
//!
//! `UPDATE=1 cargo test generated` rewrites them.

use std::fs;

use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::common::project;

/// Each `Heading:` paragraph that follows the options in `--help` becomes a section.
fn man_page(command: &Command) -> String {
    let man = Man::new(command.clone()).date("2026-12-25").manual("ctxpipe manual");
    let mut page = Vec::new();
    man.render_title(&mut page).unwrap();
    man.render_name_section(&mut page).unwrap();
    man.render_synopsis_section(&mut page).unwrap();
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
    more.to_writer(&mut page).unwrap();

    // Each part repeats the two lines that define an apostrophe.
    let page = String::from_utf8(page).unwrap();
    let is_repeat = |number: usize, line: &str| number > 1 && line.contains(".ds Aq");
    let lines = page.lines().enumerate().filter(|(number, line)| !is_repeat(*number, line));
    lines.map(|(_, line)| format!("{}\n", line.trim_end())).collect()
}

/// The synopsis, description and options of a subcommand, under one heading.
fn subcommand_section(command: &Command, subcommand: &Command) -> String {
    let name = format!("{} {}", command.get_name(), subcommand.get_name());
    let man = Man::new(subcommand.clone().bin_name(&name).disable_help_flag(true));
    let mut text = Vec::new();
    man.render_synopsis_section(&mut text).unwrap();
    man.render_description_section(&mut text).unwrap();
    man.render_options_section(&mut text).unwrap();
    let heading = format!(".SH \"COMMAND: {}\"", subcommand.get_name().to_uppercase());
    let text = String::from_utf8(text).unwrap().replace(".SH SYNOPSIS", &heading);
    text.replace(".SH DESCRIPTION", ".PP").replace(".SH OPTIONS\n", "")
}

fn completions(command: &Command, shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command.clone(), command.get_name(), &mut script);
    String::from_utf8(script).unwrap()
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
