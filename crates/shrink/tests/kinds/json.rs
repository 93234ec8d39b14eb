use ctxpipe_shrink::Warning;
use serde_json::Value;

use crate::*;

fn records(count: usize) -> String {
    lines(count, |at| match at {
        200 => r#"{"id": 200, "state": "ok", "size": 1.50, "retry": {"after": 3}}"#.to_owned(),
        400 => r#"{"id": 400, "state": "lost", "size": 1.50}"#.to_owned(),
        600 => r#"{"id": 600, "state": "ok", "size": 123456789012345678901234567890}"#.to_owned(),
        700 => r#"{"id": 700, "state": "ok"}"#.to_owned(),
        _ => format!(r#"{{"id": {at}, "state": "ok", "size": 1.50}}"#),
    })
}

fn document() -> String {
    format!(r#"{{"items": [{}], "next": null}}"#, records(1000).trim_end().replace('\n', ",\n"))
}

const ODD: [&str; 5] = [
    r#""retry":{"after":3}"#,
    "lost",
    "123456789012345678901234567890",
    r#"{"id":700,"state":"ok"}"#,
    "1.50",
];

fn counted<'a>(items: impl Iterator<Item = &'a Value>) -> usize {
    items
        .map(|item| {
            item.as_str().map_or(1, |mark| mark[1..].split(' ').next().unwrap().parse().unwrap())
        })
        .sum()
}

#[test]
fn without_a_budget_the_cheapest_form_is_written() {
    let table = "[3]{id,state,size}:\n  0,ok,1.5\n  1,ok,1.5\n  2,ok,1.5\n";
    assert_eq!(shrunk(Kind::Jsonl, None, &records(3)), table);
    let array = format!("[{}]", records(3).trim_end().replace('\n', ",\r\n"));
    assert_eq!(shrunk(Kind::Json, None, &array), table);
}

#[test]
fn what_toon_cannot_say_is_minified() {
    assert_eq!(shrunk(Kind::Json, None, "{\n       \n}\n"), "{}\n");
    assert_eq!(shrunk(Kind::Json, None, "[\n  \"\\ud800 a\" ,\n  1\n]"), "[\"\\ud800 a\",1]\n");
}

#[test]
fn a_sample_has_every_key_the_odd_items_and_true_counts() {
    let output = shrunk(Kind::Json, 300, &document());
    assert_has(&output, &ODD);
    assert_has(&output, &[" of 1000 items cut]", r#""next":null"#]);
    let value: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(counted(value["items"].as_array().unwrap().iter()), 1000);
}

#[test]
fn a_long_string_is_never_cut_within_an_escape() {
    let input = format!(r#"{{"a":"{}"}}"#, r"é\ud83d\ude00\n\\".repeat(500));
    for budget in 40..90 {
        let value: Value = serde_json::from_str(&shrunk(Kind::Json, budget, &input)).unwrap();
        assert_has(value["a"].as_str().unwrap(), &["é😀\n\\", " bytes cut]"]);
    }
}

#[test]
fn keys_go_only_when_they_cannot_all_fit() {
    let input = format!("{{{}\"z\":0}}", lines(2000, |at| format!("\"{}\":{at},", word(at))));
    let value: Value = serde_json::from_str(&shrunk(Kind::Json, 200, &input)).unwrap();
    let keys = value.as_object().unwrap();
    assert!(
        keys.len() > 10 && keys.contains_key(&format!("[{} of 2001 keys cut]", 2002 - keys.len()))
    );
}

#[test]
fn lines_are_sampled_as_lines() {
    let output = shrunk(Kind::Jsonl, 300, &records(1000).replace('\n', "\r\n\r\n"));
    assert_has(&output, &ODD);
    let values: Vec<Value> =
        output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(counted(values.iter()), 1000);
}

#[test]
fn a_bad_line_late_in_a_stream_is_kept_and_warned_of() {
    let input =
        lines(900, |at| format!("{{\"id\": {at}, \"text\": \"{}\"}}", "words ".repeat(1700)))
            + "{\"id\": broken\n";
    for budget in [None, Some(500)] {
        let (output, report) = run(options(Kind::Jsonl, budget), input.as_bytes());
        assert!(output.ends_with("\n{\"id\": broken\n") && output.contains("899,"));
        assert_eq!(report.warnings, [Warning::BadRecords { count: 1, first_line: 901 }]);
    }
}

#[test]
fn a_stream_becomes_tables_that_hold_every_record() {
    let record = |at| format!("{{\"id\": {at}, \"description of the item\": \"{}\"}}", word(at));
    let output = shrunk(Kind::Jsonl, None, &lines(200_000, record));
    let (rows, heads): (Vec<&str>, _) = output.lines().partition(|line| line.starts_with("  "));
    assert!(heads.len() > 1 && heads.iter().all(|head| head.ends_with("of the item\"}:")));
    let fields = rows.iter().map(|row| row[2..].replace(['\t', '|'], ",") + "\n");
    assert!(fields.collect::<String>() == lines(200_000, |at| format!("{at},{}", word(at))));
}

#[test]
fn a_stream_with_no_cheaper_form_stays_as_it_is() {
    let record = |at| format!("{{\"{}\":[\"{}\"]}}", word(at), "some words ".repeat(900));
    let input = lines(1100, record);
    assert!(shrunk(Kind::Jsonl, None, &input) == input);
}

#[test]
fn a_question_steers() {
    assert_has(&asked(Kind::Json, 250, "item 543", &document()), &[":543,"]);
    assert_has(&asked(Kind::Jsonl, 250, "item 543", &records(1000)), &[":543,"]);
}

#[test]
fn what_does_not_parse_is_text() {
    assert_has(&refusal(Kind::Json, None, "{\"a\":\n  nope}"), &["not as json", "line 2"]);
    assert_has(&refusal(Kind::Jsonl, None, "{}\n\n{\"a\"}\n"), &["not as jsonl", "line 3"]);
    assert_has(&refusal(Kind::Json, 50, &("[".repeat(50_000) + &"]".repeat(50_000))), &["levels"]);
}
