//! `ctx-rank`.

use serde_json::{Value, json};

use crate::common::{Run, Sandbox};

const CACHE: &str = "\
use crate::clock::Clock;

/// Forgets the oldest entry.
pub fn evict_oldest(cache: &mut Cache) {
    cache.entries.pop();
}

pub fn insert(cache: &mut Cache, clock: Clock) {
    panic!(\"no room left\");
}
";

const PROJECT: &[(&str, &str)] = &[
    ("README.md", "# Shop\n\nSells things.\n"),
    ("config/app.toml", "[cache]\nsize = 3\n"),
    ("docs/cache.md", "# The cache\n\nThe cache evicts its oldest entry.\n"),
    ("src/cache.rs", CACHE),
    ("src/clock.rs", "pub struct Clock {\n    // 获取当前时间, точное время, ساعة, größe\n}\n"),
    ("src/server.rs", "use crate::cache;\n\nfn serve() {\n    cache::insert();\n}\n"),
    ("tests/cache.rs", "#[test]\nfn cache_evicts_oldest_entry() {\n    evict_oldest();\n}\n"),
];

fn project_in(directory: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    PROJECT.iter().for_each(|(path, text)| sandbox.write(format!("{directory}/{path}"), text));
    sandbox
}

fn project() -> Sandbox {
    project_in(".")
}

fn rows(run: Run) -> Vec<Value> {
    run.ok().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn sorted(lines: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = lines.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn it_prints_the_files_that_match_best_first() {
    let sandbox = project();
    let all = sandbox.sh("ctx-rank --query 'evict_oldest is slow'").ok();
    assert!(all.starts_with("src/cache.rs\n"), "{all}");
    assert_eq!(sorted(&all), ["docs/cache.md", "src/cache.rs", "tests/cache.rs"]);
    assert_eq!(sandbox.sh("ctx-rank --query 'evict_oldest is slow' . -n 1").line(), "src/cache.rs");
    assert_eq!(
        sandbox.sh("ctx-rank --query 'evict_oldest is slow' -0").ok(),
        all.replace('\n', "\0")
    );
}

#[test]
fn each_kind_of_question_finds_its_file() {
    let sandbox = project();
    for (question, expected) in [
        ("Which tests cover cache eviction?", "tests/cache.rs"),
        ("What do the docs say about the cache?", "docs/cache.md"),
        ("Where is the cache size configured?", "config/app.toml"),
        ("thread 'main' panicked at src/server.rs:4:5", "src/server.rs"),
        ("--- a/src/server.rs\n+++ b/src/server.rs\n@@ -4 +4 @@\n-x\n+y\n", "src/server.rs"),
        ("12:00:01 ERROR no room left", "src/cache.rs"),
        ("当前时间不对", "src/clock.rs"),
        ("Точное время?", "src/clock.rs"),
        ("ساعة", "src/clock.rs"),
        ("Größe", "src/clock.rs"),
    ] {
        let best = sandbox.run(&["ctx-rank", "-n1", "--query", question]).line();
        assert_eq!(best, expected, "{question}");
    }
}

#[test]
fn json_has_scores_lines_and_reasons() {
    let rows = rows(project().sh("ctx-rank --query 'evict_oldest is slow' --json"));
    let best = &rows[0];
    assert_eq!((&best["path"], &best["role"]), (&json!("src/cache.rs"), &json!("source")));
    assert_eq!((&best["lines"][0]["start"], &best["lines"][0]["end"]), (&json!(3), &json!(7)));
    assert_eq!(best["reasons"][0], "defines evict_oldest");
    let scores: Vec<f64> = rows.iter().map(|row| row["score"].as_f64().unwrap()).collect();
    assert!(scores.is_sorted_by(|a, b| a >= b) && (scores.iter().sum::<f64>() - 1.0).abs() < 0.01);
}

#[test]
fn no_match_is_a_plain_no_and_leaves_no_old_answer() {
    let sandbox = project();
    sandbox.sh("ctx-rank --query zebra --json").fails(1, &["nothing matches"]);
    sandbox.sh("echo old >../out; ctx-rank --query zebra -o ../out").fails(1, &["nothing matches"]);
    assert_eq!(sandbox.read("../out"), b"");
    let run = Sandbox::new().sh("ctx-rank --query zebra");
    assert!(run.status == 1 && run.stderr.contains("no file was found"), "{}", run.stderr);
}

#[test]
fn a_bad_question_is_trouble() {
    let sandbox = project();
    for (arguments, words) in [
        ("", "--query"),
        ("--query a --query-file b", "cannot be used with"),
        ("--query ' '", "--query: the question is empty"),
        ("--query-file -", "stdin: the question is empty"),
        ("--query-file missing", "missing: No such file"),
        ("--query-file - --files-from -", "can be read once"),
        ("--query cache -n 0", "invalid value '0'"),
        ("--query cache missing", "missing: No such file"),
    ] {
        sandbox.sh(&format!("ctx-rank {arguments}")).fails(2, &[words]);
    }
}

#[test]
fn a_long_question_is_answered_up_to_the_limit() {
    let sandbox = project();
    let log: String = (0..40_000).map(|n| format!("{n} src/server.rs:4: id{n}\n")).collect();
    assert!(log.len() > 1 << 20);
    assert_eq!(
        sandbox.pipe(log, &["ctx-rank", "--query-file", "-", "-n1"]).line(),
        "src/server.rs"
    );
    sandbox.sh("yes 2>&- | ctx-rank --query-file -").fails(2, &["stdin", "at most 4194304 bytes"]);
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn the_way_that_a_question_or_a_file_is_saved_changes_no_place() {
    let (sandbox, question) = (project(), "evict_oldest is slow\nIt takes время.\n");
    let ask = |question: &[u8]| {
        let rows = rows(sandbox.pipe(question, &["ctx-rank", "--query-file", "-", "--json"]));
        let place = |row: &Value| json!([row["path"], row["lines"][0]["start"], row["reasons"]]);
        rows.iter().map(place).collect::<Vec<_>>()
    };
    let expected = ask(question.as_bytes());
    let ways: [fn(&str) -> Vec<u8>; 3] =
        [utf16, |text| text.replace('\n', "\r\n").into(), |text| format!("\u{feff}{text}").into()];
    for saved in ways {
        sandbox.write("src/cache.rs", saved(CACHE));
        assert_eq!(ask(&saved(question)), expected);
    }
}

#[test]
fn another_encoding_is_reported_until_it_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("a.c", b"/* gr\xf6\xdfe */\n");
    sandbox.write("../question", b"gr\xf6\xdfe");
    let run = sandbox.sh("ctx-rank --query-file ../question");
    assert_eq!(run.stderr.matches("; name its encoding with --input-encoding").count(), 2);
    let named = sandbox.sh("ctx-rank --query-file ../question --input-encoding latin1");
    assert_eq!(named.line(), "a.c");
}

#[test]
fn a_question_that_is_saved_in_the_project_is_not_its_own_answer() {
    let sandbox = project();
    sandbox.write("issue.md", "evict_oldest is slow");
    for source in ["issue.md", "- <issue.md"] {
        assert!(!sandbox.sh(&format!("ctx-rank --query-file {source}")).ok().contains("issue.md"));
    }
}

#[test]
fn a_named_file_is_not_overwritten_by_the_answer() {
    let sandbox = project();
    sandbox.sh("ctx-rank --query cache src/cache.rs -o src/cache.rs").fails(2, &["src/cache.rs"]);
    assert!(sandbox.sh("cat src/cache.rs").ok().contains("evict_oldest"));
}

#[test]
fn files_are_found_and_named_as_in_a_pack() {
    let sandbox = Sandbox::new();
    for path in ["a.rs", "b.md", "d/c.rs", "d/odd\nname", ".hidden/e.rs", "ignored.rs"] {
        sandbox.write(path, "needle\n");
    }
    sandbox.write(".ignore", "# needle\nignored.rs\n");
    sandbox.write("../list", "b.md\nd\n");
    for arguments in [
        ".",
        "./d/ a.rs",
        "../work/d",
        "other=d",
        ". --hidden --no-ignore",
        ". --include '*.rs' --exclude d",
        "--files-from ../list",
        "- <a.rs",
    ] {
        let packed = sandbox.sh(&format!("ctx-pack {arguments} | ctx-pack --list")).ok();
        let ranked = sandbox.sh(&format!("ctx-rank --query needle {arguments}")).ok();
        assert_eq!(sorted(&ranked), sorted(&packed), "{arguments}");
    }
    let exact = sandbox.sh("printf 'd/odd\\nname\\0' | ctx-rank --query needle -0 --files-from -");
    assert_eq!(exact.ok(), "d/odd\nname\0");
    assert_eq!(rows(sandbox.sh("ctx-rank --query odd --json"))[0]["path"], "d/odd\nname");
    assert_eq!(sandbox.sh("ctx-rank --query needle a.rs a.rs .  | grep -c a.rs").line(), "1");
}

#[test]
fn where_the_project_lies_changes_no_role() {
    let sandbox = project_in("vendor/tests");
    let ask = |script: &str| {
        let rows = rows(sandbox.sh(&format!("{script} --query 'cache eviction' --json")));
        rows.iter().map(|row| json!([row["role"], row["score"]])).collect::<Vec<_>>()
    };
    let expected = ask("cd vendor/tests; ctx-rank");
    for script in [
        "ctx-rank vendor/tests",
        "ctx-rank \"$PWD/vendor/tests\"",
        "ctx-rank vendor/tests/*",
        "cd vendor/tests; ctx-rank *",
        "cd vendor/tests/src; ctx-rank ..",
        "find \"$PWD\" -type f | ctx-rank --files-from -",
    ] {
        assert_eq!(ask(script), expected, "{script}");
    }
}

#[test]
fn binaries_are_skipped_and_files_with_secrets_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rs", "needle\n");
    sandbox.write("needle.bin", "needle\0");
    let skipped = sandbox.sh("ctx-rank --query needle").says(0, &["skipped 1 binary file"]);
    assert_eq!(skipped, "a.rs\n");
    sandbox.sh("rm needle.bin; echo 'NEEDLE_PASSWORD=hunter2hunter2' >.env").ok();
    let ask = |flags: &str| sandbox.sh(&format!("ctx-rank --query needle {flags}"));
    assert_eq!(sorted(&ask("--hidden").ok()), [".env", "a.rs"]);
    assert_eq!(ask("--hidden --secrets skip").says(0, &[".env: skipped"]), "a.rs\n");
    assert_eq!(ask(".env").ok(), ".env\n");
    assert_eq!(sorted(&ask("--hidden --no-secret-check").ok()), [".env", "a.rs"]);
    ask("--hidden --secrets fail").fails(1, &[".env"]);
    let redacted = sandbox.sh("ctx-rank --query hunter2hunter2 --hidden --secrets redact -q");
    redacted.fails(1, &["nothing matches"]);
}

#[test]
fn what_cannot_be_read_is_trouble_unless_it_may_be_skipped() {
    let sandbox = project();
    let ask = "printf 'gone\\nsrc/cache.rs\\n' | ctx-rank --query cache --files-from -";
    sandbox.sh(ask).fails(2, &["gone: No such file", "--keep-going"]);
    assert_eq!(sandbox.sh(&format!("{ask} -k")).says(0, &["gone: skipped"]), "src/cache.rs\n");
}

#[test]
fn the_same_files_give_the_same_bytes_in_any_order() {
    let sandbox = Sandbox::new();
    (0..200)
        .for_each(|n| sandbox.write(format!("d{}/f{n}.py", n % 7), "needle ".repeat(1 + n % 5)));
    let expected = sandbox.sh("ctx-rank --query needle --json").ok();
    assert_eq!(expected.lines().count(), 200);
    let reversed = "find . -type f | sort -r | ctx-rank --query needle --json --files-from -";
    assert_eq!(sandbox.sh(reversed).ok(), expected);
}
