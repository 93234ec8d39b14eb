//! Installing: by Cargo and by make, and the pages and completions that this places.

use std::path::Path;
use std::process::Command;

use crate::common::terminal::Terminal;
use crate::common::{Sandbox, project};
use crate::manual::blocks;

pub fn tools() -> Vec<String> {
    ctxpipe::cli::commands().iter().map(|it| it.get_name().into()).collect()
}

/// Runs `script` with this user's Cargo, which builds unoptimised, in a directory that is kept.
#[track_caller]
fn build(sandbox: &Sandbox, dir: &Path, script: &str) -> String {
    let home = |variable: &'static str, default: &str| {
        let default = std::env::home_dir().unwrap().join(default);
        (variable, std::env::var_os(variable).unwrap_or(default.into()))
    };
    let script = script.replace("cargo install", "cargo install --debug");
    let output = Command::new("bash")
        .args(["-euc", &script])
        .current_dir(dir)
        .envs([home("CARGO_HOME", ".cargo"), home("RUSTUP_HOME", ".rustup")])
        .env("HOME", sandbox.path("../home"))
        .env_remove("XDG_CONFIG_HOME")
        .env("CARGO_INSTALL_ROOT", sandbox.path("root"))
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("install"))
        .env("PROFILE", "dev")
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The programs in `bin` do the README's main job, with no checkout in reach.
#[track_caller]
fn assert_works(sandbox: &Sandbox, bin: &str) {
    let path = format!("PATH={}:/usr/bin:/bin", sandbox.path(bin).display());
    for tool in tools() {
        assert!(sandbox.sh(&format!("{path}; {tool} --version")).line().starts_with(&tool));
    }
    let job = "seq 200000 | ctx-launch --via file -- wc -c {}";
    assert!(sandbox.sh(&format!("{path}; {job}")).line().starts_with("1288895 "));
}

const USER_OF_THE_LIBRARY: &str = r#"
fn main() {
    println!("{}", ctxpipe::toon::from_json("[1, 2]", &Default::default()).unwrap());
}
"#;

/// One test, as each step builds in the same directory.
#[test]
#[ignore = "needs git, GNU make and the crates' registry, and builds everything again"]
fn every_way_to_install() {
    let sandbox = Sandbox::new();
    let checkout = sandbox.path("checkout");
    let copy = format!(
        "mkdir {0}; git -c 'safe.directory=*' ls-files -z | xargs -0 cp --parents -t {0}; cd {0}
         git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test",
        checkout.display()
    );
    build(&sandbox, project(), &copy);

    let commands = |kind: &'static str| {
        let pages = ["README.md", "docs/install.md"].map(|page| blocks(&checkout.join(page)));
        let wanted = pages.into_iter().flatten().filter(|block| block.info == kind);
        wanted.map(|block| build(&sandbox, &checkout, &block.text)).collect::<String>()
    };
    let printed = commands("sh checkout");
    assert!(printed.contains(" 1288895 /"), "{printed}");
    assert_works(&sandbox, "root/bin");
    assert_eq!(sandbox.sh("find ../home/.local ! -type d").ok(), "");

    let manifest = &blocks(&checkout.join("docs/library.md"))[0].text;
    sandbox.sh("ln -s checkout ctxpipe").ok();
    let package = "[package]\nname = 'user'\nedition = '2024'\n";
    sandbox.write("user/Cargo.toml", format!("{package}{manifest}"));
    sandbox.write("user/src/main.rs", USER_OF_THE_LIBRARY);
    let printed = build(&sandbox, &sandbox.path("user"), "cp ../checkout/Cargo.lock .; cargo run");
    assert_eq!(printed.trim(), "[2]: 1,2");

    let make = |goal: &str| {
        let stage = sandbox.path("a stage");
        build(&sandbox, &checkout, &format!("make {goal} DESTDIR='{}'", stage.display()));
        sandbox.sh("cd 'a stage/usr/local' && find * ! -type d -printf '%m %p %l\\n'").ok()
    };
    let placed = make("install");
    assert_eq!(placed.lines().count(), 5 * tools().len() + 2);
    for file in [
        "755 bin/ctxpipe",
        "755 bin/argfit",
        "777 bin/ctx-pack ctxpipe",
        "644 share/man/man1/ctx-pack.1",
        "644 share/man/man7/ctxpipe.7",
        "644 share/bash-completion/completions/ctx-pack",
        "644 share/zsh/site-functions/_ctx-pack",
        "644 share/fish/vendor_completions.d/ctx-pack.fish",
    ] {
        assert!(placed.lines().any(|line| line.trim_end() == file), "{file}");
    }
    sandbox.sh("ln -s 'a stage/usr/local/bin' staged").ok();
    assert_works(&sandbox, "staged");
    assert_eq!(make("uninstall"), "");

    let from_git = "cargo install --locked --root ../from-git --git file://$PWD ctxpipe";
    build(&sandbox, &checkout, from_git);
    assert_works(&sandbox, "from-git/bin");

    sandbox.sh("rm -r root").ok();
    commands("sh packages");
    assert_works(&sandbox, "root/bin");
}

