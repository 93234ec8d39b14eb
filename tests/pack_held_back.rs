//! `ctx-pack` does not send what the user held back: stripped keys and secrets.

use crate::common::Sandbox;

/// In pieces, so that this file can be packed.
fn token(seed: &str) -> String {
    format!("ghp_{seed}{}", "R7kq2ZxV9mWb4TnY8cLd3HfJ6sPg5AeU1o")
}

#[test]
fn a_stripped_key_is_dropped_from_every_kind_of_json() {
    let sandbox = Sandbox::new();
    let (object, table) = ("[TOON]\na: 1\n", "[TOON]\n[2]{a}:\n  1\n  2\n");
    let lines = "{\"a\":1,\"password\":\"hunter2\"}\r\n\r\n{\"a\":2,\"password\":\"hunter2\"}\r\n";
    let commented = "\u{feff}// hunter2\n{\"a\":1, /* x */ \"password\":\"hunter2\",}";
    for (name, json, expected) in [
        ("only.json", r#"{"password":"hunter2"}"#, "[REWRITTEN]\n{}\n"),
        ("escaped.JSON", r#"{"a":1,"p\u0061ssword":"hunter2"}"#, object),
        ("book.ipynb", r#"{"a":1,"password":"hunter2"}"#, object),
        ("c.json", commented, object),
        ("c.jsonc", commented, object),
        (".babelrc", commented, object),
        ("l.jsonl", lines, table),
        ("l.ndjson", lines, table),
        ("l.json", lines, table),
    ] {
        sandbox.write(name, json);
        let pack = |source: &str, flags: &str| {
            sandbox.sh(&format!("ctx-pack {source} {flags} --strip-key password --format plain"))
        };
        for source in
            [format!("x={name}"), format!("x=- <{name}"), format!("--exec 'x=cat {name}'")]
        {
            assert_eq!(pack(&source, "--toon").ok(), format!("=== x ===\n{expected}"), "{source}");
        }
        assert!(!pack(name, "--cheapest").ok().contains("hunter2"), "{name}");
    }
    let utf16: Vec<u8> = commented.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let run =
        sandbox.pipe(utf16, &["ctx-pack", "--toon", "--strip-key=password", "--format=plain"]);
    assert_eq!(run.ok(), format!("=== stdin ===\n{object}"));
    // Without a key to drop, these are not JSON sources.
    let kept = "ctx-pack --toon --no-secret-check l.jsonl | ctx-pack --extract l.jsonl";
    assert_eq!(sandbox.sh(kept).ok(), lines);
}

#[test]
fn json_that_cannot_be_stripped_is_skipped() {
    let sandbox = Sandbox::new();
    let pack = |name: &str, text: &[u8]| {
        sandbox.write(name, text);
        sandbox.sh(&format!("ctx-pack {name} --toon --strip-key password --format plain"))
    };
    for (name, json) in [
        ("cut.json", &br#"{"password":"hunter2","#[..]),
        ("loose.json5", b"{password: 'hunter2'}"),
        ("cut", br#"[{"password":"hunter2"}"#),
        ("mixed", br#"[1, {"password": hunter2}]"#),
    ] {
        assert_eq!(
            pack(name, json).says(0, &[name, "skipped", "--strip-key"]),
            format!("=== {name} SKIPPED: keys cannot be dropped from this JSON ===\n")
        );
    }
    assert_eq!(pack("log", b"[info] up\n").ok(), "=== log ===\n[info] up\n");
}

#[test]
fn a_stripped_key_is_redacted_where_it_cannot_be_dropped() {
    let sandbox = Sandbox::new();
    let pack = |name: &str, text: &str| {
        sandbox.write(name, text);
        sandbox.sh(&format!("ctx-pack {name} --toon --strip-key pin --format plain"))
    };
    for (name, around, value) in [
        ("c.json.bak", r#"{"pin": §, "spin": 2}"#, r#"{"a": ["}", 1]}"#),
        ("c.json.orig", r#"{"p\u0069n": §, "b": 2}"#, r#""x\"y""#),
        ("c.yml", "a:\n  pin: §\n  b: 2", "two words"),
        ("d.yml", "- pin: §\n  b: 2", "|\n    x\n    y"),
        ("e.yml", "pin:\n§\nb: 2", "- x\n- y"),
        ("c.ini", "[db]\npin = §\nb = 2", "x \\\ny"),
        ("ini", "[db]\npin = §", "x"),
        ("c.xml", "<a><pin>§</pin></a>", "x <b>y</b>"),
        ("c.py", "a['pin'] = §\nif pin == 2: spin()", "'x'"),
    ] {
        let mark = format!("[REDACTED: value]{}", "\n".repeat(value.matches('\n').count()));
        let run = pack(name, &format!("{}\n", around.replace('§', value)));
        let expected = format!("=== {name} ===\n{}\n", around.replace('§', &mark));
        assert_eq!(run.says(0, &["redacted 1 secret"]), expected);
    }
    let part = sandbox.sh("ctx-pack -q d.yml:2-3 --toon --strip-key pin").ok();
    assert!(!part.contains(" x") && !part.contains(" y\n"), "{part}");
    for (name, text) in [("t.csv", "user,pin\nada,1\n"), ("t.toml", "a = 1\n[pin]\nb = 2\n")] {
        assert!(pack(name, text).says(0, &["\"pin\""]).starts_with(&format!("=== {name} SKIPPED")));
    }
}

#[test]
fn keys_are_stripped_from_both_sides_of_a_diff() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", r#"{"n":1,"password":"hunter2"}"#);
    sandbox.write("b.json", r#"{"n":2,"password":"hunter3"}"#);
    sandbox.write("c.json", r#"{"n":2,"password":"hunter3""#);
    let diff = |new: &str| {
        sandbox.sh(&format!(
            "ctx-pack --diff a.json {new} --cheapest --strip-key password --format plain"
        ))
    };
    assert!(diff("b.json").ok().ends_with("@@\n [TOON]\n-n: 1\n+n: 2\n"));
    assert!(diff("c.json").says(0, &["c.json:1:"]).starts_with("=== diff a.json c.json SKIPPED"));
}

#[test]
fn secrets_are_redacted_or_refused_in_every_source() {
    let mut sandbox = Sandbox::new();
    let text = format!("before\nuse {} here\n", token("aa"));
    sandbox.write("d/f", &text);
    sandbox.write(
        "wide",
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<u8>>(),
    );
    sandbox.write("list", "d/f\n");
    sandbox.write("clean", "before\n");
    sandbox.env.push(("V", text));
    for source in [
        "d",
        "d/f",
        "wide",
        "--files-from list",
        "- <d/f",
        "env:V",
        "--exec 'e=cat d/f'",
        "--diff clean d/f",
        "--diff d/f clean",
    ] {
        let pack = sandbox.sh(&format!("ctx-pack {source}"));
        let pack = pack.says(0, &["redacted 1 secret"]);
        assert!(pack.contains("before\n") && !pack.contains("ghp_"), "{source}");
        assert!(pack.contains("use [REDACTED: ") && pack.contains("] here\n"), "{source}");
        let skipped = sandbox.sh(&format!("ctx-pack --secrets skip {source}"));
        assert!(!skipped.says(0, &["skipped"]).contains("here"), "{source}");
        assert!(
            sandbox.sh(&format!("ctx-pack --no-secret-check {source}")).ok().contains(&token("aa"))
        );
        sandbox
            .sh(&format!("ctx-pack -kq --secrets fail clean {source} -o out --depfile out.d"))
            .fails(1, &["GitHub token", "line 2", "nothing is written"]);
        assert!(!sandbox.path("out").exists() && !sandbox.path("out.d").exists());
    }
    let several = sandbox.sh("ctx-pack d wide clean").stderr;
    assert!(several.ends_with("redacted 2 secrets: d/f (line 2), wide (line 2)\n"), "{several}");
    assert_eq!(several.lines().count(), 1);
    assert_eq!(sandbox.sh("ctx-pack --secrets fail clean").ok(), sandbox.sh("ctx-pack clean").ok());
    sandbox.sh("ctx-pack --secrets fail --no-secret-check d").fails(2, &["cannot be used"]);
}

#[test]
fn both_sides_of_a_diff_are_checked_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=hunter2\n");
    sandbox.write(".env.example", "KEY=\n");
    for sides in [".env .env.example", ".env.example .env"] {
        let diff = |flags: &str| sandbox.sh(&format!("ctx-pack --diff {sides} {flags}"));
        diff("--secrets skip").says(0, &[".env: skipped: may hold secrets"]);
        diff("--secrets fail").fails(1, &[".env: may hold secrets"]);
        assert!(!diff("").says(0, &["redacted"]).contains("hunter2"));
    }
    let copy = "{ cat .env; echo B=hunter3; } | ctx-pack -q --diff - .env --secrets redact";
    let copy = sandbox.sh(copy).ok();
    assert!(copy.contains("\n-B=[REDACTED") && !copy.contains("hunter"), "{copy}");
    sandbox.write("old", format!("a {}\n", token("aa")));
    sandbox.write("new", format!("a {}\n", token("bb")));
    let changed = sandbox.sh("ctx-pack -q --diff old new --secrets redact").ok();
    assert!(changed.contains("\n-a [REDACTED: ") && changed.contains("\n+a [REDACTED: "));
}

#[test]
fn neither_a_link_nor_an_escape_hides_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "KEY=hunter2\n");
    let pack = sandbox.sh("mkdir d; ln -s ../.env d/notes; ctx-pack d --follow --secrets skip");
    assert!(pack.says(0, &[".env"]).starts_with("<!-- SECTION: d/notes SKIPPED"));
    sandbox.write("e.json", format!(r#"{{"a":"{}"}}"#, token("aa").replace('_', r"\u005f")));
    sandbox.sh("ctx-pack --toon e.json --secrets fail").fails(1, &["GitHub token"]);
    assert!(!sandbox.sh("ctx-pack -q --toon e.json --secrets redact").ok().contains("ghp_"));
}

#[test]
fn what_a_pack_holds_back_no_other_tool_sends() {
    let sandbox = Sandbox::new();
    sandbox.program("claude", "#!/bin/sh\ncat\n");
    sandbox.sh("echo pay >hr.txt; echo hr.txt >.ctxignore").ok();
    sandbox.sh("ctx-shrink hr.txt").fails(2, &[".ctxignore", "--no-ignore"]);
    sandbox.sh("ctx-launch -c hr.txt -- claude -p").fails(125, &[".ctxignore"]);
    for script in [
        "ctx-shrink hr.txt --no-ignore",
        "ctx-launch -c hr.txt --no-secret-check -- claude -p",
        "ctx-launch -c hr.txt -- cat",
    ] {
        assert_eq!(sandbox.sh(script).ok(), "pay\n");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_credential_file_is_one_on_stdin_too() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "A=hunter\n");
    for tool in ["ctx-pack", "ctx-shrink"] {
        assert!(sandbox.sh(&format!("{tool} <.env")).text().contains("A=[REDACTED"), "{tool}");
    }
}

#[test]
fn a_clones_default_context_does_not_lead_out_of_it() {
    let sandbox = Sandbox::new();
    let script = "mkdir -p p/.ctx p/src; echo mine >private; echo ours >p/rules; cd p/src
        ln -s ../rules ../.ctx/context; ctx-launch --default -- cat 2>/dev/null";
    assert_eq!(sandbox.sh(script).ok(), "ours\n");
    for tool in ["ctx-pack --default", "ctx-launch --default -- cat"] {
        let run = sandbox.sh(&format!("cd p; ln -sf ../../private .ctx/context; {tool}"));
        assert!(run.status != 0 && run.stderr.contains("out of the project"), "{}", run.stderr);
    }
}
