//! `ctx-pack --query`, `--rank`, `--outline` and `--shrink`.

use std::collections::BTreeMap;

use crate::common::Sandbox;

const QUESTION: &str = "Why does parse_invoice lose the currency?";
const INVOICE: &str = "    def parse_invoice(self, text):
        \"\"\"Reads an invoice.\"\"\"
        amount, currency = text.split()

        return Invoice(amount)
";

/// Methods that have nothing to do with the question.
fn methods(word: &str, count: usize) -> String {
    let method = |n| {
        let body: String =
            (0..6).map(|m| format!("        value += {word}_step({n}, {m})\n")).collect();
        format!("    def {word}_{n}(self, value):\n{body}        return value\n\n")
    };
    (0..count).map(method).collect()
}

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let (before, after) = (methods("early", 60), methods("late", 60));
    sandbox.write("p/shop/billing.py", format!("class Billing:\n{before}{INVOICE}\n{after}"));
    sandbox.write("p/shop/money.py", "def currency_of(invoice):\n    return invoice.currency\n");
    for n in 0..40 {
        let text = format!("import shop.money\n\nclass Part{n}:\n{}", methods("other", 4));
        sandbox.write(format!("p/shop/parts/part{n}.py"), text);
    }
    sandbox.write("p/README.md", "# Shop\n\nIt sells things.\n");
    sandbox.write("p/Cargo.lock", "[[package]]\nname = \"a\"\n".repeat(300));
    sandbox.write("p/AUTHORS", "Somebody Or Other\n".repeat(500));
    sandbox
}

/// Each section's level, by `--stats=json`.
fn levels(sandbox: &Sandbox, flags: &str) -> BTreeMap<String, String> {
    let stats = sandbox.sh(&format!("ctx-pack {flags} --stats=json 2>&1 >pack")).json();
    assert_eq!(stats["bytes"], sandbox.read("pack").len());
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let sections = stats["sections"].as_array().unwrap().iter();
    sections.map(|section| (text(&section["name"]), text(&section["level"]))).collect()
}

fn section(sandbox: &Sandbox, name: &str) -> String {
    sandbox.run(&["ctx-pack", "--extract", name, "pack"]).ok()
}

fn names(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run(&["ctx-pack", "--list", "pack"]).ok().lines().map(String::from).collect()
}

fn tokens(sandbox: &Sandbox, text: impl AsRef<[u8]>, encoding: &str) -> u64 {
    sandbox.pipe(text, &["ctx-tokens", "--encoding", encoding]).line().trim().parse().unwrap()
}

/// Checks that the kept lines and the marks together give each line of `original` once, in order.
fn assert_exact(cut: &str, original: &str) {
    let (lines, mut next) = (original.split_inclusive('\n').collect::<Vec<_>>(), 0);
    for line in cut.split_inclusive('\n').skip(1) {
        let mark = line.strip_prefix("[line").and_then(|rest| rest.strip_suffix(" cut]\n"));
        let Some(range) = mark.map(|mark| mark.trim_start_matches('s').trim()) else {
            assert_eq!(line, lines[next]);
            next += 1;
            continue;
        };
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        assert_eq!(first.parse(), Ok(next + 1), "{line}");
        next = last.parse().unwrap();
    }
    assert_eq!(next, lines.len());
}

fn log() -> String {
    let line = |n| match n {
        700 => "warning: the ledger of tenant walrus was rotated\n".into(),
        1500 => "error: cannot open ledger.db: permission denied\n".into(),
        n => format!("\x1b[32mtest\x1b[0m suite::case_{n} ... ok\n"),
    };
    (0..3000).map(line).collect()
}

