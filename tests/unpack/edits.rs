//! Diffs, SEARCH/REPLACE blocks and Codex's patches.

use crate::common::{Run, Sandbox};

const OLD: &str =
    "import os\n\n\ndef one():\n    x = 1\n    return x\n\n\ndef two():\n    x = 1\n    return x\n";

pub fn search(name: &str, old: &str, new: &str) -> String {
    format!("{name}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n")
}

pub fn into(sandbox: &Sandbox, reply: impl AsRef<[u8]>) -> Run {
    sandbox.pipe(reply, &["ctx-unpack", "--into", "."])
}

/// The bytes of the file `name` after `reply`.
#[track_caller]
pub fn edited(name: &str, old: impl AsRef<[u8]>, reply: &str) -> Vec<u8> {
    println!("{reply}");
    let sandbox = Sandbox::new();
    sandbox.write(name, old);
    let run = into(&sandbox, reply);
    assert_eq!(run.status, 0, "{}", run.stderr);
    sandbox.read(name)
}

/// What stderr says of `reply`, which must have all of `words`, and change nothing.
#[track_caller]
pub fn refused(name: &str, old: impl AsRef<[u8]>, reply: &str, words: &[&str]) -> String {
    println!("{reply}");
    let sandbox = Sandbox::new();
    sandbox.write(name, &old);
    let (before, run) =
        (sandbox.listing(), into(&sandbox, format!("**ok.txt**\n```\nok\n```\n\n{reply}")));
    assert_eq!(run.status, 2, "{}", run.stderr);
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{}", run.stderr);
    assert!(sandbox.read(name) == old.as_ref() && sandbox.listing() == before);
    run.stderr
}

#[test]
fn each_form_makes_the_same_edit_fenced_or_bare() {
    let hunk = " def two():\n-    x = 1\n+    x = 2\n";
    let block = search("a.py", "def two():\n    x = 1\n", "def two():\n    x = 2\n");
    let unnamed = block.strip_prefix("a.py\n").unwrap();
    let forms = [
        format!("--- a/a.py\n+++ b/a.py\n@@ -9,2 +9,2 @@\n{hunk}"),
        format!("diff --git a/a.py b/a.py\nindex 1..2 100644\n--- a/a.py\n+++ b/a.py\n@@ -1,1 +1,99 @@\n{hunk}"),
        format!("--- a.py\t2024-01-01\n+++ a.py.new 2024-01-02 10:00\n@@\n{hunk}"),
        format!("--- a.py\n+++ a.py\n@@ ... @@\n{}", hunk.trim_start()),
        "--- a/a.py\n+++ b/a.py\n@@ -10 +10 @@\n-    x = 1\n+    x = 2\n".into(),
        "--- a/a.py\n+++ b/a.py\n@@ def two():\n-x = 1  \n+x = 2\n".into(),
        format!("*** Begin Patch\n*** Update File: a.py\n@@\n{hunk}*** End Patch\n"),
        "*** Begin Patch\n*** Update File: a.py\n@@ def two\n-    x = 1\n+    x = 2\n*** End Patch\n".into(),
        "*** Begin Patch\n*** Update File: a.py\n-    x = 1\n+    x = 2\n     return x\n*** End of File\n*** End Patch\n".into(),
        block.clone(),
        format!("### {block}"),
        format!("// {block}"),
        search("a.py", "10|    x = 1\n", "10|    x = 2\n"),
        search("a.py", "9|def two():\n10|    x = 1\n", "def two():\n    x = 2\n"),
        search("a.py", "  def two(): \n      x = 1\n", "  def two():\n      x = 2\n"),
    ];
    let mut replies: Vec<String> = vec![
        format!("a.py\n```python\n{unnamed}```\n"),
        format!("## a.py\n```py\n{unnamed}```\n"),
        format!("In `a.py`, do this:\n\n```\n{unnamed}```\n"),
        format!("<file path=\"a.py\">\n{unnamed}</file>\n"),
        format!("<!-- SECTION: a.py -->\n{unnamed}<!-- /SECTION: a.py -->\n"),
        format!("**a.py**\n```diff\n{hunk}```\n"),
        format!("```sh\napply_patch <<'EOF'\n{}EOF\n```\n", forms[6]),
    ];
    for form in forms {
        replies.push(format!("Here it is.\n\n{form}\nThat does two things:\n\n- One.\n- Two.\n"));
        replies.push(format!("Here it is.\n\n```\n{form}```\nDone.\n"));
        replies.push(format!("<edits>\n{form}</edits>\n"));
        replies.push(form);
    }
    let new = OLD.replace("two():\n    x = 1", "two():\n    x = 2");
    for reply in replies {
        assert_eq!(String::from_utf8(edited("a.py", OLD, &reply)).unwrap(), new);
        assert_eq!(edited("a.py", OLD, &reply.replace('\n', "\r\n")), new.as_bytes());
    }
}

