//! `toon-dec`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::common::{Run, Sandbox, finish, project};

fn decode(input: impl AsRef<[u8]>, flags: &str) -> Run {
    Sandbox::new().pipe(input, &["sh", "-c", &format!("ulimit -v 600000 2>&-; toon-dec {flags}")])
}

#[test]
fn layouts() {
    let toon = "[3]:\n  - a[2]: \"[,\\\"\",1.50\n    b:\n  - []\n  - x";
    assert_eq!(decode(toon, "").ok(), "[{\"a\":[\"[,\\\"\",1.5],\"b\":{}},[],\"x\"]\n");
    assert_eq!(decode(toon, "--lines").ok(), "{\"a\":[\"[,\\\"\",1.5],\"b\":{}}\n[]\n\"x\"\n");
    let value = decode(toon, "").json();
    assert_eq!(decode(toon, "--pretty").line(), format!("{value:#}"));
    assert_eq!(decode("[]", "--lines").ok(), "");
    assert_eq!(decode("a[1]: 1", "--lines").ok(), "{\"a\":[1]}\n");
}

#[test]
fn json_passes_through_with_a_note() {
    let json = "\n [ {\"a\\u0001\\b\" : \"\\u00e9\\/\", \"b\": [1,2.0,\"x\"]}, 1 ]";
    assert_eq!(
        decode(json, "").says(0, &["JSON"]),
        "[{\"a\\u0001\\b\":\"é/\",\"b\":[1,2,\"x\"]},1]\n"
    );
    assert_eq!(decode("[1]", "--lines").says(0, &["JSON"]), "1\n");
    assert_eq!(
        decode("Here:\n```json\n{\"a\": 1,}\n```", "--lenient").says(0, &["JSON"]),
        "{\"a\":1}\n"
    );
    decode("\n\n{\"a\":}", "").fails(2, &["stdin:3:6: invalid JSON"]);
    let large = format!("[{}1]", "1,\n".repeat(200_000));
    assert!(decode(&large, "").says(0, &["JSON"]).trim() == large.replace('\n', ""));
}

#[test]
fn errors_name_line_column_and_cause_and_leave_no_whole_document() {
    for (toon, message) in [
        (&b"t[1]{a,b,c,d}:\n  1,2,3"[..], "stdin:2:8: row has 3 values, the header names 4"),
        (b"t[1]{a}:\n  1,\"x,\"", "2:5: row has 2 values, the header names 1"),
        (b"t[1:]{a}:\n  k:", "2:5: row has 0 values"),
        (b"a: 1\n\xc3\xa9[3]:\n  - 1\nb: 2", "2:2: found 1 item, the header declares 3"),
        (b"[1]{a}:\n  1\n  2", "1:1: found 2 rows, the header declares 1"),
        (b"a[100000000000000000000000]: 1", "1:2: found 1 value, the header declares more"),
        (b"[1]: 1\nb: 2", "2:1: text follows"),
        (b"[1]:\n  - 1\nb: 2", "3:1: text follows"),
        (b"a: 1\n\"\\u0061\": 2", "2:1: the key \"a\" is repeated"),
        (b"t[0]{a,a}:", "1:8: the field \"a\" is repeated"),
        (b"t[0|]{a,b}:", "1:8: expected the header's delimiter '|'"),
        (b"a:\n   b: 1", "2:4: the line is indented by 3, where 2 is expected"),
        (b"a:\n\tb: 1", "2:1: a tab in the indentation"),
        (b"l[2]:\n  - 1\n\n  - 2", "3:1: a blank line inside an array"),
        (b"l[1]:\n  x", "2:3: expected a list item"),
        (b"t[1]{a}:\n  k: v", "2:4: a field stands among the rows"),
        (b"a: \"x\\q\"", "1:6: invalid escape \\q"),
        (b"# c\n\"x", "2:1: the string has no closing quote"),
        (b"a: 1\nb: caf\xe9", "2:7: invalid UTF-8"),
        (
            b"Sure!\n```toon\na: 1\n```",
            "1:1: expected \"key: value\", but the line has no colon; for what a model",
        ),
        (b"[TOON]\na: 1", "--lenient"),
        (b"a:\n\tb: 1", "try --lenient"),
        (b"l[2]:\n  - 1\n\n  - 2", "try --lenient"),
        (b"r[1,]{a,b}:\n  1,2", "try --lenient"),
        (b"r[]{a,b}:\n  1,2", "try --lenient"),
        (b"r{a,b}:\n  1,2", "try --lenient"),
        (b"a:\n  [1]: 1", "2:3: in an object, a header needs a key; for what a model"),
    ] {
        let partial = decode(toon, "").says(2, &[message]);
        assert!(serde_json::from_str::<serde_json::Value>(&partial).is_err(), "{partial}");
        decode(toon, "--check").fails(1, &[message]);
    }
    assert_eq!(decode("a: 1", "--check").ok(), "");
    decode("", "--check missing").fails(2, &["missing"]);
    decode("# only a comment", "--structured").fails(2, &["found nothing"]);
    assert_eq!(decode("[]", "--structured").line(), "[]");
}