#[test]
fn a_question_gets_whole_files_excerpts_and_a_tree() {
    let sandbox = project();
    let levels = levels(&sandbox, &format!("p --query '{QUESTION}' --budget 3k"));
    assert_eq!(levels["p/shop/billing.py"], "excerpt");
    assert_eq!(levels["p/shop/money.py"], "whole");
    assert_eq!(levels["p/Cargo.lock"], "skipped");
    // The budget is a ceiling, and files that do not match do not fill it up.
    assert_eq!(levels["p/shop/parts/part1.py"], "skipped");
    assert_eq!(names(&sandbox)[0], "p/shop/billing.py");
    let excerpt = section(&sandbox, "p/shop/billing.py");
    assert!(excerpt.starts_with("[EXCERPT]\nclass Billing:\n") && excerpt.contains(INVOICE));
    assert!(section(&sandbox, "(tree)").contains(" files)\n"));
    for (name, level) in levels.iter().filter(|it| it.1 == "excerpt" || it.1 == "outline") {
        let cut = section(&sandbox, name);
        assert!(cut.starts_with(&format!("[{}]\n", level.to_uppercase())));
        assert_exact(&cut, &String::from_utf8(sandbox.read(name)).unwrap());
    }
    let pack = String::from_utf8(sandbox.read("pack")).unwrap();
    assert!(!pack.contains(QUESTION));
    assert!(tokens(&sandbox, pack, "o200k") <= 3000);
}

#[test]
fn a_function_is_not_cut_at_its_blank_lines() {
    let sandbox = Sandbox::new();
    let steps = |word: &str| format!("    total += {word}(1);\n").repeat(26) + "\n";
    let function =
        format!("int sum(void)\n{{\n{}{}    return walrus;\n}}\n", steps("a"), steps("b"));
    let others: String =
        (0..99).map(|n| format!("int f{n}(void)\n{{\n{}}}\n", steps("c"))).collect();
    sandbox.write("p/a.c", format!("{others}{function}{others}"));
    levels(&sandbox, "p --query walrus --budget 700");
    assert!(section(&sandbox, "p/a.c").contains(&function));
}

#[test]
fn the_budget_holds_in_every_format_and_encoding() {
    let sandbox = project();
    sandbox.write("odd.txt", "\"\\\t<!-- SECTION: ``` <document é\u{1}\r\n".repeat(300));
    sandbox.write("test.log", log());
    let mut rng = fastrand::Rng::with_seed(1);
    for format in ["sections", "xml", "markdown", "plain", "json"] {
        for (encoding, flags) in [
            ("o200k", "odd.txt p --query invoice"),
            ("cl100k", "p test.log --rank --tree --dedup"),
            ("estimate", "p --query currency --max-file-tokens 90"),
            ("claude", "odd.txt test.log p/shop/billing.py --shrink"),
        ] {
            let budget = 40 + rng.u64(..50).pow(2);
            let flags =
                format!("{flags} --format {format} --encoding {encoding} --budget {budget}");
            let pack = sandbox.sh(&format!("ctx-pack -q {flags}")).bytes();
            assert!(tokens(&sandbox, pack, encoding) <= budget, "{flags}");
        }
    }
    sandbox.sh("ctx-pack p --rank --budget 3").fails(1, &["too small"]);
}

#[test]
fn the_same_inputs_give_the_same_bytes_however_the_question_comes() {
    let sandbox = project();
    let pack = |script: &str| sandbox.sh(&format!("cd p; {script} -q --budget 2k")).bytes();
    let first = pack(&format!("ctx-pack . --query '{QUESTION}'"));
    assert_eq!(pack(&format!("echo '{QUESTION}' | ctx-pack --query-file -")), first);
    let utf16 = format!("\u{feff}{QUESTION}\r\n")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect::<Vec<_>>();
    // The question is in the project, and still does not go in.
    sandbox.write("p/issue.md", utf16);
    assert_eq!(pack("ctx-pack . --query-file issue.md"), first);
    let named = pack("ctx-pack issue.md . --query-file issue.md");
    assert!(named.starts_with(b"<!-- SECTION: issue.md -->"));
}

