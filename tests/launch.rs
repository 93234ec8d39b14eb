//! How `ctx-launch` decides. `routes` checks the bytes that arrive.

use nix::sys::signal::Signal;

use crate::common::terminal::Terminal;
use crate::common::{Sandbox, eventually, finish, prose, signal};

/// Prints its arguments and stdin, with large text and in-memory files told by their size.
pub const SHOW: &str = r#"#!/bin/sh
if [ "$1" = --help ]; then echo probed >>probes; cat help 2>/dev/null; exit; fi
size() { wc -c | tr -d ' '; }
for word; do
    case $word in
    /proc/*/fd/* | /*/ctx-launch-*) printf '<file %s>' "$(size <"$word")" ;;
    -*=/proc/* | -*=/*/ctx-launch-*) printf '<%s=file %s>' "${word%%=*}" "$(size <"${word#*=}")" ;;
    *) if [ ${#word} -gt 999 ]; then printf '<text %s>' ${#word}; else printf '<%s>' "$word"; fi ;;
    esac
done
n=$(size); [ "$n" = 0 ] || printf ' stdin %s' "$n"
"#;

pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["show", "claude", "codex", "gemini", "llm", "ssh", "su"] {
        sandbox.program(name, SHOW);
    }
    sandbox.write("a", "A");
    sandbox.write("b", "B\n");
    sandbox.write("dash", "---");
    sandbox.write("big", prose(200_000));
    sandbox
}

/// Each case is what follows `ctx-launch`, with `big` on a pipe where it starts with `|`.
#[track_caller]
pub fn check(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (arguments, expected) in cases {
        let script = match arguments.strip_prefix('|') {
            Some(arguments) => format!("cat big | ctx-launch {arguments}"),
            None => format!("ctx-launch {arguments}"),
        };
        let here = sandbox.path("").display().to_string();
        assert_eq!(sandbox.sh(&script).ok().replace(&here, "./"), *expected, "{script}");
    }
}

#[test]
fn placeholders_expand() {
    let sandbox = sandbox();
    sandbox.write("braces", "{} {file} {x}");
    sandbox.write("x=a", "a path wins");
    check(
        &sandbox,
        &[
            ("-c n=a -- show {n} 'x{n}y{n}' ''", "<A><xAyA><>"),
            ("-c a -c b -c a -- show {}", "<A\n\nB\n\n\nA>"),
            ("-c one=a -c two=b -- show {two} {one.file}", "<B\n><./a>"),
            ("-c a -- show {{}} {x} '{\"k\":{}' { {file", "<{}><{x}><{\"k\":A><{><{file>"),
            ("-c braces -c x=b -- show {} {x}", "<{} {file} {x}><B\n>"),
            ("-c x=a -- show {}", "<a path wins>"),
            ("-c n=a -- show {n} {} <b", "<A><B\n>"),
            ("-c a -c n=b -- show {{}}", "<{}> stdin 5"),
            ("| -- show", " stdin 200000"),
            ("-c a show {}", "<A>"),
        ],
    );
    assert_eq!(sandbox.sh("V='v v' ctx-launch -c env:V -c n=env:V -- show {}{n}").ok(), "<v vv v>");
}

#[test]
fn profiles_reroute_and_keep_the_meaning() {
    check(
        &sandbox(),
        &[
            (
                "-c a -- claude --append-system-prompt {} -p hi",
                "<--append-system-prompt-file><./a><-p><hi>",
            ),
            (
                "| -- claude --append-system-prompt {} -p hi",
                "<--append-system-prompt-file><file 200000><-p><hi>",
            ),
            ("-c big -- claude --system-prompt {}", "<--system-prompt-file><./big>"),
            ("| -- claude '--system-prompt=Be: {}'", "<--system-prompt-file=file 200004>"),
            ("| -- claude -p 'Review: {}' --model m", "<-p><--model><m> stdin 200008"),
            ("-c dash -- claude -p --verbose {}", "<-p><--verbose> stdin 3"),
            (
                "-c dash --via inline -- claude --append-system-prompt {}",
                "<--append-system-prompt><--->",
            ),
            ("| -- codex exec --json {}", "<exec><--json> stdin 200000"),
            ("| -- gemini -m m -p {}", "<-m><m> stdin 200000"),
            ("| -- gemini --prompt={}", " stdin 200000"),
            ("| -- llm -s {} hi", "<--sf><file 200000><hi>"),
            ("| -- llm -s{} hi", "<--sf><file 200000><hi>"),
            ("| -- llm {}", " stdin 200000"),
            ("-c big -- llm -- {} <a", "<-f><./big><--> stdin 1"),
            ("| -c s=big -- llm -s {s} {}", "<--sf><./big> stdin 200000"),
            ("| --profile llm -- env X=1 show -s {}", "<--sf><file 200000>"),
            ("| -- ../bin/llm -s {}", "<--sf><file 200000>"),
        ],
    );
}

#[test]
fn small_text_stays_out_of_ps_where_a_route_means_the_same() {
    let sandbox = sandbox();
    sandbox.program("sudo", SHOW);
    sandbox.write("crlf", "a\r\nb");
    check(
        &sandbox,
        &[
            ("-c a -- claude -p 'Review: {}'", "<-p> stdin 9"),
            ("-- nice claude --system-prompt {} <a", "<--system-prompt-file><file 1>"),
            ("-c a -- codex exec {}", "<exec> stdin 1"),
            ("-c a -- gemini -p {}", " stdin 1"),
            ("-c a -c s=b -- llm -s {s} {} -o seed 1", "<--sf><./b><-o><seed><1> stdin 1"),
            // Each of these would mean something else, lose input, or not arrive.
            ("-c a -- claude {}", "<A>"),
            ("-c a -- gemini {}", "<A>"),
            ("-c a -- claude -p {} <b", "<-p><A> stdin 2"),
            ("-c a -- claude --bg --system-prompt {}", "<--bg><--system-prompt><A>"),
            ("-c a -- llm templates show {}", "<templates><show><A>"),
            ("-c a -- llm cmd -s {}", "<cmd><-s><A>"),
            ("-c a -- llm -t t -s {}", "<-t><t><-s><A>"),
            ("-c crlf -- llm -s {}", "<-s><a\r\nb>"),
            ("-c a --profile llm -- sudo llm -s {}", "<llm><-s><A>"),
            ("-c a --probe -- claude --system-prompt {}", "<--system-prompt><A>"),
            ("-c a --via inline -- claude -p {}", "<-p><A>"),
        ],
    );
    assert_eq!(sandbox.sh("argfit a -- claude -p {}").line(), "inline");
    assert_eq!(sandbox.sh("argfit --emit a -- claude -p {}").line(), "claude -p A");
}

#[test]
fn routes_can_be_asked_for() {
    check(
        &sandbox(),
        &[
            ("| --file-flag --in -- show --text {} x", "<--in><file 200000><x>"),
            ("| --file-flag -f -- show {}", "<-f><file 200000>"),
            ("-c a --file-flag --in -- show --text {}", "<--text><A>"),
            (
                "-c s=big -c u=a --file-flag --s-file -- show --s {s} --u {u}",
                "<--s-file><./big><--u><A>",
            ),
            (
                "-c s=big -c big --file-flag -y --file-flag -s=-x -- show -s {s} -u {}",
                "<-x><./big><-y><./big>",
            ),
            ("-c a -I {} --via file -- show --text {} --t={}x", "<--text><./a><--t=file 2>"),
            ("-c a --via file -- llm {}", "<-f><./a>"),
            ("| --via fifo -- claude --system-prompt 'x{}'", "<--system-prompt-file><file 200001>"),
            ("| --via fifo -- show", " stdin 200000"),
            ("-c a -c b --via fifo -- show {file}", "<file 5>"),
            ("-c a --via stdin -- show --text {} x <b", "<--text><x> stdin 1"),
            ("-c a --via stdin -- gemini -p {}", " stdin 1"),
            ("-c a --private -- llm -s {} hi", "<--sf><./a><hi>"),
            ("-c a --private -- claude -p {}", "<-p> stdin 1"),
        ],
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn the_largest_moves_first_until_the_rest_fit() {
    let sandbox = sandbox();
    for (name, size) in [("small", 30_000), ("middle", 70_000), ("large", 90_000)] {
        sandbox.write(name, prose(size));
    }
    let launch = |command: &str| {
        sandbox
            .sh(&format!("ulimit -s 512; ctx-launch -c s=small -c m=middle -c l=large {command}"))
    };
    let shown = launch("--file-flag -f -- show -t {s} -t {l} -t x{m}").ok();
    let large = sandbox.path("large");
    assert_eq!(shown, format!("<-t><text 30000><-f><{}><-t><text 70001>", large.display()));
    // The largest has no route, so the others make room.
    let shown = launch("--file-flag -t=-f -- show -t {s} -u {l} -t x{m}").ok();
    assert_eq!(shown, "<-t><text 30000><-u><text 90000><-f><file 70001>");
    launch("-- show {s} {m} {l}").fails(125, &["90000", "131072", "--file-flag"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn refusals_give_the_cause_and_the_way_out() {
    let sandbox = sandbox();
    sandbox.write("nul", "a\0b");
    sandbox.write("empty", "");
    let cases: &[(&str, &[&str])] = &[
        ("-c big -- show {}", &["200000", "131071", "--file-flag", "--via stdin"]),
        ("-c big --via inline -- llm {}", &["200000", "--via inline"]),
        ("-c big -- claude {}", &["add -p"]),
        ("-c big -- claude -p --model {}", &["no other route"]),
        ("-c big -- codex {}", &["add exec"]),
        ("-c big -- claude -p {} <a", &["would lose", "</dev/null"]),
        ("-c big -- show <a", &["would replace", "-c -"]),
        ("-c nul -- show {}", &["NUL"]),
        ("-c dash -- show --text {}", &["dash", "--flag={}"]),
        ("-c dash --via inline -- show {}", &["dash"]),
        ("-c a --private -- show {}", &["--private"]),
        ("-c a --private --via inline -- show {}", &["--private"]),
        ("-c a -c n=b -- show {}", &["b: no placeholder", "{n}"]),
        ("-c a -c n=b --via stdin -- show {} {n}", &["only one"]),
        ("-c a --via fifo -- show {} {file}", &["read once"]),
        ("-c a --via fifo --persist -- show {}", &["--persist"]),
        ("-c - -c /dev/stdin -- show {}", &["named twice"]),
        ("-c file=a -- show {file}", &["another name"]),
        ("-c a -- {}", &["name cannot be"]),
        ("-c x=a -c y=b --file-flag -f -- show -p {x} -q {y}", &["FLAG=-f"]),
        ("-c a --file-flag -x=-f -- show -p {}", &["names no flag"]),
        ("-c a --profile nope -- show {}", &["no such profile", "aider, claude, codex, copilot"]),
        ("-- show {}", &["stdin", "empty", "--allow-empty"]),
        ("-c a -c empty -- show {}", &["empty: the context is empty"]),
        ("-c empty --via fifo -- show {}", &["--allow-empty"]),
        ("-c env:UNSET -- show {}", &["UNSET: no such environment variable"]),
        ("-c missing -- show {}", &["ctx-launch: missing: No such file"]),
        ("-c . -- show {}", &["Is a directory", "ctx-pack"]),
        ("-c /dev/zero --max-bytes 5M -- show {file}", &["/dev/zero", "5242880", "--max-bytes"]),
        ("-c b --max-bytes 1 -- show {}", &["--max-bytes"]),
        ("--nonsense -- show", &["--nonsense"]),
    ];
    for (arguments, words) in cases {
        println!("{arguments}");
        sandbox.sh(&format!("ctx-launch {arguments}")).fails(125, words);
    }
    check(
        &sandbox,
        &[
            ("--allow-empty -- show {}", "<>"),
            ("--allow-empty --via fifo -- show {}", "<file 0>"),
            ("-c big --max-bytes 1 -- show {file}", "<./big>"),
        ],
    );
}

#[test]
fn input_on_stdin_is_never_lost_however_slow() {
    let sandbox = sandbox();
    sandbox.pipe("input", &["ctx-launch", "-c", "a", "--", "cat"]).fails(125, &["would replace"]);
    let mut silent = sandbox.command(&["ctx-launch", "-c", "a", "--", "cat"]);
    let mut child = silent.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _open = child.stdin.take();
    finish(child).fails(125, &["silent", "-c -", "</dev/null"]);
    sandbox.sh("{ sleep 0.3; echo late; } | ctx-launch -c a -- cat").fails(125, &["stdin"]);
    assert_eq!(sandbox.sh("ctx-launch -c big -- claude -p {} <&-").ok(), "<-p> stdin 200000");
    assert_eq!(sandbox.sh("echo hi | ctx-launch -c a -- show {}").ok(), "<A> stdin 3");
}

#[test]
fn a_programs_own_cap_is_kept() {
    let sandbox = sandbox();
    let launch = |text: String, command: &str| {
        sandbox.pipe(text, &["sh", "-c", &format!("ctx-launch {command}")])
    };
    assert_eq!(launch("x".repeat(8 << 20), "-- gemini -p {}").ok(), " stdin 8388608");
    for command in ["-- gemini -p {}", "-- gemini", "--via stdin -- gemini -p {}"] {
        launch("x".repeat((8 << 20) + 1), command).fails(125, &["8388608", "8388609"]);
    }
    assert_eq!(launch("é".repeat(1 << 20), "-- codex exec {}").ok(), "<exec> stdin 2097152");
    launch("é".repeat(1 << 20), "-- codex exec é{}").fails(125, &["1048576 characters"]);
}

#[test]
fn text_never_becomes_shell_code_unasked() {
    let sandbox = sandbox();
    sandbox.write("code", "; touch pwned");
    sandbox.write("x; touch pwned", "odd");
    for command in [
        "sh -c 'echo {}'",
        "sh -c {}",
        "/bin/sh -e -o nounset -ec -- 'echo {}'",
        "env X=1 nice sh -c 'echo {}'",
        "ssh host echo {}",
        "env ssh host 'echo {}'",
        "su user -c 'echo {}'",
        "su --command={} user",
    ] {
        sandbox.sh(&format!("ctx-launch -c code -- {command}")).fails(125, &["as code", "\"$1\""]);
    }
    check(
        &sandbox,
        &[
            ("-c code -- sh -c 'printf %s \"$1\"' sh {}", "; touch pwned"),
            ("-c code -- show ssh {}", "<ssh><; touch pwned>"),
            ("-c code --via file -- sh -c 'cat {}'", "; touch pwned"),
            ("-c code --via stdin -- sh -c 'cat {}'", "; touch pwned"),
            ("-c code --via stdin -- ssh host llm {}", "<host><llm> stdin 13"),
            ("-c code --profile claude -- ssh host claude -p {}", "<host><claude><-p> stdin 13"),
            ("-c 'x; touch pwned' -- sh -c 'cat {file}'", "odd"),
            ("-c a --via inline -- sh -c 'echo {}'", "A\n"),
        ],
    );
    assert!(!sandbox.path("pwned").exists());
}

#[test]
fn users_profiles_extend_the_built_in_ones() {
    let sandbox = sandbox();
    let profiles = "\u{feff}[[show.argument]]\r\nflags = ['--text']\r\n\
        routes = [{ via = 'file', flag = '--in', requires = ['--new'] }, { via = 'stdin', keep-flag = true }]\r\n\
        \r\n[[claude.argument]]\r\nflags = ['--agents']\r\nroutes = [{ via = 'file', flag = '--agents' }]\r\n";
    sandbox.write("../home/.config/ctxpipe/profiles.toml", profiles);
    check(
        &sandbox,
        &[
            ("| -- show --new --text {}", "<--new><--in><file 200000>"),
            ("| -- show --text {}", "<--text> stdin 200000"),
            (
                "| -I {} -- claude --agents {} --system-prompt {}",
                "<--agents><file 200000><--system-prompt-file><file 200000>",
            ),
        ],
    );
    sandbox.write("config/ctxpipe/profiles.toml", "[show]\nswitchs = []\n");
    let run = sandbox.sh("XDG_CONFIG_HOME=$PWD/config ctx-launch -c a -- show {}");
    run.fails(125, &["profiles.toml:2:1: unknown field `switchs`"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn probing_happens_only_when_asked_and_needed() {
    let sandbox = sandbox();
    check(&sandbox, &[("-c a --probe -- show --text {}", "<--text><A>")]);
    sandbox.sh("ctx-launch -c big -- show --text {}").fails(125, &[]);
    assert!(!sandbox.path("probes").exists());

    for help in ["  --text-file PATH", "as in: --text[-file], --other", "\x1b[1m--text-file\x1b[0m"]
    {
        sandbox.write("help", help);
        check(
            &sandbox,
            &[
                ("| --probe -- show --text {}", "<--text-file><file 200000>"),
                ("-c a --probe --via file -- show --text {}", "<--text-file><./a>"),
            ],
        );
    }
    sandbox.write("help", "--text-files --long--text-file");
    check(
        &sandbox,
        &[
            ("-c a --probe --via file -- show --text {}", "<--text><A>"),
            ("-c a --probe --via file -- claude --system-prompt {}", "<--system-prompt><A>"),
        ],
    );
    sandbox.sh("ctx-launch -c big --probe --via file -- show --text {}").fails(125, &["131071"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_probe_that_hangs_is_ended() {
    let sandbox = sandbox();
    sandbox.program("slow", "#!/bin/sh\n[ $1 = --help ] && echo --text-file && sleep 999\necho $1");
    assert_eq!(sandbox.sh("ctx-launch -c big --probe -- slow --text {}").line(), "--text-file");
    eventually("the probe ends", || sandbox.processes("sleep").is_empty());
}

#[test]
fn the_kernels_refusal_leads_to_the_next_route() {
    // The kernel reads this `#!` line, and we cannot.
    let sandbox = Sandbox::unprivileged();
    sandbox.program("hidden", "#!/bin/echo\n");
    let run = sandbox.sh("chmod 111 ../bin/hidden; ulimit -s 512
        yes | head -c $(argfit --margin 0 --max -- hidden --text {}) >text
        ctx-launch --margin 0 -c text --file-flag -f -- hidden --text {}");
    assert!(run.line().ends_with(&format!("hidden -f {}", sandbox.path("text").display())));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn it_becomes_the_command() {
    let sandbox = sandbox();
    for via in ["inline", "file", "fifo", "stdin"] {
        let child = sandbox
            .spawn(&format!("exec ctx-launch -c a --via {via} -- sh -c 'echo $$; exit 7' {{}}"));
        let pid = child.id();
        let run = finish(child);
        assert_eq!((run.status, run.text()), (7, format!("{pid}\n")));
    }
    for setup in ["", "trap '' PIPE HUP;"] {
        let signals = |before| {
            sandbox
                .sh(&format!("{setup} {before} grep -e ^SigIgn -e ^SigBlk /proc/self/status"))
                .ok()
        };
        assert_eq!(signals("ctx-launch -c a -c a --persist -- env X={file}"), signals(""));
    }
    let descriptors = |before| sandbox.sh(&format!("{before} ls /proc/self/fd <&-")).ok();
    assert_eq!(descriptors("ctx-launch -c a -- env X={}"), descriptors(""));
}

#[test]
fn a_command_that_cannot_start_ends_as_with_env() {
    let sandbox = sandbox();
    sandbox.program("crlf", "#!/bin/sh\r\necho\r\n");
    sandbox.program("junk", "\0\0\0\0");
    sandbox.program("bare", "echo \"$1\"");
    sandbox.sh("ctx-launch -c a -- nowhere {}").fails(127, &["nowhere: command not found"]);
    sandbox.sh("ctx-launch -c a -- ./b {}").fails(126, &["./b: Permission denied"]);
    sandbox.sh("ctx-launch -c a -- / {}").fails(126, &["Permission denied"]);
    sandbox.sh("ctx-launch -c a -- junk {}").fails(126, &["Exec format error"]);
    sandbox.sh("ctx-launch -c a -- crlf {}").fails(127, &["/bin/sh\\r", "CRLF"]);
    assert_eq!(sandbox.sh("ctx-launch -c a -- bare {}").line(), "A");
}

#[test]
fn the_in_memory_file_is_sealed_sized_and_rereadable() {
    let sandbox = sandbox();
    let script =
        r#"cmp big "$1" && cmp big "$1" && ! (echo x >>"$1") 2>/dev/null && stat -Lc '%s %a' "$1""#;
    let run = sandbox
        .sh(&format!("cat big | ctx-launch -- sh -c '{}' sh {{file}}", script.replace('\'', "\"")));
    assert_eq!(run.line(), "200000 600");
    assert_eq!(sandbox.sh("ctx-launch --dev-fd -- echo {file} <a").line(), "/dev/fd/400");
    assert_eq!(
        sandbox.sh("exec <a; ulimit -n 64; ctx-launch --dev-fd -- echo {file}").line(),
        "/dev/fd/48"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn nothing_is_left_however_the_command_ends() {
    let sandbox = sandbox();
    let before = sandbox.listing();
    for via in ["file", "fifo", "stdin"] {
        for (ending, status) in [("exit 0", 0), ("exit 3", 3), ("kill -9 $$", -9)] {
            let words = ["ctx-launch", "--via", via, "--", "sh", "-c", ending, "{}"];
            assert_eq!(sandbox.pipe(prose(3_000_000), &words).status, status);
        }
    }
    assert_eq!(sandbox.listing(), before);
    eventually("the feeders end", || sandbox.processes("ctx-launch").is_empty());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn the_feeder_holds_little_and_ends_with_its_reader() {
    let sandbox = sandbox();
    assert_eq!(sandbox.sh("yes | ctx-launch --via fifo -- head -n 2 {}").ok(), "y\ny\n");

    // A source that stays open and silent.
    let mut command = sandbox.command(&[
        "sh",
        "-c",
        "exec ctx-launch -c a -c - --allow-empty --via fifo -- env X={file} sleep 99 7<b",
    ]);
    let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let _source = child.stdin.take();
    eventually("the command runs", || sandbox.processes("sleep").len() == 1);
    let feeder = sandbox.processes("ctx-launch").pop().unwrap();
    let held = std::fs::read_dir(feeder.join("fd"))
        .unwrap()
        .map(|fd| fd.unwrap().path().read_link().unwrap());
    assert_eq!(
        held.filter(|target| target != "/dev/null").count(),
        4,
        "two sources, the pipe, stderr"
    );
    let children = format!("/proc/{0}/task/{0}/children", child.id());
    assert_eq!(std::fs::read_to_string(children).unwrap_or_default(), "");
    signal(child.id(), Signal::SIGKILL);
    finish(child);
    eventually("the feeder ends", || sandbox.processes("ctx-launch").is_empty());
}

#[test]
fn persist_uses_the_cache_and_falls_back() {
    let sandbox = sandbox();
    let path = sandbox.sh("cat big | ctx-launch --persist -- echo {file}").line();
    assert!(path.starts_with(sandbox.path(".ctx/cache").to_str().unwrap()), "{path}");
    assert_eq!(sandbox.read(&path), sandbox.read("big"));
    let own = sandbox.sh("ctx-launch --persist=dir -c big -- echo {file}").line();
    assert_eq!(own, sandbox.sh("ctx-hash --cache=dir big").line());
    let run = sandbox.sh("cat big | ctx-launch --persist=a/dir -- show {file}");
    assert_eq!(run.says(0, &["warning", "in-memory"]), "<file 200000>");
}

#[test]
fn dry_run_and_verbose_show_the_plan() {
    let sandbox = sandbox();
    sandbox.write("long", prose(5000));
    let before = sandbox.listing();
    let shown = sandbox.sh("ctx-launch --dry-run -c long -c s=big -- llm -s {s} {} <a").ok();
    let big = sandbox.path("big").display().to_string();
    let text = r"'This is line 0.\nThis is line 1.\nThis is …'[5000 bytes]";
    assert_eq!(shown, format!("route: file, inline\ncommand: llm --sf {big} {text}\n"));
    let planned = sandbox.sh("ctx-launch --dry-run --persist -- echo {file} <a").ok();
    assert_eq!(sandbox.listing(), before);
    assert!(planned.ends_with(&sandbox.sh("ctx-launch --persist -- echo {file} <a").ok()));
    let run = sandbox.sh("ctx-launch -v -c big -- gemini -p {}");
    assert_eq!(run.says(0, &["route: stdin; command: gemini"]), " stdin 200000");
}

#[test]
fn the_command_gets_the_terminal_at_the_end_of_a_pipe() {
    let sandbox = sandbox();
    let script =
        r#"echo context | ctx-launch -- sh -c 'read answer; echo "got $answer and $1"' sh {}"#;
    let terminal = Terminal::start(sandbox.command(&["sh", "-c", script]));
    terminal.press("keys\n");
    terminal.expect("got keys and context");

    let script = r#"own=$(tty); launch() { echo context | ctx-launch -- sh -c tty sh {}; }
        [ "$(launch)" = "$own" ] && echo "by its name, and else $(launch 2>/dev/null)""#;
    let terminal = Terminal::start(sandbox.command(&["sh", "-c", script]));
    terminal.expect("by its name, and else /dev/tty");
}
