//! Context arrives whole in the requests of real agent programs.
//!
//! Each runs from the install that `.ci/install-agents` makes, with an empty environment, a
//! throwaway home and a dummy key, in a network namespace whose only peer is the mock.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::common::terminal::Terminal;
use crate::common::{Run, Sandbox, binaries, finish, peers, prose, shared};

const CODEX: &str = "codex exec --skip-git-repo-check";

/// A fresh home, and a mock that records each request's body and answers 400.
pub struct Rig {
    pub sandbox: Sandbox,
    pub url: String,
    bodies: Receiver<Value>,
}

impl Rig {
    /// Moves this thread, and so all that it starts, into a new network namespace.
    pub fn new() -> Self {
        crate::common::network::leave();
        let sandbox = Sandbox::new();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (sender, bodies) = mpsc::channel();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let sender = sender.clone();
                std::thread::spawn(move || answer(&stream).map(|body| sender.send(body)));
            }
        });
        let gemini = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}});
        sandbox.write("../home/.gemini/settings.json", gemini.to_string());
        let codex = format!(
            "model_provider = 'm'\n[model_providers.m]\nname = 'm'\nbase_url = '{url}'\n\
             wire_api = 'responses'\nenv_key = 'OPENAI_API_KEY'\n"
        );
        sandbox.write("../home/.codex/config.toml", codex);
        let claude = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {sandbox.path("").canonicalize().unwrap().to_str().unwrap(): {"hasTrustDialogAccepted": true}},
        });
        sandbox.write("../home/.claude.json", claude.to_string());
        Self { sandbox, url, bodies }
    }

    /// With no key or address but those in the sandbox's `env`, if that sets a `PATH` of its own.
    fn command(&self, script: &str) -> Command {
        if self.sandbox.env.iter().any(|(name, _)| *name == "PATH") {
            return self.sandbox.command(&["sh", "-c", script]);
        }
        let agents = peers("agents/bin");
        assert!(agents.join("claude").exists(), "run .ci/install-agents");
        let mut command = self.sandbox.command(&["sh", "-c", script]);
        command.env("PATH", format!("{}:{}:/usr/bin:/bin", agents.display(), binaries().display()));
        command.envs(
            ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"].map(|key| (key, "dummy")),
        );
        command.envs(
            ["ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"]
                .map(|key| (key, &self.url)),
        );
        command
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .envs([("GEMINI_MODEL", "gemini-2.5-flash"), ("LLM_MODEL", "gpt-4o-mini")])
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command
    }

    pub fn run(&self, script: &str) -> Run {
        finish(self.command(script).spawn().unwrap())
    }

    /// Whether a request with `text` in one string comes before `has_ended`.
    fn receives(&self, text: &str, mut has_ended: impl FnMut() -> bool) -> bool {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(90) {
            let is_last_look = has_ended();
            match self.bodies.recv_timeout(Duration::from_millis(200)) {
                // Some of the programs trim the ends themselves.
                Ok(body) if holds(&body, text.trim()) => return true,
                Err(_) if is_last_look => break,
                _ => {}
            }
        }
        false
    }

    /// Runs `script` until `text` arrives, and gives its stderr.
    #[track_caller]
    pub fn assert_arrives(&self, script: &str, text: &str) -> String {
        let log = std::fs::File::create(self.sandbox.path("../stderr")).unwrap();
        let mut child = self.command(script).stderr(log).spawn().unwrap();
        let arrived = self.receives(text, || child.try_wait().unwrap().is_some());
        let _ = killpg(Pid::from_raw(child.id() as i32), Signal::SIGKILL);
        finish(child);
        let stderr = String::from_utf8_lossy(&self.sandbox.read("../stderr")).into_owned();
        let end = stderr.floor_char_boundary(2000);
        assert!(arrived, "{script}: {} bytes did not arrive: {}", text.len(), &stderr[..end]);
        stderr
    }
}