#[test]
fn files_are_created_deleted_and_renamed_in_any_mix() {
    let sandbox = Sandbox::new();
    sandbox.sh("for it in a b c d e; do echo $it >$it; done; chmod 755 c").ok();
    let reply = "```diff\n--- /dev/null\n+++ b/new/one\n@@ -0,0 +1 @@\n+1\n\\ No newline at end of file\n\
        --- a/a\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n\
        diff --git a/c b/c d\nsimilarity index 50%\nrename from c\nrename to c d\n--- a/c\n+++ b/c d\n@@\n-c\n+C\n```\n\
        *** Begin Patch\n*** Add File: two\n+2\n*** Delete File: b\n*** Update File: d\n*** Move to: new/d\n\
        @@\n d\n+D\n*** End Patch\n\n**whole.txt**\n```\nw\n```\n"
        .to_owned()
        + &search("three.txt", "", "3\n");
    let names = "new/one\na\nc\nc d\ntwo\nb\nd\nnew/d\nwhole.txt\nthree.txt\n";
    assert_eq!(sandbox.pipe(&reply, &["ctx-unpack"]).ok(), names);
    into(&sandbox, reply).ok();
    let state = sandbox.sh("ls -AF . new; cat 'c d' new/* t* whole.txt").ok();
    assert_eq!(
        state,
        ".:\nc d*\ne\nnew/\nthree.txt\ntwo\nwhole.txt\n\nnew:\nd\none\nC\nd\nD\n13\n2\nw\n"
    );
}

#[test]
fn an_edit_with_no_place_or_several_refuses_all_and_shows_the_lines() {
    let reply = search("a.py", "def one():\n    x = 7\n", "") + &search("a.py", "    x = 1\n", "");
    let said =
        refused("a.py", OLD, &reply, &["line 7 of the reply", "nowhere", "line 13", "several"]);
    assert!(
        said.contains("4|def one():\n5|    x = 1\n") && said.contains("10|    x = 1\n"),
        "{said}"
    );
    refused("a", "x\nx\nx\n", &search("a.txt", "x\nx\n", "y\n"), &["no such file"]);
    refused("a.txt", "x\nx\nx\n", &search("a.txt", "x\nx\n", "y\n"), &["several"]);
    refused("a.py", OLD, &search("a.py", "def one():\n    return x\n", ""), &["nowhere"]);
    refused("a.py", OLD, &search("a.py", "def one():\nx = 1\n", "pass\n"), &["nowhere"]);
    refused("a.py", OLD, &search("a.py", "", "more\n"), &["no unchanged line"]);
    refused(
        "a.py",
        OLD,
        "--- a/a.py\n+++ b/a.py\n@@ -7 +7 @@\n-    x = 1\n+    x = 2\n",
        &["several"],
    );
    refused("a.py", OLD, "--- /dev/null\n+++ b/a.py\n@@\n+new\n", &["it exists"]);
    refused("a.py", OLD, "--- a/a.py\n+++ /dev/null\n@@\n-import os\n", &["lacks some"]);
    refused(
        "a.py",
        OLD,
        "diff --git a/a.py b/ok.txt\nrename from a.py\nrename to ok.txt\n",
        &["renames"],
    );
    refused(
        "a.py",
        OLD,
        "diff --git a/a.py b/../x\nrename from a.py\nrename to ../x\n",
        &["outside"],
    );
    let shifted = search("a.py", "x = 1\nreturn x\n\n\ndef two():\n", "x = 1\n")
        .replace("\n\n\ndef two():", "");
    refused(
        "a.py",
        "def f():\n    x = 1\n    return x\n",
        &shifted.replace("=\nx = 1\n", "=\nx = 1\n    y = 2\n"),
        &["indented"],
    );
}

