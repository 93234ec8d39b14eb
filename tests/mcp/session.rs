//! A running server, and a project for it to read.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::common::{Run, Sandbox, finish};

pub const QUESTION: &str = "Why does parse_invoice round the total?";
pub const ANSWER: &str = "return round(total_of_invoice, 2)";

/// Fills the sandbox with far more text than one answer holds.
pub fn write_project(sandbox: &Sandbox) {
    sandbox.write("src/billing.py", format!("def parse_invoice(text):\n    {ANSWER}\n"));
    for file in 0..30 {
        let function = |number| {
            format!(
                "def draw_{file}_{number}(pen):\n    pen.say(\"line {number}\")\n    return pen\n\n"
            )
        };
        sandbox.write(format!("src/shape_{file}.py"), (0..40).map(function).collect::<String>());
    }
}

pub fn greeting(client: &str) -> Value {
    json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}})
}

pub fn request(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub struct Session {
    pub child: Child,
    lines: Receiver<String>,
    last_id: u64,
    /// What it answers when it is asked for its roots.
    pub roots: Vec<String>,
    /// The last line of the last answer, if that named a root.
    pub footer: String,
}

impl Session {
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        Self::of_client(sandbox, arguments, "test")
    }

    pub fn of_client(sandbox: &Sandbox, arguments: &[&str], client: &str) -> Self {
        Self::of(sandbox.command(&[&["ctx-mcp"], arguments].concat()), greeting(client))
    }

    pub fn of(mut command: Command, greeting: Value) -> Self {
        let mut child = command.stdin(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (child.stdout.take().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            BufReader::new(stdout).lines().try_for_each(|it| sender.send(it.unwrap()))
        });
        let mut session =
            Self { child, lines, last_id: 0, roots: Vec::new(), footer: String::new() };
        assert_eq!(session.ask("initialize", greeting)["result"]["serverInfo"]["name"], "ctx-mcp");
        session.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        session
    }

    pub fn send(&mut self, line: impl std::fmt::Display) {
        self.child.stdin.as_ref().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn receive(&self) -> Value {
        serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(180)).unwrap()).unwrap()
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.send(request(self.last_id, method, params));
        let mut answer = self.receive();
        if answer["method"] == "roots/list" {
            let roots = Vec::from_iter(self.roots.iter().map(|uri| json!({"uri": uri})));
            self.send(json!({"jsonrpc": "2.0", "id": answer["id"], "result": {"roots": roots}}));
            answer = self.receive();
        }
        assert_eq!(answer["id"], self.last_id, "{answer}");
        answer
    }

    #[track_caller]
    fn result(&mut self, tool: &str, arguments: Value, is_error: bool) -> String {
        let answer = self.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert_eq!(answer["result"]["isError"], is_error, "{tool} {arguments}: {answer}");
        let text = answer["result"]["content"][0]["text"].as_str().unwrap();
        let (text, footer) = text.split_at(text.rfind("\n[root").unwrap_or(text.len()));
        self.footer = footer.into();
        text.into()
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> String {
        self.result(tool, arguments, false)
    }

    #[track_caller]
    pub fn refuses(&mut self, tool: &str, arguments: Value, words: &str) {
        let text = self.result(tool, arguments, true);
        assert!(text.contains(words), "no {words:?} in: {text}");
    }

    /// Closes the input. Stdout is what had not been received.
    pub fn close(self) -> Run {
        let run = finish(self.child);
        Run { stdout: self.lines.iter().collect::<String>().into(), ..run }
    }
}
