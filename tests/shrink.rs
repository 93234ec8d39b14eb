//! `ctx-shrink`. What each kind keeps is tested in detail in crates/shrink.

mod documents;

use fastrand::Rng;

use crate::common::{Sandbox, pick, project};

const ENCODINGS: [&str; 5] = ["o200k", "cl100k", "claude", "claude-3", "estimate"];

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

/// What the real program wrote for a small project that was made to fail.
fn saved_log(program: &str) -> String {
    let path = project().join(format!("crates/shrink/tests/kinds/logs/{program}.log"));
    std::fs::read_to_string(path).unwrap()
}

/// A file of each kind, and that kind.
fn samples() -> [(&'static str, &'static str, String); 9] {
    let record = |at| format!(r#"{{"id": {at}, "name": "Zoë {at}", "paid": {}}}"#, at != 70);
    let cell = |at| {
        let image = "iVBORw0KGgo".repeat(20);
        format!(
            r#"{{"cell_type": "code", "source": ["plot({at})"], "outputs": [
              {{"output_type": "stream", "name": "stdout", "text": ["größe {at}\n"]}},
              {{"output_type": "display_data", "data": {{"image/png": "{image}"}}}}]}},"#
        )
    };
    let cells = lines(20, cell) + r#"{"cell_type": "markdown", "source": "Done"}"#;
    let section =
        |at| format!("<h2>Part {at}</h2><p>Café <a href=/{at}>menu</a><pre>x = {at}</pre>");
    let file = |at| {
        format!("diff --git a/f{at} b/f{at}\n--- a/f{at}\n+++ b/f{at}\n@@ -1 +1 @@\n-thé\n+tea")
    };
    let function = |at| format!("def f{at}(x):\n{}", lines(9, |it| format!("    x += 'é' * {it}")));
    [
        ("a.log", "log", saved_log("cargo")),
        ("a.json", "json", format!("[{}{}]\n", lines(99, |at| record(at) + ","), record(99))),
        ("a.jsonl", "jsonl", lines(100, record)),
        ("a.csv", "csv", "id,name\n".to_owned() + &lines(300, |at| format!("{at},\"Zoë, {at}\""))),
        ("a.ipynb", "notebook", format!("{{\"nbformat\": 4, \"cells\": [{cells}]}}\n")),
        ("a.html", "html", "<html><script>spy()</script>".to_owned() + &lines(40, section)),
        ("a.diff", "diff", lines(30, file)),
        ("a.py", "code", "#!/usr/bin/python3\n".to_owned() + &lines(12, function)),
        ("a.md", "text", lines(90, |at| format!("This is the café that we saw on day {at}."))),
    ]
}

#[track_caller]
fn assert_has(output: &str, parts: &[&str]) {
    for part in parts {
        assert!(output.contains(part), "no {part:?} in:\n{output}");
    }
}

#[test]
fn a_template_keeps_its_tags() {
    let sandbox = Sandbox::new();
    let template =
        "{% for field in form %}\n  <div class=\"row\">{{ field }}</div>\n{% endfor %}\n";
    sandbox.write("form.html", template);
    assert_eq!(sandbox.sh("ctx-shrink form.html").ok(), template);
}

#[test]
fn real_failures_keep_their_cause() {
    let sandbox = Sandbox::new();
    for (program, cause) in [
        ("cargo", &["panicked at src/lib.rs:", "one\n  left: 38\n right: 39\n", "1 failed"][..]),
        ("rustc", &["error[E0382]: borrow of moved value", "value moved here"]),
        ("pytest", &["KeyError: 'vat'", "test_a.py:3: KeyError", "assert 82 ==", "2 failed"]),
        ("make", &["f11.c:2:9: error: ", "return count;}\n      |  ", "f11.o] Error 1"]),
        ("npm", &["not ok 11 - reports error 10", "-   role: 'admin'", "# fail 1"]),
    ] {
        let output = sandbox.pipe(saved_log(program), &["ctx-shrink", "--budget", "0.8k"]).ok();
        assert_has(&output, cause);
        assert!(output.contains(" cut]") && !output.contains('\x1b'), "{output}");
    }
}