#[test]
fn named_sources_come_first_and_are_cut_rather_than_dropped() {
    let sandbox = project();
    sandbox.write("one.min.js", "var a=[1,2,3];".repeat(9000));
    let flags = "p p/shop/billing.py one.min.js --exec 'task=echo Fix it.' --budget 900";
    let levels = levels(&sandbox, &format!("{flags} --query '{QUESTION}'"));
    assert_eq!(names(&sandbox)[..3], ["p/shop/billing.py (2)", "one.min.js", "task"]);
    assert_eq!([&levels["one.min.js"], &levels["task"]], ["shrunk", "whole"]);
    assert!(section(&sandbox, "p/shop/billing.py (2)").contains(INVOICE));
    let run = sandbox.sh(&format!("ctx-pack {flags} --rank"));
    assert!(run.stderr.contains("one.min.js: shortened") && run.stderr.contains("leaves out"));
}

#[test]
fn what_fits_goes_in_whole_and_no_budget_only_orders() {
    let sandbox = project();
    let unbounded = sandbox.sh("ctx-pack p --query parse_invoice --budget none").ok();
    assert!(unbounded.starts_with("<!-- SECTION: p/shop/billing.py -->\nclass"));
    assert_eq!(unbounded.len(), sandbox.sh("ctx-pack p").ok().len());
    let exact = tokens(&sandbox, &unbounded, "o200k");
    assert_eq!(
        sandbox.sh(&format!("ctx-pack p --query parse_invoice --budget {exact}")).ok(),
        unbounded
    );
}

#[test]
fn ranking_puts_the_readme_and_central_source_first() {
    let sandbox = project();
    let levels = levels(&sandbox, "p --rank --budget 4k");
    assert_eq!(names(&sandbox)[..2], ["p/README.md", "p/shop/money.py"]);
    assert_eq!([&levels["p/Cargo.lock"], &levels["p/AUTHORS"]], ["skipped"; 2]);
    assert!(levels.values().filter(|level| *level == "outline").count() > 5, "{levels:?}");
    assert!(sandbox.sh("ctx-pack p --rank | ctx-pack --list").ok().ends_with("p/AUTHORS\n"));
    let stats = sandbox.sh("ctx-pack p --query zzyzx --stats=json 2>&1 >pack").json();
    assert!(stats["warnings"][0].as_str().unwrap().starts_with("no file matches"));
    sandbox.sh("ctx-pack p --query zzyzx --budget 1M").says(0, &["no file matches"]);
}

#[test]
fn secrets_stay_out_of_excerpts() {
    let sandbox = project();
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    sandbox.write("p/shop/invoice.py", format!("def parse_invoice():\n    return '{token}'\n"));
    for flags in
        ["--query parse_invoice", "--query parse_invoice --secrets redact", "--outline '*'"]
    {
        assert!(!sandbox.sh(&format!("ctx-pack p -q --budget 1k {flags}")).ok().contains(&token));
    }
}

#[test]
fn a_repeat_names_a_section_that_is_there() {
    let sandbox = project();
    sandbox.write("p/a_copy.py", sandbox.read("p/shop/money.py"));
    let levels = levels(&sandbox, "p --query 'currency_of in money.py' --dedup --budget 2k");
    assert_eq!([&levels["p/shop/money.py"], &levels["p/a_copy.py"]], ["whole", "repeat"]);
    assert_eq!(section(&sandbox, "p/a_copy.py").as_bytes(), sandbox.read("p/a_copy.py"));
    (0..200).for_each(|n| sandbox.write(format!("copies/{n}"), "same\n"));
    let all = sandbox.sh("ctx-pack copies --rank --dedup --budget 9k").ok();
    assert_eq!(all.matches(" SAME AS: ").count(), 199);
}

