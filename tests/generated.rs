//! The man pages, the completions and the list of flags follow the tools' definitions.
//!
//! `UPDATE=1 cargo test generated` rewrites them.

use std::fs;

use crate::common::{Sandbox, project};

fn assert_current(path: &str, wanted: &[u8]) {
    let is_current = || fs::read(project().join(path)).is_ok_and(|it| it == wanted);
    if !is_current() && std::env::var_os("UPDATE").is_some() {
        fs::write(project().join(path), wanted).unwrap();
    }
    assert!(is_current(), "{path} is stale; run UPDATE=1 cargo test generated");
}

#[test]
fn the_keys_of_settings_are_the_flags_of_the_tools() {
    let row = |name: &str, command: &clap::Command| {
        let flags = command.get_arguments().filter_map(|flag| flag.get_long());
        let not_settings = ["help", "version", "generate", "no-config"];
        let mut flags: Vec<&str> = flags.filter(|it| !not_settings.contains(it)).collect();
        flags.sort_unstable();
        format!("{name} {}\n", flags.join(" "))
    };
    let mut rows = String::new();
    for mut tool in ctxpipe::cli::commands() {
        tool.build();
        rows += &row(tool.get_name(), &tool);
        for subcommand in tool.get_subcommands() {
            rows += &row(&format!("{}.{}", tool.get_name(), subcommand.get_name()), subcommand);
        }
    }
    assert_current("src/cli/settings/flags.txt", rows.as_bytes());
}

#[test]
fn each_tool_prints_its_page_and_completions() {
    let sandbox = Sandbox::new();
    for command in ctxpipe::cli::commands() {
        command.clone().debug_assert();
        let name = command.get_name();
        for (kind, path) in [
            ("man", format!("man/{name}.1")),
            ("overview", "man/ctxpipe.7".into()),
            ("complete-bash", format!("completions/{name}.bash")),
            ("complete-zsh", format!("completions/_{name}")),
            ("complete-fish", format!("completions/{name}.fish")),
        ] {
            assert_current(&path, &sandbox.run(&[name, "--generate", kind]).bytes());
        }
        for words in ["--generate pdf", "--generate man x", "--max-bytes 1 --generate man"] {
            let run = sandbox.sh(&format!("{name} {words}"));
            assert!(run.status > 0 && run.stdout.is_empty(), "{name} {words}");
        }
    }
}

#[test]
fn the_short_help_of_ctx_pack_has_a_dozen_flags_and_the_others_have_them_all() {
    let sandbox = Sandbox::new();
    let short =
        sandbox.sh("ctx-pack -h | grep -E '^ +(-., )?--[a-z]' | grep -cv -e --help -e --version");
    assert_eq!(short.line(), "12");
    for whole in ["ctx-pack --help", "ctx-pack --generate man"] {
        assert!(sandbox.sh(whole).ok().contains("Mark an unreadable source"), "{whole}");
    }
}