#[test]
fn a_make_that_fails_in_the_middle_is_explained() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "Makefile",
        "all: a b c\na c:\n\t@awk 'BEGIN { while (n++ < 900) print \"made $@\" n }'\nb:\n\tcat gone.h\n",
    );
    let output = sandbox.sh("make -k 2>&1 | ctx-shrink --budget 150").ok();
    assert_has(&output, &["cat gone.h\ncat: gone.h: No such file or directory\n", "made c900\n"]);
}

fn damaged(rng: &mut Rng, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..pick(rng, &[0, 0, 1, 6]) {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        match rng.u8(..4) {
            0 => text.truncate(at),
            _ => text
                .insert_str(at, pick(rng, &["\r", "\n\n", "\"", "\x1b[31m", "漢字😀", "<", " "])),
        }
    }
    text
}

#[test]
fn the_output_fits_and_never_has_more_tokens_than_the_input_in_any_encoding() {
    let (sandbox, samples, mut rng) = (Sandbox::new(), samples(), Rng::with_seed(13));
    for encoding in ENCODINGS {
        let (mut count, mut budgets) = (format!("ctx-tokens --encoding {encoding}"), Vec::new());
        for (case, (_, kind, text)) in samples.iter().cycle().take(27).enumerate() {
            let budget = [None, Some(rng.u64(..60)), Some(rng.u64(60..1200))][case / 9];
            let (input, output) = (format!("{case}.in"), format!("{case}.out"));
            sandbox.write(&input, damaged(&mut rng, text));
            let flag = budget.map_or(String::new(), |budget| format!("--budget {budget}"));
            let run = sandbox
                .sh(&format!("ctx-shrink --encoding {encoding} --kind {kind} {flag} {input}"));
            assert!(run.status == 0 || run.stderr.contains("raise --budget"), "{}", run.stderr);
            sandbox.write(&output, String::from_utf8(run.stdout).unwrap());
            count += &format!(" {input} {output}");
            budgets.push(budget.unwrap_or(u64::MAX));
        }
        let first_word = |line: &str| line.split_whitespace().next().unwrap().parse().unwrap();
        let counts: Vec<u64> = sandbox.sh(&count).ok().lines().map(first_word).collect();
        assert_eq!(counts.len(), 2 * budgets.len() + 1);
        for (case, (pair, budget)) in counts.chunks(2).zip(budgets).enumerate() {
            assert!(pair[1] <= pair[0].min(budget), "{encoding}, case {case}: {pair:?}, {budget}");
        }
    }
}

#[test]
fn a_long_log_with_nothing_to_remove_gains_nothing() {
    let log = lines(20_000, |at| format!("{at:060}")) + "no line feed";
    assert!(Sandbox::new().pipe(&log, &["ctx-shrink", "--kind", "log"]).ok() == log);
}

#[test]
fn each_kind_is_found_and_read_however_it_was_saved() {
    let sandbox = Sandbox::new();
    for (name, kind, text) in samples() {
        sandbox.write(name, &text);
        let named = sandbox.run(&["ctx-shrink", "--budget", "200", "--stats", name]);
        assert_has(&named.stderr, &[&format!("input ({kind})"), "output (cut to fit)"]);
        let marked = format!("\u{feff}{text}");
        let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
        for saved in [marked.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
        {
            assert_eq!(sandbox.pipe(saved, &["ctx-shrink", "--budget", "200"]).ok(), named.text());
        }
    }
}

#[test]
fn lines_that_end_in_carriage_returns_are_read_or_named_as_the_cause() {
    let sandbox = Sandbox::new();
    for (name, kind, text) in samples() {
        let shrunk = |text: &str| {
            sandbox.write(name, text);
            sandbox.run(&["ctx-shrink", "--budget", "200", name])
        };
        let run = shrunk(&text.replace('\n', "\r"));
        match kind {
            "code" | "diff" => _ = run.says(0, &["read as text", "carriage returns"]),
            "jsonl" => _ = run.says(0, &["read as text", "line 1"]),
            "text" => assert_has(&run.ok(), &["day 0.", "day 89."]),
            _ => assert_eq!(run.ok(), shrunk(&text).ok()),
        }
    }
}

#[test]
fn json_is_written_as_toon_enc_writes_its_cheapest_form() {
    let sandbox = Sandbox::new();
    let [_, (_, _, table), (_, _, records), ..] = samples();
    let nested = "{\"a\": [[1, {\"b\": [2, {\"c\": {\"d\": []}}]}], {\"e\": null}]}\n";
    for (json, flags) in [(&*table, ""), (nested, ""), (&records, "--slurp")] {
        sandbox.write("in", json);
        let cheapest = sandbox.sh(&format!("toon-enc --cheapest {flags} in")).ok();
        assert_eq!(sandbox.sh("ctx-shrink in").ok(), cheapest);
    }
}

#[test]
fn stats_count_the_whole_of_streams_that_are_never_held() {
    let sandbox = Sandbox::new();
    sandbox
        .write("in", lines(20_000, |at| format!("\x1b[32mok\x1b[0m {at} {}", "word ".repeat(9))));
    for flags in ["", "--budget 1k"] {
        let run = sandbox.sh(&format!("cat in | ctx-shrink --stats {flags} -o out"));
        for name in ["in", "out"] {
            let tokens = sandbox.sh(&format!("ctx-tokens <{name}")).line();
            let sizes = format!("): {} bytes, {tokens} tokens\n", sandbox.read(name).len());
            assert_has(&run.stderr, &[&sizes]);
        }
    }
}

#[test]
fn a_query_steers_what_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", lines(900, |at| format!("Order {at} came in.")));
    assert!(!sandbox.sh("ctx-shrink --budget 99 a.md").ok().contains("Order 432 "));
    assert_has(&sandbox.sh("ctx-shrink --budget 99 --query 432 a.md").ok(), &["Order 432 "]);
    sandbox.sh("ctx-shrink --query 432 a.md").fails(2, &["--budget"]);
}

