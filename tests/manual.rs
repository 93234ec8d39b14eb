//! The examples in the README and in `docs/`.
//!
//! | A block's info string | How it is run |
//! |---|---|
//! | `console` | a page's blocks in one shell; the output must be what follows each `$` command, where `…` is any text |
//! | `console needs WHAT` | the same, but only among the ignored tests |
//! | `console agents` | with the real agent programs, which must be handed the whole text |
//! | `toml` | as the user's profiles |
//! | `toml manifest`, `sh checkout`, `sh packages` | by `install.rs` |
//! | `sh dist` | by `packages.rs` |
//! | `sh pipeline`, `sh questions` | the README's first examples, with a stand-in for the agent |
//! | `sh develop` | not here: these run the tests, the benchmarks and the fuzzers |

use std::fs;
use std::path::PathBuf;

use crate::agents::Rig;
use crate::common::{Sandbox, project, prose};

pub struct Block {
    pub info: String,
    pub text: String,
}

fn pages() -> Vec<PathBuf> {
    let docs = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    docs.filter(|path| path.extension() == Some("md".as_ref()))
        .chain([project().join("README.md")])
        .collect()
}

pub fn blocks(page: &PathBuf) -> Vec<Block> {
    let text = fs::read_to_string(page).unwrap();
    let block = |inside: &str| {
        let (info, text) = inside.split_once('\n').unwrap();
        Block { info: info.into(), text: text.into() }
    };
    text.split("\n```").skip(1).step_by(2).map(block).collect()
}

impl Block {
    /// Each command with its output. A command goes on in the indented lines right below it.
    fn steps(&self) -> Vec<(String, String)> {
        let step = |step: &str| {
            let lines: Vec<&str> = step.lines().collect();
            let end = 1 + lines[1..].iter().take_while(|line| line.starts_with("  ")).count();
            (lines[..end].join("\n"), lines[end..].join("\n"))
        };
        format!("\n{}", self.text).split("\n$ ").skip(1).map(step).collect()
    }
}

fn is_shown_as(actual: &str, shown: &str) -> bool {
    let parts: Vec<String> = shown.trim().split('…').map(regex::escape).collect();
    let pattern = format!("^{}$", parts.join("(?s-u:.*)"));
    regex::bytes::Regex::new(&pattern).unwrap().is_match(actual.trim().as_bytes())
}

fn run_transcripts(shell: &str, takes: fn(&str) -> bool) {
    let mut count = 0;
    for page in pages() {
        let blocks = blocks(&page).into_iter().filter(|block| takes(&block.info));
        let steps: Vec<(String, String)> = blocks.flat_map(|block| block.steps()).collect();
        let script: String =
            steps.iter().map(|(command, _)| format!("{command}\nprintf '\\1%s\\2' $?\n")).collect();
        let printed = Sandbox::new().run(&[shell, "-c", &format!("exec 2>&1\n{script}")]).ok();
        assert_eq!(printed.matches('\x02').count(), steps.len(), "{printed}");
        for ((command, shown), result) in steps.iter().zip(printed.split('\x02')) {
            let (actual, status) = result.split_once('\x01').unwrap();
            let place = format!("{}, under {shell}:\n$ {command}", page.display());
            assert!(is_shown_as(actual, shown), "{place}\n{actual}");
            assert!(status == "0" || !shown.is_empty(), "{place}\nfailed in silence");
            count += 1;
        }
    }
    assert!(count > 30, "only {count} commands were found");
}

#[test]
fn every_block_is_of_a_kind_that_is_run() {
    for Block { info, .. } in pages().iter().flat_map(blocks) {
        let kinds = [
            "console",
            "console agents",
            "toml",
            "toml manifest",
            "sh checkout",
            "sh packages",
            "sh dist",
            "sh pipeline",
            "sh questions",
            "sh develop",
        ];
        assert!(kinds.contains(&&*info) || info.starts_with("console needs "), "```{info}");
    }
}

#[test]
fn transcripts_are_true() {
    run_transcripts("sh", |info| info == "console");
}

#[test]
#[ignore = "needs bash, dash, git, jq, make, node, python3, socat and FUSE"]
fn all_transcripts_are_true_under_bash_and_dash() {
    for shell in ["bash", "dash"] {
        run_transcripts(shell, |info| info.starts_with("console") && info != "console agents");
    }
}