#[test]
fn a_broken_or_nameless_edit_refuses_all() {
    let block = search("a.py", "import os\n", "import sys\n");
    for (reply, words) in [
        (block.replace(">>>>>>> REPLACE\n", ""), "cut off"),
        (format!("<edits>\n{block}"), "cut off"),
        ("*** Begin Patch\n*** Delete File: a.py\n".into(), "cut off"),
        ("--- a/a.py\n+++ b/a.py\n".into(), "cut off"),
        (block.replace("=======\n", ""), "no line of"),
        (block.replace("=======\n", "=======\nx\n=======\n"), "several lines of"),
        (format!("{block}x\n=======\ny\n>>>>>>> REPLACE\n"), "no start"),
        (block.replace("a.py\n", "And then this too.\n"), "names no file"),
        ("And:\n```diff\n-import os\n+import sys\n```\n".into(), "names no file"),
        ("```\n@@ -1 +1 @@\n-import os\n+import sys\n```\n".into(), "names no file"),
        ("Also add this to `a.py`:\n```python\nimport sys\n```\n".into(), "names no file"),
        ("In `a.py`, the import is then:\n```python\nimport sys\n```\n".into(), "names no file"),
        ("The other one:\n```python\n# ... as before\nimport sys\n```\n".into(), "names no file"),
        (format!("Here you are: <edits>\n{block}"), "cut off"),
        ("--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n-import os\n+imp".into(), "cut off"),
        (
            "**b.py**\n```\n<<<<<<< ORIGINAL\n=======\nx\n>>>>>>> UPDATED\n```\n".into(),
            "partly an edit",
        ),
        ("**a.py**\n```\n-import os\n+import sys\n```\n".into(), "a patch"),
        (
            "*** Begin Patch\n*** Update File: a.py\n@@ def two():\n-import os\n*** End Patch\n"
                .into(),
            "nowhere",
        ),
        (search("a.py", "import os\n", "[lines 4-9 cut]\n"), "would write"),
        (search("a.py", &OLD[12..], "# ... the rest stays\n"), "would be lost"),
    ] {
        refused("a.py", OLD, &reply, &[words]);
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.py", OLD);
    into(&sandbox, search("a.py", "import os\n", "import os\n")).fails(2, &["change nothing"]);
}

#[test]
fn a_draft_and_its_revision_do_not_both_go_in() {
    let diff = |hunk: &str| format!("```diff\n--- a/a.py\n+++ b/a.py\n@@\n{hunk}```\n");
    let (first, second) =
        (diff(" def one():\n+    check(arguments)\n"), diff("-import os\n+import re\n"));
    let both = OLD.replace("os", "re").replace("one():\n", "one():\n    check(arguments)\n");
    assert_eq!(edited("a.py", OLD, &format!("{first}And also this.\n{second}")), both.as_bytes());
    let again = diff("-import os\n+import re\n@@\n def one():\n+    check(arguments)\n");
    assert_eq!(edited("a.py", OLD, &format!("{first}In full:\n{again}")), both.as_bytes());
    for (later, words) in [
        (format!("Wait, that is wrong.\n{second}"), "take the place"),
        (diff(" def two():\n+    check(arguments)\n"), "take the place"),
        (diff(" def one():\n+    other()\n"), "overlaps"),
        (search("a.py", "    check(arguments)\n", "    other()\n"), "nowhere"),
    ] {
        refused("a.py", OLD, &format!("{first}{later}"), &[words]);
    }
    refused("a.py", OLD, &format!("{again}Or just:\n{second}"), &["take the place"]);
    let elsewhere =
        format!("{first}On second thought, leave that. Instead:\n{}", search("b.py", "", "b\n"));
    refused("a.py", OLD, &elsewhere, &["takes back"]);
}

#[test]
fn a_file_keeps_its_line_ends_mark_and_encoding() {
    let utf16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes))
    };
    let cases: [(Vec<u8>, Vec<u8>); 6] = [
        (b"a\r\nb\r\nc\r\n".into(), b"a\r\n$1\r\nx\r\nc\r\n".into()),
        (b"a\nb\r\nc\n".into(), b"a\n$1\r\nx\r\nc\n".into()),
        ("\u{feff}a\nb\nc\n".into(), "\u{feff}a\n$1\nx\nc\n".into()),
        (utf16("a\r\nb\r\nc\r\n"), utf16("a\r\n$1\r\nx\r\nc\r\n")),
        (b"a  \nb\nc".into(), b"a  \n$1\nx\nc".into()),
        (b"a\nb\nc\ncaf\xe9\n".into(), b"a\n$1\nx\nc\ncaf\xe9\n".into()),
    ];
    for (old, new) in &cases {
        assert_eq!(edited("a.txt", old, &search("a.txt", "a\nb\nc\n", "a\n$1\nx\nc\n")), *new);
        assert_eq!(edited("a.txt", old, "--- a/a.txt\n+++ b/a.txt\n@@\n a\n-b\n+$1\n+x\n"), *new);
    }
    for (old, new) in &cases[..4] {
        assert_eq!(edited("a.txt", old, "## a.txt\n```txt\na\n$1\nx\nc\n```\n"), *new);
    }
    let latin = &cases[5].0;
    assert_eq!(
        edited("a.txt", latin, &search("a.txt", "caf\u{fffd}\n", "caf\u{fffd}\nd\n")),
        b"a\nb\nc\ncaf\xe9\nd\n"
    );
    refused("a.txt", latin, &search("a.txt", "b\n", "é\n"), &["not UTF-8"]);
    refused("a.txt", latin, "**a.txt**\n```\na\nb\nc\ncafé\n```\n", &["not UTF-8"]);
    refused("a.txt", b"a\n\0", &search("a.txt", "a\n", "b\n"), &["binary"]);
    assert_eq!(edited("a", "a\nb", "--- a/a\n+++ b/a\n@@\n b\n+c\n"), b"a\nb\nc");
    assert_eq!(
        edited("a", "a\nb", "--- a/a\n+++ b/a\n@@\n-b\n\\ No newline at end of file\n+b\n"),
        b"a\nb\n"
    );
}

