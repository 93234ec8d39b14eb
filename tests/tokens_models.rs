//! Real `tokenizer.json` files against Python's tokenizers, and the Claude estimates against ctok.
//! `.ci/install-tokenizers` installs them.

use std::fs;

use crate::common::json::parse;
use crate::common::{Sandbox, peers, project, shared};
use crate::tokens::awkward;

const HUGGING_FACE: &str = "
from tokenizers import Tokenizer
tokenizer = Tokenizer.from_file(sys.argv[1])
tokenizer.no_truncation()
tokenizer.no_padding()
count = lambda text: len(tokenizer.encode(text, add_special_tokens=False))";

const CTOK: &str = "
import ctok
count = lambda text: ctok.token_count(text, sys.argv[1])";

/// The counts by the function `count` that `program` defines.
fn python_counts(program: &str, argument: &str, texts: &[String]) -> Vec<u64> {
    let program = format!("import json, sys{program}\nprint([*map(count, json.load(sys.stdin))])");
    let python = peers("tokenizers/venv/bin/python");
    let words = [python.to_str().unwrap(), "-X", "utf8", "-c", &program, argument];
    let counts = Sandbox::new().pipe(serde_json::to_vec(texts).unwrap(), &words).ok();
    serde_json::from_str(&counts).unwrap()
}

/// Prose, and JSON in English and Japanese.
const SAMPLES: [&str; 3] = ["instructions.md", "github-repos.json", "twitter.json"];
const MORE_SAMPLES: [&str; 5] = [
    "amazon_cellphones.ndjson",
    "canada.json",
    "config/iteration-requirements.json",
    "config/skills-manifest.json",
    "config/workflows.json",
];
const OWN: [&str; 6] = [
    "tests/common/mod.rs",
    "crates/vocab/fit/fit.py",
    "crates/vocab/src/counter.rs",
    "Cargo.toml",
    "docs/tokens.md",
    "man/ctx-tokens.1",
];

/// The first 3 kB of each file. More of one file would only repeat its error.
fn excerpts(samples: &[&str], own: &[&str]) -> Vec<String> {
    let samples = samples.iter().map(|name| shared("samples").join(name));
    let start = |file| {
        let text = fs::read_to_string(file).unwrap();
        text[..text.floor_char_boundary(3000)].to_owned()
    };
    samples.chain(own.iter().map(|name| project().join(name))).map(start).collect()
}

/// Writes `texts` into `d`, and gives our count of each.
fn our_counts(sandbox: &Sandbox, texts: &[String]) -> Vec<u64> {
    (100..).zip(texts).for_each(|(name, text)| sandbox.write(format!("d/{name}"), text));
    let counts = sandbox.sh("ctx-tokens --json d/*").json();
    counts["files"].as_array().unwrap().iter().map(|it| it["tokens"].as_u64().unwrap()).collect()
}

/// Both ends, a pack in each format, and then the pieces, each within `most` tokens.
fn cuts(sandbox: &Sandbox, most: u64) -> Vec<String> {
    let run = |command: &str| sandbox.sh(&format!("cat d/* >all; {command} {most}")).ok();
    let mut cuts = vec![run("ctx-tokens all --head"), run("ctx-tokens all --tail")];
    for format in ["markdown", "xml", "json"] {
        cuts.push(run(&format!(
            "split -C 400 all part.; ctx-pack -q part.* --format {format} --budget"
        )));
    }
    let pieces = run("ctx-tokens all --split");
    let text_of = |line: &str| parse(line.as_bytes())["text"].as_str().unwrap().to_owned();
    let pieces: Vec<String> = pieces.split_terminator('\n').map(text_of).collect();
    assert!(pieces.concat().as_bytes() == sandbox.read("all"));
    [cuts, pieces].concat()
}

fn assert_as_in_python(model: &str) {
    let file = peers("tokenizers").join(model).join("tokenizer.json");
    let (file, mut sandbox) = (file.to_str().unwrap(), Sandbox::new());
    sandbox.env.push(("CTX_ENCODING", file.into()));
    let mut rng = fastrand::Rng::with_seed(5);
    let mut texts = excerpts(&SAMPLES, &OWN[..1]);
    texts.extend((0..100).map(|size| awkward(&mut rng, size % 30)));
    assert_eq!(our_counts(&sandbox, &texts), python_counts(HUGGING_FACE, file, &texts));
    let counts = python_counts(HUGGING_FACE, file, &cuts(&sandbox, 2000));
    assert!(counts.iter().all(|&count| count <= 2000), "{counts:?}");
    assert!(counts[..2].iter().all(|&count| count >= 1990), "{counts:?}");
    assert!(counts[2..5].iter().all(|&count| count >= 1700), "{counts:?}");
}

#[test]
#[ignore = "needs ../shared and the tokenizers"]
fn byte_level_bpe() {
    assert_as_in_python("gpt2");
    assert_as_in_python("SmolLM2-135M-Instruct");
}

#[test]
#[ignore = "needs ../shared and the tokenizers"]
fn word_piece() {
    assert_as_in_python("bert-base-uncased");
    // This file asks for truncation and padding to 128 tokens.
    assert_as_in_python("all-MiniLM-L6-v2");
}

#[test]
#[ignore = "needs ../shared and the tokenizers"]
fn sentence_piece() {
    assert_as_in_python("t5-small");
}

#[test]
#[ignore = "needs ../shared and ctok"]
fn claude_estimates_are_close_and_their_budgets_hold() {
    for (encoding, version) in [("claude", "4.8"), ("claude-3", "3.0")] {
        let (mut sandbox, texts) =
            (Sandbox::new(), excerpts(&[&SAMPLES[..], &MORE_SAMPLES].concat(), &OWN));
        sandbox.env.push(("CTX_ENCODING", encoding.into()));
        let counts =
            our_counts(&sandbox, &texts).into_iter().zip(python_counts(CTOK, version, &texts));
        let mut errors: Vec<f64> =
            counts.map(|(ours, theirs)| ours.abs_diff(theirs) as f64 / theirs as f64).collect();
        errors.sort_by(f64::total_cmp);
        assert!(errors[errors.len() / 2] <= 0.02, "{encoding}: {errors:?}");
        assert!(errors[errors.len() - 1] <= 0.06, "{encoding}: {errors:?}");
        let counts = python_counts(CTOK, version, &cuts(&sandbox, 5000));
        assert!(counts.iter().all(|&count| count <= 5000), "{encoding}: {counts:?}");
        assert!(counts[..5].iter().all(|&count| count >= 4400), "{encoding}: {counts:?}");
    }
}