#[test]
fn outlines_are_given_outright() {
    let sandbox = project();
    sandbox.write("p/shop/bundle.py", "x=1;".repeat(5000));
    let levels = levels(&sandbox, "p --outline 'shop/*.py'");
    assert_eq!(
        [&levels["p/shop/billing.py"], &levels["p/shop/parts/part1.py"]],
        ["outline", "whole"]
    );
    let outline = section(&sandbox, "p/shop/billing.py");
    assert!(outline.contains("def parse_invoice") && !outline.contains("return"));
    assert_exact(&outline, &String::from_utf8(sandbox.read("p/shop/billing.py")).unwrap());
    for flags in ["p --query parse_invoice --budget 9k", "p/shop/billing.py --rank --budget 300"] {
        let pack = sandbox.sh(&format!("ctx-pack -q {flags} --outline billing.py")).ok();
        assert!(pack.contains("def early_0") && !pack.contains("early_step"), "{flags}");
    }
    sandbox.sh("ctx-pack p --outline bundle.py").says(0, &["bundle.py: not outlined", "minified"]);
    sandbox.sh("ctx-pack p --outline '*.rs'").says(0, &["--outline '*.rs' matches nothing"]);
    let record = sandbox.sh("ctx-pack p/shop/billing.py --outline '*' --format json").json();
    assert_eq!(record["level"], "outline");
    assert!(sandbox.sh("ctx-pack p/README.md --rank --format json").json().get("level").is_none());
}

#[test]
fn no_file_goes_beyond_its_limit() {
    let sandbox = project();
    sandbox.write("p/crlf.txt", "\u{feff}".to_owned() + &"a line of text\r\n".repeat(200) + "end");
    for flags in ["", "--query parse_invoice --budget 2k"] {
        let levels = levels(&sandbox, &format!("p --exclude parts --max-file-tokens 150 {flags}"));
        assert_eq!(levels["p/shop/money.py"], "whole");
        for name in ["p/shop/billing.py", "p/crlf.txt"] {
            let cut = section(&sandbox, name);
            assert!((75..=150).contains(&tokens(&sandbox, &cut, "o200k")), "{cut}");
            assert_exact(&cut, &String::from_utf8(sandbox.read(name)).unwrap());
        }
    }
    assert!(section(&sandbox, "p/shop/billing.py").contains(INVOICE));
    let pack =
        sandbox.sh("ctx-pack p/AUTHORS --max-file-tokens 1").says(0, &["no part of it fits"]);
    assert!(!pack.contains("Somebody"));
}

#[test]
fn a_large_log_gets_a_share_that_the_question_steers() {
    let sandbox = project();
    sandbox.write("test.log", log());
    assert_eq!(levels(&sandbox, "p test.log --order given --budget 2k")["test.log"], "skipped");
    for flags in ["", "--shrink", "--query 'parse_invoice for walrus'"] {
        let levels = levels(&sandbox, &format!("p test.log --budget 3k {flags}"));
        let log = section(&sandbox, "test.log");
        assert!(log.starts_with("[SHRUNK]\n") && log.contains("permission denied"), "{flags}");
        assert!(!log.contains('\x1b') && tokens(&sandbox, &log, "o200k") <= 1000);
        assert_eq!(levels["p/README.md"] == "whole", !flags.contains("query"));
    }
    assert!(section(&sandbox, "test.log").contains("tenant walrus"));
    assert!(section(&sandbox, "p/shop/billing.py").contains(INVOICE));
}

#[test]
fn shrinking_leaves_code_settings_and_templates_alone() {
    let sandbox = project();
    let rows: String = (0..5000).map(|n| format!("{n},invoice,{}\n", n % 7)).collect();
    let page = "<html><body><div class=\"a b c\"><p>An invoice</p></div></body></html>\n";
    sandbox.write("p/invoice.csv", format!("id,kind,amount\n{rows}"));
    sandbox.write("p/page.html", page);
    sandbox.write("p/template.html", page.replace("An", "{{ an }}"));
    sandbox.write(
        "p/package.json",
        "{\n    \"name\": \"invoice\",\n    \"a\": {\n        \"b\": 1\n    }\n}\n",
    );
    let found = levels(&sandbox, "p --exclude shop --query invoice --budget 8k");
    assert_eq!([&found["p/invoice.csv"], &found["p/page.html"]], ["shrunk"; 2]);
    assert_eq!([&found["p/template.html"], &found["p/package.json"]], ["whole"; 2]);
    assert!(section(&sandbox, "p/invoice.csv").starts_with("[SHRUNK]\nid,kind,amount\n"));
    let all = levels(&sandbox, "p --shrink");
    assert_eq!([&all["p/page.html"], &all["p/shop/billing.py"]], ["shrunk", "whole"]);
}

