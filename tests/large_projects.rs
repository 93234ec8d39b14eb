//! Projects that are too large to hold. `--max-bytes` makes a small one so.

use serde_json::Value;

use crate::common::Sandbox;

const RANK: &str = "ctx-rank -q --max-bytes 3M";
const PACK: &str = "ctx-pack -q --max-bytes 3M";
const FILES: usize = 400;

/// Over 3 MB. Each module uses `settle`, and says "invoice" once.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let steps = |module: usize| -> String {
        let step = |n| format!("def step_{module}_{n}(order):\n    return settle(order) + {n}\n\n");
        (0..150).map(step).collect()
    };
    for module in 0..FILES {
        sandbox.write(format!("src/m{module:03}.py"), format!("{}# invoice\n", steps(module)));
    }
    let own = "def parse_invoice(text):\n    amount, currency = text.split()\n    return amount\n";
    sandbox.write("src/m200b.py", format!("{}{own}", steps(FILES)));
    sandbox.write("src/zz.py", format!("{}def settle(order):\n    return order.due\n", steps(401)));
    sandbox
}

#[test]
fn every_file_that_matches_is_ranked_and_the_best_is_as_in_a_small_project() {
    let sandbox = project();
    let question = "--query 'Why does parse_invoice lose the currency?'";
    let all = sandbox.sh(&format!("{RANK} {question}")).ok();
    assert!(all.starts_with("src/m200b.py\n"), "{all}");
    assert_eq!(all.lines().count(), FILES + 1);
    assert_eq!(sandbox.sh(&format!("{RANK} {question}")).ok(), all);

    let rows = |command: &str| -> Vec<Value> {
        let printed = sandbox.sh(&format!("{command} {question} --json")).ok();
        printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let (large, small) = (rows(RANK), rows("ctx-rank"));
    for key in ["start", "end"] {
        assert_eq!(large[0]["lines"][0][key], small[0]["lines"][0][key]);
    }
    // A file that was only sketched still points at the lines that match.
    let last = &large[FILES]["lines"][0];
    assert!(last["start"].as_u64() > Some(300) && last["end"] == 451, "{last}");
}

#[test]
fn a_question_a_name_and_a_failure_each_find_their_lines() {
    let sandbox = project();
    let pack = |flags: &str| sandbox.sh(&format!("{PACK} . {flags} --budget 2k")).ok();
    assert!(pack("--ask 'Why is the currency lost?'").contains("amount, currency = text.split()"));
    assert!(pack("--symbol settle").contains("def settle(order):\n    return order.due\n"));
    let failure = "--run 't=echo src/m399.py:299: error: wrong sum; exit 1'";
    assert!(pack(failure).contains("def step_399_99(order):"));
    assert!(pack("").contains("<!-- SECTION: src/"));

    let refused = sandbox.sh(&format!("{PACK} ."));
    assert!(refused.stderr.contains("--max-bytes"), "{}", refused.stderr);
}

#[test]
#[ignore = "needs git"]
fn a_change_finds_what_it_touches() {
    let sandbox = project();
    sandbox.write("src/m300b.py", "def due(text):\n    return parse_invoice(text) * 2\n");
    sandbox.sh("git init -q; git add .; git -c user.name=t -c user.email=t@t commit -qm a").ok();
    sandbox.sh("sed 's/return amount$/return int(amount)/; s/def parse_invoice(text/&, strict/' src/m200b.py >new; mv new src/m200b.py").ok();
    let pack = sandbox.sh(&format!("{PACK} . --changed HEAD --budget 2k")).ok();
    assert!(pack.contains("return parse_invoice(text) * 2"), "{pack}");
}

#[test]
#[ignore = "needs git"]
fn a_repository_at_a_url_may_be_as_large_and_leaves_nothing() {
    let sandbox = project();
    sandbox.sh("git init -q; git add .; git -c user.name=t -c user.email=t@t commit -qm a").ok();
    let pack = sandbox.sh(&format!("{PACK} app=file://$PWD --ask currency --budget 2k")).ok();
    assert!(pack.contains("app/src/m200b.py") && pack.contains("amount, currency ="), "{pack}");
    assert_eq!(sandbox.sh("ls -A \"$TMPDIR\"").ok(), "");
}

#[test]
fn what_is_held_back_stays_so_and_what_is_required_goes_in() {
    let sandbox = project();
    let token = format!("ghp_{}", &sandbox.sh("echo a | ctx-hash").line()[..36]);
    sandbox.write("src/zy.py", format!("def refund():\n    return send('{token}')\n"));
    sandbox.write("src/zx.txt", "Nothing to do with it.\n");
    sandbox.sh("ctx-pack -q src/zy.py src/m001.py -o zsaved.md").ok();
    let pack =
        sandbox.sh(&format!("{PACK} . --ask refund --require zx.txt -o zout.md; cat zout.md"));
    let pack = pack.ok();
    assert!(pack.contains("send('[REDACTED: GitHub token]')"), "{pack}");
    assert!(pack.contains("Nothing to do with it.") && !pack.contains("zsaved.md"), "{pack}");

    let failed = sandbox.sh(&format!("{PACK} src --ask currency --secrets fail; echo $?"));
    assert!(failed.stderr.contains("src/zy.py"), "{}", failed.stderr);
    assert_eq!(failed.stdout, b"1\n");
}

#[test]
fn files_that_stay_out_cost_at_most_one_line_on_stderr() {
    let sandbox = project();
    let token = format!("ghp_{}", &sandbox.sh("echo a | ctx-hash").line()[..36]);
    sandbox.write("src/other.py", format!("key = '{token}'\n"));
    (0..5).for_each(|n| sandbox.write(format!("icons/{n}.png"), b"\x89PNG\r\n\x1a\n\0\0"));
    let told = sandbox.sh("ctx-pack . --ask parse_invoice --budget 1k").stderr;
    assert_eq!(told.lines().count(), 2, "{told}");
    assert!(told.contains("skipped 5 binary files or links") && !told.contains("redacted"));
}