#[test]
fn fences_dividers_and_headers_within_an_edit_are_text() {
    let reply =
        format!("a.md\n```\n{}```\n", &search("", "```\nold\n```\n", "```sh\nnew\n```\n")[1..]);
    assert_eq!(edited("a.md", "Run:\n```\nold\n```\n", &reply), b"Run:\n```sh\nnew\n```\n");
    let reply = search("a.rst", "Install\n=======\nold\n", "Install\n=======\nnew\n");
    assert_eq!(edited("a.rst", "Install\n=======\nold\n", &reply), b"Install\n=======\nnew\n");
    let conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
    assert_eq!(edited("a.txt", conflict, &search("a.txt", conflict, "ab\n")), b"ab\n");
    assert_eq!(
        edited("a.sql", "x\n-- a\ny\n", "--- a/a.sql\n+++ b/a.sql\n@@\n x\n--- a\n+++ b\n y\n"),
        b"x\n++ b\ny\n"
    );
    assert_eq!(edited("a", "a\n\t\nb\n", "--- a/a\n+++ b/a\n@@\n a\n\t\n-b\n"), b"a\n\t\n");
    let patch = "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n";
    assert_eq!(
        edited("fix.patch", "", &format!("See:\n\n**fix.patch**\n```diff\n{patch}```\n")),
        patch.as_bytes()
    );
}