#[test]
fn a_bad_question_is_refused() {
    let sandbox = project();
    sandbox.write("long", "word ".repeat(1 << 20));
    sandbox.sh("ctx-pack p --query ' '").fails(2, &["the question is empty"]);
    sandbox.sh("ctx-pack p --query-file long").fails(2, &["long", "4 MiB"]);
    sandbox.write("latin", b"caf\xe9 invoice");
    sandbox.sh("ctx-pack p --query-file latin").says(0, &["not UTF-8", "--input-encoding"]);
    sandbox.sh("ctx-pack p --query-file latin --input-encoding latin1").ok();
    sandbox.sh("ctx-pack p --query-file absent").fails(2, &["absent"]);
    sandbox.sh("echo a | ctx-pack - --query-file -").fails(2, &["once"]);
    assert_eq!(sandbox.sh("ctx-pack --list --rank p/README.md").status, 2);
}

#[test]
fn the_question_comes_last_whole_and_within_the_budget() {
    let sandbox = project();
    sandbox.write("p/(question)", "a file\n");
    sandbox.write("q.md", QUESTION);
    for format in ["sections", "xml", "markdown", "json"] {
        for flags in [&format!("--ask '{QUESTION}' --tree"), "--ask-file ../q.md --order given"] {
            let all = format!("{flags} --reply edits --budget 900 --format {format}");
            sandbox.sh(&format!("cd p; ctx-pack -q '(question)' . {all} >../pack")).ok();
            assert!(names(&sandbox).ends_with(&["(reply)".into(), "(question)".into()]), "{all}");
            assert_eq!(section(&sandbox, "(question)"), format!("{QUESTION}\n"));
            assert_eq!(section(&sandbox, "(question) (2)"), "a file\n");
            assert!(section(&sandbox, "(reply)").contains("<<<<<<< SEARCH"));
            assert!(tokens(&sandbox, sandbox.read("pack"), "o200k") <= 900, "{all}");
        }
    }
    sandbox.sh("ctx-pack p --ask-file p/AUTHORS --budget 900").fails(1, &["(question)", "over"]);
    let each = "ctx-pack -q p --ask Why? --split 9k --into out | xargs -n1 ctx-pack --extract '(question)'";
    assert!(sandbox.sh(each).ok().starts_with("Why?\nWhy?\n"));
}

#[test]
fn a_budget_alone_ranks_shrinks_and_cuts() {
    let sandbox = project();
    sandbox.write("task.md", "Fix it.\n");
    let rows: String = (0..5000).map(|n| format!("{n},invoice,{}\n", n % 7)).collect();
    sandbox.write("orders.csv", format!("id,kind,amount\n{rows}"));
    assert_eq!(levels(&sandbox, "p task.md --budget 2k")["p/Cargo.lock"], "skipped");
    assert_eq!(names(&sandbox)[..2], ["task.md", "p/README.md"]);
    levels(&sandbox, "orders.csv --budget 8k");
    assert!(section(&sandbox, "orders.csv").starts_with("[SHRUNK]\nid,kind,amount\n"));
    // What has room is not touched.
    sandbox.write("wide.json", format!("[\n{}    0\n]\n", "    1,\n".repeat(99)));
    assert_eq!(levels(&sandbox, "wide.json --budget 8k")["wide.json"], "whole");
}

#[test]
fn a_question_has_a_budget_and_needs_a_source() {
    let sandbox = project();
    sandbox.write("p/shop/more.py", format!("class More:\n{}", methods("invoice", 600)));
    let pack = sandbox.sh("ctx-pack p --ask invoice").says(0, &["32k", "--budget none"]);
    assert!(tokens(&sandbox, pack, "o200k") <= 32_000);
    let all = sandbox.sh("ctx-pack p --ask invoice --budget none").ok();
    assert!(tokens(&sandbox, all, "o200k") > 60_000);
    sandbox.sh(": | ctx-pack --ask Why?").fails(2, &["no source", "name ."]);
    assert_eq!(
        sandbox.sh("echo a | ctx-pack --ask Why? | ctx-pack --list").ok(),
        "stdin\n(question)\n"
    );
}

