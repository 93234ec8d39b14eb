//! `toon-enc` and `toon-dec` against the reference library.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::json::{self, parse, same};
use crate::common::{Sandbox, peers, pick};

/// Evaluates `call`, in terms of `text` and `options`, for each pair. A refusal is null.
fn ask(sandbox: &Sandbox, package: &str, call: &str, questions: &[(String, Value)]) -> Vec<Value> {
    let library = peers("toon/node_modules").join(package).join("dist/index.mjs");
    let script = format!(
        "import {{ encode, decode }} from {library:?}; import fs from 'fs';
        const answer = ([text, options]) => {{ try {{ return {call} }} catch {{ return null }} }};
        console.log(JSON.stringify(JSON.parse(fs.readFileSync('questions', 'utf8')).map(answer)))"
    );
    sandbox.write("questions", json!(questions).to_string());
    let answers = parse(&sandbox.run(&["node", "--input-type=module", "-e", &script]).bytes());
    assert_eq!(answers.as_array().unwrap().len(), questions.len());
    answers.as_array().unwrap().clone()
}

fn documents(seed: u64, count: usize) -> Vec<(String, Value)> {
    let mut rng = Rng::with_seed(seed);
    let document = |_| {
        let value = json::value(&mut rng, 4);
        let options = json!({"delimiter": pick(&mut rng, &[",", "\t", "|"]), "indentSize": pick(&mut rng, &[2, 2, 1, 4])});
        (json::spelled(&mut rng, &value), options)
    };
    (0..count).map(document).collect()
}

fn encode(sandbox: &Sandbox, (text, options): &(String, Value), spec: &str) -> String {
    let (delimiter, indent) =
        (options["delimiter"].as_str().unwrap(), options["indentSize"].to_string());
    sandbox
        .pipe(
            text,
            &["toon-enc", "-n", "--spec", spec, "--delimiter", delimiter, "--indent", &indent],
        )
        .ok()
}

const REFERENCE: &str = "@toon-format/toon";
const ENCODE: &str = "encode(JSON.parse(text), options)";
const DECODE: &str = "JSON.stringify(decode(text, options))";

#[test]
#[ignore = "needs node and the reference library"]
fn generated_json_gives_the_same_bytes() {
    let (sandbox, documents) = (Sandbox::new(), documents(1, 3000));
    for (document, expected) in documents.iter().zip(ask(&sandbox, REFERENCE, ENCODE, &documents)) {
        assert_eq!(encode(&sandbox, document, "4"), expected, "{document:?}");
    }
}

#[test]
#[ignore = "needs node and the reference library"]
fn a_decoder_of_3_0_reads_spec_3() {
    let sandbox = Sandbox::new();
    // That decoder has faults of its own: it loses `__proto__`, and finds headers inside strings.
    let is_fair = |(text, _): &(String, Value)| {
        let has_bracket = |string: &str| string.contains(['[', '{', '}']);
        !text.contains("__proto__")
            && !text.contains("\\\"")
            && !text.contains("\\\\")
            && !text.split('"').skip(1).step_by(2).any(has_bracket)
    };
    let documents: Vec<_> = documents(2, 2000).into_iter().filter(is_fair).collect();
    assert!(documents.len() > 500);
    let questions: Vec<_> = documents
        .iter()
        .map(|it| (encode(&sandbox, it, "3"), json!({"indent": it.1["indentSize"]})))
        .collect();
    let theirs = ask(
        &sandbox,
        "toon3",
        "JSON.stringify(decode(encode(JSON.parse(text), options)))",
        &documents,
    );
    let mut compared = 0;
    for (((text, _), back), own) in
        documents.iter().zip(ask(&sandbox, "toon3", DECODE, &questions)).zip(theirs)
    {
        let is_right = |json: &Value| {
            json.as_str()
                .is_some_and(|it| same(&parse(it.as_bytes()), &parse(text.as_bytes()), false))
        };
        // What it cannot read back from its own encoder says nothing of ours.
        if is_right(&own) {
            assert!(is_right(&back), "{text} came back as {back}");
            compared += 1;
        }
    }
    assert!(compared * 10 > documents.len() * 9);
}

