//! `ctx-pack`: `FILE:10-80`, `--line-numbers`, `--require`, `--run` and `@FILE`.

use crate::common::{Sandbox, eventually, prose};

fn section(sandbox: &Sandbox, arguments: &str, name: &str) -> String {
    sandbox.sh(&format!("ctx-pack {arguments} | ctx-pack --extract {name}")).ok()
}

#[test]
fn a_range_gives_exactly_those_lines() {
    let sandbox = Sandbox::new();
    sandbox.sh("seq 11 19 >f").ok();
    for (range, expected) in [
        ("2-3", "[EXCERPT]\n[line 1 cut]\n12\n13\n[lines 4-9 cut]\n"),
        ("9", "[EXCERPT]\n[lines 1-8 cut]\n19\n"),
        ("8-", "[EXCERPT]\n[lines 1-7 cut]\n18\n19\n"),
        ("4,1-2,2", "[EXCERPT]\n11\n12\n[line 3 cut]\n14\n[lines 5-9 cut]\n"),
        ("1-99", "11\n12\n13\n14\n15\n16\n17\n18\n19\n"),
        ("9 --line-numbers", "[EXCERPT]\n[lines 1-8 cut]\n9|19\n"),
    ] {
        assert_eq!(section(&sandbox, &format!("f:{range}"), "f"), expected, "{range}");
    }
    assert_eq!(sandbox.sh("ctx-pack n=f:2 --format json").json()["level"], "excerpt");
    sandbox.sh("ctx-pack f:10-12").fails(2, &["f", "no line 10", "9 lines"]);
    for range in ["0-3", "5-2"] {
        sandbox.sh(&format!("ctx-pack f:{range}")).fails(2, &["count from 1"]);
    }
    sandbox.write("f:2", "its own\n");
    assert_eq!(section(&sandbox, "f:2", "f:2"), "its own\n");
}

#[test]
fn a_range_of_a_large_file_fits_a_small_budget() {
    let sandbox = Sandbox::new();
    sandbox.write("big", prose(1 << 20));
    assert!(section(&sandbox, "big:501 --budget 100", "big").contains("line 500.\n"));
}

#[test]
fn a_range_does_not_get_round_a_stripped_key() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "{\n\"password\": \"hunter\",\n\"n\": 1\n}\n");
    let pack = sandbox.sh("ctx-pack a.json:2 --toon --strip-key password").says(0, &["skipped"]);
    assert!(!pack.contains("hunter"), "{pack}");
}

#[test]
fn numbers_are_those_of_the_file_also_after_a_redacted_key() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "x\r\n\ny");
    assert_eq!(section(&sandbox, "a --line-numbers", "a"), "[NUMBERED]\n1|x\r\n2|\n3|y");
    let body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj\n".repeat(3);
    let rule = |word: &str| format!("-----{word} PRIVATE KEY-----\n");
    sandbox.write("k", format!("{}{body}{}sixth\n", rule("BEGIN"), rule("END")));
    let numbered = section(&sandbox, "k -q --secrets redact --line-numbers", "k");
    assert!(numbered.ends_with("\n6|sixth\n") && !numbered.contains("MIIE"), "{numbered}");
}

#[test]
fn what_is_required_goes_in_whole_or_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a", prose(1400));
    sandbox.write("task.md", prose(1000));
    sandbox.write("image", "\0");
    let task = String::from_utf8(prose(1000)).unwrap();
    sandbox
        .sh("ctx-pack -q src task.md --order given --budget 600 | ctx-pack --extract task.md")
        .says(1, &[]);
    for more in ["", "--order given", "--query line", "--shrink", "--max-file-tokens 20"] {
        let pack = format!("-q src task.md --budget 600 --require '*.md' {more}");
        assert_eq!(section(&sandbox, &pack, "task.md"), task, "{more}");
        sandbox.sh(&format!("ctx-pack {pack} | ctx-tokens --max 600")).ok();
        let small = format!("ctx-pack -q src task.md --budget 99 --require task.md {more}");
        sandbox.sh(&small).fails(1, &["task.md", "required"]);
    }
    sandbox.sh("ctx-pack src --require tusk.md").fails(1, &["tusk.md", "matches no section"]);
    sandbox.sh("ctx-pack -q src image --require image").fails(1, &["image", "binary"]);
}

#[test]
fn run_takes_both_streams_and_the_ending() {
    let sandbox = Sandbox::new();
    for (command, expected) in [
        ("echo out; echo err >&2; printf more; exit 3", "out\nerr\nmore\n[exit status 3]\n"),
        ("cat", "[exit status 0]\n"),
        ("kill -9 $$", "[killed by signal 9]\n"),
    ] {
        assert_eq!(section(&sandbox, &format!("--run 't={command}'"), "t"), expected);
    }
    sandbox.sh("ctx-pack --run t=yes --max-bytes 1M").fails(2, &["limit"]);
    sandbox.sh("ctx-pack --run pytest").fails(2, &["--run takes NAME=COMMAND"]);
    let noisy =
        "--run 't=seq -f \"ok %g\" 9000; echo error: disk on fire; seq -f \"ok %g\" 9000; exit 1'";
    let shrunk = section(&sandbox, &format!("-q {noisy} --shrink --budget 400"), "t");
    assert!(shrunk.starts_with("[SHRUNK]\n") && shrunk.contains("disk on fire"), "{shrunk}");
    assert!(shrunk.ends_with("[exit status 1]\n"), "{shrunk}");
}