#[test]
#[ignore = "needs mandoc"]
fn pages_are_well_formed_and_the_overview_names_every_tool() {
    let sandbox = Sandbox::new();
    let man = project().join("man");
    assert_eq!(sandbox.sh(&format!("mandoc -T lint {}/*", man.display())).ok(), "");
    let shown = |page: &str| {
        sandbox.sh(&format!("mandoc -T ascii {}/{page} | sed 's/.\x08//g'", man.display())).ok()
    };
    for tool in tools() {
        let page = shown(&format!("{tool}.1"));
        assert!(page.contains("\nEXAMPLES\n") && page.contains("\nEXIT STATUS\n"), "{tool}");
        assert!(shown("ctxpipe.7").contains(&format!("{tool}(1)")), "{tool}");
    }
}

/// What is typed before Tab, and what the line is then.
const COMPLETIONS: &[(&str, &str)] = &[
    ("argfit --expl", "argfit --explain"),
    ("ctx-fifo --time", "ctx-fifo --timeout"),
    ("ctx-hash --stam", "ctx-hash --stamp"),
    ("ctx-hash not", "ctx-hash notes.md"),
    ("ctx-launch --via st", "ctx-launch --via stdin"),
    ("ctx-launch -c not", "ctx-launch -c notes.md"),
    ("ctx-pack --format mark", "ctx-pack --format markdown"),
    ("ctx-pack not", "ctx-pack notes.md"),
    ("ctx-store veri", "ctx-store verify"),
    ("ctx-store gc --unp", "ctx-store gc --unpinned"),
    ("ctx-store add not", "ctx-store add notes.md"),
    ("ctx-tokens --encoding cl1", "ctx-tokens --encoding cl100k"),
    ("toon-dec --struc", "toon-dec --structured"),
    ("toon-enc --delimiter pi", "toon-enc --delimiter pipe"),
    ("toon-enc not", "toon-enc notes.md"),
];

#[test]
#[ignore = "needs bash, zsh and fish"]
fn tab_completes_in_each_shell() {
    let dir = project().join("completions").display().to_string();
    for (shell, setup) in [
        ("bash --norc", format!("for file in {dir}/*.bash; do . $file; done")),
        ("zsh -f", format!("bindkey -e; fpath+={dir}; autoload compinit; compinit -u")),
        ("fish -N", format!("set fish_complete_path {dir}")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("notes.md", "");
        let terminal = Terminal::start(sandbox.command(&["sh", "-c", &format!("exec {shell}")]));
        terminal.press(&format!("{setup}; echo 'all' set\r"));
        terminal.expect("all set");
        for (number, (typed, completed)) in COMPLETIONS.iter().enumerate() {
            // Ctrl-A goes to the start of the line, which then prints itself.
            terminal.press(&format!("{typed}\t\x01echo '{number}'= \r"));
            terminal.expect(&format!("{number}= {completed}\r\n"));
        }
    }
}
