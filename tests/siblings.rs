//! Tools that have `ctx-store` or `ctx-tokens` work for them, when that goes wrong.

use base::sibling::VERSION;

use crate::common::{Sandbox, binaries, prose};

/// A tool's command line, the sibling that it starts, and its status for trouble.
const CALLERS: [(&str, &str, i32); 2] = [
    ("ctx-launch -c ctx:rules -- /bin/echo {}", "ctx-store", 125),
    ("toon-enc --stats large.json", "ctx-tokens", 2),
];

/// Runs each caller beside a sibling that is `script`, or beside none. It must fail with one line
/// that names the sibling and has `words`, and leave no sibling running.
fn each_caller_fails(script: Option<&str>, words: &[&str]) {
    let check = |(line, sibling, status): (&str, &str, i32)| {
        let (sandbox, tool) = (Sandbox::new(), line.split(' ').next().unwrap());
        sandbox.run(&["cp", binaries().join(tool).to_str().unwrap(), "../bin"]).ok();
        // More than a socket holds, so that the caller is still writing when the sibling goes.
        sandbox.write("large.json", format!("{:?}", String::from_utf8(prose(1 << 20)).unwrap()));
        if let Some(script) = script {
            let greet = format!("greet() {{ echo ctxpipe sibling ${{1:-{VERSION}}} {sibling}; }}");
            let path = std::env::var("PATH").unwrap();
            sandbox.program(sibling, format!("#!/bin/sh\nPATH='{path}'\n{greet}\n{script}\n"));
        }
        println!("{line}");
        sandbox
            .sh(&format!("PATH=../bin; exec {line}"))
            .fails(status, &[words, &[sibling]].concat());
        assert!(sandbox.processes("sleep").is_empty());
    };
    std::thread::scope(|scope| CALLERS.map(|caller| scope.spawn(move || check(caller))).map(drop));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_is_missing_is_named() {
    each_caller_fails(None, &["needs the program", "install it"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_greets_with_another_number_is_refused() {
    for number in [VERSION + 1, VERSION * 10] {
        let script = format!("greet {number}; exec sleep 600");
        each_caller_fails(Some(&script), &["of this version", "install all the programs together"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_rejects_the_argument_is_refused() {
    let script = r#"echo "$0: unexpected argument '$1' found; try --help" >&2; exit 2"#;
    each_caller_fails(Some(script), &["of this version", "install all the programs together"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_says_nothing_is_given_up_on() {
    each_caller_fails(Some("exec sleep 600"), &["no answer in 10 seconds"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_dies_before_it_has_read_the_request_raises_no_sigpipe() {
    each_caller_fails(Some("greet; kill -9 $$"), &["ended before it had answered"]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn one_that_dies_in_the_middle_of_an_answer_gives_no_part_of_it() {
    // A whole part with no end behind it, half a part, and half the head of one.
    for answer in [r"+\010\0\0\0\0\0\0\0complete", r"+\010\0\0\0\0\0\0\0half", r"+\010\0"] {
        // The sibling first takes the request, whose end a script cannot tell.
        let script = format!("greet; timeout 1 cat >/dev/null; printf '{answer}'; kill -9 $$");
        each_caller_fails(Some(&script), &["ended before it had answered"]);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_launched_command_inherits_no_child() {
    let sandbox = Sandbox::new();
    sandbox.sh("ctx-store pin default $(echo rules | ctx-store add)").ok();
    // The list has even a child that has ended, until it is waited for.
    let list = "exec cat /proc/thread-self/children";
    assert_ne!(sandbox.sh(&format!("sleep 1 >&- 2>&- & {list}")).ok(), "");
    for source in ["ctx:default", "ctx:default,default"] {
        let launch = ["ctx-launch", "-c", source, "--", "sh", "-c", list, "{}"];
        assert_eq!(sandbox.run(&launch).ok(), "");
    }
}