fn mutated(rng: &mut Rng, toon: &str) -> String {
    let mut chars: Vec<char> = toon.chars().collect();
    for _ in 0..pick(rng, &[0, 1, 1, 1, 2, 3]) {
        let at = rng.usize(..=chars.len());
        let line_start =
            chars[..at].iter().rposition(|&c| c == '\n').map_or(0, |newline| newline + 1);
        let line_end = chars[at..]
            .iter()
            .position(|&c| c == '\n')
            .map_or(chars.len(), |newline| at + newline + 1);
        let (range, with): (_, String) = match rng.u8(..7) {
            0 | 1 => (
                at..at,
                pick(
                    rng,
                    &[
                        " ", "\t", "\n", "\r", ":", ",", "|", "\"", "\\", "-", "#", "[", "]", "{",
                        "}", "x",
                    ],
                )
                .into(),
            ),
            2 => (at..chars.len().min(at + 1), String::new()),
            3 => (
                line_start..line_start,
                pick(rng, &[" ", "  ", "    ", "\t", "\n", " \n", "# c\n", "- "]).into(),
            ),
            4 => (line_start..line_end, String::new()),
            5 => (line_start..line_start, chars[line_start..line_end].iter().collect()),
            _ => (line_start..chars.len().min(line_start + 2), String::new()),
        };
        chars.splice(range, with.chars());
    }
    chars.into_iter().collect()
}

/// As JavaScript holds it.
fn rounded(value: &Value) -> Value {
    let is_huge = |digits: &str| digits.contains('e') && digits.parse().is_ok_and(f64::is_infinite);
    match value {
        // The reference makes a string of what no double holds.
        Value::String(text) if is_huge(text) => Value::Null,
        Value::Number(number) => json!(number.as_str().parse::<f64>().unwrap() + 0.0),
        Value::Array(items) => items.iter().map(rounded).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, value)| (key.clone(), rounded(value))).collect()
        }
        _ => value.clone(),
    }
}

#[test]
#[ignore = "needs node and the reference library"]
fn mutated_toon_gives_the_same_value_or_a_refusal() {
    let (sandbox, documents, mut rng) = (Sandbox::new(), documents(3, 6000), Rng::with_seed(4));
    let question = |(toon, (_, options)): (Value, &(String, Value))| {
        (
            mutated(&mut rng, toon.as_str().unwrap()),
            json!({"indentSize": options["indentSize"], "strict": rng.bool()}),
        )
    };
    let questions: Vec<_> = ask(&sandbox, REFERENCE, ENCODE, &documents)
        .into_iter()
        .zip(&documents)
        .map(question)
        .collect();
    let (mut accepted, mut wrong) = (0, Vec::new());
    for ((toon, options), expected) in
        questions.iter().zip(ask(&sandbox, REFERENCE, DECODE, &questions))
    {
        let mut words = vec!["toon-dec".into(), format!("--indent={}", options["indentSize"])];
        words.extend((options["strict"] == false).then(|| "--no-strict".into()));
        let run = sandbox.pipe(toon, &words);
        let is_taken_for_json =
            toon.trim_start().starts_with(['{', '[']) && run.stderr.contains("JSON");
        let agrees = match expected.as_str() {
            _ if is_taken_for_json => true,
            Some(json) => {
                run.status == 0
                    && same(&rounded(&run.json()), &rounded(&parse(json.as_bytes())), false)
            }
            None => run.status == 2,
        };
        accepted += usize::from(run.status == 0);
        if !agrees {
            wrong.push(format!(
                "{toon:?} {options}\n  theirs {expected}\n  ours {} {}",
                run.text(),
                run.stderr
            ));
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong[..wrong.len().min(12)].join("\n")
    );
    assert!((1500..4500).contains(&accepted), "{accepted}");
}
