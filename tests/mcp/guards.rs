//! What a client cannot get.

use serde_json::json;

use super::session::{Session, greeting};
use crate::common::Sandbox;

#[track_caller]
fn every_tool_refuses(session: &mut Session, path: &str, words: &str) {
    session.refuses("rank", json!({"query": "private", "paths": [path]}), words);
    session.refuses("pack", json!({"paths": [path]}), words);
    session.refuses("tokens", json!({"paths": [path]}), words);
    session.refuses("shrink", json!({"path": path}), words);
}

#[test]
fn nothing_is_read_outside_the_roots() {
    let sandbox = Sandbox::new();
    sandbox.write("outside/file", "private\n");
    sandbox.write("one-more/file", "private\n");
    sandbox.write("one/a", "first\n");
    sandbox.write("two/b", "second\n");
    sandbox.sh("cd one; ln -s ../outside dir; ln -s ../outside/file link; ln -s ../two/b near; mkfifo fifo").ok();
    let (before, mut session) = (sandbox.listing(), Session::start(&sandbox, &["one", "two"]));
    let absolute = sandbox.path("outside/file");
    for path in [
        "../outside/file",
        "one/../../work/outside",
        "../one-more",
        "link",
        "one/dir/file",
        absolute.to_str().unwrap(),
    ] {
        every_tool_refuses(&mut session, path, "outside the roots");
    }
    every_tool_refuses(&mut session, "outside/file", "No such file");
    session.refuses("pack", json!({"paths": ["link:1"]}), "outside the roots");
    every_tool_refuses(&mut session, "fifo", "not a regular file");
    let all = session.call("pack", json!({}));
    assert!(all.contains("first") && all.contains("second") && !all.contains("private"), "{all}");
    for path in ["b", "two/b", "one/near", sandbox.path("two/b").to_str().unwrap()] {
        assert_eq!(session.call("shrink", json!({"path": path})), "second\n");
    }
    assert_eq!(sandbox.listing(), before);
}

#[test]
fn a_path_is_never_a_variable_a_command_or_stdin() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("WORD", "private".into()));
    sandbox.sh("ctx-store pin kept $(echo private | ctx-store add)").ok();
    let mut session = Session::start(&sandbox, &[]);
    for path in ["env:WORD", "$WORD", "ctx:kept", "-", "a=env:WORD", "--exec=a=touch ran"] {
        every_tool_refuses(&mut session, path, "No such file");
    }
    every_tool_refuses(&mut session, "/dev/stdin", "outside the roots");
    session.refuses("pack", json!({"exec": "touch ran"}), "no such parameter");
    session.refuses("tokens", json!({"text": "a", "encoding": "./tokenizer.json"}), "one of");
    sandbox.write("-", "a file\n");
    assert_eq!(session.call("shrink", json!({"path": "-"})), "a file\n");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn what_the_user_holds_back_cannot_be_named() {
    let sandbox = Sandbox::new();
    for path in ["notes/diary", ".git/config", "build.log"] {
        sandbox.write(path, "private\n");
    }
    sandbox.sh("echo notes/ >.ctxignore; echo '*.log' >.gitignore; ln -s notes/diary link").ok();
    let mut session = Session::start(&sandbox, &[]);
    for path in ["notes", "notes/diary", "link", ".git", ".git/config"] {
        every_tool_refuses(&mut session, path, "held back");
    }
    assert!(!session.call("pack", json!({"include": ["notes/*", "*"]})).contains("private"));
    assert_eq!(session.call("shrink", json!({"path": "build.log"})), "private\n");
}

#[test]
fn secrets_are_redacted_in_every_answer() {
    let sandbox = Sandbox::new();
    let (start, end) = ("ghp_", "Zk3vQ8mWx1LpT7bNc5RdYh2JfG9sAe4UoK6i");
    sandbox.write("app.py", format!("token = \"{start}{end}\"\n"));
    sandbox.write("colours.log", format!("token {start}\x1b[1m{end}\x1b[0m\n"));
    sandbox.write(
        "wide.txt",
        format!("\u{feff}{start}{end}\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>(),
    );
    sandbox.write(".env", format!("PASSWORD={end}\n"));
    sandbox.sh("ln -s .env settings; ctx-store pin app $(ctx-store add app.py)").ok();
    let mut session = Session::start(&sandbox, &["--pins"]);
    session.refuses("shrink", json!({"path": format!("{start}{end}")}), "[REDACTED: ");
    let mut answers =
        vec![session.ask("resources/read", json!({"uri": "ctx://pins/app"})).to_string()];
    for path in ["app.py", "colours.log", "wide.txt", ".env", "settings"] {
        answers.push(session.call("shrink", json!({"path": path})));
        answers.push(session.call("pack", json!({"paths": [path]})));
    }
    for answer in answers {
        assert!(answer.contains("[REDACTED: ") && !answer.contains(end), "{answer}");
    }
    let guess =
        session.call("rank", json!({"query": format!("{start}{end}"), "paths": ["app.py"]}));
    assert!(guess.starts_with("No file matches"), "{guess}");
}

#[test]
fn a_request_holds_no_more_than_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("large.log", crate::common::prose(5000));
    sandbox.write("image", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0");
    let mut session = Session::start(&sandbox, &["--max-bytes", "1k"]);
    session.refuses("shrink", json!({"path": "large.log"}), "limit of 1024 bytes");
    session.refuses("shrink", json!({"path": "image"}), "binary");
    assert!(
        session.call("tokens", json!({})).contains("large.log: skipped: larger than the limit")
    );
}

#[test]
fn with_no_root_it_serves_the_clients_and_never_a_home() {
    let sandbox = Sandbox::new();
    sandbox.write("../home/diary", "private\n");
    sandbox.write("my app/a", "first\n");
    sandbox.write("my app/pay.csv", "private\n");
    sandbox.write("my app/.ctx/config.toml", "exclude = ['*.csv']\n");
    sandbox.write("tree/a", "second\n");
    let path = |name: &str| sandbox.path(name).canonicalize().unwrap().display().to_string();
    let start = |dir: &str, roots: &[&str], capabilities| {
        let (mut command, mut hello) =
            (sandbox.command(&[&["ctx-mcp"], roots].concat()), greeting("test"));
        command.current_dir(sandbox.path(dir));
        hello["capabilities"] = capabilities;
        Session::of(command, hello)
    };
    for dir in ["../home", "..", "/"] {
        every_tool_refuses(&mut start(dir, &[], json!({})), "diary", "neither a home directory");
    }
    let mut session = start("../home", &[], json!({"roots": {}}));
    for (root, text) in [("my app", "first"), ("tree", "second")] {
        session.roots =
            vec!["file:///".into(), format!("file://{}", path(root).replace(' ', "%20"))];
        let all = session.call("pack", json!({}));
        assert!(all.contains(&format!(": a -->\n{text}")) && !all.contains("private"), "{all}");
        assert_eq!(session.footer, format!("\n[root: {}]", path(root)));
        every_tool_refuses(&mut session, &path("../home/diary"), "outside the roots");
        assert!(session.footer.contains(root));
    }
    session.roots = vec![format!("file://{}", path("../home"))];
    every_tool_refuses(&mut session, "diary", "neither a home directory");

    // With none announced it is the working directory, and the user's own root wins over both.
    assert_eq!(
        start("tree", &[], json!({"roots": {}})).call("shrink", json!({"path": "a"})),
        "second\n"
    );
    let mut named = start(".", &["tree"], json!({"roots": {}}));
    named.roots = vec![format!("file://{}", path("my app"))];
    assert_eq!(named.call("shrink", json!({"path": "a"})), "second\n");
}