#[test]
fn what_is_changed_or_not_understood_is_said() {
    let sandbox = Sandbox::new();
    sandbox.write("a.json", "{\"a\":\n nope}\n");
    let run = sandbox.run(&["ctx-shrink", "a.json"]);
    assert_eq!(run.says(0, &["warning: a.json: read as text", "line 2"]), "{\"a\":\n nope}\n");
    let run = sandbox.pipe(b"caf\xe9\n", &["ctx-shrink"]);
    assert_eq!(run.says(0, &["stdin: 1 character", "--input-encoding"]), "caf\u{fffd}\n");
    assert_eq!(sandbox.pipe("", &["ctx-shrink", "--budget", "0"]).ok(), "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn trouble_and_too_small_a_budget_leave_the_output_file_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.log", saved_log("make"));
    sandbox.write("out", "old");
    sandbox.sh("ctx-shrink --budget 3 a.log -o out").fails(1, &["a.log", "raise --budget"]);
    sandbox.sh("ctx-shrink gone -o out").fails(2, &["gone: No such file"]);
    sandbox.sh("ctx-shrink . -o out").fails(2, &["ctx-pack"]);
    sandbox.sh("ctx-shrink --kind pdf a.log -o out").fails(2, &["notebook"]);
    sandbox.sh("ctx-shrink --encoding ./gone.json a.log -o out").fails(2, &["gone.json"]);
    sandbox.sh("ctx-shrink --stats a.log >/dev/full").fails(2, &["stdout: No space left"]);
    assert_eq!(sandbox.read("out"), b"old");
}

fn token(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    "ghp_".chars().chain((0..36).map(|_| rng.alphanumeric())).collect()
}

