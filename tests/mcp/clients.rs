//! Real clients: the official library, and agents whose model is a mock that asks for a tool call.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};

use super::session::{ANSWER, QUESTION, write_project};
use crate::agents::Rig;
use crate::common::{Sandbox, peers};

const SCRIPT: &str = r#"
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [mode, query] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { capabilities: { roots: {} }, versionNegotiation: { mode: JSON.parse(mode) } });
client.setRequestHandler("roots/list", () => ({ roots: [{ uri: `file://${process.cwd()}` }] }));
await client.connect(new StdioClientTransport({ command: "ctx-mcp", args: ["--pins"], cwd: process.env.HOME }));
const call = async (name, given) => (await client.callTool({ name, arguments: given })).content[0].text;
const { resources } = await client.listResources();
console.log(JSON.stringify({
    tools: (await client.listTools()).tools.map((tool) => [tool.name, tool.annotations.readOnlyHint]),
    rank: await call("rank", { query }),
    pack: await call("pack", { query }),
    shrink: await call("shrink", { text: "a\n" }),
    tokens: await call("tokens", { text: "a" }),
    pin: (await client.readResource({ uri: resources[0].uri })).contents[0].text,
    unknown: await call("other", {}).catch((error) => error.code),
}));
await client.close();
"#;

#[test]
#[ignore = "needs node and the MCP client library"]
fn the_official_library_uses_every_tool_in_both_eras_of_the_protocol() {
    let sandbox = Sandbox::new();
    write_project(&sandbox);
    sandbox.write("../client.mjs", SCRIPT);
    std::os::unix::fs::symlink(peers("mcp/node_modules"), sandbox.path("../node_modules")).unwrap();
    sandbox.sh("ctx-store pin rules $(echo Be brief. | ctx-store add)").ok();
    for mode in [r#""legacy""#, r#"{"pin": "2026-07-28"}"#] {
        let got = sandbox.run(&["node", "../client.mjs", mode, QUESTION]).json();
        assert_eq!(
            got["tools"],
            json!([["rank", true], ["pack", true], ["shrink", true], ["tokens", true]])
        );
        assert!(got["rank"].as_str().unwrap().starts_with("src/billing.py"));
        assert!(got["pack"].as_str().unwrap().contains(ANSWER));
        assert_eq!(
            json!([got["shrink"], got["tokens"], got["pin"], got["unknown"]]),
            json!(["a\n", "1\n", "Be brief.\n", -32602])
        );
    }
}

/// Answers each request with the events that `reply` gives. Gives its address, and the requests.
fn mock(reply: fn(&Value) -> Vec<Value>) -> (String, Receiver<Value>) {
    let (listener, (sender, bodies)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let body = body_of(&stream).unwrap_or_default();
            let event =
                |it: &Value| format!("event: {}\ndata: {it}\n\n", it["type"].as_str().unwrap());
            let events: String = reply(&body).iter().map(event).collect();
            let _ = sender.send(body);
            let fields =
                format!("content-type: text/event-stream\r\ncontent-length: {}", events.len());
            let _ =
                write!(stream, "HTTP/1.1 200 OK\r\n{fields}\r\nconnection: close\r\n\r\n{events}");
        }
    });
    (url, bodies)
}

fn body_of(stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length =
        |line: String| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = vec![0; head.filter_map(length).last()?];
    reader.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

/// The first object within `value` whose `key` is `wanted`.
fn find<'a>(value: &'a Value, key: &str, wanted: &str) -> Option<&'a Value> {
    match value {
        Value::Object(_) if value[key] == wanted => Some(value),
        Value::Object(fields) => fields.values().find_map(|it| find(it, key, wanted)),
        Value::Array(items) => items.iter().find_map(|it| find(it, key, wanted)),
        _ => None,
    }
}

/// With no question, the answer is as large as the client's cap allows.
fn arguments() -> String {
    json!({"paths": ["src/billing.py", "src"]}).to_string()
}

/// The model is sent the whole answer of `pack`, as the server gives it to a client called `client`.
#[track_caller]
fn assert_reaches_model(
    rig: &Rig,
    script: &str,
    bodies: &Receiver<Value>,
    kind: &str,
    client: &str,
) {
    write_project(&rig.sandbox);
    let run = rig.run(script);
    let result = bodies.try_iter().find_map(|body| find(&body, "type", kind).map(Value::to_string));
    let result = result.unwrap_or_else(|| panic!("no result: {}{}", run.text(), run.stderr));
    let mut session = super::session::Session::of_client(&rig.sandbox, &[], client);
    let expected =
        session.call("pack", serde_json::from_str(&arguments()).unwrap()) + &session.footer;
    assert!(expected.contains(ANSWER) && expected.len() > 5000);
    let escaped = |text: &str| json!(text).to_string().trim_matches('"').to_owned();
    let once = escaped(expected.trim());
    assert!(result.contains(&once) || result.contains(&escaped(&once)), "{result}");
}

#[test]
#[ignore = "needs the agent programs and a network namespace"]
fn claude_calls_a_tool() {
    let rig = Rig::new();
    let (url, bodies) = mock(|body| {
        let calls = body.to_string().contains("mcp__ctx__pack")
            && find(body, "type", "tool_result").is_none();
        let (block, delta, reason) = match calls {
            true => (
                json!({"type": "tool_use", "id": "toolu_1", "name": "mcp__ctx__pack", "input": {}}),
                json!({"type": "input_json_delta", "partial_json": arguments()}),
                "tool_use",
            ),
            false => (
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": "Done."}),
                "end_turn",
            ),
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = json!({"id": format!("msg_{reason}"), "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage});
        vec![
            json!({"type": "message_start", "message": message}),
            json!({"type": "content_block_start", "index": 0, "content_block": block}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ]
    });
    let script = format!(
        "claude mcp add ctx -- ctx-mcp && ANTHROPIC_BASE_URL={url} claude -p hi --allowedTools mcp__ctx__pack"
    );
    assert_reaches_model(&rig, &script, &bodies, "tool_result", "claude-code");
}

#[test]
#[ignore = "needs the agent programs and a network namespace"]
fn codex_calls_a_tool() {
    let rig = Rig::new();
    let (url, bodies) = mock(|body| {
        let item = match find(body, "type", "function_call_output") {
            None => {
                json!({"type": "function_call", "call_id": "call_1", "namespace": "mcp__ctx", "name": "pack", "arguments": arguments()})
            }
            Some(_) => {
                json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]})
            }
        };
        vec![
            json!({"type": "response.created", "response": {"id": "r"}}),
            json!({"type": "response.output_item.done", "item": item}),
            json!({"type": "response.completed", "response": {"id": "r"}}),
        ]
    });
    // A model that Codex does not know has the smallest cap.
    let flags =
        format!("-m unknown -c model_providers.m.base_url={url} -c mcp_servers.ctx.required=true");
    let script =
        format!("codex mcp add ctx -- ctx-mcp && codex exec --skip-git-repo-check {flags} hi");
    assert_reaches_model(&rig, &script, &bodies, "function_call_output", "codex-mcp-client");
}