#[test]
fn a_file_of_arguments_is_read_as_users_save_it() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir 'my src'; cd 'my src'; echo a >a.rs; echo b >b.md; echo c >c.rs").ok();
    let expected =
        sandbox.sh("ctx-pack 'my src' --include '*.rs' --exclude c.rs --format xml").ok();
    let clean = "# ours\nmy src\n--include\n*.rs\n\n  --exclude c.rs  # old\n--format=xml\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [clean.into(), format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(), utf16] {
        sandbox.write("args", saved);
        assert_eq!(sandbox.sh("ctx-pack @args").ok(), expected);
    }
    assert!(sandbox.sh("ctx-pack @args --format plain").ok().starts_with("=== my src/a.rs"));
    sandbox.write("args", "my src\n--exclude '*.rs'\n");
    sandbox.sh("ctx-pack @args").fails(2, &["args", "line 2", "quotes"]);
    sandbox.sh("ctx-pack @missing").fails(2, &["missing"]);
}

#[test]
fn only_a_source_is_taken_for_a_file_of_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write("id", "--no-such-flag\n");
    sandbox.write("a.json", r#"{"@id":1,"n":2}"#);
    assert_eq!(section(&sandbox, "a.json --toon --strip-key @id", "a.json").trim(), "[TOON]\nn: 2");
    sandbox.sh("ctx-pack @id=a.json -qo @id && ctx-pack --list @id").line();
    assert_eq!(sandbox.sh("ctx-pack --extract @id ./@id").stdout, sandbox.read("a.json"));
    assert_eq!(sandbox.sh("ctx-pack @id | ctx-pack --list").line(), "@id");
}

#[test]
fn a_command_is_done_when_it_ends_whatever_it_leaves_running() {
    let sandbox = Sandbox::new();
    // The background process ends only when it is told to, after the pack is there.
    let waits = "(until [ -e stop ]; do sleep 1; done; rm stop) & echo started";
    for flag in ["--run", "--exec"] {
        let pack = sandbox.sh(&format!("ctx-pack {flag} 't={waits}' 2>&1 | cat; touch stop")).ok();
        assert!(pack.contains("started\n"), "{pack}");
        eventually("it has lived on", || !sandbox.path("stop").exists());
    }
    let failed = sandbox.sh("ctx-pack --exec 't=echo why >&2; exit 4'");
    assert!(failed.status == 2 && failed.stderr.starts_with("why\n"), "{}", failed.stderr);
}

#[test]
fn a_stray_nul_does_not_discard_a_log() {
    let sandbox = Sandbox::new();
    sandbox.write("log", [&prose(2000)[..], b"a\0b\nerror: boom\n"].concat());
    for source in ["--run 't=cat log'", "--exec 't=cat log'", "t=log", "t=- <log"] {
        let pack = sandbox.sh(&format!("ctx-pack {source}")).says(0, &["t: 1 NUL byte"]);
        assert!(pack.contains("a␀b\nerror: boom\n"), "{source}");
    }
    assert!(section(&sandbox, r#"-q --run 't=printf "\0\0ok"'"#, "t").starts_with("␀␀ok\n"));
    sandbox.sh(r#"ctx-pack --exec 't=printf "\211PNG\0\0"'"#).says(0, &["binary"]);
}

#[test]
fn a_failed_command_or_a_slip_destroys_no_file() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo good >out; echo a >a; : >empty; echo a >list").ok();
    for source in ["", "diff=- a", "-k - a", "--files-from -", "--diff a -", "/dev/fd/3 3<&0"] {
        let run = sandbox.sh(&format!("false | ctx-pack -o out {source}"));
        run.fails(2, &["empty", "--allow-empty"]);
    }
    sandbox.sh("ctx-pack -o out </dev/null").fails(2, &["--allow-empty"]);
    for source in ["out a", "./out:1", "--diff a out", "- <out", "--files-from out", "-k out"] {
        sandbox.sh(&format!("ctx-pack -o out {source}")).fails(2, &["source and the output"]);
    }
    sandbox.sh("ctx-pack a out -o pack --depfile out").fails(2, &["source and the output"]);
    assert_eq!(sandbox.read("out"), b"good\n");
    assert_eq!(sandbox.sh("false | ctx-pack --allow-empty | ctx-pack --list").line(), "stdin");
    sandbox.sh("ctx-pack empty --exec t=true - <empty").ok();
}
