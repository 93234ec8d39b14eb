//! `ctx-tokens`, and `toon-enc --cheapest`. The counts to compare with are those of tiktoken-rs.

use std::fs;
use std::io::{BufRead, BufReader, Write};

use crate::common::json::{parse, same};
use crate::common::{Sandbox, finish, noise, pick, prose, shared};
use crate::conformance::SAMPLES;

const ENCODINGS: [&str; 3] = ["o200k", "cl100k", "estimate"];

pub fn count(encoding: &str, text: &[u8]) -> usize {
    let tokenizer = match encoding {
        "o200k" => tiktoken_rs::o200k_base_singleton(),
        "cl100k" => tiktoken_rs::cl100k_base_singleton(),
        _ => return text.len().div_ceil(4),
    };
    tokenizer.encode_ordinary(&String::from_utf8_lossy(text)).len()
}

/// Text that keeps crossing the borders between the patterns of both encodings.
pub fn awkward(rng: &mut fastrand::Rng, pieces: usize) -> String {
    const PIECES: &[&str] = &[
        "a",
        "word",
        "Word",
        "URL",
        "1",
        "2024",
        " ",
        " ",
        "  ",
        "\n",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\x0b",
        "'",
        "'s",
        "'LL",
        ".",
        "/",
        "//",
        "\"",
        "_",
        "é",
        "e\u{301}",
        "世界",
        "。",
        "😀",
        "𝔘",
        "\u{a0}",
        "\u{2028}",
        "\u{85}",
        "٣",
        "<|endoftext|>",
    ];
    (0..pieces).map(|_| pick(rng, PIECES)).collect()
}

#[test]
fn counts_are_those_of_another_implementation() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let mut texts: Vec<Vec<u8>> =
        (0..1500).map(|size| awkward(&mut rng, size % 30).into()).collect();
    texts.extend([awkward(&mut rng, 150_000).into(), noise(1, 20_000)]);
    let names: Vec<String> = (0..texts.len()).map(|number| number.to_string()).collect();
    names.iter().zip(&texts).for_each(|(name, text)| sandbox.write(name, text));
    for encoding in ENCODINGS {
        let lines = sandbox
            .run(&[&["ctx-tokens".into(), format!("--encoding={encoding}")], &names[..]].concat())
            .ok();
        assert_eq!(lines.lines().count(), texts.len() + 1);
        for (line, text) in lines.lines().zip(&texts) {
            let ours: usize = line.split_whitespace().next().unwrap().parse().unwrap();
            assert_eq!(
                ours,
                count(encoding, text),
                "{encoding}: {}",
                text[..text.len().min(200)].escape_ascii()
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn samples_have_the_known_counts() {
    let sandbox = Sandbox::new();
    for name in SAMPLES.into_iter().chain(["instructions.md", "amazon_cellphones.ndjson"]) {
        let text = fs::read(shared("samples").join(name)).unwrap();
        for encoding in &ENCODINGS[..2] {
            let ours: usize = sandbox
                .pipe(&text, &["ctx-tokens", "--encoding", encoding])
                .line()
                .parse()
                .unwrap();
            assert_eq!(ours, count(encoding, &text), "{name}, {encoding}");
            match (name, *encoding) {
                ("instructions.md", "o200k") => assert_eq!(ours, 22_032),
                ("twitter.json", "o200k") => assert_eq!(ours, 163_117),
                _ => {}
            }
        }
    }
}

#[test]
fn the_output_is_that_of_wc_and_max_is_a_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "hello world");
    sandbox.write("b", " one".repeat(10));
    assert_eq!(sandbox.sh("ctx-tokens a b --max 12").ok(), " 2 a\n10 b\n12 total\n");
    assert_eq!(sandbox.sh("ctx-tokens --max 1 <a").says(1, &["2 tokens", "--max is 1"]), "2\n");
    assert_eq!(sandbox.sh("ctx-tokens missing a").says(2, &["missing"]), "2 a\n2 total\n");
    sandbox.sh("ctx-tokens --head 1 a b").fails(2, &["one input"]);
    sandbox.pipe(b"\xff\xfea\0", &["ctx-tokens"]).says(0, &["UTF-16"]);
}

#[test]
fn huge_words_and_long_streams_get_a_count() {
    let sandbox = Sandbox::new();
    // `aaaaaaaa` is one token.
    assert_eq!(sandbox.pipe("a".repeat(10_000_000), &["ctx-tokens"]).line(), "1250000");
    assert_eq!(sandbox.sh("yes 'one two' | head -n 2500000 | ctx-tokens").line(), "7500000");
    assert_eq!(
        sandbox.sh("head -c 17000001 /dev/zero | ctx-tokens --encoding estimate").line(),
        "4250001"
    );
    assert_eq!(sandbox.sh("yes 'one two' | ctx-tokens --head 4").ok(), "one two\none");
    assert_eq!(sandbox.sh("seq 300000 | ctx-tokens --tail 3").ok(), "300000\n");
}

#[test]
fn head_and_tail_stay_within_the_number_and_use_it() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(2));
    for round in 0..60 {
        let text = match round % 5 {
            0 => noise(round, 2000),
            1 => "😀世𝔘界".repeat(300).into(),
            _ => awkward(&mut rng, 300).into(),
        };
        let (encoding, end) = (pick(&mut rng, &ENCODINGS), pick(&mut rng, &["--head", "--tail"]));
        let most = pick(&mut rng, &[0, 1, 2, 7, 50, 200, 100_000]);
        let cut = sandbox
            .pipe(&text, &["ctx-tokens", "--encoding", encoding, end, &most.to_string()])
            .bytes();
        assert!(if end == "--head" { text.starts_with(&cut) } else { text.ends_with(&cut) });
        let (tokens, case) =
            (count(encoding, &cut), format!("round {round}: {encoding} {end} {most}"));
        assert!(tokens <= most, "{case}");
        if str::from_utf8(&text).is_ok() {
            assert!(
                str::from_utf8(&cut).is_ok() && (cut == text || tokens + 4 >= most),
                "{case}: {tokens}"
            );
        }
    }
}

