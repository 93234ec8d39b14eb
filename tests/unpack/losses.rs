//! A whole text replaces a file only if it can be the whole file.

use super::edits::{edited, into, refused, search};
use crate::common::Sandbox;

fn method(number: usize) -> String {
    format!(
        "    def get_{number}(self, key):\n        value = self.table_{number}[key]\n        return value + {number}\n\n"
    )
}

fn class(numbers: impl IntoIterator<Item = usize>) -> String {
    "import os\n\n\nclass Store:\n".to_owned() + &String::from_iter(numbers.into_iter().map(method))
}

fn block(name: &str, text: &str) -> String {
    format!("**{name}**\n```\n{text}```\n")
}

#[test]
fn a_text_that_would_lose_lines_is_refused_unless_forced() {
    let old = class(0..20);
    let remarks =
        ["# other methods unchanged", "// Rest wie bisher", "/* 其余不变 */", "...", "(as before)"];
    let mut texts: Vec<String> =
        remarks.iter().map(|it| format!("{}    {it}\n", class(0..19))).collect();
    texts.push(old.replace(
        "        value = self.table_3[key]\n        return value + 3\n",
        "        pass  # same\n",
    ));
    texts.extend([
        class(0..10),
        class(0..16),
        class([3]),
        "def other():\n    pass\n".into(),
        String::new(),
        "python a.py\n".into(),
    ]);
    texts.push(
        old.replace("table", "rows")
            .replace("get", "find")
            .replace("value", "it")
            .replace("key", "id")
            .replace("self", "me"),
    );
    for text in texts {
        refused("a.py", &old, &block("a.py", &text), &["cannot replace", "--force"]);
        let sandbox = Sandbox::new();
        sandbox.write("a.py", &old);
        sandbox.pipe(block("a.py", &text), &["ctx-unpack", "--into", ".", "--force"]).ok();
        assert_eq!(sandbox.read("a.py"), text.as_bytes());
    }
    refused("a.yml", "host: a\nport: 1\nuser: b\n", &block("a.yml", "port: 2\n"), &["lacks"]);
    refused(
        "needs.txt",
        "flask\n",
        "**needs.txt**\n```bash\npip install flask\n```\n",
        &["shell command"],
    );
    refused(
        "a.json",
        format!("{:?}", Vec::from_iter(0..99)),
        &block("a.json", "[1, 2]\n"),
        &["lacks"],
    );
    refused(
        "a.js",
        "function a() {\n  one();\n  two();\n}\n",
        &block("a.js", "function a() { /* same */ }\n"),
        &["where lines were"],
    );
}

#[test]
fn a_small_file_is_not_replaced_by_what_was_to_be_added() {
    refused(".gitignore", "target\n.env\n", &block(".gitignore", "*.log\ndist\n"), &["lacks"]);
    refused("a.toml", "[a]\nx = 1\n", &block("a.toml", "[b]\ny = 2\n"), &["lacks"]);
    assert_eq!(edited("VERSION", "1.4\n", &block("VERSION", "2.0\n")), b"2.0\n");
}

#[test]
fn new_code_does_not_make_up_for_a_gap() {
    let (old, body) = (class(0..5), "        value = self.table_3[key]\n");
    let gap = "        check(key)\n        log()\n        # ... existing code ...\n";
    refused("a.py", &old, &search("a.py", body, gap), &["existing code"]);
    refused("a.py", &old, &block("a.py", &old.replace(body, gap)), &["existing code"]);
    refused("a.py", &old, &block("a.py", &method(3).replace(body, gap)), &["cannot replace"]);
}

#[test]
fn a_name_that_is_not_the_files_makes_no_new_file() {
    let old = class(0..5);
    let new = old.replace("+ 3", "- 3");
    refused("src/a.py", &old, &block("a.py", &new), &["much like src/a.py", "--force"]);
    let sandbox = Sandbox::new();
    sandbox.write("src/a.py", &old);
    into(&sandbox, format!("### `Store.get_3`\n```python\n{}```\n", method(3)))
        .fails(1, &["no file"]);
    into(&sandbox, block("a.py", "import src.a\n")).ok();
}

#[test]
fn the_drafts_in_a_models_thinking_do_not_go_in() {
    let (draft, edit) = (search("a.txt", "one\n", "1\n"), search("a.txt", "two\n", "2\n"));
    for (start, end) in [
        ("<think>Maybe:", "No.</think>"),
        ("<thinking>", "</thinking>"),
        ("Thinking...", "...done thinking."),
        ("", "</think>"),
    ] {
        let reply = format!("{start}\n{draft}{end}\n\n{edit}");
        assert_eq!(edited("a.txt", "one\ntwo\n", &reply), b"one\n2\n");
    }
    refused("a.txt", "one\ntwo\n", &format!("<think>\n{draft}"), &["cut off"]);
    let reply = "<think>\n```sh\nrm -r a\n```\n</think>\n```sh\nls\n```\n";
    assert_eq!(Sandbox::new().pipe(reply, &["ctx-unpack", "--fence", "sh"]).ok(), "ls\n");
}