#[test]
fn a_huge_pack_names_its_largest_parts() {
    let sandbox = project();
    sandbox.write("p/data/a.txt", "one two three four\n".repeat(300_000));
    sandbox
        .sh("ctx-pack p >/dev/null")
        .says(0, &["about 1.", "M tokens", "in p/data/ 1.", "p/shop/"]);
    sandbox.sh("ctx-pack p/shop >/dev/null").ok();
}

#[test]
fn a_name_gives_its_definition_and_then_its_uses() {
    let sandbox = project();
    let user = "def pay(billing):\n    return billing.parse_invoice('1 EUR')\n";
    sandbox.write("p/shop/api.py", format!("class Api:\n{}{user}", methods("far", 30)));
    levels(&sandbox, "p/shop/billing.py:Billing.parse_invoice");
    let alone = section(&sandbox, "p/shop/billing.py");
    assert!(alone.starts_with("[EXCERPT]\nclass Billing:\n[lines 2-") && alone.contains(INVOICE));
    assert!(!alone.contains("early") && !alone.contains("late"), "{alone}");
    levels(&sandbox, "p/shop/billing.py:100-400 --budget 200");
    let start = section(&sandbox, "p/shop/billing.py");
    assert!(
        start.starts_with("[EXCERPT]\n[lines 1-99 cut]\n") && start.ends_with("\n[the rest cut]\n")
    );
    sandbox.sh("ctx-pack p/shop/billing.py:absent").fails(2, &["does not define absent"]);
    for flags in ["p", "p --budget none", "p/shop/*.py --budget 400"] {
        levels(&sandbox, &format!("{flags} --symbol Billing.parse_invoice"));
        assert_eq!(names(&sandbox), ["p/shop/billing.py", "p/shop/api.py", "(tree)"], "{flags}");
        assert!(section(&sandbox, "p/shop/billing.py").contains(INVOICE));
        let uses = section(&sandbox, "p/shop/api.py");
        assert!(uses.contains(user) && !uses.contains("far_1"), "{uses}");
    }
    sandbox.sh("ctx-pack p --symbol parse_inv").fails(1, &["parse_inv", "defines or uses"]);
}

#[test]
fn a_second_round_pays_only_for_new_lines() {
    let sandbox = project();
    let old = String::from_utf8(sandbox.read("p/shop/billing.py")).unwrap();
    for flags in ["", "--line-numbers", "--format json", "--format plain"] {
        sandbox.write("p/shop/billing.py", &old);
        sandbox.sh(&format!("ctx-pack -q p --ask '{QUESTION}' --budget 600 {flags} >first")).ok();
        let new =
            format!("# moved\n{}", old.replace("Invoice(amount)", "Invoice(amount, currency)"));
        sandbox.write("p/shop/billing.py", new);
        levels(&sandbox, &format!("p --ask '{QUESTION}' --budget 600 --seen first"));
        let second = section(&sandbox, "p/shop/billing.py");
        assert!(second.contains("-546 seen]\n"), "{flags}: {second}");
        assert!(
            second.contains("return Invoice(amount, currency)\n") && !second.contains("split()")
        );
        assert!(!names(&sandbox).contains(&"p/shop/money.py".into()), "{flags}");
    }
    let again = "ctx-pack p/README.md >first; ctx-pack p/README.md --seen first --format plain";
    assert_eq!(sandbox.sh(again).ok(), "=== p/README.md ===\n[EXCERPT]\n[lines 1-3 seen]\n");
    sandbox.sh("ctx-pack p --seen p/AUTHORS").fails(2, &["AUTHORS", "no pack"]);
}