#[test]
fn a_mark_stands_for_its_secret_and_is_never_written() {
    let mut rng = fastrand::Rng::with_seed(1);
    let token = format!("ghp_{}", String::from_iter((0..36).map(|_| rng.alphanumeric())));
    let old = format!("token = \"{token}\"\nretries = 1\n");
    let sandbox = Sandbox::new();
    sandbox.write("a.py", &old);
    let pack = sandbox.sh("ctx-pack -q a.py").text();
    let line = pack.lines().nth(1).unwrap();
    assert!(line.contains("[REDACTED: "), "{pack}");
    let reply =
        search("a.py", &format!("{line}\nretries = 1\n"), &format!("{line}\nretries = 2\n"));
    assert_eq!(edited("a.py", &old, &reply), old.replace("= 1", "= 2").as_bytes());
    let moved = format!("--- a/a.py\n+++ b/a.py\n@@\n-{line}\n retries = 1\n+{line}\n");
    assert_eq!(
        edited("a.py", &old, &moved),
        format!("retries = 1\ntoken = \"{token}\"\n").as_bytes()
    );
    let changed = search("a.py", &format!("{line}\n"), &format!("{line}  # ours\n"));
    for reply in [
        changed,
        search("b.py", "", &format!("{line}\n")),
        pack.clone(),
        pack.replace("a.py", "b.py"),
    ] {
        assert!(!refused("a.py", &old, &reply, &["REDACTED"]).contains(&token));
    }
    assert!(
        !refused("a.py", &old, &search("a.py", "retries = 7\n", ""), &["2|retries"])
            .contains(&token)
    );

    let body = String::from_iter((0..64).map(|_| rng.alphanumeric()));
    let key = format!(
        "KEY = \"\"\"-----BEGIN {0}-----\n{body}\n{body}\n-----END {0}-----\"\"\"\nx = 1\n",
        "PRIVATE KEY"
    );
    sandbox.write("a.py", &key);
    let pack = sandbox.sh("ctx-pack -q a.py").text();
    let shown = &pack[pack.find("KEY").unwrap()..pack.find("<!-- /").unwrap()];
    let reply = search("a.py", shown, &shown.replace("x = 1", "x = 2"));
    assert_eq!(edited("a.py", &key, &reply), key.replace("x = 1", "x = 2").as_bytes());
    let marked = shown.split_inclusive('\n').find(|line| line.contains("REDACTED")).unwrap();
    refused(
        "a.py",
        &key,
        &search("a.py", marked, &format!("{marked}y = 1\n")),
        &["split a secret"],
    );
}

#[test]
fn a_pack_with_a_question_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("a.py", OLD);
    for form in ["edits", "diff", "files"] {
        let run =
            sandbox.sh(&format!("ctx-pack -q a.py --ask Why --reply {form} | ctx-unpack --diff"));
        assert_eq!((run.status, run.text()), (0, String::new()), "{}", run.stderr);
    }
}

#[test]
fn a_block_that_quotes_an_edited_file_is_left_out() {
    let edit = search("src/my a.py", "import os\n", "import sys\n");
    for title in ["**`my a.py`**", "**`src/my a.py`**"] {
        let sandbox = Sandbox::new();
        sandbox.write("src/my a.py", OLD);
        let reply = format!("The fault:\n\n{title}\n```python\nimport os\n```\n\n{edit}");
        into(&sandbox, reply).says(0, &["left out", "line"]);
        assert_eq!(sandbox.sh("ls; cat src/*").ok(), format!("src\n{}", OLD.replace("os", "sys")));
    }
}
