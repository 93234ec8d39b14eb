//! Profiles, against stand-ins for the programs.

use serde_json::json;

use crate::common::{Sandbox, prose};
use crate::launch::{SHOW, check};

/// Shows what follows its own options, as a package runner would start it.
const RUNNER: &str = "#!/bin/sh\nwhile :; do case $1 in --from) shift 2 ;; -*) shift ;; *) break ;; esac; done\nshift; exec show \"$@\"";
const OWN: &str = "../home/.config/ctxpipe/profiles.toml";

fn sandbox() -> Sandbox {
    let sandbox = crate::launch::sandbox();
    let programs =
        "opencode copilot pi aider crush aichat sgpt ollama llama-cli sudo python3 docker";
    programs.split(' ').for_each(|name| sandbox.program(name, SHOW));
    sandbox.program("qwen", format!("{SHOW}[ -z \"$QWEN_SYSTEM_MD\" ] || printf ' system %s' \"$(size <\"$QWEN_SYSTEM_MD\")\""));
    sandbox.program("npx", RUNNER);
    sandbox.program("uvx", RUNNER);
    sandbox.write("badge", "![badge](ci.svg)\n");
    sandbox.write("slash", "/help me");
    sandbox
}

#[track_caller]
fn refuses(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (arguments, words) in cases {
        println!("{arguments}");
        sandbox.sh(&format!("ctx-launch {arguments}")).fails(125, &[words]);
    }
}

#[track_caller]
fn warns(sandbox: &Sandbox, arguments: &str, words: &str, shown: &str) {
    let run = sandbox.sh(&format!("ctx-launch {arguments}"));
    let here = sandbox.path("").display().to_string();
    assert_eq!(run.says(0, &["warning", words]).replace(&here, "./"), shown);
}

#[test]
fn each_program_has_a_route_for_large_text() {
    check(
        &sandbox(),
        &[
            ("| -- opencode run -c {}", "<run><-c> stdin 200000"),
            ("| -- qwen -y {}", "<-y> stdin 200000"),
            ("| -- qwen -p {}", " stdin 200000"),
            ("| -- qwen --system-prompt {} hi", "<hi> system 200000"),
            ("| -- nice qwen --system-prompt=x{} hi", "<hi> system 200001"),
            ("| -- copilot -p {} -s", "<-s> stdin 200000"),
            ("| -- pi -p {}", "<-p> stdin 200000"),
            ("| -- pi --system-prompt {} hi", "<--system-prompt><file 200000><hi>"),
            ("| -- aider -m {} x.py", "<--message-file><file 200000><x.py>"),
            ("| -- crush run -q {}", "<run><-q> stdin 200000"),
            ("| -- aichat -S {}", "<-S> stdin 200000"),
            ("| -- sgpt --code {}", "<--code> stdin 200000"),
            ("| -- ollama run --think m {}", "<run><--think><m> stdin 200000"),
            ("| -- llama-cli -p {}", "<--no-escape><-f><file 200000>"),
            ("| -- llama-cli -sys {} --no-escape", "<-sysf><file 200000><--no-escape>"),
            ("| -- codex exec review {}", "<exec><review><-> stdin 200000"),
            ("| -- codex exec resume --last {}", "<exec><resume><--last> stdin 200000"),
            ("| -- codex exec -m review --yolo {}", "<exec><-m><review><--yolo> stdin 200000"),
            ("| -- llm embed -c {}", "<embed> stdin 200000"),
            ("| -- llm -c {}", "<-c> stdin 200000"),
        ],
    );
}

