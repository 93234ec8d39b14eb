//! A reply is not trusted.

use crate::common::Sandbox;

fn section(name: &str, text: &str) -> String {
    format!("<!-- SECTION: {name} -->\n{text}<!-- /SECTION: {name} -->\n")
}

fn state(sandbox: &Sandbox) -> String {
    sandbox.sh("find . | sort; find . -type f -exec cksum {} + | sort").ok()
}

/// `reply`, after a harmless file, fails with `words` and changes nothing.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, reply: &str, words: &[&str]) {
    println!("{reply}");
    let (before, reply) = (state(sandbox), section("fresh/ok.txt", "ok\n") + reply);
    sandbox.pipe(&reply, &["ctx-unpack", "--into", "dir"]).fails(2, words);
    sandbox.pipe(&reply, &["ctx-unpack", "--into", "dir", "--diff"]).fails(2, words);
    assert_eq!(state(sandbox), before);
}

#[test]
fn nothing_is_written_outside_through_a_link_or_into_git() {
    let sandbox = Sandbox::new();
    sandbox.write("outside/file", "kept\n");
    sandbox.write("dir/sub/file", "kept\n");
    let links =
        "ln -s ../outside out; ln -s ../outside/file link; ln -s ../gone broken; ln -s sub in";
    sandbox.sh(&format!("cd dir; {links}; mkfifo fifo")).ok();
    let absolute = sandbox.path("outside/file");
    for (names, words) in [
        (&["../x", "sub/../../x", "%2E%2E/x", "~/x", absolute.to_str().unwrap()][..], "outside"),
        (&["out/new", "out/deep/new", "link", "broken", "in/file"], "symbolic link"),
        (&[".git/config", "sub/.GIT/hooks/x", ".git", ".git./x", ".g\u{200c}it/x"], "into .git"),
        (&[".", "new/", "a%00b"], "not the name of a file"),
        (&["fifo"], "not a regular file"),
        (&["sub"], "Is a directory"),
        (&["sub/file/x"], "Not a directory"),
        (&["fresh", "fresh/ok.txt/x"], "a file and a directory"),
        (&["./fresh//ok.txt"], "two texts"),
        (&[&"n".repeat(256)], "too long"),
        (&[&("d/".repeat(100) + "x")], "over 100 parts"),
    ] {
        names.iter().for_each(|name| assert_refused(&sandbox, &section(name, "x\n"), &[words]));
    }
    sandbox.pipe(section("x", ""), &["ctx-unpack", "--into", "dir/.git/hooks"]).fails(2, &[".git"]);
}

#[test]
fn a_refused_file_can_be_left_out_and_a_prefix_taken_off() {
    let sandbox = Sandbox::new();
    let reply = section("/app/a", "a\n") + &section(".git/b", "b\n");
    let run = sandbox.pipe(&reply, &["ctx-unpack", "--into", "."]);
    assert!(run.stderr.contains("--strip-prefix") && run.stderr.contains("--exclude=.git/b"));
    let words = ["ctx-unpack", "--into", ".", "--strip-prefix", "/app/", "--exclude", "./.git"];
    sandbox.pipe(&reply, &words).ok();
    assert_eq!(sandbox.sh("ls -A").ok(), "a\n");
}

#[test]
fn modes_are_kept_and_other_links_and_equal_files_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo old >run; chmod 4751 run; ln run twin; echo same >same; touch -t 200001010000 same").ok();
    sandbox.write(
        "reply",
        section("run", "new\n") + &section("same", "same\n") + &section("d/new", ""),
    );
    assert_eq!(sandbox.sh("umask 027; ctx-unpack reply --into . -v0").ok(), "run\0d/new\0");
    assert_eq!(
        sandbox.sh("stat -c %a run d d/new; cat run twin").ok(),
        "751\n750\n640\nnew\nold\n"
    );
    assert_eq!(sandbox.sh("find . -mtime +99; ls -A").ok(), "./same\nd\nreply\nrun\nsame\ntwin\n");
}

