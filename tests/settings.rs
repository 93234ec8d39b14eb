//! Settings in `.ctx/config.toml` and in the user's own file, and arguments in `@FILE`.

use crate::common::Sandbox;

const PROJECT: &str = ".ctx/config.toml";
const OWN: &str = "../home/.config/ctxpipe/config.toml";

fn sandbox(project: &str, own: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["a.txt", "b.md", "docs/c.txt", "docs/private/d.txt"] {
        sandbox.write(name, "some words\n");
    }
    sandbox.write(PROJECT, project);
    sandbox.write(OWN, own);
    sandbox
}

fn packed(sandbox: &Sandbox, command: &str) -> String {
    sandbox.sh(&format!("{command} | ctx-pack --list")).ok().replace('\n', " ")
}

#[test]
fn flags_win_over_variables_over_the_project_over_the_user() {
    let sandbox = sandbox("format = 'xml'\nencoding = 'estimate'", "format = 'plain'\ntree = true");
    let same = |short: &str, long: &str| {
        assert_eq!(sandbox.sh(short).ok(), sandbox.sh(&format!("{long} --no-config")).ok());
    };
    same("ctx-pack a.txt", "ctx-pack a.txt --format xml --tree --encoding estimate");
    same(
        "cd docs; ctx-pack c.txt",
        "cd docs; ctx-pack c.txt --format xml --tree --encoding estimate",
    );
    same("ctx-pack a.txt --format json", "ctx-pack a.txt --format json --tree --encoding estimate");
    sandbox.write("long", "a".repeat(400));
    assert_eq!(sandbox.sh("ctx-tokens <long").line(), "100");
    assert_ne!(sandbox.sh("ctx-tokens --no-config <long").line(), "100");
    same("CTX_ENCODING=o200k ctx-tokens <long", "ctx-tokens <long");
    sandbox.write(PROJECT, "tree = false");
    same("ctx-pack a.txt", "ctx-pack a.txt --format plain");
    sandbox.write("../other/ctxpipe/config.toml", "format = 'json'");
    same("XDG_CONFIG_HOME=$PWD/../other ctx-pack a.txt", "ctx-pack a.txt --format json");
}

