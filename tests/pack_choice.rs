//! Which files `ctx-pack` takes: lists, patterns, repeats and links.

use crate::common::Sandbox;

fn tree(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    names.iter().for_each(|name| sandbox.write(name, format!("{name}\n")));
    sandbox
}

fn names(sandbox: &Sandbox, command: &str) -> String {
    sandbox.sh(&format!("{command} | ctx-pack --list")).ok().replace('\n', " ")
}

#[test]
fn a_list_obeys_ctxignore_and_no_other_ignore_file() {
    let sandbox =
        tree(&["a", "a.log", "private/x", "sub/keep.key", "sub/b.key", "sub/c", ".git/config"]);
    sandbox.write(".gitignore", "*.log\n");
    sandbox.write(".ctxignore", "\u{feff}private/\r\n*.key\r\n");
    sandbox.write("sub/.ctxignore", "!keep.key\n/c\n");
    sandbox.write(
        "../list",
        "a\na.log\n./private/x\nprivate\nsub/keep.key\nsub/b.key\nsub/c\n.git/config\n",
    );
    let listed = |flags: &str| names(&sandbox, &format!("ctx-pack --files-from ../list {flags}"));
    assert_eq!(listed(""), "a a.log sub/keep.key ");
    assert_eq!(listed("--no-ignore"), "a a.log private/x sub/keep.key sub/b.key sub/c ");
    let from_below =
        "cd sub; printf '%s\\n' b.key c ../private/x \"$PWD/b.key\" ../a | ctx-pack --files-from -";
    assert_eq!(names(&sandbox, from_below), "../a ");
    // As with a directory, the rules above do not hide the place where one stands.
    assert_eq!(names(&sandbox, "cd private; echo x | ctx-pack --files-from -"), "x ");
    let rules = sandbox.sh("ctx-pack --files-from ../list -o out --depfile d; cat d").ok();
    assert!(rules.contains("sub/.ctxignore"), "{rules}");
}