#[test]
fn a_write_that_fails_leaves_all_as_it_was() {
    let sandbox = Sandbox::unprivileged();
    sandbox.sh("mkdir -p dir/locked; echo old >dir/a; chmod 555 dir/locked").ok();
    let start = section("a", "new\n") + &section("deep/er/b", "b\n");
    sandbox.write("locked", start.clone() + &section("locked/c", "c\n"));
    sandbox.write("large", start + &section("c", &"c\n".repeat(9999)));
    let before = state(&sandbox);
    sandbox.sh("ctx-unpack locked --into dir").fails(2, &["locked/c: Permission denied"]);
    sandbox.sh("ulimit -f 8; ctx-unpack large --into dir").fails(2, &["c: File too large"]);
    sandbox.sh("ulimit -f 8; ctx-unpack large --into new/dir").fails(2, &["c: File too large"]);
    assert_eq!(state(&sandbox), before);
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_rename_that_fails_puts_the_earlier_files_back() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo old >a; echo old >busy").ok();
    sandbox.write("reply", ["a", "d/b", "busy"].map(|name| section(name, "new\n")).concat());
    let before = state(&sandbox);
    let script = "mount --bind busy busy; ctx-unpack reply --into .";
    sandbox
        .run(&["unshare", "-rm", "sh", "-c", script])
        .fails(2, &["busy: Device or resource busy"]);
    assert_eq!(state(&sandbox), before);
}

#[test]
fn a_pack_that_is_cut_within_a_section_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo a >a.py; echo b >b.py").ok();
    for format in ["sections", "xml", "markdown", "json"] {
        let pack = |files: &str| sandbox.sh(&format!("ctx-pack --format {format} {files}")).bytes();
        let (first, both) = (pack("a.py").len(), pack("a.py b.py"));
        for end in first + 1..both.len() - 1 {
            let run = sandbox.pipe(&both[..end], &["ctx-unpack", "--into", "new"]);
            assert_eq!(run.status, 2, "{}", String::from_utf8_lossy(&both[..end]));
            assert!(!sandbox.path("new").exists());
        }
    }
}

#[test]
fn a_reply_that_is_cut_off_or_unbalanced_writes_nothing() {
    let sandbox = Sandbox::new();
    for (reply, words) in [
        ("<documents>\n<document path=\"a\">\na\n</document>\n", "cut off"),
        ("```xml\n<document path=\"a\">\na\n</document>\n", "cut off"),
        ("Run:\n```sh\nmak", "cut off"),
        ("**b.py**\n", "cut off"),
        ("<document path=\"a\">\na\n<document path=\"b\">\nb\n</document>\n", "before line 6"),
        ("text\n</document>\n", "no start"),
        ("<!-- SECTION: b SAME AS: a -->\n", "not above it"),
    ] {
        assert_refused(&sandbox, reply, &["stdin:", words]);
    }
}

#[test]
fn repeats_are_held_to_the_limit() {
    let repeat = |number| format!("<!-- SECTION: {number} SAME AS: a -->\n");
    let reply = section("a", &"a\n".repeat(200)) + &(1..=3).map(repeat).collect::<String>();
    Sandbox::new()
        .pipe(reply, &["ctx-unpack", "--max-bytes", "1k"])
        .fails(2, &["repeats", "limit"]);
}

