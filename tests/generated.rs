//! The man pages and completions in the project are those that the programs make.
//!
//! `UPDATE=1 cargo test generated` rewrites them.

use std::fs;

use crate::common::{Sandbox, project};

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
            let printed = sandbox.run(&[name, "--generate", kind]).bytes();
            let is_current = || fs::read(project().join(&path)).is_ok_and(|it| it == printed);
            if !is_current() && std::env::var_os("UPDATE").is_some() {
                fs::write(project().join(&path), &printed).unwrap();
            }
            assert!(is_current(), "{path} is stale; run UPDATE=1 cargo test generated");
        }
        for words in ["--generate pdf", "--generate man x", "--max-bytes 1 --generate man"] {
            let run = sandbox.sh(&format!("{name} {words}"));
            assert!(run.status > 0 && run.stdout.is_empty(), "{name} {words}");
        }
    }
}