#[test]
fn small_text_moves_where_an_argument_would_change_it() {
    let sandbox = sandbox();
    sandbox.write("at", "@a");
    sandbox.write("name", "b");
    check(
        &sandbox,
        &[
            ("-c a -- opencode run 'Review: {}'", "<run> stdin 9"),
            ("-c at -- pi -p {}", "<-p> stdin 2"),
            ("-c at -- pi 'x {}'", "<x @a>"),
            ("-c name -- pi --system-prompt {}", "<--system-prompt><./name>"),
            ("-c a --via inline -- pi --system-prompt {}", "<--system-prompt><A>"),
            ("-c a -- llama-cli -p {}", "<--no-escape><-f><./a>"),
            ("-c dash -- aider -m {}", "<--message-file><./dash>"),
            ("-c dash -- copilot -p {}", " stdin 3"),
        ],
    );
    refuses(&sandbox, &[("-c a -- opencode run {} <b", "would lose")]);
    assert_eq!(sandbox.sh("argfit --json a -- opencode run").json()["reason"], "profile");
}

#[test]
fn aider_never_gets_text_that_it_would_run() {
    let sandbox = sandbox();
    sandbox.write("large", [b"!", &prose(200_000)[..]].concat());
    sandbox.write("late", format!("\u{feff}{}!x", " \n".repeat(20_000)));
    for source in ["badge", "large", "late", "slash"] {
        for rest in [
            "-- aider -m {}",
            "-- aider --message={}",
            "-- aider -vm {}",
            "-- aider -f {file}",
            "-- aider --message-f={file}",
            "--via file -- aider -m {}",
            "--via fifo -- aider -m {}",
            "--via fifo --allow-empty -- aider --message-file {file}",
            "--file-flag --message-file -- aider -m {}",
            "--allow-empty --text e= -- aider -m ' {e}{}'",
            "-- env AIDER_MESSAGE_FILE={file} aider",
            "-- uvx --from aider-chat aider -m {}",
            "-- sudo -u me aider -f {file}",
            "-- python3 -m aider -f {file}",
            "-- sh -c 'aider --message-file={file}'",
            "--via file -- sh -c 'aider -f \"$1\"' sh {}",
        ] {
            let script = format!("cat {source} | ctx-launch {rest}");
            let run = sandbox.sh(&script);
            let says = |words| run.stderr.contains(words);
            let is_too_large = source == "large" && says("do not fit");
            assert!(says("the text starts with") || is_too_large, "{script}: {}", run.stderr);
            run.fails(125, &[]);
        }
    }
    refuses(
        &sandbox,
        &[
            ("-c badge --via inline -- aider -m {}", "'Text: {}'"),
            ("-c badge -- env AIDER_MESSAGE={} aider", "starts with '!'"),
            ("-c badge -- docker run image aider -m {}", "starts with '!'"),
            ("-c badge -- sh -c 'cd x && aider -m \"$1\"' sh {}", "starts with '!'"),
            ("-c a -- aider", "stdin"),
            ("-c a --via stdin -- aider -m {}", "stdin"),
            ("-c a --via fifo -- sudo aider", "stdin"),
        ],
    );
    check(
        &sandbox,
        &[
            ("-c badge -- aider -m 'Text: {}'", "<--message-file><file 23>"),
            ("-c a -- aider -m '/ask {}'", "<--message-file><file 6>"),
            ("-c badge -- aider --read {file}", "<--read><./badge>"),
            ("-c badge -- echo aider {}", "aider ![badge](ci.svg)\n\n"),
        ],
    );
    assert_eq!(sandbox.sh("argfit badge -- aider -m").status, 1);
    sandbox.sh("argfit --emit badge -- aider -m").fails(2, &["starts with '!'"]);
}

#[test]
fn a_slash_is_refused_only_where_it_could_name_a_command() {
    let sandbox = sandbox();
    for command in ["claude -p {}", "gemini -p {}", "qwen {}", "pi -p {}", "qwen"] {
        refuses(&sandbox, &[(&format!("-c slash -- {command}"), "starts with '/help'")]);
        for text in ["/* c */", "// c", "/usr/bin/x: failed", "a /help"] {
            sandbox.sh(&format!("ctx-launch --text '={text}' -- {command}")).ok();
        }
    }
    check(
        &sandbox,
        &[("-c slash -- claude --system-prompt {}", "<--system-prompt-file><./slash>")],
    );
}

