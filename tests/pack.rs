//! `ctx-pack`: sources, formats, JSON and budgets. `walk` has directories and `make`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use crate::common::terminal::Terminal;
use crate::common::{Sandbox, pick, prose};
use crate::tokens::count;

const READABLE: [&str; 4] = ["sections", "xml", "markdown", "json"];

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "A\n");
    sandbox.write("b", "B");
    sandbox
}

#[test]
fn ordinary_files_get_plain_delimiters() {
    let sandbox = sandbox();
    sandbox.write("bin", "\0");
    let pack = |format: &str| {
        sandbox
            .sh(&format!("ctx-pack a.md b bin c=a.md --dedup --format {format}"))
            .says(0, &["bin: skipped: binary"])
    };
    assert_eq!(
        pack("sections"),
        "<!-- SECTION: a.md -->\nA\n<!-- /SECTION: a.md -->\n<!-- SECTION: b -->\nB\n<!-- /SECTION: b -->\n\
         <!-- NO EOL -->\n<!-- SECTION: bin SKIPPED: binary -->\n<!-- SECTION: c SAME AS: a.md -->\n"
    );
    assert_eq!(
        pack("xml"),
        "<document path=\"a.md\">\nA\n</document>\n<document path=\"b\">\nB\n</document>\n<!-- NO EOL -->\n\
         <document path=\"bin\" skipped=\"binary\"/>\n<document path=\"c\" same-as=\"a.md\"/>\n"
    );
    assert_eq!(
        pack("markdown"),
        "## a.md\n```md\nA\n```\n## b\n```\nB\n```\n<!-- NO EOL -->\n## bin SKIPPED: binary\n## c SAME AS: a.md\n"
    );
    assert_eq!(
        pack("plain"),
        "=== a.md ===\nA\n=== b ===\nB\n=== bin SKIPPED: binary ===\n=== c SAME AS: a.md ===\n"
    );
    let record =
        format!(r#"{{"name":"stdin","sha256":"{}","bytes":3,"text":"abc"}}"#, crate::hash::ABC);
    assert_eq!(sandbox.sh("printf abc | ctx-pack --format json").line(), record);
    assert_eq!(
        sandbox.sh("echo '=== x ===' | ctx-pack --format plain").ok(),
        "==== stdin ====\n=== x ===\n"
    );
}

#[test]
fn sections_cannot_be_forged_and_come_back_exactly() {
    const PIECES: &[&[u8]] = &[
        b"<!-- SECTION: a -->",
        b"<!-- /SECTION: a -->",
        b"<!--/section",
        b"-->",
        b"<!-- NO EOL -->",
        b" SKIPPED: ",
        b" SAME AS: ",
        b"<document path=\"a\">",
        b"</document>",
        b"\"",
        b"&amp;",
        b"```",
        b"````",
        b"## a",
        b"{\"name\":\"a\"}",
        b"\n",
        b"\n",
        b"\r\n",
        b"\r",
        b" ",
        b"a",
        b"a",
        b"%41",
        b"%",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\t",
        b" (2)",
    ];
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut previous = Vec::new();
    for round in 0..160 {
        let mut text = |most: usize| {
            (0..rng.usize(..most))
                .flat_map(|_| pick(&mut rng, PIECES).to_vec())
                .collect::<Vec<u8>>()
        };
        let mut sections: Vec<(Vec<u8>, Vec<u8>)> = vec![(b"a".into(), text(12))];
        sections.extend(
            (1..4).map(|number| ([text(4), vec![b'0' + number], text(3)].concat(), text(12))),
        );
        sections.retain(|(name, _)| !name.contains(&b'='));
        // A repeat, and a pack inside a pack.
        sections.extend([(b"again".into(), sections[0].1.clone()), (b"inner".into(), previous)]);

        let format = READABLE[round % 4];
        // Only JSON can hold bytes that are not UTF-8.
        for (_, content) in sections.iter_mut().filter(|_| format != "json") {
            *content = String::from_utf8_lossy(content).as_bytes().into();
        }
        let mut words: Vec<Vec<u8>> =
            ["ctx-pack", "-q", "--dedup", "-o", "pack", "--format", format, "--"]
                .map(Vec::from)
                .into();
        for (number, (name, content)) in sections.iter().enumerate() {
            sandbox.write(format!("f{number}"), content);
            words.push([name, format!("=f{number}").as_bytes()].concat());
        }
        let run = |words: &[Vec<u8>]| {
            sandbox.run(&words.iter().map(|word| OsStr::from_bytes(word)).collect::<Vec<_>>())
        };
        run(&words).ok();
        let case = sandbox.read("pack").escape_ascii().to_string();
        assert_eq!(
            sandbox.sh("ctx-pack --list pack").ok().split_terminator('\n').count(),
            sections.len(),
            "{case}"
        );
        for (name, content) in &sections {
            assert!(
                run(&[b"ctx-pack".into(), b"pack".into(), b"--extract".into(), name.clone()])
                    .bytes()
                    == *content,
                "{case}"
            );
        }
        let names: Vec<u8> =
            sections.iter().flat_map(|(name, _)| [name, &b"\0"[..]].concat()).collect();
        assert_eq!(sandbox.sh("ctx-pack --list -0 pack").bytes(), names);
        previous = if round % 7 == 0 { Vec::new() } else { sandbox.read("pack") };
    }
}

#[test]
fn reading_back_names_what_is_wrong() {
    let sandbox = sandbox();
    sandbox.sh("ctx-pack a.md | ctx-pack --extract b").fails(1, &["b: no such section"]);
    sandbox
        .sh("ctx-pack -k gone 2>&- | ctx-pack --extract gone")
        .fails(1, &["skipped: No such file"]);
    sandbox.sh("ctx-pack a.md b | head -n 5 | ctx-pack --list").fails(2, &["stdin:4:1", "cut off"]);
    sandbox.sh("ctx-pack a.md --format plain | ctx-pack --list").fails(2, &["plain"]);
    sandbox.sh("ctx-pack a.md | sed 's/$/\r/' | ctx-pack --list").fails(2, &["CRLF"]);
    sandbox.sh("ctx-pack a.md --format json | tr A Z | ctx-pack --list").fails(2, &["sha256"]);
    let joined = "{ printf '\\357\\273\\277'; ctx-pack b; echo; ctx-pack --format xml a.md a.md; } | ctx-pack --list";
    assert_eq!(sandbox.sh(joined).ok(), "b\na.md\na.md (2)\n");
}

#[test]
fn every_kind_of_source_keeps_its_place() {
    let sandbox = sandbox();
    sandbox.write("x=b", "a path wins\n");
    sandbox.write("list", "\u{feff}./b\r\n\r\na.md\r\n");
    let script = "export V=v CTX_CONTEXT=base CTX_CONTEXT_Z=z CTX_CONTEXT_Y=y CTX_CONTEXTUAL=no P_Q=q
        echo in | ctx-pack --format plain --exec 'e=echo a=b' x=b --env - --diff a.md b n=env:V --files-from list env:V --env=P";
    assert_eq!(
        sandbox.sh(script).ok(),
        "=== e ===\na=b\n=== x=b ===\na path wins\n=== CTX_CONTEXT ===\nbase\n=== Y ===\ny\n=== Z ===\nz\n=== stdin ===\nin\n\
         === diff a.md b ===\n--- a.md\n+++ b\n@@ -1 +1 @@\n-A\n+B\n\\ No newline at end of file\n=== n ===\nv\n\
         === b ===\nB\n=== a.md ===\nA\n=== V ===\nv\n=== Q ===\nq\n"
    );
    assert_eq!(
        sandbox.sh("printf 'b\\0a.md\\0' | ctx-pack -0 --files-from - | ctx-pack --list").ok(),
        "b\na.md\n"
    );
    let spaced = "printf 'b \\r\\n  \\n\\na.md' | ctx-pack --files-from - | ctx-pack --list";
    assert_eq!(sandbox.sh(spaced).ok(), "b\na.md\n");
    sandbox.sh("printf 'b\\0' | ctx-pack --files-from -").fails(2, &["-0"]);
    sandbox.sh("ctx-pack - /dev/stdin").fails(2, &["named twice"]);
    sandbox.sh("ctx-pack --exec true").fails(2, &["NAME=COMMAND"]);
    assert_eq!(sandbox.sh("ctx-pack --diff b b | ctx-pack --extract 'diff b b'").ok(), "");
}

#[test]
fn an_unreadable_source_stops_all_output_or_is_marked() {
    let sandbox = sandbox();
    for (source, marker) in [
        ("gone", "gone SKIPPED: No such file or directory"),
        ("--exec 'e=echo half; exit 3'", "e SKIPPED: the command failed (exit status: 3)"),
        ("env:UNSET", "UNSET SKIPPED: no such environment variable"),
        ("--env", "CTX_CONTEXT SKIPPED: no such environment variable"),
        ("--diff b gone", "diff b gone SKIPPED: No such file or directory"),
    ] {
        sandbox.sh(&format!("ctx-pack a.md {source}")).fails(2, &[]);
        let pack = sandbox
            .sh(&format!("ctx-pack --keep-going a.md {source}"))
            .says(0, &["warning", "skipped"]);
        assert!(
            pack.ends_with(&format!("<!-- /SECTION: a.md -->\n<!-- SECTION: {marker} -->\n")),
            "{pack}"
        );
    }
    sandbox.sh("ctx-pack --exec e=yes --max-bytes 1M").fails(2, &["--max-bytes"]);
    sandbox.sh("ctx-pack -k a.md a.md a.md --max-bytes 5").fails(2, &["the pack", "--max-bytes"]);
    sandbox.sh("ctx-pack /dev/zero").fails(2, &["binary"]);
}

#[test]
fn the_default_is_the_first_that_is_there() {
    let sandbox = sandbox();
    sandbox.write("sub/dir/keep", "");
    let found = |setup: &str, place: &str, text: &str| {
        let in_dir = |command: &str| {
            sandbox.sh(&format!("{setup}; cd sub/dir; {command}")).says(0, &["default", place])
        };
        assert!(in_dir("ctx-pack --default --format plain").ends_with(&format!("===\n{text}\n")));
        assert_eq!(in_dir("ctx-launch --default -- echo {}"), format!("{text}\n"));
    };
    sandbox.sh("ctx-pack --default").fails(2, &["no default context"]);
    sandbox.sh("ctx-launch --default -- cat").fails(125, &["no default context"]);
    sandbox.write("../home/.config/ctxpipe/context", "user");
    found(":", "ctxpipe/context", "user");
    sandbox.write(".ctx/context", "project");
    found(":", "../../.ctx/context", "project");
    found("export CTX_CONTEXT_A=variable", "env:CTX_CONTEXT_A", "variable");
    Terminal::start(sandbox.command(&["ctx-pack"])).expect("project");
}

#[test]
fn json_sources_become_toon_and_others_are_untouched() {
    let sandbox = sandbox();
    let table = format!("\u{feff}[{}]\r\n", [r#"{"id": 1, "_c": "x"}"#; 9].join(","));
    sandbox.write("table.json", &table);
    sandbox.write("table.txt", &table);
    sandbox.write("deep.json", r#"[ [{"a": [{"b": [[], {}]}]}], [[[1]]] ]"#);
    let section = |flags: &str, name: &str| {
        sandbox.sh(&format!("ctx-pack {flags} | ctx-pack --extract {name}"))
    };
    let toon = format!("[TOON]\n[9]{{id}}:\n{}", "  1\n".repeat(9));
    assert_eq!(section("--toon --strip-key _c t=table.json", "t").ok(), toon);
    assert_eq!(section("--toon --strip-key _c <table.txt", "stdin").ok(), toon);
    assert_eq!(section("--toon table.txt", "table.txt").ok(), table);
    assert_eq!(section("--toon --exec 'l=echo [a] b'", "l").ok(), "[a] b\n");
    assert!(section("--cheapest table.json", "table.json").ok().starts_with("[TOON]\n"));
    assert_eq!(
        section("--cheapest deep.json", "deep.json").ok(),
        "[REWRITTEN]\n[[{\"a\":[{\"b\":[[],{}]}]}],[[[1]]]]\n"
    );
    for (json, cause) in [("{\"a\":", "odd.json:1:6: invalid JSON"), ("{}", "empty")] {
        sandbox.write("odd.json", json);
        assert_eq!(section("--toon odd.json", "odd.json").says(0, &["warning", cause]), json);
    }
}

#[test]
fn budgets_hold_and_nothing_is_left_out_in_silence() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(2));
    let names: Vec<String> = (0..60).map(|number| format!("d/{number:02}")).collect();
    names
        .iter()
        .for_each(|name| sandbox.write(name, prose(pick(&mut rng, &[0, 5, 90, 91, 700, 3000]))));
    for round in 0..30 {
        let (files, budget) = (
            &names[..pick(&mut rng, &[4, 60])],
            pick(&mut rng, &[30, 100, 400, 1500, 6000, 99_000]),
        );
        let (format, encoding) =
            (pick(&mut rng, &READABLE), pick(&mut rng, &["o200k", "cl100k", "estimate"]));
        let flags = format!(
            "--order given --budget {budget} --format {format} --encoding {encoding} {}",
            ["", "--dedup", "--tree"][round % 3]
        );
        let run = sandbox.sh(&format!("ctx-pack {} {flags} --stats -o pack", files.join(" ")));
        let pack = sandbox.read("pack");
        assert!(run.status == 0 && count(encoding, &pack) <= budget, "{flags}: {}", run.stderr);
        let (kept, pack) =
            (sandbox.sh("ctx-pack --list pack").ok(), String::from_utf8(pack).unwrap());
        let left_out = run.stderr.matches(" (skipped)").count();
        assert_eq!(run.stderr.matches(": left out: ").count(), left_out.min(10), "{flags}");
        assert!(left_out <= 10 || run.stderr.contains(&format!("and {} more", left_out - 10)));
        for name in files {
            let is_kept = kept.lines().any(|line| line == name);
            assert_eq!(
                is_kept,
                !run.stderr.contains(&format!("{name} (skipped)")),
                "{flags}: {name}"
            );
            assert!(pack.contains(name) || pack.contains(" more"), "{flags}: {name}");
            assert!(
                !is_kept
                    || sandbox.run(&["ctx-pack", "--extract", name, "pack"]).bytes()
                        == sandbox.read(name)
            );
        }
    }
}

#[test]
fn earlier_sources_win_the_budget() {
    let sandbox = sandbox();
    sandbox.write("long", prose(400));
    let run = sandbox.sh("ctx-pack one=long two=long a.md --order given --budget 250");
    let pack = run.says(0, &["two: left out"]);
    assert!(
        pack.contains("<!-- /SECTION: one -->")
            && pack.contains("<!-- SECTION: two SKIPPED: over budget -->\n<!-- SECTION: a.md -->")
    );
    let exact = count("o200k", &sandbox.sh("ctx-pack long b").bytes());
    sandbox.sh(&format!("ctx-pack long b --budget {exact}")).ok();
    sandbox.sh("ctx-pack long --budget 3").fails(1, &["too small"]);
}

#[test]
fn stats_count_each_section_and_the_whole() {
    let sandbox = sandbox();
    let json = "[\n    {\"a\": 1},\n    {\"a\": 2},\n    {\"a\": 3}\n]\n";
    sandbox.write("t.json", json);
    sandbox.write("long", prose(5000));
    let run = sandbox.sh("ctx-pack long b t.json --toon --stats");
    let row = |name: &str| {
        run.stderr
            .lines()
            .find(|line| line.ends_with(name))
            .unwrap()
            .split_whitespace()
            .take(3)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let toon = b"[TOON]\n[3]{a}:\n  1\n  2\n  3\n";
    let saved = count("o200k", json.as_bytes()) - count("o200k", toon);
    assert_eq!(row(" long"), format!("5000 {} -", count("o200k", &prose(5000))));
    assert_eq!(row(" t.json"), format!("{} {} {saved}", toon.len(), count("o200k", toon)));
    assert_eq!(
        row(" total"),
        format!("{} {} {saved}", run.stdout.len(), count("o200k", &run.stdout))
    );
    assert!(run.stderr.contains("████"));
}