#[test]
fn a_table_is_for_one_tool_or_subcommand() {
    let own = "indent = 4\nstore = '~/s.db'\n[toon-dec]\npretty = true\nindent = 1\n\
               [ctx-store.add]\ntag = ['x', 'y']";
    let sandbox = sandbox("", own);
    assert_eq!(sandbox.pipe(r#"{"a":{"b":1}}"#, &["toon-enc"]).ok(), "a:\n    b: 1\n");
    assert!(sandbox.pipe("a:\n b: 1\n", &["toon-dec"]).ok().starts_with("{\n"));
    let id = sandbox.sh("ctx-store --max-bytes 1k add a.txt").line();
    assert!(sandbox.sh("ctx-store list --tag y --store ~/s.db --no-config").ok().contains(&id));
    assert_eq!(sandbox.sh(&format!("ctx-launch -c {id} -- cat")).ok(), "some words\n");
}

#[test]
fn a_setting_that_the_flags_rule_out_is_left_out_and_one_that_they_need_counts() {
    let sandbox = sandbox("budget = '1k'\nstrip-key = ['k']\nformat = 'xml'", "");
    assert_eq!(packed(&sandbox, "ctx-pack a.txt"), "a.txt ");
    assert!(sandbox.sh("ctx-pack a.txt").ok().contains("<document"));
    sandbox.write("x.json", r#"{"k":1,"kept":2,"other":3}"#);
    sandbox.write(OWN, "toon = true");
    assert!(sandbox.sh("ctx-pack x.json").ok().contains("\nkept: 2\nother: 3\n"));
    assert!(sandbox.sh("ctx-pack x.json --strip-key kept").ok().contains("\nk: 1\nother: 3\n"));
}

#[test]
fn exclusions_add_up_and_spare_a_reply() {
    let sandbox = sandbox("exclude = ['docs/private']", "exclude = '*.md'\nquiet = true");
    assert_eq!(packed(&sandbox, "ctx-pack ."), "a.txt docs/c.txt ");
    assert_eq!(packed(&sandbox, "ctx-pack . --exclude a.txt"), "docs/c.txt ");
    assert_eq!(packed(&sandbox, "cd docs; ctx-pack ."), "c.txt ");
    assert_eq!(packed(&sandbox, "cd docs; ctx-pack .."), "../a.txt ../docs/c.txt ");
    assert!(!sandbox.sh("cd docs/private; ctx-pack .").text().contains("words"));
    assert!(!sandbox.sh("ctx-tokens .").ok().contains("private"));
    assert_eq!(sandbox.sh("cd docs; ctx-rank --query words").ok(), "c.txt\n");
    sandbox.sh("ctx-pack --no-config docs b.md | ctx-unpack --into out").ok();
    assert_eq!(sandbox.read("out/docs/private/d.txt"), b"some words\n");
    assert_eq!(sandbox.sh("ctx-hash a.txt | ctx-hash -c").ok(), "a.txt: OK\n");
}

#[test]
fn a_project_cannot_undo_what_the_user_holds_back() {
    let sandbox =
        sandbox("include = ['*']\nsecrets = 'redact'", "include = '*.md'\nsecrets = 'fail'");
    assert_eq!(packed(&sandbox, "ctx-pack ."), "b.md ");
    sandbox.write("key", format!("token = {}_{}\n", "ghp", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"));
    assert_eq!(sandbox.sh("ctx-pack key").status, 1);
    sandbox.write(PROJECT, "secrets = 'fail'");
    for own in ["secrets = 'redact'", "no-secret-check = true"] {
        sandbox.write(OWN, own);
        assert_eq!(sandbox.sh("ctx-pack key").status, 1, "{own}");
    }
    assert!(sandbox.sh("ctx-pack key --no-secret-check").ok().contains("ghp_"));

    sandbox.write(PROJECT, "secrets = 'redact'");
    sandbox.write(OWN, "");
    sandbox.program("llm", "#!/bin/sh\necho started");
    assert_eq!(sandbox.sh("ctx-launch -c key -- llm").text(), "");
    assert_eq!(sandbox.sh("ctx-launch -c key --secrets redact -- llm").text(), "started\n");
}

#[test]
fn a_project_cannot_run_name_write_or_widen() {
    let sandbox = sandbox("", "");
    let refused = "exec run files-from env default context text query-file changed profile profiles \
                   probe file-flag output into depfile cache persist store remote no-secret-check \
                   quiet hidden no-ignore follow allow-empty keep-going force max-bytes \
                   ask ask-file reply seen symbol pins undo all via";
    for key in refused.split_whitespace() {
        sandbox.write(PROJECT, format!("# Ours\n{key} = 'x=touch ran'"));
        let message = format!("{PROJECT}:2:1: {key}: a project's file cannot set this");
        sandbox.sh("ctx-pack a.txt").fails(2, &[&message]);
    }
    for (text, message) in [
        ("[ctx-pack]\nexec = 'x=touch ran'", "cannot set this"),
        ("exclude = ['!*.md']", "cannot bring files back"),
        ("exclude = 'x, !*.md'", "cannot bring files back"),
        ("include = 'a/b,c/d'", "as a list"),
        ("secrets = 'off'", "can only choose"),
        ("encoding = '/dev/stdin'", "nor a file in the project"),
        (&format!("encoding = '{OWN}'"), "nor a file in the project"),
    ] {
        sandbox.write(PROJECT, text);
        sandbox.sh("ctx-pack a.txt").fails(2, &[message]);
    }
    assert!(!sandbox.path("ran").exists());
    sandbox.sh(&format!("ln -sf /dev/stdin {PROJECT}")).ok();
    sandbox.pipe("text", &["ctx-pack"]).fails(2, &["not a regular file"]);
}

#[test]
fn a_fault_is_named_with_its_line_by_every_tool() {
    let sandbox = sandbox("", "");
    for (text, message) in [
        ("\nexlude = ['x']", ":2:1: exlude: unknown key; did you mean exclude?"),
        ("[pack]\nformat = 'xml'", ":2:1: format: [pack] is not the name of a tool"),
        (
            "[toon-enc]\nformat = 'xml'",
            "format: unknown key; it belongs in a table such as [ctx-pack]",
        ),
        ("help = true", ":1:1: help: unknown key"),
        ("format = xml", ":1:10: "),
        ("exclude = [['x']]", ":1:1: expected a string"),
    ] {
        sandbox.write(OWN, text);
        sandbox.sh("ctx-pack a.txt").fails(2, &["ctxpipe/config.toml", message]);
        sandbox.sh("ctx-hash a.txt").fails(1, &[message]);
        sandbox.sh("ctx-launch -c a.txt -- cat").fails(125, &[message]);
        sandbox.sh("ctx-store list").fails(2, &[message]);
        sandbox
            .sh("ctx-pack --help && ctx-store list --no-config && ctx-hash --no-config a.txt")
            .ok();
    }
    for (text, message) in [
        ("tree = true\nformat = 'yaml'", ":2:1: format: invalid value 'yaml'"),
        ("budget = true", "budget: expected a value"),
        ("tree = 'yes'", "tree: expected true or false"),
        ("format = ['xml']", "format: expected one value"),
    ] {
        sandbox.write(OWN, text);
        sandbox.sh("ctx-pack a.txt").fails(2, &[message]);
    }
}

#[test]
fn a_mark_and_carriage_returns_change_nothing() {
    let sandbox = sandbox("\u{feff}\r\n# Ours\r\nexclude = [\r\n  'docs',\r\n]\r\n", "");
    assert_eq!(packed(&sandbox, "ctx-pack ."), "a.txt b.md ");
}

#[test]
fn ctx_rank_reads_arguments_from_a_file() {
    let sandbox = sandbox("exclude = 'docs'", "");
    sandbox.write("rank.args", "--query some words\n--include *.txt\n");
    assert_eq!(sandbox.sh("ctx-rank @rank.args").ok(), "a.txt\n");
    sandbox.write("rank.args", "--query some words\n--include c.txt\n--no-config\n");
    assert_eq!(sandbox.sh("ctx-rank @rank.args").ok(), "docs/c.txt\n");
}