#[test]
fn a_mention_of_a_file_is_refused_or_told() {
    let sandbox = sandbox();
    for name in ["src/Notes.txt", "out/ignored.txt", ".git/HEAD", "two words"] {
        sandbox.write(name, "held back");
    }
    sandbox.write(".gitignore", "out\n");
    let launch = |text: &str, command: &str| {
        sandbox.write("text", [&prose(300_000), text.as_bytes()].concat());
        sandbox.sh(&format!("ctx-launch -c text -- {command}"))
    };
    for text in
        ["x@src/Notes.txt.", "(@src)", "@src/Notes.txt:12", r"@two\ words", "@\"two words\""]
    {
        launch(text, "gemini -p {}").fails(125, &["a file to attach", "backslash"]);
        launch(text, "qwen").fails(125, &["a file to attach"]);
    }
    launch("@note", "gemini").fails(125, &["'@note' (for src/Notes.txt)"]);
    for text in [r"\@src", "@@ -1 +1 @@", "me@example.org", "@ignored", "@HEAD", "'@/'", "@sr"] {
        launch(text, "gemini -p {}").ok();
    }
    launch("@src", "env GEMINI_SYSTEM_MD={file} gemini -p hi").ok();
    launch("@note", "qwen {}").says(0, &["warning", "'@'"]);
    launch(" @src", "claude -p {}").says(0, &["warning", "'@src'"]);
    launch("x@src", "claude -p {}").ok();
    sandbox.sh("echo @note | cat big - | ctx-launch --via fifo -- gemini").fails(125, &["@note"]);
}

#[test]
fn a_mention_of_a_private_file_is_refused() {
    let sandbox = sandbox();
    for name in
        [".env", "../home/.ssh/config", "out/x.log", "notes", "prod.env", "cache/x", ".git/HEAD"]
    {
        sandbox.write(name, "held back");
    }
    sandbox.write("settings.py", crate::handover::token());
    sandbox.sh("printf 'out\ncache\n' >.gitignore; echo notes >.ctxignore; ln -s .env link").ok();
    for (text, why) in [
        ("@.env", "hidden"),
        ("see @./.env:", "hidden"),
        ("é\u{a0}@.env#L1", "hidden"),
        ("@\".env\"", "hidden"),
        ("@link", "hidden"),
        ("@~/.ssh/config", "hidden"),
        ("@a @out/x.log.", "ignored"),
        ("@notes", "ignored"),
        ("@prod.env", "credentials"),
        ("@settings.py", "credentials"),
    ] {
        sandbox.write("text", text);
        for command in
            ["claude -p {}", "claude -p", "sudo claude -p {}", "sh -c 'gemini -p \"$1\"' sh {}"]
        {
            refuses(&sandbox, &[(&format!("-c text -- {command}"), why)]);
        }
    }
    for text in ["@property\n@app.route('/')", r"\@.env", "me@.env", "@.missing", "@ .env"] {
        sandbox.write("text", text);
        sandbox.sh("ctx-launch -c text -- claude -p").ok();
    }
    warns(&sandbox, "--text =@cache -- claude -p", "'@cache'", "<-p> stdin 6");
    check(
        &sandbox,
        &[("--text =@.env -- claude --system-prompt {}", "<--system-prompt-file><file 5>")],
    );
}