#[test]
fn a_list_may_have_the_quotes_of_git() {
    let sandbox = tree(&["résumé.md", "a\"b\\c\td", "\"q\"", "q"]);
    sandbox
        .write("list", [r#""r\303\251sum\303\251.md""#, r#""a\"b\\c\td""#, r#""q""#].join("\r\n"));
    let listed = sandbox.sh("ctx-pack --files-from list | ctx-pack --list -0").ok();
    assert_eq!(listed, "résumé.md\0a\"b\\c\td\0\"q\"\0");
    sandbox.sh(r#"printf '"list"' | ctx-pack -0 --files-from -"#).fails(2, &["No such file"]);
}

#[test]
fn a_pattern_may_be_spelled_as_a_path() {
    let sandbox = tree(&["#draft#", "src/vendor/y", "vendor/x"]);
    for glob in ["./vendor", "./vendor/", "././vendor//x", "'./vendor/**'", "$PWD/vendor"] {
        let pack = |flag: &str| names(&sandbox, &format!("ctx-pack . {flag} {glob}"));
        assert_eq!(pack("--exclude"), "#draft# src/vendor/y ", "{glob}");
        assert_eq!(pack("--include"), "vendor/x ", "{glob}");
        let listed = format!("ls vendor/x src/*/y | ctx-pack --files-from - --exclude {glob}");
        assert_eq!(names(&sandbox, &listed), "src/vendor/y ", "{glob}");
    }
    assert_eq!(names(&sandbox, "ctx-pack . --exclude '#*' --exclude ./src"), "vendor/x ");
    assert_eq!(
        names(&sandbox, "ctx-pack . --exclude '[xy]' --exclude '!./vendor/x'"),
        "#draft# vendor/x "
    );
    sandbox.sh("ctx-pack $PWD/src --exclude ./src/vendor").fails(0, &["the pack is empty"]);
}

#[test]
fn a_pattern_that_does_nothing_is_explained() {
    let sandbox = tree(&["a.md", "b.txt", "c,d", ".github/ci.yml", "build/out", ".venv/lib"]);
    sandbox.write(".gitignore", "build\n.venv\n");
    for (flags, words) in [
        (
            "--include '.github/**'",
            "'.github/**' matches nothing: its files are hidden; add --hidden",
        ),
        ("--include build", "out; add --no-ignore"),
        ("--include .venv", "add --hidden and --no-ignore"),
        ("--include '*.txt' --exclude 'b*'", "--exclude leaves"),
        ("--include '*.rs'", "no file has such a path"),
    ] {
        sandbox.sh(&format!("ctx-pack . --include c,d {flags}")).says(0, &[words]);
        sandbox.sh(&format!("ctx-pack . -q {flags}")).ok();
    }
    sandbox.sh("ctx-pack a.md --include '*.rs'").says(0, &["only narrows directories"]);
    assert_eq!(names(&sandbox, "ctx-pack . --exclude '*.{md,txt}' --exclude gone"), "c,d ");
    assert_eq!(names(&sandbox, "ctx-pack . --exclude c,d"), "a.md b.txt ");
}

#[test]
fn a_directory_or_a_list_repeats_no_file() {
    let sandbox = tree(&["a/w", "a/x", "a/sub/y", "b/x"]);
    for (command, expected) in [
        ("ctx-pack a/x a", "a/x a/sub/y a/w "),
        ("ctx-pack ./a/x a/sub a/ a", "a/x a/sub/y a/w "),
        ("ctx-pack a/x=$PWD/a/x a", "a/x a/sub/y a/w "),
        ("printf 'a/x\\na\\n./a/x\\na/sub\\na/w' | ctx-pack --files-from -", "a/x a/sub/y a/w "),
        ("ctx-pack first=b/x b", "first b/x "),
        ("ctx-pack a/x a=b", "a/x a/x (2) "),
        ("ctx-pack b b/x", "b/x b/x (2) "),
    ] {
        assert_eq!(names(&sandbox, command), expected, "{command}");
    }
    assert!(!sandbox.sh("ctx-pack b/x b --budget 30").ok().contains("SKIPPED"));
}

#[test]
fn links_are_followed_on_request_and_filtered_like_other_files() {
    let sandbox = tree(&["d/real/f", "out/g", "out/g.key", "out/.hidden", "out/deep/h"]);
    sandbox.write("d/.ctxignore", "*.key\nheld/\n");
    let links = "cd d; ln -s real/f file; ln -s real twin; ln -s ../out out; ln -s ../out held
        ln -s gone broken; ln -s gone .broken; ln -s self self; ln -s .. real/up; ln -s ../d ../out/back";
    sandbox.sh(links).ok();
    let pack = sandbox.sh("ctx-pack -q d --follow --exclude out/deep --format plain").ok();
    assert_eq!(
        pack,
        "=== d/broken SKIPPED: a broken symbolic link ===\n=== d/file ===\nd/real/f\n\
         === d/out/back SKIPPED: a symbolic link that loops ===\n=== d/out/g ===\nout/g\n\
         === d/real/f ===\nd/real/f\n=== d/real/up SKIPPED: a symbolic link that loops ===\n\
         === d/self SKIPPED: a broken symbolic link ===\n=== d/twin/f ===\nd/real/f\n\
         === d/twin/up SKIPPED: a symbolic link that loops ===\n"
    );
    let listed = "ls -d d/file d/twin | ctx-pack -q --files-from - --follow";
    assert_eq!(names(&sandbox, listed), "d/file d/twin/f ");
}

#[test]
fn a_web_of_links_ends() {
    let sandbox = Sandbox::new();
    let web = "for a in $(seq 14); do mkdir $a; echo >$a/f; done
        for a in $(seq 14); do for b in $(seq 14); do ln -s ../$b $a/to$b; done; done";
    sandbox.sh(web).ok();
    let pack = names(&sandbox, "ctx-pack -q . --follow");
    assert_eq!(pack.split_whitespace().count(), 14 + 14 * 13);
}