#[test]
fn an_honest_change_is_taken() {
    let old = class(0..20);
    for text in [
        class(0..19),
        class(0..40),
        class((0..20).rev()),
        old.replace("    ", "\t"),
        old.replace("value", "found"),
        old.replace(
            "        value = self.table_3[key]\n        return value + 3\n",
            "        # No need of a name.\n        return self.table_3[key] + 3\n",
        ),
        old.replace("        value = self.table_3[key]\n", "        # value = self.table_3[key]\n"),
    ] {
        assert_eq!(edited("a.py", &old, &block("a.py", &text)), text.as_bytes());
    }
    let numbers = Vec::from_iter(0..99);
    let pretty = format!("{numbers:#?}\n");
    assert_eq!(edited("a.json", &pretty, &block("a.json", &format!("{numbers:?}\n"))).len(), 387);
    assert_eq!(
        edited("a.py", "# a.py\nx = 1\n", "So:\n```\n# a.py\nx = 2\n```\n"),
        b"# a.py\nx = 2\n"
    );
}

#[test]
fn a_block_of_whole_definitions_replaces_only_those() {
    let old = class(0..5) + "@cached\ndef main():\n    run(Store())\n";
    let new = old.replace("value + 3", "value - 3").replace("run(", "start(");
    let both = "def main():\n    start(Store())\n\n".to_owned()
        + "def get_3(self, key):\n    value = self.table_3[key]\n    return value - 3\n";
    assert_eq!(String::from_utf8(edited("a.py", &old, &block("a.py", &both))).unwrap(), new);
    refused(
        "a.py",
        &old,
        &block("a.py", &format!("class Store:\n{}", method(3))),
        &["cannot replace"],
    );
    refused(
        "a.py",
        old.repeat(2),
        &block("a.py", "def main():\n    start(Store())\n"),
        &["cannot replace"],
    );
    let rust =
        "use std::fs;\n\n/// One.\nfn one() -> u8 {\n    1\n}\n\nfn two() -> u8 {\n    2\n}\n";
    let reply = block("a.rs", "fn one() -> u8 {\n    11\n}\n");
    assert_eq!(edited("a.rs", rust, &reply), rust.replace("    1\n", "    11\n").as_bytes());
}

#[test]
fn a_credential_file_can_be_edited_but_not_replaced_or_deleted() {
    refused(".env", "PORT=1\n", &block(".env", "PORT=2\n"), &["a .env file"]);
    refused(
        ".env",
        "PORT=1\n",
        "*** Begin Patch\n*** Delete File: .env\n*** End Patch\n",
        &["a .env file"],
    );
    assert_eq!(
        edited(".env", "PORT=1\n", "--- a/.env\n+++ b/.env\n@@\n PORT=1\n+DEBUG=1\n"),
        b"PORT=1\nDEBUG=1\n"
    );
}

#[test]
fn what_a_pack_leaves_out_is_neither_shown_nor_lost() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo hr.txt >.ctxignore; echo ignored.txt >.gitignore").ok();
    for name in ["hr.txt", "ignored.txt", ".history", "open.txt"] {
        sandbox.write(name, "salary is 100\n");
        let run = into(&sandbox, search(name, "salary is 1\n", "none\n"));
        assert_eq!((run.status, run.stderr.contains("100")), (2, name == "open.txt"), "{name}");
    }
    let deletion = "*** Begin Patch\n*** Delete File: hr.txt\n*** End Patch\n";
    for reply in [deletion.into(), block("hr.txt", "salary is 0\n")] {
        into(&sandbox, reply).fails(2, &[".ctxignore matches it", "--force"]);
    }
    into(&sandbox, search(".ctxignore", "hr.txt\n", "")).fails(2, &["no model may see"]);
}

#[test]
fn a_file_that_is_newer_than_the_reply_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("reply", block("a.txt", "one\nTWO\n"));
    sandbox.sh("touch -t 202001010000 reply; printf 'one\\ntwo\\nmine\\n' >a.txt").ok();
    for script in ["ctx-unpack reply --into .", "ctx-unpack --into . <reply"] {
        sandbox.sh(script).fails(2, &["after the reply was saved"]);
    }
    // The pipe holds less than this, so ctx-unpack has started by the time it has all gone in.
    let script = "{ yes '' | head -n 200000; sleep 0.05; echo more >>a.txt; cat reply; } | ctx-unpack --into .";
    sandbox.sh(script).fails(2, &["while the reply was awaited"]);
    assert_eq!(sandbox.read("a.txt"), b"one\ntwo\nmine\nmore\n");
    sandbox.sh("printf 'one\\ntwo\\n' >a.txt; touch -t 209901010000 a.txt").ok();
    into(&sandbox, sandbox.read("reply")).ok();
}