#[test]
fn a_route_that_would_lose_or_change_the_text_is_closed() {
    let sandbox = sandbox();
    sandbox.write("mark", [&prose(300_000)[..], b"x__sgpt__eof__y"].concat());
    refuses(
        &sandbox,
        &[
            ("-c mark -- sgpt {}", "'__sgpt__eof__'"),
            ("-c mark -- sgpt hi", "'__sgpt__eof__'"),
            ("-c mark --via stdin -- sgpt {}", "'__sgpt__eof__'"),
            ("-c big -- gemini -s -p {}", "drop -s"),
            ("-c big -- qwen --sandbox=true", "drop --sandbox"),
            ("-c big -- llm -t t -s {}", "drop -t"),
            ("-c big -- llm -s {} --save=x", "drop --save"),
            ("-c big -- llm -t t {} <a", "would lose"),
            ("-c a -- copilot -p hi", "drop -p"),
            ("-c a --via file -- claude -p {}", "get a path"),
            ("-c a --via fifo -- copilot -p {}", "-p takes text"),
            ("-c a -- codex exec review --uncommitted", "add -"),
            ("-c a -- llama-cli", "stdin"),
            ("-c big -- opencode --agent run {}", "no other route"),
            ("-c big -- opencode run hi -f {file}", "at most 51200 bytes"),
            ("-c a -- aichat hi -f {file}", "put -f first"),
            ("-- aider --read {file} <a", "--persist"),
            ("-c big -- env -i qwen --system-prompt {}", "env QWEN_SYSTEM_MD={file}"),
            ("-c big --profile qwen -- sudo qwen --system-prompt {}", "QWEN_SYSTEM_MD"),
        ],
    );
    check(
        &sandbox,
        &[
            ("--text =__sgpt__eof__ -- sgpt {}", "<__sgpt__eof__>"),
            ("-c a -- gemini -s", "<-s> stdin 1"),
            ("-c big -- llm -t t --sf {file}", "<-t><t><--sf><./big>"),
            ("-c a -- codex exec review -", "<exec><review><-> stdin 1"),
            ("-c a -- aichat -f {file} hi", "<-f><./a><hi>"),
        ],
    );
    assert!(
        sandbox.sh("ctx-launch --persist -- aider --read {file} <a").ok().contains(".ctx/cache")
    );
}

#[test]
fn a_route_that_changes_the_meaning_says_so() {
    let sandbox = sandbox();
    for (arguments, words, shown) in [
        ("-c big -- crush run hi {}", "before its other", "<run><hi> stdin 200000"),
        ("-c big -- ollama run m hi {}", "before its other", "<run><m><hi> stdin 200000"),
        ("-c a -- opencode run {} hi", "after its other", "<run><hi> stdin 1"),
        ("-c big -- pi -p {} hi", "together", "<-p><hi> stdin 200000"),
        ("-c big -- pi {}", "<file>", "<@./big>"),
        ("-c big -- aichat hi {} <a", "heading", "<-f><./big><hi> stdin 1"),
        ("-c big -- gemini {}", "no session", " stdin 200000"),
        ("-c a -- opencode run -f {file}", "numbers", "<run><-f><./a>"),
    ] {
        warns(&sandbox, arguments, words, shown);
    }
    check(
        &sandbox,
        &[
            ("-c big -- crush run -m m {} hi", "<run><-m><m><hi> stdin 200000"),
            ("-c a -- claude -p {file}", "<-p><./a>"),
        ],
    );
}

#[test]
fn the_program_is_found_behind_launchers() {
    let sandbox = sandbox();
    for launcher in [
        "env -u claude A=b llm",
        "timeout -s KILL -k5 60 llm",
        "nice -n 5 timeout 1m env -- ../bin/llm",
        "uvx llm@latest",
        "uvx --from llm==0.36 llm",
    ] {
        check(&sandbox, &[(&format!("| -- {launcher} -s {{}}"), "<--sf><file 200000>")]);
    }
    check(
        &sandbox,
        &[
            ("| -- npx -y @anthropic-ai/claude-code@2 -p {}", "<-p> stdin 200000"),
            ("| -- npx opencode-ai run {}", "<run> stdin 200000"),
            ("| -- uvx aider-chat==0.86.2 -m {}", "<--message-file><file 200000>"),
        ],
    );
    for other in ["env show llm", "env -u llm show", "sudo llm", "timeout 5"] {
        refuses(&sandbox, &[(&format!("-c big -- {other} -s {{}}"), "no other route")]);
    }
}

