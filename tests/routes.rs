//! Every byte arrives, by every route and from every kind of source.

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use crate::common::{Sandbox, eventually, finish, noise, prose};

/// Prints what it was given, in whichever way.
const RECEIVER: &str = r#"#!/bin/sh
case $1 in --text) if [ $# = 2 ]; then printf %s "$2"; else cat; fi ;; --file) cat "$2" ;; esac"#;
/// Starts the command as Python's and Node's launchers do: as a child, with no descriptor above 2.
const LAUNCHER: &str =
    "#!/usr/bin/env python3\nimport subprocess, sys\nsys.exit(subprocess.call(sys.argv[1:]))";
const ROUTES: [&str; 5] = ["auto", "inline", "file", "fifo", "stdin"];

/// A leading `---`, CRLF, invalid UTF-8 and trailing newlines.
fn awkward(size: usize, with_nuls: bool) -> Vec<u8> {
    let mut bytes = noise(size as u64, size);
    if !with_nuls {
        bytes.iter_mut().for_each(|byte| *byte = (*byte).max(1));
    }
    let start = if with_nuls { &b"---\r\n\xff\0"[..] } else { b"---\r\n\xff" };
    bytes.iter_mut().zip(start).for_each(|(byte, start)| *byte = *start);
    bytes.iter_mut().skip(start.len()).rev().take(3).for_each(|byte| *byte = b'\n');
    bytes
}

fn every_route_delivers(launcher: &[&str]) {
    let sandbox = Sandbox::new();
    sandbox.program("receiver", RECEIVER);
    sandbox.program("launcher", LAUNCHER);
    let cases = [1, 131_071, 131_072].into_iter().flat_map(|size| [(size, false), (size, true)]);
    for (size, with_nuls) in cases.chain([(100_000_000, true)]) {
        let content = awkward(size, with_nuls);
        sandbox.write("content", &content);
        for (via, source) in ROUTES.into_iter().flat_map(|via| [(via, "-"), (via, "content")]) {
            let flags = ["ctx-launch", "-c", source, "--via", via, "--file-flag", "--file", "--"];
            let words = [&flags, launcher, &["receiver", "--text", "{}"]].concat();
            let run =
                if source == "-" { sandbox.pipe(&content, &words) } else { sandbox.run(&words) };
            match via {
                "inline" if size > 131_071 && source == "-" => {
                    run.fails(125, &["131072", "131071"])
                }
                "inline" if size > 131_071 => run.fails(125, &[&size.to_string(), "131071"]),
                "inline" if content.contains(&0) => run.fails(125, &["NUL"]),
                _ => assert!(run.bytes() == content, "{size} bytes from {source} via {via}"),
            }
        }
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux's limits")]
fn directly() {
    every_route_delivers(&[]);
}

#[test]
#[ignore = "needs python3"]
fn behind_a_launcher_that_drops_descriptors() {
    every_route_delivers(&["launcher"]);
}

#[test]
fn from_a_socket_even_one_that_does_not_block() {
    let sandbox = Sandbox::new();
    sandbox.program("receiver", RECEIVER);
    for via in ROUTES {
        let content = awkward(if via == "inline" { 100_000 } else { 3_000_000 }, false);
        let (mut ours, theirs) = UnixStream::pair().unwrap();
        theirs.set_nonblocking(true).unwrap();
        let script = format!(
            "ctx-launch -c /dev/fd/5 --via {via} --file-flag --file -- receiver --text {{}} 5<&0 </dev/null"
        );
        let child =
            sandbox.command(&["sh", "-c", &script]).stdin(OwnedFd::from(theirs)).spawn().unwrap();
        std::thread::scope(|scope| {
            let content = &content;
            scope.spawn(move || ours.write_all(content).unwrap());
            assert!(finish(child).bytes() == *content, "{via}");
        });
    }
}

#[test]
fn from_a_descriptor_that_is_partly_read() {
    let sandbox = Sandbox::new();
    sandbox.write("text", prose(400_000));
    let rest = sandbox.sh("{ read first; ctx-launch -- cat {file}; } <text").bytes();
    assert!(rest == prose(400_000)["This is line 0.\n".len()..]);
}

#[test]
#[ignore = "needs bash, dash and GNU make"]
fn from_every_kind_of_source_under_every_shell() {
    let sandbox = Sandbox::new();
    sandbox.program("receiver", RECEIVER);
    for via in ROUTES {
        let mut content = prose(if via == "inline" { 90_000 } else { 300_000 });
        content.push(b'\n');
        sandbox.write("text", &content);
        let launch = |source| {
            format!("ctx-launch --via {via} --file-flag --file -c {source} -- receiver --text {{}}")
        };
        let lines = [
            format!("cat text | {}", launch("-")),
            format!("{} 3<text", launch("/dev/fd/3")),
            format!("rm -f fifo; mkfifo fifo; cat text >fifo & {}", launch("fifo")),
            launch("<(cat text)"),
        ];
        let here_document =
            [format!("{} <<'END'\n", launch("/dev/stdin")).as_bytes(), &content, b"END\n"].concat();
        sandbox.write("here.sh", here_document);
        for shell in ["bash", "dash"] {
            assert!(sandbox.run(&[shell, "here.sh"]).bytes() == content, "{shell} {via}");
            for line in lines.iter().filter(|line| shell == "bash" || !line.contains("<(")) {
                assert!(sandbox.run(&[shell, "-c", line]).bytes() == content, "{shell}: {line}");
                sandbox.write("Makefile", format!("SHELL = {shell}\nall:\n\t@{line}\n"));
                assert!(sandbox.run(&["make", "-j2"]).bytes() == content, "make, {shell}: {line}");
            }
        }
    }
}

#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn where_proc_cannot_serve() {
    // In a new PID namespace, the old /proc gives our number to another process.
    let script = "echo text | unshare -rpf ctx-launch -- sh -c 'echo $0; cat $0' {file}";
    assert_eq!(Sandbox::new().sh(script).ok(), "/dev/fd/400\ntext\n");
}

/// This is also the way on macOS.
#[test]
#[ignore = "needs unshare, and the right to make namespaces"]
fn with_no_proc_a_temporary_file_lasts_as_long_as_it_is_used() {
    let sandbox = Sandbox::new();
    let is_clean = || std::fs::read_dir(sandbox.path("../tmp")).unwrap().next().is_none();
    let launch = |words: &str| {
        sandbox.write("script", format!("mount -t tmpfs none /proc; echo text | {words}"));
        let run = sandbox.sh("unshare -rm sh script");
        eventually("the file to go", is_clean);
        run
    };
    for (script, printed) in [
        ("stat -c %a $0; cat $0 $0", "400\ntext\ntext\n"),
        ("exec 400>&-; sleep 0.3; cat $0", "text\n"),
        ("(sleep 0.3; cat $0) &", "text\n"),
        ("cat $0; kill -9 $$", "text\n"),
    ] {
        let run = launch(&format!("ctx-launch -- bash -c '{script}' {{file}}"));
        assert_eq!(run.text(), printed, "{script}");
        assert!(run.stderr.contains("with no /proc"), "{}", run.stderr);
    }
    launch("ctx-launch --dry-run -- cat {file}").says(0, &["temporary file"]);
    launch("TMPDIR=/missing ctx-launch -- cat {file}").fails(125, &["/missing"]);
}