#[test]
fn a_secret_is_redacted_however_the_input_splits_it() {
    let (sandbox, token) = (Sandbox::new(), token(1));
    let (start, end) = token.split_at(14);
    let stamp = "2026-01-21T09:47:05.094219Z 00O";
    let cell = |text: &str| format!(r#"{{"cells":[{{"cell_type":"code","source":[{text}]}}]}}"#);
    for (kind, input) in [
        ("log", format!("a\n{start}\x1b[01;31m\x1b[K{end}\x1b[m\n")),
        ("log", format!("{start}^[[31m{end}\n")),
        ("log", format!("{start}x\x08{end}\n")),
        ("log", format!("{stamp} {start}\n{stamp}+{end}\n")),
        ("html", format!("<p>ghp&#95;{}<b></b>&shy;{end}", &start[4..])),
        ("notebook", cell(&format!("\"{start}\", \"{end}\""))),
        ("json", format!("{{\"a\": \"ghp\\u005f{}\"}}", &token[4..])),
        ("jsonl", format!("[\"{token}\"]\n[1]\n")),
        ("csv", format!("a,b\n1,{token}\n")),
        ("diff", format!("--- a\n+++ b\n@@ -0,0 +1 @@\n+{token}\n")),
        ("code", format!("key = '{token}'\n")),
        ("text", format!("Use {token}.\n")),
        // Read as text, since it is not of its kind.
        ("notebook", format!("Use {token}.\n")),
    ] {
        let run = |flag: &str| sandbox.pipe(&input, &["ctx-shrink", "--kind", kind, flag]);
        for flag in ["--secrets=redact", "--budget=1k"] {
            let (output, stderr) = (run(flag).text(), run(flag).stderr);
            assert_has(&stderr, &["stdin: redacted 1 secret, in line"]);
            assert!(output.contains("[REDACTED: ") && !output.contains(end), "{output}");
        }
        run("--secrets=fail").fails(1, &["stdin: holds a"]);
        assert!(run("--secrets=skip").says(0, &["skipped"]).starts_with("[SKIPPED: holds a"));
        assert_has(&run("--no-secret-check").text(), &[end]);
    }
}

#[test]
fn no_cut_leaves_a_part_of_a_secret() {
    let sandbox = Sandbox::new();
    let tokens: Vec<String> = (0..300).map(token).collect();
    let line = tokens.join(" ");
    for (kind, input) in [
        ("log", line.clone()),
        ("text", line.clone()),
        ("json", format!("[\"{line}\"]")),
        ("csv", format!("a,b\n1,{line}\n")),
        ("html", format!("<p>{line}")),
    ] {
        let run = sandbox.pipe(input, &["ctx-shrink", "--kind", kind, "--budget", "90"]);
        let output = run.says(0, &["redacted 300 secrets"]);
        assert!(!output.contains("ghp_") && !tokens.iter().any(|it| output.contains(&it[32..])));
    }
}

#[test]
fn a_secret_far_into_a_stream_is_named_by_its_line() {
    let sandbox = Sandbox::new();
    let filler = "same\n".repeat(50) + &lines(30_000, |at| format!("\x1b[1m{at:040} é"));
    sandbox.write("a.log", format!("{filler}sent {}\n{filler}", token(2)));
    let output = sandbox.sh("ctx-shrink a.log").says(0, &["redacted 1 secret, in line 30051"]);
    assert!(output.contains("9 é\nsent [REDACTED: ") && output.lines().count() == 60_005);
    assert!(!sandbox.sh("ctx-shrink --secrets fail a.log").says(1, &["30051"]).contains("ghp_"));
}

#[test]
fn text_in_another_encoding_is_decoded_or_refused() {
    let sandbox = Sandbox::new();
    let gbk = b"\xc4\xe3\xba\xc3\xa3\xac\xca\xc0\xbd\xe7\n";
    sandbox.pipe(gbk, &["ctx-shrink"]).fails(2, &["not UTF-8", "--input-encoding"]);
    assert_eq!(sandbox.pipe(gbk, &["ctx-shrink", "--input-encoding", "gbk"]).ok(), "你好，世界\n");
    let page = [b"<html><meta charset=gb2312><p>", &gbk[..]].concat();
    assert_eq!(sandbox.pipe(page, &["ctx-shrink"]).ok(), "你好，世界\n");
    assert_eq!(sandbox.pipe("$ make\n\0\0\0ok\n", &["ctx-shrink"]).ok(), "$ make\nok\n");
    sandbox.pipe(crate::common::noise(1, 5000), &["ctx-shrink"]).fails(2, &["binary"]);
}

#[test]
fn a_credential_file_is_redacted_under_any_name() {
    let sandbox = Sandbox::new();
    sandbox.write(".env", "PLACE=plain\n");
    for command in ["ctx-shrink .env", "ln -s .env a.txt; ctx-shrink a.txt"] {
        assert!(sandbox.sh(command).says(0, &["redacted"]).starts_with("PLACE=[REDACTED"));
    }
}

#[test]
fn both_values_of_a_repeated_key_stay() {
    let shrunk = Sandbox::new().pipe("{ \"port\": 80,\n  \"port\": 81 }\n", &["ctx-shrink"]).ok();
    assert_eq!(shrunk, "{\"port\":80,\"port\":81}\n");
}