fn answer(mut stream: &TcpStream) -> Option<Value> {
    let mut reader = BufReader::new(stream);
    let head = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head: Vec<String> = head.collect();
    let length =
        |line: &String| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok();
    let mut body = vec![0; head.iter().filter_map(length).next_back().unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    // ollama sends no prompt until it has been told that the server and the model are there.
    let (status, reply) = match head.first()?.rsplit_once(' ')?.0 {
        "HEAD /" => ("200 OK", ""),
        "POST /api/show" => ("200 OK", r#"{"capabilities":["completion"]}"#),
        _ => ("400 Bad Request", r#"{"error":{"type":"invalid_request_error","message":"mock"}}"#),
    };
    let fields = format!(
        "content-type: application/json\r\ncontent-length: {}\r\nconnection: close",
        reply.len()
    );
    let _ = write!(stream, "HTTP/1.1 {status}\r\n{fields}\r\n\r\n{reply}");
    serde_json::from_slice(&body).ok()
}

fn holds(value: &Value, text: &str) -> bool {
    match value {
        Value::String(string) => string.contains(text),
        Value::Array(items) => items.iter().any(|item| holds(item, text)),
        Value::Object(fields) => fields.values().any(|field| holds(field, text)),
        _ => false,
    }
}

fn instructions(times: usize) -> String {
    std::fs::read_to_string(shared("samples/instructions.md")).unwrap().repeat(times)
}

#[track_caller]
fn launch(text: &str, start: &str, command: &str, route: &str) {
    let rig = Rig::new();
    rig.sandbox.write("text.md", text);
    let stderr = rig.assert_arrives(&format!("{start} -v -- {command}"), text);
    assert!(stderr.contains(&format!("ctx-launch: route: {route};")), "{command}: not {route}");
}

/// Inline, and by `route` when small or large, from a file and from a pipe, and with front matter.
fn delivers(command: &str, route: &str) {
    launch(&instructions(1), "ctx-launch -c text.md --via inline", command, "inline");
    for start in ["ctx-launch -c text.md", "cat text.md | ctx-launch"] {
        launch(&instructions(1), start, command, route);
        launch(&instructions(4), start, command, route);
    }
    launch("---\ntitle: front matter\n---\nBody.\n", "ctx-launch -c text.md", command, route);
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn claude() {
    delivers("claude --append-system-prompt {} -p hi", "file");
    delivers("claude --system-prompt {} -p hi", "file");
    delivers("claude -p {}", "stdin");
    let probing = "cat text.md | ctx-launch --probe --via file";
    launch(&instructions(1), probing, "claude --append-system-prompt {} -p hi", "file");
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn claude_in_a_terminal() {
    for flag in ["--append-system-prompt", "--system-prompt"] {
        let (rig, text) = (Rig::new(), instructions(4));
        rig.sandbox.write("text.md", &text);
        let terminal = Terminal::start(
            rig.command(&format!("cat text.md | ctx-launch -- claude {flag} {{}}")),
        );
        terminal.expect("❯");
        // Keys that come before it listens are dropped, so type until it sends.
        let mut keys = ["hi", "", "", "\r", "", ""].into_iter().cycle();
        assert!(rig.receives(&text, || {
            terminal.press(keys.next().unwrap());
            false
        }));
    }
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn codex() {
    delivers(&format!("{CODEX} {{}}"), "stdin");
    let command = format!("{CODEX} -c model_instructions_file={{file}} hi");
    launch(&instructions(4), "cat text.md | ctx-launch", &command, "file");
    launch(&"é".repeat(1 << 20), "ctx-launch -c text.md", &format!("{CODEX} {{}}"), "stdin");
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn gemini() {
    delivers("gemini -p {}", "stdin");
    let command = "env GEMINI_SYSTEM_MD={file} gemini -p hi";
    launch(&instructions(4), "cat text.md | ctx-launch", command, "file");
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn llm() {
    delivers("llm {}", "stdin");
    delivers("llm -s {} hi", "file");
    launch(&instructions(4), "echo hi | ctx-launch -c text.md", "llm {}", "file");
}

#[test]
#[ignore = "needs ../shared, git, the agent programs and a network namespace"]
fn a_codex_review_gets_large_instructions() {
    let start = "git init -q && ctx-launch -c text.md";
    launch(&instructions(4), start, "codex exec review {}", "stdin");
    launch(&instructions(4), start, "codex exec resume --last --yolo {}", "stdin");
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn gemini_takes_an_operand_behind_a_launcher() {
    launch(&instructions(4), "ctx-launch -c text.md", "nice gemini -y {}", "stdin");
}

/// Each refusal and warning stands for something that the program does when it is run directly.
#[test]
#[ignore = "needs the agent programs and a network namespace"]
fn what_the_profiles_guard_against_is_real() {
    let rig = Rig::new();
    rig.sandbox.write("notes.txt", "held back");
    rig.sandbox.write("fuzzy", "a@b.c, @NOTE");
    rig.assert_arrives("gemini <fuzzy", "held back");
    rig.run("ctx-launch -c fuzzy -- gemini").fails(125, &["'@NOTE' (for notes.txt)"]);
    rig.assert_arrives(r"sed 's/@/\\@/g' fuzzy | ctx-launch -- gemini", r"a\@b.c, \@NOTE");

    rig.sandbox.program("docker", "#!/bin/sh\necho image");
    let run = rig.run("seq 90000 | PATH=$PWD/../bin:$PATH gemini -s");
    assert!(run.stderr.contains("E2BIG"), "{}", run.stderr);

    let stderr = rig.assert_arrives("echo @notes.txt | ctx-launch -- claude -p {}", "held back");
    assert!(stderr.contains("warning: the text has '@notes.txt'"), "{stderr}");
    for text in ["@.env", "@.env:", "@.env#x", "。@.env"] {
        let held = format!("A=held back from {text}");
        rig.sandbox.write(".env", &held);
        rig.assert_arrives(&format!("echo '{text}' | claude -p"), &held);
        rig.run(&format!("echo '{text}' | ctx-launch -- claude -p")).fails(125, &["hidden"]);
    }
    assert!(rig.run("echo /cost | claude -p").text().contains("Total duration"));

    rig.sandbox.write("new", "New.");
    rig.assert_arrives("llm -s Old. --save t && llm -t t --sf new hi", "New.\n\nOld.");
}

#[test]
#[ignore = "needs the agent programs and a network namespace"]
fn llm_embeds_a_large_text() {
    let text = String::from_utf8(prose(200_000)).unwrap();
    launch(&text, "ctx-launch -c text.md", "llm embed -m 3-small -c {}", "stdin");
    launch(&text, "echo | ctx-launch -c text.md", "llm embed -m 3-small -c {}", "file");
}

#[test]
#[ignore = "needs ../shared, the agent programs and a network namespace"]
fn a_whole_pack_reaches_claude() {
    let rig = Rig::new();
    let (samples, source) = (shared("samples"), crate::common::project().join("src"));
    let sources = format!(
        "config={0}/config rules={0}/instructions.md src={1}",
        samples.display(),
        source.display()
    );
    let pack = format!("ctx-pack --toon --strip-key _comment {sources}");
    let run = rig.sandbox.sh(&format!("{pack} --stats | tee pack"));
    rig.assert_arrives(
        &format!("{pack} | ctx-launch -- claude --append-system-prompt {{}} -p hi"),
        &run.text(),
    );

    let section = |name: &str| rig.sandbox.run(&["ctx-pack", "pack", "--extract", name]).ok();
    assert_eq!(section("rules"), instructions(1));
    let (mut before, mut after) = (0, 0);
    for name in &crate::conformance::SAMPLES[..4] {
        assert!(section(name).starts_with("[TOON]\n"));
        before += std::fs::metadata(samples.join(name)).unwrap().len() as usize;
        after += section(name).len();
    }
    assert!(after * 4 <= before * 3, "{before} to {after}");
    let names = rig.sandbox.sh("ctx-pack --list pack").ok();
    assert!(names.contains("src/lib.rs") && !run.stderr.contains("skipped"));
    assert!(
        names.lines().chain(["total"]).all(|name| run.stderr.contains(&format!("%  {name}\n")))
    );
}