#[test]
fn no_room_goes_to_a_licence_or_a_long_list_of_imports() {
    let sandbox = project();
    let licence =
        "# Copyright 2020 The Authors. Licensed under the MIT licence for any invoice.\n".repeat(9);
    let imports: String = (0..80).map(|n| format!("from invoice import currency_{n}\n")).collect();
    let own = String::from_utf8(sandbox.read("p/shop/billing.py")).unwrap();
    sandbox.write("p/shop/billing.py", format!("{licence}\n{imports}\n{own}"));
    levels(&sandbox, &format!("p --query '{QUESTION}' --budget 4k"));
    let excerpt = section(&sandbox, "p/shop/billing.py");
    assert!(
        excerpt.contains(INVOICE) && !excerpt.contains("Copyright") && !excerpt.contains("import")
    );
}

#[test]
fn a_failing_test_leads_to_its_code() {
    let sandbox = project();
    let passing: String = (0..300)
        .map(|n| format!("def test_early_{n}():\n    assert Billing().early_1({n})\n\n"))
        .collect();
    let test = "def test_money():\n    invoice = Billing().parse_invoice('1 EUR')\n    assert invoice.unit == 'EUR'\n";
    sandbox.write("p/tests/test_all.py", format!("{passing}{test}"));
    let passed: String =
        (0..300).map(|n| format!("tests/test_all.py::test_early_{n} PASSED [ 50%]\n")).collect();
    let frames =
        "tests/test_all.py:903: in test_money\n/usr/lib/site-packages/x/money.py:1: in f\n";
    sandbox.write(
        "log",
        format!("{passed}____ test_money ____\n{frames}E   AttributeError: unit\n1 failed\n"),
    );
    for flags in ["--run 't=cat log; exit 1' --ask 'Fix the failing test'", "t=log"] {
        levels(&sandbox, &format!("p {flags} --budget 1500"));
        assert!(section(&sandbox, "p/shop/billing.py").contains(INVOICE), "{flags}");
        let (tests, log) = (section(&sandbox, "p/tests/test_all.py"), section(&sandbox, "t"));
        assert_eq!(tests, format!("[EXCERPT]\n[lines 1-900 cut]\n{test}"));
        assert!(log.contains("AttributeError") && log.matches("PASSED").count() == 0, "{log}");
        assert!(!log.contains("site-packages"), "{log}");
    }
}

#[test]
fn every_place_that_an_error_names_gets_its_lines() {
    let sandbox = Sandbox::new();
    let places = [
        ("a.c", "src/a.c:200:5: error: no such member"),
        ("use.ts", "src/use.ts(200,18): error TS2345: wrong type"),
        ("b.rs", "error[E0308]: mismatched types\n  --> src/b.rs:200:9"),
        ("c.py", "Traceback (most recent call last):\n  File \"/ci/p/src/c.py\", line 200, in f"),
        ("D.java", "Exception: no\n\tat x.D.f(D.java:200)"),
        ("e.php", "PHP Fatal error: no in C:\\ci\\src\\e.php on line 200"),
    ];
    for (name, _) in places {
        sandbox.write(
            format!("p/src/{name}"),
            (1..900).map(|n| format!("member_{n}(no);\n")).collect::<String>(),
        );
    }
    sandbox.write("log", places.map(|it| it.1).join("\n"));
    levels(&sandbox, "p --run 'cc=cat log; exit 2' --budget 900");
    for (name, _) in places {
        assert!(section(&sandbox, &format!("p/src/{name}")).contains("\nmember_200("), "{name}");
    }
}

#[test]
fn a_report_gets_the_code_that_decides_before_a_long_docstring() {
    let sandbox = Sandbox::new();
    let prose =
        "    A refund of a voucher is rounded, and the voucher is then kept.\n\n".repeat(150);
    sandbox.write("about.py", format!("def about():\n    \"\"\"\n{prose}    \"\"\"\n"));
    let steps: String = (0..200).map(|n| format!("def step_{n}():\n    return {n}\n\n")).collect();
    let code = "def pay(voucher):\n    if voucher.is_refund:\n        return round(voucher.due)\n";
    sandbox.write("pay.py", format!("{steps}{code}"));
    let pack =
        sandbox.sh("ctx-pack -q . --query 'A refund of a voucher is not rounded' --budget 300");
    let pack = pack.ok();
    assert!(pack.contains(code) && !pack.contains("is then kept"), "{pack}");
}
