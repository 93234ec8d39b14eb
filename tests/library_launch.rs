//! `ctxpipe::launch`, with real children.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use ctxpipe::ErrorKind;
use ctxpipe::launch::{Context, Launch, Secrets, Via};

/// More than any kernel takes in a command line.
fn large(seed: u64) -> Vec<u8> {
    let mut bytes = vec![0; 7 << 20];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn stdout(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[test]
fn megabytes_arrive_by_file_and_by_stdin_each_time() {
    let (dir, text) = (tempfile::tempdir().unwrap(), large(1));
    let path = dir.path().join("large");
    fs::write(&path, &text).unwrap();
    for via in [Via::File, Via::Stdin] {
        for context in [Context::bytes(&text[..]), Context::file(&path)] {
            let mut cat = Launch::new(["cat", "{}"]).via(via).context(context).command().unwrap();
            assert_eq!(cat.get_args().len(), usize::from(via == Via::File));
            assert!(stdout(&mut cat) == text, "{via:?}");
            assert!(stdout(&mut cat) == text, "{via:?}, again");
        }
    }
}

#[test]
fn a_profile_routes_large_contexts_from_many_threads() {
    let dir = tempfile::tempdir().unwrap();
    let llm = dir.path().join("llm");
    fs::write(&llm, "[ \"$1\" = --sf ] && cat \"$2\" -\n").unwrap();
    fs::set_permissions(&llm, fs::Permissions::from_mode(0o755)).unwrap();
    std::thread::scope(|scope| {
        for seed in 0..3 {
            let llm = llm.to_str().unwrap();
            scope.spawn(move || {
                let (rules, task) = (large(seed), large(seed + 10));
                let launch = Launch::new([llm, "-s", "{rules}", "{}"])
                    .context(Context::bytes(&rules[..]).named("rules"))
                    .context(Context::bytes(&task[..]));
                assert!(stdout(&mut launch.command().unwrap()) == [rules, task].concat());
            });
        }
    });
}

#[test]
fn a_known_program_gets_no_secret_and_no_text_in_its_arguments() {
    let dir = tempfile::tempdir().unwrap();
    let claude = dir.path().join("claude");
    fs::write(&claude, "echo \"$@\"; cat\n").unwrap();
    fs::set_permissions(&claude, fs::Permissions::from_mode(0o755)).unwrap();
    let launch = |text: &str| {
        Launch::new([claude.to_str().unwrap(), "-p", "{}"]).context(Context::bytes(text))
    };
    let token = crate::handover::token();
    fs::write(dir.path().join(".env"), "held back").unwrap();
    for text in [&token, &format!("@{}/.env", dir.path().display())] {
        assert_eq!(launch(text).command().unwrap_err().kind(), ErrorKind::Refused);
    }
    let sent = |launch: Launch| String::from_utf8(stdout(&mut launch.command().unwrap())).unwrap();
    assert_eq!(sent(launch(&token).secrets(Secrets::Unchecked)), format!("-p\n{token}"));
    assert!(sent(launch(&token).secrets(Secrets::Redact)).starts_with("-p\n[REDACTED: "));
    assert_eq!(sent(launch("text").keep_stdin(true)), "-p text\n");
}

#[test]
fn only_its_own_child_inherits_a_descriptor() {
    let launch = Launch::new(["sh", "-c", "read _; cat {file}"]).context(Context::bytes("secret"));
    let mut command = launch.command().unwrap();
    let script = command.get_args().last().unwrap().to_str().unwrap();
    let path = script.rsplit(' ').next().unwrap().to_owned();
    assert!(Path::new(&path).exists());
    assert!(!Command::new("test").args(["-e", &path]).status().unwrap().success());

    // The child reads only once its stdin closes, which is after the command is gone.
    let piped = std::process::Stdio::piped;
    let child = command.stdin(piped()).stdout(piped()).spawn().unwrap();
    drop(command);
    assert_eq!(child.wait_with_output().unwrap().stdout, b"secret");
}

#[test]
fn contexts_of_one_name_are_joined() {
    let launch = Launch::new(["cat"]).context(Context::bytes("a")).context(Context::bytes("b"));
    assert_eq!(stdout(&mut launch.command().unwrap()), b"a\n\nb");
}

#[test]
fn what_cannot_be_handed_over_is_an_error_that_names_no_flag() {
    let text = || Context::bytes("text");
    let echo = |argument: &str| Launch::new(["echo", argument]);
    let cases = [
        (echo("{}").context(Context::bytes(large(1))), ErrorKind::Refused, "do not fit"),
        (echo("{}").context(text()).private(true), ErrorKind::Refused, "private"),
        (echo("x").context(text()).keep_stdin(true), ErrorKind::Refused, "needs stdin"),
        (Launch::new(["sh", "-c", "echo {}"]).context(text()), ErrorKind::Refused, "as code"),
        (Launch::new(["/no/such"]).context(text()), ErrorKind::Command, "not found"),
        (echo("{}").context(Context::file("/no/such")), ErrorKind::Io, "/no/such"),
        (echo("{}").context(Context::bytes("")), ErrorKind::Other, "is empty"),
        (echo("{}"), ErrorKind::Other, "no context"),
        (echo("{}").context(text()).context(text().named("a")), ErrorKind::Other, "{a}: no"),
        (echo("{file}").context(text().named("file")), ErrorKind::Other, "this name"),
        (echo(r#"["{}"]"#).context(Context::bytes(b"\xff")), ErrorKind::Syntax, "JSON string"),
        (echo("{} {}").context(text()), ErrorKind::Other, "2 times"),
        (echo("{}").context(Context::bytes(" \n")), ErrorKind::Other, "is empty"),
        (Launch::new([""; 0]), ErrorKind::Other, "command is empty"),
    ];
    for (launch, kind, words) in cases {
        let error = launch.command().unwrap_err();
        let message = error.to_string();
        assert_eq!(error.kind(), kind, "{message}");
        assert!(message.contains(words) && !message.contains("--"), "{message}");
    }
}
