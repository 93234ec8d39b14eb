//! One `ctx-mcp` over 1,000 requests: its time for each, and whether its memory grows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};

use crate::race::Bench;

const REQUESTS: usize = 1000;
/// Memory at the end is held against that after so many, when every kind of request has been seen.
const WARM: usize = 100;
const WORDS: [&str; 7] =
    ["budget", "secret", "symbolic link", "store", "profile", "token", "table"];

/// Each differs from all before it, so that a cache of past requests would show as growth.
fn call(number: usize) -> Value {
    let query = format!("How is a {} checked? word{number}", WORDS[number % WORDS.len()]);
    match number % 5 {
        0 => json!({"name": "rank", "arguments": {"query": query}}),
        1 => json!({"name": "pack", "arguments": {"query": query}}),
        2 => json!({"name": "shrink", "arguments": {"path": "Cargo.lock", "query": query}}),
        3 => json!({"name": "tokens", "arguments": {"paths": ["docs"]}}),
        _ => json!({"name": "pack", "arguments": {"paths": [format!("missing{number}")]}}),
    }
}

/// In MB, from a line of `/proc/PID/status`.
fn memory(pid: u32, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    line.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1.024e-3
}

/// The project that it reads is this one.
pub fn mcp(bench: &Bench) {
    let mut command = Command::new(crate::race::programs().join("ctx-mcp"));
    command.current_dir(env!("CARGO_MANIFEST_DIR")).env_clear().env("HOME", bench.path(""));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, pid) = (server.stdin.take().unwrap(), server.id());
    let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut ask = move |id: usize, method: &str, params: Value| {
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        input.write_all(format!("{request}\n").as_bytes()).unwrap();
        serde_json::from_str::<Value>(&answers.next().unwrap().unwrap()).unwrap()
    };
    let client = json!({"name": "claude-code", "version": "1"});
    ask(
        0,
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );

    let (start, mut resident) = (Instant::now(), Vec::new());
    for number in 1..=REQUESTS {
        let answer = ask(number, "tools/call", call(number));
        assert_eq!(answer["result"]["isError"], number % 5 == 4, "{answer}");
        resident.push(memory(pid, "VmRSS:"));
    }
    let (each, peak) =
        (start.elapsed().as_secs_f64() * 1e3 / REQUESTS as f64, memory(pid, "VmHWM:"));
    drop(ask);
    assert!(server.wait().unwrap().success());
    let (early, late) = (resident[WARM - 1], resident[REQUESTS - 1]);
    println!(
        "| `ctx-mcp`, each of 1,000 mixed requests | {each:.1} ms | | | | {early:.1} MB after {WARM}, \
         {late:.1} MB after all, {peak:.1} MB at most | |"
    );
}
