//! `ctx-tokens`: directories, JSON, overlaps, both ends, and the choice of an encoding.

use crate::common::json::parse;
use crate::common::{Sandbox, prose};
use crate::tokens::{awkward, count};

/// A token for each word or run of marks, and none for white space. It asks to be cut and padded.
const WORDS: &str = r#"{
  "version": "1.0",
  "truncation": {"max_length": 2, "strategy": "LongestFirst", "stride": 0},
  "padding": {"strategy": {"Fixed": 64}, "direction": "Right", "pad_id": 0, "pad_type_id": 0, "pad_token": "?"},
  "pre_tokenizer": {"type": "Whitespace"},
  "model": {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
}"#;

fn number(sandbox: &Sandbox, script: &str) -> u64 {
    sandbox.sh(script).line().parse().unwrap()
}

#[test]
fn a_directory_is_the_files_that_a_pack_would_take() {
    let sandbox = Sandbox::new();
    sandbox.write("d/a", "hello world");
    sandbox.write("d/sub/b", " one".repeat(10));
    sandbox.write("d/.ignore", "ignored\n");
    sandbox.write("d/ignored", "never counted");
    sandbox.write("d/binary", b"\0\x01\x02");
    sandbox.write("c", "one");
    let both = sandbox.sh("ctx-tokens d c").says(0, &["d: 1 file not counted"]);
    assert_eq!(both, " 2 d/a\n10 d/sub/b\n 1 c\n13 total\n");
    assert_eq!(sandbox.sh("ctx-tokens d/sub --max 9").says(1, &[]), "10 d/sub/b\n10 total\n");
    assert_eq!(sandbox.sh("mkdir none; ctx-tokens none").says(0, &["no file"]), "0 total\n");
    sandbox.write("odd/-", b"\xff\xfeo\0n\0e\0");
    assert_eq!(sandbox.sh("cd odd; ctx-tokens .").ok(), "1 -\n1 total\n");
    // Its own output is not among them.
    let again = sandbox.sh("cd d/sub; for n in 1 2; do ctx-tokens . -o out; done; cat out");
    assert_eq!(again.ok(), "10 b\n10 total\n");
}

#[test]
fn json_has_the_same_counts() {
    let sandbox = Sandbox::new();
    sandbox.write("a\"\n", "hello world");
    assert_eq!(
        sandbox.sh("echo one | ctx-tokens --json a* - --encoding cl100k_base").line(),
        r#"{"encoding":"cl100k","files":[{"name":"a\"\n","tokens":2},{"name":"-","tokens":2}],"total":4}"#
    );
    sandbox.sh("ctx-tokens --json --head 1").fails(2, &["--json"]);
}

#[test]
fn both_ends_have_a_marker_only_where_text_is_missing() {
    let sandbox = Sandbox::new();
    let ends = |text: &str, head: &str, tail: &str| {
        sandbox.pipe(text, &["ctx-tokens", "--head", head, "--tail", tail]).ok()
    };
    assert_eq!(ends("a b c d e", "2", "1"), "a b\n[... 4 bytes left out ...]\n e");
    assert_eq!(ends("a b c d e", "2", "3"), "a b c d e");
    assert_eq!(ends("a b c d e", "9", "9"), "a b c d e");
    assert_eq!(ends("a", "0", "0"), "[... 1 byte left out ...]\n");
    assert_eq!(
        sandbox.sh("seq 300000 | ctx-tokens --head 2 --tail 3").ok(),
        "1\n[... 1988886 bytes left out ...]\n300000\n"
    );
}

#[test]
fn pieces_overlap_and_know_their_lines() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(4));
    let text: String =
        (1..400).map(|line| format!("<{line}>{}\n", awkward(&mut rng, line % 9))).collect();
    for (most, overlap) in [(60, 0), (60, 20), (200, 199)] {
        let flags = format!("ctx-tokens --json --split {most} --overlap {overlap}");
        let lines = sandbox.pipe(&text, &["sh", "-c", &flags]).ok();
        let (mut covered, mut overlaps) = (0, 0);
        for (index, line) in lines.split_terminator('\n').enumerate() {
            let piece = parse(line.as_bytes());
            let own = piece["text"].as_str().unwrap();
            let start =
                (0..=covered).rfind(|&at| text.as_bytes()[at..].starts_with(own.as_bytes()));
            let (start, end) = (start.unwrap(), start.unwrap() + own.len());
            let line_of =
                |at: usize| 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
            assert!(piece["index"] == index && end > covered, "{line}");
            assert!(piece["first_line"] == line_of(start), "{line}");
            assert!(piece["last_line"] == line_of(end - 1), "{line}");
            let repeated = count("o200k", &text.as_bytes()[start..covered]);
            assert!(count("o200k", own.as_bytes()) <= most && repeated <= overlap, "{line}");
            (covered, overlaps) = (end, overlaps + repeated);
        }
        assert!(covered == text.len() && overlaps >= lines.lines().count() * overlap / 3);
    }
    sandbox.sh("ctx-tokens --split 5 --overlap 5").fails(2, &["less than --split"]);
    sandbox.sh("ctx-tokens --overlap 5").fails(2, &["--split"]);
}

