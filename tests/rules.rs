//! The rules that hold for every tool.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use nix::sys::signal::Signal;

use crate::common::terminal::Terminal;
use crate::common::{Sandbox, eventually, finish, signal};

struct Tool {
    /// A command that reads `@` and prints something that depends on its content alone.
    command: &'static str,
    /// One that holds `@` whole, if there is one.
    holding: &'static str,
    trouble: i32,
}

const TOOLS: &[Tool] = &[
    Tool {
        command: "argfit @ --emit -- echo",
        holding: "argfit @ --emit --persist -- cat {file}",
        trouble: 2,
    },
    Tool {
        command: "ctx-launch -c @ --dry-run -- echo {}",
        holding: "ctx-launch -c @ -- cat",
        trouble: 125,
    },
    Tool { command: "ctx-hash @ --id", holding: "ctx-hash @ --cache", trouble: 1 },
    Tool { command: "ctx-fifo @ --timeout 2s", holding: "ctx-fifo @", trouble: 2 },
    Tool { command: "toon-enc @", holding: "toon-enc @", trouble: 2 },
    Tool { command: "toon-dec @", holding: "toon-dec @ --lenient", trouble: 2 },
    Tool { command: "ctx-pack n=@", holding: "ctx-pack @", trouble: 2 },
    Tool { command: "ctx-rank --query text n=@", holding: "ctx-rank --query text @", trouble: 2 },
    Tool { command: "ctx-shrink @", holding: "", trouble: 2 },
    Tool { command: "ctx-unpack @", holding: "ctx-unpack @", trouble: 2 },
    Tool { command: "ctx-store add @", holding: "ctx-store add @", trouble: 2 },
    Tool { command: "ctx-tokens @ --head 99", holding: "ctx-tokens @ --tail 9999999", trouble: 2 },
];

/// Both JSON and TOON.
const CONTENT: &str = "\"text\"\n";
const REPLY: &str = "<!-- SECTION: a.txt -->\ntext\n<!-- /SECTION: a.txt -->\n";
/// It reads requests, not an input, so only the rules for help apply.
const SERVER: &str = "ctx-mcp";

impl Tool {
    fn content(&self) -> &str {
        if self.name() == "ctx-unpack" { REPLY } else { CONTENT }
    }

    fn name(&self) -> &str {
        self.command.split(' ').next().unwrap()
    }

    fn on(&self, operand: &str) -> String {
        self.command.replace('@', operand)
    }

    /// What the tool printed, or for `ctx-fifo` what is behind the path that it printed.
    fn result(&self, sandbox: &Sandbox, printed: String) -> String {
        match self.name() {
            "ctx-fifo" => sandbox.run(&["cat", printed.trim_end()]).ok(),
            _ => printed,
        }
    }
}

/// Calls `check` with each tool, a sandbox that has `input`, and the result for that.
fn for_each_tool(check: impl Fn(&Tool, &Sandbox, &str)) {
    for tool in TOOLS {
        println!("{}", tool.name());
        let sandbox = Sandbox::new();
        sandbox.write("input", tool.content());
        let expected = tool.result(&sandbox, sandbox.sh(&tool.on("input")).ok());
        assert_ne!(expected, "");
        check(tool, &sandbox, &expected);
    }
}

#[test]
fn the_table_has_every_tool() {
    for command in ctxpipe::cli::commands() {
        let mut names = TOOLS.iter().map(Tool::name).chain([SERVER]);
        assert!(names.any(|name| name == command.get_name()), "{command}");
    }
}

