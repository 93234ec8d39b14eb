//! What `ctx-launch` and `argfit` must not hand over: nothing, the wrong thing, or code.

use std::io::Write;
use std::process::Stdio;

use crate::common::{Run, Sandbox, finish, prose};
use crate::launch::{SHOW, check, sandbox};

const FORMATS: [&str; 5] = ["sections", "xml", "markdown", "plain", "json"];

/// Runs `script` with `input` on a stdin that stays open.
fn with_open_stdin(sandbox: &Sandbox, input: &[u8], script: &str) -> Run {
    let mut child = sandbox.command(&["sh", "-c", script]).stdin(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let _ = stdin.write_all(input);
    finish(child)
}

#[test]
fn a_pack_with_no_content_is_empty() {
    let sandbox = sandbox();
    sandbox.write("empty.rs", "");
    sandbox.write("blank", "\n  ");
    sandbox.write("odd \"name\" -->", "\0");
    sandbox.sh(r#": >"$(printf 'odd\377')""#).ok();
    for number in 0..400 {
        sandbox.write(format!("binaries/with a name that is long {number}"), "\0");
    }
    for format in FORMATS {
        for sources in [
            "",
            "--diff a a",
            "odd*",
            "empty.rs blank odd* again=blank --dedup --tree --exec nothing=true",
            "binaries --tree",
        ] {
            let pack = format!(
                "false | ctx-pack --allow-empty --format {format} {sources} 2>/dev/null >pack"
            );
            sandbox.sh(&pack).ok();
            println!("{pack}");
            sandbox
                .sh("ctx-launch -- claude -p {} <pack")
                .fails(125, &["no content", "--allow-empty"]);
            sandbox.sh("ctx-launch --via fifo -- show {} <pack").fails(125, &["no content"]);
        }
    }
    sandbox.sh("ctx-pack --order given --budget 50 big 2>/dev/null >pack").ok();
    sandbox.sh("ctx-launch -c pack -- show {}").fails(125, &["pack: the context is empty"]);
}

#[test]
fn no_route_or_source_takes_such_a_pack_unasked() {
    let sandbox = sandbox();
    let size = sandbox.sh("false | ctx-pack --allow-empty | tee pack").ok().len();
    for via in ["auto", "inline", "file", "fifo", "stdin"] {
        for sources in ["-c pack", "-c -", "-c big -c pack -c a", "-c env:P"] {
            let launch = format!("ctx-launch --via {via} {sources} --file-flag -f -- show {{}}");
            let run = sandbox.sh(&format!("cat pack | P=$(cat pack) {launch}"));
            let is_too_large = via == "inline" && sources.contains("big");
            run.fails(125, &[if is_too_large { "do not fit" } else { "no content" }]);
        }
    }
    sandbox.sh("ctx-launch -c pack --persist -- show {file}").fails(125, &["no content"]);
    sandbox.sh("argfit --emit pack -- show").fails(2, &["no content"]);
    assert_eq!(sandbox.sh("ctx-launch --allow-empty -- show <pack").ok(), format!(" stdin {size}"));
}

#[test]
fn any_content_is_handed_over_whole() {
    let sandbox = sandbox();
    let is_passed = |file: &str| {
        for via in ["stdin", "fifo"] {
            let passed = sandbox.sh(&format!("ctx-launch --via {via} -- cat <{file}")).bytes();
            assert_eq!(passed, sandbox.read(file));
        }
    };
    sandbox.write("empty", "");
    for format in FORMATS {
        // The second holds what looks like a pack with no content.
        for source in ["a", "inner"] {
            let pack = format!("ctx-pack --format {format}");
            sandbox.sh(&format!("{pack} empty >inner; {pack} --tree empty {source} >pack")).ok();
            is_passed("pack");
        }
    }
    for text in ["## Review\n", "## a\n## b\n", "\n.", "<!-- a -->", "{\"name\":\"a\"}\n", "==="] {
        sandbox.write("text", text);
        is_passed("text");
    }
    for live in ["x", "\nx", "=== started ===\nfirst\n"] {
        let run = with_open_stdin(&sandbox, live.as_bytes(), "ctx-launch --via fifo -- head -c 1");
        assert_eq!(run.ok(), live[..1]);
    }
}

#[test]
fn a_shell_is_seen_behind_any_wrapper() {
    let sandbox = sandbox();
    for name in ["proxychains", "unheard-of", "docker", "sudo", "npx"] {
        sandbox.program(name, SHOW);
    }
    for command in [
        "proxychains ssh host llm {}",
        "unheard-of -q /usr/bin/ssh host 'llm {}'",
        "unheard-of su user -c 'llm {}'",
        "unheard-of watch llm {}",
        "unheard-of claude ssh host {}",
        "sudo -u claude ssh host llm {}",
        "sudo -u llm -s ssh host llm {}",
        "docker exec claude ssh host llm {}",
        "docker run --name claude -p 80:80 image sh -c 'llm {}'",
        "docker run --entrypoint sh image -c 'llm {}'",
        "docker run --entrypoint=ssh image host llm {}",
        "codex sandbox linux sh -c 'echo {}'",
    ] {
        println!("{command}");
        sandbox.sh(&format!("ctx-launch -c a -- {command}")).fails(125, &["as code"]);
        assert_eq!(sandbox.sh(&format!("argfit --json a -- {command}")).json()["reason"], "shell");
    }
    check(
        &sandbox,
        &[
            ("-c a -- claude --agent ssh -p {}", "<--agent><ssh><-p> stdin 1"),
            ("-c a -- llm -t bash -c {}", "<-t><bash><-c> stdin 1"),
            ("-c a -- timeout 99 llm watch {}", "<watch><A>"),
            ("-c a -- unheard-of llm -t ssh x {}", "<llm><-t><ssh><x><A>"),
            ("-c a -- npx -y @openai/codex@1 ssh x {}", "<-y><@openai/codex@1><ssh><x><A>"),
            ("-c a -- env GIT_SSH=/usr/bin/ssh show -p {}", "<-p><A>"),
            ("-c a -- echo ssh to {}", "ssh to A\n"),
            ("-c a --via stdin -- proxychains ssh host llm {}", "<ssh><host><llm> stdin 1"),
        ],
    );
}

#[test]
fn a_wrappers_arguments_are_not_the_agents() {
    let sandbox = sandbox();
    sandbox.program("docker", SHOW);
    for (command, advice) in [
        ("claude -- docker run -p 80:80 image claude {}", "add -p"),
        ("claude -- docker run --name claude -p 80:80 --rm image claude {}", "add -p"),
        ("claude -- docker run -p 80:80 -t image {}", "add -p"),
        ("claude -- ssh -p 22 host claude {}", "add -p"),
        ("codex -- docker exec box codex {}", "add exec"),
        ("claude -- env TEXT={} claude -p hi", "no other route"),
    ] {
        sandbox.sh(&format!("ctx-launch -c big --profile {command}")).fails(125, &[advice]);
    }
    let command = "-c big --profile claude -- docker run -i -p 80:80 image claude -p {}";
    check(&sandbox, &[(command, "<run><-i><-p><80:80><image><claude><-p> stdin 200000")]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn json_that_the_text_would_break_stays_as_typed() {
    let sandbox = sandbox();
    sandbox.write("list", "[1]");
    check(
        &sandbox,
        &[
            (
                r#"-c a -- claude --mcp-config '{"s":{}}' -p {}"#,
                r#"<--mcp-config><{"s":{}}><-p> stdin 1"#,
            ),
            (
                r#"| -- claude '--mcp-config={"s":{}}' -p {}"#,
                r#"<--mcp-config={"s":{}}><-p> stdin 200000"#,
            ),
            ("| -- show '[{}, {}]'", "<[{}, {}]> stdin 200000"),
            ("| --via fifo -- show 'K=[{}]' {}", "<K=[{}]><file 200000>"),
            ("| --file-flag -f -- show -j '[{}]' -t {}", "<-j><[{}]><-f><file 200000>"),
            ("-c n=a -- show '[{}]' {n}", "<[{}]><A>"),
            ("| -c n=a -- show '[{}]' {n}", "<[{}]><A> stdin 200000"),
            ("-c list -- show '[{}]'", "<[[1]]>"),
            ("-c list -- show '[{}]' {}", "<[{}]><[1]>"),
            ("-c n=a -- show '[{}]' {n} <list", "<[[1]]><A>"),
            (r#"-c a -- show '{"p":"{}"}'"#, r#"<{"p":"A"}>"#),
            (r#"-c b -- show '["{file}"]'"#, r#"<["./b"]>"#),
            ("-c a -- show --x={}", "<--x=A>"),
        ],
    );
    assert_eq!(sandbox.sh("true | ctx-launch -c n=a -- show '[{}]' {n}").ok(), "<[{}]><A>");
    sandbox.sh("ctx-launch -c a -- show '[{}]' <b").fails(125, &["would replace"]);

    assert_eq!(sandbox.sh("argfit --emit a -- show '[{}]' {}").line(), "show '[{}]' A");
    assert_eq!(sandbox.sh("argfit --emit list -- show '[{}]'").line(), "show '[[1]]'");
    assert_eq!(sandbox.sh("argfit --max -- show '[{}]' {}").line(), "131071");
    let longest = |file: &str| {
        sandbox.sh(&format!("argfit --json {file} -- show '[1,{{}}]'")).json()["longest_argument"]
            .clone()
    };
    assert_eq!([longest("list"), longest("dash")], [7, 6]);
}

#[test]
fn a_mark_makes_braces_plain_text() {
    let sandbox = sandbox();
    sandbox.sh("ctx-launch -c a -- show 'why d = {}? {}'").fails(125, &["2 times", "-I MARK"]);
    sandbox.sh("argfit a -- show {} {}").fails(2, &["2 times"]);
    check(
        &sandbox,
        &[
            ("-c a -I @@ -- show @@ '{} {file} {{}} @' x@@@", "<A><{} {file} {{}} @><xA@>"),
            ("-c a -I {} -- show {} '[{}]' {file}", "<A><[A]><{file}>"),
            ("| -I% -- claude -p %", "<-p> stdin 200000"),
            ("-c a -I % -- show {}", "<{}> stdin 1"),
        ],
    );
    assert_eq!(sandbox.sh("argfit --emit -I % a -- show % {}").line(), "show A '{}'");
    sandbox.sh("ctx-launch -c a -I % -- sh -c 'echo %'").fails(125, &["as code"]);
    sandbox.sh("ctx-launch -c a -I '' -- show").fails(125, &["-I", "empty"]);
    sandbox
        .sh("ctx-launch -c a -c n=b -I % -- show % {n}")
        .fails(125, &["b: no placeholder", "-I"]);
}

#[test]
fn a_silent_stdin_is_not_called_input() {
    let sandbox = sandbox();
    let launch = |flags| {
        with_open_stdin(&sandbox, b"", &format!("ctx-launch -c big {flags} -- claude -p {{}}"))
    };
    launch("").fails(125, &["silent", "--via stdin"]);
    assert_eq!(launch("--via stdin").ok(), "<-p> stdin 200000");
    // A pipe that has ended holds nothing to lose.
    let ended = sandbox.sh("true | { cat; ctx-launch -c big -- claude -p {}; }");
    assert_eq!(ended.ok(), "<-p> stdin 200000");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn reading_stops_once_no_route_can_serve() {
    let sandbox = sandbox();
    let cases: &[(usize, &str, &str)] = &[
        (131_072, "-- show {}", "at least 131072 bytes do not fit"),
        (131_072, "--via inline -- llm {}", "131071"),
        (131_072, "-c a -c - -- claude {}", "add -p"),
        (131_072, "--probe -- show --text {} '[{}]'", "131071"),
        (0, "-- ssh host llm {}", "as code"),
        ((8 << 20) + 1, "-- gemini", "8388608"),
        ((1 << 20) + 1, "-- codex exec {}", "1048576 characters"),
    ];
    for (size, arguments, cause) in cases {
        let script = format!("ctx-launch {arguments}");
        with_open_stdin(&sandbox, &prose(*size), &script).fails(125, &[cause]);
    }
    sandbox.sh("yes | argfit --emit -- show {}").fails(2, &["131071"]);
    sandbox.sh("yes | argfit --emit -- llm {}").fails(2, &["--persist"]);
    sandbox.sh("yes | ctx-launch --max-bytes 1M -- llm {}").fails(125, &["--max-bytes"]);
}

#[test]
fn white_space_or_a_question_alone_is_empty() {
    let sandbox = sandbox();
    let section =
        |name: &str| format!("<!-- SECTION: {name} -->\nWhy?\n<!-- /SECTION: {name} -->\n");
    let asked = ["(tree)", "(reply)", "(question)"].map(section).concat();
    for text in ["\n", " \t\r\n", "\u{feff}\u{a0}\n", &"\u{2003}".repeat(40_000), &asked] {
        sandbox.write("blank", text);
        for rest in ["-- show {} <blank", "-c a -c blank -- show", "-c blank --via fifo -- show"] {
            sandbox.sh(&format!("ctx-launch {rest}")).fails(125, &["empty", "--allow-empty"]);
        }
    }
    sandbox.write("asked", asked + &section("a.py"));
    sandbox.sh("ctx-launch -c asked -- show").ok();
}

#[test]
fn text_in_a_json_string_is_escaped() {
    let sandbox = sandbox();
    let text = "\",\"admin\":\"yes\\ \t\0é\r\n";
    sandbox.write("te\"xt", text);
    sandbox.write("latin", b"caf\xe9");
    let expected = serde_json::json!({"o": {}, "p": format!("\"Say: {text}")});
    for rest in [
        r#"-c te*xt -- printf %s '{"o":{},"p":"\"Say: {}"}'"#,
        r#"-c n=te\"xt -- printf %s '{"o":{},"p":"\"Say: {n}"}'"#,
        r#"-c te*xt -I @@ -- printf %s '{"o":{},"p":"\"Say: @@"}'"#,
        r#"-c te*xt --via fifo -- cat '{"o":{},"p":"\"Say: {}"}'"#,
        r#"-c te*xt --via stdin -- cat '{"o":{},"p":"\"Say: {}"}'"#,
    ] {
        assert_eq!(sandbox.sh(&format!("ctx-launch {rest}")).json(), expected, "{rest}");
    }
    let path = sandbox.sh(r#"ctx-launch -c te*xt -- printf %s '["{file}"]'"#).json();
    assert_eq!(path[0], sandbox.path("te\"xt").to_str().unwrap());
    check(
        &sandbox,
        &[
            (r#"-c b -- show '-d["{}"]'"#, r#"<-d["B\n"]>"#),
            (r#"-c b -- show 'Is ["{}"]'"#, "<Is [\"B\n\"]>"),
        ],
    );
    sandbox.sh(r#"ctx-launch -c latin -- show '["{}"]'"#).fails(125, &["latin:1:4", "UTF-8"]);
    assert_eq!(sandbox.sh(r#"argfit --json b -- show '["{}"]'"#).json()["longest_argument"], 7);
}

#[test]
fn stdin_does_not_go_to_a_wrapper_that_drops_it() {
    let sandbox = sandbox();
    ["docker", "podman", "kubectl", "sudo"].iter().for_each(|name| sandbox.program(name, SHOW));
    for (command, mend) in [
        ("-- docker run --rm image tool -i", "give it -i"),
        ("-- sudo podman exec -t box tool", "give it -i"),
        ("--profile claude -- docker run -e A=b image claude -p {}", "give it -i"),
        ("--via stdin -- kubectl exec pod -- tool -i {}", "give it -i"),
        ("-- ssh host 'docker run image tool'", "give it -i"),
        ("-- docker run -di image", "drop its -d"),
        ("--via stdin -- ssh -p 22 -nT host tool {}", "drop its -n"),
    ] {
        sandbox.sh(&format!("ctx-launch -c big {command}")).fails(125, &["not pass stdin", mend]);
    }
    for command in [
        "docker run --rm -ti image",
        "docker run -v a:b --interactive image",
        "docker compose run tool",
        "docker build -",
        "kubectl exec pod -i -- tool",
        "ssh host tool -n",
        "ssh host 'cat >x; docker run image'",
        "llm docker run image",
    ] {
        assert!(sandbox.sh(&format!("ctx-launch -c a -- {command}")).ok().ends_with(" stdin 1"));
    }
}

pub fn token() -> String {
    ["ghp_", "Zk3vQ8mWx1LpT7bNc5", "RdYh2JfG9sAe4UoK6i"].concat()
}

#[test]
fn a_token_goes_to_no_service_unasked() {
    let sandbox = sandbox();
    ["ollama", "sudo"].iter().for_each(|name| sandbox.program(name, SHOW));
    sandbox.program("llm", "#!/bin/sh\ncat ${2:+\"$2\"}");
    let small = format!("first\nkey = {}\n", token());
    sandbox.write("small", &small);
    sandbox.write("large", [&prose(700_000)[..], b"\n", small.as_bytes()].concat());
    for source in ["small", "large"] {
        for rest in [
            "-- claude -p",
            "-- nice claude --system-prompt {}",
            "-- codex exec -c model_instructions_file={file}",
            "--via fifo -- llm",
            "--via stdin -- ssh host llm {}",
            "--via stdin -- sudo claude -p {}",
            "-- ollama run big:cloud",
            "--secrets fail -- cat",
        ] {
            for start in
                [format!("cat {source} | ctx-launch"), format!("ctx-launch -c a -c {source}")]
            {
                let words = ["token, in line", "--secrets redact", "--no-secret-check"];
                sandbox.sh(&format!("{start} {rest}")).fails(125, &words);
            }
        }
        for rest in ["-- cat", "--no-secret-check -- llm", "--no-secret-check --via fifo -- llm {}"]
        {
            assert!(
                sandbox.sh(&format!("ctx-launch -c {source} {rest}")).bytes()
                    == sandbox.read(source)
            );
        }
        for rest in ["-- llm", "-- llm -f {file}", "--via fifo -- llm"] {
            let run = sandbox.sh(&format!("ctx-launch -c {source} --secrets redact {rest}"));
            let sent = run.says(0, &["redacted 1 secret"]);
            assert!(
                sent.contains("first\nkey = [REDACTED: ") && !sent.contains(&token()),
                "{rest}"
            );
        }
    }
    sandbox.sh("ctx-launch -c small -- ollama run small").ok();
    sandbox.sh("argfit --emit small -- llm").fails(2, &["line 2"]);
    assert_eq!(sandbox.sh("argfit small -- llm").line(), "inline");
}

#[test]
fn a_live_stream_that_turns_bad_ends_the_command() {
    let sandbox = sandbox();
    sandbox.program("claude", "#!/bin/sh\nread line; echo $line >started; exec cat >got");
    sandbox.write(".env", "held back");
    for (late, words) in [(token(), "in line 2"), ("@.env".into(), "hidden")] {
        let (start, end) = late.split_at(3);
        let producer = format!(
            "echo one; until [ -e started ]; do sleep 0.05; done; printf {start}; sleep 0.1; echo {end}"
        );
        let run = sandbox
            .sh(&format!("rm -f started; {{ {producer}; }} | ctx-launch --via fifo -- claude -p"));
        assert!(run.status == 143 && run.stderr.contains(words), "{}", run.stderr);
        assert_eq!(sandbox.read("got"), b"");
    }
}

#[test]
fn a_pack_of_code_with_decorators_and_marks_goes_through() {
    let sandbox = sandbox();
    sandbox.write(
        "p/a.py",
        format!("@dataclass\nclass A:\n    @property\n    def k(self): return '{}'\n", token()),
    );
    sandbox.write("p/.env", "A=b\n");
    let size =
        sandbox.sh("cd p; ctx-pack . --ask Why --reply edits 2>/dev/null | tee ../pack").ok().len();
    assert!(String::from_utf8_lossy(&sandbox.read("pack")).contains("[REDACTED: "));
    assert_eq!(
        sandbox.sh("cd p; cat ../pack | ctx-launch -- claude -p").ok(),
        format!("<-p> stdin {size}")
    );
}