#[test]
#[ignore = "needs git, the agent programs and a network namespace"]
fn commands_for_agents_deliver() {
    // With no line break, so that a diff holds it whole.
    let text = String::from_utf8(prose(200_000)).unwrap().replace('\n', " ");
    let blocks = pages().into_iter().flat_map(|page| blocks(&page));
    let steps: Vec<_> =
        blocks.filter(|it| it.info == "console agents").flat_map(|it| it.steps()).collect();
    assert!(steps.len() > 5);
    for (command, shown) in steps {
        let rig = Rig::new();
        rig.sandbox.write("big.md", &text);
        rig.sandbox.write("src/big.txt", &text);
        rig.sandbox.write("AGENTS.md", "Be brief.");
        rig.sandbox.write("config/app.json", r#"{"debug":true}"#);
        rig.sandbox.sh("git init -q && git add -N big.md").ok();
        match shown.is_empty() {
            true => _ = rig.assert_arrives(&command, &text),
            false => assert!(is_shown_as(&rig.run(&command).stderr, &shown), "{command}"),
        }
    }
}

#[test]
fn the_first_example_goes_from_a_failure_to_a_mended_file() {
    run_the_first_example(&Sandbox::new());
}

pub fn run_the_first_example(sandbox: &Sandbox) {
    sandbox.write("fields.py", "class URLField: raise ValueError\n");
    sandbox.program("pytest", "#!/bin/sh\necho FAILED test_url >&2; exit 1");
    let edit = "fields.py\n<<<<<<< SEARCH\nclass URLField: raise ValueError\n=======\n\
                class URLField: pass\n>>>>>>> REPLACE";
    let reply = format!("cat <<'END'\nHere it is:\n\n<edits>\n{edit}\n</edits>\nEND");
    sandbox.program("claude", format!("#!/bin/sh\ncat >../prompt\n{reply}\n"));
    sandbox.sh(&blocks(&project().join("README.md"))[0].text).ok();
    let prompt = String::from_utf8(sandbox.read("../prompt")).unwrap();
    assert!(prompt.contains("FAILED test_url") && prompt.contains("class URLField"), "{prompt}");
    assert_eq!(sandbox.read("fields.py"), b"class URLField: pass\n");
}

#[test]
#[ignore = "needs git"]
fn the_three_questions_each_send_what_answers_them() {
    let sandbox = Sandbox::new();
    sandbox.write("http.py", "def fetch(url, retries=3):\n    return url\n");
    sandbox.write("contracts/lease.rtf", r"{\rtf1 The lease renews each May.\par}");
    sandbox
        .sh("git init -qb main; git add .; git -c user.name=t -c user.email=t@t commit -qm a")
        .ok();
    sandbox.write("http.py", "def fetch(url, retries=5):\n    return url\n");
    sandbox.program("claude", "#!/bin/sh\ncat\n");
    let block = blocks(&project().join("README.md")).swap_remove(1);
    let expected = ["retries=5", "\n-def fetch(url, retries=3):\n", "\nThe lease renews each May."];
    assert_eq!(block.text.lines().count(), expected.len());
    for (command, expected) in block.text.lines().zip(expected) {
        let sent = sandbox.sh(command).ok();
        assert!(sent.contains(expected) && sent.contains("(question)"), "{command}: {sent}");
    }
}

#[test]
fn the_sample_profile_works() {
    let sandbox = Sandbox::new();
    let blocks = blocks(&project().join("docs/profiles.md"));
    let sample = blocks.iter().find(|block| block.info == "toml").unwrap();
    sandbox.write("../home/.config/ctxpipe/profiles.toml", &sample.text);
    sandbox.write("big", prose(200_000));
    sandbox.program("mytool", "#!/bin/sh\necho \"$1\"; wc -c <\"${2:-/dev/stdin}\"");
    let launch = |words: &str| sandbox.sh(&format!("ctx-launch -c big -- mytool {words}")).ok();
    assert_eq!(launch("-s {}"), "--system-file\n200000\n");
    assert_eq!(launch("--batch {}"), "--batch\n200000\n");
}

#[test]
fn links_lead_somewhere() {
    let link = regex::Regex::new(r"(?-u)\]\(([\w./-]*)#?([\w-]*)\)").unwrap();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for (whole, [path, anchor]) in link.captures_iter(&text).map(|it| it.extract()) {
            let target = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            let target = fs::read_to_string(target).expect(whole).to_lowercase().replace(' ', "-");
            assert!(anchor.is_empty() || target.contains(&format!("#-{anchor}\n")), "{whole}");
        }
    }
}