#[test]
fn every_kind_of_input_gives_the_same() {
    for_each_tool(|tool, sandbox, expected| {
        for script in [
            format!("cat input | {}", tool.on("-")),
            format!("cat input | {}", tool.on("/dev/stdin")),
            format!(
                "cat input | {}",
                tool.command.replace("-c @", "").replace("=@", "=-").replace('@', "")
            ),
            format!("{} 7<input", tool.on("/dev/fd/7")),
            format!("mkfifo fifo; cat input >fifo & {}", tool.on("fifo")),
            format!("odd=$(printf 'a\\377\\n b'); cp input \"$odd\"; {}", tool.on("\"$odd\"")),
            format!("{} <&- 2>&-", tool.on("input")),
        ] {
            assert_eq!(tool.result(sandbox, sandbox.sh(&script).ok()), expected, "{script}");
        }
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        ours.write_all(tool.content().as_bytes()).unwrap();
        drop(ours);
        let mut command = sandbox.command(&["sh", "-c", &tool.on("/dev/fd/0")]);
        let run = finish(command.stdin(OwnedFd::from(theirs)).spawn().unwrap());
        assert_eq!(tool.result(sandbox, run.ok()), expected);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /dev/full")]
fn trouble_is_one_line_that_names_the_tool_the_place_and_the_cause() {
    for_each_tool(|tool, sandbox, _| {
        for (script, message) in [
            (tool.on("missing"), "missing: No such file or directory"),
            (tool.on("\"$(printf 'a\\377\\n\\033b')\""), "a\\xff\\n\\u{1b}b: No such file"),
            (tool.on("/dev/fd/8"), "/dev/fd/8: Bad file descriptor"),
            (tool.on("- <&-"), "stdin: Bad file descriptor"),
            (tool.on("- <."), "stdin: Is a directory"),
            (tool.on("input >&-"), "stdout: Bad file descriptor"),
            (tool.on("input >/dev/full"), "stdout: No space left on device"),
            (tool.on("input -o no/file"), "no/file: No such file"),
            (tool.on("input --bogus"), "unexpected argument '--bogus'"),
            (
                format!("yes | {}", tool.holding.replace('@', "- --max-bytes 2M")),
                "stdin: larger than the limit of 2097152 bytes; raise --max-bytes",
            ),
        ] {
            if script == "yes | " {
                continue;
            }
            println!("{script}");
            sandbox.sh(&script).fails(tool.trouble, &[&format!("{}: {message}", tool.name())]);
        }
    });
}

#[test]
fn a_closed_pipe_ends_a_tool_quietly() {
    for_each_tool(|tool, sandbox, _| {
        for setup in ["", "trap '' PIPE;"] {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            // Another test's fork may hold the reading end for a moment.
            eventually("the pipe closes", || (&writer).write_all(b"x").is_err());
            let mut command =
                sandbox.command(&["sh", "-c", &format!("{setup} exec {}", tool.on("input"))]);
            let run = finish(command.stdout(writer).spawn().unwrap());
            assert_eq!((run.status, run.stderr.as_str()), (-(Signal::SIGPIPE as i32), ""));
        }
    });
}

#[test]
fn output_goes_where_it_is_sent() {
    for_each_tool(|tool, sandbox, expected| {
        let to = |output: &str| tool.on(&format!("input -o {output}"));
        for script in [
            to("-"),
            to("/dev/stdout"),
            to("/dev/fd/5 5>&1 >/dev/null"),
            format!("mkfifo fifo; {} & cat fifo; wait", to("fifo")),
            format!("umask 027; {} && [ $(stat -c %a new) = 640 ] && cat new", to("new")),
            format!(
                "echo >old; chmod 604 old; {} && [ $(stat -c %a old) = 604 ] && cat old",
                to("old")
            ),
            format!(
                "mkdir d; ln -s ../target d/link; {} && [ -L d/link ] && cat target",
                to("d/link")
            ),
            format!("echo >log; {} >>log; tail -n +2 log", to("/dev/stdout")),
        ] {
            assert_eq!(tool.result(sandbox, sandbox.sh(&script).ok()), expected, "{script}");
        }
    });
}

#[test]
fn an_output_file_is_untouched_by_an_error_or_by_the_same_bytes() {
    for_each_tool(|tool, sandbox, _| {
        sandbox.sh(&format!("{}; touch -t 200001010000 out", tool.on("input -o out"))).ok();
        let state = || sandbox.sh("ls -A; ls -li out; cat out").ok();
        let before = state();
        sandbox.sh(&tool.on("missing -o out")).fails(tool.trouble, &["missing"]);
        if tool.name() != "ctx-fifo" {
            sandbox.sh(&tool.on("input -o out")).ok();
        }
        assert_eq!(state(), before);
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_signal_leaves_no_unfinished_output() {
    let sandbox = Sandbox::new();
    let before = sandbox.listing();
    for ending in [Signal::SIGTERM, Signal::SIGKILL] {
        let child = sandbox.spawn("exec ctx-hash -o out /dev/zero");
        let open_files = format!("ls -l /proc/{}/fd", child.id());
        eventually("the draft is open", || sandbox.sh(&open_files).text().contains("/work/"));
        signal(child.id(), ending);
        finish(child);
        assert_eq!(sandbox.listing(), before);
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn without_proc_the_draft_has_a_name_and_is_still_put_in_place() {
    let script = "mount -t tmpfs none /proc; echo a | ctx-pack -o out; ls -A; ctx-pack --list out";
    let run = Sandbox::new().run(&["unshare", "-rm", "sh", "-c", script]);
    assert_eq!(run.ok(), "out\nstdin\n");
}

#[test]
fn the_limit_on_file_sizes_gives_a_message() {
    let sandbox = Sandbox::new();
    sandbox.write("big", crate::common::prose(3_000_000));
    let limited = |script: &str| sandbox.sh(&format!("ulimit -f 100; cat big 2>&- | {script}"));
    limited("ctx-launch --via file -- cat {}").fails(125, &["File too large", "ulimit -f"]);
    limited("ctx-pack -q -o out").fails(2, &["File too large", "ulimit -f"]);
    assert!(!sandbox.path("out").exists());
    // The command that is launched meets the limit as it would without us.
    let run = sandbox.sh("ulimit -f 1; exec ctx-launch -c env:HOME --via stdin -- cp big copy");
    assert_eq!(run.status, -(Signal::SIGXFSZ as i32));
}

#[test]
fn relative_xdg_paths_are_ignored() {
    let sandbox = Sandbox::new();
    sandbox.write("config/ctxpipe/context", "not meant");
    sandbox.sh("echo a | XDG_DATA_HOME='~/x' ctx-store add").ok();
    assert!(!sandbox.path("~").exists() && sandbox.path("../home/.local/share/ctxpipe").exists());
    sandbox.sh("XDG_CONFIG_HOME=config ctx-pack --default").fails(2, &["no default context"]);
}

#[test]
fn a_missing_store_program_is_named() {
    let sandbox = Sandbox::new();
    let alone = "cp $(command -v ctx-launch) . && PATH=. ctx-launch";
    for source in ["--default", "-c ctx:rules"] {
        let run = sandbox.sh(&format!("{alone} {source} -- /bin/echo {{}}"));
        run.fails(125, &["needs the program ctx-store"]);
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn a_full_disk_is_an_error_and_harms_nothing() {
    let on_full_disk = |sandbox: &Sandbox, script: &str| {
        let fill = "mkdir -p disk; mount -t tmpfs -o size=64k none disk; echo old >disk/out; cat /dev/zero >disk/fill 2>&-";
        sandbox.run(&["unshare", "-rm", "sh", "-c", &format!("{fill}; {script}")])
    };
    for_each_tool(|tool, sandbox, _| {
        let run = on_full_disk(
            sandbox,
            &format!("{}; echo $?; ls -A disk; cat disk/out", tool.on("input -o disk/out")),
        );
        assert_eq!(
            run.says(0, &["disk/out: No space left"]),
            format!("{}\nfill\nout\nold\n", tool.trouble)
        );
    });
    let sandbox = Sandbox::new();
    on_full_disk(&sandbox, "echo text | ctx-hash --cache=disk/c").fails(1, &["No space left"]);
    let run = on_full_disk(&sandbox, "echo text | ctx-launch --persist=disk/c -- cat {file}");
    assert_eq!(run.says(0, &["warning", "No space left"]), "text\n");
}

#[test]
fn help_has_examples_and_version_names_the_tool() {
    let sandbox = Sandbox::new();
    for name in TOOLS.iter().map(Tool::name).chain([SERVER]) {
        let help = sandbox.run(&[name, "--help"]).ok();
        assert!(help.contains("\nExamples:\n") && help.contains("\nExit status:\n"), "{help}");
        let version = sandbox.run(&[name, "--version"]).line();
        assert_eq!(version, format!("{name} {}", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn a_terminal_gets_a_hint_and_colour() {
    for_each_tool(|tool, sandbox, _| {
        let show = |script: String| Terminal::start(sandbox.command(&["sh", "-c", &script]));
        show(format!("NO_COLOR=1 {}", tool.on("-")))
            .expect(&format!("{}: reading from the terminal", tool.name()));
        show(tool.on("missing")).expect(&format!("\x1b[1;31m{}:\x1b[0m missing", tool.name()));
    });
}

#[test]
fn long_work_shows_progress_on_a_terminal() {
    let sandbox = Sandbox::new();
    let terminal = Terminal::start(sandbox.command(&[
        "sh",
        "-c",
        "while echo x; do sleep 0.1; done | ctx-hash",
    ]));
    terminal.expect("ctx-hash: 0.0 MB read");
}

#[test]
fn a_slip_with_the_output_costs_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a", "k: 1\n");
    for tool in ["ctx-shrink", "ctx-tokens", "ctx-hash", "ctx-unpack", "toon-dec"] {
        let status = if tool == "ctx-hash" { 1 } else { 2 };
        for words in ["a -o a", "-o ./a <a"] {
            sandbox.sh(&format!("{tool} {words}")).fails(status, &["would be lost"]);
        }
    }
    for tool in ["ctx-shrink", "toon-dec"] {
        sandbox.sh(&format!("false | {tool} -o a")).fails(2, &["it is empty", "a is left"]);
    }
    assert_eq!(sandbox.read("a"), b"k: 1\n");
    let script = "set -e; ctx-hash * -o sums; ctx-hash * -o sums; : | ctx-shrink -o new
        (sleep 0.1; echo late) | ctx-shrink -o a; cat new a";
    assert_eq!(sandbox.sh(script).ok(), "late\n");
}