#[test]
fn earlier_lines_stand_after_an_error() {
    assert_eq!(decode("[3]{a,b}:\n  1,2\n  3", "--lines").says(2, &["3:4"]), "{\"a\":1,\"b\":2}\n");
    assert_eq!(decode("[3]:\n  - 1\n  - 2", "--lines").says(2, &["declares 3"]), "1\n2\n");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn it_writes_as_it_reads() {
    let sandbox = Sandbox::new();
    let mut child =
        sandbox.command(&["toon-dec", "--lines"]).stdin(Stdio::piped()).spawn().unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (toon, json) in [("[2]{a}:\n  1\n", "{\"a\":1}"), ("  2\n", "{\"a\":2}")] {
        input.write_all(toon.as_bytes()).unwrap();
        assert_eq!(output.next().unwrap().unwrap(), json);
    }
    drop(input);
    finish(child).ok();
    // In a package it is a link to the file of all the programs, whose mapping counts as memory.
    let mapped = "$(find \"$(command -v toon-dec)\" -type l -exec du -Lk {} + | cut -f1)";
    let endless = "{ echo '[2000000]{a}:'; yes '  some words of a row' | head -n 2000000; } | toon-dec --check";
    sandbox.sh(&format!("mapped={mapped}; ulimit -v $((40000 + ${{mapped:-0}})); {endless}")).ok();
    sandbox.sh("toon-dec --max-bytes 1M /dev/zero").fails(2, &["--max-bytes"]);
}

#[test]
fn non_strict_recovers() {
    let toon = "a:\n      x: 1\n      x[9]: 2\nt[0]{k,k{z}}:\n\t1,2\n\n   3,4\na: 5";
    let warning = ["warning: stdin:3: the key \"x\" is repeated", "last value", "3 repeats"];
    let json = decode(toon, "--no-strict").says(0, &warning);
    assert_eq!(json.trim(), r#"{"a":5,"t":[{"k":{"z":2}},{"k":{"z":4}}]}"#);
    decode("a: 1\nt[1]{k,k}:\n  1,2", "--no-strict").says(0, &["stdin:2: the key \"k\""]);
    assert_eq!(decode("a[9]: 1", "--no-strict").line(), r#"{"a":[1]}"#);
}

#[test]
fn repeats_are_found_in_objects_of_any_size() {
    for count in [1, 95, 96, 97, 98, 5000] {
        let fields =
            |indent: &str| (0..count).map(|key| format!("{indent}k{key}: 1\n")).collect::<String>();
        let toon = format!("{}inner:\n{}", fields(""), fields("  "));
        decode(&toon, "--check").ok();
        for repeat in ["k0".to_owned(), format!("k{}", count - 1), "  k0".into()] {
            decode(format!("{toon}{repeat}: 2"), "--check").fails(1, &["repeated"]);
            decode(format!("{toon}{repeat}: 2\nmore: 1"), "--no-strict").says(0, &["repeated"]);
        }
    }
}

#[test]
fn lenient_reads_what_models_write() {
    let list = r#"{"l":[{"a":{"x":1},"b":2},3],"z":4}"#;
    for (reply, json) in [
        ("l[2]:\n    - a:\n            x: 1\n        b: 2\n    - 3\nz: 4", list),
        ("l[2]:\n    - a:\n        x: 1\n      b: 2\n\n    - 3\nz: 4", list),
        ("l:\n- a:\n    x: 1\n  b: 2\n- 3\nz: 4", list),
        ("l[2]:\n\t- a:\n\t\t\tx: 1\n\t\tb: 2\n\t- 3\nz: 4", list),
        ("l[2]:\n - a:\n   x: 1\n  b: 2\n - 3\nz: 4", list),
        ("  l:\n    [2]:\n      - a:\n          x: 1\n        b: 2\n      - 3\n  z: 4", list),
        ("- a:\n    x: 1\n- b", r#"[{"a":{"x":1}},"b"]"#),
        (
            "a:\n  [2]: 1,2\nb:\n  []\nc[1]:\n  - [1]{x}:\n    1",
            r#"{"a":[1,2],"b":[],"c":[[{"x":1}]]}"#,
        ),
        (
            "Run:\r\n```sh\r\nls\r\n```\r\nResult:\r\n  ~~~~TOON\r\n  [TOON]\r\n  a: 1\r\n  ~~~~\r\n",
            r#"{"a":1}"#,
        ),
        ("```\na: 1\n```", r#"{"a":1}"#),
        ("t[2]{a}:\n  ```\n  ```", r#"{"t":[{"a":"```"},{"a":"```"}]}"#),
    ] {
        assert_eq!(decode(reply, "--lenient").line(), json, "{reply}");
    }
    for (reply, message) in [
        ("Here:\n\n```toon\na: 1\nb[2]: 1\n```", "5:2: found 1 value"),
        ("Here:\n```toon\na: 1", "2:1: the fenced block is not closed"),
        ("```\na: 1\n```\nor\n```\na: 2\n```", "5:1: a second fenced block"),
    ] {
        decode(reply, "--lenient").says(2, &[message]);
    }
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth: usize, last: &str| {
        (0..depth).map(|level| format!("{:level$}a:\n", "")).collect::<String>()
            + &format!("{:depth$}{last}", "")
    };
    for (last, levels) in [("a: 1", 1), ("a:", 2), ("a: []", 2), ("a[1]: 1", 2), ("a[0]{b{c}}:", 4)]
    {
        decode(nested(1000 - levels, last), "--indent 1 --check").ok();
        decode(nested(1001 - levels, last), "--indent 1 --check").fails(1, &["1000 levels"]);
    }
    decode("[".repeat(1_000_000), "").fails(2, &["1000 levels"]);
    decode(format!("t[1]{}:", "{a".repeat(1_000_000)), "").says(2, &["1000 levels"]);
}

#[test]
fn lenient_reads_loose_headers_and_rows_with_no_indent() {
    let rows = r#"[{"a":1,"b":"x"},{"a":2,"b":"y"}]"#;
    for brackets in ["[2]", "[2,]", "[#2]", "[]", "[,]", ""] {
        for indent in ["  ", ""] {
            let table =
                |at: &str| format!("{brackets}{{a,b}}:\n{at}{indent}1,x\n{at}{indent}2,y\n");
            let (top, inner) = (table(""), table("  "));
            for (toon, json) in [
                (top.clone(), "@"),
                (format!("r{top}\"s t\"{top}z: 1,2"), r#"{"r":@,"s t":@,"z":"1,2"}"#),
                (
                    format!("o:\n  r{inner}  k[1:]{{a}}:\n    p: 1\nz:"),
                    r#"{"o":{"r":@,"k":{"p":{"a":1}}},"z":{}}"#,
                ),
                (format!("o:\n  {inner}z: 1"), r#"{"o":@,"z":1}"#),
                (format!("[2]:\n  - r{}  - 3", table("    ")), r#"[{"r":@},3]"#),
            ] {
                assert_eq!(decode(&toon, "--lenient").line(), json.replace('@', rows), "{toon}");
            }
        }
    }
    for (toon, json) in [
        ("r{a|b}:\n1,5|x", r#"{"r":[{"a":"1,5","b":"x"}]}"#),
        (
            "a[2,]: 1,2\nb[]: 3\nc[]:\n  - [1,]: 4\nd{x}:\ne: 5",
            r#"{"a":[1,2],"b":[3],"c":[[4]],"d":[],"e":5}"#,
        ),
        ("/users/{id}:\n  user_{id}:\n    a: 1", r#"{"/users/{id}":{"user_{id}":{"a":1}}}"#),
    ] {
        assert_eq!(decode(toon, "--lenient").line(), json);
    }
    for (toon, message) in [
        ("r[3,]{a,b}:\n  1,2", "found 1 row, the header declares 3"),
        ("r[2]{a,b}:\n1,2\nz: 1", "found 1 row, the header declares 2"),
        ("r[1]{a,b}:\n1,2\n3,4", "found 2 rows, the header declares 1"),
        ("r{a,b}:\n1,2\n3", "3:2: row has 1 value"),
        ("r{a,b}:\n1,2\n10:30,4", "a cell with a colon needs quotes"),
        ("{a,b}:\n1,2\nz: 1", "3:1: text follows"),
        ("r[x]{a}:\n  1", "length is digits"),
    ] {
        decode(toon, "--lenient").says(2, &[message]);
    }
}

#[test]
fn lenient_leaves_prose_out_and_says_so() {
    let table = r#"{"r":[{"a":1,"b":2}]}"#;
    for (data, json) in [
        ("r[1]{a,b}:\n  1,2", table),
        ("r{a,b}:\n1,2", table),
        ("[TOON]\nr[1]{a,b}:\n  1,2", table),
        ("[2]: 1,2", "[1,2]"),
        ("{\"a\":1}", r#"{"a":1}"#),
        ("[\n  1,\n  2\n]", "[1,2]"),
    ] {
        for (before, after) in [
            ("Here is the JSON:\n", ""),
            ("Sure!\r\n\r\nInactive users:\r\n\r\n", "\r\n"),
            ("**Result:**\n", ""),
            ("Output:\n\n", ""),
            ("As of 10:30 there is one.\n", ""),
            ("", "\n\nHope this helps!\nLet me know if you need more:\n"),
        ] {
            let reply = format!("{before}{data}{after}");
            assert_eq!(decode(&reply, "--lenient").says(0, &["of prose"]).trim(), json, "{reply}");
        }
    }
    for (reply, json) in [
        ("Here is the JSON: {\"a\":1}\nEnjoy!", r#"{"a":1}"#),
        ("Here's the table:\n  r[1]{a,b}:\n    1,2", table),
        ("Here are the colours:\n- red", r#"["red"]"#),
    ] {
        assert_eq!(decode(reply, "--lenient").says(0, &["on line 1"]).trim(), json, "{reply}");
    }
    for (reply, message) in [
        ("\nHere is the JSON:\n", "2:1: found only prose"),
        ("Here is the JSON:\n{\"a\":", "2:6: invalid JSON"),
        ("Here is the table:\n\nr[2]{a}:\n  1", "3:2: found 1 row"),
        ("a: 1\n{\"b\":2}", "2:1: JSON stands among TOON"),
        ("a: 1\n{ \"b\": 2 }", "2:1: JSON stands among TOON"),
        ("name Ada\nage: 3", "1:1: expected \"key: value\""),
        ("a: 1\n\nna", "3:1: expected \"key: value\""),
        ("Try:\n```python\nx: int = 1\n```", "2:1: the fenced block is tagged \"python\""),
        ("```yaml\na: 1\n```", "tagged \"yaml\""),
    ] {
        decode(reply, "--lenient").says(2, &[message]);
    }
    assert_eq!(decode("```sh\nls\n```\n```text\na: 1\n```", "--lenient").line(), r#"{"a":1}"#);
}

#[test]
fn lenient_keeps_data_that_looks_like_prose() {
    for toon in [
        "Result:\nr[1]{a}:\n  1",
        "Date of birth:\n  year: 1990",
        "Short description: A thing.\nr[1]{a}:\n  1\n\nLast words: Goodbye.",
        "\"Here is the JSON\":\na: 1",
        "my rows[1]{a}:\n  Hello there.",
        "\"I cannot do that.\"",
        "answer: Sorry, I cannot",
        "error: not found",
        "Error: none\ncount: 2",
        "-1.5",
        "null",
        "l[2]:\n  - k[1]: a\n  - k[2]: a,b",
        "a:\n  k[1]: a\nb:\n  k[2]: a,b",
    ] {
        assert_eq!(decode(toon, "--lenient").ok(), decode(toon, "").ok());
    }
    let named = decode("No rows:\na: 1", "--lenient --expect 'No rows' --expect a");
    assert_eq!(named.line(), r#"{"No rows":{},"a":1}"#);
}

#[test]
fn lenient_refuses_a_reply_that_has_no_data() {
    for reply in [
        "Sorry, I cannot",
        "\u{feff}Sorry, I can’t help with that.\r\n",
        "Lo siento, no puedo",
        "Sorry: no.",
        "Unfortunately I am unable to do this: it needs a login.",
        "I can't share that. You could instead:\n- ask the owner\n- read the manual",
        "I cannot do that.\n\nReason: the file is missing",
        "The file that you sent is empty: please send it again.",
        "Overloaded",
        "API Error: 529 Overloaded",
        "Error: rate limit exceeded",
        "```\nSorry, I cannot\n```",
    ] {
        for flags in ["--lenient", "--lenient --no-strict"] {
            decode(reply, flags).fails(2, &["found only prose"]);
        }
    }
    for reply in ["", " \n\n", "Here:\n```toon\n```"] {
        decode(reply, "--lenient").fails(2, &["the reply is empty"]);
    }
    for (reply, json) in [
        ("I cannot be sure, but here is a guess:\nr[2]: 1,2", r#"{"r":[1,2]}"#),
        ("I cannot be sure.\n```toon\na: 1\n```", r#"{"a":1}"#),
    ] {
        assert_eq!(decode(reply, "--lenient").text().trim(), json);
    }
}

#[test]
fn no_advice_leads_to_a_lost_value() {
    for toon in [
        "key[0]: a\nkey[1]: b",
        "key[1]: a\nkey[2]: b",
        "key[1]: a,b\nkey[2]: c,d",
        "o:\n  key[0]:\n    id: 1\n\n  key[1]:\n    id: 2",
        "key[0]{id}:\n  1\nkey[1]{id}:\n  2",
        "l[1]:\n  - key[0]: a\n    key[1]: b",
    ] {
        for flags in ["--lenient", "--lenient --no-strict"] {
            decode(toon, flags).fails(2, &["number the items"]);
        }
        let run = decode(toon, "");
        assert!(run.status == 2 && !run.stderr.contains("--no-strict"), "{}", run.stderr);
    }
    let run = decode("a: 1\na: 2", "--lenient");
    assert!(run.status == 2 && !run.stderr.contains("--no-strict"), "{}", run.stderr);
    decode("a[3]: 1,2", "").says(2, &["try --no-strict"]);
}

#[test]
fn expect_refuses_any_other_root() {
    for (toon, flags, json) in [
        ("b: 1\na:\n  c: 2", "--expect a --expect b", r#"{"b":1,"a":{"c":2}}"#),
        ("\"é \\\"\": 1", "--expect 'é \"'", r#"{"é \"":1}"#),
        ("[2]: 1,2", "--expect [] --lines", "1\n2"),
        ("[]", "--expect [] --expect a", "[]"),
        ("a: 1", "--expect [] --expect a", r#"{"a":1}"#),
    ] {
        assert_eq!(decode(toon, flags).line(), json);
    }
    for (toon, flags, message) in [
        ("API Error: 529 Overloaded", "--expect a", "just \"a\", found the key \"API Error\""),
        ("API Error: 529 Overloaded", "--expect []", "expected an array, found the key"),
        ("a: 1\nb: 2", "--expect a --no-strict", "found the key \"b\""),
        ("a: 1", "--expect a --expect b", "found no \"b\""),
        ("{\"error\":{\"a\":1}}", "--expect a", "found the key \"error\""),
        ("Here:\n```\n[1]: 1\n```", "--expect a --lenient", "3:1: expected an object"),
        ("Sorry.", "--expect []", "found one bare value"),
        ("", "--expect []", "found no key"),
    ] {
        decode(toon, flags).fails(2, &[message]);
        decode(toon, &format!("{flags} --check")).fails(1, &[message]);
    }
}

#[test]
fn the_example_takes_no_error_message_for_a_reply() {
    let (sandbox, script) = (Sandbox::new(), project().join("examples/read-reply.sh"));
    sandbox.write("users.json", "[]");
    let reply = |setting: &str, text: &str| {
        let script = script.display();
        sandbox.sh(&format!("{setting} sh {script} users.json printf '{text}%.0s' {{}}"))
    };
    assert_eq!(reply("", "[1]: 1").line(), "[1]");
    assert_eq!(reply("EXPECT=users", "users[1]: 1").line(), r#"{"users":[1]}"#);
    for setting in ["", "EXPECT=users"] {
        reply(setting, "API Error: 529 Overloaded").fails(2, &["found the key \"API Error\""]);
    }
}