#[test]
fn the_variable_is_the_default_and_is_read_only_to_count() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "internationalization");
    assert_eq!(number(&sandbox, "CTX_ENCODING=estimate ctx-tokens <a"), 5);
    assert_eq!(number(&sandbox, "CTX_ENCODING=estimate ctx-tokens --encoding o200k <a"), 2);
    assert_eq!(number(&sandbox, "CTX_ENCODING= ctx-tokens <a"), 2);
    for counting in ["ctx-tokens a", "ctx-pack a --budget 99", "echo 1 | toon-enc --cheapest"] {
        let script = format!("export CTX_ENCODING=claud; {counting}");
        sandbox.sh(&script).fails(2, &["claud: No such file", "claude-3"]);
    }
    sandbox.sh("export CTX_ENCODING=claud; ctx-pack a && echo 1 | toon-enc").ok();
    sandbox.sh("ctx-tokens --encoding claud a").fails(2, &["claude-3"]);
}

#[test]
fn estimates_keep_their_margin_and_do_not_depend_on_the_blocks() {
    let sandbox = Sandbox::new();
    sandbox.write("long", prose(1_500_000));
    for file in 0..300 {
        sandbox.write(format!("d/{file}"), prose(60));
    }
    for encoding in ["claude", "claude-3"] {
        let run =
            |script: &str| number(&sandbox, &format!("export CTX_ENCODING={encoding}; {script}"));
        for cut in ["--head 1k", "--tail 1k"] {
            assert!((925..=930).contains(&run(&format!("ctx-tokens {cut} long | ctx-tokens"))));
        }
        let all = run("ctx-tokens <long");
        let max =
            |max: u64| sandbox.sh(&format!("ctx-tokens --encoding {encoding} --max {max} long"));
        max(all * 100 / 93 - 1).says(1, &["of which an estimate may use"]);
        max(all * 100 / 93 + 2).ok();
        let first = "ctx-tokens --split 1k long | sed -n '1s/.*:\\(.*\\)}/\\1/p'";
        assert!((900..=930).contains(&run(first)));
        let packed = run("ctx-pack -q d --budget 10k | ctx-tokens");
        assert!((8_900..=9_300).contains(&packed), "{packed}");
        let in_one = run("ctx-tokens --split 9M long | sed 's/.*:\\(.*\\)}/\\1/'");
        assert_eq!(run("cat long | ctx-tokens"), in_one);
    }
}

#[test]
fn a_tokenizer_file_works_in_every_tool() {
    let mut sandbox = Sandbox::new();
    sandbox.write("words.json", WORDS);
    sandbox.env.push(("CTX_ENCODING", "words.json".into()));
    assert_eq!(number(&sandbox, "echo 'a b, c' | ctx-tokens"), 4);
    assert_eq!(sandbox.sh("printf 'a\\377 b c d' | ctx-tokens --head 3").bytes(), b"a\xff b");
    // White space is free here, so the tail lies far from the end.
    let padded = format!("a b c{}", " ".repeat(300_000));
    assert!(sandbox.pipe(&padded, &["ctx-tokens", "--tail", "2"]).ok() == padded[2..]);
    let stats = sandbox.sh("echo '[1,2]' | toon-enc --stats 2>&1").ok();
    assert!(stats.contains("input: 6 bytes, 5 tokens"), "{stats}");
    for file in 0..40 {
        sandbox.write(format!("d/{file}"), prose(300));
    }
    assert!((850..=1000).contains(&number(&sandbox, "ctx-pack -q d --budget 1k | ctx-tokens")));

    sandbox.write("saved", format!("\u{feff}{}", WORDS.replace('\n', "\r\n")));
    assert_eq!(number(&sandbox, "echo 'a b, c' | ctx-tokens --encoding saved"), 4);
}

#[test]
fn a_file_that_is_no_tokenizer_is_refused() {
    let sandbox = Sandbox::new();
    let normalizer = r#"{"normalizer": {"type": "Precompiled", "precompiled_charsmap": null},"#;
    let broken = WORDS.replacen('{', normalizer, 1);
    for content in ["", "text", "[]", r#"{"model": "gpt2"}"#, r#"{"a": 1}"#, &WORDS[..99], &broken]
    {
        sandbox.write("t.json", content);
        for tool in ["ctx-tokens", "ctx-pack --budget 99", "toon-enc --cheapest"] {
            let run = sandbox.sh(&format!("echo 1 | {tool} --encoding t.json"));
            run.fails(2, &["t.json: not a tokenizer.json"]);
        }
    }
    sandbox.write("t.json", WORDS);
    sandbox.sh("yes | ctx-tokens --encoding t.json").fails(2, &["stdin", "32 MiB"]);
}