#[test]
fn a_probe_asks_the_program_and_runs_no_script() {
    let sandbox = sandbox();
    sandbox.write("help", "--system-prompt-file");
    let probed = "| --probe -- timeout 60 claude --system-prompt {}";
    check(&sandbox, &[(probed, "<--system-prompt-file><file 200000>")]);
    sandbox.sh("ctx-launch -c big --probe -- sh -c 'touch ran; claude' sh {}").fails(125, &[]);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn a_profiles_file_counts_only_when_it_is_named() {
    let sandbox = sandbox();
    let profile = |twin: &str| {
        format!(
            "[[show.argument]]\nflags = ['-t']\nroutes = [{{ via = 'file', flag = '{twin}' }}]\n"
        )
    };
    for name in ["profiles.toml", ".ctx/profiles.toml"] {
        sandbox.write(name, profile("--in=@{file}") + "[claude]\nrefuse = []\n");
    }
    refuses(&sandbox, &[("-c big -- show -t {}", "no other route")]);
    sandbox.write(OWN, profile("--own"));
    check(
        &sandbox,
        &[
            ("-c big -- nice show -t {}", "<--own><./big>"),
            ("-c big --profiles profiles.toml -- show -t={}", "<--in=@./big>"),
            ("-c slash --profiles profiles.toml -- claude {}", "</help me>"),
        ],
    );
    refuses(&sandbox, &[("-c a --profiles none -- show", "none: No such file")]);
    refuses(&sandbox, &[("-c a --profiles - -- show", "regular file")]);
    for (toml, words) in [
        ("refuse = ['a*b']", "only at its ends"),
        ("refuse = ['']", "from 1 to"),
        ("warn = ['*{file}*']", "plain text next"),
        ("argument = [{ routes = [{ via = 'file' }] }]", "needs `flag`"),
        ("argument = [{ routes = [{ via = 'env', variable = 'a b' }] }]", "`variable`"),
    ] {
        sandbox.write("bad.toml", format!("[x]\n{toml}"));
        sandbox
            .sh("ctx-launch -c a --profiles bad.toml -- show")
            .fails(125, &["bad.toml:2:", words]);
    }
}

#[test]
fn a_literal_source_is_text_and_keeps_its_place() {
    let sandbox = sandbox();
    check(
        &sandbox,
        &[
            ("--text 'q=a={} {file}' -c a -- show {q} {}", "<a={} {file}><A>"),
            ("--text =a -c b --text =env:X -- show {}", "<a\n\nB\n\n\nenv:X>"),
            ("| --text q=why -- llm '{q} {}'", " stdin 200004"),
            ("--text q=why -- show {q} <b", "<why> stdin 2"),
        ],
    );
    refuses(
        &sandbox,
        &[
            ("--text why -- show {}", "NAME=TEXT"),
            ("--text 'a b=c' -- show {}", "NAME=TEXT"),
            ("--text file=x -- show {}", "taken"),
            ("--text q= -- show {q}", "--allow-empty"),
            ("--text q=x -c a -- show {}", "add {q}"),
        ],
    );
}

#[test]
fn the_plan_is_there_for_programs() {
    let sandbox = sandbox();
    let long = String::from_utf8(prose(5000)).unwrap() + "@";
    sandbox.write("long", &long);
    let run = sandbox
        .sh("ctx-launch --dry-run --json -c s=big -c long -- qwen --system-prompt {s} {} <a");
    let plan = run.json();
    assert_eq!(
        plan,
        json!({
            "profile": "qwen",
            "routes": ["file", "inline"],
            "command": ["qwen", long],
            "environment": {"QWEN_SYSTEM_MD": sandbox.path("big")},
            "stdin": false,
            "exact": true,
            "warnings": [run.stderr.strip_prefix("ctx-launch: warning: ").unwrap().trim_end()],
        })
    );
    let plan = sandbox.pipe(b"\xff", &["ctx-launch", "--dry-run", "--json", "show", "{}"]).json();
    assert_eq!((&plan["exact"], &plan["profile"]), (&json!(false), &json!(null)));
    refuses(&sandbox, &[("--json -c a -- show", "--dry-run")]);
    let emitted = "argfit --emit big -- qwen --system-prompt {} hi | sh";
    assert_eq!(sandbox.sh(emitted).ok(), "<hi> system 200000");
}