fn split(sandbox: &Sandbox, text: &str, encoding: &str, most: usize) -> Vec<String> {
    let lines = sandbox
        .pipe(text, &["ctx-tokens", "--encoding", encoding, "--split", &most.to_string()])
        .ok();
    let piece = |line: &str| {
        let piece = parse(line.as_bytes());
        let text = piece["text"].as_str().unwrap();
        assert!(
            piece["tokens"] == count(encoding, text.as_bytes())
                && piece["tokens"].as_u64() <= Some(most as u64),
            "{line}"
        );
        text.to_owned()
    };
    let pieces: Vec<String> = lines.split_terminator('\n').map(piece).collect();
    assert!(pieces.concat() == text);
    pieces
}

#[test]
fn pieces_stay_within_the_number_and_join_to_the_input() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(3));
    for (encoding, most) in
        ENCODINGS.into_iter().flat_map(|encoding| [(encoding, 4), (encoding, 300)])
    {
        split(&sandbox, &awkward(&mut rng, most * 150), encoding, most);
    }
    assert!(split(&sandbox, &"xyz".repeat(30_000), "o200k", 500).len() >= 60);
    assert_eq!(split(&sandbox, "", "o200k", 5), [""; 0]);
    let pieces = split(&sandbox, "a b\n\nc d\ne f\ng h i j k l m n", "o200k", 7);
    assert_eq!(pieces, ["a b\n\n", "c d\ne f\n", "g h i j k l m", " n"]);

    let line = sandbox.pipe("abc", &["ctx-tokens", "--split", "9"]).line();
    assert_eq!(line, format!(r#"{{"text":"abc","hash":"{}","tokens":1}}"#, crate::hash::ABC));
    sandbox.pipe("𝔘", &["ctx-tokens", "--split", "1"]).fails(2, &["one character"]);
    sandbox
        .pipe(b"ab\xff", &["ctx-tokens", "--split", "9"])
        .fails(2, &["at byte 2: invalid UTF-8"]);
}

#[test]
fn split_writes_as_it_reads() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["ctx-tokens", "--split", "20"]);
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(&prose(200)).unwrap();
    let mut first = String::new();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut first).unwrap();
    assert!(first.starts_with(r#"{"text":"This is line 0.\n"#), "{first}");
    finish(child).ok();
}

#[track_caller]
fn assert_cheapest(sandbox: &Sandbox, json: &[u8]) -> Vec<u8> {
    let cheapest = sandbox.pipe(json, &["toon-enc", "--cheapest"]).bytes();
    let toon = |delimiter| sandbox.pipe(json, &["toon-enc", "--delimiter", delimiter]).bytes();
    let forms = [toon("comma"), toon("tab"), toon("pipe"), format!("{}\n", parse(json)).into()];
    let fewest = forms.iter().map(|form| count("o200k", form)).min().unwrap();
    assert!(count("o200k", &cheapest) <= fewest);
    assert!(same(&sandbox.pipe(&cheapest, &["toon-dec"]).json(), &parse(json), false));
    cheapest
}

#[test]
fn cheapest_picks_json_or_toon_and_stats_tell_the_truth() {
    let sandbox = Sandbox::new();
    let table = format!("[{}]", vec![r#"{"id":1,"name":"Ada"}"#; 20].join(", "));
    assert!(assert_cheapest(&sandbox, table.as_bytes()).starts_with(b"[20"));
    let deep = r#"[[{"a":[{"b":[[],{}]}]}],[[[1]]]]"#;
    assert_eq!(assert_cheapest(&sandbox, deep.as_bytes()), format!("{deep}\n").as_bytes());
    assert_eq!(
        sandbox.pipe(r#""\b\f""#, &["sh", "-c", "toon-enc --cheapest | toon-dec"]).line(),
        r#""\b\f""#
    );

    let run = sandbox.pipe(&table, &["toon-enc", "--stats"]);
    let minified = format!("{}\n", parse(table.as_bytes()));
    for (label, text) in
        [("output (TOON, comma)", run.text()), ("input", table), ("minified JSON", minified)]
    {
        let figures =
            format!("{label}: {} bytes, {} tokens", text.len(), count("o200k", text.as_bytes()));
        assert!(run.stderr.contains(&figures), "no {figures} in {}", run.stderr);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_cheapest_is_the_cheapest_on_every_sample() {
    for name in SAMPLES {
        assert_cheapest(&Sandbox::new(), &fs::read(shared("samples").join(name)).unwrap());
    }
}

#[test]
fn counts_of_tokens_take_thousands_and_millions() {
    let sandbox = Sandbox::new();
    sandbox.write("text", "x".repeat(4004));
    let run = |words: &str| sandbox.sh(&format!("{words} --encoding estimate text"));
    run("ctx-tokens --max 1k").says(1, &["1001 tokens, and --max is 1000"]);
    assert_eq!(run("ctx-tokens --head 1K").ok().len(), 4000);
    assert_eq!(run("ctx-tokens --tail 1M").ok().len(), 4004);
    run("ctx-pack --budget 1k").says(0, &["shortened", "budget of 1000"]);
    run("ctx-tokens --max 1G").fails(2, &["k or M"]);
    run("ctx-tokens --max 99999999999999999M").fails(2, &["too large"]);
    run("ctx-tokens --split 0k").fails(2, &["room for a token"]);
    sandbox.sh("ctx-tokens --head 1 .").fails(2, &["Is a directory", "ctx-pack"]);
}

#[test]
fn toon_enc_says_so_when_nothing_counts_for_it() {
    let sandbox = Sandbox::new();
    sandbox.write("data.json", "[1]");
    sandbox.sh("cp \"$(command -v toon-enc)\" ../bin").ok();
    let alone = |flag: &str| sandbox.sh(&format!("PATH=../bin; toon-enc data.json {flag}"));
    assert_eq!(alone("").ok(), "[1]: 1\n");
    alone("--cheapest").fails(2, &["counting tokens needs the program ctx-tokens"]);
    sandbox.program("ctx-tokens", "#!/bin/sh\n");
    alone("--cheapest").fails(2, &["not the ctx-tokens of this version"]);
}