#[test]
fn what_only_stands_for_a_file_never_replaces_it() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/a.py", "import os\nx = 1\ny = 2\n");
    sandbox.write("dir/a.json", "[{\"id\": 1}]\n");
    sandbox.write("dir/a.ipynb", "{\"cells\": []}\n");
    sandbox.write("dir/a.rtf", "{\\rtf1 Hello}\n");
    sandbox.write("dir/a.html", "<h1>Title</h1>\n");
    for (name, text, words) in [
        ("a.py", "[EXCERPT]\nx = 1\n", "an excerpt"),
        ("a.py", "\n[OUTLINE]\nimport os\n", "an outline"),
        ("a.py", "[SHRUNK]\nx = 1\n", "shrunk"),
        ("a.py", "[NUMBERED]\n1|import os\n", "numbered"),
        ("a.py", " 9|x = 1\nz = 3\n10|y = 2\n", "numbered"),
        ("a.py", "import os\n[lines 2-3 cut]\n", "line 2 has \"[lines 2-3 cut]\""),
        ("a.py", "x = \"[REDACTED: GitHub token]\"\n", "redacted"),
        ("a.py", "import sys\n# ... rest of the file is unchanged\n", "where lines were"),
        ("a.py", "Like so:\n\n@@ -1 +1 @@\n-a\n+b\n", "a patch"),
        ("a.py", "import os\n<<<<<<< SEARCH\nx = 1\n=======\n>>>>>>> REPLACE\n", "partly an edit"),
        ("a.py", "import os\n[lines 2-3 seen]\n", "cut short"),
        ("a.json", "[REWRITTEN]\n[{\"id\":1}]\n", "rewritten"),
        ("a.py", "x = 1\n[continued in the next part]\n", "cut short"),
        ("a.py", "```py\nx = 1\n```\n", "within a fence"),
        ("a.py:2-3", "x = 1\ny = 2\n", "a range of lines"),
        ("a.json", "[TOON]\n[1]{id}:\n  1\n", "TOON"),
        ("a.json", "[1]{id}:\n  2\n", "TOON"),
        ("a.json", "users[1]{id}:\n  2\n", "TOON"),
        ("a.json", "[{\"id\":1},\"[498 of 500 items cut]\"]\n", "cut short"),
        ("a.ipynb", "print(1)\n", "shrunk"),
        ("a.rtf", "Hello you\n", "converted"),
        ("a.html", "# Title\n", "shrunk"),
    ] {
        assert_refused(&sandbox, &section(name, text), &[name, words, "cannot replace"]);
    }
    assert_refused(&sandbox, "**a.py** (lines 2-3)\n```\nx = 3\n```\n", &["only a part"]);
    assert_refused(&sandbox, "```2:3:a.py\nx = 3\n```\n", &["only a part"]);
}

#[test]
fn a_file_that_has_such_signs_of_its_own_can_be_changed() {
    let sandbox = Sandbox::new();
    for (old, new) in [
        ("[TOON]\na\n", "[TOON]\nb\n"),
        ("a\nassert \"[REDACTED: key]\"\n", "b\n  assert \"[REDACTED: key]\"\n"),
        ("1|Ada\n", "1|Ada\n2|Bo\n"),
        ("id|name\n", "id|name\n1|Ada\n2|Bo\n"),
    ] {
        sandbox.write("a", old);
        sandbox.pipe(section("a", new), &["ctx-unpack", "--into", "."]).ok();
        assert_eq!(sandbox.read("a"), new.as_bytes());
    }
    let outline = section("b", "[OUTLINE]\n");
    sandbox.pipe(outline, &["ctx-unpack", "--into", "."]).says(0, &["warning", "an outline"]);
}

#[test]
fn no_shortened_section_of_a_real_pack_replaces_its_file() {
    let sandbox = Sandbox::new();
    let function =
        |number| format!("def f{number}(x):\n    y = x * {number} + len(str(x))\n    return y\n\n");
    sandbox.write("dir/a.py", (0..60).map(function).collect::<String>());
    sandbox.write("dir/a.json", "{\"id\": 1, \"password\": 0}\n{\"id\": 2}\n");
    sandbox.write("dir/a.log", "\x1b[1mthe same line\x1b[0m\n".repeat(99));
    for (flags, file) in [
        ("--outline '*'", "a.py"),
        ("--query f7 --max-file-tokens 99", "a.py"),
        ("--shrink", "a.log"),
        ("--line-numbers", "a.py"),
        ("", "a.py:5-8"),
    ] {
        for format in ["sections", "xml", "markdown", "json"] {
            let pack =
                sandbox.sh(&format!("cd dir; ctx-pack -q {file} {flags} --format {format}")).ok();
            let levels = ["[OUTLINE]", "[NUMBERED]", "[EXCERPT]", "[SHRUNK]"];
            let bare = levels.iter().fold(pack.clone(), |pack, level| {
                pack.replace(&format!("{level}\n"), "").replace(&format!("{level}\\n"), "")
            });
            [pack, bare].iter().for_each(|it| assert_refused(&sandbox, it, &["cannot replace"]));
        }
    }
    let pack = sandbox.sh("cd dir; ctx-pack --cheapest --strip-key password a.json").ok();
    assert_refused(&sandbox, &pack, &["cannot replace"]);
    let record = r#"{"name":"a.py","level":"excerpt","text":"x\n"}"#;
    assert_refused(&sandbox, record, &["only a part"]);
}
