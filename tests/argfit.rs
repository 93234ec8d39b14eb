use std::os::unix::process::CommandExt;
use std::process::Command;

use nix::libc;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::common::{Sandbox, finish, pick, prose};

/// A process's circumstances, in which both `argfit` and a plain `execve` can be tried.
#[derive(Debug)]
struct Setting {
    stack: u64,
    variables: Vec<usize>,
    arguments: Vec<usize>,
    program: String,
}

impl Setting {
    fn command(&self, sandbox: &Sandbox, before: &[&str]) -> Command {
        let mut command = sandbox.command(&[before, &[&self.program]].concat());
        command.args(self.arguments.iter().map(|&size| "a".repeat(size)));
        let variable = |(number, &size): (usize, &usize)| (format!("V{number}"), "v".repeat(size));
        command.envs(self.variables.iter().enumerate().map(variable));
        let (stack, hard) = (self.stack, getrlimit(Resource::RLIMIT_STACK).unwrap().1);
        // SAFETY: setrlimit is a bare system call.
        unsafe {
            command.pre_exec(move || Ok(setrlimit(Resource::RLIMIT_STACK, stack.min(hard), hard)?))
        };
        command
    }

    fn starts(&self, sandbox: &Sandbox, payload: usize) -> bool {
        match self.command(sandbox, &[]).arg("p".repeat(payload)).spawn() {
            Ok(child) => finish(child).ok().is_empty(),
            Err(error) if error.raw_os_error() == Some(libc::E2BIG) => false,
            Err(error) => panic!("{error}"),
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn max_is_the_kernels_limit_to_the_byte() {
    let sandbox = Sandbox::new();
    let binary =
        sandbox.sh("for t in /bin/true /usr/bin/true; do [ -x $t ] && break; done; echo $t").line();
    let inner =
        sandbox.path("../bin/argument").canonicalize().unwrap_or(sandbox.path("../bin/argument"));
    let scripts = [
        ("plain", format!("#!{binary}\n")),
        ("argument", format!("#! \t{binary}  one  two \t\nbody\n")),
        ("unended", format!("#!{binary} x  ")),
        ("unended-blank", format!("#!{binary} ")),
        ("overlong", format!("#!{binary} {}\n", "y".repeat(400))),
        ("nested", format!("#!{} z\n", inner.display())),
        ("bare", "exit 0\n".into()),
    ];
    let mut programs = vec!["true".to_owned(), binary.clone(), "../bin/plain".into()];
    for (name, content) in scripts {
        sandbox.program(name, content);
        programs.push(name.into());
    }

    let mut rng = fastrand::Rng::with_seed(1);
    let mut bound_by_total = 0;
    for round in 0..120 {
        let stack =
            pick(&mut rng, &[400 << 10, 512 << 10, 700_001, 1 << 20, 8 << 20, 30 << 20, u64::MAX]);
        let stack = stack.min(getrlimit(Resource::RLIMIT_STACK).unwrap().1);
        let mut setting = Setting {
            stack,
            variables: (0..rng.usize(..100)).map(|_| rng.usize(..200)).collect(),
            arguments: (0..pick(&mut rng, &[0, 1, 5, 2000])).map(|_| rng.usize(..20)).collect(),
            program: programs[round % programs.len()].clone(),
        };
        // Mostly, fill up so that the total binds.
        let mut ballast =
            ((stack / 4).min(6 << 20) as usize).saturating_sub(rng.usize(90_000..170_000));
        while ballast > 0 && round % 7 != 0 {
            let size = ballast.min(120_000);
            if rng.bool() { &mut setting.variables } else { &mut setting.arguments }.push(size);
            ballast -= size;
        }
        let mut argfit = setting.command(&sandbox, &["argfit", "--margin", "0", "--max", "--"]);
        let max: usize = finish(argfit.spawn().unwrap()).line().parse().unwrap();
        let case = format!("round {round}: {} with a stack of {stack}", setting.program);
        assert!(setting.starts(&sandbox, max), "{case}: {max} does not start");
        assert!(!setting.starts(&sandbox, max + 1), "{case}: more than {max} starts");
        bound_by_total += usize::from(max < 131_071);
    }
    assert!((50..120).contains(&bound_by_total), "{bound_by_total}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn the_verdict_turns_at_the_cap_on_one_string() {
    let sandbox = Sandbox::new();
    let verdicts = sandbox.sh(
        "for n in 0 131071 131072 128k 8G; do argfit --size $n -- true; echo $?; done
         argfit --max -- true --flag={}; argfit --max -I {} -- true {}{}; argfit --max; argfit -q --size 1M; echo $?",
    );
    assert_eq!(
        verdicts.ok(),
        "inline\n0\ninline\n0\nfile\n1\nfile\n1\nfile\n1\n131064\n65535\n131071\n1\n"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn the_margin_comes_off_the_total_only() {
    let sandbox = Sandbox::new();
    let max = |flags| sandbox.sh(&format!("ulimit -s 512; argfit --max {flags} -- true")).line();
    let number = |flags| max(flags).parse::<u64>().unwrap();
    assert_eq!(number("--margin 0") - number(""), 2048);
    assert_eq!(max("--margin 1M"), "0");
    assert_eq!(sandbox.sh("argfit --max --margin 1M -- true").line(), "131071");
}

#[test]
fn ctx_launch_agrees_at_the_very_edge() {
    let sandbox = Sandbox::new();
    sandbox.write("text", prose(140_000));
    // As in a shell that names the program in `_`.
    let run = sandbox.sh(r#"ulimit -s 512; tool() { env "_=$(command -v $1)" "$@"; }
        max=$(tool argfit --margin 0 --max -- true {})
        for size in $max $((max + 1)); do
            head -c $size text >payload
            tool argfit --margin 0 payload -- true {}
            tool ctx-launch --margin 0 -c payload -- true {} 2>/dev/null; echo $?
        done"#);
    assert_eq!(run.ok(), "inline\n0\nfile\n125\n");
}

#[test]
fn json_gives_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.program("claude", "#!/bin/sh\n");
    let reason = |input: &[u8], command: &str| {
        let run = sandbox.pipe(input, &["sh", "-c", &format!("argfit --json {command}")]);
        assert_eq!(run.status, i32::from(run.json()["verdict"] == "file"));
        run.json()["reason"].as_str().unwrap_or("none").to_owned()
    };
    assert_eq!(reason(b"text", "-- true"), "none");
    assert_eq!(reason(b"a\0b", "-- true"), "nul");
    assert_eq!(reason(&[0; 200_000], "-- true"), "size");
    assert_eq!(reason(b"---", "-- true"), "dash");
    assert_eq!(reason(b"---", "-- true --prompt {}"), "dash");
    assert_eq!(reason(b"---", "-- true --prompt={}"), "none");
    assert_eq!(reason(b"---", "--file-flag --prompt-file -- true --prompt {}"), "none");
    assert_eq!(reason(b"---", "-- claude --append-system-prompt {}"), "none");
    assert_eq!(reason(b"---", "-- claude -p {}"), "dash");
    assert_eq!(reason(b"text", "-- sh -c 'echo {}'"), "shell");
    assert_eq!(reason(b"text", "-- cat {file}"), "path");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn it_reads_no_more_than_the_answer_needs() {
    let sandbox = Sandbox::new();
    let endless = sandbox.sh("yes | argfit --json").json();
    assert_eq!((&endless["payload"], &endless["payload_exact"]), (&131_072.into(), &false.into()));
    sandbox.write("big", prose(300_000));
    let file = sandbox.sh("argfit --json big -- true").json();
    assert_eq!((&file["payload"], &file["payload_exact"]), (&300_000.into(), &true.into()));
    assert_eq!(file["max_payload"], 131_071);
    assert_eq!(sandbox.sh("echo kept | { argfit --max; cat; }").ok(), "131071\nkept\n");
    // Such a file claims to be empty.
    assert_eq!(sandbox.sh("argfit --json /proc/sys/kernel/ostype").json()["payload"], 6);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn explain_names_the_limit_and_variables_but_no_values() {
    let sandbox = Sandbox::new();
    let run = sandbox.sh(
        "ulimit -s 512; HUGE=$(yes secret | head -c 90000) argfit --explain --size 60k -- true",
    );
    let text = run.text();
    assert_eq!(run.status, 1);
    let binding = text.lines().find(|line| line.contains("binds")).unwrap();
    assert!(binding.starts_with("total") && binding.contains("131072"), "{text}");
    assert!(
        text.contains("HUGE") && text.contains("Way out") && !text.contains("secret"),
        "{text}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn emitted_commands_work() {
    let sandbox = Sandbox::new();
    sandbox
        .program("tool", "#!/bin/sh\ncase $1 in --text) printf %s \"$2\";; *) cat \"$2\";; esac");
    sandbox.program("codex", "#!/bin/sh\n[ \"$*\" = exec ] && cat");
    let tricky = b"it's $(touch pwned) `id` \"q\" \\ \xff\r\n\n".to_vec();
    for content in [tricky, prose(400_000)] {
        sandbox.write("a file's name", &content);
        for command in ["--file-flag --file -- tool --text {}", "-- codex exec"] {
            let is_inline_operand = content.len() < 1000 && command.contains("codex");
            for source in ["\"a file's name\"", "--persist <\"a file's name\""] {
                let run = sandbox.sh(&format!("eval \"$(argfit --emit {source} {command})\""));
                assert!(is_inline_operand || run.bytes() == content, "{source} {command}");
            }
        }
    }
    assert!(!sandbox.path("pwned").exists());
    let emitted = sandbox.sh("cp a* big; argfit --emit big -- codex exec {}").line();
    assert_eq!(emitted, format!("codex exec < {}", sandbox.path("big").display()));
    sandbox.sh("cat big | argfit --emit -- codex exec").fails(2, &["--persist"]);
    sandbox.sh("argfit --emit /dev/stdin -- codex exec <big").fails(2, &["--persist"]);
    sandbox.sh("argfit --emit big -- tool --text").fails(2, &["400000", "131071", "--file-flag"]);
    sandbox.sh("argfit --emit -- tool").fails(2, &["empty"]);
    sandbox.sh("argfit --emit a* -- sh -c 'cat {file}'").fails(2, &["as code"]);
}

#[test]
fn bad_input_is_trouble() {
    let sandbox = Sandbox::new();
    sandbox.sh("argfit missing").fails(2, &["argfit: missing: No such file"]);
    sandbox.sh("argfit --size 1 -- no-such-tool").fails(2, &["no-such-tool: command not found"]);
    sandbox.sh("argfit --size 1x").fails(2, &["--size", "whole number"]);
    sandbox.sh("argfit --size 99999999999G").fails(2, &["too large"]);
    sandbox
        .sh("yes | argfit --emit --persist --max-bytes 1M -- cat {file}")
        .fails(2, &["--max-bytes", "1048576"]);
}
