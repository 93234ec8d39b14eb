//! What counts as a file or a block in a reply.

use crate::common::Sandbox;

const TEXT: &str = "def f():\n\n    return 1\n";

/// The text of `src/a.py`, which must be the only file of `reply`.
#[track_caller]
fn only_file(reply: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.pipe(&reply, &["ctx-unpack"]).ok(), "src/a.py\n");
    assert_eq!(sandbox.pipe(&reply, &["ctx-unpack", "--into", "new", "-v"]).ok(), "src/a.py\n");
    String::from_utf8(sandbox.read("new/src/a.py")).unwrap()
}

#[test]
fn each_form_gives_the_file_among_prose_and_with_crlf() {
    for form in [
        "<!-- SECTION: src/a.py -->\n@<!-- /SECTION: src/a.py -->\n",
        "<!--SECTION: src/a.py-->\n@<!-- /SECTION -->\n",
        "<!-- SECTION: src/a.py -->\n```python\n@```\n<!-- /SECTION: src/a.py -->\n",
        "```\n<!-- SECTION: src/a.py -->\n@<!-- /SECTION: src/a.py -->\n```\n",
        "<document path=\"src/a.py\">\n@</document>\n",
        "<documents>\n  <document index='1' path='src/a.py'>\n@  </document>\n</documents>\n",
        "```xml\n<files>\n<file path=\"src/a.py\">\n@</file>\n</files>\n```\n",
        "<file name=\"src/a.py\"><![CDATA[\n@]]></file>\n",
        "```json\n{\"name\": \"src/a.py\", \"text\": \"def f():\\n\\n    return 1\\n\"}\n```\n",
        "## src/a.py\n```py\n@```\n",
        "## src/a.py\n\n```python\n@```\n",
        "````markdown\n## src/a.py\n```py\n@```\n````\n",
        "### 1. Update `src/a.py` (new file)\n\n```\n@```\n",
        "# File: src/a.py\n~~~python\n@~~~\n",
        "**src/a.py**\n```python\n@```\n",
        "**File: `src/a.py`**:\n\n```python\n@```\n",
        "`src/a.py`:\n```python\n@```\n",
        "src/a.py\n```\n@```\n",
        "=== src/a.py ===\n```\n@```\n",
        "```src/a.py\n@```\n",
        "```python\n# src/a.py\n@```\n",
        "```\n// File: src/a.py\n@```\n",
        "<edits>\n<file path=\"src/a.py\">\n@</file>\n</edits>\n",
        "```python src/a.py\n@```\n",
        "Now this:\n```python:src/a.py\n@```\n",
        "## Changes\n```python title=\"src/a.py\"\n@```\n",
        "1. **src/a.py**\n   ```python\n   def f():\n\n       return 1\n   ```\n",
    ] {
        let reply = format!("Sure. Here it is.\n\n{}\nThat should do.", form.replace('@', TEXT));
        println!("{reply}");
        assert_eq!(only_file(&reply), TEXT);
        assert_eq!(only_file(reply.replace('\n', "\r\n")), TEXT);
    }
}

#[test]
fn a_byte_order_mark_and_utf16_are_read_and_lone_cr_is_named() {
    let reply = format!("\u{feff}## src/a.py\n```py\n{TEXT}```");
    assert_eq!(only_file(&reply), TEXT);
    Sandbox::new().pipe(reply.replace('\n', "\r"), &["ctx-unpack"]).fails(2, &["CR alone"]);
    assert_eq!(
        only_file(reply.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()),
        TEXT
    );
}

#[test]
fn headings_and_sentences_are_not_names() {
    let sandbox = Sandbox::new();
    for above in
        ["## Usage", "## Node.js", "### CI/CD", "## v1.2", "Add this to `a.py`:", "**Note**"]
    {
        let reply = format!("Hello.\n\n{above}\n```\nx\n```\n");
        sandbox.pipe(reply, &["ctx-unpack"]).fails(1, &["no file", "--fence"]);
    }
    let data = "Try:\n```json\n{\"name\": \"Ada\", \"text\": \"hi\"}\n```\n";
    sandbox.pipe(data, &["ctx-unpack", "--into", "new"]).fails(1, &["no file"]);
    assert!(!sandbox.path("new").exists());
}

