//! Starting, ending, cancelling, and requests that are wrong.

use serde_json::{Value, json};

use super::session::{Session, greeting, request};
use crate::common::{Sandbox, prose};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn it_starts_only_with_directories_and_ends_with_its_input() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.sh("ctx-mcp").ok(), "");
    sandbox.sh("ctx-mcp missing").fails(2, &["missing: No such file"]);
    sandbox.sh("touch file; ctx-mcp file").fails(2, &["file: Not a directory"]);
    sandbox.sh("ctx-mcp --encoding ./none.json").fails(2, &["none.json"]);
    sandbox.sh("ctx-mcp <.").fails(2, &["stdin: Is a directory"]);
    sandbox.write("hello", request(1, "initialize", greeting("test")).to_string());
    sandbox.sh("ctx-mcp <hello >/dev/full").fails(2, &["stdout: No space left"]);
}

#[test]
fn every_request_of_a_file_is_answered() {
    let call =
        |id| request(id, "tools/call", json!({"name": "tokens", "arguments": {"text": "a b"}}));
    let requests =
        [request(0, "initialize", greeting("test"))].into_iter().chain((1..=200).map(call));
    let lines: Vec<String> = requests.map(|it| it.to_string()).collect();
    let answers =
        Sandbox::new().pipe(format!("\u{feff}{}", lines.join("\r\n\r\n")), &["ctx-mcp"]).ok();
    assert_eq!(answers.matches(r#""text":"2\n""#).count(), 200);
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[]);
    for (line, code, id) in [
        ("{\"jsonrpc\":", -32700, Value::Null),
        (&"[".repeat(9999), -32700, Value::Null),
        ("[1]", -32600, Value::Null),
        ("{\"id\":\"x\",\"method\":\"ping\"}", -32600, json!("x")),
        ("{\"jsonrpc\":\"2.0\",\"id\":[],\"method\":\"ping\"}", -32600, Value::Null),
        (&"x".repeat(17 << 20), -32600, Value::Null),
        (&format!(r#"{{"params":"{}","id":7}}"#, "x".repeat(17 << 20)), -32600, json!(7)),
        (&format!(r#"{{"id":"deep","params":{}"#, "[".repeat(9999)), -32700, json!("deep")),
    ] {
        session.send(line);
        let answer = session.receive();
        assert_eq!((&answer["error"]["code"], &answer["id"]), (&json!(code), &id), "{answer}");
    }
    for (method, params, code) in [
        ("no/such", json!({}), -32601),
        ("tools/call", json!({"name": "other"}), -32602),
        ("tools/call", json!({"name": "rank", "arguments": 1}), -32602),
        ("resources/read", json!({}), -32602),
    ] {
        assert_eq!(session.ask(method, params)["error"]["code"], code, "{method}");
    }
    sandbox.write("a.txt", prose(9000));
    for (tool, arguments, words) in [
        ("rank", json!({}), "query: a question is required"),
        ("rank", json!({"query": {}}), "query: expected a string"),
        ("pack", json!({"budget": -1}), "budget: expected a whole number"),
        ("pack", json!({"budget": "many"}), "budget: expected a whole number"),
        ("pack", json!({"budget": 1}), "budget"),
        ("pack", json!({"paths": [1]}), "paths: expected a list"),
        ("pack", json!({"paths": ["a\0b"]}), "a\\u{0}b"),
        ("pack", json!({"include": ["[a"]}), "[a"),
        ("shrink", json!({}), "either path or text"),
        ("shrink", json!({"path": "."}), "Is a directory"),
        ("shrink", json!({"path": "a.txt", "budget": 1}), "room for nothing"),
        ("shrink", json!({"text": "a", "kind": "poem"}), "one of log, json"),
    ] {
        session.refuses(tool, arguments, words);
    }
    assert!(session.call("pack", json!({"budget": 1e30})).contains("line 400"));
    assert_eq!(session.close().ok(), "");
}

#[test]
fn a_cancelled_request_stops_and_gets_no_answer() {
    let sandbox = Sandbox::new();
    sandbox.write("long.log", prose(1 << 20).repeat(40));
    let mut session = Session::start(&sandbox, &[]);
    // More than there are threads, so the next call is answered only if these give theirs up.
    let (ids, slow) = (100..108, json!({"name": "shrink", "arguments": {"path": "long.log"}}));
    ids.clone().for_each(|id| session.send(request(id, "tools/call", slow.clone())));
    assert_eq!(session.ask("ping", json!({}))["result"], json!({}));
    for id in ids {
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}));
    }
    assert_eq!(session.call("tokens", json!({"text": "a"})), "1\n");
    assert_eq!(session.close().ok(), "");
}

#[test]
fn half_a_character_is_replaced() {
    let sandbox = Sandbox::new();
    let mut session = Session::start(&sandbox, &[]);
    let call = request(9, "tools/call", json!({"name": "shrink", "arguments": {"text": "TEXT"}}));
    session.send(call.to_string().replace("TEXT", r"a\ud83d b\udc00 \ud83d\ude00 \\ud83d\n"));
    let answer = session.receive();
    assert_eq!(answer["id"], 9);
    assert_eq!(answer["result"]["content"][0]["text"], "a\u{fffd} b\u{fffd} \u{1f600} \\ud83d\n");
}

#[test]
fn a_batch_is_answered_in_one_array() {
    let (sandbox, mut hello) = (Sandbox::new(), greeting("test"));
    hello["protocolVersion"] = "2025-03-26".into();
    let mut session = Session::of(sandbox.command(&["ctx-mcp"]), hello);
    let call = request(11, "tools/call", json!({"name": "tokens", "arguments": {"text": "a b"}}));
    let notice = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    session.send(json!([notice]));
    session.send(json!([call, notice, request(12, "ping", json!({})), 1]));
    let mut answers = session.receive().as_array().unwrap().clone();
    answers.sort_by_key(|it| it["id"].as_u64());
    assert_eq!(answers[0]["error"]["code"], -32600);
    assert_eq!(answers[1]["result"]["content"][0]["text"], "2\n");
    assert_eq!((&answers[2]["id"], answers.len()), (&json!(12), 3));
    session.send("[]");
    assert_eq!(session.receive()["error"]["code"], -32600);
    assert_eq!(session.close().ok(), "");
}
