use nix::sys::signal::Signal;

use crate::common::{Sandbox, eventually, finish, noise, signal};

#[track_caller]
fn assert_nothing_is_left(sandbox: &Sandbox) {
    eventually("the server ends", || sandbox.processes("ctx-fifo").is_empty());
    assert_eq!(sandbox.sh("find . ../tmp -type p; ls -A ../tmp").ok(), "");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn the_background_server_works_inside_a_substitution() {
    let sandbox = Sandbox::new();
    for size in [0, 1, 131_072, 20_000_000] {
        let content = noise(1, size);
        assert!(sandbox.pipe(&content, &["sh", "-c", "cat \"$(ctx-fifo)\""]).bytes() == content);
    }
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn it_is_private_and_holds_no_inherited_descriptor() {
    let sandbox = Sandbox::new();
    // This run would not end while the server held its stdout, as descriptor 1 or 9.
    let path = sandbox.sh("umask 0; echo text | ctx-fifo 9>&1").line();
    assert_eq!(
        sandbox.sh(&format!("stat -c %a {path} $(dirname {path}); cat {path}")).ok(),
        "600\n700\ntext\n"
    );
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn each_reader_gets_one_whole_copy() {
    let sandbox = Sandbox::new();
    for size in [5, 2_000_000] {
        sandbox.write("content", noise(2, size));
        let read = "for n in $(seq 30); do cat $path | cmp - content || exit; done; ! [ -e $path ]";
        sandbox.sh(&format!("path=$(ctx-fifo --readers 30 content); {read}")).ok();
        let start = "path=p; ctx-fifo --readers 30 --at p <content & until [ -p p ]; do :; done";
        sandbox.sh(&format!("{start}; {read} && wait $!")).ok();
    }
    let script =
        "path=$(ctx-fifo --readers 2 content); head -c 1 $path >/dev/null; cmp $path content";
    sandbox.sh(script).ok();
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn at_streams_and_ends_when_the_reader_leaves() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&["ctx-fifo", "--at", "p"]);
    let mut server = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut source = server.stdin.take().unwrap();
    std::io::Write::write_all(&mut source, b"first\n").unwrap();
    eventually("the FIFO appears", || sandbox.path("p").exists());
    assert_eq!(sandbox.sh("head -n 1 p").ok(), "first\n");
    assert_eq!(finish(server).ok(), "", "with its source still open");

    let script = "yes | ctx-fifo --at p & until [ -p p ]; do :; done; ctx-fifo --read p | head -n 1; wait $!";
    assert_eq!(sandbox.sh(script).ok(), "y\n");
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_reader_that_never_comes_or_quits_leaves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo text | ctx-fifo --timeout 50ms").line();
    sandbox
        .sh("echo text | ctx-fifo --timeout 0.05 --at p")
        .fails(1, &["p: timed out", "no reader"]);
    assert_eq!(sandbox.sh("head -c 2 \"$(yes | head -c 9000000 | ctx-fifo)\"").ok(), "y\n");
    sandbox.sh("echo text | ctx-fifo >/dev/full").fails(2, &["No space left"]);
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn signals_leave_nothing() {
    let sandbox = Sandbox::new();
    for ending in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let mut command = sandbox.command(&["ctx-fifo", "--at", "p", "--readers", "2"]);
        // SAFETY: `signal` is async-signal-safe. The tests may have been started with it ignored.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(&mut command, move || {
                Ok(_ = nix::libc::signal(ending as i32, nix::libc::SIG_DFL))
            })
        };
        let server = command.spawn().unwrap();
        eventually("the FIFO appears", || sandbox.path("p").exists());
        sandbox.sh("cat p").ok();
        signal(server.id(), ending);
        assert_eq!(finish(server).status, -(ending as i32));
    }
    sandbox.sh("echo text | ctx-fifo").line();
    let server = sandbox.processes("ctx-fifo").pop().unwrap();
    signal(server.file_name().unwrap().to_str().unwrap().parse().unwrap(), Signal::SIGTERM);
    assert_nothing_is_left(&sandbox);
}

