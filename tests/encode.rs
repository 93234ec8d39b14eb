//! `toon-enc`, and the way back.

use crate::common::json::{self, parse, same};
use crate::common::{Run, Sandbox, pick};

fn encode(input: impl AsRef<[u8]>, flags: &str) -> Run {
    Sandbox::new().pipe(input, &["sh", "-c", &format!("ulimit -v 600000 2>&-; toon-enc {flags}")])
}

#[test]
fn each_form_is_chosen_by_shape() {
    for (json, flags, toon) in [
        (r#"{"a":[1,"x",null],"b":[],"c":{}}"#, "", "a[3]: 1,x,null\nb: []\nc:"),
        (
            r#"[{"a":1,"g":{"x":2,"y":3}},{"g":{"y":6,"x":5},"a":4}]"#,
            "",
            "[2]{a,g{x,y}}:\n  1,2,3\n  4,5,6",
        ),
        (
            r#"{"u":{"p":{"n":1},"q r":{"n":2}}}"#,
            "--delimiter pipe",
            "u[2:|]{n}:\n  p: 1\n  \"q r\": 2",
        ),
        (r#"{"u":{"p":{"n":1},"q":{"n":[]}}}"#, "--spec 3", "u:\n  p:\n    n: 1\n  q:\n    n[0]:"),
        (
            r#"[1,2,{},[3,4],5,true]"#,
            "--delimiter tab",
            "[6\t]:\n  - 1\n  - 2\n  -\n  - [2\t]: 3\t4\n  - 5\n  - true",
        ),
        (
            r#"{"a":{"b":1}}"#,
            "--indent 3 --base-indent 11",
            &format!("{0}a:\n{0}   b: 1", " ".repeat(33)),
        ),
        (r#"["\u0001"," x","\u00a0x"]"#, "--spec 3", "[3]: \"\u{1}\",\" x\",\"\u{a0}x\""),
        (r#"[{"a":[1],"b":2,"a":3},{"b":4,"a":5}]"#, "", "[2]{a,b}:\n  3,2\n  5,4"),
        (
            r#"[{"\u005f":[{}],"a":1},{"a":2,"_":3,"x":4}]"#,
            "--strip-key _ --strip-key x --table",
            "[2]{a}:\n  1\n  2",
        ),
        (r#"{"big":[1,2,3],"a":[1]}"#, "--strip-key big --max-rows 1", "a[1]: 1"),
        ("/* a */ [1, // b\r\n \"//\",]", "--lenient", "[2]: 1,//"),
        ("1 2\n{}[]\"a\"", "--slurp", "[5]:\n  - 1\n  - 2\n  -\n  - [0]:\n  - a"),
        ("\n", "--slurp --table", "[]"),
    ] {
        assert_eq!(encode(json, flags).line(), toon, "{json}");
    }
}

#[test]
fn numbers_keep_their_exact_value() {
    for (json, toon) in [
        ("9007199254740993", "9007199254740993"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("1234567890123456789e30", "1.234567890123456789e+48"),
        ("-0.00000012345678901234567890123450", "-1.234567890123456789012345e-7"),
        ("0.00120e3", "1.2"),
        ("1e999999999", "1e+999999999"),
        ("10e9223372036854775807", "1e+9223372036854775808"),
        ("1E99999999999999999999999", "1E99999999999999999999999"),
        ("-0e99999999999999999999999", "0"),
    ] {
        assert_eq!(encode(json, "").line(), toon);
        assert_eq!(encode(json, "| toon-dec").line(), toon);
    }
}

#[test]
fn faults_of_other_tools_are_not_ours() {
    for (json, toon) in [
        (r#"{"id":18446744073709551617}"#, "id: 18446744073709551617"),
        (
            r#"{"s":"k[2]{a}: 1","l":["x[1]: y",[]]}"#,
            "s: \"k[2]{a}: 1\"\nl[2]:\n  - \"x[1]: y\"\n  - [0]:",
        ),
        (r#"[{"t":[{"a":1},{"a":2}],"n":1}]"#, "[1]:\n  - t[2]{a}:\n      1\n      2\n    n: 1"),
        ("\"\u{feff}x\"", "\"\u{feff}x\""),
        (r#"[{"a":1},{"a":2,"b":3}]"#, "[2]:\n  - a: 1\n  - a: 2\n    b: 3"),
    ] {
        assert_eq!(encode(json, "").line(), toon);
        assert_eq!(encode(json, "| toon-dec").line(), json);
    }
}

#[test]
fn generated_json_comes_back() {
    let (sandbox, mut rng) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    for round in 0..300 {
        // Some are large enough to cross the buffers.
        let value = match round % 50 {
            0 => (0..2000).map(|_| json::value(&mut rng, 4)).collect(),
            _ => json::value(&mut rng, 4),
        };
        let (delimiter, indent) = (pick(&mut rng, &["comma", "tab", "pipe"]), rng.u8(1..9));
        let (spec, layout) =
            (rng.u8(3..=4), pick(&mut rng, &["", "--pretty", "--no-strict", "--lenient"]));
        // As a reply, an empty object is an empty text, and a bare string is prose.
        let layout = if value.is_string() || value == serde_json::json!({}) { "" } else { layout };
        let script = format!(
            "toon-enc --spec {spec} --delimiter {delimiter} --indent {indent} | toon-dec --indent {indent} {layout}"
        );
        let back = sandbox.pipe(json::spelled(&mut rng, &value), &["sh", "-c", &script]).bytes();
        assert!(same(&parse(&back), &value, false), "{script}: {value}");
    }
}

#[test]
fn files_as_users_save_them_give_the_clean_result() {
    for (tool, clean, expected) in [
        ("toon-enc", "{\n\"é\": [1]\n}", "\"é\"[1]: 1"),
        ("toon-dec", "é[1]:\n  - 1", "{\"é\":[1]}"),
    ] {
        let saved = format!("\u{feff}{}\r\n\r\n", clean.replace('\n', "\r\n"));
        let utf16 =
            |order: fn(u16) -> [u8; 2]| saved.encode_utf16().flat_map(order).collect::<Vec<u8>>();
        for bytes in [
            clean.into(),
            saved.clone().into_bytes(),
            utf16(u16::to_le_bytes),
            utf16(u16::to_be_bytes),
        ] {
            assert_eq!(Sandbox::new().pipe(bytes, &[tool]).line(), expected);
        }
    }
}

#[test]
fn a_large_file_gives_what_a_pipe_gives() {
    let sandbox = Sandbox::new();
    // As UTF-16, the first text is larger than its UTF-8 and the second is smaller.
    for text in ["plain text", &"語".repeat(60)] {
        let row = format!("{{\"id\": 1.0, \"text\": \"{text}\"}},\n");
        let json = format!("\u{feff}[{}{{}}]", row.repeat(40_000));
        let toon = encode(&json, "").ok();
        let utf16: Vec<u8> = json.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [json.as_bytes(), &utf16] {
            sandbox.write("large.json", saved);
            assert!(sandbox.sh("toon-enc large.json").ok() == toon);
        }
        sandbox.write("large.json", &json[..json.len() - 1]);
        sandbox.sh("toon-enc large.json").fails(2, &["large.json:40001:3", "found the end"]);
    }
}

#[test]
fn errors_name_line_column_and_cause() {
    for (json, flags, message) in [
        (
            &b"{\n \"\xc3\xa9\": tru }"[..],
            "",
            "stdin:2:7: invalid JSON: expected a value, found 't'",
        ),
        (b"", "", "1:1: invalid JSON: expected a value, found the end"),
        (b"[1 2]", "", "1:4: invalid JSON: expected ',' or ']'"),
        (b"[01]", "", "1:3: invalid JSON"),
        (b"[1.]", "", "1:3: invalid JSON"),
        (b"{\"a\" 1}", "", "1:6: invalid JSON: expected ':'"),
        (b"{\"a\":1]", "", "1:7: invalid JSON: expected ',' or '}'"),
        (b"{a:1}", "--lenient", "1:2: invalid JSON: expected a key in double quotes"),
        (b"[\"a", "", "1:2: invalid JSON: the string has no closing quote"),
        (b"\"a\nb\"", "", "1:3: invalid JSON: a line break"),
        (b"\"\\x\"", "", "1:2: invalid escape \\x"),
        (b"\"\\u12\"", "", "1:2: \\u needs four hex digits"),
        (b"{\"\\udc00\":1}", "", "1:3: a lone surrogate"),
        (b"\n\"caf\xe9\"", "", "2:5: invalid UTF-8"),
        (b"1\0", "", "1:2: invalid JSON: expected the end of the input"),
        (b"{}\n{}", "", "2:1: more than one JSON value; for JSON Lines, try --slurp"),
        (b"[NaN]", "", "1:2: invalid JSON: expected a value, found 'N'; JSON has no NaN"),
        (b"[1,]", "", "for trailing commas, try --lenient"),
        (b"// c\n1", "", "for comments, try --lenient"),
        (b"```json\n1\n```", "", "toon-dec --lenient"),
        (b"[,]", "--lenient", "1:2: invalid JSON"),
        (b"1 /* c", "--lenient", "1:3: the comment has no end"),
        (b"truefalse", "--slurp", "1:5: invalid JSON"),
        (b"{\"a\":\n[1,2]}", "--max-rows 1", "2:1: the array has 2 items, and --max-rows is 1"),
        (b"[{\"a\":[]}]", "--table", "--table needs"),
    ] {
        encode(json, flags).fails(2, &[message]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn extreme_input_gets_an_answer_under_a_memory_cap() {
    encode("[".repeat(1_000_000), "").fails(2, &["1:1001", "limit of 1000 levels"]);
    for (open, close) in [("[", "]"), ("{\"a\":", "}")] {
        let nested = |depth: usize| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert_eq!(encode(nested(1000), "| toon-dec").line(), nested(1000));
        encode(nested(1001), "").fails(2, &["1000 levels"]);
    }
    let sandbox = Sandbox::new();
    sandbox.write("long", format!("\"{}\"\n", "x".repeat(100_000_000)));
    sandbox.sh("ulimit -v 300000; toon-enc long | toon-dec | cmp - long").ok();
    sandbox.sh("ulimit -v 60000; toon-enc long -o out").fails(2, &["toon-enc: out of memory"]);
    assert_eq!(sandbox.sh("ls -A").line(), "long");

    let members: Vec<String> =
        (0..100_000).map(|number| format!("\"k{number}\":{number}")).collect();
    let object = format!("{{{}}}", members.join(","));
    for json in [object.clone(), format!("[{object},{object}]")] {
        assert!(encode(&json, "| toon-dec").line() == json);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn toon_that_dwarfs_its_json_is_not_held() {
    let sandbox = Sandbox::new();
    let nested = |inner: &str| format!("{}{inner}{}", "{\"a\":".repeat(990), "}".repeat(990));
    // 1.2 MB of JSON, and 200 MB of TOON.
    let json = format!("[{}0]\n", format!("{},", nested("[1]")).repeat(200));
    sandbox.write("deep.json", &json);
    let run = |command: &str| {
        sandbox.sh(&format!("ulimit -d 150000; {command} --encoding estimate --max-bytes 5M"))
    };
    assert!(run("toon-enc --cheapest deep.json").ok() == json);
    assert!(run("ctx-pack --cheapest deep.json").ok().contains(&json));
    let refusal = ["as TOON, larger than the limit of 5242880 bytes", "--max-bytes"];
    run("toon-enc --stats deep.json").fails(2, &refusal);
    // A pack takes the JSON as it is instead, and says so.
    let packed = run("ctx-pack --toon deep.json").says(0, &["deep.json", refusal[0], "as it is"]);
    assert!(packed == sandbox.sh("ctx-pack deep.json").ok());

    // Large TOON still wins where it has fewer tokens: a run of spaces has few.
    let row = format!("{{\"{}\":1}}", "k1".repeat(20));
    sandbox.write("table.json", format!("[{}]", vec![row; 2500].join(",")));
    let table = "toon-enc --base-indent 250 table.json";
    assert!(sandbox.sh(&format!("{table} --cheapest")).ok() == sandbox.sh(table).ok());
    sandbox.sh(&format!("{table} --cheapest --max-bytes 1M")).fails(2, &["as TOON, larger"]);
}