#[test]
fn a_line_of_json_may_have_a_space_in_its_name() {
    let reply = "Here:\n{\"name\": \"my notes.txt\", \"text\": \"x\"}\n";
    assert_eq!(Sandbox::new().pipe(reply, &["ctx-unpack"]).ok(), "my notes.txt\n");
}

#[test]
fn what_is_left_out_is_said() {
    let sandbox = Sandbox::new();
    let reply = "**a.py**\n```\nx\n```\n\nRun it:\n\n```sh\npython a.py\n```\n";
    sandbox.pipe(reply, &["ctx-unpack", "--into", "."]).says(0, &["1 fenced block", "line 8"]);
    sandbox.write("b.bin", b"\0");
    sandbox
        .sh("ctx-pack -q a.py b.bin | ctx-unpack --into new")
        .says(0, &["b.bin: skipped: binary"]);
    sandbox.sh("ctx-pack --tree a.py | ctx-unpack --into new").says(0, &["(tree): skipped"]);
    assert_eq!(sandbox.sh("ls new").ok(), "a.py\n");
    sandbox.sh("ctx-pack --format plain a.py | ctx-unpack").fails(2, &["plain format"]);
}

#[test]
fn a_fence_within_a_fence_does_not_end_the_file() {
    let sandbox = Sandbox::new();
    let text = "# Use\n\n```sh\nmake\n```\n\nDone.\n";
    sandbox
        .pipe(format!("**README.md**\n```markdown\n{text}```\n"), &["ctx-unpack", "--into", "."])
        .ok();
    assert_eq!(sandbox.read("README.md"), text.as_bytes());
    let unclear = format!("**README.md**\n```markdown\n{}```\n", text.replace("```sh", "```"));
    sandbox.pipe(unclear, &["ctx-unpack", "--into", "."]).fails(2, &["stdin:2:", "end is unclear"]);
}

#[test]
fn a_reply_in_crlf_keeps_the_line_ends_of_each_file() {
    let sandbox = Sandbox::new();
    sandbox.write("dos.txt", "old\r\n");
    sandbox.write("unix.txt", "old\n");
    let reply = "## dos.txt\n```\nnew\n```\n## unix.txt\n```\nnew\n```\n";
    sandbox.pipe(reply.replace('\n', "\r\n"), &["ctx-unpack", "--into", "."]).ok();
    assert_eq!(sandbox.sh("cat dos.txt unix.txt").ok(), "new\r\nnew\n");
    sandbox.pipe(reply.replace("new", "newer"), &["ctx-unpack", "--into", "."]).ok();
    assert_eq!(sandbox.sh("cat dos.txt unix.txt").ok(), "newer\r\nnewer\n");
}

#[test]
fn fence_prints_one_block() {
    let sandbox = Sandbox::new();
    let patch = "--- a/a.md\n+++ b/a.md\n@@ -1,2 +1,2 @@\n ```\n-a\n+b\n";
    let reply = format!("So:\n```sh\nls\n```\n```Patch\n{patch}```\nAnd:\n```bash\npwd\n```\n");
    let run = |reply: &str, flags: &[&str]| {
        sandbox.pipe(reply, &[&["ctx-unpack", "--fence"], flags].concat())
    };
    assert_eq!(run(&reply, &["diff"]).ok(), patch);
    assert_eq!(run(&reply.replace('\n', "\r\n"), &["diff"]).ok(), patch);
    run(&reply, &["sh"]).fails(2, &["2 blocks", "lines 2, 14", "--nth"]);
    assert_eq!(run(&reply, &["sh", "--nth", "2"]).ok(), "pwd\n");
    run(&reply, &["sh", "--nth", "3"]).fails(1, &["2 blocks"]);
    run(&reply, &["rust"]).fails(1, &["no fenced block"]);
    run(&reply[..40], &["diff"]).fails(2, &["stdin:5:", "cut off"]);
}