#[test]
fn what_it_did_not_make_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "mine");
    sandbox.sh("ctx-fifo --at file").fails(2, &["file: not a FIFO"]);
    sandbox.sh("ctx-fifo --read file").fails(2, &["file: not a FIFO"]);
    sandbox.sh("ln -s nowhere link; ctx-fifo --at link").fails(2, &["link"]);
    assert_eq!(
        sandbox.sh("mkfifo p; ctx-fifo file --at p & ctx-fifo --read p; wait; test -p p").ok(),
        "mine"
    );
    sandbox.sh("ctx-fifo file --at p --readers 2").fails(2, &["--readers"]);
    sandbox.sh("ctx-fifo --read p --timeout 20ms").fails(1, &["no writer"]);
    sandbox.sh("ctx-fifo --read none").fails(2, &["none: No such file"]);
    sandbox.sh("ctx-fifo --read none --timeout 20ms").fails(1, &["no writer"]);
    let late = "{ sleep 0.2; ctx-fifo file --at late; } & ctx-fifo --read late --timeout 1m";
    assert_eq!(sandbox.sh(late).ok(), "mine");
    assert_eq!(sandbox.sh("echo piped | ctx-fifo --read -").ok(), "piped\n");

    let server = sandbox.spawn("exec ctx-fifo file --at q");
    eventually("the FIFO appears", || sandbox.path("q").exists());
    sandbox.sh("mv q gone; mkfifo q").ok();
    signal(server.id(), Signal::SIGTERM);
    finish(server);
    assert_eq!(sandbox.sh("test -p q && cat file").ok(), "mine");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn the_wait_ends_when_the_fifo_is_removed() {
    let sandbox = Sandbox::new();
    sandbox.write("file", "text");
    let remove = |how: &str| format!("until [ -p p ]; do sleep 0.01; done; {how}; wait $!");
    for flags in ["", "--readers 2", "--timeout 1h"] {
        let run = sandbox.sh(&format!("ctx-fifo file --at p {flags} & {}", remove("rm p")));
        run.fails(2, &["p: "]);
    }
    // Once the second thread sleeps too, the FIFO is being waited on.
    let waiting = "until [ $(grep -l '^State:.S' /proc/$!/task/*/status | wc -l) -gt 1 ]; do sleep 0.01; done";
    let run = sandbox.sh(&format!("mkfifo p; ctx-fifo --read p & {waiting}; rm p; wait $!"));
    run.fails(2, &["p: the FIFO was removed before a writer came"]);
    let script = format!("ctx-fifo file --at p & {waiting}; rm p; echo mine >p; wait $!");
    sandbox.sh(&script).fails(2, &["p: the FIFO was removed before a reader came"]);
    assert_eq!(sandbox.sh("cat p; rm p").ok(), "mine\n");
    let script = format!("ctx-fifo file --at p & {waiting}; mv p q; sleep 1; cat q; rm q; wait $!");
    assert_eq!(sandbox.sh(&script).ok(), "text");
    sandbox.sh("rm \"$(ctx-fifo --timeout 0 file)\"").ok();
    assert_nothing_is_left(&sandbox);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn bad_input_is_trouble() {
    let sandbox = Sandbox::new();
    sandbox.sh("ctx-fifo missing --at p").fails(2, &["ctx-fifo: missing: No such file"]);
    sandbox.sh("ctx-fifo --at no/p").fails(2, &["no/p: No such file"]);
    sandbox.sh("ctx-fifo --read p").fails(2, &["p: No such file"]);
    sandbox.sh("yes | ctx-fifo --max-bytes 3M").fails(2, &["--max-bytes"]);
    sandbox.sh("ctx-fifo --readers 0").fails(2, &["--readers"]);
    sandbox.sh("ctx-fifo --timeout soon").fails(2, &["--timeout"]);
    assert_nothing_is_left(&sandbox);
}
