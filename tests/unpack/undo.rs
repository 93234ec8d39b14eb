//! `--undo`, and what a terminal is told.

use super::edits::{into, search};
use crate::common::Sandbox;
use crate::common::terminal::Terminal;

const REPLY: &str = "*** Begin Patch\n*** Update File: a\n-a\n+A\n+A\n*** Delete File: b\n\
    *** Add File: new/deep/c\n+c\n*** End Patch\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.sh("echo a >a; echo b >b; chmod 750 b").ok();
    sandbox
}

fn state(sandbox: &Sandbox) -> String {
    sandbox.sh("find . | sort; find . -perm 750; cat a b").ok()
}

#[test]
fn replies_are_taken_back_one_at_a_time() {
    let sandbox = project();
    let before = state(&sandbox);
    into(&sandbox, REPLY).ok();
    into(&sandbox, search("./a", "A\nA\n", "AA\n")).ok();
    sandbox.pipe(search("x.txt", "", "x\n"), &["ctx-unpack", "--into", "../tmp/other"]).ok();
    assert_eq!(sandbox.sh("find ../home/.local/state/ctxpipe -perm -004").ok(), "");
    assert_eq!(sandbox.sh("ctx-unpack --undo -v; cat a").ok(), "a\nA\nA\n");
    sandbox.sh("ctx-unpack --undo").ok();
    assert_eq!(state(&sandbox), before);
    sandbox.sh("ctx-unpack --undo").fails(1, &["no reply"]);
    assert_eq!(sandbox.read("../tmp/other/x.txt"), b"x\n");
}

#[test]
fn later_work_is_never_taken_back() {
    for (work, name) in
        [("echo mine >>a", "a"), ("echo mine >b", "b"), ("echo mine >new/deep/c", "c")]
    {
        let sandbox = project();
        into(&sandbox, REPLY).ok();
        let before = sandbox.sh(&format!("{work}; grep -r . | sort")).ok();
        sandbox.sh("ctx-unpack --undo").fails(2, &[&format!("{name}: it has changed")]);
        assert_eq!(sandbox.sh("grep -r . | sort").ok(), before);
    }
}

#[test]
#[ignore = "needs strace"]
fn a_write_that_is_killed_at_any_step_is_mended() {
    for step in 1..=3 {
        let sandbox = project();
        let before = state(&sandbox);
        let calls = "rename,renameat,renameat2";
        let kill = format!("inject={calls}:signal=KILL:when={step}");
        let words = ["strace", "-o", "/dev/null", "-e", &kill, "ctx-unpack", "--into", "."];
        assert_eq!(sandbox.pipe(REPLY, &words).status, -9);
        assert!(sandbox.listing().contains(".ctxpipe-"));
        sandbox.sh("ctx-unpack --undo").ok();
        assert_eq!(state(&sandbox), before);
    }
}

#[test]
fn only_the_last_hundred_replies_are_kept() {
    let mut sandbox = project();
    sandbox.env.push(("XDG_STATE_HOME", sandbox.path("../state").display().to_string()));
    sandbox.sh("for it in $(seq 100 220); do mkdir -p ../state/ctxpipe/undo/0$it; done").ok();
    into(&sandbox, REPLY).ok();
    assert_eq!(sandbox.sh("ls ../state/ctxpipe/undo").ok().lines().count(), 100);
    sandbox.sh("ctx-unpack --undo").ok();
}

#[test]
fn a_terminal_is_told_what_was_written() {
    let sandbox = project();
    sandbox.write("reply", REPLY);
    let terminal = Terminal::start(sandbox.command(&["ctx-unpack", "reply", "--into", "."]));
    for line in ["a: +2 -1", "b (deleted): +0 -1", "new/deep/c (new): +1 -0"] {
        terminal.expect(line);
    }
}
